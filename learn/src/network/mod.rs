//! The URMA policy and the direct-design critic.
//!
//! Each joint or foot is a token. Its description chooses weights over channels, its state gives a value vector,
//! and the outer products are summed over tokens, so neither their number nor their order matters.

mod bodies;
mod critic;
mod encoder;
mod features;
pub mod gait;
mod layers;
mod parameters;
mod policy;
mod shape;
mod shares;
mod steering;
mod step;

pub use bodies::{Bodies, Scaling};
pub use critic::{CriticNet, HEADS};
pub(crate) use features::LARGEST_FEATURE;
pub use features::{FeatureMap, Samples};
pub use parameters::{ParameterLayout, Weights};
pub use policy::{Actions, PolicyNet, Prepared};
pub use shape::{NetworkShape, Preset};
pub use shares::channel_shares;
pub use steering::{joint_terms, steer};
pub(crate) use step::FusedStep;
