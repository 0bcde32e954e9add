//! How far a run has come: its counters, learning rate, and each robot's curriculum.

use bodyshop_engine::{EngineError, Environments};
use serde::{Deserialize, Serialize};

use super::metrics::RobotSums;
use super::{GroundProgress, Settings};

/// A shorter run has nothing to gain from annealing, and uses the start of this schedule.
pub(super) const SHORTEST_SCHEDULE_STEPS: u64 = 4_000_000;
const FIRST_POLICY_RATE: f64 = 1e-3;
const POLICY_RATE_RANGE: [f64; 2] = [1e-5, 1.5e-3];
/// The share of the running tracking error that one iteration replaces.
pub(super) const ERROR_SMOOTHING: f32 = 0.2;

/// The state of a run that is neither weights nor environments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Finished iterations.
    pub iteration: u64,
    /// Control steps over all environments and ranks.
    pub steps: u64,
    /// The steps over which rates anneal. It is fixed when the run starts, and further steps keep the final rates.
    pub schedule_steps: u64,
    /// The policy's learning rate.
    pub policy_rate: f64,
    /// Each robot's curriculum level.
    pub levels: Vec<f32>,
    /// Each robot's recent tracking error and standing error.
    pub errors_mps: Vec<[f32; 2]>,
    /// How hard each robot's ground is; empty on flat ground.
    #[serde(default)]
    pub grounds: Vec<GroundProgress>,
}

impl Progress {
    pub(super) fn new(settings: &Settings, levels: Vec<f32>, grounds: Vec<GroundProgress>, pretrained: bool) -> Self {
        Self {
            iteration: 0,
            steps: 0,
            schedule_steps: settings.steps.max(SHORTEST_SCHEDULE_STEPS),
            // Adam's first steps are all full-sized, which would undo a trained policy.
            policy_rate: FIRST_POLICY_RATE * if pretrained { 0.05 } else { 1.0 },
            errors_mps: vec![[0.0; 2]; levels.len()],
            levels,
            grounds,
        }
    }

    /// Hands every level to environments that the robots share equally.
    pub(super) fn set_levels(&self, environments: &mut Environments) -> Result<(), EngineError> {
        if let Some(envs_each) = environments.envs().checked_div(self.grounds.len()) {
            let levels = self.grounds.iter().flat_map(|ground| std::iter::repeat_n(ground.levels, envs_each));
            environments.set_ground_levels(&levels.collect::<Vec<_>>())?;
        }
        environments.set_levels(&self.levels)
    }

    /// A scheduled value, now.
    pub(super) fn scheduled(&self, [first, last]: [f64; 2]) -> f64 {
        first + (last - first) * (self.steps as f64 / self.schedule_steps as f64).min(1.0)
    }

    /// A robot's recent tracking error as a share of what standing still would score.
    pub fn error_share(&self, robot: usize) -> f32 {
        let [tracking, standing] = self.errors_mps[robot];
        if standing > 0.0 { tracking / standing } else { 1.0 }
    }

    /// Counts an iteration of `steps` steps that moved the policy by `divergence`.
    pub(super) fn advance(&mut self, settings: &Settings, steps: u64, divergence: f32, robots: &[RobotSums]) {
        // The divergence grows about as the square of the rate; a quarter power corrects half of the miss.
        let correction = (self.scheduled(settings.ppo.kl_target) / f64::from(divergence).max(1e-9)).powf(0.25);
        self.policy_rate =
            (self.policy_rate * correction.clamp(0.6, 1.2)).clamp(POLICY_RATE_RANGE[0], POLICY_RATE_RANGE[1]);
        let curriculum = &settings.curriculum;
        let rise = steps as f64 / (self.schedule_steps as f64 * curriculum.rise_share);
        for (robot, sums) in robots.iter().enumerate() {
            for (recent, now) in
                self.errors_mps[robot].iter_mut().zip([sums.tracking_error_mps, sums.standing_error_mps])
            {
                *recent += ERROR_SMOOTHING * (now / sums.steps.max(1.0) - *recent);
            }
            let change = match f64::from(self.error_share(robot)) {
                share if share < curriculum.rise_below && sums.kept_reward() >= curriculum.least_kept_reward => rise,
                share if share > curriculum.fall_above => -rise,
                _ => 0.0,
            };
            self.levels[robot] = (f64::from(self.levels[robot]) + change).clamp(curriculum.start, 1.0) as f32;
        }
        for (ground, sums) in self.grounds.iter_mut().zip(robots) {
            ground.advance(settings, rise, &sums.ground);
        }
        self.iteration += 1;
        self.steps += steps;
    }
}
