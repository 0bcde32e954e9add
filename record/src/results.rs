//! The rows of `results.json`.

use bodyshop_robots::Goal;
use bodyshop_robots::export::StaleMesh;
use serde::{Deserialize, Serialize};

use crate::{Change, Lift, Summary, Verdict};

/// One robot's result. Figures describe the exported file, and are `None` after a failure. Paths are relative to the
/// run's folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RobotResult {
    /// The name or path as given.
    pub robot: String,
    /// An absolute path or a name that reads the original again.
    pub source: String,
    /// The verdict.
    pub status: Verdict,
    /// Why it is unchanged or failed, or why its hardware is.
    pub reason: Option<String>,
    /// The goal's figure for all three robots.
    pub goal: Option<GoalFigures>,
    /// The 95% interval of the result's gain in that figure over the original, with better positive.
    pub gain_percent_ci95: Option<[f64; 2]>,
    /// The same of the retuned original: the controller's own gain.
    pub controller_gain_percent_ci95: Option<[f64; 2]>,
    /// The result against the retuned original; `[0, 0]` if no hardware changed.
    pub hardware_gain_percent_ci95: Option<[f64; 2]>,
    /// Every change, hardware first.
    pub changes: Vec<Change>,
    /// The exported URDF. Its profile lies beside it.
    pub file: Option<String>,
    /// The original's hardware with its tuned controller.
    pub retuned_file: Option<String>,
    /// The result as a MuJoCo scene.
    pub scene: Option<String>,
    /// The result's policy, as ONNX.
    pub policy: Option<String>,
    /// The model that verified it; `None` for the one that the run was given.
    pub model: Option<String>,
    /// Meshes that the exported file still names, although their links have changed size.
    pub stale_meshes: Vec<String>,
    /// By how much each of those must change.
    pub mesh_changes: Vec<StaleMesh>,
    /// The profile that the original was read with, and what it overrides.
    pub profile: Option<String>,
    /// What else the reader should know: where the motors' figures come from, and the like.
    pub notes: Vec<String>,
    /// The [`Study`](crate::Study).
    pub study: Option<String>,
    /// The original's mean return.
    pub original_return: Option<f64>,
    /// The exported robot's mean return on the same episodes.
    #[serde(rename = "return")]
    pub mean_return: Option<f64>,
    /// The 95% interval of the paired gain in return; `[0, 0]` if unchanged.
    pub gain_ci95: Option<[f64; 2]>,
    /// The original's mass, without the payload.
    pub original_mass_kg: Option<f64>,
    /// The exported robot's.
    pub mass_kg: Option<f64>,
    /// Falls, tracking error, power and motor loads of the original.
    pub original_rollouts: Option<Summary>,
    /// The same of the retuned original.
    pub retuned_rollouts: Option<Summary>,
    /// The same of the exported robot.
    pub rollouts: Option<Summary>,
    /// What the exported robot asks of its motors.
    pub motor_loads: Vec<MotorLoad>,
    /// How long the original, the retuned original and the result walk on the battery that was named.
    pub battery_minutes: Option<[f64; 3]>,
    /// On uneven ground, the steepest slope that each of the three passes in 90% of episodes.
    pub steepest_slope_deg: Option<[f64; 3]>,
    /// The same of the highest step.
    pub highest_step_m: Option<[f64; 3]>,
    /// The one forward command of every episode, for the goal of speed.
    pub command_mps: Option<f32>,
    /// The gain in return of the search through the critic alone, before rollouts refined it.
    pub search_gain: Option<f64>,
    /// What the search made of each random start.
    pub random_starts: Vec<Lift>,
}

impl RobotResult {
    /// The name of the list in the folder.
    pub const FILE: &str = "results.json";

    /// A robot that failed.
    pub fn failed(robot: &str, reason: &str) -> Self {
        Self { robot: robot.to_owned(), source: robot.to_owned(), reason: Some(reason.to_owned()), ..Self::default() }
    }

    /// Each figure that was measured, with its value for the original, the retuned original and the exported robot.
    pub fn figures(&self) -> Vec<(&'static str, [f64; 3])> {
        let (Some(original), Some(result)) = (&self.original_rollouts, &self.rollouts) else { return Vec::new() };
        let all = [original, self.retuned_rollouts.as_ref().unwrap_or(original), result];
        let each = |figure: fn(&Summary) -> f64| Some(all.map(figure));
        // Version 1 measured neither heat nor speed.
        let newer = |figure| each(figure).filter(|_| original.electrical_power_w > 0.0);
        let figures = [
            ("walking score", each(|it| it.mean_return)),
            ("electrical power, W", newer(|it| it.electrical_power_w)),
            ("of it motor heat, W", newer(|it| it.heat_w)),
            ("mechanical power, W", each(|it| it.power_w)),
            ("on the battery, min", self.battery_minutes),
            ("cost of transport", each(|it| it.cost_of_transport.unwrap_or(0.0)).filter(|it| !it.contains(&0.0))),
            ("speed reached, m/s", newer(|it| it.speed_mps)),
            ("tracking error, m/s", each(|it| it.tracking_error_mps)),
            ("falls, %", each(|it| 100.0 * it.fall_rate)),
            ("steepest slope passed, °", self.steepest_slope_deg),
            ("highest step passed, cm", self.highest_step_m.map(|heights_m| heights_m.map(|it| 100.0 * it))),
            ("mass, kg", self.original_mass_kg.zip(self.mass_kg).map(|(before, after)| [before, before, after])),
        ];
        figures.into_iter().filter_map(|(name, values)| Some((name, values?))).collect()
    }

    /// The changes that need a workshop.
    pub fn hardware_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.hardware)
    }
}

/// The torque of the hardest worked of some like joints, beside what their motor can give.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MotorLoad {
    /// The joints, in words.
    pub part: String,
    /// Their names in the file.
    pub names: Vec<String>,
    /// The motor, with how far its figures can be trusted.
    pub motor: String,
    /// The largest torque.
    pub peak_torque_nm: f64,
    /// The joints' limit on that.
    pub most_torque_nm: f64,
    /// The RMS torque.
    pub rms_torque_nm: f64,
    /// The motor's limit on that.
    pub rated_torque_nm: f64,
}

/// The figure that a run set out to improve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GoalFigures {
    /// The goal.
    pub name: Goal,
    /// The unit of the three figures.
    pub unit: String,
    /// The robot as given.
    pub original: f64,
    /// Its hardware with a tuned controller.
    pub retuned: f64,
    /// The exported robot.
    pub redesign: f64,
}

impl GoalFigures {
    /// From the rollouts of the original, the retuned original and the result. With a battery, energy is its runtime.
    pub fn new(name: Goal, rollouts: [&Summary; 3], battery_minutes: Option<[f64; 3]>) -> Self {
        let (unit, [original, retuned, redesign]) = match (name, battery_minutes) {
            (Goal::Walking, _) => ("return", rollouts.map(|it| it.mean_return)),
            (Goal::Energy, Some(minutes)) => ("min", minutes),
            (Goal::Energy, None) => ("W", rollouts.map(|it| it.electrical_power_w)),
            (Goal::Speed, _) => ("m/s", rollouts.map(|it| it.speed_mps)),
        };
        Self { name, unit: unit.into(), original, retuned, redesign }
    }
}
