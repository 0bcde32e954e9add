//! Everything that a run found out about one robot.
//!
//! Returns marked *probe* come from the short episodes that the search uses, scaled to a whole episode. The rest come
//! from whole episodes on seeds that played no part in any choice.

use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use crate::{Estimate, Summary};

/// One robot, searched and verified.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The robot as given, with any payload.
    pub original: Robot,
    /// Its rollouts.
    pub rollouts: Summary,
    /// `None` if the model cannot walk the original.
    pub redesign: Option<Redesign>,
}

/// The best design found, whether or not it proved better than the original.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Redesign {
    /// The robot.
    pub robot: Robot,
    /// Its design vector.
    pub design: Vec<f32>,
    /// Its rollouts, paired with the original's.
    pub rollouts: Summary,
    /// Its gain over the original.
    pub gain: Estimate,
    /// The gain of the search through the critic alone, before rollouts refined it.
    pub search_gain: Estimate,
    /// The result of each start and penalty.
    pub candidates: Vec<Candidate>,
    /// What the search made of each random start.
    pub lifts: Vec<Lift>,
    /// From the chosen start to the result.
    pub path: Vec<Waypoint>,
    /// The update and the gradient by component and parameter type, largest update first.
    pub groups: Vec<Group>,
    /// The physical changes, largest first.
    pub changes: Vec<Change>,
    /// The critic's rank correlation with probes, over the candidates, waypoints and groups.
    pub rank_correlation: Option<f64>,
}

/// The result of one search through the critic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// Which start it came from.
    pub start: usize,
    /// The strength λ of the pull towards the original.
    pub penalty: f32,
    /// The critic's value, less the original's.
    pub value_gain: f32,
    /// The probe return, less the original's.
    pub probe_gain: f64,
    /// Whether rollouts chose it.
    pub chosen: bool,
}

/// A random start beside the best result of the searches from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lift {
    /// The start's mean return.
    pub start_return: f64,
    /// The result's, on the same episodes.
    #[serde(rename = "return")]
    pub mean_return: f64,
    /// The 95% interval of the difference.
    pub gain_ci95: [f64; 2],
}

/// What moved a design.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The search through the critic.
    Search,
    /// Rollouts.
    Refinement,
}

/// A design on the way to the result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// What moved it here.
    pub stage: Stage,
    /// The iteration, counted on through both stages.
    pub step: usize,
    /// The robot.
    pub robot: Robot,
    /// The critic's value, less the original's.
    pub value_gain: f32,
    /// The probe return, less the original's.
    pub probe_gain: Estimate,
}

/// The coordinates of one parameter type on one component, with their mirror images.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// A link or foot and its twin, or `robot`.
    pub component: String,
    /// The parameter type.
    pub parameter: String,
    /// Whether it belongs to the controller rather than to the hardware.
    pub control: bool,
    /// The RMS of the design's coordinates, with the sign of their mean.
    pub update: f32,
    /// The same of the critic's gradient at the original.
    pub gradient: f32,
    /// The probe gain when only this group is copied into the original; for the largest groups.
    pub gain_alone: Option<Estimate>,
}

/// One physical quantity, before and after.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The link, joint or foot, or `robot`.
    pub component: String,
    /// What changed.
    pub quantity: String,
    /// Whether it belongs to the controller rather than to the hardware.
    pub control: bool,
    /// The unit of both values.
    pub unit: String,
    /// The original's value; zero for a shift.
    pub before: f64,
    /// The redesign's.
    pub after: f64,
}
