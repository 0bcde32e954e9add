//! Reads, generates, draws and exports legged robots. Needs no GPU.
//!
//! A file is parsed into a [`LinkTree`], which keeps what the maker wrote. Import then merges, repairs and
//! guesses its way to a [`Robot`], which is all that the engine and the design space read.

pub mod catalogue;
mod error;
pub mod export;
pub mod families;
mod figures;
pub mod files;
mod goal;
pub mod ground;
mod import;
mod inertial;
mod kinematics;
mod legs;
mod load;
mod mesh;
pub mod mjcf;
mod mobility;
pub mod motors;
mod nearby;
mod pose;
pub mod profile;
pub mod render;
mod resolve;
mod robot;
mod shape;
mod task_scale;
pub mod tree;
mod urdf;
mod xacro;
pub mod xml;

pub use error::{RobotError, nearest};
pub use figures::significant;
pub use goal::Goal;
pub use import::{Format, Imported, Source, import};
pub use inertial::Totals;
pub use kinematics::JacobianColumn;
pub use legs::LegMotion;
pub use load::{ReadOptions, import_urdf, load, load_with};
pub use mobility::Mobility;
pub use motors::Motor;
pub use pose::Pose;
pub use profile::Profile;
pub use resolve::resolve;
pub use robot::{
    Actuator, Body, Foot, GRAVITY_MPS2, Inertial, Joint, MAX_FEET, MAX_JOINTS, MAX_PROXIES, PHYSICS_STEP_S, Proxy,
    Robot, RobotClass, SUBSTEPS,
};
pub use shape::{Geometry, Shape};
pub use task_scale::{TaskScale, payload_inertia_kgm2};
pub use tree::LinkTree;
