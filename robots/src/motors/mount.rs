//! Gives each joint of a robot a motor, and each motor a body that carries it.
//!
//! A link's mass already includes the motors in it, so mounting one adds no mass.

use super::{Datasheet, Motor};
use crate::{GRAVITY_MPS2, Joint, Robot};

/// The share of a body's mass that may be motors.
const MOST_MOTOR_SHARE: f64 = 0.85;
/// A body takes a motor if it has room for this share of it, which is about three times the law's scatter.
const LEAST_ROOM: f64 = 0.7;
/// In units of the robot's weight times its size: a torque limit over the first is a placeholder for the second.
const PLACEHOLDER_TORQUE: f64 = 2.0;
const USUAL_TORQUE: f64 = 0.5;

impl Joint {
    /// Gives the joint this motor, with its limits and armature. The bodies' masses are the caller's to change.
    pub fn fit(&mut self, motor: &Motor) {
        self.actuator.torque_limit_nm = motor.peak_torque_nm;
        self.actuator.speed_limit_radps = motor.no_load_speed_radps;
        (self.armature_kgm2, self.added_armature_kgm2) = (motor.armature_kgm2, 0.0);
        self.motor = motor.clone();
    }
}

impl Robot {
    /// Estimates each unknown motor from its joint's limits, no heavier than the body that carries it allows.
    pub fn estimate_motors(&mut self) {
        let carriers = self.joints.iter().map(|joint| (!joint.motor.is_unknown()).then_some(joint.motor_body));
        mount(self, carriers.collect());
    }

    /// The robot with its estimated motors unknown again.
    pub fn without_estimated_motors(&self) -> Self {
        let mut robot = self.clone();
        for joint in robot.joints.iter_mut().filter(|joint| joint.motor.is_estimated()) {
            (joint.motor, joint.motor_body) = (Motor::default(), 0);
        }
        robot
    }

    /// The part of a body's mass that is motors.
    pub fn motors_kg(&self, body: usize) -> f64 {
        self.joints.iter().filter(|joint| joint.motor_body == body).map(|joint| joint.motor.mass_kg).sum()
    }
}

/// Estimates the unknown motors, and finds a body for each joint that has no carrier.
pub(crate) fn mount(robot: &mut Robot, carriers: Vec<Option<usize>>) {
    let unit_nm = robot.mass_kg() * GRAVITY_MPS2 * robot.task_size_m;
    let mut unknown = Vec::new();
    for (index, joint) in robot.joints.iter_mut().enumerate().filter(|(_, joint)| joint.motor.is_unknown()) {
        let limit_nm = joint.actuator.torque_limit_nm;
        let torque_nm = if limit_nm > PLACEHOLDER_TORQUE * unit_nm { USUAL_TORQUE * unit_nm } else { limit_nm };
        joint.motor = Motor::estimated(torque_nm, joint.actuator.speed_limit_radps);
        unknown.push(index);
    }
    let room_kg = place(robot, carriers);
    let mut estimated_kg = vec![0.0; robot.bodies.len()];
    for joint in unknown.iter().map(|&index| &robot.joints[index]) {
        estimated_kg[joint.motor_body] += joint.motor.mass_kg;
    }
    for index in unknown {
        let Joint { motor, motor_body, .. } = &mut robot.joints[index];
        if room_kg[*motor_body] < 0.0 {
            let mass_kg = motor.mass_kg * (1.0 + room_kg[*motor_body] / estimated_kg[*motor_body]).max(1e-6);
            let lighter =
                Datasheet { mass_kg: Some(mass_kg), motor_constant_nm_per_sqrt_w: None, ..Datasheet::from(&*motor) };
            *motor = lighter.filled(motor.peak_torque_nm);
        }
    }
}

/// Sets every `motor_body`, and returns the room that each body has left, which is negative if it is overfull.
fn place(robot: &mut Robot, carriers: Vec<Option<usize>>) -> Vec<f64> {
    let Robot { bodies, joints, .. } = robot;
    let mut room_kg: Vec<f64> = bodies.iter().map(|body| MOST_MOTOR_SHARE * body.inertial.mass_kg).collect();
    let lineage = |body: usize| std::iter::successors(Some(body), |&body| bodies[body].parent);
    let mut waiting = Vec::new();
    for (index, carrier) in carriers.into_iter().enumerate() {
        match carrier {
            Some(body) => {
                joints[index].motor_body = body;
                room_kg[body] -= joints[index].motor.mass_kg;
            }
            None => waiting.push((lineage(index + 1).count(), index)),
        }
    }
    // Outer joints choose first, and joints of one depth at once, so that like limbs end up alike.
    waiting.sort_unstable();
    for level in waiting.chunk_by(|a, b| a.0 == b.0).rev() {
        let before_kg = room_kg.clone();
        for &(_, index) in level {
            // Most motors sit on the link before their joint. A linkage puts one a link higher, and a bracket in
            // the link that it turns.
            let mut candidates: Vec<usize> = lineage(index + 1).collect();
            let near = candidates.len().min(3);
            candidates[..near].rotate_left(1);
            let joint = &mut joints[index];
            let fitting = candidates.iter().find(|&&body| before_kg[body] >= LEAST_ROOM * joint.motor.mass_kg);
            let roomiest = || candidates.iter().max_by(|&&a, &&b| before_kg[a].total_cmp(&before_kg[b]));
            joint.motor_body = fitting.or_else(roomiest).copied().unwrap_or(0);
            room_kg[joint.motor_body] -= joint.motor.mass_kg;
        }
    }
    room_kg
}
