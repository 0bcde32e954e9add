//! The pose that a stance starts from: spine square, legs straight down and arms lowered.
//!
//! It follows from the machine alone, by way of the middle of each joint's range, so a file's zeros, axis signs and
//! frames do not matter. Only a joint without limits starts from its zero.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3};

use super::draft::{Draft, best, mean};
use super::limb::{self, Limb};
use super::limits;
use super::reach::{Aim, Reach, at};
use crate::{Geometry, Pose, Robot};

/// An upper arm hangs so far from the body, and a forearm points so far ahead of it.
const ARM_SPREAD_RAD: f64 = 0.15;
const ELBOW_RAD: f64 = 0.9;

/// Sets the angles that are not stated. In a leg that is stated only in part it sets them all, and may pass limits.
pub(super) fn neutral(draft: &mut Draft, feet: &[usize]) {
    let in_leg: Vec<_> = feet.iter().flat_map(|&foot| limb::leg_bodies(&draft.robot, feet, foot)).collect();
    for body in 1..draft.robot.bodies.len() {
        if !in_leg.contains(&body) && draft.stated_nominal_rad(body - 1).is_none() {
            square(draft, body, feet.len() <= 2);
        }
    }
    let poses = draft.robot.stance();
    let legs = limb::legs_to(draft, &poses, feet);
    if !sprawls(&draft.robot, &poses, &legs.iter().collect::<Vec<_>>()) {
        let unstated: Vec<_> = legs.iter().filter(|leg| !is_stated(draft, leg)).collect();
        unstated.into_iter().for_each(|leg| straighten(&mut draft.robot, leg, feet.len()));
    }
    if legs.len() <= 2 {
        let poses = draft.robot.stance();
        arms(draft, &poses, &legs).into_iter().for_each(|(arm, side)| lower(draft, &poses, &arm, side));
    } else {
        let arms = limb::others(draft, &draft.robot.stance(), &legs.iter().collect::<Vec<_>>());
        arms.iter().filter(|arm| arm.length_m > 0.6 * legs[0].length_m).for_each(|arm| stow(draft, arm));
    }
}

/// Whether the profile or the file gives every angle of a limb.
pub(super) fn is_stated(draft: &Draft, limb: &Limb) -> bool {
    limb.bodies.iter().all(|&body| draft.stated_nominal_rad(body - 1).is_some())
}

/// Whether the legs stick out as an insect's do. No hip's roll changes how far a knee's axis points forwards.
pub(super) fn sprawls(robot: &Robot, poses: &[Pose], legs: &[&Limb]) -> bool {
    legs.len() > 2 && legs.iter().any(|leg| robot.axis(poses, leg.knee_body()).x.abs() > 0.6)
}

