//! From what a file says to a robot that stands: merge, repair and guess, with a note for each.
//!
//! Every value is taken from the profile if it is there, then from the file, and is guessed last.

mod anatomy;
mod check;
mod controller;
mod draft;
mod feet;
mod frame;
mod leg;
mod limb;
mod limits;
mod locks;
mod mirror;
mod motors;
mod posture;
mod proxies;
mod reach;
mod repair;
mod stance;
mod unsupported;

use std::path::{Path, PathBuf};

pub(crate) use draft::note;
use draft::{Draft, Inputs};

use crate::{LinkTree, Pose, Profile, Robot, RobotError, TaskScale};

/// A robot, with what ties it back to its file.
#[derive(Debug, Clone)]
pub struct Imported {
    /// What is simulated.
    pub robot: Robot,
    /// What the file says.
    pub tree: LinkTree,
    /// The body that each link was merged into.
    pub body_of_link: Vec<usize>,
    /// Each link's frame in that body's. Locked joints are at zero.
    pub body_from_link: Vec<Pose>,
    /// The bodies whose mass properties are not the exact sum of their links'.
    pub repaired: Vec<usize>,
    /// Every guess and repair.
    pub notes: Vec<String>,
    /// Which profile is in use and what it overrides, if there is one. It is also the first of the notes.
    pub profile_report: Option<String>,
    /// The file itself.
    pub source: Source,
}

impl Imported {
    /// The note that names what the file's scene has for ground and cannot be simulated, if it has any.
    pub fn ground_left_out(&self) -> Option<&str> {
        self.tree.notes.iter().map(String::as_str).find(|note| note.starts_with(crate::ground::LEFT_OUT))
    }
}

/// A robot file.
#[derive(Debug, Clone)]
pub struct Source {
    /// `None` for a robot that has no file.
    pub path: Option<PathBuf>,
    /// The file that this one was exported from, near which meshes are also looked for.
    pub original: Option<PathBuf>,
    /// The file's text; of xacro, the URDF that it expands to.
    pub text: String,
    /// Its format.
    pub format: Format,
    /// What it was decoded from, and what a patched copy is written in.
    pub encoding: &'static encoding_rs::Encoding,
}

impl Source {
    /// A file in UTF-8 that was exported from no other.
    pub fn new(path: Option<&Path>, text: String, format: Format) -> Self {
        Self { path: path.map(Path::to_owned), original: None, text, format, encoding: encoding_rs::UTF_8 }
    }
}

/// The formats of robot files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// ROS's format, whose limits are often placeholders.
    Urdf,
    /// MuJoCo's format, whose values are taken as they are.
    Mjcf,
}

/// Turns a file's links into a robot in its stance.
pub fn import(tree: LinkTree, source: Source, profile: &Profile) -> Result<Imported, RobotError> {
    let file = source.path.as_ref().map_or(tree.name.clone(), |path| path.display().to_string());
    let (profile, set_aside) = profile.for_file(&tree, &source);
    let profile = &profile;
    let inputs = Inputs { file: &file, tree: &tree, source: &source, profile };
    check::links(inputs)?;
    profile.check(&tree)?;

    let mut notes = tree.notes.clone();
    if source.text.contains(char::REPLACEMENT_CHARACTER) {
        notes.push(format!("text that is not {} was read as U+FFFD, and is exported so", source.encoding.name()));
    }
    let anatomy = anatomy::survey(inputs, &mut notes)?;
    // After the survey, since a joint that a profile names is never locked.
    let stated_motors = profile.stated_motors(&tree)?;
    let profile = &profile.with_limits_of(&stated_motors);
    let mut draft = Draft::merge(Inputs { profile, ..inputs }, &anatomy.locked, anatomy.root_from_trunk);
    draft.notes = notes;
    check::bodies(&draft)?;
    repair::inertials(&mut draft)?;
    let legs = feet::place(&mut draft, &anatomy.foot_links)?;
    stance::choose(&mut draft, &legs);
    limits::settle_ranges(&mut draft);
    mirror::pair(&mut draft, &legs)?;
    proxies::place(&mut draft, &legs)?;
    motors::choose(&mut draft, &legs);
    check::result(&draft)?;
    draft.robot.task_scale = profile.task_scale.unwrap_or_else(|| TaskScale::of(&draft.robot));
    draft.notes.extend(profile.mount_motors(&mut draft.robot, stated_motors)?);

    let profile_report = profile.report(&tree, set_aside);
    draft.notes.splice(..0, profile_report.clone());
    let Draft { robot, body_of_link, body_from_link, repaired, notes, .. } = draft;
    Ok(Imported { robot, tree, body_of_link, body_from_link, repaired, notes, profile_report, source })
}
