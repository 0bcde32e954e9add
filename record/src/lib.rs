//! What rollouts measure, and what a design run stores. Needs no GPU and no tensors.
//!
//! A run's folder holds [`Run::FILE`], [`RobotResult::FILE`], and for each robot a folder with its [`Study`] and its
//! exported files.

mod change;
mod headline;
mod results;
mod run;
mod statistics;
mod study;
mod sweep;
mod verdict;
mod versus;

pub use change::Change;
pub use results::{GoalFigures, MotorLoad, RobotResult};
pub use run::{ReadError, Run, read_json};
pub use statistics::{Episode, Estimate, JointLoad, Summary, discoveries, rank_correlation};
pub use study::{Candidate, CoordinateGroup, Duty, Lift, Margin, Redesign, Retuned, Stage, Study, Waypoint};
pub use sweep::{SweptDesign, on_the_front};
pub use verdict::{Adopted, Verdict, adopt, improvements};
pub use versus::{Versus, versus};
