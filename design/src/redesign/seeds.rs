//! The seeds of a run. Verifying episodes use the user's seed itself, so that `eval` can repeat them.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// What random numbers are drawn for. Each use has a stream of its own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Stream {
    Bank = 1,
    Starts,
    Search,
    FirstChoice,
    Refinement,
    SecondChoice,
    Groups,
    Controllers,
    Retuning,
    Motors,
    Pruning,
    Polish,
    LastChoice,
}

impl Stream {
    pub fn rng(self, seed: u64) -> Pcg64 {
        Pcg64::seed_from_u64(Pcg64::new(u128::from(seed), self as u128).random())
    }

    pub fn seed(self, seed: u64) -> u64 {
        self.rng(seed).random()
    }
}
