//! The pose that the robot stands in: knees bent, soles flat, and the feet centred under the centre of mass.

use glam::{DQuat, DVec3, Vec3Swizzles};

use super::draft::{Draft, best, mean};
use super::feet::Leg;
use super::motors::Scale;
use super::reach::Reach;
use super::{limb, limits};
use crate::Pose;

/// How far a leg is stretched in the stance, over its full length.
const QUADRUPED_STRETCH: f64 = 0.78;
const POINT_BIPED_STRETCH: f64 = 0.88;
const BIPED_STRETCH: f64 = 0.93;
/// Each round moves the feet under the centre of mass, which moves with them.
const ROUNDS: usize = 10;
/// The share of a motor's torque that standing may take before the legs are straightened.
const MOST_STRAIN: f64 = 0.65;
/// A loaded leg gives more than its springs alone predict, because its levers grow as it folds.
const FOLDING: f64 = 1.3;

/// Sets every nominal angle that neither the profile nor the file gives.
pub(super) fn choose(draft: &mut Draft, legs: &[Leg]) {
    let guessed: Vec<_> =
        (0..draft.robot.joints.len()).filter(|&joint| draft.stated_nominal_rad(joint).is_none()).collect();
    if guessed.is_empty() {
        return;
    }
    if legs.len() <= 2 {
        lower_arms(draft, legs);
    }
    bend_legs(draft, legs);
    let what = format!("a stance {:.3} m high was worked out", draft.robot.standing_height_m());
    draft.note_joints(&what, guessed);
}

fn bend_legs(draft: &mut Draft, legs: &[Leg]) {
    let rest = draft.poses();
    let sprawls = legs.len() > 2 && legs.iter().any(|leg| draft.axis(&rest, leg.limb.knee_body()).y.abs() < 0.8);
    let centre_m = mean(legs.iter().map(|leg| leg.limb.hip_m(&rest)));
    let footing =
        |leg| if sprawls { beside_hip(draft, &rest, leg, centre_m) } else { under_hip(draft, &rest, leg, legs.len()) };
    let mut footings_m: Vec<_> = legs.iter().map(footing).collect();
    let reaches: Vec<_> = legs.iter().map(|leg| Reach::new(draft, &rest, leg)).collect();
    let knee_side = match (sprawls, legs.len()) {
        (true, _) => DVec3::Z * 3.0,
        (false, 0..=2) => DVec3::X * 0.1,
        (false, _) => DVec3::NEG_X * 0.2,
    };
    let scale = Scale::of(draft, legs);
    let (leg_m, load_n) = (scale.leg_m, DVec3::Z * scale.weight_n / legs.len() as f64);
    if legs.len() > 2 && !sprawls {
        widen(&mut footings_m, leg_m);
    }
    let mut ground_m = mean(footings_m.iter().map(|footing| footing.z));
    let mut angles = vec![Vec::new(); legs.len()];
    for round in 0..ROUNDS {
        // Knees give under the weight and carry point feet fore or aft; it is the loaded feet that must be centred.
        let give_m = |index: usize| match (round, legs[index].sole) {
            (1.., None) => reaches[index].give_m(&angles[index], load_n, scale.leg_kp_nm) * FOLDING,
            _ => DVec3::ZERO,
        };
        let support_m = mean((0..legs.len()).map(|index| footings_m[index] + give_m(index)));
        let offset_m = draft.subtrees(&draft.poses())[0].com_m.x - support_m.x;
        let shift_m = if sprawls { 0.0 } else { offset_m.clamp(-0.3 * leg_m, 0.3 * leg_m) };
        for (index, (leg, reach)) in legs.iter().zip(&reaches).enumerate() {
            let target_m = (footings_m[index] + DVec3::X * shift_m).with_z(ground_m + leg.clearance_m);
            let start = std::mem::take(&mut angles[index]);
            angles[index] = if round == 0 { reach.solve(target_m, knee_side) } else { reach.refine(start, target_m) };
            for (&body, &angle) in leg.limb.bodies.iter().zip(&angles[index]) {
                draft.robot.joints[body - 1].actuator.nominal_rad = angle;
            }
        }
        // If the limits keep a foot from the ground, the ground comes to that foot, and a little past it.
        let poses = draft.poses();
        let misses_m = legs.iter().map(|leg| leg.limb.end_m(&poses).z - leg.clearance_m - ground_m);
        let miss_m = best(misses_m, |miss| miss.abs()).unwrap_or(0.0);
        if miss_m.abs() > 1e-3 * leg_m {
            ground_m += miss_m + 0.015 * leg_m * miss_m.signum();
        } else if !sprawls
            && round < ROUNDS / 2
            && legs.iter().any(|leg| strain(draft, &poses, leg, &scale, load_n.z) > MOST_STRAIN)
        {
            ground_m -= 0.02 * leg_m;
        }
    }
}

/// Moves feet outwards: on springy legs, a quadruped with its feet right under its hips slowly keels over.
fn widen(footings_m: &mut [DVec3], leg_m: f64) {
    let centre_m = mean(footings_m.iter().copied());
    let half_m = footings_m.iter().fold(DVec3::splat(1e-6), |half, footing| half.max((footing - centre_m).abs()));
    let added_m = (DVec3::new(0.52, 0.33, 0.0) * leg_m - half_m)
        .clamp(DVec3::new(0.06, 0.05, 0.0) * leg_m, DVec3::new(0.2, 0.12, 0.0) * leg_m);
    footings_m.iter_mut().for_each(|footing| *footing += (*footing - centre_m) / half_m * added_m);
}

