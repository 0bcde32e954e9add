//! Gains, armature, motor limits and the action scale, from the robot's weight and size.
//!
//! The unit of torque is one leg's share of the weight times the leg's length, and the unit of time is that of a
//! pendulum as long. In those units all robots get the same motors, which is what lets one policy drive them all.

use super::draft::{Draft, mean};
use super::feet::Leg;
use super::limb;
use crate::robot::STEP_S;
use crate::tree::LinkJoint;
use crate::{Format, Inertial, Pose};

const GRAVITY_MPS2: f64 = 9.81;
/// In the units above.
const BIPED_KP: f64 = 1.5;
const LEG_KP: f64 = 1.7;
const KD_OVER_KP: f64 = 0.1;
const TORQUE_LIMIT: f64 = 1.75;
const SPEED_LIMIT: f64 = 5.0;
/// A gain at which a motor saturates within this angle would only make it switch between its limits.
const SATURATION_RAD: f64 = 0.2;
/// The share of its height that a robot may sag by before its legs are made stiffer.
const MOST_SAG: f64 = 0.08;
/// The slowest that a held joint may swing back, in the units above.
const HELD_FREQUENCY: f64 = 3.0;

/// The units of one robot.
pub(super) struct Scale {
    pub leg_m: f64,
    pub weight_n: f64,
    /// The gain of a hip or knee.
    pub leg_kp_nm: f64,
    torque_nm: f64,
    time_s: f64,
}

impl Scale {
    pub fn of(draft: &Draft, legs: &[Leg]) -> Self {
        let leg_m = mean(legs.iter().map(|leg| leg.limb.length_m));
        let weight_n = draft.robot.mass_kg() * GRAVITY_MPS2;
        // Legs beyond four are short and sprawled, and need the stiffness that sharing the weight would save them.
        let sharing = (legs.len() as f64).clamp(2.0, 4.0);
        let torque_nm = weight_n * leg_m / sharing;
        let leg_kp_nm = torque_nm * if legs.len() > 2 { LEG_KP } else { BIPED_KP };
        Self { leg_m, weight_n, leg_kp_nm, torque_nm, time_s: (leg_m / GRAVITY_MPS2).sqrt() }
    }

    /// A joint's torque limit, unless it is missing or a placeholder.
    pub fn stated_torque_nm(&self, draft: &Draft, joint: usize) -> Option<f64> {
        let most_nm = 10.0 * self.weight_n * self.leg_m;
        draft.pinned(joint).torque_limit_nm.or_else(|| credible(draft, joint, |it| it.torque_limit_nm, most_nm))
    }
}

/// A limit from the file, if it is positive and no placeholder.
fn credible(draft: &Draft, joint: usize, read: fn(&LinkJoint) -> Option<f64>, most: f64) -> Option<f64> {
    // CAD exporters write 1 for every joint unless told otherwise.
    let exporters_default = || (0..draft.robot.joints.len()).all(|joint| read(draft.file_joint(joint)) == Some(1.0));
    let believed = |value: f64| draft.inputs.source.format == Format::Mjcf || (value < most && !exporters_default());
    read(draft.file_joint(joint)).filter(|&value| value > 0.0 && value.is_finite() && believed(value))
}

/// The joints that each kind of guess was made for.
#[derive(Default)]
struct Guessed {
    torque: Vec<usize>,
    speed: Vec<usize>,
    losses: Vec<usize>,
    gains: Vec<usize>,
    armature: Vec<usize>,
    held: Vec<usize>,
}

pub(super) fn choose(draft: &mut Draft, legs: &[Leg]) {
    let poses = draft.poses();
    let mut scale = Scale::of(draft, legs);
    // Friction at the feet braces the joints that swing a leg sideways, so only those that fold it count.
    let levers_m2 = mean(legs.iter().map(|leg| {
        let folds = |body: usize| draft.axis(&poses, body).dot(draft.axis(&poses, leg.limb.knee_body())).abs() > 0.8;
        leg.levers_m(draft, &poses).filter(|&(body, _)| folds(body)).map(|(_, lever)| lever * lever).sum::<f64>()
    }));
    let sag_m = scale.weight_n / legs.len() as f64 * levers_m2 / scale.leg_kp_nm;
    scale.leg_kp_nm *= (sag_m / (MOST_SAG * draft.robot.standing_height_m())).clamp(1.0, 2.5);
    let subtrees = draft.subtrees(&poses);
    let bearing = limb::bearing(draft, legs.iter().map(|leg| leg.limb.last()));
    let mut guessed = Guessed::default();
    for joint in 0..draft.robot.joints.len() {
        let body = joint + 1;
        let leg = legs.iter().find(|leg| leg.limb.bodies.contains(&body));
        let stiffness = match leg {
            Some(leg)
                if leg.sole.is_some()
                    && leg.limb.end_m(&poses).distance(poses[body].position_m) < 0.3 * scale.leg_m =>
            {
                0.6
            }
            _ if bearing[body] => 1.0,
            _ => carrying_stiffness(draft, &poses, body, subtrees[body], &scale),
        };
        set_limits(draft, joint, stiffness, &scale, &mut guessed);
        set_gains(draft, joint, stiffness, &scale, &mut guessed);
        let pinned_held = draft.pinned(joint).held;
        draft.robot.joints[joint].held = pinned_held.unwrap_or(leg.is_none());
        guessed.held.extend((pinned_held.is_none() && leg.is_none()).then_some(joint));
    }
    draft.note_joints("missing or placeholder torque limits were estimated from weight and size", guessed.torque);
    draft.note_joints("missing or placeholder speed limits were estimated from size", guessed.speed);
    draft.note_joints("damping or friction that is negative or would stall the motor was dropped", guessed.losses);
    draft.note_joints("gains were chosen from weight and size", guessed.gains);
    draft.note_joints("armature was chosen to keep the PD loop stable", guessed.armature);
    draft.note_joints("joints outside the legs are held at their stance", guessed.held);
    draft.robot.action_scale_rad = draft.inputs.profile.action_scale_rad.unwrap_or_else(|| {
        // At the top commanded speed, half a stride should take about the same action on every robot.
        let radius_m = mean(legs.iter().map(|leg| leg.limb.hip_m(&poses).distance(leg.limb.end_m(&poses))));
        let scale_rad = (0.095 * (2.0 * draft.robot.task_size_m).min(1.0) / radius_m).clamp(0.25, 0.5);
        draft.notes.push(format!("an action scale of {scale_rad:.2} rad was chosen from the stride"));
        scale_rad
    });
}

