//! The pose that the robot stands in: knees bent, soles flat, and the feet centred under the centre of mass.

use glam::{DVec3, Vec3Swizzles};

use super::controller::{Sag, Scale};
use super::draft::{Draft, best, mean};
use super::leg::{self, Leg};
use super::reach::{Aim, Reach, Reached, at};
use super::{limits, motors, posture};
use crate::{Pose, Robot};

/// How far a leg is stretched in the stance, over its full length.
const QUADRUPED_STRETCH: f64 = 0.78;
const POINT_BIPED_STRETCH: f64 = 0.88;
const BIPED_STRETCH: f64 = 0.93;
/// Each round moves the feet under the centre of mass, which moves with them.
const ROUNDS: usize = 10;
/// The share of a motor's torque that standing may take before the legs are straightened.
const MOST_STRAIN: f64 = 0.65;
/// Where a leg cannot do everything, a level foot at the right height matters more than its place or heading.
const PLACE_WEIGHTS: DVec3 = DVec3::new(2.0, 0.5, 2.0);
const LEVEL_WEIGHT: f64 = 3.0;
const HEADING_WEIGHT: f64 = 0.3;

/// Takes the legs from the neutral posture to the stance, keeping every angle that the profile or the file gives.
pub(super) fn choose(draft: &mut Draft, legs: &[Leg]) {
    if !legs.iter().all(|leg| posture::is_stated(draft, &leg.limb)) {
        bend_legs(draft, legs);
    }
    let guessed: Vec<_> =
        (0..draft.robot.joints.len()).filter(|&joint| draft.stated_nominal_rad(joint).is_none()).collect();
    let what = format!("a stance {:.3} m high was worked out", draft.robot.standing_height_m());
    draft.note_joints(&what, guessed);
    let remedy = "correct the joints' limits in the file, or their `nominal_rad` in the profile";
    let faults = draft.robot.stance_faults();
    draft.notes.extend(faults.iter().map(|fault| format!("error in the stance: {fault}; {remedy}")));
}

fn bend_legs(draft: &mut Draft, legs: &[Leg]) {
    legs.iter().for_each(|leg| level_sole(&mut draft.robot, leg));
    let (robot, rest) = (&draft.robot, draft.robot.stance());
    let sprawls = posture::sprawls(robot, &rest, &legs.iter().map(|leg| &leg.limb).collect::<Vec<_>>());
    let centre_m = mean(legs.iter().map(|leg| leg.limb.hip_m(&rest)));
    let footing =
        |leg| if sprawls { beside_hip(robot, &rest, leg, centre_m) } else { under_hip(robot, &rest, leg, legs.len()) };
    let mut footings_m: Vec<_> = legs.iter().map(footing).collect();
    let reaches = legs.iter().map(|leg| {
        let folding: Vec<_> = leg.limb.folding(robot, &rest).collect();
        Reach::new(&leg.limb.bodies, |body| limits::stance_bounds_rad(draft, body - 1, folding.contains(&body)))
    });
    let reaches: Vec<_> = reaches.collect();
    let knee_side = match (sprawls, legs.len()) {
        (true, _) => DVec3::Z * 3.0,
        (false, 0..=2) => DVec3::X * 0.1,
        (false, _) => DVec3::NEG_X * 0.2,
    };
    let scale = Scale::of(robot, legs);
    let leg_m = scale.leg_m;
    if legs.len() > 2 && !sprawls {
        widen(&mut footings_m, leg_m);
    }
    let mut ground_m = mean(footings_m.iter().map(|footing| footing.z));
    for round in 0..ROUNDS {
        let robot = &mut draft.robot;
        // Knees give under the weight and carry point feet fore or aft; it is the loaded feet that must be centred.
        let on_points = round > 0 && legs.iter().all(|leg| leg.sole.is_none());
        let give_m = if on_points { Sag::of(robot, legs, &scale).give_m } else { DVec3::ZERO };
        let offset_m = robot.subtrees(&robot.stance())[0].com_m.x - (mean(footings_m.iter().copied()) + give_m).x;
        let shift_m = if sprawls { 0.0 } else { offset_m.clamp(-0.3 * leg_m, 0.3 * leg_m) };
        let aim = |(leg, footing_m): (&Leg, &DVec3)| {
            aims(leg, (footing_m + DVec3::X * shift_m).with_z(ground_m + leg.clearance_m))
        };
        let aims: Vec<_> = legs.iter().zip(&footings_m).map(aim).collect();
        let solved = if round == 0 {
            bend_knees(robot, legs, &reaches, &aims, knee_side)
        } else {
            reaches.iter().zip(&aims).map(|(reach, aims)| reach.solve(robot, reach.nominal_rad(robot), aims)).collect()
        };
        reaches.iter().zip(&solved).for_each(|(reach, reached)| reach.adopt(robot, reached));
        // If the limits keep a foot from the ground, the ground comes to that foot, and a little past it.
        let poses = draft.robot.stance();
        let misses_m = legs.iter().map(|leg| leg.limb.end_m(&poses).z - leg.clearance_m - ground_m);
        let miss_m = best(misses_m, |miss| miss.abs()).unwrap_or(0.0);
        let strained = |leg| strain(draft, &poses, leg, &scale) * scale.weight_n / legs.len() as f64 > MOST_STRAIN;
        if miss_m.abs() > 1e-3 * leg_m {
            ground_m += miss_m + 0.015 * leg_m * miss_m.signum();
        } else if !sprawls && round < ROUNDS / 2 && legs.iter().any(strained) {
            ground_m -= 0.02 * leg_m;
        }
    }
}

