//! A body's mass properties, from its `<inertial>` or from its geoms.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::compiler::Compiler;
use super::defaults::Styled;
use super::element::Element;
use super::geoms::Geom;
use crate::tree::Form;
use crate::{Geometry, Inertial, LinkTree, Pose, RobotError};

const WATER_KGPM3: f64 = 1000.0;

/// In the link's frame. `declared` is the body's `<inertial>` with `link_from_frame`.
pub fn of_body(
    declared: Option<(&Element, Pose)>,
    geoms: &[Geom],
    compiler: &Compiler,
) -> Result<Option<Inertial>, RobotError> {
    let mut parts = Vec::new();
    if compiler.inertia_from_geoms.unwrap_or(declared.is_none()) {
        for geom in geoms {
            parts.extend(of_geom(geom, compiler)?);
        }
    }
    if let Some((element, link_from_frame)) = declared.filter(|_| parts.is_empty()) {
        parts.push(of_inertial(element, compiler)?.moved(link_from_frame));
    }
    let massless = parts.is_empty();
    let inertial = if massless { point(0.0) } else { Inertial::sum(parts) };
    Ok((!massless || compiler.least_mass_kg > 0.0).then(|| bounded(inertial, compiler)))
}

fn point(mass_kg: f64) -> Inertial {
    Inertial { mass_kg, com_m: DVec3::ZERO, inertia_kgm2: DMat3::ZERO }
}

fn of_inertial(element: &Element, compiler: &Compiler) -> Result<Inertial, RobotError> {
    let inertial = Styled::bare(element);
    element.required("mass")?;
    let inertia_kgm2 = match inertial.array("fullinertia")? {
        Some([xx, yy, zz, xy, xz, yz]) => DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]),
        None => DMat3::from_diagonal(inertial.array("diaginertia")?.unwrap_or_default().into()),
    };
    Ok(Inertial { inertia_kgm2, ..point(inertial.number("mass", 0.0)?) }.moved(compiler.pose(&inertial)?))
}

fn of_geom(geom: &Geom, compiler: &Compiler) -> Result<Option<Inertial>, RobotError> {
    let styled = &geom.styled;
    let [first_group, last_group] = compiler.inertia_groups;
    let mass_kg = styled.array("mass")?.map(|[mass]| mass);
    let density_kgpm3 = styled.number("density", WATER_KGPM3)?;
    if mass_kg.unwrap_or(density_kgpm3) <= 0.0 || !(first_group..=last_group).contains(&styled.number("group", 0.0)?) {
        return Ok(None);
    }
    styled.keyword("shellinertia", &["false"])?;
    let unit = match (&geom.solid.form, geom.ellipsoid_m) {
        (_, Some(axes_m)) => solid(4.0 / 3.0 * PI * axes_m.element_product(), axes_m * axes_m / 5.0),
        (Form::Primitive(geometry), None) => of_primitive(*geometry),
        (Form::Mesh { path, .. }, None) => {
            let rule = geom.mesh.as_ref().map(|mesh| mesh.keyword("inertia", &["legacy", "exact"])).transpose()?;
            let triangles = compiler.source.triangles(&geom.solid.form);
            let unit = triangles.map(|triangles| of_mesh(&triangles, rule.flatten() == Some("exact")));
            unit.filter(|unit| unit.mass_kg > 0.0).ok_or_else(|| {
                let problem = format!("takes its mass from `{path}`, which cannot be read as a solid");
                styled.element.error(problem, "put the mesh there, or give the body an <inertial>")
            })?
        }
    };
    let density_kgpm3 = mass_kg.map_or(density_kgpm3, |mass_kg| mass_kg / unit.mass_kg);
    Ok(Some(denser(unit, density_kgpm3).moved(geom.solid.link_from_solid)))
}

fn denser(inertial: Inertial, factor: f64) -> Inertial {
    Inertial { mass_kg: inertial.mass_kg * factor, inertia_kgm2: inertial.inertia_kgm2 * factor, ..inertial }
}

