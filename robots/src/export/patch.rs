//! Rewrites, in the user's own URDF, the numbers that differ between two versions of its tree.

use std::collections::HashMap;

use roxmltree::Node;

use super::files::MeshPaths;
use super::fresh::{geometry, inertial};
use super::numbers::{Digits, ROUNDING, euler_rad, numbers, same_rotation};
use super::splice::{Attributes, Splices, child, element};
use crate::tree::{Form, LinkJoint, Solid};
use crate::xml::Xml;
use crate::{Imported, Inertial, Joint, LinkTree, Pose, RobotError};

const DIGITS: Digits = Digits::Significant;

pub fn patch(imported: &Imported, tree: &LinkTree, meshes: &MeshPaths) -> Result<String, RobotError> {
    let text = &imported.source.text;
    let xml = Xml::guard(&imported.robot.name, text)?;
    let document = xml.parse()?;
    let root = document.root_element();
    let with_tag = |tag| root.children().filter(move |node| node.has_tag_name(tag));
    let links: HashMap<_, _> =
        with_tag("link").filter_map(|link| Some((link.attribute("name")?.trim(), link))).collect();
    // Of two joints into a link, the second closes a loop.
    let joint_into: HashMap<_, _> = with_tag("joint")
        .rev()
        .filter_map(|joint| Some((child(joint, "child")?.attribute("link")?.trim(), joint)))
        .collect();
    let mut splices = Splices::new(text);
    for ((old, new), &body) in imported.tree.links.iter().zip(&tree.links).zip(&imported.body_of_link) {
        let link = links[old.name.as_str()];
        if old.inertial != new.inertial {
            set_inertial(&mut splices, link, Inertial::sum(old.inertial), Inertial::sum(new.inertial));
        }
        set_solids(&mut splices, link, "collision", &old.collisions, &new.collisions);
        set_solids(&mut splices, link, "visual", &old.visuals, &new.visuals);
        let Some(&joint) = joint_into.get(old.name.as_str()) else { continue };
        set_origin(&mut splices, joint, old.parent_from_link, new.parent_from_link);
        if let (Some(old), Some(new), Some(driven)) = (&old.joint, &new.joint, body.checked_sub(1)) {
            set_joint(&mut splices, joint, old, new, &imported.robot.joints[driven]);
        }
    }
    for node in root.descendants().filter(|node| node.has_tag_name("mesh") || node.has_tag_name("texture")) {
        if let Some(path) = node.attribute("filename").and_then(|path| meshes.moved(path.trim())) {
            splices.set(node, &[("filename", path)]);
        }
    }
    Ok(splices.finish())
}

fn set_origin<'a>(splices: &mut Splices<'a>, owner: Node<'a, 'a>, old: Pose, new: Pose) {
    let mut attributes = Attributes::new();
    if !old.position_m.abs_diff_eq(new.position_m, ROUNDING) {
        attributes.push(("xyz", DIGITS.vector(new.position_m)));
    }
    if !same_rotation(old.rotation, new.rotation) {
        attributes.push(if child(owner, "origin").is_some_and(|origin| origin.has_attribute("quat_xyzw")) {
            ("quat_xyzw", numbers(new.rotation.to_array()))
        } else {
            ("rpy", DIGITS.vector(euler_rad(new.rotation)))
        });
    }
    splices.set_in(owner, "origin", &attributes);
}

fn set_inertial<'a>(splices: &mut Splices<'a>, link: Node<'a, 'a>, old: Inertial, mut new: Inertial) {
    // A small entry carries the rounding error of the large ones.
    let (before, mut after) = (old.inertia_kgm2.to_cols_array(), new.inertia_kgm2.to_cols_array());
    for (after, before) in after.iter_mut().zip(before) {
        *after = if (*after - before).abs() < ROUNDING * new.trace_kgm2() { before } else { *after };
    }
    new.inertia_kgm2 = glam::DMat3::from_cols_array(&after);
    let parts = inertial(&new, DIGITS);
    let Some(node) = child(link, "inertial") else {
        let inside: String = parts.iter().map(|(tag, attributes)| element(tag, attributes)).collect();
        return splices.add(link, format!("<inertial>{inside}</inertial>"));
    };
    for (tag, mut attributes) in parts {
        // The tensor is written in the link's axes.
        let given = |name| child(node, tag).is_some_and(|part| part.has_attribute(name));
        let unturned = [("rpy", "0 0 0"), ("quat_xyzw", "0 0 0 1")].into_iter().filter(|(name, _)| given(*name));
        attributes.extend(unturned.map(|(name, value)| (name, value.to_owned())));
        splices.set_in(node, tag, &attributes);
    }
}

fn set_solids<'a>(splices: &mut Splices<'a>, link: Node<'a, 'a>, tag: &str, old: &[Solid], new: &[Solid]) {
    let nodes: Vec<_> = link.children().filter(|node| node.has_tag_name(tag)).collect();
    // Import skips a flawed visual, and then the rest cannot be told apart.
    if nodes.len() != old.len() {
        return;
    }
    for (node, (old, new)) in nodes.into_iter().zip(old.iter().zip(new)) {
        set_origin(splices, node, old.link_from_solid, new.link_from_solid);
        if let (Form::Primitive(old), Form::Primitive(new), Some(holder)) =
            (&old.form, &new.form, child(node, "geometry"))
            && old != new
        {
            let (tag, attributes) = geometry(*new, DIGITS);
            splices.set_in(holder, tag, &attributes);
        }
    }
}

/// `guessed` fills in the attributes that a valid `<limit>` needs and the file lacks.
fn set_joint<'a>(splices: &mut Splices<'a>, node: Node<'a, 'a>, old: &LinkJoint, new: &LinkJoint, guessed: &Joint) {
    let changed = |values: &[(&'static str, Option<f64>, Option<f64>)]| -> Attributes {
        let differing = values.iter().filter(|(_, old, new)| old != new);
        differing.filter_map(|&(name, _, new)| Some((name, DIGITS.number(new?)))).collect()
    };
    if old.axis != new.axis {
        splices.set_in(node, "axis", &[("xyz", DIGITS.vector(new.axis))]);
    }
    let end = |joint: &LinkJoint, side: usize| joint.range_rad.map(|range| range[side]);
    let mut limit = changed(&[
        ("lower", end(old, 0), end(new, 0)),
        ("upper", end(old, 1), end(new, 1)),
        ("effort", old.torque_limit_nm, new.torque_limit_nm),
        ("velocity", old.speed_limit_radps, new.speed_limit_radps),
    ]);
    for (name, value) in
        [("effort", guessed.actuator.torque_limit_nm), ("velocity", guessed.actuator.speed_limit_radps)]
    {
        let given = child(node, "limit").is_some_and(|limit| limit.has_attribute(name));
        if !given && !limit.is_empty() && limit.iter().all(|(set, _)| *set != name) {
            limit.push((name, DIGITS.number(value)));
        }
    }
    splices.set_in(node, "limit", &limit);
    if old.range_rad != new.range_rad && node.attribute("type").map(str::trim) == Some("continuous") {
        splices.set(node, &[("type", "revolute".to_owned())]);
    }
    let dynamics = [("damping", old.damping_nms, new.damping_nms), ("friction", old.friction_nm, new.friction_nm)];
    splices.set_in(node, "dynamics", &changed(&dynamics));
}