/// The sole, if there is one, lies flat and points ahead.
fn sole_aims(leg: &Leg) -> impl Iterator<Item = Aim> {
    let wishes = [(DVec3::Z, DVec3::splat(LEVEL_WEIGHT)), (DVec3::X, DVec3::new(1.0, 1.0, 0.0) * HEADING_WEIGHT)];
    let body = leg.limb.last();
    leg.sole
        .into_iter()
        .flat_map(move |sole| wishes.map(|(axis, weights)| Aim::direction(body, sole * axis, axis, weights)))
}

fn aims(leg: &Leg, tip_m: DVec3) -> Vec<Aim> {
    let place = Aim::point((leg.limb.last(), leg.limb.tip_m), tip_m, PLACE_WEIGHTS / leg.limb.length_m);
    sole_aims(leg).chain([place]).collect()
}

/// Turns the ankles of a straight leg, whatever their limits, so that the foot can be measured as it will stand.
fn level_sole(robot: &mut Robot, leg: &Leg) {
    let ankles = Reach::new(&leg.limb.bodies[leg.limb.knee + 1..], |_| [f64::MIN, f64::MAX]);
    let level = ankles.solve(robot, ankles.nominal_rad(robot), &sole_aims(leg).collect::<Vec<_>>());
    ankles.adopt(robot, &level);
}

/// A knee can bend two ways, and bends as its twin does. Their limits decide, then the middles of their ranges, then
/// `knee_side`, whose length is the strength of that preference.
fn bend_knees(robot: &Robot, legs: &[Leg], reaches: &[Reach], aims: &[Vec<Aim>], knee_side: DVec3) -> Vec<Reached> {
    // For each leg and start: whether the knee points that way, the merit and the pose.
    let options = legs.iter().zip(reaches).zip(aims).map(|((Leg { limb, .. }, reach), aims)| {
        let middle_rad = reach.middle_rad();
        let bent = |by_rad: f64| {
            let mut angles_rad = reach.nominal_rad(robot);
            angles_rad[limb.knee] += by_rad;
            angles_rad
        };
        let starts = [bent(1.0), bent(-1.0), middle_rad.clone()];
        starts.map(|start_rad| {
            let reached = reach.solve(robot, start_rad, aims);
            let [hip_m, knee_m] = [limb.knee.saturating_sub(1), limb.knee].map(|it| at(&reached.poses, limb.pivot(it)));
            let hip_m = if hip_m.distance(knee_m) > 0.2 * limb.length_m { hip_m } else { limb.hip_m(&reached.poses) };
            let that_way = (knee_m - hip_m).reject_from(limb.end_m(&reached.poses) - hip_m).dot(knee_side) > 0.0;
            let liking = knee_side.length() * if that_way { 1.0 } else { -1.0 };
            (that_way, liking - reached.travel(&middle_rad) - 1e3 * reached.error, reached)
        })
    });
    let options: Vec<_> = options.collect();
    let merit =
        |leg: usize, way: bool| options[leg].iter().filter(|it| it.0 == way).map(|it| it.1).fold(-1e9, f64::max);
    let twins = leg::twins(legs, &robot.stance());
    let chosen = options.iter().zip(twins).filter_map(|(own, twin)| best(own, |it| it.1 + merit(twin, it.0)));
    chosen.map(|(.., reached)| reached.clone()).collect()
}

