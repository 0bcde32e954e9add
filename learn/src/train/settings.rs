//! Everything that shapes a training run.

use bodyshop_design::Constraints;
use bodyshop_engine::TaskSettings;
use bodyshop_engine::gpu::Tier;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::LearnError;
use crate::network::Preset;

/// The settings of a run. A TOML file may give any part of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Control steps to train for, over all environments and ranks.
    pub steps: u64,
    /// Environments on each rank. Every robot gets the same number, rounded up to share evenly into minibatches.
    pub envs: usize,
    /// Seeds the weights, designs and episodes.
    pub seed: u64,
    /// The size of the networks.
    pub network: Preset,
    /// The optimiser.
    pub ppo: Ppo,
    /// How the task hardens.
    pub curriculum: CurriculumSettings,
    /// The designs that robots are drawn as.
    pub designs: DesignMix,
    /// Commands, noise, disturbances and reward weights.
    pub task: TaskSettings,
}

/// Proximal policy optimisation. Rates and targets go from the start to the end of the schedule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ppo {
    /// Steps of each environment between updates.
    pub rollout_steps: usize,
    /// The policy's passes over each rollout; 0 freezes it.
    pub policy_epochs: u64,
    /// The critic's passes over each rollout.
    pub critic_epochs: u64,
    /// Updates in each pass.
    pub minibatches: usize,
    /// The discount, γ.
    pub discount: f64,
    /// The λ of generalised advantage estimation.
    pub advantage_decay: f64,
    /// How far the likelihood ratio may move from 1.
    pub clip: f64,
    /// The weight of the entropy, summed over joints, at curriculum levels 0 and 1.
    pub entropy: [f64; 2],
    /// A joint that explores with less deviation than this is drawn back up. Once exploration has died down, every small
    /// step spends the whole divergence and the policy stops learning; an entropy that prevents that on six joints
    /// drowns thirty in noise.
    #[serde(default)]
    pub least_deviation: [f64; 2],
    /// The weight at level 1 of the mean action's squared change, summed over joints. The reward asks for the same,
    /// but through noisy advantages, and not at all once it has fallen to zero.
    pub smoothing: f64,
    /// What a fall costs at level 1, beyond the rewards that it ends. The discount looks only two seconds ahead, and
    /// would hide that a fall loses the rest of a long episode.
    pub fall_penalty: f64,
    /// The longest gradient of each network.
    pub gradient_norm: f64,
    /// The divergence of one iteration that the policy's learning rate is steered to.
    pub kl_target: [f64; 2],
    /// The critic's learning rate.
    pub critic_rate: [f64; 2],
}

/// Each robot's level rises while it tracks its commands, and falls back when it stops.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CurriculumSettings {
    /// The level at the start, and the least.
    pub start: f64,
    /// The share of the schedule that a rise from 0 to 1 takes.
    pub rise_share: f64,
    /// The level rises while the tracking error is below this share of the standing error.
    pub rise_below: f64,
    /// It falls while the error is above this share.
    pub fall_above: f64,
    /// It waits while the penalties leave less than this share of the tracking reward. Rewards stop at zero, and
    /// steps down there teach nothing.
    pub least_kept_reward: f64,
}

/// The design spaces that training draws from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DesignMix {
    /// The share of designs from the paper's space, where mass, size and motors are free.
    pub paper_share: f64,
    /// The share whose motors range over the built-in table.
    #[serde(default)]
    pub motor_share: f64,
    /// What all but the paper's obey.
    pub constraints: Constraints,
    /// The share of designs that are uniform within the level. The others are shrunk towards the original.
    pub uniform_share: f64,
    /// The share of each coordinate's range that designs reach at level 1.
    #[serde(default = "one")]
    pub range: f64,
    /// At level 1, half of the designs have a gait clock that is up to this factor slower or faster.
    #[serde(default = "one")]
    pub clock_factor: f64,
    /// A quarter have gains that are up to this factor stiffer or softer.
    #[serde(default = "one")]
    pub gain_factor: f64,
    /// A quarter carry up to this share of their own mass, besides the task's payload.
    #[serde(default)]
    pub payload_share: f64,
    /// The share whose joints are servos as MuJoCo models write them: stiffer or softer, damped, and with dry friction.
    #[serde(default)]
    pub servo_share: f64,
}

fn one() -> f64 {
    1.0
}

impl DesignMix {
    /// Designs that obey these constraints, half of them uniform, and no other variation.
    pub fn within(constraints: Constraints) -> Self {
        Self {
            paper_share: 0.0,
            motor_share: 0.0,
            constraints,
            uniform_share: 0.5,
            range: 1.0,
            clock_factor: 1.0,
            gain_factor: 1.0,
            payload_share: 0.0,
            servo_share: 0.0,
        }
    }
}

/// A value with the keys of a TOML table put in the place of its own.
pub fn overlaid<T: Serialize + DeserializeOwned>(base: &T, changes: toml::Table) -> Result<T, String> {
    fn overlay(base: &mut toml::Table, changes: toml::Table) {
        for (key, change) in changes {
            match (base.get_mut(&key), change) {
                (Some(toml::Value::Table(inner)), toml::Value::Table(changes)) => overlay(inner, changes),
                (_, change) => drop(base.insert(key, change)),
            }
        }
    }
    let mut table = toml::Table::try_from(base).map_err(|problem| problem.to_string())?;
    overlay(&mut table, changes);
    table.try_into().map_err(|problem: toml::de::Error| problem.to_string().trim().replace('\n', " "))
}

