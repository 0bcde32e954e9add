//! Puts files into the user's folder, and keeps their references to meshes alive.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::files::Staged;
use crate::mesh::binary_stl_faces;
use crate::tree::Form;
use crate::{LinkTree, RobotError, Source};

const MAX_STEM_BYTES: usize = 150;
const MUJOCO_STL_FACES: std::ops::RangeInclusive<u32> = 4..=200_000;

/// A robot's name as a file name that stays in its folder on any system.
pub fn file_stem(name: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || "-_.+".contains(letter) { letter } else { '_' };
    let stem: String = name.trim_start_matches('.').chars().map(safe).collect();
    if stem.is_empty() { "robot".to_owned() } else { stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].to_owned() }
}

fn unwritable(path: &Path, error: &io::Error) -> RobotError {
    RobotError::new(path.display(), format!("cannot be written: {error}"), "choose another output folder")
}

/// Makes sure of a folder, and gives its real path.
pub(super) fn create_folder(folder: &Path) -> Result<PathBuf, RobotError> {
    fs::create_dir_all(folder)
        .and_then(|()| Path::new(".").join(folder).canonicalize())
        .map_err(|error| unwritable(folder, &error))
}

/// Creates all of the files or none. One that already has its contents is left alone, and any other in the way is an error.
pub fn create_all(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<(), RobotError> {
    let mut staged = Vec::new();
    for (path, contents) in files {
        let contents = contents.as_ref();
        match fs::symlink_metadata(path) {
            Ok(found) if found.len() == contents.len() as u64 && fs::read(path).is_ok_and(|old| old == contents) => {}
            Ok(_) => {
                return Err(RobotError::new(
                    path.display(),
                    "it already exists",
                    "move it, or choose another output folder",
                ));
            }
            Err(_) => staged.push((path, Staged::new(path, contents).map_err(|error| unwritable(path, &error))?)),
        }
    }
    let mut created = Vec::new();
    for (path, file) in staged {
        if let Err(error) = file.create() {
            created.into_iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(unwritable(path, &error));
        }
        created.push(path);
    }
    Ok(())
}

/// Says how a file written into another folder names the original's meshes.
pub(super) struct MeshPaths<'a> {
    source: &'a Source,
    /// The real paths of the original's folder and of the new one. Without an original there are no meshes.
    folders: Option<[PathBuf; 2]>,
}

impl<'a> MeshPaths<'a> {
    /// `folder` is a real path; `None` stands for the original's.
    pub fn new(source: &'a Source, folder: Option<&Path>) -> Self {
        let home = source.path.as_ref().and_then(|path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok());
        Self { source, folders: home.map(|home| [home.clone(), folder.map_or(home, Path::to_owned)]) }
    }

    /// The new spelling of a relative path to a file that exists. URLs and absolute paths hold from anywhere.
    pub fn moved(&self, written: &str) -> Option<String> {
        let [home, folder] = self.folders.as_ref().filter(|[home, folder]| home != folder)?;
        relative(folder, &beside(home, written).filter(|_| Path::new(written).is_relative())?)
    }

    /// The way to the first file that this robot came from, if only a search from there finds some mesh of `tree`.
    pub fn original(&self, tree: &LinkTree) -> Option<String> {
        let [home, folder] = self.folders.as_ref()?;
        let mut solids = tree.links.iter().flat_map(|link| link.collisions.iter().chain(&link.visuals));
        let searched = |path: &str| beside(home, path).is_none() && self.source.find_mesh(path).is_some();
        let needed = solids.any(|solid| matches!(&solid.form, Form::Mesh { path, .. } if searched(path)));
        let file = self.source.original.as_ref().or(self.source.path.as_ref()).filter(|_| needed)?;
        relative(folder, &std::path::absolute(file).ok()?)
    }

    /// The path to a mesh that is at hand in a format that MuJoCo reads: OBJ, or binary STL of a size that it takes.
    pub fn for_mujoco(&self, written: &str) -> Option<String> {
        let path = self.source.find_mesh(written)?;
        let readable = match path.extension()?.to_ascii_lowercase().to_str()? {
            "obj" => true,
            "stl" => {
                let mut header = [0; 84];
                fs::File::open(&path).ok()?.read_exact(&mut header).ok()?;
                MUJOCO_STL_FACES.contains(&binary_stl_faces(&header, path.metadata().ok()?.len())?)
            }
            _ => false,
        };
        relative(&self.folders.as_ref()?[1], &path).filter(|_| readable)
    }
}

/// The file at a path from a folder, be it written on Windows.
fn beside(folder: &Path, written: &str) -> Option<PathBuf> {
    crate::nearby::in_any_case(folder, &written.replace('\\', "/"))
}

/// The way from a real folder to a file, with forward slashes; absolute if they share no root.
fn relative(folder: &Path, file: &Path) -> Option<String> {
    let file = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file.to_str().map(str::to_owned);
    }
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    Some(steps.map(|step| step.as_os_str().to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}
