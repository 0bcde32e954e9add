//! Simulates thousands of different legged robots at once on any GPU.
//!
//! [`Physics`] steps robots under motor targets, with MuJoCo's answers. [`Environments`] runs a velocity-tracking task
//! on that physics, for reinforcement learning. Both take [`Group`]s of environments, each group with its own robot.
//!
//! ```
//! use bodyshop_engine::{Environments, Gpu, Group, KernelForm, Outcome, Physics, Status, TaskSettings};
//! use bodyshop_robots::{families, import_urdf};
//!
//! let gpu = Gpu::open(None)?;
//! let robot = import_urdf("quadruped", &families::preset("quadruped").unwrap())?.robot;
//! let groups = [Group { robot: &robot, envs: 64, slots: 1 }];
//!
//! let mut physics = Physics::new(&gpu, &groups, KernelForm::Auto)?;
//! physics.step(200)?;
//! assert!(physics.states()?[0].position_w_m.z > 0.8 * robot.standing_height_m());
//!
//! let mut environments = Environments::new(&gpu, &groups, &TaskSettings::default(), KernelForm::Auto)?;
//! let layout = environments.layout();
//! let (mut observations, mut outcomes) = (vec![0.0; 64 * layout.width()], [Outcome::default(); 64]);
//! environments.step_host(&vec![0.0; 64 * layout.max_joints], &mut observations, &mut outcomes)?;
//! assert!(outcomes[0].is(Status::Restarted));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod error;
pub mod gpu;
mod model;
mod physics;
mod task;

pub use batch::{Group, KernelForm, State};
pub use bodyshop_robots::Goal;
pub use bodyshop_robots::ground::{Ground, Obstacle, Surface, Terrain};
pub use bodyshop_shaders::layout::{
    Disturbances, FootObservation, GRAVITY_MPS2, GeneralObservation, GroundObservation, GroundSums, JointMeter,
    JointObservation, Noise, PHYSICS_STEP_S, RewardTerms, SUBSTEPS, Statistics as EnvStatistics, Status,
};
pub use error::EngineError;
pub use gpu::Gpu;
pub use model::{MAX_SHAPES, structure_classes};
pub use physics::{
    Answer, Case, Cases, MAX_CASE_STEPS, Physics, SelfCheck, SolverReport, self_check, self_check_on_flat, simulate,
    stands,
};
pub use task::{Environments, ObservationLayout, Outcome, TaskSettings, Units};
