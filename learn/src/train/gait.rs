//! A stepping pattern worked out from each robot's kinematics, which the policy imitates until it follows commands.
//!
//! Exploration alone finds a quadruped's trot quickly, but a hexapod's or a biped's first steps only after a long time
//! of standing or falling. Here neighbouring feet step in turn with the gait clock, each as far as the command needs.

use bodyshop_engine::TaskSettings;
use bodyshop_robots::{Robot, RobotClass};
use burn::tensor::{Device, Int, Tensor};
use glam::DVec3;
use nalgebra::{Matrix6, Matrix6xX, Vector6};

use crate::backend::ops::{self, Routing};
use crate::backend::{indices, upload};
use crate::network::Samples;

/// The lift of each of the two groups of feet, then the stride for forward, sideways and turning commands.
const PARTS: usize = 5;
/// The share of the last action that the pattern keeps, as an untrained policy does.
const CARRY: f32 = 0.6;
/// The damping of the inverse kinematics, as a share of the leg's length.
const DAMPING: f64 = 0.05;
const LARGEST_ACTION: f32 = 4.0;

/// The pattern of every robot of a run.
pub struct Gaits {
    /// `[joints of all robots, PARTS]`: the action that each part asks of each joint.
    actions: Tensor<2>,
    spans: Tensor<1, Int>,
}

/// The joints that move one foot and no other, from the foot upwards.
fn leg(robot: &Robot, foot: usize) -> Vec<usize> {
    let ancestry = |foot: usize| std::iter::successors(Some(robot.feet[foot].body), |&body| robot.bodies[body].parent);
    let shared = |body| (0..robot.feet.len()).any(|other| other != foot && ancestry(other).any(|own| own == body));
    ancestry(foot).take_while(|&body| body > 0 && !shared(body)).map(|body| body - 1).collect()
}

/// The change of each joint's angle for each part of the pattern.
fn pattern_rad(robot: &Robot, period_s: f64) -> Vec<[f64; PARTS]> {
    let (poses, biped) = (robot.poses(&robot.nominal_rad()), robot.class() == RobotClass::Biped);
    let places: Vec<DVec3> =
        robot.feet.iter().map(|foot| poses[foot.body].point(foot.shapes[0].owner_from_shape.position_m)).collect();
    let centre = places.iter().sum::<DVec3>() / places.len() as f64;
    // Going round the body and alternating gives a walk on two feet, a trot on four and a tripod gait on six.
    let mut feet: Vec<usize> = (0..places.len()).collect();
    let bearing = |foot: usize| (places[foot] - centre).truncate().to_angle();
    feet.sort_by(|&a, &b| bearing(a).total_cmp(&bearing(b)));

    let mut pattern = vec![[0.0; PARTS]; robot.joints.len()];
    for (turn, foot) in feet.into_iter().enumerate() {
        let (joints, place) = (leg(robot, foot), places[foot]);
        let Some(&hip) = joints.last() else { continue };
        let length_m = place.distance(poses[hip + 1].position_m);
        // Only a biped with ankles has soles to keep flat.
        let flat_m = if biped && joints.len() > 3 { 0.5 * length_m } else { 0.0 };
        let twist =
            |shift: DVec3, turn: DVec3| Vector6::from_iterator([shift, turn * flat_m].iter().flat_map(DVec3::to_array));
        let column = |&joint: &usize| {
            let axis = poses[joint + 1].rotation * robot.joints[joint].axis;
            twist(axis.cross(place - poses[joint + 1].position_m), axis)
        };
        let jacobian = Matrix6xX::from_columns(&joints.iter().map(column).collect::<Vec<_>>());
        let damped = &jacobian * jacobian.transpose() + Matrix6::identity() * (DAMPING * length_m).powi(2);
        let Some(inverse) = damped.try_inverse() else { continue };
        let lift = twist(DVec3::Z * length_m * if biped { 0.08 } else { 0.15 }, DVec3::ZERO);
        // A foot swings while its sine is positive, from a quarter period's travel behind to as far ahead.
        let stride_s = 0.25 * period_s * if turn % 2 == 0 { -1.0 } else { 1.0 };
        let mut parts = [Vector6::zeros(); PARTS];
        parts[turn % 2] = lift;
        parts[2] = twist(DVec3::X, DVec3::ZERO) * stride_s;
        parts[3] = twist(DVec3::Y, DVec3::ZERO) * stride_s;
        parts[4] = twist(DVec3::Z.cross(place - centre), DVec3::Z) * stride_s;
        for (part, motion) in parts.iter().enumerate() {
            for (&joint, &angle) in joints.iter().zip(&(jacobian.transpose() * inverse * motion)) {
                pattern[joint][part] = angle;
            }
        }
    }
    pattern
}

impl Gaits {
    /// `signs` are each robot's canonical joint directions.
    pub fn new<'a>(
        robots: &[Robot],
        signs: impl Iterator<Item = &'a [f32]>,
        task: &TaskSettings,
        device: &Device,
    ) -> Self {
        let (mut actions, mut spans) = (Vec::new(), Vec::new());
        for (robot, signs) in robots.iter().zip(signs) {
            spans.extend([actions.len() / PARTS, robot.joints.len()]);
            for (angles, sign) in pattern_rad(robot, task.clock_period_s.into()).iter().zip(signs) {
                actions.extend(angles.map(|angle| sign * (angle / robot.action_scale_rad) as f32));
            }
        }
        let shape = [actions.len() / PARTS, PARTS];
        Self { actions: upload(actions, shape, device), spans: indices(spans, device) }
    }

    /// The action that the pattern would take next, `[samples, joints]`, given each sample's robot.
    pub fn actions(&self, samples: &Samples, robots: impl Iterator<Item = usize>, joints: usize) -> Tensor<2> {
        let (command, clock) = (samples.commands(), samples.clock());
        let moving = command.clone().abs().sum_dim(1).sign();
        let parts = vec![clock.clone().narrow(1, 0, 2).clamp_min(0.0) * moving, command * clock.narrow(1, 2, 1)];
        let design = indices(robots, &self.actions.device());
        let routing = Routing { design, starts: None, spans: self.spans.clone(), most: joints };
        let wanted = ops::read_out(Tensor::cat(parts, 1), self.actions.clone(), &routing);
        samples.last_actions(joints) * CARRY + wanted.clamp(-LARGEST_ACTION, LARGEST_ACTION) * (1.0 - CARRY)
    }
}
