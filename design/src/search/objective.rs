//! The critic's mean value over a bank of states, as a function of designs.

use std::ops::Range;

use bodyshop_robots::Robot;
use burn::tensor::{Device, Tensor, TensorData};
use rayon::prelude::*;

use crate::{Batch, BoxError, Critic, Descriptions, DesignSpace};

/// States in one gradient step.
pub(crate) const STATES_PER_STEP: usize = 64;

/// Where the critic runs, and how much it takes at once.
#[derive(Debug, Clone)]
pub struct SearchBackend {
    /// The critic's device.
    pub device: Device,
    /// Designs times states in one pass, which bounds memory.
    pub states_per_pass: usize,
    /// Whether passes run side by side, as suits a CPU.
    pub parallel: bool,
}

impl SearchBackend {
    fn map<S: Sync, T: Send>(&self, items: &[S], work: impl Fn(&S) -> T + Sync + Send) -> Vec<T> {
        if self.parallel { items.par_iter().map(work).collect() } else { items.iter().map(work).collect() }
    }
}

/// A critic with a bank of states for each of several robots.
pub struct Objective<'a, C: Critic> {
    critic: &'a C,
    bank: C::Bank,
    states: usize,
    spaces: Vec<&'a DesignSpace>,
    backend: &'a SearchBackend,
    /// For each robot, the size of its original's value.
    units: Vec<f32>,
    /// For each robot, what a unit of the critic's energy costs in value; empty if energy does not count.
    energy_prices: Vec<f32>,
}

