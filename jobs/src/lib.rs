//! Whole jobs as library calls. [`design()`] is what `bodyshop design` runs, and [`sweep()`] `bodyshop sweep`.

mod design;
mod error;
mod listener;
mod live;
mod model;
mod out_folder;
mod sweep;

pub use design::{DesignJob, EffortLevel, REPORT_FILE, StoredPolicy, WhatIf, design};
pub use error::JobError;
pub use listener::{Listener, Silent};
pub use live::Live;
pub use model::NamedModel;
pub use out_folder::{OutFolder, digest, upgrade_task};
pub use sweep::{SWEEP_TABLE_FILE, SweepJob, SweepResult, sweep};
