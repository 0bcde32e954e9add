//! Everything about the task that a user can change.

use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{Disturbances, Noise, RewardTerms, Rules};
use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use crate::EngineError;

/// The task's settings. The default is the task that the shipped model was trained on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TaskSettings {
    /// The time limit in control steps.
    pub episode_steps: u32,
    /// Whether an environment goes idle after its first episode, as evaluation wants.
    pub single_episode: bool,
    /// The share of its standing height below which a robot has fallen.
    pub fall_height: f32,
    /// The tilt past which it has fallen.
    pub fall_tilt_rad: f32,
    /// The period of the gait clock.
    pub clock_period_s: f32,
    /// The largest command for any robot, in m/s and rad/s.
    pub command_limit: f32,
    /// The largest command per metre of the robot's size.
    pub command_per_size: f32,
    /// The chance of a new command in each step.
    pub command_probability: f32,
    /// The share of commands that are all zero.
    pub standing_share: f32,
    /// The squared error at which a tracking term falls to 1/e.
    pub tracking_width: f32,
    /// The air time asked of a foot, per metre of the robot's size.
    pub air_time_per_size_s: f32,
    /// The weight of each reward term.
    pub weights: RewardTerms,
    /// Noise on the policy's observations.
    pub noise: Noise,
    /// Pushes, delays, and changes to the world and the start.
    pub disturbances: Disturbances,
}

impl Default for TaskSettings {
    fn default() -> Self {
        Self {
            episode_steps: 1000,
            single_episode: false,
            fall_height: 0.4,
            fall_tilt_rad: 1.2,
            clock_period_s: 0.5,
            command_limit: 1.0,
            command_per_size: 2.0,
            command_probability: 0.002,
            standing_share: 0.04,
            tracking_width: 0.25,
            air_time_per_size_s: 0.4,
            weights: RewardTerms::default(),
            noise: Noise::default(),
            disturbances: Disturbances::default(),
        }
    }
}

impl TaskSettings {
    /// The default task without noise or disturbances.
    pub fn calm() -> Self {
        Self { noise: Noise::zeroed(), disturbances: Disturbances::zeroed(), ..Self::default() }
    }

    /// Refuses, by name, a setting that would make the task meaningless.
    pub fn check(&self) -> Result<(), EngineError> {
        let d = &self.disturbances;
        let shares = [
            ("fall_height", self.fall_height),
            ("command_probability", self.command_probability),
            ("standing_share", self.standing_share),
            ("disturbances.push_probability", d.push_probability),
            ("disturbances.action_delay", d.action_delay),
        ];
        let positive = [
            ("episode_steps", self.episode_steps as f32),
            ("fall_tilt_rad", self.fall_tilt_rad),
            ("clock_period_s", self.clock_period_s),
            ("tracking_width", self.tracking_width),
        ];
        let sizes = [
            ("command_limit", self.command_limit),
            ("command_per_size", self.command_per_size),
            ("air_time_per_size_s", self.air_time_per_size_s),
        ];
        require("", shares, 0.0, 1.0)?;
        require("", positive, 1e-3, 1e9)?;
        require("", sizes, 0.0, 1e3)?;
        // Friction must stay positive, and a contact's time constant must span two physics steps.
        require("disturbances.", [("friction", d.friction)], 0.0, 0.9)?;
        require("disturbances.", [("softness", d.softness)], 0.0, 0.5)?;
        require("disturbances.", floats_of(d), 0.0, 1e3)?;
        require("noise.", floats_of(&self.noise), 0.0, 1e3)?;
        require("weights.", floats_of(&self.weights), 0.0, 1e6)
    }

    /// The contents of the task kernel's uniform buffers, in the order of their bindings.
    pub(super) fn uniforms(&self) -> [Vec<u8>; 4] {
        let rules = Rules {
            episode_steps: self.episode_steps,
            single_episode: self.single_episode.into(),
            fall_height: self.fall_height,
            fall_tilt_cosine: self.fall_tilt_rad.min(std::f32::consts::PI).cos(),
            clock_period_s: self.clock_period_s,
            command_limit: self.command_limit,
            command_per_size: self.command_per_size,
            command_probability: self.command_probability,
            standing_share: self.standing_share,
            tracking_width: self.tracking_width,
            air_time_per_size_s: self.air_time_per_size_s,
        };
        use bytemuck::bytes_of;
        [bytes_of(&rules), bytes_of(&self.noise), bytes_of(&self.disturbances), bytes_of(&self.weights)].map(Vec::from)
    }
}

fn floats_of<R: Record>(record: &R) -> impl Iterator<Item = (&'static str, f32)> {
    let values: &[f32] = bytemuck::cast_slice(std::slice::from_ref(record));
    R::TYPE.fields().iter().map(|(name, _)| *name).zip(values.iter().copied())
}

fn require(
    section: &str,
    settings: impl IntoIterator<Item = (&'static str, f32)>,
    least: f32,
    most: f32,
) -> Result<(), EngineError> {
    match settings.into_iter().find(|(_, value)| !(least..=most).contains(value)) {
        Some((name, value)) => Err(EngineError::BadInput(format!(
            "the task setting `{section}{name}` is {value}; make it between {least} and {most}"
        ))),
        None => Ok(()),
    }
}
