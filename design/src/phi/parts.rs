//! What follows from a change of parts: the map in front of Φ that makes the default space buildable.
//!
//! A link weighs `motors + structure₀ · (L / L₀) · (M / M₀)^⅔`, as a tube does that is sized for the bending moment
//! `M`: the larger of its motor's peak torque and of the robot's weight on its end. A motor brings its own mass.

use bodyshop_robots::GRAVITY_MPS2;
use burn::tensor::Tensor;

use super::field::{Field, FieldExt, stack};
use super::packer::Packer;
use crate::space::row;
use crate::{DesignSpace, Parameter};

/// The constants of the map.
pub(crate) struct PartFields {
    /// Zero where mass is frozen.
    structure_share: Field,
    motor_torque_nm: Field,
    load_nm: Field,
    motor_armature_kgm2: Field,
    /// The armature that was added to keep the gains stable, which a motor with less must leave in place.
    steadying_kgm2: Field,
    /// `[1, joints, designs, bodies]`: each joint's motor as a share of the body that carries it. Only with motors.
    motor_shares: Option<Field>,
}

/// A motor's figures over the original's.
pub(crate) struct MotorFactors<T> {
    pub torque: T,
    pub speed: T,
    pub mass: T,
    pub armature: T,
    pub constant: T,
    pub gear_ratio: T,
}

/// What the parts do to each body and its joint.
pub(crate) struct Followers {
    /// As a share of the body's original mass.
    pub mass_gain: Field,
    /// One row for each value of `DRIVE`.
    pub drive_factor: Field,
    pub drive_added: Field,
}

impl MotorFactors<Field> {
    pub fn of(amounts: &Field) -> Self {
        let factor = |rows| amounts.named(rows).exp();
        Self {
            torque: factor(row::LOG_MOTOR_TORQUE),
            speed: factor(row::LOG_MOTOR_SPEED),
            mass: factor(row::LOG_MOTOR_MASS),
            armature: factor(row::LOG_MOTOR_ARMATURE),
            constant: factor(row::LOG_MOTOR_CONSTANT),
            gear_ratio: factor(row::LOG_GEAR_RATIO),
        }
    }
}

/// The moment on a leg's link when half of the feet carry the robot and its payload.
fn load_nm(space: &DesignSpace, body: usize) -> f64 {
    let rest = &space.bodies[body];
    let children = space.bodies[1..].iter().filter(|child| child.parent == body).map(|child| child.offset_m);
    let lever_m =
        children.chain(rest.foot.map(|foot| space.feet[foot].centre_m)).map(|it| it.length()).fold(0.0, f64::max);
    let weight_n =
        (space.robot.mass_kg() + space.constraints.payload_kg) * GRAVITY_MPS2 / (space.feet.len() / 2).max(1) as f64;
    if rest.depth > 0 && rest.feet_below == 1 { weight_n * lever_m } else { 0.0 }
}

impl PartFields {
    pub fn new(pack: &Packer<'_>) -> Self {
        let motor = |figure: fn(&bodyshop_robots::motors::Motor) -> f64| {
            pack.field(|space, body| {
                [body.checked_sub(1).map_or(0.0, |joint| figure(&space.robot.joints[joint].motor))]
            })
        };
        let motor_share = |turned: usize| {
            pack.field(|space, body| {
                // A profile may state motors that outweigh their link, which must not end up weighing less than nothing.
                let carrier_kg = space.bodies[body].mass_kg.max(space.robot.motors_kg(body));
                let joint = turned.checked_sub(1).and_then(|joint| space.robot.joints.get(joint));
                [joint.filter(|it| it.motor_body == body).map_or(0.0, |it| it.motor.mass_kg / carrier_kg)]
            })
        };
        let has_motors = pack.spaces.iter().any(|space| !space.motor_sets.is_empty());
        Self {
            structure_share: pack.field(|space, body| {
                let rest = &space.bodies[body];
                [f64::from(space.freedoms[body].frees(Parameter::Mass)) * rest.structure_kg / rest.mass_kg.max(1e-12)]
            }),
            motor_torque_nm: motor(|motor| motor.peak_torque_nm),
            load_nm: pack.field(|space, body| [load_nm(space, body)]),
            motor_armature_kgm2: motor(|motor| motor.armature_kgm2),
            steadying_kgm2: pack.field(|space, body| {
                [body.checked_sub(1).map_or(0.0, |joint| space.robot.joints[joint].added_armature_kgm2)]
            }),
            motor_shares: has_motors.then(|| Tensor::cat((0..pack.width).map(motor_share).collect(), 1)),
        }
    }

    pub fn follow(&self, amounts: &Field, motor: &MotorFactors<Field>) -> Followers {
        let growth = amounts.named(row::STRUCTURE) + 1.0;
        let moment_nm = |torque_nm: Field, load_nm: Field| torque_nm.max_pair(load_nm) + 1e-9;
        let loading =
            moment_nm(self.motor_torque_nm.clone() * motor.torque.clone(), self.load_nm.clone() * growth.clone())
                / moment_nm(self.motor_torque_nm.clone(), self.load_nm.clone());
        let mut mass_gain = (growth * loading.powf_scalar(2.0 / 3.0) - 1.0) * self.structure_share.clone();
        if let Some(shares) = &self.motor_shares {
            mass_gain = mass_gain + ((motor.mass.clone() - 1.0).swap_dims(1, 3) * shares.clone()).sum_dim(1);
        }
        let [kp, kd] = [row::LOG_KP, row::LOG_KD].map(|rows| amounts.named(rows).exp());
        let (one, zero) = (kp.ones_like(), kp.zeros_like());
        let steady_kgm2 = |own_kgm2: Field| own_kgm2.max_pair(self.steadying_kgm2.clone());
        let own_kgm2 = self.motor_armature_kgm2.clone();
        let armature_kgm2 = steady_kgm2(own_kgm2.clone() * motor.armature.clone()) - steady_kgm2(own_kgm2);
        Followers {
            mass_gain,
            drive_factor: stack([&kp, &kd, &motor.torque, &motor.speed, &one, &one, &one, &one]),
            drive_added: stack([&zero, &zero, &zero, &zero, &zero, &armature_kgm2, &zero, &zero]),
        }
    }
}
