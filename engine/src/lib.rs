//! Simulates thousands of different legged robots at once on any GPU.
//!
//! [`Physics`] steps robots under motor targets, with MuJoCo's answers. [`Environments`] runs a velocity-tracking task
//! on that physics, for reinforcement learning. Both take [`Group`]s of environments, each group with its own robot.

mod batch;
mod error;
pub mod gpu;
mod model;
mod physics;
mod task;

pub use batch::{Group, KernelForm, State};
pub use bodyshop_shaders::layout::{
    Disturbances, GRAVITY_MPS2, Noise, PHYSICS_STEP_S, RewardTerms, SUBSTEPS, Statistics as EnvStatistics, Status,
};
pub use error::EngineError;
pub use gpu::Gpu;
pub use model::{MAX_FEET, MAX_JOINTS, MAX_PROXIES, MAX_SHAPES, same_structure};
pub use physics::{
    Answer, Case, Cases, MAX_CASE_STEPS, Physics, SelfCheck, SolverReport, self_check, simulate, stands,
};
pub use task::{Environments, ObservationLayout, Outcome, TaskSettings};
