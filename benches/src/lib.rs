//! Throughput benchmarks of every stage of bodyshop.
//!
//! This crate holds the way of timing and the simulator's workloads. `bodyshop bench` adds those that need networks.

mod host;
mod measurement;
mod simulation;
mod timing;
mod workload_hash;

pub use host::{Machine, with_other_load};
pub use measurement::{Measurement, Simulated, Workload};
pub use simulation::BenchScene;
pub use timing::{Timing, seconds};
