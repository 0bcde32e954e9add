//! Differential evolution (Storn and Price, 1997), in its rand/1/bin form.

use rand::RngExt;
use rand::seq::index;

use crate::sampler::Sampler;
use crate::{Optimiser, Trial, into_box};

const POPULATION: usize = 32;
const DIFFERENCE_WEIGHT: f32 = 0.5;
const CROSSOVER_RATE: f32 = 0.9;

pub struct DifferentialEvolution {
    sampler: Sampler,
    start: Vec<f32>,
    members: Vec<Trial>,
}

impl DifferentialEvolution {
    pub fn new(start: Vec<f32>, sampler: Sampler) -> Self {
        Self { sampler, start, members: Vec::new() }
    }

    fn challenger(&mut self, member: usize) -> Vec<f32> {
        let rng = &mut self.sampler.rng;
        let others = index::sample(rng, POPULATION - 1, 3);
        let [base, plus, minus] = [0, 1, 2].map(|i| &self.members[(member + 1 + others.index(i)) % POPULATION].point);
        let mut point = self.members[member].point.clone();
        let always_crossed = rng.random_range(0..point.len());
        for (axis, x) in point.iter_mut().enumerate() {
            if axis == always_crossed || rng.random::<f32>() < CROSSOVER_RATE {
                *x = into_box(base[axis] + DIFFERENCE_WEIGHT * (plus[axis] - minus[axis]));
            }
        }
        point
    }
}

impl Optimiser for DifferentialEvolution {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        if self.members.is_empty() {
            return self.sampler.population(self.start.clone(), POPULATION);
        }
        (0..POPULATION).map(|member| self.challenger(member)).collect()
    }

    fn tell(&mut self, trials: &[Trial]) {
        crate::keep_the_better(&mut self.members, trials);
    }
}
