//! What a search needs from a trained model: a critic to climb and rollouts to check it by.

use std::ops::Range;

use bodyshop_robots::Robot;
use burn::tensor::Tensor;

use crate::{Descriptions, Episode};

/// An error from the model or the simulator behind a trait.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A frozen value function.
pub trait Critic: Sync {
    /// States of several robots, with nothing in them that depends on the design.
    type Bank: Sync;

    /// Collects `states` states of each robot from running episodes, in random order.
    fn bank(&self, robots: &[&Robot], states: usize, seed: u64) -> Result<Self::Bank, BoxError>;

    /// The mean of the critic's heads, `[designs, states]`, differentiable in the descriptions.
    ///
    /// `robot_of_design` indexes the robots that the bank was collected from.
    fn values(
        &self,
        bank: &Self::Bank,
        robot_of_design: &[usize],
        states: Range<usize>,
        descriptions: &Descriptions,
    ) -> Tensor<2>;
}

/// Rolls a frozen policy out.
pub trait Evaluator {
    /// Runs all trials as one batch and returns the episodes of each.
    ///
    /// Episode `i` draws its commands, noise and pushes from `(seed, i)` alone, so trials with one seed are paired.
    fn run(&self, trials: &[Trial<'_>]) -> Result<Vec<Vec<Episode>>, BoxError>;
}

/// One robot to roll out.
#[derive(Debug, Clone, Copy)]
pub struct Trial<'a> {
    /// The original or a redesign.
    pub robot: &'a Robot,
    /// How many episodes.
    pub episodes: usize,
    /// Control steps in each; a whole episode is 1000.
    pub steps: usize,
    /// Chooses the episodes.
    pub seed: u64,
}
