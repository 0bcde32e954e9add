//! A stepping pattern worked out from a robot's kinematics, which the policy scales and corrects.
//!
//! Exploration alone finds a quadruped's trot, but a hexapod's or a biped's first steps only after a long time of
//! standing or falling. Here neighbouring feet step in turn with the gait clock, each as far as the command needs.

use bodyshop_engine::{ObservationLayout, TaskSettings};
use bodyshop_robots::{LegMotion, Robot, RobotClass};
use cubecl::prelude::*;
use glam::DVec3;

use super::features::COMMAND_SCALE;
use crate::onnx::{Graph, GraphValue};

/// The lift of each of the two groups of feet, then the stride for forward, sideways and turning commands.
pub const PARTS: usize = 5;
const LIFTS: usize = 2;
/// Each part now, and a quarter of a period later.
pub const WAVES: usize = 2 * PARTS;
/// A joint has a gain on the lift and on the stride, and on both a quarter of a period later.
pub const GAINS: usize = 4;
/// What an untrained policy's carry of its last action leaves for the pattern.
pub const SHARE: f32 = 0.38;
const COMMAND: usize = ObservationLayout::COMMAND;
const CLOCK: usize = ObservationLayout::CLOCK;
/// Strides are sized for the task's default period; with another, the learnt gains make up the difference.
const PERIOD_S: f64 = 0.5;
const LARGEST_ACTION: f32 = 6.0;

/// The change of each joint's angle for each part of the pattern. Commands come without units.
fn pattern_rad(robot: &Robot, time_scale: f64) -> Vec<[f64; PARTS]> {
    let (mut legs, biped) = (robot.leg_motions(), robot.class() == RobotClass::Biped);
    let centre_m = legs.iter().map(|leg| leg.foot_m).sum::<DVec3>() / legs.len() as f64;
    // Going round the body and alternating gives a walk on two feet, a trot on four and a tripod gait on six.
    let bearing = |leg: &LegMotion| (leg.foot_m - centre_m).truncate().to_angle();
    legs.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));

    let mut pattern = vec![[0.0; PARTS]; robot.joints.len()];
    for (turn, leg) in legs.iter().enumerate() {
        // A foot swings while its sine is positive, from a quarter period's travel behind to as far ahead.
        let stride_s = 0.25 * PERIOD_S * time_scale * robot.clock_scale * if turn % 2 == 0 { -1.0 } else { 1.0 };
        let (travel_m, turn_rad) = (stride_s * time_scale, DVec3::Z * stride_s / time_scale);
        let motions = [
            (turn % 2, DVec3::Z * leg.length_m * if biped { 0.12 } else { 0.22 }, DVec3::ZERO),
            (LIFTS, DVec3::X * travel_m, DVec3::ZERO),
            (LIFTS + 1, DVec3::Y * travel_m, DVec3::ZERO),
            (LIFTS + 2, turn_rad.cross(leg.foot_m - centre_m), turn_rad),
        ];
        for (part, shift_m, turn_rad) in motions {
            for (&joint, angle_rad) in leg.joints.iter().zip(leg.angles_rad(shift_m, turn_rad)) {
                pattern[joint][part] = angle_rad;
            }
        }
    }
    pattern
}

/// The action that each part asks of each joint, in the canonical directions that `signs` give.
pub fn pattern(robot: &Robot, signs: &[f32], task: &TaskSettings) -> Vec<f32> {
    let action =
        |angle: f64, sign: f32| (sign * (angle / robot.action_scale_rad) as f32).clamp(-LARGEST_ACTION, LARGEST_ACTION);
    pattern_rad(robot, task.time_scale(robot).into())
        .into_iter()
        .zip(signs)
        .flat_map(|(angles, &sign)| angles.map(|angle| action(angle, sign)))
        .collect()
}

/// Which gain weights a wave.
#[cube]
pub(super) fn gain_of(wave: usize) -> usize {
    2 * (wave / PARTS) + select(wave % PARTS < LIFTS, 0usize, 1usize)
}

/// Untrained, the stride runs a little ahead of the clock, which makes up for the lag of the carry.
#[cube]
pub(super) fn untrained_gain(wave: usize) -> f32 {
    select(gain_of(wave) < 2, 1.0f32, select(gain_of(wave) == 3, -0.4f32, 0.0f32))
}

/// How much of each part the clock and the command call for now, and a quarter of a period apart.
#[cube]
pub(super) fn waves_of_sample(sample: usize, features: &[f32], waves: &mut [f32], width: usize) {
    let command = sample * width + COMMAND;
    let moving = features[command].abs() + features[command + 1].abs() + features[command + 2].abs() > 0.0;
    for later in 0..2usize {
        // The clock holds two sines and then two cosines. Feet lift with one pair, and stride with the other.
        let lifting = sample * width + CLOCK + 2 * later;
        let striding = sample * width + CLOCK + 2 - 2 * later;
        let first = (2 * sample + later) * PARTS;
        for group in 0..LIFTS {
            waves[first + group] = select(moving, features[lifting + group].max(0.0), 0.0f32);
        }
        for axis in 0..PARTS - LIFTS {
            waves[first + LIFTS + axis] = features[command + axis] / COMMAND_SCALE * features[striding];
        }
    }
}

/// [`waves_of_sample`] in an ONNX graph.
pub(super) fn emit_waves(graph: &mut Graph, features: GraphValue) -> GraphValue {
    let command = graph.columns(features, COMMAND..COMMAND + PARTS - LIFTS);
    let (moving, command) = (graph.any(command), graph.with_number("Div", command, COMMAND_SCALE));
    let waves = [(CLOCK, CLOCK + 2), (CLOCK + 2, CLOCK)].map(|(lifting, striding)| {
        let (lifting, striding) =
            (graph.columns(features, lifting..lifting + LIFTS), graph.columns(features, striding..striding + 1));
        let lifts = graph.apply("Relu", &[lifting]);
        [graph.apply("Mul", &[lifts, moving]), graph.apply("Mul", &[command, striding])]
    });
    graph.concat(waves.as_flattened())
}
