//! TuRBO (Eriksson et al., 2019): Thompson sampling from a local Gaussian process, inside a box around the best point.

use crate::gaussian_process::GaussianProcess;
use crate::sampler::Sampler;
use crate::{Optimiser, Trial, ranked};

const POPULATION: usize = 64;
const CANDIDATES: usize = 4 * POPULATION;
/// The model sees only the latest trials, which lie in and around the trust region.
const MODEL_POINTS: usize = 2 * POPULATION;
const FIRST_RADIUS: f32 = 0.1;
const MIN_RADIUS: f32 = 0.005;
const MAX_RADIUS: f32 = 0.5;
const GROWTH: f32 = 1.3;
const SHRINKAGE: f32 = 0.7;

pub struct Turbo {
    sampler: Sampler,
    centre: Trial,
    radius: f32,
    latest: Vec<Trial>,
}

impl Turbo {
    pub fn new(start: Vec<f32>, sampler: Sampler) -> Self {
        let centre = Trial { point: start, value: f32::NEG_INFINITY, gradient: None };
        Self { sampler, centre, radius: FIRST_RADIUS, latest: Vec::new() }
    }

    fn candidates(&mut self, count: usize) -> Vec<Vec<f32>> {
        (0..count).map(|_| self.sampler.uniform_near(&self.centre.point, self.radius)).collect()
    }

    /// Each draw of the model picks its best among the candidates not yet taken.
    fn thompson_sample(&mut self) -> Option<Vec<Vec<f32>>> {
        let model = GaussianProcess::fit(&self.latest)?;
        let mut candidates = self.candidates(CANDIDATES);
        let draws = model.draw(&candidates, POPULATION, || self.sampler.normal())?;
        let picks = draws.column_iter().map(|draw| {
            let free = (0..CANDIDATES).filter(|&i| !candidates[i].is_empty());
            let best = free.max_by(|&a, &b| draw[a].total_cmp(&draw[b]))?;
            Some(std::mem::take(&mut candidates[best]))
        });
        picks.collect()
    }
}

impl Optimiser for Turbo {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        self.thompson_sample().unwrap_or_else(|| {
            let mut population = self.candidates(POPULATION - 1);
            population.push(self.centre.point.clone());
            population
        })
    }

    fn tell(&mut self, trials: &[Trial]) {
        let best = ranked(trials)[0];
        let improved = best.fitness() > self.centre.fitness();
        if improved {
            self.centre = best.clone();
        }
        self.radius = (self.radius * if improved { GROWTH } else { SHRINKAGE }).clamp(MIN_RADIUS, MAX_RADIUS);
        self.latest.extend_from_slice(trials);
        self.latest.drain(..self.latest.len().saturating_sub(MODEL_POINTS));
    }
}
