//! Writes a robot, or a redesign of it, as URDF or MJCF.
//!
//! A redesign is `imported.robot` with other numbers. Each file comes with a profile, and the two import as that
//! redesign up to rounding.

mod files;
mod fresh;
mod inertia;
mod links;
mod numbers;
mod outline;
mod patch;
mod scene;
mod splice;
mod stretch;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::ground::Ground;
use crate::tree::Form;
use crate::{Format, Imported, LinkTree, Profile, Robot, RobotError, Source};
pub use files::{create_all, file_stem};
pub(crate) use fresh::write as write_urdf;
pub(crate) use numbers::Digits;

/// A mesh that no longer fits its link.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StaleMesh {
    /// As the original names it.
    pub path: String,
    /// The first link that has it.
    pub link: String,
    /// How much longer the link has become; negative if shorter.
    pub longer_mm: f64,
}

impl fmt::Display for StaleMesh {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let verb = if self.longer_mm < 0.0 { "shorten" } else { "lengthen" };
        write!(out, "{}: {verb} by {} mm", self.path, self.longer_mm.abs())
    }
}

/// The texts of one exported robot.
#[derive(Debug, Clone)]
pub struct Exported {
    /// The robot file.
    pub text: String,
    /// Its profile, which belongs at [`Profile::path_beside`] it.
    pub profile: String,
    /// The meshes of links whose size has changed.
    pub stale_meshes: Vec<StaleMesh>,
}

/// What [`write()`] left in the folder.
#[derive(Debug, Clone)]
pub struct Written {
    /// One robot file for each format asked for, each with its profile beside it; then any policy.
    pub files: Vec<PathBuf>,
    /// As in [`Exported`].
    pub stale_meshes: Vec<StaleMesh>,
}

/// The user's own URDF with only the changed numbers rewritten, or a new one for a robot that came from MJCF.
///
/// Mesh paths are left as they are, so they resolve from the original's folder.
pub fn urdf(imported: &Imported, robot: &Robot) -> Result<Exported, RobotError> {
    export(imported, robot, Format::Urdf, &Ground::default(), None)
}

/// A complete MuJoCo scene that steps as our engine does. Mesh paths resolve from the original's folder.
pub fn mjcf(imported: &Imported, robot: &Robot) -> Result<Exported, RobotError> {
    mjcf_on(imported, robot, &Ground::default())
}

/// As [`mjcf`], on any ground. Of ground that repeats, the scene holds what is within 6 m of the start each way.
pub fn mjcf_on(imported: &Imported, robot: &Robot, ground: &Ground) -> Result<Exported, RobotError> {
    export(imported, robot, Format::Mjcf, ground, None)
}

/// Writes `STEM.urdf` or `STEM.scene.xml` or both into `folder`, with their profiles and with mesh paths that
/// resolve from there. Writes all of them or none, and replaces nothing.
pub fn write(
    imported: &Imported,
    robot: &Robot,
    folder: &Path,
    stem: &str,
    formats: &[Format],
) -> Result<Written, RobotError> {
    write_with(imported, robot, folder, stem, formats, Extras::default())
}

/// What may go with an exported robot.
#[derive(Debug, Clone, Default)]
pub struct Extras {
    /// The ground of its scene.
    pub ground: Ground,
    /// The bytes of `STEM.policy.onnx`.
    pub policy: Option<Vec<u8>>,
}

/// As [`write()`], with a ground and a policy.
pub fn write_with(
    imported: &Imported,
    robot: &Robot,
    folder: &Path,
    stem: &str,
    formats: &[Format],
    Extras { ground, policy }: Extras,
) -> Result<Written, RobotError> {
    let real_folder = files::create_folder(folder)?;
    let mut written = Written { files: Vec::new(), stale_meshes: Vec::new() };
    let mut texts = Vec::new();
    for &format in formats {
        let ending = if format == Format::Urdf { "urdf" } else { "scene.xml" };
        let path = folder.join(format!("{}.{ending}", file_stem(stem)));
        let exported =
            export(imported, robot, format, &ground, Some(&real_folder.join(path.file_name().unwrap_or_default())))?;
        let is_patched = (format, imported.source.format) == (Format::Urdf, Format::Urdf);
        let bytes = if is_patched { imported.source.encode(&exported.text) } else { exported.text.into_bytes() };
        // The profile goes first, so that the robot is never seen without it.
        texts.extend([(Profile::path_beside(&path), exported.profile.into_bytes()), (path.clone(), bytes)]);
        written.files.push(path);
        written.stale_meshes = exported.stale_meshes;
    }
    if let Some(policy) = policy {
        let path = folder.join(format!("{}.policy.onnx", file_stem(stem)));
        texts.push((path.clone(), policy));
        written.files.push(path);
    }
    create_all(&texts)?;
    Ok(written)
}

