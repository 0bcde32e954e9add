//! Random streams named by what they are for, so that no generator's state has to be kept or saved.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// What a stream is for. Streams of different purposes are unrelated.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Weights,
    Scaling,
    Rank,
    Environments,
    Iteration,
    Episodes,
    Bank,
}

/// Stream number `index` of a purpose.
pub fn generator(seed: u64, purpose: Purpose, index: u64) -> Pcg64Mcg {
    let mixed = |state: u64, part: u64| Pcg64Mcg::seed_from_u64(state).next_u64() ^ part;
    Pcg64Mcg::seed_from_u64(mixed(mixed(seed, purpose as u64), index))
}

/// Seeds for `count` things. A longer list starts with the shorter one.
pub fn many(seed: u64, purpose: Purpose, count: usize) -> Vec<u64> {
    (0..count as u64).map(|index| generator(seed, purpose, index).next_u64()).collect()
}