/// Sets a body at right angles to what carries it, as machines are built: by the least turn, except that a spine has
/// its limbs side by side and may have to be `upright`.
fn square(draft: &mut Draft, body: usize, upright: bool) {
    let (robot, poses) = (&draft.robot, draft.robot.stance());
    let (axis, children) = (robot.axis(&poses, body), &draft.children[body]);
    let across = |direction: &DVec3| direction.dot(axis).abs() < 0.7;
    let above = robot.ancestors(body).filter(|&it| it != 0).map(|it| robot.axis(&poses, it));
    let Some(base) = above.chain(DVec3::AXES).find(across).map(|it| it.reject_from(axis).normalize()) else { return };
    let edges = draft.primitives(body).filter(|shape| !matches!(shape.geometry, Geometry::Sphere { .. }));
    let branches = children.iter().filter(|_| children.len() > 1);
    let clues: [Vec<DVec3>; 3] = [
        children.iter().map(|&child| robot.axis(&poses, child)).collect(),
        edges.map(|shape| poses[body].rotation * shape.owner_from_shape.rotation * DVec3::Z).collect(),
        vec![mean(branches.map(|&child| poses[child].position_m - poses[body].position_m)).normalize_or(axis)],
    ];
    // Four times a bearing is the same for all four right angles.
    let fourfold = |it: DVec3| DVec2::from_angle(4.0 * base.cross(it).dot(axis).atan2(base.dot(it)));
    let mut bearings = clues.into_iter().map(|clue| clue.into_iter().filter(across).map(fourfold).sum::<DVec2>());
    let Some(least_rad) = bearings.find(|sum| sum.length() > 0.5).map(|sum| -sum.to_angle() / 4.0) else { return };

    let mut spine = std::iter::successors(Some(body), |&it| draft.children[it].first().copied());
    let limbs = spine.find(|&it| draft.children[it].len() > 1).map_or(&[][..], |fork| &draft.children[fork]);
    let merit = |&turn_rad: &f64| {
        let turn = DQuat::from_axis_angle(axis, turn_rad);
        let roots_m = limbs.iter().map(|&limb| turn * (poses[limb].position_m - poses[body].position_m));
        let middle_m = mean(roots_m.clone());
        let width_m = mean(roots_m.map(|root_m| (root_m.y - middle_m.y).abs()));
        width_m + f64::from(upright) * middle_m.z.abs() - 1e-3 * turn_rad.abs()
    };
    let joint = &robot.joints[body - 1];
    let (middle_rad, [lower, upper]) = (joint.actuator.nominal_rad, joint.range_rad);
    let turns_rad = [0.0, -FRAC_PI_2, FRAC_PI_2].map(|quarter| least_rad + quarter);
    let turn_rad = best(turns_rad.into_iter().filter(|turn| turn.abs() < (upper - lower) / 2.0 + 0.01), merit);
    let [lower, upper] = limits::comfortable_rad([lower, upper], false);
    draft.robot.joints[body - 1].actuator.nominal_rad = (middle_rad + turn_rad.unwrap_or(0.0)).clamp(lower, upper);
}

/// Turns the knee's axis sideways and hangs the bones down. Ankles stay in the middle of their ranges.
fn straighten(robot: &mut Robot, leg: &Limb, leg_count: usize) {
    for &body in &leg.bodies {
        let [lower, upper] = robot.joints[body - 1].range_rad;
        robot.joints[body - 1].actuator.nominal_rad = lower.midpoint(upper);
    }
    let knee = leg.knee_body();
    let hip = Reach::new(&leg.bodies[..leg.knee], |body| robot.joints[body - 1].range_rad);
    let thigh = Aim::bone(&robot.stance(), leg.pivot(0), leg.pivot(leg.knee), DVec3::NEG_Z, DVec3::new(0.1, 0.0, 0.02));
    let turned = [DVec3::Y, DVec3::NEG_Y].map(|side| {
        let sideways = Aim::direction(knee, robot.joints[knee - 1].axis, side, DVec3::splat(3.0));
        hip.solve(robot, hip.middle_rad(), &[sideways, thigh])
    });
    let middle_rad = hip.middle_rad();
    best(turned, |it| -10.0 * it.error - it.travel(&middle_rad)).inspect(|reached| hip.adopt(robot, reached));

    let mut corners: Vec<_> = leg.folding(robot, &robot.stance()).map(|body| (body, DVec3::ZERO)).collect();
    corners.extend(leg.is_pointed(leg_count).then_some((leg.last(), leg.tip_m)));
    for bone in corners.windows(2) {
        let (poses, body) = (robot.stance(), bone[0].0);
        let axis = robot.axis(&poses, body);
        let along_m = (at(&poses, bone[1]) - at(&poses, bone[0])).reject_from(axis);
        if along_m.length() > 0.02 * leg.length_m {
            robot.joints[body - 1].actuator.nominal_rad += along_m.cross(DVec3::NEG_Z).dot(axis).atan2(-along_m.z);
        }
    }
}

/// The long chains to either side that carry no foot, each with the sign of its side.
fn arms(draft: &Draft, poses: &[Pose], legs: &[Limb]) -> Vec<(Limb, f64)> {
    let (leg_m, middle_m) =
        (mean(legs.iter().map(|leg| leg.length_m)), mean(legs.iter().map(|leg| leg.hip_m(poses).y)));
    let (bearing, spans_m) = (limb::bearing(&draft.robot, legs.iter().map(Limb::last)), limb::spans_m(draft));
    let (subtrees, next) = (draft.robot.subtrees(poses), limb::main_children(draft, &spans_m));
    let (mut arms, mut pending) = (Vec::new(), draft.children[0].clone());
    while let Some(root) = pending.pop() {
        let aside_m = subtrees[root].com_m.y - middle_m;
        let has_sibling = draft.children[draft.robot.bodies[root].parent.unwrap_or(0)].len() > 1;
        if !bearing[root] && has_sibling && aside_m.abs() > 0.1 * leg_m && spans_m[root] > 0.25 * leg_m {
            let bodies: Vec<_> = std::iter::successors(Some(root), |&body| next[body]).collect();
            let tip_m = limb::far_end_m(draft, bodies[bodies.len() - 1]);
            arms.push((Limb::new(&draft.robot, poses, bodies, tip_m), aside_m.signum()));
        } else if legs.iter().all(|leg| leg.bodies[0] != root) {
            pending.extend(&draft.children[root]);
        }
    }
    arms
}

