//! How a job talks to whoever waits for it.

/// Hears what a job is doing. The defaults ignore it.
pub trait Listener {
    /// How far a phase is, from 0 to 1. A new `phase` starts again from zero.
    fn progress(&self, _phase: &str, _share: f64, _message: &str) {}

    /// Something that the user should read.
    fn note(&self, _text: &str) {}

    /// Whether to stop at the next point that can be resumed from.
    fn stops(&self) -> bool {
        false
    }
}

/// A listener that wants to hear nothing.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Listener for Silent {}
