//! Turns the robots that a user names into imported robots.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::catalogue::{self, Cache, Entry};
use crate::families::{self, GeneratedSet};
use crate::{Imported, ReadOptions, RobotError, mjcf, xacro, xml};

/// Where one robot comes from.
enum Origin {
    File(PathBuf),
    BuiltIn { name: String, urdf: String },
    Catalogue(&'static Entry),
    Refused(RobotError),
}

/// Imports, in parallel and in order, every robot that the arguments name. Each comes with the name or path as given;
/// a folder's robots come with their own paths.
pub fn resolve(arguments: &[String]) -> Vec<(String, Result<Imported, RobotError>)> {
    ReadOptions::default().resolve(arguments)
}

impl ReadOptions {
    /// As [`resolve`], with these options.
    pub fn resolve(&self, arguments: &[String]) -> Vec<(String, Result<Imported, RobotError>)> {
        let origins: Vec<_> = arguments.iter().flat_map(|argument| expand(argument)).collect();
        let import = |origin| match origin {
            Origin::File(path) => self.load(&path),
            Origin::BuiltIn { name, urdf } => self.import_urdf(&name, &urdf),
            Origin::Catalogue(entry) => self.load(&Cache::of_user()?.urdf(entry)?),
            Origin::Refused(error) => Err(error),
        };
        origins.into_par_iter().map(|(given, origin)| (given, import(origin))).collect()
    }
}

/// The robots that one argument stands for.
fn expand(argument: &str) -> Vec<(String, Origin)> {
    let path = Path::new(argument);
    let one = |origin| vec![(argument.to_owned(), origin)];
    if path.is_dir() {
        return robots_in(path);
    }
    if path.exists() {
        return one(Origin::File(path.into()));
    }
    let built_in = |(name, urdf): (String, String)| (name.clone(), Origin::BuiltIn { name, urdf });
    if let Some(urdf) = families::named(argument) {
        return vec![built_in((argument.into(), urdf))];
    }
    if let Some(set) = GeneratedSet::parse(argument) {
        return set.map_or_else(|error| one(Origin::Refused(error)), |set| set.robots().map(built_in).collect());
    }
    if let entries @ [_, ..] = &catalogue::select(argument)[..] {
        return entries.iter().map(|entry| (entry.name.clone(), Origin::Catalogue(entry))).collect();
    }
    let remedy = "check the path, or see the names with `bodyshop robots list`";
    one(Origin::Refused(RobotError::new(argument, "there is no such file, folder or robot", remedy)))
}

/// The robot files under a folder, by name, leaving out hidden ones and those that an MJCF scene includes.
fn robots_in(folder: &Path) -> Vec<(String, Origin)> {
    let refused = |path: &Path, problem: String, remedy| {
        (path.display().to_string(), Origin::Refused(RobotError::new(path.display(), problem, remedy)))
    };
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let (mut robots, mut included, mut xacros, mut foreign) = (Vec::new(), HashSet::new(), Vec::new(), Vec::new());
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        match entry {
            Ok(entry) if is_robot_file(entry.path()) => {
                included.extend(mjcf::includes(entry.path()));
                robots.push((entry.path().display().to_string(), Origin::File(entry.into_path())));
            }
            Ok(entry) => match &*extension(entry.path()) {
                "xacro" => xacros.push(entry.into_path()),
                "sdf" | "usd" | "usda" | "usdc" | "usdz" => foreign.push(entry.into_path()),
                _ => {}
            },
            Err(error) => {
                robots.push(refused(error.path().unwrap_or(folder), error.to_string(), "check its permissions"))
            }
        }
    }
    robots.retain(|(given, _)| !Path::new(given).canonicalize().is_ok_and(|path| included.contains(&path)));
    let file = |path: &PathBuf| (path.display().to_string(), Origin::File(path.clone()));
    if !xacros.is_empty() {
        // A package that has URDF has been expanded by its maker.
        let urdfs = robots.iter().map(|(given, _)| Path::new(given)).filter(|path| extension(path) == "urdf");
        let expanded: HashSet<_> = urdfs.map(xacro::package_of).collect();
        xacros.retain(|path| !expanded.contains(xacro::package_of(path)));
        robots.extend(xacro::main_files(&xacros).into_iter().map(file));
    }
    if robots.is_empty() {
        // Their refusals name the format.
        robots.extend(foreign.iter().map(file));
    }
    if robots.is_empty() {
        robots.push(refused(folder, "the folder holds no URDF, xacro or MJCF file".into(), "name a folder that does"));
    }
    robots
}

/// Packages also hold XML that is no robot, such as `package.xml`, so those files are judged by their root element.
fn is_robot_file(path: &Path) -> bool {
    let extension = extension(path);
    let has_robot_root = || matches!(root_element(path).as_deref(), Some("robot" | "mujoco"));
    path.is_file() && (extension == "urdf" || extension == "mjcf" || (extension == "xml" && has_robot_root()))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn root_element(path: &Path) -> Option<String> {
    let text = xml::read_text(path).ok()?;
    let mut reader = quick_xml::Reader::from_str(&text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => return Some(tag.name().as_ref().to_owned()),
            Event::Eof => return None,
            _ => {}
        }
    }
}