/// The stiffness, over a leg joint's, that holds an arm, head or torso against its weight and inertia.
fn carrying_stiffness(draft: &Draft, poses: &[Pose], body: usize, load: Inertial, scale: &Scale) -> f64 {
    let (origin_m, axis) = (poses[body].position_m, draft.axis(poses, body));
    let weight_nm = load.mass_kg * GRAVITY_MPS2 * load.com_m.distance(origin_m);
    let swing_nm = axis.dot(load.inertia_about_kgm2(origin_m) * axis) * (HELD_FREQUENCY / scale.time_s).powi(2);
    (f64::max(8.0 * weight_nm, swing_nm) / scale.leg_kp_nm).clamp(0.05, 1.5)
}

fn set_limits(draft: &mut Draft, index: usize, stiffness: f64, scale: &Scale, guessed: &mut Guessed) {
    let (file, pinned) = (draft.file_joint(index), draft.pinned(index));
    let torque_nm = scale.stated_torque_nm(draft, index);
    let speed_radps = pinned.speed_limit_radps.or_else(|| credible(draft, index, |it| it.speed_limit_radps, 100.0));
    guessed.torque.extend(torque_nm.is_none().then_some(index));
    guessed.speed.extend(speed_radps.is_none().then_some(index));
    let joint = &mut draft.robot.joints[index];
    joint.actuator.torque_limit_nm = torque_nm.unwrap_or(TORQUE_LIMIT * scale.torque_nm * stiffness);
    joint.actuator.speed_limit_radps = speed_radps.unwrap_or(SPEED_LIMIT / scale.time_s);

    // At 1 rad/s, neither loss may take half the motor's torque.
    let most = if draft.inputs.source.format == Format::Mjcf { f64::MAX } else { 0.5 * joint.actuator.torque_limit_nm };
    let mut dropped = false;
    let mut loss = |pinned: Option<f64>, file: Option<f64>| {
        let usable = file.filter(|value| (0.0..most).contains(value));
        dropped |= pinned.is_none() && usable != file;
        pinned.or(usable).unwrap_or(0.0)
    };
    joint.damping_nms = loss(pinned.damping_nms, file.damping_nms);
    joint.friction_nm = loss(pinned.friction_nm, file.friction_nm);
    joint.stiffness_nm = pinned.stiffness_nm.or(file.stiffness_nm).unwrap_or(0.0);
    joint.spring_rest_rad = pinned.spring_rest_rad.or(file.spring_rest_rad).unwrap_or(0.0);
    guessed.losses.extend(dropped.then_some(index));
}

fn set_gains(draft: &mut Draft, index: usize, stiffness: f64, scale: &Scale, guessed: &mut Guessed) {
    let (file, pinned) = (draft.file_joint(index), draft.pinned(index));
    let (kp_nm, kd_nms) = (pinned.kp_nm.or(file.kp_nm), pinned.kd_nms.or(file.kd_nms));
    let armature_kgm2 = pinned.armature_kgm2.or(file.armature_kgm2);
    guessed.gains.extend((kp_nm.is_none() || kd_nms.is_none()).then_some(index));
    guessed.armature.extend(armature_kgm2.is_none().then_some(index));

    // Explicit PD is stable while kd·dt/2 + kp·dt²/4 is under the inertia that the joint feels. A given armature caps
    // the gains; otherwise the armature is chosen, with room for redesigns that raise the gains and lighten the links.
    let link_kgm2 = draft.robot.bodies[index + 1].inertial.inertia_kgm2;
    let joint = &mut draft.robot.joints[index];
    let felt_kgm2 = armature_kgm2.map_or(f64::INFINITY, |armature| armature + joint.axis.dot(link_kgm2 * joint.axis));
    let motor = &mut joint.actuator;
    let wanted_nm = (scale.leg_kp_nm * stiffness).min(motor.torque_limit_nm / SATURATION_RAD);
    motor.kp_nm = kp_nm.unwrap_or(wanted_nm.min(felt_kgm2 / STEP_S.powi(2)));
    let stable_nms = (felt_kgm2 / STEP_S - joint.damping_nms).max(0.1 * felt_kgm2 / STEP_S);
    motor.kd_nms = kd_nms.unwrap_or((KD_OVER_KP * scale.time_s * motor.kp_nm).min(stable_nms));
    let needed_kgm2 = 2.5 * (motor.kd_nms + joint.damping_nms) * STEP_S + motor.kp_nm * STEP_S.powi(2);
    joint.armature_kgm2 = armature_kgm2.unwrap_or(needed_kgm2);
}
