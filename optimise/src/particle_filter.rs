//! The gradient-covariance particle filter: resamples by score, then scatters along the swarm's gradients.

use std::iter;

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::sampler::Sampler;
use crate::{Optimiser, Trial, add_scaled, into_box, ranked};

const SWARMS: usize = 2;
const PARTICLES: usize = 32;
const FIRST_SPREAD: f32 = 0.1;
const STEP: f32 = 0.2;
/// The temperature halves over this many iterations.
const COOLING_ITERATIONS: f32 = 50.0;

pub struct ParticleFilter {
    sampler: Sampler,
    particles: Vec<Vec<f32>>,
    iteration: usize,
}

impl ParticleFilter {
    pub fn new(start: Vec<f32>, mut sampler: Sampler) -> Self {
        let particles = (0..SWARMS * PARTICLES).map(|_| sampler.normal_near(&start, iter::repeat(FIRST_SPREAD)));
        Self { particles: particles.collect(), sampler, iteration: 0 }
    }

    fn resample(&mut self, swarm: &[Trial]) -> Vec<Vec<f32>> {
        let coldness = 1.0 + self.iteration as f32 / COOLING_ITERATIONS;
        let best = ranked(swarm)[0].fitness();
        match WeightedIndex::new(swarm.iter().map(|trial| (coldness * (trial.fitness() - best)).exp())) {
            Ok(softmax) => swarm.iter().map(|_| swarm[self.sampler.rng.sample(&softmax)].point.clone()).collect(),
            Err(_no_finite_value) => swarm.iter().map(|trial| trial.point.clone()).collect(),
        }
    }

    /// `Σ zᵢ gᵢ` with standard normal `zᵢ` has the covariance `Σ gᵢ gᵢᵀ`, so no `d × d` matrix is ever formed.
    fn scatter(&mut self, particles: &mut [Vec<f32>], swarm: &[Trial]) {
        let gradients: Vec<&Vec<f32>> = swarm
            .iter()
            .map(|trial| trial.gradient.as_ref().expect("GC-PFO is told a gradient with every trial"))
            .filter(|gradient| gradient.iter().all(|slope| slope.is_finite()))
            .collect();
        let trace: f32 = gradients.iter().copied().flatten().map(|slope| slope * slope).sum();
        if !trace.is_normal() {
            return;
        }
        for particle in particles {
            for gradient in &gradients {
                add_scaled(particle, STEP * self.sampler.normal() / trace.sqrt(), gradient);
            }
            particle.iter_mut().for_each(|x| *x = into_box(*x));
        }
    }
}

impl Optimiser for ParticleFilter {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        self.particles.clone()
    }

    fn tell(&mut self, trials: &[Trial]) {
        self.particles.clear();
        for swarm in trials.chunks(PARTICLES) {
            let mut particles = self.resample(swarm);
            self.scatter(&mut particles, swarm);
            self.particles.append(&mut particles);
        }
        self.iteration += 1;
    }
}
