//! The critic's mean value over a bank of states, as a function of designs.

use std::ops::Range;

use bodyshop_robots::Robot;
use burn::tensor::{Device, Tensor};

use crate::{Batch, BoxError, Critic, DesignSpace};

/// States in one gradient step.
pub(crate) const STATES_PER_STEP: usize = 64;

/// Where the critic runs, and how much it takes at once.
#[derive(Debug, Clone)]
pub struct Backend {
    /// The critic's device.
    pub device: Device,
    /// Designs times states in one pass, which bounds memory.
    pub states_per_pass: usize,
}

/// A critic with a bank of states for each of several robots.
pub struct Objective<'a, C: Critic> {
    critic: &'a C,
    bank: C::Bank,
    states: usize,
    spaces: Vec<&'a DesignSpace>,
    backend: &'a Backend,
}

impl<'a, C: Critic> Objective<'a, C> {
    /// Fills the bank from episodes of each space's original.
    pub fn new(
        critic: &'a C,
        spaces: &[&'a DesignSpace],
        states: usize,
        seed: u64,
        backend: &'a Backend,
    ) -> Result<Self, BoxError> {
        let originals: Vec<Robot> = spaces.iter().map(|space| space.original()).collect();
        let states = states.max(1).next_multiple_of(STATES_PER_STEP);
        let bank = critic.bank(&originals.iter().collect::<Vec<_>>(), states, seed)?;
        Ok(Self { critic, bank, states, spaces: spaces.to_vec(), backend })
    }

    /// The space of one robot.
    pub fn space(&self, robot: usize) -> &'a DesignSpace {
        self.spaces[robot]
    }

    /// All of the bank.
    pub fn whole_bank(&self) -> Range<usize> {
        0..self.states
    }

    /// The states of one gradient step. Steps go round the bank, whose order is random.
    pub fn minibatch(&self, step: usize) -> Range<usize> {
        let first = step * STATES_PER_STEP % self.states;
        first..first + STATES_PER_STEP
    }

    /// Prepares to score lists of designs whose entries belong to these robots.
    pub fn scorer(&self, robots: &[usize]) -> Scorer<'_, 'a, C> {
        let designs_per_pass = (self.backend.states_per_pass / STATES_PER_STEP).max(1);
        let chunk = |robots: &[usize]| {
            (
                robots.to_vec(),
                Batch::new(robots.iter().map(|&robot| self.spaces[robot]).collect(), &self.backend.device),
            )
        };
        Scorer { objective: self, chunks: robots.chunks(designs_per_pass).map(chunk).collect() }
    }
}

/// Scores one list of robots many times, in chunks that fit memory.
pub struct Scorer<'o, 'a, C: Critic> {
    objective: &'o Objective<'a, C>,
    chunks: Vec<(Vec<usize>, Batch<'a>)>,
}

/// The critic's value of a design, and its gradient within the design's space.
#[derive(Debug, Clone)]
pub struct Slope {
    /// The mean over the states.
    pub value: f32,
    /// One entry for each coordinate.
    pub gradient: Vec<f32>,
}

impl<C: Critic> Scorer<'_, '_, C> {
    /// The mean value of each design over some states.
    pub fn values(&self, designs: &[impl AsRef<[f32]>], states: Range<usize>) -> Result<Vec<f32>, BoxError> {
        let Objective { critic, bank, backend, .. } = self.objective;
        let mut values = Vec::with_capacity(designs.len());
        for (robots, batch) in &self.chunks {
            let descriptions = batch.describe(&batch.amounts(&designs[values.len()..][..robots.len()]));
            let stride = (backend.states_per_pass / robots.len()).max(1).next_multiple_of(STATES_PER_STEP);
            let pass = |first: usize| {
                critic.values(bank, robots, first..(first + stride).min(states.end), &descriptions).sum_dim(1)
            };
            let total = states.clone().step_by(stride).map(pass).reduce(Tensor::add).ok_or("no states to score on")?;
            values.extend((total / states.len() as f32).try_into_vec_as::<f32>()?);
        }
        Ok(values)
    }

    /// The value and gradient of each design on the states of one step.
    pub fn slopes(&self, designs: &[impl AsRef<[f32]>], step: usize) -> Result<Vec<Slope>, BoxError> {
        let objective = self.objective;
        let mut slopes = Vec::with_capacity(designs.len());
        for (robots, batch) in &self.chunks {
            let amounts = batch.amounts(&designs[slopes.len()..][..robots.len()]).autodiff().require_grad();
            let values =
                objective.critic.values(&objective.bank, robots, objective.minibatch(step), &batch.describe(&amounts));
            // Designs do not interact, so one backward pass from all their means gives each its own gradient.
            let means = values.mean_dim(1);
            let gradient = amounts.grad(&means.backward()).ok_or("the critic does not depend on the design")?;
            let gradients = batch.design_gradients(&gradient.try_into_vec_as::<f32>()?);
            let values = means.try_into_vec_as::<f32>()?;
            slopes.extend(values.into_iter().zip(gradients).map(|(value, gradient)| Slope { value, gradient }));
        }
        Ok(slopes)
    }

    /// The gradient of each design over the first 512 states, which is steady enough to rank coordinates by.
    pub(crate) fn steady_gradients(&self, designs: &[impl AsRef<[f32]>]) -> Result<Vec<Vec<f32>>, BoxError> {
        let steps = (self.objective.states / STATES_PER_STEP).min(8);
        let mut means: Vec<Vec<f32>> = designs.iter().map(|design| vec![0.0; design.as_ref().len()]).collect();
        for step in 0..steps {
            for (mean, slope) in means.iter_mut().zip(self.slopes(designs, step)?) {
                mean.iter_mut().zip(slope.gradient).for_each(|(mean, entry)| *mean += entry / steps as f32);
            }
        }
        Ok(means)
    }
}
