//! Inverse kinematics of one leg, by damped least squares within comfortable joint angles.

use glam::{DQuat, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::draft::{Draft, best};
use super::feet::Leg;
use super::limits;
use crate::Pose;

const ITERATIONS: usize = 40;
/// Where a leg cannot do everything, a level foot at the right height matters more than its place or heading.
const POSITION_WEIGHTS: DVec3 = DVec3::new(2.0, 0.5, 2.0);
const TURN_WEIGHTS: DVec3 = DVec3::new(3.0, 3.0, 0.3);

/// One leg's joints and the angles that they may take.
pub(super) struct Reach<'a> {
    leg: &'a Leg,
    trunk_from_parent: Pose,
    /// Each joint's `parent_from_body` and axis.
    joints: Vec<(Pose, DVec3)>,
    bounds_rad: Vec<[f64; 2]>,
    rest_rad: Vec<f64>,
}

impl<'a> Reach<'a> {
    /// `poses` are those at rest.
    pub fn new(draft: &Draft, poses: &[Pose], leg: &'a Leg) -> Self {
        let (robot, bodies) = (&draft.robot, &leg.limb.bodies);
        let knee_axis = draft.axis(poses, leg.limb.knee_body());
        let bounds = |&body: &usize| {
            let swings = draft.axis(poses, body).dot(knee_axis).abs() > 0.8;
            let comfortable = limits::comfortable_rad(robot.joints[body - 1].range_rad, swings);
            draft.stated_nominal_rad(body - 1).map_or(comfortable, |stated| [stated; 2])
        };
        Self {
            leg,
            trunk_from_parent: poses[robot.bodies[bodies[0]].parent.unwrap_or(0)],
            joints: bodies
                .iter()
                .map(|&body| (robot.bodies[body].parent_from_body, robot.joints[body - 1].axis))
                .collect(),
            bounds_rad: bodies.iter().map(bounds).collect(),
            rest_rad: bodies.iter().map(|&body| robot.joints[body - 1].actuator.nominal_rad).collect(),
        }
    }

    /// The angles that put the tip at `target_m` with the sole flat.
    ///
    /// A knee can bend two ways. Its limits decide, then the way that it is bent at rest, then `knee_side`, whose length
    /// is the strength of that preference.
    pub fn solve(&self, target_m: DVec3, knee_side: DVec3) -> Vec<f64> {
        let bent = |by_rad: f64| {
            let mut angles = self.rest_rad.clone();
            angles[self.leg.limb.knee] += by_rad;
            angles
        };
        let middle = self.bounds_rad.iter().map(|[lower, upper]| lower.midpoint(*upper)).collect();
        let solutions = [bent(0.0), bent(1.0), bent(-1.0), middle].map(|start| self.refine(start, target_m));
        let merit = |angles: &Vec<f64>| {
            let poses = self.poses(angles);
            let hip_m = poses[self.leg.limb.knee.saturating_sub(1)].position_m;
            let bulge_m = (poses[self.leg.limb.knee].position_m - hip_m).reject_from(target_m - hip_m);
            let travel: f64 = angles.iter().zip(&self.rest_rad).map(|(angle, rest)| (angle - rest).powi(2)).sum();
            knee_side.length() * bulge_m.dot(knee_side).signum()
                - travel
                - 1e3 * self.error(&poses, target_m).norm_squared()
        };
        best(solutions, merit).unwrap_or_default()
    }

    /// The nearest solution to `angles`.
    pub fn refine(&self, mut angles: Vec<f64>, target_m: DVec3) -> Vec<f64> {
        for iteration in 0..=ITERATIONS {
            angles
                .iter_mut()
                .zip(&self.bounds_rad)
                .for_each(|(angle, &[lower, upper])| *angle = angle.clamp(lower, upper));
            let poses = self.poses(&angles);
            let error = self.error(&poses, target_m);
            if iteration == ITERATIONS || error.norm() < 1e-9 {
                break;
            }
            let mut columns: Vec<_> = self.motions(&poses).map(|(shift, turn)| self.weigh(shift, turn)).collect();
            let damping = 1e-4 + 0.1 * error.norm_squared();
            let mut steps = least_squares(&columns, error, damping);
            // A joint that presses on its bound drops out, and the others make up for it.
            while let Some(joint) = (0..angles.len()).find(|&joint| {
                let [lower, upper] = self.bounds_rad[joint];
                (angles[joint] <= lower && steps[joint] < 0.0) || (angles[joint] >= upper && steps[joint] > 0.0)
            }) {
                columns[joint] = Vector6::zeros();
                steps = least_squares(&columns, error, damping);
            }
            let largest = steps.iter().fold(0.0, |largest: f64, step| largest.max(step.abs()));
            if largest < 1e-8 {
                break;
            }
            angles.iter_mut().zip(steps).for_each(|(angle, step)| *angle += step * (0.3 / largest).min(1.0));
        }
        angles
    }

    /// How far the tip moves under a force on it, if every joint is a spring of stiffness `kp_nm`.
    pub fn give_m(&self, angles: &[f64], force_n: DVec3, kp_nm: f64) -> DVec3 {
        self.motions(&self.poses(angles)).map(|(lever_m, _)| lever_m * lever_m.dot(force_n) / kp_nm).sum()
    }

    fn poses(&self, angles: &[f64]) -> Vec<Pose> {
        let advance = |pose: &mut Pose, (&(parent_from_body, axis), &angle): (&(Pose, DVec3), &f64)| {
            *pose = *pose * parent_from_body * Pose::turned(DQuat::from_axis_angle(axis, angle));
            Some(*pose)
        };
        self.joints.iter().zip(angles).scan(self.trunk_from_parent, advance).collect()
    }

    fn error(&self, poses: &[Pose], target_m: DVec3) -> Vector6<f64> {
        let foot = poses[poses.len() - 1];
        let to_level = self.leg.sole.map_or(DQuat::IDENTITY, |sole| (foot.rotation * sole).inverse());
        let to_level = if to_level.w < 0.0 { -to_level } else { to_level };
        self.weigh(target_m - foot.point(self.leg.limb.tip_m), to_level.to_scaled_axis())
    }

    /// How the tip moves and turns for each joint's turn.
    fn motions(&self, poses: &[Pose]) -> impl Iterator<Item = (DVec3, DVec3)> {
        let tip_m = poses[poses.len() - 1].point(self.leg.limb.tip_m);
        poses.iter().zip(&self.joints).map(move |(pose, &(_, axis))| {
            let axis = pose.rotation * axis;
            (axis.cross(tip_m - pose.position_m), axis)
        })
    }

    fn weigh(&self, shift_m: DVec3, turn_rad: DVec3) -> Vector6<f64> {
        let shift = shift_m * POSITION_WEIGHTS / self.leg.limb.length_m;
        let turn = if self.leg.sole.is_some() { turn_rad * TURN_WEIGHTS } else { DVec3::ZERO };
        Vector6::new(shift.x, shift.y, shift.z, turn.x, turn.y, turn.z)
    }
}

fn least_squares(columns: &[Vector6<f64>], error: Vector6<f64>, damping: f64) -> Vec<f64> {
    let normal = columns.iter().fold(Matrix6::identity() * damping, |sum, column| sum + column * column.transpose());
    let multipliers = normal.cholesky().map_or(Vector6::zeros(), |factor| factor.solve(&error));
    columns.iter().map(|column| column.dot(&multipliers)).collect()
}
