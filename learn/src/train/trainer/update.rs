//! The passes of PPO over one rollout.

use std::time::Instant;

use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::{Job, Network, Trainer};
use crate::LearnError;
use crate::backend::blocks::stack;
use crate::backend::{download, upload};
use crate::train::ppo::{self, Gradient, LabelledShard};
use crate::train::rollout::TrainingRollout;

/// What an update measured.
pub(super) struct Update {
    /// This rank's mean policy loss, divergence, entropy and value loss.
    pub losses: [f32; 4],
    /// The time spent exchanging gradients.
    pub exchange_seconds: f64,
}

impl Trainer<'_> {
    /// The minibatches of a rollout. They are cut once, and serve every pass of both networks.
    fn minibatches(
        &self,
        rollout: &TrainingRollout,
        rng: &mut Pcg64Mcg,
    ) -> Result<Vec<Vec<LabelledShard>>, LearnError> {
        let (Job { compute, collective, .. }, settings) = (self.job, &self.job.settings.ppo);
        let pool = &self.pool.bodies;
        let sample = self.card.shape.sample_footprint(self.environments.layout(), rollout.steps + 1);
        let cut = |envs: Vec<usize>| {
            compute.map(&compute.shards(envs.len(), rollout.steps, sample), |range| {
                rollout.shard(&envs[range.clone()], pool)
            })
        };
        let batches = ppo::minibatches(&self.joints, self.envs_each, settings.minibatches, rng);
        let batches: Vec<_> = batches.into_iter().map(cut).collect();
        let shards: Vec<_> = batches.iter().flatten().collect();
        let values = ppo::values(compute, &shards, &self.nets.1, &self.weights(Network::Critic))?;
        let targets = ppo::targets(rollout, &rollout.energies()?, &values, &self.progress.levels, settings, collective);
        let labelled = |shards: Vec<_>| shards.into_iter().map(|shard| LabelledShard::new(shard, &targets)).collect();
        Ok(batches.into_iter().map(labelled).collect())
    }

    fn gradient(&self, network: Network, minibatch: &[LabelledShard]) -> Gradient {
        let (weights, (policy, critic), settings) = (self.weights(network), &self.nets, &self.job.settings.ppo);
        let least_deviation = self.progress.scheduled(settings.least_deviation);
        let parts = self.job.compute.map(minibatch, |shard| match network {
            Network::Policy => shard.policy_gradient(policy, &weights, settings, least_deviation),
            Network::Critic => shard.critic_gradient(critic, &weights),
        });
        parts.into_iter().reduce(std::ops::Add::add).expect("a minibatch has at least one environment")
    }

    /// Learns from a rollout.
    pub(super) fn update(&mut self, rollout: TrainingRollout, rng: &mut Pcg64Mcg) -> Result<Update, LearnError> {
        let (Job { compute, collective, .. }, ppo) = (self.job, &self.job.settings.ppo);
        let (mut minibatches, samples) = (self.minibatches(&rollout, rng)?, rollout.outcomes.len() as f32);
        drop(rollout);
        let rates = |network: Network, rate: f64| {
            let rate_scales =
                self.layout(network).rate_scales(&download(self.optimisers[network as usize].parameters.clone())?);
            Ok::<_, LearnError>(upload(rate_scales, [self.layout(network).count()], compute.device()) * rate)
        };
        let (mut losses, mut exchange_seconds) = (Vec::new(), 0.0);
        for (network, epochs, rates) in [
            (Network::Policy, ppo.policy_epochs, rates(Network::Policy, self.progress.policy_rate)?),
            (Network::Critic, ppo.critic_epochs, rates(Network::Critic, self.progress.scheduled(ppo.critic_rate))?),
        ] {
            let mut update = self.progress.iteration * epochs * ppo.minibatches as u64;
            for _ in 0..epochs {
                minibatches.shuffle(rng);
                for minibatch in &minibatches {
                    let Gradient { mut flat, losses: own } = self.gradient(network, minibatch);
                    if collective.size() > 1 {
                        let (shape, mut values) = (flat.dims(), download(flat)?);
                        let started = Instant::now();
                        collective.average(&mut values);
                        flat = upload(values, shape, compute.device());
                        exchange_seconds += started.elapsed().as_secs_f64();
                    }
                    update += 1;
                    losses.push(own);
                    let to_mean = ppo.minibatches as f32 / samples;
                    self.optimisers[network as usize].step(flat, to_mean, &rates, ppo.gradient_norm as f32, update);
                }
            }
        }
        let losses = download(stack(&losses))?;
        let (policy, critic) = losses.as_chunks::<3>().0.split_at(ppo.policy_epochs as usize * ppo.minibatches);
        let means = |sums: &[[f32; 3]]| {
            let epochs = (sums.len() / ppo.minibatches).max(1) as f32;
            [0, 1, 2].map(|at| sums.iter().fold(0.0, |total, sums| total + sums[at]) / (epochs * samples))
        };
        let ([loss, divergence, entropy], errors) = (means(policy), means(critic));
        Ok(Update { losses: [loss, divergence, entropy, errors.iter().sum::<f32>() / 3.0], exchange_seconds })
    }
}
