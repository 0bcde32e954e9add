//! The design explorer: a page that steers a run's robots, and the server behind it.
//!
//! The page only sends its controls and shows the frames that come back. The simulation advances by the time
//! since the last frame, so it keeps real time at any frame rate and costs nothing while nobody watches.

mod server;
mod session;
mod starts;

use bodyshop_record::RobotResult;
use bodyshop_robots::Robot;
use serde::Serialize;
pub use server::Server;

use crate::stage::Simulator;
use crate::{BoxError, Folder, StudiedRobot};

/// What the explorer shows, and what it needs from the crates that use a GPU.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    /// The run.
    pub folder: &'a Folder,
    /// Opens one of its robots.
    pub open: &'a dyn Fn(&RobotResult, &StudiedRobot) -> Result<Opened<'a>, BoxError>,
}

/// The policy that verified a robot, and the robot's variants.
pub type Opened<'a> = (&'a dyn Simulator, Box<dyn Variants + 'a>);

/// The shapes that one robot of a run can take.
pub trait Variants {
    /// Every iterate of each of the study's candidates. If there are none, the slider has the study's waypoints.
    fn searches(&self) -> Vec<Vec<Robot>>;

    /// The variables of the exported robot.
    fn sliders(&self) -> Vec<Slider>;

    /// The exported robot with a value for each slider.
    fn build(&self, values: &[f64]) -> Robot;

    /// How a variant differs from the original, in words.
    fn differences(&self, robot: &Robot) -> String;

    /// What the critic expects of a variant against the original, in words.
    fn prediction(&self, robot: &Robot) -> Result<String, BoxError>;

    /// Exports a variant into the run's folder, and returns a result that names its files.
    fn save(&self, robot: &Robot) -> Result<RobotResult, BoxError>;
}

/// One variable, as the page shows it.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs)]
pub struct Slider {
    pub name: String,
    pub unit: String,
    pub value: f64,
    pub min: f64,
    pub max: f64,
    pub hardware: bool,
}
