//! Integration tests of the engine.

mod batches;
mod episodes;
mod gpu;
mod motors;
mod physics;
mod rewards;
mod scales;
mod stances;
mod support;
mod terrain;
