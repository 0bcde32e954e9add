//! URMA networks and PPO for many robots at once.
//!
//! [`Compute`] joins the engine's device to burn's. A [`train::Trainer`] makes a [`Model`]. An [`Agent`] runs one:
//! it is the critic and the evaluator that design searches take, and a [`Driver`] steps its policy live.

mod adapt;
mod agent;
mod archive;
mod backend;
mod cluster;
pub mod codesign;
mod collective;
mod controller;
mod driver;
mod error;
mod evaluation;
mod model;
pub mod network;
mod onnx;
mod passing;
mod search;
mod seeds;
pub mod train;
mod widen;

pub use adapt::{AdaptProgress, Adaptation, Adapted, Budget, Limit};
pub use agent::{Agent, StateBank};
pub use backend::{Backend, Compute, download, ops, upload};
pub use cluster::Ranks;
pub use collective::{Alone, Collective};
pub use driver::Driver;
pub use error::LearnError;
pub use model::{Model, ModelCard, TrainingRecord};
