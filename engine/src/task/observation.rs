//! What a step hands to a learner.

use bodyshop_shaders::layout::{FOOT_VALUES, GENERAL_VALUES, JOINT_VALUES, Status};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Where each value lies in a row of observations. Values are in SI units and finite; padding is zero.
///
/// A row has the general values, whose offsets are the constants here, then for each foot `[contact, time down, time
/// up]`, then for each joint `[noisy angle from nominal, noisy velocity, last action, held flag, true angle from
/// nominal, true velocity]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObservationLayout {
    /// The most joints of any robot in the batch, and the length of a row of actions.
    pub max_joints: usize,
    /// The most feet of any robot in the batch.
    pub max_feet: usize,
}

impl ObservationLayout {
    /// The trunk's angular velocity in its own frame, with noise (3).
    pub const NOISY_GYRO: usize = 0;
    /// The commanded forward, sideways and turning velocity (3).
    pub const COMMAND: usize = 3;
    /// The sines, then the cosines, of the gait clock's two phases (4).
    pub const CLOCK: usize = 6;
    /// Gravity's direction in the trunk's frame, with noise (3).
    pub const NOISY_GRAVITY: usize = 10;
    /// The true angular velocity (3).
    pub const GYRO: usize = 13;
    /// Gravity's true direction (3).
    pub const GRAVITY: usize = 16;
    /// The IMU's velocity in the trunk's frame (3).
    pub const VELOCITY: usize = 19;
    /// The trunk's height over the design's standing height, minus 1.
    pub const HEIGHT: usize = 22;
    /// The curriculum level.
    pub const LEVEL: usize = 23;
    /// The episode's design slot. Three zeros follow it.
    pub const SLOT: usize = 24;
    /// Values for each foot.
    pub const FOOT_VALUES: usize = FOOT_VALUES;
    /// Values for each joint.
    pub const JOINT_VALUES: usize = JOINT_VALUES;

    /// Where the first foot's values start.
    pub fn feet_offset(&self) -> usize {
        GENERAL_VALUES
    }

    /// Where the first joint's values start.
    pub fn joints_offset(&self) -> usize {
        self.feet_offset() + FOOT_VALUES * self.max_feet
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.joints_offset() + JOINT_VALUES * self.max_joints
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
