//! The cross-entropy method: refits a diagonal Gaussian to the best fifth of its samples.

use crate::sampler::Sampler;
use crate::{Optimiser, Trial, mean_and_deviation, ranked};

const POPULATION: usize = 32;
const ELITE: usize = POPULATION / 5;
const FIRST_DEVIATION: f32 = 0.5;
/// Keeps the Gaussian from collapsing before it has arrived.
const ADDED_DEVIATION: f32 = 0.02;

pub struct CrossEntropy {
    sampler: Sampler,
    mean: Vec<f32>,
    deviations: Vec<f32>,
}

impl CrossEntropy {
    pub fn new(start: Vec<f32>, sampler: Sampler) -> Self {
        Self { sampler, deviations: vec![FIRST_DEVIATION; start.len()], mean: start }
    }
}

impl Optimiser for CrossEntropy {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        (0..POPULATION).map(|_| self.sampler.normal_near(&self.mean, self.deviations.iter().copied())).collect()
    }

    fn tell(&mut self, trials: &[Trial]) {
        let elite = &ranked(trials)[..ELITE];
        for axis in 0..self.mean.len() {
            let (mean, deviation) = mean_and_deviation(elite.iter().map(|trial| trial.point[axis]));
            self.mean[axis] = mean;
            self.deviations[axis] = deviation + ADDED_DEVIATION;
        }
    }
}
