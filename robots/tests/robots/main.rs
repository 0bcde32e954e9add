//! Integration tests of the robots crate.

mod catalogue;
mod edits;
mod export;
mod families;
mod ground;
mod import;
mod mjcf;
mod motors;
mod render;
