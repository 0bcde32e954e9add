//! Which way is up and forward, and where the trunk's origin goes.

use glam::DVec3;

use super::draft::{Draft, best, mean};
use super::limb::Limb;
use super::reach::at;
use crate::Pose;
use crate::profile::TrunkProfile;

/// The directions that a maker may have used: the root's axes, then those of the trunk's heaviest link.
fn directions(draft: &Draft) -> Vec<DVec3> {
    let axes = [DVec3::Z, DVec3::X, DVec3::Y, DVec3::NEG_Z, DVec3::NEG_X, DVec3::NEG_Y];
    let heaviest = best(draft.links(0), |(_, link, _)| link.inertial.map_or(0.0, |inertial| inertial.mass_kg));
    let turned = axes.map(|axis| heaviest.map_or(axis, |(_, _, pose)| pose.rotation * axis));
    let new = turned.into_iter().filter(|direction| direction.abs().max_element() < 0.99);
    axes.into_iter().chain(new).collect()
}

/// Up in the root's frame: where the legs come from, with a bias for z. `legs_if` picks the legs among `limbs`
/// for a trial direction.
pub(super) fn up(draft: &Draft, poses: &[Pose], limbs: &[Limb], legs_if: impl Fn(DVec3) -> Vec<Limb>) -> DVec3 {
    if let Some(trunk) = &draft.inputs.profile.trunk {
        return trunk.up.normalize();
    }
    if let Some(world_from_root) = draft.inputs.tree.world_from_root {
        return world_from_root.rotation.inverse() * DVec3::Z;
    }
    let drawn = draft.drawn_poses();
    let score = |&up: &DVec3| {
        let legs = legs_if(up);
        // Legs hang down as drawn, or else their thighs do in the middle of their ranges.
        let as_drawn = mean(legs.iter().map(|leg| (leg.hip_m(&drawn) - leg.end_m(&drawn)).dot(up) / leg.length_m));
        let thighs =
            mean(legs.iter().map(|leg| (leg.hip_m(poses) - at(poses, leg.pivot(leg.knee))).normalize_or_zero()));
        let hanging = if thighs.dot(up) > 0.5 { as_drawn.max(thighs.dot(up)) } else { as_drawn };
        // Many legs may be folded or spread flat at zero, but their hips still lie in a level plane.
        let offset_m = |leg: &Limb| (leg.hip_m(poses) - legs[0].hip_m(poses)).dot(up).abs();
        let level = legs.len() > 2
            && legs.len() == limbs.iter().filter(|limb| limb.resembles(&legs[0])).count()
            && legs.iter().all(|leg| leg.resembles(&legs[0]) && offset_m(leg) < 0.15 * leg.length_m);
        let lone =
            legs.len() < limbs.len() && legs.iter().any(|leg| legs.iter().filter(|it| it.resembles(leg)).count() == 1);
        hanging - f64::from(lone) + if level { 1.2 } else { 0.0 } + 0.3 * up.z.round()
    };
    best(directions(draft), score).unwrap_or(DVec3::Z)
}

/// The trunk's frame in the root's.
pub(super) fn trunk(draft: &Draft, poses: &[Pose], legs: &[Limb], up: DVec3, notes: &mut Vec<String>) -> Pose {
    let (profile, tree) = (draft.inputs.profile, draft.inputs.tree);
    let trunk = profile.trunk.unwrap_or_else(|| {
        let forward = forward(draft, poses, legs, up);
        let trunk = TrunkProfile { forward, up, origin_m: None };
        if !trunk.rotation().is_near_identity() {
            let [forward, up] = [forward, up].map(|axis| (axis * 100.0).round() / 100.0 + 0.0);
            notes.push(format!("the robot was taken to face {forward} with {up} up, in its root link's frame"));
        }
        trunk
    });
    let position_m = trunk.origin_m.unwrap_or_else(|| {
        let hips_m = mean(legs.iter().map(|leg| leg.hip_m(poses)));
        let offset = -hips_m / mean(legs.iter().map(|leg| leg.length_m));
        let spread_m = legs.iter().map(|leg| leg.hip_m(poses).distance(hips_m)).fold(0.0, f64::max);
        let aside = offset.reject_from(up).length() > 0.5 && hips_m.reject_from(up).length() > spread_m;
        if tree.world_from_root.is_some() || ((-0.3..1.0).contains(&offset.dot(up)) && !aside) {
            return DVec3::ZERO;
        }
        notes.push(
            "the root link's origin is far from the trunk, so height and velocity are taken between the hips".into(),
        );
        hips_m
    });
    Pose { position_m, rotation: trunk.rotation() }
}

