//! Collects experience with the current policy. Row `step · envs + env` of every array belongs together.

use bodyshop_engine::{Environments, ObservationLayout, Outcome, PHYSICS_STEP_S, SUBSTEPS, Status};
use burn::tensor::Tensor;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::backend::blocks::{cut, stack};
use crate::backend::{download, indices, upload};
use crate::controller::{Controller, RecordColumns};
use crate::network::{Bodies, Samples};
use crate::{Compute, LearnError};

/// One iteration's experience.
pub struct TrainingRollout {
    pub envs: usize,
    pub steps: usize,
    /// The outcome of each step.
    pub outcomes: Vec<Outcome>,
    /// The design slot of each step, and of the state after the last.
    pub slots: Vec<usize>,
    /// The record of each step, and of the state after the last.
    records: Tensor<2>,
    layout: ObservationLayout,
}

impl TrainingRollout {
    /// Takes `steps` steps from `observations`, and leaves the last ones there. Nothing is read back until the end.
    pub fn collect(
        compute: &Compute,
        environments: &mut Environments,
        observations: &mut Tensor<2>,
        controller: &Controller,
        steps: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let (device, layout, envs) = (compute.device(), environments.layout(), environments.envs());
        // Each step reads one table of noise a row further on, so an environment never meets a value twice.
        let width = layout.max_joints;
        let noise = rng.sample_iter(StandardNormal).take((envs + steps) * width).collect();
        let noise = upload(noise, [envs + steps, width], device);
        let (mut records, mut outcomes) = (Vec::new(), Vec::new());
        for step in 0..steps {
            let (commanded, pieces) = controller.explore(observations, &noise, step);
            let [next, outcome] = compute.step(environments, commanded)?;
            *observations = next;
            records.extend(pieces);
            outcomes.push(outcome);
        }
        records.push(controller.observe(observations));
        let records = stack(&std::mem::take(&mut records));
        let slots = download(cut(records.clone(), &[RecordColumns::of(layout).slot]).remove(0))?;
        Ok(Self {
            outcomes: bytemuck::pod_collect_to_vec(&download(stack(&outcomes))?),
            slots: slots.into_iter().map(|slot| slot as usize).collect(),
            records,
            envs,
            steps,
            layout,
        })
    }

    /// The electrical energy of each step, without units.
    pub fn energies(&self) -> Result<Vec<f32>, LearnError> {
        let powers = download(self.records.clone().narrow(1, ObservationLayout::POWER, 1))?;
        Ok(powers[self.envs..].iter().map(|power| power * (PHYSICS_STEP_S * SUBSTEPS as f32)).collect())
    }

    /// Takes each environment's penalty from the reward of its falls.
    pub fn charge_falls(&mut self, penalty: impl Fn(usize) -> f32) {
        for (row, outcome) in self.outcomes.iter_mut().enumerate().filter(|(_, outcome)| outcome.is(Status::Fell)) {
            outcome.reward -= penalty(row % self.envs);
        }
    }

    /// Every state of some environments, the one after the last step included, with the designs that they ran on.
    pub fn shard(&self, envs: &[usize], pool: &Bodies) -> RolloutShard {
        let rows: Vec<usize> =
            envs.iter().flat_map(|env| (0..=self.steps).map(move |step| step * self.envs + env)).collect();
        let runs = rows.chunk_by(|&a, &b| self.slots[a] == self.slots[b]);
        let (slots, lengths): (Vec<usize>, Vec<usize>) = runs.map(|run| (self.slots[run[0]], run.len())).unzip();
        let chosen = self.records.clone().select(0, indices(rows.iter().copied(), &self.records.device()));
        let RecordColumns { features, taken, .. } = RecordColumns::of(self.layout);
        let [features, actions] = cut(chosen, &[features, taken]).try_into().expect("one for each range");
        RolloutShard {
            samples: Samples::in_runs(features, self.layout, &lengths),
            actions,
            bodies: pool.select(&slots),
            rows,
        }
    }
}

/// Part of a rollout, sorted by design.
pub struct RolloutShard {
    /// The rollout's row for each sample.
    pub rows: Vec<usize>,
    pub samples: Samples,
    pub actions: Tensor<2>,
    pub bodies: Bodies,
}
