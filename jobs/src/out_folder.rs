//! The folder that a job writes to. It is claimed by a file that holds the job's settings.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use bodyshop_design::Constraints;
use bodyshop_record::read_json;
use bodyshop_robots::files::write_atomically;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::JobError;

const LOCK_FILE: &str = ".lock";
/// The most characters of a setting that a refusal quotes.
const LONGEST_QUOTE: usize = 60;

/// A folder that this job alone may write to.
pub struct OutFolder {
    path: PathBuf,
    _lock: Option<File>,
}

/// A short digest of anything that can be written as JSON.
pub fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("plain data");
    hex::encode(&Sha256::digest(json)[..6])
}

/// Brings the task and constraints of stored settings up from version 1, which kept the payload among the constraints
/// and had no other say in the task.
pub fn upgrade_task(stored: &mut Value, asked: &Value) {
    let Ok(mut constraints) = serde_json::from_value::<Constraints>(stored["constraints"].clone()) else { return };
    stored["task"] = asked["task"].clone();
    stored["task"]["payload_kg"] = std::mem::take(&mut constraints.payload_kg).into();
    (stored["task"]["goal"], stored["task"]["speed_mps"]) = ("walking".into(), Value::Null);
    stored["constraints"] = json!(constraints);
}

/// Each setting that differs, by its dotted name.
fn differences(name: &str, stored: &Value, asked: &Value) -> Vec<String> {
    let quote = |value: &Value| match value.to_string() {
        _ if value.is_null() => "not set".into(),
        text if text.len() > LONGEST_QUOTE => format!("{}…", &text[..text.floor_char_boundary(LONGEST_QUOTE)]),
        text => text,
    };
    match (stored.as_object(), asked.as_object()) {
        (Some(old), Some(new)) => (old.keys().chain(new.keys()).unique())
            .flat_map(|key| differences(format!("{name}.{key}").trim_start_matches('.'), &stored[key], &asked[key]))
            .collect(),
        _ => Vec::from_iter(
            (stored != asked).then(|| format!("{name} is {} there and {} here", quote(stored), quote(asked))),
        ),
    }
}

impl OutFolder {
    /// Takes a new folder, or one whose `settings_file` holds these very settings once `align` has brought it up to
    /// date. `outputs` are the names that the job writes: if one is there without the settings, it is the user's.
    pub fn claim(
        path: &Path,
        (settings_file, settings): (&str, &Value),
        align: impl FnOnce(&mut Value),
        outputs: &[&str],
    ) -> Result<Self, JobError> {
        let refuse = |problem: String| JobError::BadInput(format!("{}: {problem}; give another --out", path.display()));
        let stored = path.join(settings_file);
        if stored.exists() {
            let mut earlier: Value = read_json(&stored).map_err(|error| refuse(error.to_string()))?;
            if earlier["version"].as_u64().is_none_or(|version| Some(version) > settings["version"].as_u64()) {
                return Err(refuse(format!("its format is {}, which this build cannot read", earlier["version"])));
            }
            align(&mut earlier);
            earlier["version"] = settings["version"].clone();
            let differences = differences("", &earlier, settings).join("; ");
            if !differences.is_empty() {
                return Err(refuse(format!(
                    "it holds another run, which only its own settings resume ({differences})"
                )));
            }
        } else if let Some(name) = outputs.iter().find(|name| path.join(name).symlink_metadata().is_ok()) {
            return Err(refuse(format!("it already holds `{name}`, which this run would replace")));
        }
        let open = || {
            std::fs::create_dir_all(path)?;
            // Windows locks only a file that is open for writing.
            File::options().create(true).write(true).truncate(false).open(path.join(LOCK_FILE))
        };
        let lock = open().map_err(|problem| refuse(format!("it cannot be written: {problem}")))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(refuse("another run is writing there".into())),
            // Some cluster file systems have no locks.
            Err(TryLockError::Error(problem)) if problem.kind() != std::io::ErrorKind::Unsupported => {
                return Err(refuse(format!("it cannot be locked: {problem}")));
            }
            _ => {}
        }
        let folder = Self { path: path.to_owned(), _lock: Some(lock) };
        folder.write_json(settings_file, settings)?;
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
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), JobError> {
        let path = self.join(name);
        write_atomically(&path, bytes)
            .map_err(|problem| JobError::failed(format!("cannot write {}: {problem}", path.display())))
    }

    /// Writes indented JSON.
    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), JobError> {
        self.write(name, (serde_json::to_string_pretty(value).map_err(JobError::failed)? + "\n").as_bytes())
    }
}
