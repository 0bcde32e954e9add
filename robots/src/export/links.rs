//! Carries a redesign of merged bodies back to the links of the file. What the design left alone keeps its bits.

use glam::{DMat3, DVec3};

use super::stretch::{Stretch, soles};
use super::{StaleMesh, inertia};
use crate::tree::{Form, Link, LinkJoint, Solid};
use crate::{Imported, Inertial, Joint, LinkTree, Pose, Robot, Shape};

/// A mesh still fits a link whose size has changed by less.
const FITTING_M: f64 = 0.5e-3;

/// The file's links with a redesign applied.
pub struct Redesigned {
    pub tree: LinkTree,
    pub body_from_link: Vec<Pose>,
    pub stale_meshes: Vec<StaleMesh>,
}

pub fn redesign(imported: &Imported, robot: &Robot) -> Redesigned {
    let original = &imported.robot;
    let mut tree = imported.tree.clone();
    let mut stale_meshes = Vec::<StaleMesh>::new();
    let mut links_of_body = vec![Vec::new(); robot.bodies.len()];
    for (link, &body) in imported.body_of_link.iter().enumerate() {
        links_of_body[body].push(link);
    }
    let mut body_from_link = imported.body_from_link.clone();
    for (body, links) in links_of_body.iter().enumerate() {
        let (stretch, soles) = (Stretch::of(original, robot, body), soles(original, robot, body));
        let longer_m = stretch.longer_m();
        for &index in links {
            // The first link carries the body's joint or is the root, so the body's frame is tied to it.
            let position_m = &mut body_from_link[index].position_m;
            let end_shift_m = stretch.end_shift_m(*position_m).filter(|_| index != links[0]);
            if index != links[0] {
                *position_m = end_shift_m.map_or(stretch.point_m(*position_m), |shift_m| *position_m + shift_m);
            }
            let stretch = Some(&stretch).filter(|it| it.map != DMat3::IDENTITY && end_shift_m.is_none());
            let link = &mut tree.links[index];
            let is_foot = robot.feet.iter().any(|foot| *foot.name == link.name);
            let changes_m = soles.iter().filter(|_| is_foot).map(growth_m).chain(stretch.map(|_| longer_m));
            let misfit_m = changes_m.max_by(|a, b| a.abs().total_cmp(&b.abs())).filter(|it| it.abs() >= FITTING_M);
            for solid in link.collisions.iter_mut().chain(&mut link.visuals) {
                follow(solid, [imported.body_from_link[index], body_from_link[index]], stretch, &soles);
                if let (Form::Mesh { path, .. }, Some(misfit_m)) = (&solid.form, misfit_m) {
                    let longer_mm = (misfit_m * 1e4).round() / 10.0;
                    stale_meshes.push(StaleMesh { path: path.clone(), link: link.name.clone(), longer_mm });
                }
            }
        }
        let frames_moved = links.iter().any(|&link| body_from_link[link] != imported.body_from_link[link]);
        let whole = robot.bodies[body].inertial;
        if (frames_moved || whole != original.bodies[body].inertial)
            && !(stretch.keeps_parts && reweigh_one(&mut tree.links, links, &body_from_link, whole))
        {
            reweigh_all(&mut tree.links, links, [&imported.body_from_link, &body_from_link], whole, stretch.map);
        }
    }
    for (index, link) in tree.links.iter_mut().enumerate() {
        let (Some(parent), body) = (link.parent, imported.body_of_link[index]) else { continue };
        let starts_body = links_of_body[body][0] == index;
        let in_parents_body = |robot: &Robot, body_from_link: &[Pose]| {
            let body_from_link = body_from_link[index];
            if starts_body { robot.bodies[body].parent_from_body * body_from_link } else { body_from_link }
        };
        let new = [body_from_link[parent], in_parents_body(robot, &body_from_link)];
        if new != [imported.body_from_link[parent], in_parents_body(original, &imported.body_from_link)] {
            link.parent_from_link = new[0].inverse() * new[1];
        }
        if let Some(joint) = link.joint.as_mut().filter(|_| starts_body) {
            retune(joint, &original.joints[body - 1], &robot.joints[body - 1]);
        }
    }
    // Like limbs share their meshes.
    stale_meshes.sort_by(|a, b| a.path.cmp(&b.path).then(a.longer_mm.total_cmp(&b.longer_mm)));
    stale_meshes.dedup_by(|a, b| a.path == b.path && a.longer_mm == b.longer_mm);
    Redesigned { tree, body_from_link, stale_meshes }
}

