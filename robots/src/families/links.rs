//! Turns a sketch into links, with masses and inertias that follow from their parts.

use glam::{DMat3, DVec3};

use super::choices::Choices;
use super::parts::{ACCENTS, Paint, Part};
use super::sketch::{Hinge, Sketch};
use crate::tree::{Form, Link, LinkJoint, Solid};
use crate::{Geometry, Inertial, LinkTree};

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

pub(super) fn tree(name: &str, sketch: Sketch, mass_kg: f64, choices: &mut Choices) -> LinkTree {
    let accent = choices.paint(&ACCENTS);
    let total_weight: f64 = sketch.links.iter().flat_map(|link| &link.parts).map(|part| part.weight).sum();
    let signs = choices.pick(&[AxisSigns::Positive, AxisSigns::Positive, AxisSigns::Mirrored, AxisSigns::Arbitrary]);
    let losses = choices.vary(0.5, [0.0, 1.0]);
    // Some files stand a motor's whole torque-speed curve, or a servo's derivative gain, in for its damping.
    let drag = if choices.unusual(0.25) { choices.vary(0.5, [0.2, 1.5]) } else { 0.05 * losses };
    let solid = |part: &Part| {
        let [red, green, blue] = if part.paint == Paint::Accent { accent } else { part.paint.srgb() };
        Solid {
            name: None,
            link_from_solid: part.shape.owner_from_shape,
            form: Form::Primitive(part.shape.geometry),
            rgba: Some([red, green, blue, 1.0]),
            declared_foot: false,
        }
    };
    let links = sketch.links.into_iter().map(|link| Link {
        parent: link.parent,
        parent_from_link: link.parent_from_link,
        joint: link.hinge.map(|hinge| joint(&link.name, signed(hinge, signs, choices), [drag, losses])),
        inertial: Some(inertial(&link.parts, mass_kg / total_weight)),
        collisions: link.parts.iter().filter(|part| part.collides).map(solid).collect(),
        visuals: link.parts.iter().map(solid).collect(),
        name: link.name,
        ..Link::default()
    });
    LinkTree { name: name.into(), links: links.collect(), ..LinkTree::default() }
}

fn signed(hinge: Hinge, signs: AxisSigns, choices: &mut Choices) -> Hinge {
    let reverse = match signs {
        AxisSigns::Positive => hinge.axis.element_sum() < 0.0,
        AxisSigns::Mirrored => false,
        AxisSigns::Arbitrary => choices.pick(&[false, true]),
    };
    if reverse { hinge.reversed() } else { hinge }
}

/// `drag` is the share of the torque that damping takes at full speed. `losses`, from 0 to 1, scales dry friction.
fn joint(link: &str, Hinge { axis, range_rad, torque_nm, speed_radps }: Hinge, [drag, losses]: [f64; 2]) -> LinkJoint {
    let [damping_nms, friction_nm] = [drag / speed_radps, 0.008 * losses].map(|share| Some(share * torque_nm));
    LinkJoint {
        name: format!("{link}_joint"),
        axis,
        range_rad: Some(range_rad),
        torque_limit_nm: Some(torque_nm),
        speed_limit_radps: Some(speed_radps),
        damping_nms,
        friction_nm,
        ..LinkJoint::default()
    }
}

fn inertial(parts: &[Part], kg_per_weight: f64) -> Inertial {
    Inertial::sum(parts.iter().map(|part| {
        let (mass_kg, variances_m2) = (part.weight * kg_per_weight, variances_m2(part.shape.geometry));
        let inertia_kgm2 = DMat3::from_diagonal(mass_kg * (variances_m2.element_sum() - variances_m2));
        Inertial { mass_kg, com_m: DVec3::ZERO, inertia_kgm2 }.moved(part.shape.owner_from_shape)
    }))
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
