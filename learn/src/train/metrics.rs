//! What one iteration measured: a row of `metrics.jsonl`.

use std::collections::BTreeMap;

use bodyshop_engine::{EnvStatistics, GroundSums, PHYSICS_STEP_S, RewardTerms, SUBSTEPS};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Sums over the environments of one robot. They are all floats, so that ranks can average them as one slice.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RobotSums {
    pub steps: f32,
    pub reward: f32,
    pub tracking_error_mps: f32,
    pub standing_error_mps: f32,
    pub episodes: f32,
    pub finished_return: f32,
    pub falls: f32,
    pub poisoned: f32,
    pub terms: RewardTerms,
    pub ground: GroundSums,
}

impl RobotSums {
    pub fn of(env: &EnvStatistics, ground: Option<&GroundSums>) -> Self {
        Self {
            steps: env.steps as f32,
            reward: env.reward,
            tracking_error_mps: env.tracking_error_mps,
            standing_error_mps: env.standing_error_mps,
            episodes: env.episodes as f32,
            finished_return: env.episode_returns,
            falls: env.falls as f32,
            poisoned: env.poisoned as f32,
            terms: env.terms,
            ground: ground.copied().unwrap_or(GroundSums::zeroed()),
        }
    }

    pub fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut total = [Self::zeroed()];
        for part in parts {
            let sums = bytemuck::cast_slice_mut::<_, f32>(&mut total).iter_mut();
            sums.zip(bytemuck::cast_slice::<_, f32>(&[part])).for_each(|(sum, value)| *sum += value);
        }
        total[0]
    }

    /// The reward as a share of what tracking alone would have earned.
    pub fn kept_reward(&self) -> f64 {
        let step_s = f64::from(PHYSICS_STEP_S) * f64::from(SUBSTEPS);
        f64::from(self.reward) / (step_s * f64::from(self.terms.tracking_xy + self.terms.tracking_yaw))
    }

    pub fn scores(&self, level: f32, ground: Option<[f64; 3]>) -> Scores {
        let per_episode = |sum: f32| (self.episodes > 0.0).then(|| sum / self.episodes);
        let steps = self.steps.max(1.0);
        Scores {
            episode_return: per_episode(self.finished_return),
            fall_rate: per_episode(self.falls),
            step_reward: self.reward / steps,
            tracking_error_mps: self.tracking_error_mps / steps,
            standing_error_mps: self.standing_error_mps / steps,
            level,
            ground,
        }
    }
}

/// How one robot, or all together, did while exploring at the current level.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The mean return of the episodes that ended, if any did.
    #[serde(rename = "return")]
    pub episode_return: Option<f32>,
    /// The share of those episodes that ended in a fall.
    pub fall_rate: Option<f32>,
    /// The mean reward of a step.
    pub step_reward: f32,
    /// The mean velocity error.
    pub tracking_error_mps: f32,
    /// What standing still would have scored.
    pub standing_error_mps: f32,
    /// The curriculum level.
    pub level: f32,
    /// On uneven ground, the slope in degrees, and the roughness and the steps in metres, that the curriculum is at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground: Option<[f64; 3]>,
}

/// One iteration.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// Its number, from 1.
    pub iteration: u64,
    /// Control steps so far.
    pub steps: u64,
    /// Its own rate.
    pub steps_per_second: f64,
    /// Its duration.
    pub iteration_seconds: f64,
    /// The part spent collecting experience.
    pub rollout_seconds: f64,
    /// The part spent exchanging gradients with other ranks.
    pub all_reduce_seconds: f64,
    /// All robots together.
    #[serde(flatten)]
    pub scores: Scores,
    /// The clipped surrogate loss.
    pub policy_loss: f32,
    /// The critic's squared error.
    pub value_loss: f32,
    /// The mean divergence from the rollout's policy during the update.
    pub kl: f32,
    /// The geometric mean of the actions' standard deviations, unless the policy is frozen.
    pub action_deviation: Option<f32>,
    /// The policy's learning rate.
    pub policy_rate: f64,
    /// Environments that were reset because their state was no longer finite.
    pub poisoned: f32,
    /// The mean of each term of the reward.
    pub reward_terms: BTreeMap<String, f32>,
    /// Each robot on its own.
    pub robots: BTreeMap<String, Scores>,
}
