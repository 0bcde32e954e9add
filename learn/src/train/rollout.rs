//! Collects experience with the current policy. Row `step · envs + env` of every array belongs together.

use bodyshop_engine::{Environments, ObservationLayout, Outcome, Status};
use burn::tensor::Tensor;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::ppo::log_likelihood;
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
    /// The action of each step, in canonical directions, and then its log likelihood.
    pub actions: Tensor<2>,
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

/// Standard normal noise for each step, zero on padding. Drawn ahead, so that steps never wait for the host.
fn exploration(joints: &[usize], width: usize, steps: usize, rng: &mut impl Rng) -> Vec<Vec<f32>> {
    let seeds: Vec<u64> = (0..steps).map(|_| rng.next_u64()).collect();
    let draw = |seed| {
        let (mut rng, mut noise) = (Pcg64Mcg::seed_from_u64(seed), vec![0.0; joints.len() * width]);
        for (row, &joints) in noise.chunks_mut(width).zip(joints) {
            row[..joints].fill_with(|| rng.sample(StandardNormal));
        }
        noise
    };
    seeds.into_par_iter().map(draw).collect()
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
        let noise = exploration(joints, layout.max_joints, steps, rng);
        let noise: Vec<_> = noise.into_iter().map(|noise| upload(noise, [envs, layout.max_joints], device)).collect();
        let (mut samples, mut actions, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        for noise in noise {
            let shards = compute.map(&compute.row_shards(envs), |envs| {
                let [observations, noise] =
                    [&*observations, &noise].map(|all| all.clone().narrow(0, envs.start, envs.len()));
                let samples = senses.read(observations);
                let policy = policy.act(weights, &prepared, bodies, &samples);
                let action = policy.mean + policy.log_deviation.clone().exp() * noise.clone();
                let taken = Tensor::cat(vec![action.clone(), log_likelihood(noise, policy.log_deviation)], 1);
                (senses.actions(action, &samples), samples, taken)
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

    /// Takes each environment's penalty from the reward of its falls.
    pub fn charge_falls(&mut self, penalty: impl Fn(usize) -> f32) {
        for (row, outcome) in self.outcomes.iter_mut().enumerate().filter(|(_, outcome)| outcome.is(Status::Fell)) {
            outcome.reward -= penalty(row % self.envs);
        }
    }

    /// The first `steps` steps of some environments, with only the designs that they ran on.
    pub fn shard(&self, envs: &[usize], steps: usize, pool: &Bodies) -> Shard {
        let rows: Vec<usize> = envs.iter().flat_map(|env| (0..steps).map(move |step| step * self.envs + env)).collect();
        let runs = rows.chunk_by(|&a, &b| self.slots[a] == self.slots[b]);
        let (slots, lengths): (Vec<usize>, Vec<usize>) = runs.map(|run| (self.slots[run[0]], run.len())).unzip();
        let features = self.features.clone().select(0, indices(rows.iter().copied(), &self.features.device()));
        Shard { samples: Samples::in_runs(features, self.layout, &lengths), bodies: pool.select(&slots), rows }
    }
}

/// Part of a rollout, sorted by design.
pub struct Shard {
    /// The rollout's row for each sample.
    pub rows: Vec<usize>,
    pub samples: Samples,
    pub bodies: Bodies,
}
