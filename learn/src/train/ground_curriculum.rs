//! How hard each robot's ground is. Slopes, roughness and steps each have a level, which only episodes on them move.

use bodyshop_engine::GroundSums;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::progress::ERROR_SMOOTHING;

/// A level rises this many times as fast as a robot's other level, less what its falls take back.
const PACE: f64 = 2.0;
/// An episode keeps the level that it began with, so a level that moved in fewer episodes than this would swing.
const LEAST_EPISODES: f64 = 5.0;
/// Falls in each whole episode's worth of steps that cancel the rise.
const BALANCING_FALLS: f64 = 0.6;

/// One robot's progress on slopes, roughness and steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroundProgress {
    /// The share of its full size that each has.
    pub levels: [f32; 3],
    /// The recent tracking error and standing error on each.
    errors_mps: [[f32; 2]; 3],
}

impl GroundProgress {
    /// Starts at the sizes that the robot has mastered, or at the curriculum's start.
    pub(super) fn new(settings: &Settings, mastered: [f64; 3]) -> Self {
        let sizes = settings.task.terrain.sizes();
        let level = |at: usize| (mastered[at] / sizes[at].max(1e-9)).clamp(settings.curriculum.start, 1.0) as f32;
        Self { levels: std::array::from_fn(level), errors_mps: [[0.0; 2]; 3] }
    }

    /// The slope in degrees, and the roughness and the steps in metres, that it has reached.
    pub fn sizes(&self, settings: &Settings) -> [f64; 3] {
        let sizes = settings.task.terrain.sizes();
        std::array::from_fn(|at| sizes[at] * f64::from(self.levels[at]))
    }

    /// Counts an iteration in which the robot's other level could have risen by `rise`.
    pub(super) fn advance(&mut self, settings: &Settings, rise: f64, sums: &GroundSums) {
        let episode_steps = f64::from(settings.task.episode_steps);
        let pace = (PACE * rise).min(settings.ppo.rollout_steps as f64 / (LEAST_EPISODES * episode_steps));
        for at in (0..self.levels.len()).filter(|&at| sums.steps[at] > 0.0) {
            let now = [sums.tracking_error_mps[at], sums.standing_error_mps[at]];
            for (recent, now) in self.errors_mps[at].iter_mut().zip(now) {
                *recent += ERROR_SMOOTHING * (now / sums.steps[at] - *recent);
            }
            let [tracking, standing] = self.errors_mps[at].map(f64::from);
            let keeps_up = f64::from(tracking < settings.curriculum.rise_below * standing);
            let lags = f64::from(tracking > settings.curriculum.fall_above * standing);
            // Falls are too rare to judge in one iteration, so each takes a fixed amount off.
            let falls = f64::from(sums.falls[at] / sums.steps[at]) * episode_steps;
            let change = pace * (keeps_up - lags - falls / BALANCING_FALLS);
            self.levels[at] = (f64::from(self.levels[at]) + change).clamp(0.0, 1.0) as f32;
        }
    }
}
