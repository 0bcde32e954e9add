//! Geoms: their shapes, colours and meshes.

use std::collections::HashMap;
use std::path::Path;

use glam::{DMat3, DQuat, DVec3};

use super::compiler::{Compiler, turn_z_to};
use super::defaults::{Defaults, Styled};
use super::element::Element;
use super::mass;
use crate::tree::{Form, Solid};
use crate::{Geometry, Pose, RobotError};

const TYPES: [&str; 9] = ["sphere", "capsule", "cylinder", "box", "ellipsoid", "mesh", "plane", "hfield", "sdf"];

/// A geom of the robot.
pub struct Geom<'a> {
    pub styled: Styled<'a>,
    pub link: usize,
    pub solid: Solid,
    /// The semi-axes of an ellipsoid, whose `solid` is the nearest capsule.
    pub ellipsoid_m: Option<DVec3>,
    /// The asset that a mesh geom names.
    pub mesh: Option<Styled<'a>>,
    /// Whether its collision masks or a contact pair let it touch anything.
    pub collides: bool,
}

/// Meshes and materials by name.
pub struct Assets<'a> {
    meshes: HashMap<&'a str, Styled<'a>>,
    materials: HashMap<&'a str, Styled<'a>>,
}

impl<'a> Assets<'a> {
    pub fn read(root: &'a Element, defaults: &Defaults<'a>) -> Result<Self, RobotError> {
        let mut assets = Self { meshes: HashMap::new(), materials: HashMap::new() };
        for asset in root.items("asset") {
            let table = match asset.tag.as_str() {
                "mesh" => &mut assets.meshes,
                "material" => &mut assets.materials,
                _ => continue,
            };
            if let Some(name) = asset.name().or_else(|| Path::new(asset.text("file")?).file_stem()?.to_str()) {
                table.insert(name, defaults.style(asset, None)?);
            }
        }
        Ok(assets)
    }

    /// The mesh of a geom, and the mesh's frame in the geom's.
    fn mesh(&self, geom: &Styled, compiler: &Compiler) -> Result<(Form, Pose), RobotError> {
        let name = geom.source("mesh").required("mesh")?;
        let mesh = self.meshes.get(name).ok_or_else(|| {
            geom.element.error(format!("uses the mesh `{name}`, which no <asset> declares"), "declare it")
        })?;
        let scale = DVec3::from(mesh.array("scale")?.unwrap_or([1.0; 3]));
        let [w, x, y, z] = mesh.array("refquat")?.unwrap_or([1.0, 0.0, 0.0, 0.0]);
        let reference = Pose {
            position_m: scale * DVec3::from(mesh.array("refpos")?.unwrap_or_default()),
            rotation: DQuat::from_xyzw(x, y, z, w).normalize(),
        };
        Ok((Form::Mesh { path: compiler.mesh_path(mesh.text("file").unwrap_or(name)), scale }, reference.inverse()))
    }

    /// The frame and `size` that MuJoCo gives a primitive which names a mesh: those of the box that has the mesh's
    /// inertia. `None` if the mesh cannot be read.
    fn fit(
        &self,
        geom: &Styled,
        kind: &str,
        form: &Form,
        compiler: &Compiler,
    ) -> Result<Option<(Pose, DVec3)>, RobotError> {
        let Some(triangles) = compiler.source.triangles(form) else { return Ok(None) };
        let rule = geom.text("mesh").and_then(|name| self.meshes.get(name)?.text("inertia"));
        let solid = mass::of_mesh(&triangles, rule == Some("exact"));
        if !(solid.mass_kg > 0.0 && solid.inertia_kgm2.is_finite()) {
            return Ok(None);
        }
        let (moments, axes) = solid.principal();
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| moments[b].total_cmp(&moments[a]));
        let [x, y, _] = order.map(|axis| axes.col(axis));
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize();
        let squares_m2 =
            (moments.element_sum() - 2.0 * DVec3::from(order.map(|axis| moments[axis]))) * 1.5 / solid.mass_kg;
        let half_m = squares_m2.map(|square| square.max(0.0).sqrt());
        let radius_m = half_m.x.midpoint(half_m.y);
        let size = match kind {
            "sphere" => DVec3::splat(half_m.element_sum() / 3.0),
            "capsule" => DVec3::new(radius_m, (half_m.z - radius_m / 2.0).max(0.0), 0.0),
            "cylinder" => DVec3::new(radius_m, half_m.z, 0.0),
            _ => half_m,
        };
        Ok(Some((Pose { position_m: solid.com_m, rotation }, size * geom.number("fitscale", 1.0)?)))
    }

    fn colour(&self, geom: &Styled) -> Result<Option<[f32; 4]>, RobotError> {
        let material = geom.text("material").and_then(|name| self.materials.get(name));
        let of_material = material.map(|material| material.array("rgba")).transpose()?.flatten();
        Ok(geom.array("rgba")?.or(of_material).map(|rgba| rgba.map(|channel| channel as f32)))
    }
}

