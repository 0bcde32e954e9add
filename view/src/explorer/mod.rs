//! The design explorer: a page that steers a run's robots, and the server behind it.
//!
//! The page only sends its controls and shows the frames that come back. The simulation advances by the time
//! since the last frame, so it keeps real time at any frame rate and costs nothing while nobody watches.

mod server;
mod session;
mod starts;

pub use server::Server;

use bodyshop_record::RobotResult;
use bodyshop_robots::Robot;

use crate::stage::Simulator;
use crate::{BoxError, Folder, StudiedRobot};

/// What the explorer shows, and what it needs from the crates that use a GPU.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    /// The run.
    pub folder: &'a Folder,
    /// Gives the policy that verified a robot.
    pub simulator: &'a dyn Fn(&RobotResult) -> Result<&'a dyn Simulator, BoxError>,
    /// Builds every iterate of each of a robot's candidates. If it gives none, the slider has the study's waypoints.
    pub searches: &'a Searches<'a>,
}

/// See [`Exhibit::searches`].
pub type Searches<'a> = dyn Fn(&RobotResult, &StudiedRobot) -> Vec<Vec<Robot>> + 'a;
