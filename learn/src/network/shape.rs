//! The sizes of the networks.

mod footprint;

use std::ops::Range;

use bodyshop_design::{GENERAL_FEATURES, JOINT_FEATURES};
use serde::{Deserialize, Serialize};

use super::features::TIMING;

/// A named size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// The default on a software adapter.
    Small,
    /// The default on a GPU.
    Wide,
    /// The networks of the paper.
    Paper,
}

/// The widths of one token encoder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct EncoderShape {
    /// The hidden layer that leads to the channel logits.
    pub hidden: usize,
    /// Channels that a token is shared out over.
    pub channels: usize,
    /// The width of its value vector.
    pub values: usize,
}

/// Every width of a policy and its critic.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetworkShape {
    /// The size that these widths spell out.
    pub preset: Preset,
    /// The policy's joint encoder.
    pub policy_joints: EncoderShape,
    /// The hidden layers of the policy's core.
    pub core: Vec<usize>,
    /// The critic's joint encoder.
    pub critic_joints: EncoderShape,
    /// The critic's foot encoder.
    pub critic_feet: EncoderShape,
    /// The hidden layers of each of the critic's heads.
    pub head: Vec<usize>,
    /// Both networks also read the time scale and the gait clock's scale, and the critic also values energy. The
    /// paper's networks, and those of format version 1, do not.
    #[serde(default)]
    pub extended: bool,
    /// The critic also reads the ground around the robot. Training on uneven ground adds that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sees_ground: bool,
}

impl Preset {
    /// The widths of this size.
    pub fn shape(self) -> NetworkShape {
        let encoder = |hidden, channels, values| EncoderShape { hidden, channels, values };
        let compact = |channels: usize, width: usize| NetworkShape {
            preset: self,
            policy_joints: encoder(64, channels, 8),
            core: vec![width, width / 2],
            critic_joints: encoder(64, channels / 2, 16),
            critic_feet: encoder(32, 4, 8),
            head: vec![width / 2, width / 4],
            extended: true,
            sees_ground: false,
        };
        match self {
            Self::Small => compact(32, 256),
            Self::Wide => compact(64, 512),
            Self::Paper => NetworkShape {
                preset: self,
                policy_joints: encoder(256, 256, 4),
                core: vec![512, 256, 256, 256],
                critic_joints: encoder(64, 64, 32),
                critic_feet: encoder(32, 32, 32),
                head: vec![512, 256, 128, 128, 128],
                extended: false,
                sees_ground: false,
            },
        }
    }
}

impl NetworkShape {
    /// The same inputs and values, with the widths of a preset.
    pub(crate) fn sized(&self, preset: Preset) -> Self {
        Self { extended: self.extended, sees_ground: self.sees_ground, ..preset.shape() }
    }

    /// The paper's networks normalise their weights, and their channel logits read the state as well, so they are
    /// computed for every sample instead of once for each design.
    pub(crate) fn is_paper(&self) -> bool {
        self.preset == Preset::Paper
    }

    /// The columns of an observation that only extended networks read.
    pub(crate) fn timing(&self) -> Option<Range<usize>> {
        self.extended.then_some(TIMING)
    }

    /// How many of a joint's description values are read.
    pub(crate) fn joint_features(&self) -> usize {
        if self.is_paper() { 30 } else { JOINT_FEATURES }
    }

    /// How many of the whole robot's description values are read.
    pub(crate) fn general_features(&self) -> usize {
        if self.is_paper() { 14 } else { GENERAL_FEATURES }
    }
}
