//! Real robots by name: where their makers publish them, and the user's verified copies.

mod fetch;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{RobotClass, RobotError, nearest};
pub use fetch::{FetchError, Origin, PUBLIC_SERVER};

/// The names that stand for several robots, with the class that each keeps.
pub const GROUPS: [(&str, Option<RobotClass>); 4] = [
    ("quadrupeds", Some(RobotClass::Quadruped)),
    ("bipeds", Some(RobotClass::Biped)),
    ("hexapods", Some(RobotClass::Hexapod)),
    ("all", None),
];

/// One real robot.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// The name that works as a ROBOT.
    pub name: String,
    /// Its class.
    pub class: RobotClass,
    /// The GitHub repository, as `owner/name`.
    pub repository: String,
    /// The commit that the checksums belong to.
    pub commit: String,
    /// The SPDX name of the files' licence.
    pub licence: String,
    /// The robot's description.
    pub urdf: Published,
    /// The meshes of its feet, where the catalogue has them.
    #[serde(default)]
    pub meshes: Vec<Published>,
}

/// A file in a maker's repository.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Published {
    /// From the repository's root.
    pub path: String,
    /// Its size.
    pub bytes: u64,
    /// Its checksum, in lower-case hexadecimal.
    pub sha256: String,
}

impl Published {
    fn is(&self, contents: &[u8]) -> bool {
        hex::encode(Sha256::digest(contents)) == self.sha256
    }

    /// The contents of `path`, if it is this file.
    fn read_from(&self, path: &Path) -> Option<Vec<u8>> {
        let same_size = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() == self.bytes);
        same_size.then(|| fs::read(path).ok())?.filter(|contents| self.is(contents))
    }
}

/// Every robot of the catalogue.
pub fn entries() -> &'static [Entry] {
    #[derive(Deserialize)]
    struct Catalogue {
        robots: Vec<Entry>,
    }
    static CATALOGUE: LazyLock<Catalogue> =
        LazyLock::new(|| toml::from_str(include_str!("../../catalogue.toml")).expect("the catalogue is valid"));
    &CATALOGUE.robots
}

/// The robots that a name or a group stands for; none if it is neither.
pub fn select(name: &str) -> Vec<&'static Entry> {
    let group = GROUPS.iter().find(|(group, _)| *group == name);
    let in_group = |entry: &Entry| group.is_some_and(|(_, class)| class.is_none_or(|class| class == entry.class));
    entries().iter().filter(|entry| entry.name == name || in_group(entry)).collect()
}

/// Every name that [`select`] knows.
pub fn names() -> impl Iterator<Item = &'static str> {
    entries().iter().map(|entry| entry.name.as_str()).chain(GROUPS.map(|(group, _)| group))
}

/// The name that was most likely meant: the shortest that contains `word`, as people leave the maker out.
pub fn suggest(word: &str) -> Option<&'static str> {
    let containing = names().filter(|name| name.contains(&word.to_lowercase()));
    containing.min_by_key(|name| name.len()).or_else(|| nearest(word, names()))
}

/// The folder of fetched robots. Each keeps its repository's layout, so that its mesh paths resolve.
#[derive(Debug, Clone)]
pub struct Cache {
    /// Holds one folder for each robot.
    pub folder: PathBuf,
}

impl Cache {
    /// `bodyshop/robots` in the user's cache folder.
    pub fn of_user() -> Result<Self, RobotError> {
        let none = || RobotError::new("catalogue", "this user has no cache folder", "set HOME or XDG_CACHE_HOME");
        Ok(Self { folder: dirs::cache_dir().ok_or_else(none)?.join("bodyshop/robots") })
    }

    /// The robot's URDF, once it and its meshes are here and match their checksums.
    pub fn urdf(&self, entry: &Entry) -> Result<PathBuf, RobotError> {
        if self.missing(entry).next().is_some() {
            let remedy = format!("run `bodyshop robots fetch {}`, or `bodyshop robots fetch` for all", entry.name);
            return Err(RobotError::new(&entry.name, "its files are not fetched, or have changed since", remedy));
        }
        Ok(self.urdf_path(entry))
    }

    /// Named after the entry, because makers' file names clash.
    fn urdf_path(&self, entry: &Entry) -> PathBuf {
        self.folder.join(&entry.name).join(&entry.urdf.path).with_file_name(format!("{}.urdf", entry.name))
    }

    /// The files that are absent or damaged, each with its place.
    fn missing<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = (&'a Published, PathBuf)> {
        let meshes = entry.meshes.iter().map(|mesh| (mesh, self.folder.join(&entry.name).join(&mesh.path)));
        meshes.chain([(&entry.urdf, self.urdf_path(entry))]).filter(|(file, path)| file.read_from(path).is_none())
    }
}
