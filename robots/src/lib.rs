//! Reads, generates, draws and exports legged robots. Needs no GPU.
//!
//! A file is parsed into a [`LinkTree`], which keeps what the maker wrote. Import then merges, repairs and
//! guesses its way to a [`Robot`], which is all that the engine and the design space read.

mod error;
pub mod families;
mod kinematics;
mod pose;
mod robot;
mod shape;
pub mod tree;

pub use error::RobotError;
pub use pose::Pose;
pub use robot::{Actuator, Body, Foot, Inertial, Joint, Proxy, Robot, RobotClass};
pub use shape::{Geometry, Shape};
pub use tree::LinkTree;
