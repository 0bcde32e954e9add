//! Reports, plots and the live explorer of bodyshop.
//!
//! Nothing here knows about networks or GPUs: the simulation is behind [`stage::Simulator`], and every picture
//! comes from the renderer in `bodyshop-robots`.

pub mod curves;
pub mod explorer;
pub mod film;
mod folder;
pub mod plot;
pub mod report;
pub mod stage;
mod web;

pub use folder::{Folder, StudiedRobot};

/// An error from the run's files, the model or the simulator.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;
