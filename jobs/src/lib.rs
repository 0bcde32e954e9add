//! Whole jobs as library calls. [`design`] is what `bodyshop design` runs.

mod design;
mod error;
mod listener;
mod model;
mod out_folder;

pub use design::{DesignJob, EffortLevel, REPORT_FILE, design, stored_agent, stored_searches};
pub use error::JobError;
pub use listener::{Listener, Silent};
pub use model::NamedModel;
pub use out_folder::{OutFolder, digest, upgrade_task};
