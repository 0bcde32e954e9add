//! Integration tests of the robots crate.

mod catalogue;
mod export;
mod import;
mod families;
mod mjcf;
mod render;
