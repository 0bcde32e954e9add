//! What a step hands to a learner.

use std::mem::offset_of;

use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{FootObservation, GeneralObservation, GroundObservation, JointObservation, Status};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Where each value lies in a row of observations. Values are in SI units and finite; padding is zero.
///
/// A row has the general values, whose offsets are the constants here, then for each foot `[contact, time down, time
/// up]`, then for each joint `[noisy angle from nominal, noisy velocity, last action, held flag, true angle from
/// nominal, true velocity]`. On uneven ground a [`GroundObservation`] ends it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObservationLayout {
    /// The most joints of any robot in the batch, and the length of a row of actions.
    pub max_joints: usize,
    /// The most feet of any robot in the batch.
    pub max_feet: usize,
    /// Whether the ground is uneven, so that a row has values for it.
    #[serde(default)]
    pub uneven: bool,
}

impl ObservationLayout {
    /// The trunk's angular velocity in its own frame, with noise (3).
    pub const NOISY_GYRO: usize = offset_of!(GeneralObservation, noisy_gyro_radps) / 4;
    /// The commanded forward, sideways and turning velocity (3).
    pub const COMMAND: usize = offset_of!(GeneralObservation, command) / 4;
    /// The sines, then the cosines, of the gait clock's two phases (4).
    pub const CLOCK: usize = offset_of!(GeneralObservation, clock) / 4;
    /// Gravity's direction in the trunk's frame, with noise (3).
    pub const NOISY_GRAVITY: usize = offset_of!(GeneralObservation, noisy_gravity) / 4;
    /// The true angular velocity (3).
    pub const GYRO: usize = offset_of!(GeneralObservation, gyro_radps) / 4;
    /// Gravity's true direction (3).
    pub const GRAVITY: usize = offset_of!(GeneralObservation, gravity) / 4;
    /// The IMU's velocity in the trunk's frame (3).
    pub const VELOCITY: usize = offset_of!(GeneralObservation, velocity_mps) / 4;
    /// The trunk's height over the design's standing height, minus 1.
    pub const HEIGHT: usize = offset_of!(GeneralObservation, height) / 4;
    /// The curriculum level.
    pub const LEVEL: usize = offset_of!(GeneralObservation, level) / 4;
    /// The episode's design slot.
    pub const SLOT: usize = offset_of!(GeneralObservation, slot) / 4;
    /// The logarithm of [`TaskSettings::time_scale`](crate::TaskSettings::time_scale).
    pub const LOG_TIME_SCALE: usize = offset_of!(GeneralObservation, log_time_scale) / 4;
    /// The logarithm of the robot's clock scale.
    pub const LOG_CLOCK_SCALE: usize = offset_of!(GeneralObservation, log_clock_scale) / 4;
    /// The step's electrical power over `M g √(g L)`, with the original's mass and size.
    pub const POWER: usize = offset_of!(GeneralObservation, power) / 4;
    /// Values for each foot.
    pub const FOOT_VALUES: usize = FootObservation::WORDS;
    /// Values for each joint.
    pub const JOINT_VALUES: usize = JointObservation::WORDS;
    /// Values for uneven ground.
    pub const GROUND_VALUES: usize = GroundObservation::WORDS;

    /// The layout on flat ground.
    pub fn flat(max_joints: usize, max_feet: usize) -> Self {
        Self { max_joints, max_feet, uneven: false }
    }

    /// Where the first foot's values start.
    pub fn feet_offset(&self) -> usize {
        GeneralObservation::WORDS
    }

    /// Where the first joint's values start.
    pub fn joints_offset(&self) -> usize {
        self.feet_offset() + Self::FOOT_VALUES * self.max_feet
    }

    /// Where the joints' values end, and any of the ground start.
    pub fn ground_offset(&self) -> usize {
        self.joints_offset() + Self::JOINT_VALUES * self.max_joints
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.ground_offset() + if self.uneven { Self::GROUND_VALUES } else { 0 }
    }
}

/// What one step gave one environment. Both are floats so that they can be a tensor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Outcome {
    /// The reward; 0 when the step began an episode.
    pub reward: f32,
    /// The number of a [`Status`].
    pub status: f32,
}

impl Outcome {
    /// Whether the step had this status.
    pub fn is(&self, status: Status) -> bool {
        self.status == f32::from(status as u8)
    }
}
