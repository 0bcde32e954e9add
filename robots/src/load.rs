//! Reads one robot file, with the profile beside it.

use std::path::Path;

use crate::xml::{self, Xml};
use crate::{Format, Imported, Profile, RobotError, Source, import, mjcf, urdf};

/// Imports a robot file. A profile beside it (see [`Profile::path_beside`]) overrides the guesses.
pub fn load(path: &Path) -> Result<Imported, RobotError> {
    let profile_path = Profile::path_beside(path);
    let profile = if profile_path.exists() { Profile::read(&profile_path)? } else { Profile::default() };
    load_with(path, &profile)
}

/// Imports a robot file with the given profile, whatever lies beside it.
pub fn load_with(path: &Path, profile: &Profile) -> Result<Imported, RobotError> {
    let file = path.display().to_string();
    let text = xml::read_text(path)?;
    let xml = Xml::guard(&file, &text)?;
    let document = xml.parse()?;
    let root = document.root_element();
    let (tree, format) = match root.tag_name().name() {
        "robot" => (urdf::read(&file, root)?, Format::Urdf),
        "mujoco" => (mjcf::read(path, &text)?, Format::Mjcf),
        other => {
            let problem = format!("the root element is <{other}>, not <robot> or <mujoco>");
            return Err(RobotError::new(file, problem, "give a URDF or MJCF file"));
        }
    };
    let original = profile.original.as_ref().and_then(|original| path.with_file_name(original).canonicalize().ok());
    import(tree, Source { path: Some(path.into()), original, text, format }, profile)
}

/// Imports URDF text that has no file, and so no meshes or profile. The robot is called `name`.
pub fn import_urdf(name: &str, text: &str) -> Result<Imported, RobotError> {
    let xml = Xml::guard(name, text)?;
    let document = xml.parse()?;
    if !document.root_element().has_tag_name("robot") {
        return Err(RobotError::new(name, "the root element is not <robot>", "give a URDF file"));
    }
    let mut tree = urdf::read(name, document.root_element())?;
    tree.name = name.into();
    import(tree, Source { path: None, original: None, text: text.into(), format: Format::Urdf }, &Profile::default())
}