/// Moves feet outwards: on springy legs, a quadruped with its feet right under its hips slowly keels over.
fn widen(footings_m: &mut [DVec3], leg_m: f64) {
    let centre_m = mean(footings_m.iter().copied());
    let half_m = footings_m.iter().fold(DVec3::splat(1e-6), |half, footing| half.max((footing - centre_m).abs()));
    let added_m = (DVec3::new(0.52, 0.33, 0.0) * leg_m - half_m)
        .clamp(DVec3::new(0.06, 0.05, 0.0) * leg_m, DVec3::new(0.2, 0.12, 0.0) * leg_m);
    footings_m.iter_mut().for_each(|footing| *footing += (*footing - centre_m) / half_m * added_m);
}

/// The largest share of a torque limit that carrying one newton takes.
fn strain(draft: &Draft, poses: &[Pose], leg: &Leg, scale: &Scale) -> f64 {
    let share = |(joint, lever_m): (usize, f64)| Some(lever_m.abs() / motors::stated_torque_nm(draft, joint, scale)?);
    leg.levers_m(&draft.robot, poses).filter_map(share).fold(0.0, f64::max)
}

/// Where a leg that bends fore and aft meets the ground.
fn under_hip(robot: &Robot, rest: &[Pose], leg: &Leg, leg_count: usize) -> DVec3 {
    let tip_m = leg.limb.end_m(rest);
    let mut corners_m: Vec<_> = leg.limb.folding(robot, rest).map(|body| rest[body].position_m).collect();
    corners_m.extend(leg.sole.is_none().then_some(tip_m));
    let [hip_m, _, .., ankle_m] = corners_m[..] else { return tip_m - DVec3::Z * leg.clearance_m };
    let span_m: f64 = corners_m.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz())).sum();
    let stretch = match (leg_count, leg.sole) {
        (3.., _) => QUADRUPED_STRETCH,
        (_, None) => POINT_BIPED_STRETCH,
        (_, Some(_)) => BIPED_STRETCH,
    };
    let sole_up = leg.sole.map(|sole| rest[leg.limb.last()].rotation * sole * DVec3::Z);
    let foot_height_m = sole_up.map_or(leg.clearance_m, |up| (ankle_m - tip_m).dot(up));
    DVec3::new(hip_m.x, tip_m.y, hip_m.z - stretch * span_m - foot_height_m)
}

/// Where an insect's leg meets the ground: the femur about level, and the tibia about upright.
fn beside_hip(robot: &Robot, rest: &[Pose], leg: &Leg, centre_m: DVec3) -> DVec3 {
    let limb = &leg.limb;
    let [hip_m, knee_m] = [limb.knee.saturating_sub(1), limb.knee].map(|place| at(rest, limb.pivot(place)));
    let (tip_m, axis) = (limb.end_m(rest), robot.axis(rest, limb.knee_body()));
    let [femur_m, tibia_m] = [knee_m - hip_m, tip_m - knee_m].map(|bone| bone.reject_from(axis).length());
    let outward = axis.cross(DVec3::Z).normalize_or_zero();
    let outward = outward * outward.dot(hip_m - centre_m).signum();
    let depth_m = f64::max(0.85 * tibia_m, 0.5 * (femur_m + tibia_m));
    let spread_m = f64::min(femur_m + 0.1 * tibia_m, 0.7 * depth_m);
    let footing_m = hip_m + outward * spread_m + (tip_m - hip_m).project_onto(axis);
    footing_m.with_z(hip_m.z - depth_m - leg.clearance_m)
}
