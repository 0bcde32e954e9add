//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

const PREFIX: &str = ".bodyshop-";
const SUFFIX: &str = ".partial";

/// A complete, hidden file beside its destination. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct Staged<'a> {
    file: tempfile::TempPath,
    path: &'a Path,
}

impl<'a> Staged<'a> {
    /// Writes the contents, making the folder if need be.
    pub fn new(path: &'a Path, contents: &[u8]) -> io::Result<Self> {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        fs::create_dir_all(&folder)?;
        // Unlike a temporary file, this one gets the user's usual permissions.
        let mut file: NamedTempFile = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(contents)?;
        // A power cut must not trade an old file for an empty one. A new file has nothing to lose, and need not wait.
        if path.exists() {
            file.as_file().sync_all()?;
        }
        Ok(Self { file: file.into_temp_path(), path })
    }

    /// Puts the file in place, over any that is there.
    pub fn replace(self) -> io::Result<()> {
        Ok(self.file.persist(self.path)?)
    }

    /// Puts the file in place, and fails if one is there.
    pub fn create(self) -> io::Result<()> {
        Ok(self.file.persist_noclobber(self.path)?)
    }
}

/// Writes a whole file, or leaves the old one. Makes the folder if need be.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    Staged::new(path, contents)?.replace()
}

/// Removes what killed writers left in a folder. Only for the one process that may write there.
pub fn remove_leftovers(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX)) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
