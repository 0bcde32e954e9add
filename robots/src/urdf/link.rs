//! Turns urdf-rs's links and joints into ours.

use std::collections::HashMap;

use glam::{DMat3, DQuat, DVec3, EulerRot};
use urdf_rs::JointType;

use crate::tree::{Form, Link, LinkJoint, Solid};
use crate::{Geometry, Inertial, Pose};

type Colours<'a> = HashMap<&'a str, [f32; 4]>;

/// The colour of each named material, wherever it is defined.
pub(super) fn colours(robot: &urdf_rs::Robot) -> Colours<'_> {
    let inline = robot.links.iter().flat_map(|link| &link.visual).filter_map(|visual| visual.material.as_ref());
    inline.chain(&robot.materials).filter_map(|material| Some((material.name.as_str(), rgba(material)?))).collect()
}

fn rgba(material: &urdf_rs::Material) -> Option<[f32; 4]> {
    material.color.as_ref().map(|colour| colour.rgba.map(|channel| channel as f32))
}

pub(super) fn pose(origin: &urdf_rs::Pose) -> Pose {
    let [roll, pitch, yaw] = *origin.rpy;
    Pose { position_m: DVec3::from(*origin.xyz), rotation: DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll) }
}

/// A link that is not yet attached.
pub(super) fn convert(link: &urdf_rs::Link, colours: &Colours) -> Link {
    let collisions = link.collision.iter().map(|it| solid(&it.name, &it.origin, &it.geometry, None));
    let visuals = link.visual.iter().map(|it| {
        let named = |material: &urdf_rs::Material| colours.get(material.name.as_str()).copied();
        let colour = it.material.as_ref().and_then(|material| rgba(material).or_else(|| named(material)));
        solid(&it.name, &it.origin, &it.geometry, colour)
    });
    Link {
        name: link.name.clone(),
        inertial: inertial(&link.inertial),
        collisions: collisions.collect(),
        visuals: visuals.collect(),
        ..Link::default()
    }
}

fn inertial(inertial: &urdf_rs::Inertial) -> Option<Inertial> {
    let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = inertial.inertia;
    let inertia_kgm2 = DMat3::from_cols_array(&[ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz]);
    let mass_kg = inertial.mass.value;
    let given = mass_kg != 0.0 || inertia_kgm2 != DMat3::ZERO;
    given.then(|| Inertial { mass_kg, com_m: DVec3::ZERO, inertia_kgm2 }.moved(pose(&inertial.origin)))
}

fn solid(name: &Option<String>, origin: &urdf_rs::Pose, geometry: &urdf_rs::Geometry, rgba: Option<[f32; 4]>) -> Solid {
    let form = match *geometry {
        urdf_rs::Geometry::Box { size } => {
            Form::Primitive(Geometry::Box { half_size_m: DVec3::from(*size).abs() / 2.0 })
        }
        urdf_rs::Geometry::Sphere { radius } => Form::Primitive(Geometry::Sphere { radius_m: radius.abs() }),
        urdf_rs::Geometry::Cylinder { radius, length } => {
            Form::Primitive(Geometry::Cylinder { radius_m: radius.abs(), half_length_m: length.abs() / 2.0 })
        }
        urdf_rs::Geometry::Capsule { radius, length } => {
            Form::Primitive(Geometry::Capsule { radius_m: radius.abs(), half_length_m: length.abs() / 2.0 })
        }
        urdf_rs::Geometry::Mesh { ref filename, scale } => {
            Form::Mesh { path: filename.clone(), scale: scale.map_or(DVec3::ONE, |scale| DVec3::from(*scale)) }
        }
    };
    let name = name.clone().filter(|name| !name.is_empty());
    Solid { name, link_from_solid: pose(origin), form, rgba, declared_foot: false }
}

/// A movable joint. URDF cannot tell a limit of zero from none, so both come out as `None`.
pub(super) fn joint(joint: &urdf_rs::Joint) -> LinkJoint {
    let limit = &joint.limit;
    let slides = joint.joint_type == JointType::Prismatic;
    let limited = slides || (joint.joint_type != JointType::Continuous && (limit.lower != 0.0 || limit.upper != 0.0));
    let compound = match joint.joint_type {
        JointType::Spherical => Some("ball"),
        JointType::Planar => Some("planar"),
        JointType::Floating => Some("floating"),
        _ => None,
    };
    LinkJoint {
        name: joint.name.clone(),
        slides,
        compound,
        axis: if compound.is_some() { DVec3::Z } else { DVec3::from(*joint.axis.xyz) },
        range_rad: limited.then_some([limit.lower, limit.upper]),
        damping_nms: joint.dynamics.as_ref().map(|dynamics| dynamics.damping),
        friction_nm: joint.dynamics.as_ref().map(|dynamics| dynamics.friction),
        torque_limit_nm: Some(limit.effort).filter(|&effort| effort != 0.0),
        speed_limit_radps: Some(limit.velocity).filter(|&velocity| velocity != 0.0),
        mimics: joint.mimic.as_ref().map(|mimic| mimic.joint.clone()),
        ..LinkJoint::default()
    }
}
