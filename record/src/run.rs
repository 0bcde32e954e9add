//! The files at the top of a run's folder.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Summary;

/// How a run was made. A stopped run continues only under the same settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of every stored format in the folder.
    pub version: u32,
    /// The model's path, or `shipped`.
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
    pub constraints: serde_json::Value,
}

impl Run {
    /// Its name in the folder.
    pub const FILE: &str = "run.json";
    /// The version that this build writes and reads.
    pub const VERSION: u32 = 1;
}

/// The verdict on one robot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Rollouts confirmed a gain, and the file is the redesign.
    Improved,
    /// They did not, and the file is the original.
    Unchanged,
    /// The robot could not be read, redesigned or written.
    Failed,
}

impl Status {
    /// As `results.json` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Improved => "improved",
            Self::Unchanged => "unchanged",
            Self::Failed => "failed",
        }
    }
}

/// One entry of the list in `results.json`. Figures describe the exported file, and are `None` after a failure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The name or path as given.
    pub robot: String,
    /// An absolute path or a name that reads the original again.
    pub source: String,
    /// The verdict.
    pub status: Status,
    /// Why it is unchanged or failed.
    pub reason: Option<String>,
    /// The exported URDF, relative to the run's folder. Its profile and MJCF lie beside it.
    pub file: Option<String>,
    /// Meshes that the exported file still names, although their links have changed size.
    pub stale_meshes: Vec<String>,
    /// The [`Study`](crate::Study), relative to the run's folder.
    pub study: Option<String>,
    /// The original's mean return.
    pub original_return: Option<f64>,
    /// The exported robot's mean return on the same episodes.
    #[serde(rename = "return")]
    pub mean_return: Option<f64>,
    /// The 95% interval of the paired gain; `[0, 0]` if unchanged.
    pub gain_ci95: Option<[f64; 2]>,
    /// The original's mass, with any payload.
    pub original_mass_kg: Option<f64>,
    /// The exported robot's mass, with any payload.
    pub mass_kg: Option<f64>,
    /// Falls, tracking error, power and saturation of the original.
    pub original_rollouts: Option<Summary>,
    /// The same of the exported robot.
    pub rollouts: Option<Summary>,
    /// The gain of the search through the critic alone, before rollouts refined it.
    pub search_gain: Option<f64>,
    /// What the search made of each random start.
    pub random_starts: Vec<crate::Lift>,
}

impl Outcome {
    /// The name of the list in the folder.
    pub const FILE: &str = "results.json";

    /// A robot that failed.
    pub fn failed(robot: &str, reason: &str) -> Self {
        Self {
            robot: robot.to_owned(),
            source: robot.to_owned(),
            status: Status::Failed,
            reason: Some(reason.to_owned()),
            file: None,
            stale_meshes: Vec::new(),
            study: None,
            original_return: None,
            mean_return: None,
            gain_ci95: None,
            original_mass_kg: None,
            mass_kg: None,
            original_rollouts: None,
            rollouts: None,
            search_gain: None,
            random_starts: Vec::new(),
        }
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
