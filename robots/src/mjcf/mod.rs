//! Reads MuJoCo's MJCF into a [`LinkTree`].
//!
//! Every number is the one that MuJoCo's compiler would give. What we cannot simulate is refused by name, and
//! what we simulate differently is listed in the tree's notes.

mod actuators;
mod bodies;
mod compiler;
mod contacts;
mod couplings;
mod defaults;
mod element;
mod geoms;
mod ground;
mod mass;
mod model;
mod options;
mod stance;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{LinkTree, RobotError, xml};
use compiler::Compiler;
use defaults::Defaults;
use element::Element;
use model::Model;

/// Parses the text of the file at `path`, beside which includes and meshes are looked for.
pub fn read(path: &Path, text: &str) -> Result<LinkTree, RobotError> {
    let (root, _) = Element::parse(path, text)?;
    let compiler = Compiler::read(&root, path)?;
    let defaults = Defaults::read(&root)?;
    let mut model = Model::read(&root, &compiler, &defaults)?;
    couplings::read(&root, &defaults, &mut model)?;
    stance::read_keyframe(&root, &mut model)?;
    ground::place_start(&mut model);
    let options = options::read(&root)?;
    actuators::read(&root, &defaults, options.steps_as_ours, &mut model)?;
    contacts::read(&root, &defaults, &mut model)?;
    model.tree.imu_position_m = stance::imu_position_m(&root, &model);
    model.tree.notes.extend(options.note);
    Ok(model.finish())
}

/// The real paths of the files that a model includes; none for a file that is not a readable model.
pub(crate) fn includes(path: &Path) -> HashSet<PathBuf> {
    let text = xml::read_text(path).ok().filter(|text| text.contains("<include"));
    text.and_then(|text| Element::parse(path, &text).ok()).map(|(_, included)| included).unwrap_or_default()
}
