//! Every record and constant that the host shares with the kernels. The WGSL side is generated from these.

mod design;
mod ground;
mod observation;
mod settings;
mod state;
mod table;
mod wgsl;

pub use design::*;
pub use ground::*;
pub use observation::*;
pub use settings::*;
pub use state::*;
pub use table::*;
pub(crate) use wgsl::declarations;

/// The length of a physics step.
pub const PHYSICS_STEP_S: f32 = bodyshop_robots::PHYSICS_STEP_S as f32;
/// Physics steps in a control step. No dispatch takes more, which keeps it under lavapipe's cap on loop iterations.
pub const SUBSTEPS: u32 = bodyshop_robots::SUBSTEPS;
/// Gravity's strength before the task varies it.
pub const GRAVITY_MPS2: f32 = bodyshop_robots::GRAVITY_MPS2 as f32;
/// The size of the robot that a scaled task's settings are given for: a Unitree Go2's.
pub const REFERENCE_SIZE_M: f32 = 0.5;
/// That robot's mass.
pub const REFERENCE_MASS_KG: f32 = 16.087;
/// The fastest sprint, over the usual largest command.
pub const SPRINT: f32 = 2.0;

/// What a step did to an environment's episode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The episode goes on.
    Running = 0,
    /// The robot fell, or its state stopped being finite.
    Fell = 1,
    /// The episode ran its full length.
    TimeLimit = 2,
    /// The step ignored its action and began an episode.
    Restarted = 3,
    /// The environment's single episode is over.
    Idle = 4,
}
