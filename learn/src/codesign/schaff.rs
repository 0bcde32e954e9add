//! After Schaff et al. (2019): one policy trains on a distribution of designs, which REINFORCE moves towards high
//! episode returns. Theirs is a mixture of Gaussians that is pruned to one; this starts with one.

use std::collections::HashMap;

use bodyshop_design::{BoxError, Critic, DesignSpace, Objective};
use rand_pcg::Pcg64Mcg;

use super::Designer;
use super::gaussian::{Gaussian, standardised};

/// Fewer finished episodes than this are kept for the next revision.
const LEAST_EPISODES: usize = 64;

pub(super) struct Schaff<'a> {
    space: &'a DesignSpace,
    distribution: Gaussian,
    running: HashMap<usize, Vec<f32>>,
    finished: (Vec<Vec<f32>>, Vec<f32>),
}

impl<'a> Schaff<'a> {
    pub fn new(space: &'a DesignSpace, start: &[f32]) -> Self {
        Self {
            space,
            distribution: Gaussian::around(space, start),
            running: HashMap::new(),
            finished: Default::default(),
        }
    }
}

impl Designer for Schaff<'_> {
    fn draw(&mut self, slot: usize, rng: &mut Pcg64Mcg) -> Vec<f32> {
        let point = self.distribution.sample(rng);
        let design = self.space.expand(point.iter().copied());
        self.running.insert(slot, point);
        design
    }

    fn scored(&mut self, slot: usize, total_reward: f32) {
        self.finished.extend(self.running.remove(&slot).map(|point| (point, total_reward)));
    }

    fn revise(&mut self, _: &Objective<'_, impl Critic>, _: u64) -> Result<(), BoxError> {
        if self.finished.0.len() >= LEAST_EPISODES {
            let (points, returns) = std::mem::take(&mut self.finished);
            self.distribution.ascend(&points, &standardised(&returns), 1.0);
        }
        Ok(())
    }

    fn best(&self) -> Vec<f32> {
        self.space.expand(self.distribution.mean.iter().copied())
    }
}