impl Settings {
    /// Settings that suit the networks' [processor](crate::Compute::tier) and a number of robots.
    pub fn suited_to(tier: Tier, robots: usize) -> Self {
        let (network, envs, steps_each, most_steps) = match tier {
            Tier::Cpu => (Preset::Small, 1024, 30_000_000, 300_000_000),
            Tier::Integrated => (Preset::Small, 4096, 60_000_000, 600_000_000),
            Tier::Discrete => (Preset::Wide, 16_384, 300_000_000, 4_000_000_000),
        };
        Self {
            steps: most_steps.min(steps_each * (robots as f64).sqrt().round() as u64),
            envs: usize::max(envs, 16 * robots),
            seed: 0,
            network,
            ppo: Ppo {
                rollout_steps: 24,
                policy_epochs: 2,
                critic_epochs: if tier == Tier::Discrete { 2 } else { 1 },
                minibatches: 8,
                discount: 0.99,
                advantage_decay: 0.95,
                clip: 0.2,
                entropy: [0.004, 0.002],
                least_deviation: [0.3, 0.1],
                smoothing: 0.01,
                fall_penalty: 3.0,
                gradient_norm: 1.0,
                kl_target: [0.03, 0.008],
                critic_rate: [1e-3, 1e-4],
            },
            curriculum: CurriculumSettings {
                start: 0.02,
                rise_share: 0.4,
                rise_below: 0.5,
                fall_above: 0.65,
                least_kept_reward: 0.5,
            },
            designs: DesignMix {
                paper_share: 0.2,
                uniform_share: 0.2,
                clock_factor: 1.4,
                ..DesignMix::within(Constraints::default())
            },
            task: TaskSettings::default(),
        }
    }

    /// These settings with the keys of a TOML table put in their place.
    pub fn overlaid(&self, changes: toml::Table) -> Result<Self, String> {
        overlaid(self, changes)
    }

    /// Environments for each of `robots` robots.
    pub fn envs_each(&self, robots: usize) -> usize {
        // The engine steps environments of one robot in groups of at least 16, whether or not they are all used.
        self.envs.div_ceil(robots).next_multiple_of(16).next_multiple_of(self.ppo.minibatches)
    }

    /// The steps of one iteration on one rank.
    pub fn iteration_steps(&self, robots: usize) -> usize {
        robots * self.envs_each(robots) * self.ppo.rollout_steps
    }

    /// Refuses values that cannot train.
    pub fn check(&self) -> Result<(), LearnError> {
        let Self { ppo, curriculum, .. } = self;
        let ranges: [(&str, &[f64], f64, f64); 30] = [
            ("steps", &[self.steps as f64], 1.0, 1e15),
            ("envs", &[self.envs as f64], 1.0, 4e6),
            ("seed", &[self.seed as f64], 0.0, 9e18),
            ("ppo.rollout_steps", &[ppo.rollout_steps as f64], 1.0, 512.0),
            ("ppo.policy_epochs", &[ppo.policy_epochs as f64], 0.0, 100.0),
            ("ppo.critic_epochs", &[ppo.critic_epochs as f64], 1.0, 100.0),
            ("ppo.minibatches", &[ppo.minibatches as f64], 1.0, 1024.0),
            ("ppo.discount", &[ppo.discount], 0.0, 1.0),
            ("ppo.advantage_decay", &[ppo.advantage_decay], 0.0, 1.0),
            ("ppo.clip", &[ppo.clip], 1e-3, 1.0),
            ("ppo.entropy", &ppo.entropy, 0.0, 1.0),
            ("ppo.least_deviation", &ppo.least_deviation, 0.0, 2.0),
            ("ppo.smoothing", &[ppo.smoothing], 0.0, 10.0),
            ("ppo.fall_penalty", &[ppo.fall_penalty], 0.0, 100.0),
            ("ppo.gradient_norm", &[ppo.gradient_norm], 1e-3, 1e6),
            ("ppo.kl_target", &ppo.kl_target, 1e-5, 1.0),
            ("ppo.critic_rate", &ppo.critic_rate, 0.0, 0.1),
            ("curriculum.start", &[curriculum.start], 0.0, 1.0),
            ("curriculum.rise_share", &[curriculum.rise_share], 1e-3, 100.0),
            ("curriculum.rise_below", &[curriculum.rise_below], 0.0, curriculum.fall_above),
            ("curriculum.fall_above", &[curriculum.fall_above], 0.0, 100.0),
            ("curriculum.least_kept_reward", &[curriculum.least_kept_reward], 0.0, 1.0),
            ("designs.uniform_share", &[self.designs.uniform_share], 0.0, 1.0),
            ("designs.range", &[self.designs.range], 0.0, 1.0),
            ("designs.clock_factor", &[self.designs.clock_factor], 1.0, 4.0),
            ("designs.gain_factor", &[self.designs.gain_factor], 1.0, 10.0),
            ("designs.payload_share", &[self.designs.payload_share], 0.0, 10.0),
            ("designs.paper_share", &[self.designs.paper_share], 0.0, 1.0),
            ("designs.motor_share", &[self.designs.motor_share], 0.0, 1.0 - self.designs.paper_share),
            ("designs.servo_share", &[self.designs.servo_share], 0.0, 1.0),
        ];
        for (name, values, least, most) in ranges {
            if let Some(value) = values.iter().find(|value| !(least..=most).contains(*value)) {
                return Err(LearnError::BadInput(format!(
                    "the setting `{name}` is {value}; give a value from {least} to {most}"
                )));
            }
        }
        Ok(self.task.check()?)
    }
}
