//! Collects experience with the current policy. Row `step · envs + env` of every array belongs together.

use bodyshop_engine::{Environments, ObservationLayout, Outcome, PHYSICS_STEP_S, SUBSTEPS, Status};
use burn::tensor::Tensor;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::surrogate::draw;
use crate::backend::{download, indices, upload};
use crate::network::{Bodies, PolicyNet, Samples, Senses, Weights};
use crate::{Compute, LearnError};

/// One iteration's experience.
pub struct Rollout {
    pub envs: usize,
    pub steps: usize,
    /// The outcome of each step.
    pub outcomes: Vec<Outcome>,
    /// The design slot of each step, and of the state after the last.
    pub slots: Vec<usize>,
    /// The features of each step, and of the state after the last.
    features: Tensor<2>,
    /// The action of each step, in canonical directions, and then its log likelihood. Zeros follow the last step.
    actions: Tensor<2>,
    layout: ObservationLayout,
}

/// The policy that a rollout follows.
pub struct Actor<'a> {
    pub policy: &'a PolicyNet,
    pub weights: Weights,
    pub bodies: &'a Bodies,
    /// The number of joints of each environment.
    pub joints: &'a [usize],
}

impl Rollout {
    /// Takes `steps` steps from `observations`, and leaves the last ones there. Nothing is read back until the end.
    pub fn collect(
        compute: &Compute,
        environments: &mut Environments,
        observations: &mut Tensor<2>,
        actor: &Actor,
        steps: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let Actor { policy, weights, bodies, joints } = actor;
        let (device, layout, envs) = (compute.device(), environments.layout(), joints.len());
        let (senses, prepared) = (Senses::new(layout, bodies, device), policy.prepare(weights, bodies));
        // Each step reads one table of noise a row further on, so an environment never meets a value twice.
        let width = layout.max_joints;
        let noise = rng.sample_iter(StandardNormal).take((envs + steps) * width).collect();
        let noise = upload(noise, [envs + steps, width], device);
        let joints = upload(joints.iter().map(|&joints| joints as f32).collect(), [envs, 1], device);
        let (mut samples, mut actions, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        for step in 0..steps {
            let shards = compute.map(&compute.row_shards(envs), |envs| {
                let [observations, joints] =
                    [&*observations, &joints].map(|all| all.clone().narrow(0, envs.start, envs.len()));
                let samples = senses.read(observations);
                let taken = draw(&policy.act(weights, &prepared, bodies, &samples), &joints, &noise, step + envs.start);
                (senses.actions(taken.clone().narrow(1, 0, width), &samples), samples, taken)
            });
            let mut commanded = Vec::new();
            for (command, sample, taken) in shards {
                commanded.push(command);
                samples.push(sample);
                actions.push(taken);
            }
            let [next, outcome] = compute.step(environments, Tensor::cat(commanded, 0))?;
            *observations = next;
            outcomes.push(outcome);
        }
        samples.push(senses.read(observations.clone()));
        actions.push(Tensor::zeros([envs, width + 1], device));
        let (features, slots): (Vec<_>, Vec<_>) =
            samples.into_iter().map(|samples| (samples.features, samples.design)).unzip();
        Ok(Self {
            outcomes: bytemuck::pod_collect_to_vec(&download(Tensor::cat(outcomes, 0))?),
            slots: download(Tensor::cat(slots, 0).float())?.into_iter().map(|slot| slot as usize).collect(),
            features: Tensor::cat(features, 0),
            actions: Tensor::cat(actions, 0),
            envs,
            steps,
            layout,
        })
    }

    /// The electrical energy of each step, without units.
    pub fn energies(&self) -> Result<Vec<f32>, LearnError> {
        let after_steps = self.features.clone().narrow(0, self.envs, self.outcomes.len());
        download(after_steps.narrow(1, ObservationLayout::POWER, 1) * (PHYSICS_STEP_S * SUBSTEPS as f32))
    }

    /// Takes each environment's penalty from the reward of its falls.
    pub fn charge_falls(&mut self, penalty: impl Fn(usize) -> f32) {
        for (row, outcome) in self.outcomes.iter_mut().enumerate().filter(|(_, outcome)| outcome.is(Status::Fell)) {
            outcome.reward -= penalty(row % self.envs);
        }
    }

    /// Every state of some environments, the one after the last step included, with the designs that they ran on.
    pub fn shard(&self, envs: &[usize], pool: &Bodies) -> Shard {
        let rows: Vec<usize> =
            envs.iter().flat_map(|env| (0..=self.steps).map(move |step| step * self.envs + env)).collect();
        let runs = rows.chunk_by(|&a, &b| self.slots[a] == self.slots[b]);
        let (slots, lengths): (Vec<usize>, Vec<usize>) = runs.map(|run| (self.slots[run[0]], run.len())).unzip();
        let chosen = indices(rows.iter().copied(), &self.features.device());
        let [features, actions] = [&self.features, &self.actions].map(|all| all.clone().select(0, chosen.clone()));
        Shard { samples: Samples::in_runs(features, self.layout, &lengths), actions, bodies: pool.select(&slots), rows }
    }
}

/// Part of a rollout, sorted by design.
pub struct Shard {
    /// The rollout's row for each sample.
    pub rows: Vec<usize>,
    pub samples: Samples,
    pub actions: Tensor<2>,
    pub bodies: Bodies,
}
