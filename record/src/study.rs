//! Everything that a run found out about one robot.
//!
//! Gains marked *probe* come from the short episodes that choices rest on. They and the critic's gains are in percent
//! of the goal's figure, and were in units of return in version 1. The rest come from whole episodes on seeds that
//! played no part in any choice.

use std::collections::BTreeMap;

use bodyshop_robots::{Goal, Robot};
use serde::{Deserialize, Serialize};

use crate::{Change, Estimate, Summary};

/// One robot, searched and verified.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The robot as given. In version 1 it and every other robot here included the payload.
    pub original: Robot,
    /// Its rollouts.
    pub rollouts: Summary,
    /// What was to be improved.
    #[serde(default)]
    pub goal: Goal,
    /// The one forward command of every episode, if the task's did not apply.
    pub command_mps: Option<f32>,
    /// `None` if the model cannot walk the robot, and in version 1.
    pub retuned: Option<Retuned>,
    /// `None` if the model cannot walk the robot.
    pub redesign: Option<Redesign>,
    /// The model of the rollouts, relative to the run's folder; `None` for the one that the run was given.
    pub model: Option<String>,
    /// What kept the robot from learning to walk, if it was trained for.
    pub obstacle: Option<String>,
    /// What the original, the retuned original and the redesign ask of their motors.
    #[serde(default)]
    pub duties: Vec<Duty>,
    /// The steepest slope that each of the three passes in 90% of episodes; empty if the task's ground is flat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steepest_slopes_deg: Vec<f64>,
    /// The same of the highest step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub highest_steps_m: Vec<f64>,
}

impl Study {
    /// A robot that has only been rolled out.
    pub fn new(original: Robot, rollouts: Summary) -> Self {
        let goal = Goal::default();
        Self {
            original,
            rollouts,
            goal,
            command_mps: None,
            retuned: None,
            redesign: None,
            model: None,
            obstacle: None,
            duties: Vec::new(),
            steepest_slopes_deg: Vec::new(),
            highest_steps_m: Vec::new(),
        }
    }

    /// The original, the retuned original and the redesign; none if the robot does not walk.
    pub fn robots(&self) -> Vec<&Robot> {
        let rivals = self.retuned.as_ref().zip(self.redesign.as_ref());
        rivals.map_or(Vec::new(), |(retuned, redesign)| vec![&self.original, &retuned.robot, &redesign.robot])
    }

    /// Whether a run of version 1 made it, which had no retuned robot and another default space.
    pub fn is_of_version_1(&self) -> bool {
        self.redesign.is_some() && self.retuned.is_none()
    }
}

/// Speeds and torques from moments of a walk, by the name of a joint that stands for those like it.
pub type Duty = BTreeMap<String, Vec<[f32; 2]>>;

/// How one robot compares with another on the same episodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Margin {
    /// Its gain in the goal's figure, with better positive. Over a robot that does not walk, it is the gain in return.
    pub percent: Estimate,
    /// What it makes worse that the goal does not allow, each as a clause.
    pub objections: Vec<String>,
}

/// The original's hardware, with as much effort spent on its controller as on the redesign's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retuned {
    /// The robot.
    pub robot: Robot,
    /// Its rollouts, paired with the original's.
    pub rollouts: Summary,
    /// Its gain in return over the original.
    pub gain: Estimate,
    /// How it compares with the original.
    pub over_original: Margin,
    /// What differs from the original.
    pub changes: Vec<Change>,
}

/// The best design found, whether or not it proved better. If no hardware earned its place, it is the retuned robot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Redesign {
    /// The robot.
    pub robot: Robot,
    /// The robot whose designs were searched: the original, under its own controller or under our guess.
    pub start: Option<Robot>,
    /// Its design vector.
    pub design: Vec<f32>,
    /// Its rollouts, paired with the original's.
    pub rollouts: Summary,
    /// Its gain in return over the original.
    pub gain: Estimate,
    /// How it compares with the original.
    pub over_original: Option<Margin>,
    /// How it compares with the retuned original; `None` if it has the same hardware.
    pub over_retuned: Option<Margin>,
    /// The gain in return of the search through the critic alone, before rollouts refined it.
    pub search_gain: Estimate,
    /// The result of each start and penalty.
    pub candidates: Vec<Candidate>,
    /// What the search made of each random start.
    pub lifts: Vec<Lift>,
    /// From the chosen start to the result.
    pub path: Vec<Waypoint>,
    /// The update and the gradient by component and parameter type, largest update first.
    pub groups: Vec<CoordinateGroup>,
    /// Every change, hardware first.
    pub changes: Vec<Change>,
    /// The critic's rank correlation with probes, over the candidates and waypoints.
    pub rank_correlation: Option<f64>,
}

/// The result of one search through the critic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// Which start it came from.
    pub start: usize,
    /// The strength λ of the pull towards the original.
    pub penalty: f32,
    /// The critic's gain over the original.
    pub value_gain: f32,
    /// The probe gain over the original.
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
    /// The critic's gain over the original.
    pub value_gain: f32,
    /// The probe gain over the original.
    pub probe_gain: Estimate,
}

/// The coordinates of one parameter type on one component, with their mirror images.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CoordinateGroup {
    /// A variable, a link or foot and its twin, or `robot`.
    pub component: String,
    /// The parameter type.
    pub parameter: String,
    /// Whether it belongs to the controller rather than to the hardware.
    pub control: bool,
    /// The RMS of the design's coordinates, with the sign of their mean.
    pub update: f32,
    /// The same of the critic's gradient at the original.
    pub gradient: f32,
    /// In version 1, the probe gain when only this group is copied into the original.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain_alone: Option<Estimate>,
    /// The probe gain that is lost when only this group is left out; for the largest groups of hardware.
    pub loss_without: Option<Estimate>,
}
