//! Reads one robot file, with the profile beside it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::profile::matches;
use crate::xml::{self, Xml};
use crate::{Format, Imported, LinkTree, Profile, RobotError, Source, import, mjcf, urdf, xacro};

/// How robot files are read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The joints to lock at zero, by name, with `*` for any text.
    pub lock: Vec<String>,
    /// Values for the arguments of xacro files, by name.
    pub xacro_args: BTreeMap<String, String>,
}

/// Imports a robot file. A profile beside it (see [`Profile::path_beside`]) overrides the guesses.
pub fn load(path: &Path) -> Result<Imported, RobotError> {
    ReadOptions::default().load(path)
}

/// Imports a robot file with the given profile, whatever lies beside it.
pub fn load_with(path: &Path, profile: &Profile) -> Result<Imported, RobotError> {
    ReadOptions::default().load_with(path, profile)
}

/// Imports URDF text that has no file, and so no meshes, includes or profile. The robot is called `name`.
pub fn import_urdf(name: &str, text: &str) -> Result<Imported, RobotError> {
    ReadOptions::default().import_urdf(name, text)
}

impl ReadOptions {
    /// As [`load`], with these options.
    pub fn load(&self, path: &Path) -> Result<Imported, RobotError> {
        let profile_path = Profile::path_beside(path);
        let profile = if profile_path.exists() { Profile::read(&profile_path)? } else { Profile::default() };
        self.load_with(path, &profile)
    }

    /// As [`load_with`], with these options.
    pub fn load_with(&self, path: &Path, profile: &Profile) -> Result<Imported, RobotError> {
        let file = path.display().to_string();
        if path.extension().and_then(|it| it.to_str()).is_some_and(|it| it.to_lowercase().starts_with("usd")) {
            return Err(foreign(&file, "USD, the format of Isaac Sim"));
        }
        let (text, encoding) = xml::read_encoded(path)?;
        if ["#usda", "PXR-USDC"].iter().any(|mark| text.starts_with(mark)) {
            return Err(foreign(&file, "USD, the format of Isaac Sim"));
        }
        let original = profile.original.as_ref().and_then(|it| path.with_file_name(it).canonicalize().ok());
        let mut source = Source { original, encoding, ..Source::new(Some(path), text, Format::Urdf) };
        let xml = Xml::guard(&file, &source.text)?;
        let document = xml.parse()?;
        let root = document.root_element();
        let tree = match root.tag_name().name() {
            "robot" if xacro::is_used(root) => {
                let (text, notes) = xacro::expand(path, &source.text, &self.xacro_args)?;
                (source.text, source.encoding) = (text, encoding_rs::UTF_8);
                let read = parse_urdf(&format!("{file}, once expanded"), &source.text).and_then(|mut tree| {
                    tree.notes.insert(0, "the file's xacro was expanded".into());
                    tree.notes.extend_from_slice(&notes);
                    import(self.locked(tree), source, profile)
                });
                // What was left out may be why it is refused.
                return read.map_err(|error| RobotError {
                    problem: [vec![error.problem], notes].concat().join("; "),
                    ..error
                });
            }
            "robot" => urdf::read(&file, root)?,
            "mujoco" => {
                source.format = Format::Mjcf;
                mjcf::read(path, &source.text)?
            }
            "sdf" | "gazebo" => return Err(foreign(&file, "SDF, the format of Gazebo")),
            other => {
                let problem = format!("the root element is <{other}>, not <robot> or <mujoco>");
                return Err(RobotError::new(file, problem, "give a URDF, xacro or MJCF file"));
            }
        };
        import(self.locked(tree), source, profile)
    }

    pub(crate) fn import_urdf(&self, name: &str, text: &str) -> Result<Imported, RobotError> {
        let tree = LinkTree { name: name.into(), ..parse_urdf(name, text)? };
        import(self.locked(tree), Source::new(None, text.into(), Format::Urdf), &Profile::default())
    }

    fn locked(&self, mut tree: LinkTree) -> LinkTree {
        for pattern in &self.lock {
            let joints = tree.links.iter_mut().filter_map(|link| link.joint.as_mut());
            let matching = joints.filter(|joint| matches(pattern, &joint.name));
            let names = matching.map(|joint| {
                joint.locked = true;
                joint.name.as_str()
            });
            let names = names.collect::<Vec<_>>().join(", ");
            let names = if names.is_empty() { "no joint has such a name" } else { &names };
            tree.notes.push(format!("joints were locked by --lock '{pattern}': {names}"));
        }
        tree
    }
}

/// Reads URDF text. `file` names it in errors.
pub(crate) fn parse_urdf(file: &str, text: &str) -> Result<LinkTree, RobotError> {
    let xml = Xml::guard(file, text)?;
    let document = xml.parse()?;
    if !document.root_element().has_tag_name("robot") {
        return Err(RobotError::new(file, "the root element is not <robot>", "give a URDF file"));
    }
    urdf::read(file, document.root_element())
}

fn foreign(file: &str, format: &str) -> RobotError {
    RobotError::new(
        file,
        format!("this is {format}, which is not read"),
        "give the URDF, xacro or MJCF that it was made from",
    )
}