impl<'a, C: Critic> Objective<'a, C> {
    /// Fills the bank from episodes of each space's original.
    pub fn new(
        critic: &'a C,
        spaces: &[&'a DesignSpace],
        states: usize,
        seed: u64,
        backend: &'a SearchBackend,
    ) -> Result<Self, BoxError> {
        let originals: Vec<Robot> = spaces
            .iter()
            .map(|space| space.robot.carrying((space.constraints.payload_kg - critic.payload_kg()).max(0.0)))
            .collect();
        let states = states.max(1).next_multiple_of(STATES_PER_STEP);
        let bank = critic.bank(&originals.iter().collect::<Vec<_>>(), states, seed)?;
        Ok(Self {
            critic,
            bank,
            states,
            spaces: spaces.to_vec(),
            backend,
            units: vec![1.0; spaces.len()],
            energy_prices: Vec::new(),
        })
    }

    /// Takes the critic's value of energy off its value of the return, if it has one. At a price of 1, a percent of
    /// the original's energy costs a percent of its value.
    pub fn pricing_energy(mut self, price: f32) -> Result<Self, BoxError> {
        let origins: Vec<Vec<f32>> = self.spaces.iter().map(|space| space.origin()).collect();
        let means = self.scorer(&Vec::from_iter(0..self.robots())).by_chunk(
            &origins,
            |Chunk { robots, batch, .. }, designs| {
                let descriptions = batch.describe(&batch.amounts(designs));
                let (values, energies) =
                    self.critic.values_and_energies(&self.bank, robots, self.minibatch(0), &descriptions);
                let means = |all: Tensor<2>| all.mean_dim(1).abs().clamp_min(1e-3).try_into_vec_as::<f32>();
                Ok(means(values.clone())?.into_iter().zip(means(energies.unwrap_or(values))?).collect())
            },
        )?;
        self.units = means.iter().map(|mean| mean.0).collect();
        if price > 0.0 && self.critic.has_energy() {
            self.energy_prices = means.iter().map(|(value, energy)| price * value / energy).collect();
        }
        Ok(self)
    }

    /// `[designs, states]`.
    fn values(&self, robots: &[usize], states: Range<usize>, descriptions: &Descriptions) -> Tensor<2> {
        match self.critic.values_and_energies(&self.bank, robots, states, descriptions) {
            (values, Some(energies)) if !self.energy_prices.is_empty() => {
                let prices: Vec<f32> = robots.iter().map(|&robot| self.energy_prices[robot]).collect();
                values - energies * Tensor::from_data(TensorData::new(prices, [robots.len(), 1]), &self.backend.device)
            }
            (values, _) => values,
        }
    }

    /// How many robots it has.
    pub fn robots(&self) -> usize {
        self.spaces.len()
    }

    /// The size of the value of a robot's original, once energy has been priced.
    pub(crate) fn unit(&self, robot: usize) -> f32 {
        self.units[robot]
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
        let firsts = Vec::from_iter((0..robots.len()).step_by(designs_per_pass));
        let chunk = |&first: &usize| {
            let robots = robots[first..robots.len().min(first + designs_per_pass)].to_vec();
            let batch = Batch::new(robots.iter().map(|&robot| self.spaces[robot]).collect(), &self.backend.device);
            Chunk { first, robots, batch }
        };
        Scorer { objective: self, chunks: self.backend.map(&firsts, chunk) }
    }
}

/// Scores one list of robots many times, in chunks that fit memory.
pub struct Scorer<'o, 'a, C: Critic> {
    objective: &'o Objective<'a, C>,
    chunks: Vec<Chunk<'a>>,
}

/// The designs of one pass.
struct Chunk<'a> {
    /// The place of the first in the scorer's list.
    first: usize,
    robots: Vec<usize>,
    batch: Batch<'a>,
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
        let (objective, backend) = (self.objective, self.objective.backend);
        self.by_chunk(designs, |Chunk { robots, batch, .. }, designs| {
            let descriptions = batch.describe(&batch.amounts(designs));
            let stride = (backend.states_per_pass / robots.len()).max(1).next_multiple_of(STATES_PER_STEP);
            let pass = |&first: &usize| {
                objective.values(robots, first..(first + stride).min(states.end), &descriptions).sum_dim(1)
            };
            let sums = backend.map(&Vec::from_iter(states.clone().step_by(stride)), pass);
            let total = sums.into_iter().reduce(Tensor::add).ok_or("no states to score on")?;
            Ok((total / states.len() as f32).try_into_vec_as::<f32>()?)
        })
    }

    /// The value and gradient of each design on the states of one step.
    pub fn slopes(&self, designs: &[impl AsRef<[f32]>], step: usize) -> Result<Vec<Slope>, BoxError> {
        let objective = self.objective;
        self.by_chunk(designs, |Chunk { robots, batch, .. }, designs| {
            let amounts = batch.amounts(designs).autodiff().require_grad();
            let values = objective.values(robots, objective.minibatch(step), &batch.describe(&amounts));
            // Designs do not interact, so one backward pass from all their means gives each its own gradient.
            let means = values.mean_dim(1);
            let gradient = amounts.grad(&means.backward()).ok_or("the critic does not depend on the design")?;
            let gradients = batch.design_gradients(&gradient.try_into_vec_as::<f32>()?);
            let values = means.try_into_vec_as::<f32>()?;
            Ok(values.into_iter().zip(gradients).map(|(value, gradient)| Slope { value, gradient }).collect())
        })
    }

    /// One result for each design, worked out a chunk at a time.
    fn by_chunk<T: Send>(
        &self,
        designs: &[impl AsRef<[f32]>],
        work: impl Fn(&Chunk<'_>, &[&[f32]]) -> Result<Vec<T>, BoxError> + Sync,
    ) -> Result<Vec<T>, BoxError> {
        let designs: Vec<&[f32]> = designs.iter().map(AsRef::as_ref).collect();
        let own = |chunk: &Chunk<'_>| work(chunk, &designs[chunk.first..][..chunk.robots.len()]);
        let parts: Result<Vec<Vec<T>>, _> = self.objective.backend.map(&self.chunks, own).into_iter().collect();
        Ok(parts?.into_iter().flatten().collect())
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
