//! The passes of PPO over one rollout.

use std::time::Instant;

use burn::tensor::Tensor;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::{Job, Network, Trainer};
use crate::LearnError;
use crate::backend::{download, upload};
use crate::train::ppo::{self, Gradient, Lesson};
use crate::train::rollout::Rollout;

/// What an update measured.
pub(super) struct Update {
    /// This rank's mean policy loss, divergence, entropy and value loss.
    pub losses: [f32; 4],
    /// The time spent exchanging gradients.
    pub exchange_seconds: f64,
}

impl Trainer<'_> {
    /// The minibatches of a rollout. They are cut once, and serve every pass of both networks.
    fn minibatches(&self, rollout: &Rollout, rng: &mut Pcg64Mcg) -> Result<Vec<Vec<Lesson>>, LearnError> {
        let (Job { compute, collective, .. }, settings) = (self.job, &self.job.settings.ppo);
        let pool = &self.pool.bodies;
        let cut = |envs: Vec<usize>| {
            compute.map(&compute.shards(envs.len(), rollout.steps), |range| rollout.shard(&envs[range.clone()], pool))
        };
        let batches = ppo::minibatches(&self.joints, self.envs_each, settings.minibatches, rng);
        let batches: Vec<_> = batches.into_iter().map(cut).collect();
        let shards: Vec<_> = batches.iter().flatten().collect();
        let values = ppo::values(compute, &shards, &self.nets.1, &self.weights(Network::Critic))?;
        let targets = ppo::targets(rollout, &rollout.energies()?, &values, &self.progress.levels, settings, collective);
        let lessons = |shards: Vec<_>| shards.into_iter().map(|shard| Lesson::new(shard, &targets)).collect();
        Ok(batches.into_iter().map(lessons).collect())
    }

    fn gradient(&self, network: Network, minibatch: &[Lesson]) -> Gradient {
        let (weights, (policy, critic), settings) = (self.weights(network), &self.nets, &self.job.settings.ppo);
        let parts = self.job.compute.map(minibatch, |lesson| match network {
            Network::Policy => lesson.policy_gradient(policy, &weights, settings),
            Network::Critic => lesson.critic_gradient(critic, &weights),
        });
        parts.into_iter().reduce(std::ops::Add::add).expect("a minibatch has at least one environment")
    }

    /// Learns from a rollout.
    pub(super) fn update(&mut self, rollout: Rollout, rng: &mut Pcg64Mcg) -> Result<Update, LearnError> {
        let (Job { compute, collective, .. }, ppo) = (self.job, &self.job.settings.ppo);
        let (mut minibatches, samples) = (self.minibatches(&rollout, rng)?, rollout.outcomes.len() as f32);
        drop(rollout);
        let rates = |network: Network, rate: f64| {
            let paces = self.layout(network).paces(&download(self.optimisers[network as usize].parameters.clone())?);
            Ok::<_, LearnError>(upload(paces, [self.layout(network).count()], compute.device()) * rate)
        };
        let (mut losses, mut exchange_seconds) = (Vec::new(), 0.0);
        for (network, epochs, rates) in [
            (Network::Policy, ppo.policy_epochs, rates(Network::Policy, self.progress.policy_rate)?),
            (Network::Critic, ppo.critic_epochs, rates(Network::Critic, self.progress.scheduled(ppo.critic_rate))?),
        ] {
            let mut update = self.progress.iteration * epochs * ppo.minibatches as u64;
            let mut sums = Tensor::<2>::zeros([1, 3], compute.device());
            for _ in 0..epochs {
                minibatches.shuffle(rng);
                for minibatch in &minibatches {
                    let Gradient { flat, losses } = self.gradient(network, minibatch);
                    let mut mean = flat * (ppo.minibatches as f32 / samples);
                    if collective.size() > 1 {
                        let (shape, mut values) = (mean.dims(), download(mean)?);
                        let started = Instant::now();
                        collective.average(&mut values);
                        mean = upload(values, shape, compute.device());
                        exchange_seconds += started.elapsed().as_secs_f64();
                    }
                    (sums, update) = (sums + losses, update + 1);
                    self.optimisers[network as usize].step(mean, &rates, ppo.gradient_norm as f32, update);
                }
            }
            losses.push(sums / (epochs.max(1) as f32 * samples));
        }
        let losses = download(Tensor::cat(losses, 1))?;
        Ok(Update {
            losses: [losses[0], losses[1], losses[2], losses[3..].iter().sum::<f32>() / 3.0],
            exchange_seconds,
        })
    }
}
