//! Augmented random search (Mania, Guy and Recht, 2018): steps along finite differences in random directions.

use crate::sampler::Sampler;
use crate::{Optimiser, Trial, add_scaled, into_box, mean_and_deviation};

const DIRECTIONS: usize = 16;
const NOISE: f32 = 0.05;
const RATE: f32 = 0.02;

pub struct AugmentedRandomSearch {
    sampler: Sampler,
    centre: Vec<f32>,
    directions: Vec<Vec<f32>>,
}

impl AugmentedRandomSearch {
    pub fn new(start: Vec<f32>, sampler: Sampler) -> Self {
        Self { sampler, centre: start, directions: Vec::new() }
    }

    fn probe(&self, direction: &[f32], distance: f32) -> Vec<f32> {
        self.centre.iter().zip(direction).map(|(x, step)| into_box(x + distance * step)).collect()
    }
}

impl Optimiser for AugmentedRandomSearch {
    /// A pair of probes for each direction, then the centre, which is usually better than any of them.
    fn ask(&mut self) -> Vec<Vec<f32>> {
        self.directions = (0..DIRECTIONS).map(|_| self.sampler.direction()).collect();
        let pairs = self.directions.iter().flat_map(|direction| [NOISE, -NOISE].map(|by| self.probe(direction, by)));
        pairs.chain([self.centre.clone()]).collect()
    }

    fn tell(&mut self, trials: &[Trial]) {
        let pairs = trials.as_chunks::<2>().0.iter().map(|pair| [pair[0].value, pair[1].value]).zip(&self.directions);
        let usable: Vec<_> = pairs.filter(|(values, _)| values.iter().all(|value| value.is_finite())).collect();
        let (_, deviation) = mean_and_deviation(usable.iter().flat_map(|(values, _)| *values));
        if deviation.is_normal() {
            for ([ahead, behind], direction) in &usable {
                add_scaled(&mut self.centre, RATE * (ahead - behind) / (usable.len() as f32 * deviation), direction);
            }
            self.centre.iter_mut().for_each(|x| *x = into_box(*x));
        }
    }
}
