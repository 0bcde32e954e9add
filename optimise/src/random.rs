//! Random search, which ignores both the start and the scores.

use crate::sampler::Sampler;
use crate::{Optimiser, Trial};

const POPULATION: usize = 64;

pub struct RandomSearch {
    sampler: Sampler,
}

impl RandomSearch {
    pub fn new(sampler: Sampler) -> Self {
        Self { sampler }
    }
}

impl Optimiser for RandomSearch {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        (0..POPULATION).map(|_| self.sampler.uniform()).collect()
    }

    fn tell(&mut self, _: &[Trial]) {}
}