/// `path` is where the file will be, in a real folder; `None` stands for the original's place.
fn export(
    imported: &Imported,
    robot: &Robot,
    format: Format,
    ground: &Ground,
    path: Option<&Path>,
) -> Result<Exported, RobotError> {
    check_structure(&imported.robot, robot)?;
    let links = links::redesign(imported, robot);
    let meshes = files::MeshPaths::new(&imported.source, path.and_then(Path::parent));
    let mut profile = Profile { original: meshes.original(&links.tree), ..Profile::complete(imported, robot) };
    let text = match (format, imported.source.format) {
        (Format::Mjcf, _) => {
            // The scene's bodies are already merged and repaired.
            profile.locked = Some(Vec::new());
            scene::write(imported, &links, robot, ground, &meshes)
        }
        (Format::Urdf, Format::Urdf) => patch::patch(imported, &links.tree, &meshes)?,
        (Format::Urdf, Format::Mjcf) => write_urdf(&for_urdf(links.tree, robot, &meshes), Digits::Significant),
    };
    // The profile is measured against the file as it will be read.
    let original = imported.source.original.clone().or(imported.source.path.clone());
    let path = path.map(Path::to_owned).or(imported.source.path.clone());
    let source = Source { original, ..Source::new(path.as_deref(), text, format) };
    let profile = profile.beside(&parse(&source, &robot.name)?, &source).to_toml();
    Ok(Exported { text: source.text, profile, stale_meshes: links.stale_meshes })
}

fn parse(source: &Source, name: &str) -> Result<LinkTree, RobotError> {
    match source.format {
        Format::Urdf => crate::load::parse_urdf(name, &source.text),
        Format::Mjcf => crate::mjcf::read(source.path.as_deref().unwrap_or(Path::new(name)), &source.text),
    }
}

/// The links of a robot from another format, with the limits that a URDF needs and with paths from its new folder.
fn for_urdf(mut tree: LinkTree, robot: &Robot, meshes: &files::MeshPaths) -> LinkTree {
    tree.name = robot.name.to_string();
    for link in &mut tree.links {
        if let Some(joint) = &mut link.joint
            && let Some(driven) = robot.joints.iter().find(|driven| *driven.name == joint.name)
        {
            joint.torque_limit_nm = Some(driven.actuator.torque_limit_nm);
            joint.speed_limit_radps = Some(driven.actuator.speed_limit_radps);
        }
        for solid in link.collisions.iter_mut().chain(&mut link.visuals) {
            if let Form::Mesh { path, .. } = &mut solid.form
                && let Some(moved) = meshes.moved(path)
            {
                *path = moved;
            }
        }
    }
    tree
}

fn check_structure(original: &Robot, robot: &Robot) -> Result<(), RobotError> {
    let structure = |robot: &Robot| {
        let bodies: Vec<_> = robot.bodies.iter().map(|body| (body.name.clone(), body.parent)).collect();
        let feet: Vec<_> = robot.feet.iter().map(|foot| (foot.body, foot.shapes.len())).collect();
        (bodies, feet, robot.joints.len(), robot.root_from_trunk)
    };
    let possible = robot.bodies.iter().all(|body| {
        let (inertial, pose) = (body.inertial, body.parent_from_body);
        let placed = (pose.position_m + inertial.com_m).is_finite() && pose.rotation.is_finite();
        placed && inertial.mass_kg.is_finite() && inertial.mass_kg > 0.0 && inertial.inertia_kgm2.is_finite()
    });
    if structure(original) == structure(robot) && possible {
        return Ok(());
    }
    let problem = "the robot to export is not a redesign of the one imported";
    Err(RobotError::new(
        &original.name,
        problem,
        "keep its bodies, joints and feet, with finite numbers and positive masses",
    ))
}
