//! What rollouts measure, and what a design run stores. Needs no GPU and no tensors.
//!
//! A run's folder holds [`Run::FILE`], [`Outcome::FILE`], and for each robot a folder with its [`Study`] and its
//! exported files.

mod run;
mod statistics;
mod study;

pub use run::{Outcome, ReadError, Run, Status, read_json};
pub use statistics::{Episode, Estimate, Summary, discoveries, rank_correlation};
pub use study::{Candidate, Change, Group, Lift, Redesign, Stage, Study, Waypoint};
