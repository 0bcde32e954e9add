//! Why a job did not finish.

use bodyshop_design::BoxError;
use bodyshop_learn::LearnError;

/// A job that did not finish. What it had finished is on disk, and the same call continues it.
#[derive(Debug, thiserror::Error)]
pub enum JobError {
    /// Input or usage that the user can correct.
    #[error("{0}")]
    BadInput(String),
    /// The listener asked it to stop.
    #[error("stopped; the same command continues")]
    Stopped,
    /// The device or the disk failed.
    #[error("{0}")]
    Failed(BoxError),
}

impl JobError {
    pub(crate) fn failed(error: impl Into<BoxError>) -> Self {
        Self::Failed(error.into())
    }
}

impl From<LearnError> for JobError {
    fn from(error: LearnError) -> Self {
        if error.is_bad_input() { Self::BadInput(error.to_string()) } else { Self::failed(error) }
    }
}
