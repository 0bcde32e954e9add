//! The goal of a task, which both the engine and the design search read.

use serde::{Deserialize, Serialize};

/// What a redesign is to improve.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// The task's return.
    #[default]
    Walking,
    /// Electrical power. With a `speed_mps`, every command is straight ahead at that speed.
    Energy,
    /// The highest speed that is held. Without a `speed_mps`, forward commands reach twice as far as usual.
    Speed,
}

impl Goal {
    /// Every goal.
    pub const ALL: [Self; 3] = [Self::Walking, Self::Energy, Self::Speed];

    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Walking => "walking",
            Self::Energy => "energy",
            Self::Speed => "speed",
        }
    }
}
