//! Carries a redesign of merged bodies back to the links of the file. What the design left alone keeps its bits.

use std::collections::BTreeSet;

use glam::DVec3;

use super::inertia;
use crate::tree::{Form, Link, LinkJoint, Solid};
use crate::{Geometry, Imported, Inertial, Joint, LinkTree, Pose, Robot, Shape};

/// A point nearer to a body's origin than this share of the robot's size says little about how the body stretched.
const SHORTEST_LEVER: f64 = 0.02;
/// Proxies are rough, so they decide a stretch only along axes where no joint or foot does.
const PROXY_WEIGHT: f64 = 0.02;
/// A mesh is stale once its body's size has changed by this share.
const STALE_STRETCH: f64 = 0.01;

/// The file's links with a redesign applied.
pub struct Redesigned {
    pub tree: LinkTree,
    pub body_from_link: Vec<Pose>,
    pub stale_meshes: Vec<String>,
}

pub fn redesign(imported: &Imported, robot: &Robot) -> Redesigned {
    let original = &imported.robot;
    let mut tree = imported.tree.clone();
    let mut stale_meshes = BTreeSet::new();
    let mut links_of_body = vec![Vec::new(); robot.bodies.len()];
    for (link, &body) in imported.body_of_link.iter().enumerate() {
        links_of_body[body].push(link);
    }
    let mut body_from_link = imported.body_from_link.clone();
    for (body, links) in links_of_body.iter().enumerate() {
        let stretch = stretch(original, robot, body);
        let soles = soles(original, robot, body);
        let resized = !stretch.abs_diff_eq(DVec3::ONE, STALE_STRETCH);
        for &index in links {
            // The first link carries the body's joint or is the root, so the body's frame is tied to it.
            if index != links[0] {
                body_from_link[index].position_m *= stretch;
            }
            let link = &mut tree.links[index];
            let new_sole = robot.feet.iter().zip(&original.feet).any(|(new, old)| *new.name == link.name && new != old);
            for solid in link.collisions.iter_mut().chain(&mut link.visuals) {
                follow(solid, [imported.body_from_link[index], body_from_link[index]], stretch, &soles);
                if let Form::Mesh { path, .. } = &solid.form
                    && (resized || new_sole)
                {
                    stale_meshes.insert(path.clone());
                }
            }
        }
        if stretch != DVec3::ONE || robot.bodies[body].inertial != original.bodies[body].inertial {
            reweigh(
                &mut tree.links,
                links,
                [&imported.body_from_link, &body_from_link],
                robot.bodies[body].inertial,
                stretch,
            );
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
    Redesigned { tree, body_from_link, stale_meshes: stale_meshes.into_iter().collect() }
}

/// The scale along each of a body's axes that best explains how the points fixed to it have moved.
fn stretch(old: &Robot, new: &Robot, body: usize) -> DVec3 {
    let children = old.bodies.iter().zip(&new.bodies).filter(|(child, _)| child.parent == Some(body));
    let joints = children.map(|(old, new)| (old.parent_from_body.position_m, new.parent_from_body.position_m, 1.0));
    let soles = soles(old, new, body).into_iter();
    let soles = soles.map(|(old, new)| (old.owner_from_shape.position_m, new.owner_from_shape.position_m, 1.0));
    let proxies_of = |body| old.proxies.iter().zip(&new.proxies).filter(move |(it, _)| it.body == body && !it.on_foot);
    let proxies = proxies_of(body).map(|(old, new)| (old.centre_m, new.centre_m, PROXY_WEIGHT));

    // Where nothing else tells, a body grows as its nearest proxy did.
    let nearest = std::iter::successors(Some(body), |&body| old.bodies[body].parent).flat_map(proxies_of).next();
    let overall = nearest.map_or(1.0, |(old, new)| new.radius_m / old.radius_m);
    let prior_m2 = DVec3::splat((SHORTEST_LEVER * old.task_size_m).powi(2));
    let (mut products_m2, mut squares_m2) = (prior_m2 * overall, prior_m2);
    for (old_m, new_m, weight) in joints.chain(soles).chain(proxies) {
        products_m2 += old_m * new_m * weight;
        squares_m2 += old_m * old_m * weight;
    }
    (products_m2 / squares_m2).max(DVec3::splat(overall / 4.0)).min(DVec3::splat(overall * 4.0))
}

/// The solids of a body's feet, before and after.
fn soles(old: &Robot, new: &Robot, body: usize) -> Vec<(Shape, Shape)> {
    let feet = old.feet.iter().zip(&new.feet).filter(|(foot, _)| foot.body == body);
    feet.flat_map(|(old, new)| old.shapes.iter().copied().zip(new.shapes.iter().copied())).collect()
}

/// Whether two solids in one frame are the same but for rounding.
pub fn coincide(a: &Shape, b: &Shape) -> bool {
    let same_extent = |axis| (a.extent_m(Pose::IDENTITY, axis) - b.extent_m(Pose::IDENTITY, axis)).abs() < 1e-9;
    a.geometry == b.geometry && DVec3::AXES.into_iter().all(same_extent)
}

/// A primitive that is a foot becomes the new foot, and any other stretches with its body.
fn follow(solid: &mut Solid, [old_frame, new_frame]: [Pose; 2], stretch: DVec3, soles: &[(Shape, Shape)]) {
    let Form::Primitive(geometry) = solid.form else { return };
    let old = Shape { owner_from_shape: old_frame * solid.link_from_solid, geometry };
    let new = match soles.iter().find(|(sole, _)| coincide(sole, &old)) {
        Some((before, after)) if before != after || old_frame != new_frame => *after,
        None if stretch != DVec3::ONE => stretched(old, stretch),
        _ => return,
    };
    solid.link_from_solid = new_frame.inverse() * new.owner_from_shape;
    solid.form = Form::Primitive(new.geometry);
}

fn stretched(shape: Shape, stretch: DVec3) -> Shape {
    let Pose { position_m, rotation } = shape.owner_from_shape;
    let along = DVec3::from(DVec3::AXES.map(|axis| (stretch * (rotation * axis)).length()));
    let across = (along.x * along.y).sqrt();
    let geometry = match shape.geometry {
        Geometry::Sphere { radius_m } => Geometry::Sphere { radius_m: radius_m * stretch.element_product().cbrt() },
        Geometry::Box { half_size_m } => Geometry::Box { half_size_m: half_size_m * along },
        Geometry::Capsule { radius_m, half_length_m } => {
            Geometry::Capsule { radius_m: radius_m * across, half_length_m: half_length_m * along.z }
        }
        Geometry::Cylinder { radius_m, half_length_m } => {
            Geometry::Cylinder { radius_m: radius_m * across, half_length_m: half_length_m * along.z }
        }
    };
    // A rod that lies aslant keeps pointing at what it pointed at.
    let rod = rotation * DVec3::Z;
    let round = matches!(geometry, Geometry::Capsule { .. } | Geometry::Cylinder { .. });
    let turned =
        if round { glam::DQuat::from_rotation_arc(rod, (stretch * rod).normalize()) * rotation } else { rotation };
    Shape { owner_from_shape: Pose { position_m: position_m * stretch, rotation: turned }, geometry }
}

/// Makes the `members` of one body add up to `whole`. A frame with no mass stays without.
fn reweigh(
    links: &mut [Link],
    members: &[usize],
    [old_frames, new_frames]: [&[Pose]; 2],
    whole: Inertial,
    stretch: DVec3,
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
