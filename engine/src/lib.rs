//! Simulates thousands of different legged robots at once on any GPU.

mod error;
pub mod gpu;

pub use error::EngineError;
pub use gpu::Gpu;