pub fn kind_of(geom: &Styled) -> Result<&'static str, RobotError> {
    Ok(geom.keyword("type", &TYPES)?.unwrap_or("sphere"))
}

/// A geom's pose and `size`, which `fromto` may stand for.
pub fn frame_and_size(geom: &Styled, compiler: &Compiler) -> Result<(Pose, DVec3), RobotError> {
    let (pose, size) = (compiler.pose(geom)?, DVec3::from(geom.overlaid("size", [0.0; 3])?));
    let Some(ends) = geom.array::<6>("fromto")? else { return Ok((pose, size)) };
    let (from, to) = (DVec3::from_slice(&ends), DVec3::from_slice(&ends[3..]));
    let half_length_m = from.distance(to) / 2.0;
    let round = matches!(kind_of(geom)?, "capsule" | "cylinder");
    let size = DVec3::new(size.x, if round { half_length_m } else { size.x }, half_length_m);
    Ok((Pose { position_m: from.midpoint(to), rotation: turn_z_to((from - to).normalize()) }, size))
}

/// Whether a geom's collision masks let it touch anything.
pub fn has_masks(geom: &Styled) -> Result<bool, RobotError> {
    Ok(geom.number("contype", 1.0)? != 0.0 || geom.number("conaffinity", 1.0)? != 0.0)
}

impl<'a> Geom<'a> {
    pub fn read(
        styled: Styled<'a>,
        link: usize,
        link_from_frame: Pose,
        assets: &Assets<'a>,
        compiler: &Compiler,
    ) -> Result<Self, RobotError> {
        let (kind, (mut pose, mut size)) = (kind_of(&styled)?, frame_and_size(&styled, compiler)?);
        let mut mesh_form = None;
        if kind == "mesh" || styled.text("mesh").is_some() {
            let (form, geom_from_mesh) = assets.mesh(&styled, compiler)?;
            pose = pose * geom_from_mesh;
            match (kind != "mesh").then(|| assets.fit(&styled, kind, &form, compiler)).transpose()?.flatten() {
                Some((mesh_from_fit, fitted)) => (pose, size) = (pose * mesh_from_fit, fitted),
                None => mesh_form = Some(form),
            }
        }
        let (radius_m, half_length_m) = (size.x, size.y);
        let (form, smallest_m) = match (kind, mesh_form) {
            ("plane" | "hfield" | "sdf", _) => {
                let problem = format!("is a {kind} on the robot, which cannot be simulated");
                return Err(styled.element.error(problem, "make it a primitive or a mesh"));
            }
            (_, Some(form)) => (form, f64::INFINITY),
            ("sphere", _) => (Form::Primitive(Geometry::Sphere { radius_m }), radius_m),
            ("capsule", _) => (Form::Primitive(Geometry::Capsule { radius_m, half_length_m }), size.x.min(size.y)),
            ("cylinder", _) => (Form::Primitive(Geometry::Cylinder { radius_m, half_length_m }), size.x.min(size.y)),
            ("box", _) => (Form::Primitive(Geometry::Box { half_size_m: size }), size.min_element()),
            _ => {
                let radius_m = size.min_element();
                pose = pose * Pose::turned(turn_z_to(DVec3::AXES[size.max_position()]));
                let half_length_m = size.max_element() - radius_m;
                (Form::Primitive(Geometry::Capsule { radius_m, half_length_m }), radius_m)
            }
        };
        if smallest_m <= 0.0 || !pose.rotation.is_finite() {
            return Err(styled.element.error(format!("is a {kind} with no size"), "give it a positive `size`"));
        }
        let ellipsoid_m = (kind == "ellipsoid" && smallest_m.is_finite())
            .then(|| (turn_z_to(DVec3::AXES[size.max_position()]).inverse() * size).abs());
        let solid = Solid {
            name: styled.element.name().map(str::to_owned),
            link_from_solid: link_from_frame * pose,
            form,
            rgba: assets.colour(&styled)?,
            declared_foot: false,
        };
        let collides = has_masks(&styled)?;
        let mesh = styled.text("mesh").and_then(|name| assets.meshes.get(name)).cloned();
        Ok(Self { styled, link, solid, ellipsoid_m, mesh, collides })
    }
}