/// A solid of unit density, from its volume and the mean squares of its coordinates.
fn solid(volume_m3: f64, squares_m2: DVec3) -> Inertial {
    Inertial {
        inertia_kgm2: DMat3::from_diagonal((squares_m2.element_sum() - squares_m2) * volume_m3),
        ..point(volume_m3)
    }
}

fn of_primitive(geometry: Geometry) -> Inertial {
    match geometry {
        Geometry::Sphere { radius_m: r } => solid(4.0 / 3.0 * PI * r.powi(3), DVec3::splat(r * r / 5.0)),
        Geometry::Box { half_size_m: half } => solid(8.0 * half.element_product(), half * half / 3.0),
        Geometry::Cylinder { radius_m: r, half_length_m: h } => {
            solid(2.0 * PI * r * r * h, DVec3::new(r * r / 4.0, r * r / 4.0, h * h / 3.0))
        }
        Geometry::Capsule { radius_m, half_length_m } => {
            let shift_m2 = half_length_m * (half_length_m + 0.75 * radius_m);
            let caps = solid(4.0 / 3.0 * PI * radius_m.powi(3), radius_m * radius_m / 5.0 + DVec3::Z * shift_m2);
            Inertial::sum([caps, of_primitive(Geometry::Cylinder { radius_m, half_length_m })])
        }
    }
}

/// A mesh of unit density, as tetrahedra from its centre. Unless `exact`, MuJoCo counts inward-facing ones as solid.
pub fn of_mesh(triangles: &[[DVec3; 3]], exact: bool) -> Inertial {
    let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let about = |apex_m: DVec3| {
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| corner - apex_m)) {
            let signed = a.dot(b.cross(c)) / 6.0;
            let part = if exact { signed } else { signed.abs() };
            volume += part;
            first += (a + b + c) * (part / 4.0);
            second += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (part / 20.0);
        }
        // A mirrored mesh is inside out.
        (volume.abs(), apex_m + first / volume, second * volume.signum())
    };
    let area = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).length();
    let weighted = triangles.iter().map(|corners| corners.iter().sum::<DVec3>() / 3.0 * area(corners));
    let (_, com_m, _) = about(weighted.sum::<DVec3>() / triangles.iter().map(area).sum::<f64>());
    let (volume_m3, _, second) = about(com_m);
    let trace = second.x_axis.x + second.y_axis.y + second.z_axis.z;
    Inertial { mass_kg: volume_m3, com_m, inertia_kgm2: DMat3::IDENTITY * trace - second }
}

/// Applies `boundmass`, `boundinertia` and `balanceinertia`.
fn bounded(mut inertial: Inertial, compiler: &Compiler) -> Inertial {
    inertial.mass_kg = inertial.mass_kg.max(compiler.least_mass_kg);
    if (compiler.least_inertia_kgm2 > 0.0 || compiler.balance_inertia) && inertial.inertia_kgm2.is_finite() {
        let (moments, axes) = inertial.principal();
        let mut moments = moments.max(DVec3::splat(compiler.least_inertia_kgm2));
        if compiler.balance_inertia && 2.0 * moments.max_element() > moments.element_sum() {
            moments = DVec3::splat(moments.element_sum() / 3.0);
        }
        inertial.inertia_kgm2 = axes * DMat3::from_diagonal(moments) * axes.transpose();
    }
    inertial
}

/// Applies `settotalmass`.
pub fn scale_to_total(tree: &mut LinkTree, compiler: &Compiler) {
    let Some(total_kg) = compiler.total_mass_kg else { return };
    let mass_kg: f64 = tree.links.iter().filter_map(|link| link.inertial).map(|inertial| inertial.mass_kg).sum();
    for inertial in tree.links.iter_mut().filter_map(|link| link.inertial.as_mut()).filter(|_| mass_kg > 0.0) {
        *inertial = denser(*inertial, total_kg / mass_kg);
    }
}
