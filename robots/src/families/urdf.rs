//! Writes a sketch as URDF, with masses and inertias that follow from its parts.

use glam::{DMat3, DVec3, EulerRot};

use super::choices::Choices;
use super::parts::{ACCENTS, Paint, Part};
use super::sketch::{Hinge, Link, Sketch};
use crate::{Geometry, Inertial, Pose};

/// How a maker chooses the direction of each axis.
#[derive(Clone, Copy)]
enum AxisSigns {
    /// Along the positive x, y or z axis.
    Positive,
    /// So that equal angles give mirror poses.
    Mirrored,
    /// As the motor happens to be mounted.
    Arbitrary,
}

pub(super) fn write(name: &str, sketch: Sketch, mass_kg: f64, choices: &mut Choices) -> String {
    let mut lines = vec![r#"<?xml version="1.0"?>"#.to_owned(), format!(r#"<robot name="{name}">"#)];
    for paint in Paint::ALL {
        let [red, green, blue] = if paint == Paint::Accent { choices.paint(&ACCENTS) } else { paint.srgb() };
        lines.push(format!(r#"  <material name="{paint:?}"><color rgba="{red} {green} {blue} 1"/></material>"#));
    }
    let total_weight: f64 = sketch.links.iter().flat_map(|link| &link.parts).map(|part| part.weight).sum();
    let signs = choices.pick(&[AxisSigns::Positive, AxisSigns::Positive, AxisSigns::Mirrored, AxisSigns::Arbitrary]);
    let losses = choices.vary(0.5, [0.0, 1.0]);
    for link in &sketch.links {
        if let Some(parent) = link.parent {
            let hinge = link.hinge.map(|hinge| signed(hinge, signs, choices));
            lines.extend(joint(link, &sketch.links[parent], hinge, losses));
        }
        lines.push(format!(r#"  <link name="{}">"#, link.name));
        lines.extend(inertial(&link.parts, mass_kg / total_weight));
        for part in &link.parts {
            lines.push(format!(r#"    <visual>{}<material name="{:?}"/></visual>"#, solid(part), part.paint));
            lines.extend(part.collides.then(|| format!("    <collision>{}</collision>", solid(part))));
        }
        lines.push("  </link>".into());
    }
    lines.push("</robot>\n".into());
    lines.join("\n")
}

fn signed(hinge: Hinge, signs: AxisSigns, choices: &mut Choices) -> Hinge {
    let reverse = match signs {
        AxisSigns::Positive => hinge.axis.element_sum() < 0.0,
        AxisSigns::Mirrored => false,
        AxisSigns::Arbitrary => choices.pick(&[false, true]),
    };
    if reverse { hinge.reversed() } else { hinge }
}

/// `losses`, from 0 to 1, scales the gearbox's damping and dry friction.
fn joint(link: &Link, parent: &Link, hinge: Option<Hinge>, losses: f64) -> Vec<String> {
    let kind = if hinge.is_some() { "revolute" } else { "fixed" };
    let mut lines = vec![
        format!(r#"  <joint name="{}_joint" type="{kind}">"#, link.name),
        format!(r#"    <parent link="{}"/><child link="{}"/>"#, parent.name, link.name),
        format!("    {}", origin(link.parent_from_link)),
    ];
    if let Some(Hinge { axis, range_rad, torque_nm, speed_radps }) = hinge {
        let [lower, upper, effort, velocity] = [range_rad[0], range_rad[1], torque_nm, speed_radps].map(number);
        let [damping, friction] = [0.05 / speed_radps, 0.008].map(|share| number(losses * share * torque_nm));
        lines.extend([
            format!(r#"    <axis xyz="{}"/>"#, vector(axis)),
            format!(r#"    <limit lower="{lower}" upper="{upper}" effort="{effort}" velocity="{velocity}"/>"#),
            format!(r#"    <dynamics damping="{damping}" friction="{friction}"/>"#),
        ]);
    }
    lines.push("  </joint>".into());
    lines
}

fn inertial(parts: &[Part], kg_per_weight: f64) -> [String; 4] {
    let of_part = |part: &Part| {
        let (mass_kg, variances_m2) = (part.weight * kg_per_weight, variances_m2(part.shape.geometry));
        let inertia_kgm2 = DMat3::from_diagonal(mass_kg * (variances_m2.element_sum() - variances_m2));
        Inertial { mass_kg, com_m: DVec3::ZERO, inertia_kgm2 }.moved(part.shape.owner_from_shape)
    };
    let Inertial { mass_kg, com_m, inertia_kgm2 } = Inertial::sum(parts.iter().map(of_part));
    let [xx, xy, xz, _, yy, yz, _, _, zz] = inertia_kgm2.to_cols_array().map(number);
    [
        "    <inertial>".into(),
        format!(r#"      <origin xyz="{}"/><mass value="{}"/>"#, vector(com_m), number(mass_kg)),
        format!(r#"      <inertia ixx="{xx}" ixy="{xy}" ixz="{xz}" iyy="{yy}" iyz="{yz}" izz="{zz}"/>"#),
        "    </inertial>".into(),
    ]
}

/// The mean of x², y² and z² over a uniform solid.
fn variances_m2(geometry: Geometry) -> DVec3 {
    match geometry {
        Geometry::Sphere { radius_m } => DVec3::splat(radius_m.powi(2) / 5.0),
        Geometry::Box { half_size_m } => half_size_m * half_size_m / 3.0,
        Geometry::Cylinder { radius_m, half_length_m } | Geometry::Capsule { radius_m, half_length_m } => {
            DVec3::splat(radius_m.powi(2) / 4.0).with_z(half_length_m.powi(2) / 3.0)
        }
    }
}

fn solid(part: &Part) -> String {
    let geometry = match part.shape.geometry {
        Geometry::Sphere { radius_m } => format!(r#"<sphere radius="{}"/>"#, number(radius_m)),
        Geometry::Box { half_size_m } => format!(r#"<box size="{}"/>"#, vector(2.0 * half_size_m)),
        Geometry::Cylinder { radius_m, half_length_m } | Geometry::Capsule { radius_m, half_length_m } => {
            format!(r#"<cylinder radius="{}" length="{}"/>"#, number(radius_m), number(2.0 * half_length_m))
        }
    };
    format!("{}<geometry>{geometry}</geometry>", origin(part.shape.owner_from_shape))
}

fn origin(pose: Pose) -> String {
    let (yaw, pitch, roll) = pose.rotation.to_euler(EulerRot::ZYX);
    format!(r#"<origin xyz="{}" rpy="{}"/>"#, vector(pose.position_m), vector(DVec3::new(roll, pitch, yaw)))
}

fn vector(vector: DVec3) -> String {
    vector.to_array().map(number).join(" ")
}

/// Six significant digits, with rounding noise written as zero.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().expect("a formatted float parses");
    if rounded.abs() < 1e-13 { "0".into() } else { rounded.to_string() }
}
