//! Everything about the task that a user can change.

use std::fmt;

use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{Disturbances, Noise, RewardTerms, SPRINT, TaskRules};
use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use crate::{EngineError, Goal, Terrain};

/// How a task's figures apply to robots of different sizes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    /// They are those of a Unitree Go2, and are scaled to each original's size, mass and motors.
    Scaled,
    /// They are the same for every robot, as in the paper.
    Absolute,
}

/// The task's settings. The default is the task that the shipped model was trained on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TaskSettings {
    /// What a redesign is to improve.
    pub goal: Goal,
    /// The load on the trunk.
    pub payload_kg: f64,
    /// The top forward command; without it, each robot's usual one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_mps: Option<f32>,
    /// The ground.
    #[serde(skip_serializing_if = "Terrain::is_flat")]
    pub terrain: Terrain,
    /// How the figures below apply to each robot.
    pub units: Units,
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
    /// The share that are straight ahead: at `speed_mps`, or else at once to twice the usual limit, motors permitting.
    pub sprint_share: f32,
    /// The squared error at which a tracking term falls to 1/e.
    pub tracking_width: f32,
    /// The share of each tracking term that falls in a straight line instead. Unlike the bell, it still guides a robot
    /// that is far too slow.
    pub linear_tracking: f32,
    /// The air time asked of a foot, per metre of the robot's size.
    pub air_time_per_size_s: f32,
    /// On uneven ground, the weight of a reward for feet that swing higher than its steps or stones. It teaches that
    /// much sooner than stumbling does.
    #[serde(skip_serializing_if = "is_zero")]
    pub high_step_weight: f32,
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
            goal: Goal::Walking,
            payload_kg: 0.0,
            speed_mps: None,
            terrain: Terrain::default(),
            units: Units::Scaled,
            episode_steps: 1000,
            single_episode: false,
            fall_height: 0.4,
            fall_tilt_rad: 1.2,
            clock_period_s: 0.5,
            command_limit: 1.0,
            command_per_size: 2.0,
            command_probability: 0.002,
            standing_share: 0.04,
            sprint_share: 0.0,
            tracking_width: 0.25,
            linear_tracking: 0.0,
            air_time_per_size_s: 0.4,
            high_step_weight: 0.0,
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

    /// The default task in absolute units, which is that of every model of format version 1.
    pub fn absolute() -> Self {
        Self { units: Units::Absolute, ..Self::default() }
    }

    /// The speed of every command, if all are straight ahead.
    pub fn cruise_mps(&self) -> Option<f32> {
        self.speed_mps.filter(|_| self.goal == Goal::Energy)
    }

    /// Whether random forward commands reach as far as sprints do.
    pub(super) fn is_hurried(&self) -> bool {
        self.speed_mps.is_some() || self.goal == Goal::Speed
    }

    /// Refuses, by name, a setting that would make the task meaningless.
    pub fn check(&self) -> Result<(), EngineError> {
        let d = &self.disturbances;
        let shares = [
            ("fall_height", self.fall_height),
            ("command_probability", self.command_probability),
            ("standing_share", self.standing_share),
            ("linear_tracking", self.linear_tracking),
            ("sprint_share", self.sprint_share),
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
            ("high_step_weight", self.high_step_weight),
        ];
        require("", [("payload_kg", self.payload_kg as f32)], 0.0, 1e4)?;
        require("", self.speed_mps.map(|speed| ("speed_mps", speed)), 0.01, 20.0)?;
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
        let rules = TaskRules {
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
            linear_tracking: self.linear_tracking,
            scaled: (self.units == Units::Scaled).into(),
            speed_mps: self.speed_mps.unwrap_or(0.0),
            hurried: self.is_hurried().into(),
            sprint_share: if self.cruise_mps().is_some() { 1.0 } else { self.sprint_share },
            high_step_weight: self.high_step_weight,
        };
        use bytemuck::bytes_of;
        [bytes_of(&rules), bytes_of(&self.noise), bytes_of(&self.disturbances), bytes_of(&self.weights)].map(Vec::from)
    }
}

impl fmt::Display for TaskSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "goal {}, ", self.goal.name())?;
        match (self.cruise_mps(), self.speed_mps) {
            (Some(speed), _) => write!(out, "straight ahead at {speed} m/s")?,
            (_, Some(speed)) => write!(out, "commands up to {speed} m/s")?,
            _ if self.is_hurried() => write!(out, "commands up to {} m/s", SPRINT * self.command_limit)?,
            _ => write!(out, "commands up to {} m/s", self.command_limit)?,
        }
        if self.speed_mps.is_none() {
            write!(out, " (less for small{} robots)", if self.units == Units::Scaled { " or slow" } else { "" })?;
        }
        match self.payload_kg {
            0.0 => write!(out, ", no payload")?,
            payload => write!(out, ", payload {payload} kg")?,
        }
        if !self.terrain.is_flat() {
            write!(out, ", terrain {}", self.terrain)?;
        }
        let Self { goal, payload_kg, speed_mps, terrain, units, command_limit, .. } = self.clone();
        let plain = *self == Self { goal, payload_kg, speed_mps, terrain, units, command_limit, ..Self::default() };
        let units = if units == Units::Absolute { ", in absolute units" } else { "" };
        write!(out, "{units}{}", if plain { "" } else { ", with other settings changed" })
    }
}

fn is_zero(value: &f32) -> bool {
    *value == 0.0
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
