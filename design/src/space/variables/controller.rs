//! The controller's variables: gains, action scale, the gait clock and the stance.

use glam::DVec3;

use super::{Variable, VariableSource};
use crate::space::legs::Leg;
use crate::space::rest::drive;
use crate::space::row::{self, Effect, Rows};
use crate::{Parameter, Part};

/// The factor by which gains and the action scale move either way, and that of the clock.
const GAIN_FACTOR: f64 = 2.0;
const CLOCK_FACTOR: f64 = 4.0 / 3.0;
/// How far a foot moves in the stance, as a share of its leg's length, and the most that a joint turns for it.
const STANCE_CHANGE: f64 = 0.14;
const LARGEST_TURN_RAD: f64 = 0.45;
/// Legs that can give less of a shift than this have no joint for it.
const LEAST_REACH: f64 = 0.3;

impl VariableSource<'_> {
    pub(super) fn controller(&self) -> Vec<Variable> {
        let whole = |parameter, name: &str, unit, values, rows| {
            Variable::ratio(parameter, name.into(), unit, values, Effect::each(rows, Part::Robot, [1.0]).into())
        };
        let (robot, legs) = (self.robot, self.legs);
        let feet_m = || legs.iter().map(|leg| leg.motion.foot_m);
        let width_m = feet_m().map(|foot| foot.y).fold(0.0, f64::max) - feet_m().map(|foot| foot.y).fold(0.0, f64::min);
        let forward_m = feet_m().map(|foot| foot.x).sum::<f64>() / legs.len().max(1) as f64;
        [
            self.gain(Parameter::Kp, "N·m/rad", drive::KP, row::LOG_KP),
            self.gain(Parameter::Kd, "N·m·s/rad", drive::KD, row::LOG_KD),
            Some(whole(
                Parameter::ActionScale,
                "action_scale",
                "rad",
                [robot.action_scale_rad, GAIN_FACTOR],
                row::LOG_ACTION_SCALE,
            )),
            Some(whole(Parameter::Clock, "clock_scale", "×", [robot.clock_scale, CLOCK_FACTOR], row::LOG_CLOCK)),
            self.stance("stance_height", robot.standing_height_m(), |_| DVec3::NEG_Z),
            self.stance("stance_width", width_m, |leg| DVec3::Y * 0.5 * leg.motion.foot_m.y.signum()),
            self.stance("stance_forward", forward_m, |_| DVec3::X),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// One factor on a gain of every joint that is free. Its value is their mean.
    fn gain(&self, parameter: Parameter, unit: &'static str, index: usize, rows: Rows) -> Option<Variable> {
        let free: Vec<usize> = (1..self.bodies.len()).filter(|&body| self.freedoms[body].frees(parameter)).collect();
        let mean = free.iter().map(|&body| self.bodies[body].drive[index]).sum::<f64>() / free.len() as f64;
        let effects = free.iter().flat_map(|&body| Effect::each(rows, Part::Body(body), [1.0])).collect();
        (mean > 0.0).then(|| Variable::ratio(parameter, parameter.to_string(), unit, [mean, GAIN_FACTOR], effects))
    }

    /// Moves every foot by its `shift` for each metre, to first order, and keeps soles flat.
    fn stance(&self, name: &str, value_m: f64, shift: fn(&Leg) -> DVec3) -> Option<Variable> {
        let turns = |leg: &Leg| {
            let angles = leg.motion.joints.iter().zip(leg.motion.angles_rad(shift(leg), DVec3::ZERO));
            angles.map(|(joint, rad_per_m)| (joint + 1, rad_per_m)).collect::<Vec<_>>()
        };
        let mut turns: Vec<(usize, f64)> = self.legs.iter().flat_map(turns).collect();
        let fastest = turns.iter().map(|turn| turn.1.abs()).fold(0.0, f64::max);
        turns.retain(|turn| turn.1.abs() > 0.02 * fastest);
        let can = self.legs.iter().all(|leg| leg.motion.reach(shift(leg).normalize()) > LEAST_REACH);
        let free = turns.iter().all(|&(body, _)| self.freedoms[body].frees(Parameter::Nominal));
        let leg_m = self.legs.first().filter(|_| can && free)?.motion.length_m;
        let leeway_m = (STANCE_CHANGE * leg_m).min(LARGEST_TURN_RAD / fastest);
        let effects =
            turns.iter().flat_map(|&(body, turn)| Effect::each(row::NOMINAL, Part::Body(body), [turn])).collect();
        let variable = Variable::length(Parameter::Nominal, name.into(), [value_m, leeway_m, 3.0 * leeway_m], effects);
        Some(Variable { part: "robot".into(), quantity: "", ..variable })
    }
}
