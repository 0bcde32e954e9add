//! The WGSL kernels of bodyshop, and the layouts they share with Rust.
//!
//! The files under `wgsl/` are written once. [`Kernel::source`] turns them into either form: loops over a table of
//! topologies, or straight code for one [`Topology`].

mod kernel;
pub mod layout;
mod record;
mod topology;

// See Cargo.toml.
use naga as _;

pub use kernel::{Capacity, Kernel, Program};
pub use record::{Record, Type};
pub use topology::Topology;
