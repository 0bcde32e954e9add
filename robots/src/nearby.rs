//! Finds the files that a robot file names, although they were named on another machine.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// How many folders above the robot file a package's root is looked for.
const SEARCH_LEVELS: usize = 4;
/// How many trailing parts of a path are tried.
const SEARCH_PARTS: usize = 8;

/// Where a path or URL that is written in `file` leads.
///
/// No package index is at hand, so ever shorter tails of the path are tried under the file's folder and its parents,
/// and under `meshes/<file stem>` in each. A name that differs in case will do if no other does.
pub(crate) fn find(file: &Path, written: &str) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let written = written.split_once("://").map_or(written, |(_, path)| path).replace('\\', "/");
    let own_meshes = Path::new("meshes").join(file.file_stem()?);
    let folders = file.ancestors().skip(1).take(SEARCH_LEVELS);
    let folders: Vec<_> =
        folders.flat_map(|folder| [folder.into(), folder.join(&own_meshes)]).filter(|it| it.is_dir()).collect();
    let parts: Vec<_> = written.split('/').filter(|part| !part.is_empty()).collect();
    let tails = (parts.len().saturating_sub(SEARCH_PARTS)..parts.len()).map(|start| parts[start..].join("/"));
    let guesses = tails.flat_map(|tail| folders.iter().map(move |folder| (folder.as_path(), tail.clone())));
    let mut guesses = std::iter::once((file.parent()?, written.clone())).chain(guesses);
    let exact = guesses.clone().map(|(folder, tail)| folder.join(tail)).find(|path| path.is_file());
    exact.or_else(|| guesses.find_map(|(folder, tail)| in_any_case(folder, &tail)))
}

/// The file at a path from a folder, as Windows and macOS would find it.
pub(crate) fn in_any_case(folder: &Path, path: &str) -> Option<PathBuf> {
    let step = |folder: PathBuf, part: Component| match part {
        Component::Normal(name) if !folder.join(name).exists() => Some(folder.join(spelling(&folder, name.to_str()?)?)),
        _ => Some(folder.join(part)),
    };
    Path::new(path).components().try_fold(folder.to_owned(), step).filter(|path| path.is_file())
}

/// How a folder spells a name. Listings are kept, since a folder of robots is searched once for each.
fn spelling(folder: &Path, name: &str) -> Option<OsString> {
    type Listing = (SystemTime, HashMap<String, OsString>);
    static LISTINGS: Mutex<BTreeMap<PathBuf, Listing>> = Mutex::new(BTreeMap::new());
    let changed = folder.metadata().and_then(|it| it.modified()).ok()?;
    let mut listings = LISTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    if listings.get(folder).is_none_or(|(listed, _)| *listed != changed) {
        let names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let by_lowercase = names.map(|name| (name.to_string_lossy().to_lowercase(), name));
        listings.insert(folder.to_owned(), (changed, by_lowercase.collect()));
    }
    listings[folder].1.get(&name.to_lowercase()).cloned()
}
