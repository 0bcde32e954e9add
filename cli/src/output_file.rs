//! A file that the user asked for by name.

use std::path::{Path, PathBuf};

use anyhow::Context;
use bodyshop_robots::files::Staged;

use crate::exit::BadInput;

/// A place to write, checked before the work that fills it. The file appears whole or not at all.
pub struct OutputFile {
    path: PathBuf,
    replace: bool,
}

impl OutputFile {
    /// Refuses a path that is taken, unless `replace` is set.
    pub fn new(path: &Path, replace: bool) -> Result<Self, BadInput> {
        let problem = if path.is_dir() {
            "this is a folder; name a file"
        } else if !replace && path.symlink_metadata().is_ok() {
            "the file exists; choose another name, or replace it with --force"
        } else {
            return Ok(Self { path: path.into(), replace });
        };
        Err(BadInput(format!("{}: {problem}", path.display())))
    }

    /// As [`OutputFile::new`], for a picture.
    pub fn png(path: &Path, replace: bool) -> Result<Self, BadInput> {
        if !path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("png") || ending.eq_ignore_ascii_case("apng"))
        {
            return Err(BadInput(format!("{}: pictures and animations are PNG; end the name in .png", path.display())));
        }
        Self::new(path, replace)
    }

    /// Writes the file and says so.
    pub fn write(&self, contents: &[u8]) -> anyhow::Result<()> {
        let place = if self.replace { Staged::replace } else { Staged::create };
        Staged::new(&self.path, contents)
            .and_then(place)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        eprintln!("wrote {}", self.path.display());
        Ok(())
    }
}
