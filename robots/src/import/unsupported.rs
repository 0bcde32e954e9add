//! Joints that cannot be simulated: wheels, closed loops, and all but hinges. Outside the legs they can be locked.

use std::collections::BTreeSet;

use glam::DVec3;

use super::draft::{Draft, mean};
use super::limb::{self, Limb};
use super::{limits, note};
use crate::tree::{LinkJoint, Loop};
use crate::{Geometry, RobotError, profile};

/// A slider with less travel than this is there for a contact or force sensor.
const SENSOR_TRAVEL_M: f64 = 0.005;

pub(super) fn is_sensor_slider(joint: &LinkJoint) -> bool {
    joint.slides && joint.range_rad.is_some_and(|[lower, upper]| (upper - lower).abs() <= SENSOR_TRAVEL_M)
}

/// The bodies of the loops outside the legs, which are to be locked; or one refusal for every joint that is in the way
/// of walking. `feet_are_stated` leaves it to the file or profile what is a wheel.
pub(super) fn settle(
    draft: &Draft,
    legs: &[Limb],
    feet_are_stated: bool,
    notes: &mut Vec<String>,
) -> Result<BTreeSet<usize>, RobotError> {
    let robot = &draft.robot;
    let name = |&body: &usize| &*robot.joints[body - 1].name;
    let in_leg = |body: &usize| legs.iter().any(|leg| leg.bodies.contains(body));
    let mut faults = vec![("wheels".to_owned(), if feet_are_stated { Vec::new() } else { wheels(draft, legs) })];
    for kind in ["prismatic", "ball", "planar", "floating"] {
        let is_kind = |&body: &usize| draft.file_joint(body - 1).other_kind() == Some(kind);
        let bodies = legs.iter().flat_map(|leg| &leg.bodies).copied().filter(is_kind);
        faults.push((format!("{kind} joints in a leg"), bodies.collect()));
    }
    let (mut outside, mut opened, mut closed, mut looped) = (BTreeSet::new(), Vec::new(), Vec::new(), BTreeSet::new());
    let mut rigid = BTreeSet::<usize>::new();
    for Loop { name, links } in &draft.inputs.tree.loops {
        let moving = links.iter().map(|&link| (link, draft.body_of_link[link]));
        let free: Vec<_> = moving.filter(|&(link, body)| draft.links_of_body[body][0] == link).map(|it| it.1).collect();
        // Once the rods beside a leg are locked, its own joints can be driven directly.
        let rods: Vec<_> = free.iter().copied().filter(|body| !in_leg(body)).collect();
        if !free.iter().any(|&body| robot.ancestors(body).any(|above| in_leg(&above))) {
            let on_leg = |link: &usize| robot.ancestors(draft.body_of_link[*link]).any(|above| in_leg(&above));
            if free.is_empty() && links.iter().any(on_leg) {
                opened.push(name.as_str());
            } else {
                rigid.extend(links);
            }
            outside.extend(free);
        } else if rods.is_empty() && free.len() < links.len() {
            opened.push(name.as_str());
        } else {
            closed.push(format!("`{name}`"));
            looped.extend(if rods.is_empty() { free } else { rods });
        }
    }
    closed.dedup();
    faults.push((format!("joints of a closed loop in a leg ({})", closed.join(", ")), looped.into_iter().collect()));

    faults.retain(|(_, bodies)| !bodies.is_empty());
    if faults.is_empty() {
        let rigid = rigid.iter().filter_map(|&link| Some(draft.inputs.tree.links[link].joint.as_ref()?.name.as_str()));
        note(notes, "closed loops outside the legs were made rigid, by locking their joints", rigid);
        note(notes, "closed loops in the legs were left out, and the legs' own joints are driven directly", opened);
        return Ok(outside);
    }
    let list = |(what, bodies): &(String, Vec<usize>)| {
        format!("{what}: {}", Vec::from_iter(bodies.iter().map(name)).join(", "))
    };
    let problem = format!(
        "only legs of revolute joints can be simulated, but it has {}",
        Vec::from_iter(faults.iter().map(list)).join("; and ")
    );
    let names: BTreeSet<_> = faults.iter().flat_map(|(_, bodies)| bodies).map(name).collect();
    Err(draft.inputs.error(problem, format!("lock them with --lock '{}'", pattern_for(&names, draft))))
}

/// What to give `--lock`: the names' common ending if no other joint has it, and else all of them.
fn pattern_for(names: &BTreeSet<&str>, draft: &Draft) -> String {
    let first = names.first().copied().unwrap_or_default();
    let endings = first.match_indices('_').map(|(start, _)| format!("*{}", &first[start..]));
    let fits = |pattern: &String| {
        draft.robot.joints.iter().all(|joint| profile::matches(pattern, &joint.name) == names.contains(&*joint.name))
    };
    endings
        .take(8)
        .find(fits)
        .filter(|_| names.len() > 1)
        .unwrap_or_else(|| Vec::from_iter(names.iter().copied()).join(","))
}

/// A wheel turns without limit, carries nothing, and is balanced about its axis.
fn wheels(draft: &Draft, legs: &[Limb]) -> Vec<usize> {
    let size_m = mean(legs.iter().map(|leg| leg.length_m));
    let is_wheel = |&body: &usize| {
        let (joint, inertial) = (&draft.robot.joints[body - 1], draft.robot.bodies[body].inertial);
        let limited = limits::stated_range_rad(draft, body - 1).is_some_and(|[lower, upper]| upper - lower < 7.0);
        if limited || !draft.children[body].is_empty() {
            return false;
        }
        let name = format!("{} {}", joint.name, draft.robot.bodies[body].name).to_lowercase();
        let named = name.contains("wheel") && !name.contains("flywheel") && !name.contains("reaction");
        let on_axis = |point_m: DVec3| point_m.reject_from(joint.axis).length() <= 0.01 * size_m;
        let round = draft.primitives(body).any(|shape| {
            let coaxial = (shape.owner_from_shape.rotation * DVec3::Z).dot(joint.axis).abs() > 0.99;
            let rolls = matches!(shape.geometry, Geometry::Cylinder { .. } if coaxial);
            rolls && on_axis(shape.owner_from_shape.position_m)
        });
        let about_kgm2 = |axis: DVec3| axis.dot(inertial.inertia_kgm2 * axis);
        let (spin_kgm2, across_kgm2) = (about_kgm2(joint.axis), about_kgm2(joint.axis.any_orthonormal_vector()));
        let disc = spin_kgm2 > 1.3 * across_kgm2
            && (spin_kgm2 + 2.0 * across_kgm2 - inertial.trace_kgm2()).abs() < 0.05 * spin_kgm2;
        let ends_leg = legs.iter().any(|leg| leg.last() == body) && on_axis(limb::far_end_m(draft, body));
        named || (ends_leg && (round || disc) && on_axis(inertial.com_m))
    };
    (1..draft.robot.bodies.len()).filter(is_wheel).collect()
}
