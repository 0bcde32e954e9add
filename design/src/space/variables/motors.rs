//! The motors of each set of like joints: two variables on the scaling laws, and the rows of a table near them.

use bodyshop_robots::Robot;
use bodyshop_robots::motors::{Motor, MotorKind, laws};

use super::{Variable, VariableSource};
use crate::space::freedom::REACH;
use crate::space::legs::{Alike, like_joints};
use crate::space::row::{self, Effect, Rows};
use crate::{Parameter, Part, Quantity};

/// The factor by which the gear ratio moves either way, within the ratios that the laws were fitted to.
const GEAR_FACTOR: f64 = 3.0;

/// Like joints, which have one motor.
#[derive(Debug, Clone)]
pub(crate) struct MotorSet {
    /// Such as `knee`.
    pub name: String,
    /// The bodies that the joints turn.
    pub bodies: Vec<usize>,
    /// The rows of the table that the bounds allow.
    pub rows: Vec<usize>,
    /// The row that has replaced the original's motor.
    pub fitted: Option<usize>,
}

impl MotorSet {
    /// The names of its variables: the peak torque's, then the gear ratio's.
    pub fn variable_names(&self) -> [String; 2] {
        ["torque", "gear_ratio"].map(|figure| format!("{}_motor_{figure}", self.name))
    }

    /// What it takes to turn each joint's motor into `new`.
    pub fn swap(&self, robot: &Robot, new: &Motor) -> Vec<Effect> {
        let of_joint = |&body: &usize| effects(body, log_ratios(&robot.joints[body - 1].motor, new));
        self.bodies.iter().flat_map(of_joint).collect()
    }
}

/// The logarithm of each figure of a motor that Φ reads, over the original's.
type LogRatios = [(Rows, f64); 6];

fn log_ratios(old: &Motor, new: &Motor) -> LogRatios {
    let of = |figure: fn(&Motor) -> f64| (figure(new).max(1e-9) / figure(old).max(1e-9)).ln();
    [
        (row::LOG_MOTOR_TORQUE, of(|motor| motor.peak_torque_nm)),
        (row::LOG_MOTOR_SPEED, of(|motor| motor.no_load_speed_radps)),
        (row::LOG_MOTOR_MASS, of(|motor| motor.mass_kg)),
        (row::LOG_MOTOR_CONSTANT, of(|motor| motor.motor_constant_nm_per_sqrt_w)),
        (row::LOG_MOTOR_ARMATURE, of(|motor| motor.armature_kgm2)),
        (row::LOG_GEAR_RATIO, of(|motor| motor.gear_ratio)),
    ]
}

/// What the laws make of the logarithms of a change in peak torque and in gear ratio.
fn by_laws(kind: MotorKind, torque: f64, gear: f64) -> LogRatios {
    let law = |law: laws::Law, first: f64, second: f64| law.exponents[0] * first + law.exponents[1] * second;
    let (mass, speed, constant) = match kind {
        MotorKind::Servo => (law(laws::SERVO_MASS, torque, gear), 0.0, law(laws::SERVO_MOTOR_CONSTANT, torque, 0.0)),
        MotorKind::Brushless => {
            let mass = law(laws::MASS, torque, gear);
            (mass, law(laws::NO_LOAD_SPEED, mass, gear), law(laws::MOTOR_CONSTANT, mass, gear))
        }
    };
    [
        (row::LOG_MOTOR_TORQUE, torque),
        (row::LOG_MOTOR_SPEED, speed),
        (row::LOG_MOTOR_MASS, mass),
        (row::LOG_MOTOR_CONSTANT, constant),
        (row::LOG_MOTOR_ARMATURE, law(laws::ARMATURE, torque, gear)),
        (row::LOG_GEAR_RATIO, gear),
    ]
}

fn effects(body: usize, ratios: LogRatios) -> [Effect; 6] {
    ratios.map(|(rows, amount)| Effect { row: rows.first, part: Part::Body(body), amount })
}

/// How unlike two motors are in torque, speed, mass and heat.
pub(crate) fn distance(first: &Motor, second: &Motor) -> f64 {
    log_ratios(first, second)[..4].iter().map(|(_, ratio)| ratio * ratio).sum()
}

impl VariableSource<'_> {
    /// The sets whose motors may be swapped for a row of the table.
    pub fn motor_sets(&self) -> Vec<MotorSet> {
        let joint = |body: usize| &self.robot.joints[body - 1];
        let set = |Alike { name, members: bodies, .. }: Alike<usize>| {
            let wanted = |figure: &str, value: f64| {
                let range = self.constraints.vary.get(&format!("{name}_motor_{figure}"));
                range.is_none_or(|[min, max]| (*min..=*max).contains(&value))
            };
            let fits = |motor: &Motor, body: usize| {
                let allows = |quantity, value: f64| {
                    let [min, max] = self.freedoms[body].range(quantity);
                    (min..=max).contains(&value)
                };
                self.freedoms[body].frees(Parameter::Motor)
                    && self.freedoms[joint(body).motor_body].frees(Parameter::Mass)
                    && allows(Quantity::TorqueLimitNm, motor.peak_torque_nm)
                    && allows(Quantity::SpeedLimitRadps, motor.no_load_speed_radps)
                    && allows(Quantity::ArmatureKgm2, motor.armature_kgm2)
                    && wanted("torque", motor.peak_torque_nm)
                    && wanted("gear_ratio", motor.gear_ratio)
            };
            let table = &self.constraints.motors;
            let rows: Vec<usize> =
                (0..table.len()).filter(|&row| bodies.iter().all(|&body| fits(&table[row], body))).collect();
            (!rows.is_empty()).then_some(MotorSet { name, bodies, rows, fitted: None })
        };
        like_joints(self.robot, self.legs, self.constraints).into_iter().filter_map(set).collect()
    }

    pub(super) fn motors(&self) -> Vec<Variable> {
        let of_set = |set: MotorSet| {
            let own = &self.robot.joints[set.bodies[0] - 1].motor;
            let [torque_name, gear_name] = set.variable_names();
            let variable = |name, quantity, unit, figure: fn(&Motor) -> f64, factor: f64, [torque, gear]: [f64; 2]| {
                let effects =
                    set.bodies.iter().flat_map(|&body| effects(body, by_laws(own.kind, torque, gear))).collect();
                let full = Variable::ratio(Parameter::Motor, name, unit, [figure(own), factor], effects);
                // There is no use in searching where the table has nothing.
                let rows = || set.rows.iter().map(|&row| figure(&self.constraints.motors[row]));
                Variable {
                    min: rows().fold(full.value, f64::min).max(full.min),
                    max: rows().fold(full.value, f64::max).min(full.max),
                    part: format!("{} motors", set.name.replace('_', " ")),
                    quantity,
                    changes: self.joint_names(set.bodies.iter().copied()),
                    ..full
                }
            };
            let torque = variable(torque_name, "peak torque", "N·m", |motor| motor.peak_torque_nm, REACH, [1.0, 0.0]);
            let mut gear = variable(gear_name, "gear ratio", "×", |motor| motor.gear_ratio, GEAR_FACTOR, [0.0, 1.0]);
            gear.max = gear.max.min(laws::GEAR_RATIOS[1]).max(gear.value);
            [torque].into_iter().chain((own.kind == MotorKind::Brushless).then_some(gear))
        };
        self.motor_sets().into_iter().flat_map(of_set).collect()
    }
}