/// The largest share of a torque limit that carrying `load_n` takes.
fn strain(draft: &Draft, poses: &[Pose], leg: &Leg, scale: &Scale, load_n: f64) -> f64 {
    let share = |(body, lever_m): (usize, f64)| Some(load_n * lever_m / scale.stated_torque_nm(draft, body - 1)?);
    leg.levers_m(draft, poses).filter_map(share).fold(0.0, f64::max)
}

/// Where a leg that bends fore and aft meets the ground.
fn under_hip(draft: &Draft, rest: &[Pose], leg: &Leg, leg_count: usize) -> DVec3 {
    let tip_m = leg.limb.end_m(rest);
    let pitching = leg.limb.bodies.iter().filter(|&&body| draft.axis(rest, body).y.abs() > 0.8);
    let mut corners_m: Vec<_> = pitching.map(|&body| rest[body].position_m).collect();
    corners_m.extend(leg.sole.is_none().then_some(tip_m));
    let [hip_m, _, .., ankle_m] = corners_m[..] else { return tip_m - DVec3::Z * leg.clearance_m };
    let span_m: f64 = corners_m.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz())).sum();
    let stretch = match (leg_count, leg.sole) {
        (3.., _) => QUADRUPED_STRETCH,
        (_, None) => POINT_BIPED_STRETCH,
        (_, Some(_)) => BIPED_STRETCH,
    };
    // A maker who drew the knees bent has chosen the stance already.
    let drawn = (hip_m.z - ankle_m.z) / span_m;
    let stretch = if (0.8..stretch).contains(&drawn) { drawn } else { stretch };
    let sole_up = leg.sole.map(|sole| rest[leg.limb.last()].rotation * sole * DVec3::Z);
    let foot_height_m = sole_up.map_or(leg.clearance_m, |up| (ankle_m - tip_m).dot(up));
    DVec3::new(hip_m.x, tip_m.y, hip_m.z - stretch * span_m - foot_height_m)
}

/// Where an insect's leg meets the ground: the femur about level, and the tibia about upright.
fn beside_hip(draft: &Draft, rest: &[Pose], leg: &Leg, centre_m: DVec3) -> DVec3 {
    let limb = &leg.limb;
    let hip_m = rest[limb.bodies[limb.knee.saturating_sub(1)]].position_m;
    let (knee_m, tip_m) = (rest[limb.knee_body()].position_m, limb.end_m(rest));
    let axis = draft.axis(rest, limb.knee_body());
    let [femur_m, tibia_m] = [knee_m - hip_m, tip_m - knee_m].map(|bone| bone.reject_from(axis).length());
    let outward = axis.cross(DVec3::Z).normalize_or_zero();
    let outward = outward * outward.dot(knee_m - centre_m).signum();
    let depth_m = f64::max(0.85 * tibia_m, 0.5 * (femur_m + tibia_m));
    let spread_m = f64::min(femur_m + 0.1 * tibia_m, 0.7 * depth_m);
    let footing_m = hip_m + outward * spread_m + (tip_m - hip_m).project_onto(axis);
    footing_m.with_z(hip_m.z - depth_m - leg.clearance_m)
}

/// Lets arms that are drawn held out hang down, a little away from the body.
fn lower_arms(draft: &mut Draft, legs: &[Leg]) {
    let poses = draft.poses();
    let limbs = limb::others(draft, &poses, &legs.iter().map(|leg| &leg.limb).collect::<Vec<_>>());
    for arm in &limbs {
        let shoulder_m = arm.hip_m(&poses);
        let twin = |other: &limb::Limb| other.resembles(arm) && other.hip_m(&poses).y * shoulder_m.y < 0.0;
        if arm.bodies.len() < 3 || !limbs.iter().any(twin) {
            continue;
        }
        let hanging = DVec3::new(0.0, 0.25 * shoulder_m.y.signum(), -1.0).normalize();
        let free = arm.bodies[..arm.knee.min(2)].iter().filter(|&&body| draft.stated_nominal_rad(body - 1).is_none());
        let turns = free.map(|&body| {
            let (joint, axis) = (&draft.robot.joints[body - 1], draft.axis(&poses, body));
            let bone = (poses[arm.knee_body()].position_m - poses[body].position_m).normalize_or_zero();
            let turn_rad = bone.cross(hanging).dot(axis).atan2(bone.reject_from(axis).dot(hanging));
            let [lower, upper] = limits::comfortable_rad(joint.range_rad, false);
            let angle_rad = (joint.actuator.nominal_rad + turn_rad).clamp(lower, upper);
            let turned = DQuat::from_axis_angle(axis, angle_rad - joint.actuator.nominal_rad) * bone;
            (body, angle_rad, turned.dot(hanging) - bone.dot(hanging))
        });
        if let Some((body, angle_rad, _)) = best(turns, |turn| turn.2).filter(|turn| turn.2 > 0.2) {
            draft.robot.joints[body - 1].actuator.nominal_rad = angle_rad;
        }
    }
}
