//! Each joint's motor: which of the file's limits and losses to believe, and what to put in place of the others.

use super::controller::{Given, Scale, Wanted};
use super::draft::Draft;
use super::leg::Leg;
use crate::tree::LinkJoint;
use crate::{Format, significant};

/// In the units of [`Scale`].
const TORQUE_LIMIT: f64 = 1.75;
const SPEED_LIMIT: f64 = 5.0;
const LEAST_KNEE_KP: f64 = 0.1;
/// A step turns a hip or knee by half a radian and back in a quarter of a second, which takes twice this speed.
const SLOWEST_RADPS: f64 = 2.0;
/// No motor turns a joint so fast; the number may be in degrees a second.
const FASTEST_RADPS: f64 = 100.0;

/// A joint's torque limit, unless it is missing or a placeholder.
pub(super) fn stated_torque_nm(draft: &Draft, joint: usize, scale: &Scale) -> Option<f64> {
    let most_nm = 10.0 * scale.weight_n * scale.leg_m;
    draft.pinned(joint).torque_limit_nm.or_else(|| credible(draft, joint, |it| it.torque_limit_nm, most_nm))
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
    too_slow: Vec<usize>,
    kept_slow: Vec<usize>,
    losses: Vec<usize>,
    gains: Vec<usize>,
    armature: Vec<usize>,
    held: Vec<usize>,
}

pub(super) fn choose(draft: &mut Draft, legs: &[Leg]) {
    let wanted = Wanted::of(&draft.robot);
    let (mut guessed, limp) = (Guessed::default(), has_limp_knees(draft, legs, &wanted.scale));
    for index in 0..draft.robot.joints.len() {
        let (file, pinned) = (draft.file_joint(index), draft.pinned(index));
        let in_leg = legs.iter().any(|leg| leg.limb.bodies.contains(&(index + 1)));
        set_limits(draft, index, in_leg, &wanted, &mut guessed);
        set_losses(draft, index, &mut guessed);
        let believed = !(in_leg && limp);
        let given = Given {
            kp_nm: pinned.kp_nm.or(file.kp_nm.filter(|_| believed)),
            kd_nms: pinned.kd_nms.or(file.kd_nms.filter(|_| believed)),
            armature_kgm2: pinned.armature_kgm2.or(file.armature_kgm2),
        };
        wanted.tune(&mut draft.robot, index, given);
        let joint = &mut draft.robot.joints[index];
        if given.armature_kgm2.is_some() {
            let by_reader_kgm2 = if pinned.armature_kgm2.is_none() { file.added_armature_kgm2 } else { 0.0 };
            joint.added_armature_kgm2 = pinned.added_armature_kgm2.unwrap_or(by_reader_kgm2);
        }
        joint.held = pinned.held.unwrap_or(!in_leg);
        guessed.gains.extend((given.kp_nm.is_none() || given.kd_nms.is_none()).then_some(index));
        guessed.armature.extend(given.armature_kgm2.is_none().then_some(index));
        guessed.held.extend((pinned.held.is_none() && !in_leg).then_some(index));
    }
    write_notes(draft, guessed, &wanted.scale);
    draft.robot.action_scale_rad = draft.inputs.profile.action_scale_rad.unwrap_or_else(|| {
        draft.notes.push(format!("an action scale of {:.2} rad was chosen from the stride", wanted.action_scale_rad));
        wanted.action_scale_rad
    });
}

/// Whether the file's gains are too weak to stand on, as those are that were only meant for posing the model. A file that
/// names its feet is a finished scene, and is believed.
fn has_limp_knees(draft: &mut Draft, legs: &[Leg], scale: &Scale) -> bool {
    let knees = legs.iter().map(|leg| leg.limb.knee_body() - 1).filter(|&knee| draft.pinned(knee).kp_nm.is_none());
    let stiffest_nm = knees.filter_map(|knee| draft.file_joint(knee).kp_nm).reduce(f64::max);
    let limp_nm = stiffest_nm.filter(|&kp_nm| kp_nm < LEAST_KNEE_KP * scale.torque_nm && !draft.inputs.declares_feet());
    draft.notes.extend(limp_nm.map(|kp_nm| {
        let remedy = "set `kp_nm` and `kd_nms` in the profile to keep them";
        format!(
            "a knee gain of {} N·m/rad cannot carry the robot, so the legs' gains were replaced; {remedy}",
            significant(kp_nm)
        )
    }));
    limp_nm.is_some()
}

fn set_limits(draft: &mut Draft, index: usize, in_leg: bool, wanted: &Wanted, guessed: &mut Guessed) {
    let torque_nm = stated_torque_nm(draft, index, &wanted.scale);
    guessed.torque.extend(torque_nm.is_none().then_some(index));
    let too_slow = |speed_radps: &f64| in_leg && *speed_radps <= SLOWEST_RADPS;
    let pinned_radps = draft.pinned(index).speed_limit_radps;
    let file_radps = credible(draft, index, |it| it.speed_limit_radps, FASTEST_RADPS);
    match (pinned_radps, file_radps) {
        (Some(speed), _) if too_slow(&speed) => guessed.kept_slow.push(index),
        (None, Some(speed)) if too_slow(&speed) => guessed.too_slow.push(index),
        (None, None) => guessed.speed.push(index),
        _ => {}
    }
    let speed_radps = pinned_radps.or(file_radps.filter(|speed| !too_slow(speed)));
    let motor = &mut draft.robot.joints[index].actuator;
    motor.torque_limit_nm = torque_nm.unwrap_or(TORQUE_LIMIT * wanted.scale.torque_nm * wanted.stiffness[index]);
    motor.speed_limit_radps = speed_radps.unwrap_or(SPEED_LIMIT / wanted.scale.time_s);
}

fn set_losses(draft: &mut Draft, index: usize, guessed: &mut Guessed) {
    let (file, pinned) = (draft.file_joint(index), draft.pinned(index));
    let joint = &mut draft.robot.joints[index];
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

fn write_notes(draft: &mut Draft, guessed: Guessed, scale: &Scale) {
    let speed = significant(SPEED_LIMIT / scale.time_s);
    let torques = span(guessed.torque.iter().map(|&joint| draft.robot.joints[joint].actuator.torque_limit_nm));
    let slow = span(guessed.too_slow.iter().filter_map(|&joint| draft.file_joint(joint).speed_limit_radps));
    let too_slow = format!(
        "no leg can step at a speed limit of {slow} rad/s, so {speed} rad/s was taken; give the motor's own as \
         `velocity` in the file, or as `speed_limit_radps` in the profile"
    );
    for (what, joints) in [
        (
            &*format!("missing or placeholder torque limits were estimated from weight and size, as {torques} N·m"),
            guessed.torque,
        ),
        (&format!("missing or placeholder speed limits were estimated from size, as {speed} rad/s"), guessed.speed),
        (&too_slow, guessed.too_slow),
        ("no leg can step at the profile's `speed_limit_radps`, which was kept", guessed.kept_slow),
        ("damping or friction that is negative or would stall the motor was dropped", guessed.losses),
        ("gains were chosen from weight and size", guessed.gains),
        ("armature was chosen to keep the PD loop stable", guessed.armature),
        ("joints outside the legs are held at their stance", guessed.held),
    ] {
        draft.note_joints(what, joints);
    }
}

/// The least and the greatest of some numbers, as text.
fn span(values: impl Iterator<Item = f64> + Clone) -> String {
    let [least, most] = [f64::min, f64::max].map(|pick| significant(values.clone().reduce(pick).unwrap_or_default()));
    if least == most { least } else { format!("{least} to {most}") }
}