/// How much a sole grew, along the axis where it changed most.
fn growth_m((old, new): &(Shape, Shape)) -> f64 {
    let along = DVec3::AXES.map(|axis| 2.0 * (new.geometry.reach_m(axis) - old.geometry.reach_m(axis)));
    along[DVec3::from(along).abs().max_position()]
}

/// Whether two solids in one frame are the same but for rounding.
pub fn coincide(a: &Shape, b: &Shape) -> bool {
    let same_extent = |axis| (a.extent_m(Pose::IDENTITY, axis) - b.extent_m(Pose::IDENTITY, axis)).abs() < 1e-9;
    a.geometry == b.geometry && DVec3::AXES.into_iter().all(same_extent)
}

/// A primitive that is a foot becomes the new foot, and any other stretches with its body.
fn follow(solid: &mut Solid, [old_frame, new_frame]: [Pose; 2], stretch: Option<&Stretch>, soles: &[(Shape, Shape)]) {
    let Form::Primitive(geometry) = solid.form else { return };
    let old = Shape { owner_from_shape: old_frame * solid.link_from_solid, geometry };
    let new = match (soles.iter().find(|(sole, _)| coincide(sole, &old)), stretch) {
        (Some((before, after)), _) if before != after || old_frame != new_frame => *after,
        (None, Some(stretch)) => stretch.shape(old),
        _ => return,
    };
    solid.link_from_solid = new_frame.inverse() * new.owner_from_shape;
    solid.form = Form::Primitive(new.geometry);
}

/// Makes the `members` of one body add up to `whole` by changing one of them: the first, or else the heaviest that can
/// take the change and stay physically possible. Returns whether there was one.
fn reweigh_one(links: &mut [Link], members: &[usize], frames: &[Pose], whole: Inertial) -> bool {
    let parts = members.iter().filter_map(|&link| Some((link, links[link].inertial?.moved(frames[link]))));
    let mut parts: Vec<_> = parts.collect();
    let sum = Inertial::sum(parts.iter().map(|&(_, part)| part));
    let missing = [whole, inertia::negated(sum)];
    // A link that is a mere frame should not become the heavy one.
    parts.retain(|(_, part)| part.mass_kg > 0.05 * sum.mass_kg);
    parts.sort_by(|a, b| (a.0 != members[0]).cmp(&(b.0 != members[0])).then(b.1.mass_kg.total_cmp(&a.1.mass_kg)));
    let mut changed = parts.into_iter().map(|(link, part)| (link, Inertial::sum([part].into_iter().chain(missing))));
    let found = changed.find(|(_, part)| inertia::is_possible(part));
    found.map(|(link, part)| links[link].inertial = Some(part.moved(frames[link].inverse()))).is_some()
}

/// The same by changing all of them. A frame with no mass stays without.
fn reweigh_all(
    links: &mut [Link],
    members: &[usize],
    [old_frames, new_frames]: [&[Pose]; 2],
    whole: Inertial,
    stretch: DMat3,
) {
    let mut massive = Vec::new();
    let mut parts = Vec::new();
    for &index in members {
        match links[index].inertial {
            Some(inertial) if inertial.mass_kg > 0.0 => {
                massive.push(index);
                parts.push(inertial.moved(old_frames[index]));
            }
            _ => links[index].inertial = None,
        }
    }
    if parts.is_empty() {
        (massive, parts) = (vec![members[0]], vec![whole]);
    }
    for (index, part) in massive.into_iter().zip(inertia::share(&parts, &whole, stretch)) {
        links[index].inertial = Some(part.moved(new_frames[index].inverse()));
    }
}

/// Takes the values that URDF can hold, where the design changed them.
fn retune(joint: &mut LinkJoint, old: &Joint, new: &Joint) {
    fn changed<T: PartialEq>(old: T, new: T) -> Option<T> {
        (old != new).then_some(new)
    }
    joint.axis = changed(old.axis, new.axis).unwrap_or(joint.axis);
    joint.range_rad = changed(old.range_rad, new.range_rad).or(joint.range_rad);
    joint.damping_nms = changed(old.damping_nms, new.damping_nms).or(joint.damping_nms);
    joint.friction_nm = changed(old.friction_nm, new.friction_nm).or(joint.friction_nm);
    let (old, new) = (old.actuator, new.actuator);
    joint.torque_limit_nm = changed(old.torque_limit_nm, new.torque_limit_nm).or(joint.torque_limit_nm);
    joint.speed_limit_radps = changed(old.speed_limit_radps, new.speed_limit_radps).or(joint.speed_limit_radps);
}
