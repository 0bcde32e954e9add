//! Integration tests of the engine.

mod gpu;
