//! Where a robot's proportions come from.

use rand::RngExt;
use rand_pcg::Pcg64;

/// Lets one description of a family give both its presets and its random members.
pub(super) enum Choices {
    Typical { alternative: usize, paint: usize },
    Random(Pcg64),
}

impl Choices {
    /// A proportion, with the range that real robots span.
    pub fn vary(&mut self, typical: f64, [low, high]: [f64; 2]) -> f64 {
        match self {
            Self::Typical { .. } => typical,
            Self::Random(rng) => rng.random_range(low..high),
        }
    }

    /// One of some alternatives, the commonest first. Repeat one to make it likelier.
    pub fn pick<T: Copy>(&mut self, alternatives: &[T]) -> T {
        match self {
            Self::Typical { alternative, .. } => alternatives[*alternative % alternatives.len()],
            Self::Random(rng) => alternatives[rng.random_range(0..alternatives.len())],
        }
    }

    /// Whether this robot has a trait that only this share of robots has. No preset does.
    pub fn unusual(&mut self, share: f64) -> bool {
        match self {
            Self::Typical { .. } => false,
            Self::Random(rng) => rng.random_bool(share),
        }
    }

    /// One of some colours, which a preset chooses apart from its layout.
    pub fn paint<T: Copy>(&mut self, colours: &[T]) -> T {
        match self {
            Self::Typical { paint, .. } => colours[*paint],
            Self::Random(_) => self.pick(colours),
        }
    }
}
