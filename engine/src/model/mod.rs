//! Turns a [`Robot`](bodyshop_robots::Robot) into the tables and numbers that the kernels read.

mod design;
mod ground;
mod structure;

pub(crate) use ground::pack_grounds;
pub(crate) use structure::Structure;
pub use structure::{MAX_SHAPES, structure_classes};
