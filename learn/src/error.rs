//! The one error of this crate.

use std::path::{Path, PathBuf};

use bodyshop_engine::EngineError;

/// Why a model could not be read, trained or run.
#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    /// Input that the user can correct. The text names the item and the way out.
    #[error("{0}")]
    BadInput(String),
    /// The simulator failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// burn's device failed.
    #[error("the networks' device failed: {0}")]
    Device(String),
    /// A file could not be written or read.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        problem: std::io::Error,
    },
    /// An update produced weights that are not finite.
    #[error("training diverged in iteration {0}, and nothing from it was saved; start again with another --seed")]
    Diverged(u64),
}

impl LearnError {
    pub(crate) fn device(problem: impl ToString) -> Self {
        Self::Device(problem.to_string())
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |problem| Self::File { path: path.to_owned(), problem }
    }

    /// Whether the user's input, rather than the machine, is at fault.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Engine(error) => error.is_bad_input(),
            other => matches!(other, Self::BadInput(_)),
        }
    }
}
