//! The design space of a legged robot, the map Φ from a design to a robot, and the searches over it.

mod descriptions;
mod traits;

pub use descriptions::{Descriptions, FOOT_FEATURES, GENERAL_FEATURES, JOINT_FEATURES};
pub use traits::{BoxError, Critic, Episode, Evaluator, Trial};
