//! Geoms: their shapes, colours and meshes.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;

use super::compiler::{Compiler, turn_z_to};
use super::defaults::{Defaults, Styled};
use super::element::Element;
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
            rotation: glam::DQuat::from_xyzw(x, y, z, w).normalize(),
        };
        Ok((Form::Mesh { path: compiler.mesh_path(mesh.text("file").unwrap_or(name)), scale }, reference.inverse()))
    }

    fn colour(&self, geom: &Styled) -> Result<Option<[f32; 4]>, RobotError> {
        let material = geom.text("material").and_then(|name| self.materials.get(name));
        let of_material = material.map(|material| material.array("rgba")).transpose()?.flatten();
        Ok(geom.array("rgba")?.or(of_material).map(|rgba| rgba.map(|channel| channel as f32)))
    }
}

impl<'a> Geom<'a> {
    pub fn read(
        styled: Styled<'a>,
        link: usize,
        link_from_frame: Pose,
        assets: &Assets<'a>,
        compiler: &Compiler,
    ) -> Result<Self, RobotError> {
        let kind = styled.keyword("type", &TYPES)?.unwrap_or("sphere");
        let mut size = DVec3::from(styled.overlaid("size", [0.0; 3])?);
        let mut pose = compiler.pose(&styled)?;
        if let Some(ends) = styled.array::<6>("fromto")? {
            let (from, to) = (DVec3::from_slice(&ends), DVec3::from_slice(&ends[3..]));
            pose = Pose { position_m: from.midpoint(to), rotation: turn_z_to((from - to).normalize()) };
            let half_length_m = from.distance(to) / 2.0;
            let round = matches!(kind, "capsule" | "cylinder");
            size = DVec3::new(size.x, if round { half_length_m } else { size.x }, half_length_m);
        }
        let (radius_m, half_length_m) = (size.x, size.y);
        let (form, smallest_m) = match kind {
            "plane" | "hfield" | "sdf" => {
                let problem = format!("is a {kind} on the robot, which cannot be simulated");
                return Err(styled.element.error(problem, "make it a primitive or a mesh"));
            }
            // MuJoCo fits a primitive that names a mesh to that mesh.
            _ if kind == "mesh" || styled.text("mesh").is_some() => {
                let (form, geom_from_mesh) = assets.mesh(&styled, compiler)?;
                pose = pose * geom_from_mesh;
                (form, f64::INFINITY)
            }
            "sphere" => (Form::Primitive(Geometry::Sphere { radius_m }), radius_m),
            "capsule" => (Form::Primitive(Geometry::Capsule { radius_m, half_length_m }), size.x.min(size.y)),
            "cylinder" => (Form::Primitive(Geometry::Cylinder { radius_m, half_length_m }), size.x.min(size.y)),
            "box" => (Form::Primitive(Geometry::Box { half_size_m: size }), size.min_element()),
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
        let collides = styled.number("contype", 1.0)? != 0.0 || styled.number("conaffinity", 1.0)? != 0.0;
        let mesh = styled.text("mesh").and_then(|name| assets.meshes.get(name)).cloned();
        Ok(Self { styled, link, solid, ellipsoid_m, mesh, collides })
    }
}
