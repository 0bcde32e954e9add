//! Pairs left with right, by where the bodies are in the stance.

use glam::DVec3;

use super::draft::{Draft, best, mean, note};
use super::leg::Leg;
use crate::RobotError;

/// How far, over the leg's length, a twin may lie from the mirror image.
const TOLERANCE: f64 = 0.15;

pub(super) fn pair(draft: &mut Draft, legs: &[Leg]) -> Result<(), RobotError> {
    let mut twins = guess(draft, legs);
    let pinned = &draft.inputs.profile.mirrors;
    for (name, twin) in pinned {
        let body = draft.body_named(name)?;
        let twin = (!twin.is_empty()).then(|| draft.body_named(twin)).transpose()?;
        for end in [Some(body), twin].into_iter().flatten() {
            if let Some(former) = twins[end].take() {
                twins[former] = None;
            }
        }
        twins[body] = twin;
        twin.into_iter().for_each(|twin| twins[twin] = Some(body));
    }
    let robot = &mut draft.robot;
    for (name, twin) in pinned {
        let found = robot.bodies.iter().position(|body| *body.name == **name).and_then(|body| twins[body]);
        if found.map_or("", |body| &robot.bodies[body].name) != twin {
            let problem = format!("`mirrors` pairs `{name}` with `{twin}`, but another entry disagrees");
            return Err(draft.inputs.profile.error(problem, "make both sides name each other"));
        }
    }
    robot.bodies.iter_mut().zip(&twins).for_each(|(body, &twin)| body.mirror = twin);
    let foot_bodies: Vec<_> = robot.feet.iter().map(|foot| foot.body).collect();
    for foot in &mut robot.feet {
        foot.mirror = foot_bodies.iter().position(|&other| other != foot.body && Some(other) == twins[foot.body]);
    }
    if pinned.len() < twins.len() {
        let pairs = twins.iter().enumerate().filter(|&(body, &twin)| twin > Some(body)).count();
        draft.notes.push(format!("{pairs} left-right pairs of bodies were found"));
        let single = robot.bodies.iter().filter(|body| body.mirror.is_none());
        note(&mut draft.notes, "no mirror image was found", single.map(|body| &*body.name));
    }
    Ok(())
}

/// Works outwards from the trunk: the twin of a body is a child of its parent's twin.
fn guess(draft: &Draft, legs: &[Leg]) -> Vec<Option<usize>> {
    let poses = draft.robot.stance();
    let subtrees = draft.robot.subtrees(&poses);
    let leg_m = mean(legs.iter().map(|leg| leg.limb.length_m));
    let middle_m = mean(legs.iter().map(|leg| leg.limb.hip_m(&poses).y));
    let image = |point_m: DVec3| point_m.with_y(2.0 * middle_m - point_m.y);
    let mismatch = |body: usize, other: usize| {
        let axis = draft.robot.axis(&poses, body).reflect(DVec3::Y);
        // Makers put a joint's origin anywhere along its axis.
        let joint_m = (image(poses[body].position_m) - poses[other].position_m).reject_from(axis).length();
        let mass_m = image(subtrees[body].com_m).distance(subtrees[other].com_m);
        (joint_m + mass_m) / 2.0 / leg_m + 1.0 - axis.dot(draft.robot.axis(&poses, other)).abs()
    };
    let mut twins = vec![None; poses.len()];
    twins[0] = Some(0);
    for body in 1..poses.len() {
        let Some(parent_twin) = draft.robot.bodies[body].parent.and_then(|parent| twins[parent]) else { continue };
        let free = draft.children[parent_twin].iter().filter(|&&other| twins[other].is_none());
        if twins[body].is_none()
            && let Some(&twin) = best(free, |&&other| -mismatch(body, other))
            && mismatch(body, twin) < TOLERANCE
        {
            (twins[body], twins[twin]) = (Some(twin), Some(body));
        }
    }
    twins
}
