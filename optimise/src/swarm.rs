//! Particle swarm optimisation (Kennedy and Eberhart, 1995), with an inertia weight.

use rand::RngExt;

use crate::sampler::Sampler;
use crate::{Optimiser, Trial, into_box, keep_the_better, ranked};

const PARTICLES: usize = 32;
const INERTIA: f32 = 0.9;
const PULL_TO_OWN_BEST: f32 = 0.5;
const PULL_TO_SWARM_BEST: f32 = 0.3;

pub struct Swarm {
    sampler: Sampler,
    positions: Vec<Vec<f32>>,
    velocities: Vec<Vec<f32>>,
    own_bests: Vec<Trial>,
}

impl Swarm {
    pub fn new(start: Vec<f32>, mut sampler: Sampler) -> Self {
        let velocities = vec![vec![0.0; start.len()]; PARTICLES];
        Self { positions: sampler.population(start, PARTICLES), velocities, own_bests: Vec::new(), sampler }
    }
}

impl Optimiser for Swarm {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        self.positions.clone()
    }

    fn tell(&mut self, trials: &[Trial]) {
        keep_the_better(&mut self.own_bests, trials);
        let swarm_best = ranked(&self.own_bests)[0];
        let rng = &mut self.sampler.rng;
        for ((position, velocity), own_best) in self.positions.iter_mut().zip(&mut self.velocities).zip(&self.own_bests)
        {
            for (axis, (x, speed)) in position.iter_mut().zip(velocity).enumerate() {
                let pull = PULL_TO_OWN_BEST * rng.random::<f32>() * (own_best.point[axis] - *x)
                    + PULL_TO_SWARM_BEST * rng.random::<f32>() * (swarm_best.point[axis] - *x);
                let moved = into_box(*x + INERTIA * *speed + pull);
                // A particle that meets a wall loses the speed that the wall took.
                *speed = moved - *x;
                *x = moved;
            }
        }
    }
}
