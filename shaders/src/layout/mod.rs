//! Every record and constant that the host shares with the kernels. The WGSL side is generated from these.

mod design;
mod settings;
mod state;
mod table;
mod wgsl;

pub use design::*;
pub use settings::*;
pub use state::*;
pub use table::*;
pub(crate) use wgsl::declarations;

/// The length of a physics step.
pub const PHYSICS_STEP_S: f32 = 0.005;
/// Physics steps in a control step. No dispatch takes more, which keeps it under lavapipe's cap on loop iterations.
pub const SUBSTEPS: u32 = 4;
/// Gravity's strength before the task varies it.
pub const GRAVITY_MPS2: f32 = 9.81;
/// Values that open an observation, before those of the feet and joints.
pub const GENERAL_VALUES: usize = 28;
/// Values that each foot adds to an observation.
pub const FOOT_VALUES: usize = 3;
/// Values that each joint adds to an observation.
pub const JOINT_VALUES: usize = 6;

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