/// The level direction about which the robot is symmetric and its knees bend, and that its toes and names point in.
fn forward(draft: &Draft, poses: &[Pose], legs: &[Limb], up: DVec3) -> DVec3 {
    if let Some(world_from_root) = draft.inputs.tree.world_from_root
        && draft.inputs.declares_feet()
    {
        return world_from_root.rotation.inverse() * DVec3::X;
    }
    let size_m = mean(legs.iter().map(|leg| leg.length_m));
    let centre_m = mean(legs.iter().map(|leg| leg.hip_m(poses)));
    let hips: Vec<_> = legs.iter().map(|leg| (leg.hip_m(poses) - centre_m) / size_m).collect();
    let swings_level =
        legs.len() > 2 && legs.iter().all(|leg| draft.robot.axis(poses, leg.bodies[0]).dot(up).abs() > 0.8);
    let score = |&forward: &DVec3| {
        let left = up.cross(forward);
        let mismatch = |(index, hip): (usize, &DVec3)| {
            let others = hips.iter().enumerate().filter(|&(other, _)| other != index);
            others.map(|(_, other)| hip.reflect(left).distance(*other)).fold(1.0, f64::min)
        };
        let asymmetry = (mean(hips.iter().enumerate().map(mismatch)) - 0.03).max(0.0);
        let knees = mean(legs.iter().map(|leg| draft.robot.axis(poses, leg.knee_body()).dot(left).abs()));
        let oblong = mean(hips.iter().map(|hip| hip.dot(forward).abs() - hip.dot(left).abs()));
        let build = if swings_level { 4.0 * oblong } else { 6.0 * knees };
        let toes = mean(legs.iter().map(|leg| {
            let ankle_m = poses[leg.folding(&draft.robot, poses).last().unwrap_or(leg.last())].position_m;
            let shank = (at(poses, leg.pivot(leg.knee)) - ankle_m).normalize_or_zero();
            let com_m = poses[leg.last()].point(draft.robot.bodies[leg.last()].inertial.com_m);
            (com_m - ankle_m).dot(left.cross(shank)) / size_m
        }));
        let has_soles = legs.len() == 2 && legs[0].bodies.len() > 4;
        let toes = if has_soles { (30.0 * toes).clamp(-0.4, 0.4) } else { 0.0 };
        let names = mean(legs.iter().zip(&hips).map(|(leg, hip)| {
            let [is_left, is_front] = named_side(draft, leg);
            0.4 * (is_left * hip.dot(left).signum() + is_front * hip.dot(forward).signum())
        }));
        build - 40.0 * asymmetry + toes + names + if forward == DVec3::X { 0.7 } else { 0.01 * forward.element_sum() }
    };
    let level = directions(draft).into_iter().filter(|direction| direction.dot(up).abs() < 0.6);
    best(level.map(|direction| direction.reject_from(up).normalize()), score).unwrap_or(up.any_orthonormal_vector())
}

/// Whether a leg's name says left (1) or right (−1), and front (1) or rear (−1).
fn named_side(draft: &Draft, leg: &Limb) -> [f64; 2] {
    let name = draft.robot.joints[leg.bodies[0] - 1].name.to_lowercase();
    let says = |long: &[&str], short: &[&str]| {
        let mut words = name.split(|letter: char| !letter.is_alphabetic());
        f64::from(long.iter().any(|word| name.contains(word)) || words.any(|word| short.contains(&word)))
    };
    [
        says(&["left"], &["l", "fl", "lf", "hl", "lh", "rl"]) - says(&["right"], &["r", "fr", "rf", "hr", "rh", "rr"]),
        says(&["front"], &["fl", "lf", "fr", "rf"])
            - says(&["rear", "hind", "back"], &["hl", "lh", "hr", "rh", "rl", "rr"]),
    ]
}
