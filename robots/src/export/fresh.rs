//! Writes a whole URDF: for a built-in robot, or for one that came from another format.

use std::collections::HashSet;

use glam::DVec3;

use super::numbers::{Digits, euler_rad};
use super::outline::Outline;
use super::splice::Attributes;
use crate::tree::{Form, LinkJoint, Solid};
use crate::{Geometry, Inertial, LinkTree, Pose};

pub(crate) fn write(tree: &LinkTree, digits: Digits) -> String {
    let mut joint_names: HashSet<_> =
        tree.links.iter().filter_map(|link| Some(link.joint.as_ref()?.name.clone())).collect();
    let mut out = Outline::default();
    out.line(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    out.open("robot", &[("name", tree.name.clone())]);
    for link in &tree.links {
        if let Some(parent) = link.parent {
            let name = link
                .joint
                .as_ref()
                .map_or_else(|| unused(&link.name, "_joint", &mut joint_names), |it| it.name.clone());
            let kind = match &link.joint {
                None => "fixed",
                Some(joint) if joint.slides => "prismatic",
                Some(joint) if joint.range_rad.is_none() => "continuous",
                Some(_) => "revolute",
            };
            out.open("joint", &[("name", name), ("type", kind.to_owned())]);
            out.leaf("parent", &[("link", tree.links[parent].name.clone())]);
            out.leaf("child", &[("link", link.name.clone())]);
            origin(&mut out, link.parent_from_link, digits);
            if let Some(joint) = &link.joint {
                motion(&mut out, joint, digits);
            }
            out.close();
        }
        out.open("link", &[("name", link.name.clone())]);
        if let Some(own) = &link.inertial {
            out.open("inertial", &[]);
            inertial(own, digits).iter().for_each(|(tag, attributes)| out.leaf(tag, attributes));
            out.close();
        }
        link.visuals.iter().for_each(|visual| solid(&mut out, "visual", visual, digits));
        link.collisions.iter().for_each(|collision| solid(&mut out, "collision", collision, digits));
        out.close();
    }
    out.finish()
}

/// `name` with `suffix` added as often as it takes to be new among `taken`, which it joins.
pub fn unused(name: &str, suffix: &str, taken: &mut HashSet<String>) -> String {
    let mut name = format!("{name}{suffix}");
    while !taken.insert(name.clone()) {
        name.push_str(suffix);
    }
    name
}

/// The children of `<inertial>`.
pub fn inertial(inertial: &Inertial, digits: Digits) -> [(&'static str, Attributes); 3] {
    let [xx, xy, xz, _, yy, yz, _, _, zz] = inertial.inertia_kgm2.to_cols_array();
    let tensor = [("ixx", xx), ("ixy", xy), ("ixz", xz), ("iyy", yy), ("iyz", yz), ("izz", zz)];
    [
        ("origin", vec![("xyz", digits.vector(inertial.com_m))]),
        ("mass", vec![("value", digits.number(inertial.mass_kg))]),
        ("inertia", tensor.map(|(name, value)| (name, digits.number(value))).to_vec()),
    ]
}

/// The child of `<geometry>`.
pub fn geometry(geometry: Geometry, digits: Digits) -> (&'static str, Attributes) {
    let rod = |radius_m, half_length_m: f64| {
        vec![("radius", digits.number(radius_m)), ("length", digits.number(2.0 * half_length_m))]
    };
    match geometry {
        Geometry::Sphere { radius_m } => ("sphere", vec![("radius", digits.number(radius_m))]),
        Geometry::Box { half_size_m } => ("box", vec![("size", digits.vector(2.0 * half_size_m))]),
        Geometry::Capsule { radius_m, half_length_m } => ("capsule", rod(radius_m, half_length_m)),
        Geometry::Cylinder { radius_m, half_length_m } => ("cylinder", rod(radius_m, half_length_m)),
    }
}

fn origin(out: &mut Outline, pose: Pose, digits: Digits) {
    out.leaf("origin", &[("xyz", digits.vector(pose.position_m)), ("rpy", digits.vector(euler_rad(pose.rotation)))]);
}

fn motion(out: &mut Outline, joint: &LinkJoint, digits: Digits) {
    let required = |(name, value): (_, Option<f64>)| (name, digits.number(value.unwrap_or(0.0)));
    out.leaf("axis", &[("xyz", digits.vector(joint.axis))]);
    let range = joint.range_rad.into_iter().flat_map(|[lower, upper]| [("lower", Some(lower)), ("upper", Some(upper))]);
    let limit = range.chain([("effort", joint.torque_limit_nm), ("velocity", joint.speed_limit_radps)]);
    out.leaf("limit", &limit.map(required).collect::<Attributes>());
    out.leaf("dynamics", &[("damping", joint.damping_nms), ("friction", joint.friction_nm)].map(required));
}

fn solid(out: &mut Outline, tag: &'static str, solid: &Solid, digits: Digits) {
    let pieces = match &solid.form {
        // Few URDF readers know capsules.
        &Form::Primitive(Geometry::Capsule { radius_m, half_length_m }) => vec![
            (0.0, geometry(Geometry::Cylinder { radius_m, half_length_m }, digits)),
            (-half_length_m, geometry(Geometry::Sphere { radius_m }, digits)),
            (half_length_m, geometry(Geometry::Sphere { radius_m }, digits)),
        ],
        Form::Primitive(primitive) => vec![(0.0, geometry(*primitive, digits))],
        Form::Mesh { path, scale } => {
            vec![(0.0, ("mesh", vec![("filename", path.clone()), ("scale", digits.vector(*scale))]))]
        }
    };
    let mut name = solid.name.clone();
    for (offset_m, (kind, attributes)) in pieces {
        out.open(tag, name.take().map(|name| ("name", name)).as_slice());
        origin(out, solid.link_from_solid * Pose::at(DVec3::Z * offset_m), digits);
        out.open("geometry", &[]);
        out.leaf(kind, &attributes);
        out.close();
        if let Some(rgba) = solid.rgba.filter(|_| tag == "visual") {
            let channels = rgba.map(|channel| channel.to_string());
            out.open("material", &[("name", format!("rgba_{}", channels.join("_")))]);
            out.leaf("color", &[("rgba", channels.join(" "))]);
            out.close();
        }
        out.close();
    }
}
