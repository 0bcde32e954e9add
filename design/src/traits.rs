//! What a search needs from a trained model: a critic to climb and rollouts to check it by.

use std::ops::Range;

use bodyshop_robots::{Goal, Robot};
use burn::tensor::Tensor;

use crate::{Descriptions, Episode};

/// An error from the model or the simulator behind a trait.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What a design needs to know of the task that a model runs on.
pub trait Tasked {
    /// What a redesign is to improve.
    fn goal(&self) -> Goal;

    /// The load that it puts on every robot.
    fn payload_kg(&self) -> f64;

    /// The largest forward command for a robot.
    fn top_speed_mps(&self, robot: &Robot) -> f32;
}

/// A frozen value function.
pub trait Critic: Tasked + Sync {
    /// States of several robots, with nothing in them that depends on the design.
    type Bank: Sync;

    /// Collects `states` states of each robot from running episodes, in random order. Robots come unloaded.
    fn bank(&self, robots: &[&Robot], states: usize, seed: u64) -> Result<Self::Bank, BoxError>;

    /// The mean of the critic's heads, `[designs, states]`, differentiable in the descriptions.
    ///
    /// `robot_of_design` indexes the robots that the bank was collected from. The descriptions include the payload.
    fn values(
        &self,
        bank: &Self::Bank,
        robot_of_design: &[usize],
        states: Range<usize>,
        descriptions: &Descriptions,
    ) -> Tensor<2>;

    /// Whether [`Self::values_and_energies`] gives energies.
    fn has_energy(&self) -> bool {
        false
    }

    /// [`Self::values`], and from the same pass the discounted electrical energy, if the critic has learnt it.
    ///
    /// Energy has no units and is about twice the power over the original's `M g √(g L)`. A fall does not cut it short.
    fn values_and_energies(
        &self,
        bank: &Self::Bank,
        robot_of_design: &[usize],
        states: Range<usize>,
        descriptions: &Descriptions,
    ) -> (Tensor<2>, Option<Tensor<2>>) {
        (self.values(bank, robot_of_design, states, descriptions), None)
    }
}

/// Rolls a frozen policy out.
pub trait Evaluator: Tasked {
    /// Runs all trials as one batch and returns the episodes of each.
    ///
    /// Episode `i` draws its commands, noise and pushes from `(seed, i)` alone, so trials with one seed are paired.
    fn run(&self, trials: &[Trial<'_>]) -> Result<Vec<Vec<Episode>>, BoxError>;
}

/// One robot to roll out.
#[derive(Debug, Clone, Copy)]
pub struct Trial<'a> {
    /// The original or a redesign, without the task's payload.
    pub robot: &'a Robot,
    /// How many episodes.
    pub episodes: usize,
    /// Control steps in each; a whole episode is 1000.
    pub steps: usize,
    /// Chooses the episodes.
    pub seed: u64,
    /// A fixed command straight ahead, in place of the task's commands.
    pub forward_mps: Option<f32>,
}
