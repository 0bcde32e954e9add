//! The folder that `design` or `compare` writes to. It is claimed by a file that holds the run's settings.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bodyshop_record::read_json;
use bodyshop_robots::files::write_atomically;
use serde::Serialize;
use serde_json::Value;

use crate::exit::{self, BadInput};

const LOCK_FILE: &str = ".lock";

/// A folder that this run alone may write to.
pub struct OutFolder {
    path: PathBuf,
    _lock: Option<File>,
}

impl OutFolder {
    /// Takes a new folder, or one whose `settings_file` holds these very settings. `outputs` are the names that the
    /// run writes: if one is there without the settings, it is the user's.
    pub fn claim(
        path: &Path,
        settings_file: &str,
        settings: &impl Serialize,
        outputs: &[&str],
    ) -> anyhow::Result<Self> {
        let refuse = |problem: String| BadInput(format!("{}: {problem}; give another --out", path.display()));
        let (settings, stored) = (serde_json::to_value(settings)?, path.join(settings_file));
        if stored.exists() {
            let earlier: Value = read_json(&stored).map_err(|error| refuse(error.to_string()))?;
            let entries = settings.as_object().into_iter().flatten();
            let differing = entries.filter(|(key, value)| earlier[key] != **value && *key != "model");
            let differences: Vec<String> = differing.map(|(key, _)| format!("{key} {}", earlier[key])).collect();
            if !differences.is_empty() {
                let earlier = differences.join(", ");
                return Err(
                    refuse(format!("it holds another run, which only its own settings resume ({earlier})")).into()
                );
            }
        } else if let Some(name) = outputs.iter().find(|name| path.join(name).symlink_metadata().is_ok()) {
            return Err(refuse(format!("it already holds `{name}`, which this run would replace")).into());
        }
        let open = || {
            std::fs::create_dir_all(path)
                .and_then(|()| File::options().create(true).append(true).open(path.join(LOCK_FILE)))
        };
        let lock = open().map_err(|problem| refuse(format!("it cannot be written: {problem}")))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(refuse("another run is writing there".into()).into());
        }
        let folder = Self { path: path.to_owned(), _lock: Some(lock) };
        folder.write_json(settings_file, &settings)?;
        Ok(folder)
    }

    /// The folder that rank 0 of this same job has claimed.
    pub fn claimed_by_first_rank(path: &Path) -> Self {
        Self { path: path.to_owned(), _lock: None }
    }

    /// The path of something in the folder.
    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// Writes a file whole or not at all, making its folder if need be.
    pub fn write(&self, name: &str, bytes: &[u8]) -> anyhow::Result<()> {
        let path = self.join(name);
        anyhow::Context::with_context(write_atomically(&path, bytes), || format!("cannot write {}", path.display()))
    }

    /// Writes indented JSON.
    pub fn write_json(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        self.write(name, (serde_json::to_string_pretty(value)? + "\n").as_bytes())
    }
}

/// Makes Ctrl-C end the process at once with [`exit::STOPPED`]. Every finished piece is already on disk.
pub fn stop_at_signals() -> std::io::Result<()> {
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            exit::STOPPED.into(),
            Arc::new(AtomicBool::new(true)),
        )?;
    }
    Ok(())
}
