//! After Luck et al. (2019): training takes one design at a time, in turn a random one and the one that a particle
//! swarm finds best under the current critic. Theirs uses SAC's Q-function and two sets of networks; this uses
//! PPO's value function and one.

use bodyshop_design::{BoxError, Critic, DesignSpace, Method, Objective, Search, search};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::Designer;

pub(super) struct Feacrl<'a> {
    space: &'a DesignSpace,
    best: Vec<f32>,
    /// The random design, in a phase that explores.
    exploring: Option<Vec<f32>>,
}

impl<'a> Feacrl<'a> {
    pub fn new(space: &'a DesignSpace, start: &[f32]) -> Self {
        Self { space, best: start.to_vec(), exploring: None }
    }
}

impl Designer for Feacrl<'_> {
    fn draw(&mut self, _: usize, _: &mut Pcg64Mcg) -> Vec<f32> {
        self.exploring.as_ref().unwrap_or(&self.best).clone()
    }

    fn revise(&mut self, critic: &Objective<'_, impl Critic>, seed: u64) -> Result<(), BoxError> {
        if self.exploring.take().is_none() {
            self.exploring = Some(self.space.sample(&mut Pcg64Mcg::seed_from_u64(seed), 1.0));
        } else {
            let swarm = [Search { robot: 0, start: self.best.clone(), penalty: 0.0 }];
            self.best = search(critic, Method::PARTICLE_SWARM, &swarm, seed)?[0].result().to_vec();
        }
        Ok(())
    }

    fn best(&self) -> Vec<f32> {
        self.best.clone()
    }
}
