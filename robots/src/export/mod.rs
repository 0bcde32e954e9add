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

use std::path::{Path, PathBuf};

use crate::{Format, Imported, Profile, Robot, RobotError, Source, import};
pub use files::{create_all, file_stem, staged_beside};

/// The texts of one exported robot.
#[derive(Debug, Clone)]
pub struct Exported {
    /// The robot file.
    pub text: String,
    /// Its profile, which belongs at [`Profile::path_beside`] it.
    pub profile: String,
    /// The meshes, as the original names them, of links whose size has changed.
    pub stale_meshes: Vec<String>,
}

/// What [`write()`] left in the folder.
#[derive(Debug, Clone)]
pub struct Written {
    /// One robot file for each format asked for, each with its profile beside it.
    pub files: Vec<PathBuf>,
    /// As in [`Exported`].
    pub stale_meshes: Vec<String>,
}

/// The user's own URDF with only the changed numbers rewritten, or a new one for a robot that came from MJCF.
///
/// Mesh paths are left as they are, so they resolve from the original's folder.
pub fn urdf(imported: &Imported, robot: &Robot) -> Result<Exported, RobotError> {
    export(imported, robot, Format::Urdf, None)
}

/// A complete MuJoCo scene that steps as our engine does. Mesh paths resolve from the original's folder.
pub fn mjcf(imported: &Imported, robot: &Robot) -> Result<Exported, RobotError> {
    export(imported, robot, Format::Mjcf, None)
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
    let real_folder = files::create_folder(folder)?;
    let mut written = Written { files: Vec::new(), stale_meshes: Vec::new() };
    let mut texts = Vec::new();
    for &format in formats {
        let ending = if format == Format::Urdf { "urdf" } else { "scene.xml" };
        let path = folder.join(format!("{}.{ending}", file_stem(stem)));
        let exported = export(imported, robot, format, Some(&real_folder))?;
        // The profile goes first, so that the robot is never seen without it.
        texts.extend([(Profile::path_beside(&path), exported.profile), (path.clone(), exported.text)]);
        written.files.push(path);
        written.stale_meshes = exported.stale_meshes;
    }
    create_all(&texts)?;
    Ok(written)
}

fn export(imported: &Imported, robot: &Robot, format: Format, folder: Option<&Path>) -> Result<Exported, RobotError> {
    check_structure(&imported.robot, robot)?;
    let links = links::redesign(imported, robot);
    let meshes = files::MeshPaths::new(&imported.source, folder);
    let mut profile = Profile { original: meshes.original(&links.tree), ..Profile::of(imported, robot) };
    profile.inertials.clear();
    let text = if format == Format::Mjcf {
        // The scene's bodies are already merged and repaired.
        profile.locked = Some(Vec::new());
        scene::write(imported, &links, robot, &meshes)
    } else {
        // Only the bodies that import would alter are pinned, so that the user's later edits to other links count.
        let source = Source { path: None, original: None, text: String::new(), format };
        let altered =
            import(links.tree.clone(), source, &profile)?.repaired.into_iter().map(|body| &robot.bodies[body]);
        profile.inertials = altered.map(|body| (body.name.to_string(), body.inertial)).collect();
        match imported.source.format {
            Format::Urdf => patch::patch(imported, &links.tree, &meshes)?,
            Format::Mjcf => fresh::write(&links.tree, robot, &meshes),
        }
    };
    Ok(Exported { text, profile: profile.to_toml(), stale_meshes: links.stale_meshes })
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
