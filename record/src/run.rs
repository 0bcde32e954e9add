//! The settings of a run's folder.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How a run was made. A stopped run continues only under the same settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of every stored format in the folder.
    pub version: u32,
    /// The model's name as it was given, or `shipped`. A copy lies at [`Run::MODEL_FILE`].
    pub model: String,
    /// A digest of the model's weights.
    pub model_digest: String,
    /// The search method.
    pub method: String,
    /// `quick` or `full`.
    pub effort: String,
    /// Whole episodes that verify each result.
    pub episodes: usize,
    /// Steps for each robot that refitted the critic first.
    pub refit_steps: u64,
    /// Zero if the search starts from the robot itself.
    pub random_starts: usize,
    /// The seed of the verifying episodes; every other seed derives from it.
    pub seed: u64,
    /// The constraints, with the keys of their TOML file.
    pub constraints: Value,
    /// The task, with the keys of its TOML file; null in version 1, where it was the model's.
    #[serde(default)]
    pub task: Value,
    /// The same in one line.
    #[serde(default)]
    pub task_in_words: String,
}

impl Run {
    /// Its name in the folder.
    pub const FILE: &str = "run.json";
    /// The copy of the model that the run was given; version 1 has none.
    pub const MODEL_FILE: &str = "models/given.safetensors";
    /// The version that this build writes. It reads every earlier one.
    pub const VERSION: u32 = 2;

    /// Reads the settings of a folder.
    pub fn read(folder: &Path) -> Result<Self, ReadError> {
        let path = folder.join(Self::FILE);
        let version = read_json::<Value>(&path)?["version"].take();
        if version.as_u64().is_none_or(|version| version > u64::from(Self::VERSION)) {
            let problem = format!(
                "the run's format is {version}, but this build reads up to {}; open it with the bodyshop that wrote it",
                Self::VERSION
            );
            return Err(ReadError { path, problem });
        }
        read_json(&path)
    }
}

/// A stored file that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct ReadError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: String,
}

/// Reads one of a run's files.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ReadError> {
    let failed = |problem: String| ReadError { path: path.to_owned(), problem };
    let bytes = std::fs::read(path).map_err(|error| failed(error.to_string()))?;
    serde_json::from_slice(&bytes).map_err(|error| failed(error.to_string()))
}