/// Lets an arm hang a little away from the body, with its forearm ahead.
fn lower(draft: &mut Draft, poses: &[Pose], arm: &Limb, side: f64) {
    let hanging = DVec3::new(0.0, side * ARM_SPREAD_RAD.sin(), -ARM_SPREAD_RAD.cos());
    let (elbow, hand) = (arm.pivot(arm.knee), (arm.last(), arm.tip_m));
    let upper_m = |place: usize| at(poses, arm.pivot(place)).distance(at(poses, elbow));
    let aims = if upper_m(0) > 0.3 * arm.length_m {
        let shoulder = (0..arm.knee).rfind(|&place| upper_m(place) > 0.55 * upper_m(0)).unwrap_or(0);
        let ahead = hanging * ELBOW_RAD.cos() + DVec3::X * ELBOW_RAD.sin();
        let upper = Aim::bone(poses, arm.pivot(shoulder), elbow, hanging, DVec3::splat(3.0));
        vec![upper, Aim::bone(poses, elbow, hand, ahead, DVec3::ONE)]
    } else {
        vec![Aim::bone(poses, elbow, hand, hanging, DVec3::splat(3.0))]
    };
    let reach = Reach::new(&arm.bodies[..=arm.knee], |body| limits::stance_bounds_rad(draft, body - 1, false));
    let middle_rad = reach.middle_rad();
    let nudges = (0..arm.knee.min(3)).flat_map(|place| [(place, 1.5), (place, -1.5)]);
    let solutions = std::iter::once((0, 0.0)).chain(nudges).map(|(place, by_rad)| {
        let mut start_rad = middle_rad.clone();
        start_rad[place] += by_rad;
        reach.solve(&draft.robot, start_rad, &aims)
    });
    best(solutions, |it| -10.0 * it.error - it.travel(&middle_rad)).inspect(|it| reach.adopt(&mut draft.robot, it));
}

/// Folds an arm that stands on a robot's back, so that its mass is near the trunk's and no part is below its shoulder.
fn stow(draft: &mut Draft, arm: &Limb) {
    let (robot, poses) = (&draft.robot, draft.robot.stance());
    let folding: Vec<_> = arm.folding(robot, &poses).filter(|&body| body <= arm.knee_body()).collect();
    let [.., shoulder, elbow] = folding[..] else { return };
    let choices_rad = |body: usize| {
        let [lower, upper] = limits::stance_bounds_rad(draft, body - 1, false);
        (0..=8).map(move |step| lower + (upper - lower) * f64::from(step) / 8.0)
    };
    let pairs = choices_rad(shoulder).flat_map(|first| choices_rad(elbow).map(move |second| (first, second)));
    let (mount_m, mut angles_rad) = (poses[shoulder].position_m, robot.nominal_rad());
    let trunk_m = robot.bodies[0].inertial.com_m;
    let folded = best(pairs, |&pair| {
        (angles_rad[shoulder - 1], angles_rad[elbow - 1]) = pair;
        let poses = robot.poses(&angles_rad);
        let sunk_m = mount_m.z - poses[elbow].position_m.z.min(arm.end_m(&poses).z);
        -robot.subtrees(&poses)[shoulder].com_m.distance(trunk_m) - 10.0 * sunk_m.max(0.0)
    });
    for (body, angle_rad) in folded.into_iter().flat_map(|(first, second)| [(shoulder, first), (elbow, second)]) {
        draft.robot.joints[body - 1].actuator.nominal_rad = angle_rad;
    }
}
