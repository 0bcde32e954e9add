//! The losses of proximal policy optimisation, and their gradients.

use bodyshop_engine::Status;
use burn::tensor::Tensor;
use rand::seq::SliceRandom;

use super::advantages::advantages;
use super::rollout::{Rollout, Shard};
use super::settings::Ppo;
use crate::backend::{download, indices, upload};
use crate::network::{Bodies, CriticNet, PolicyNet, Weights};
use crate::{Collective, Compute, LearnError};

/// Keeps one very unlikely action from overflowing the ratio.
const LARGEST_LOG_RATIO: f32 = 10.0;

/// The log likelihood, up to a constant, of actions that lie `noise` deviations from their means.
pub fn log_likelihood(noise: Tensor<2>, log_deviation: Tensor<2>) -> Tensor<2> {
    (noise.square() * -0.5 - log_deviation).sum_dim(1)
}

/// The minibatches of one pass. Each has the same number of whole environments of every robot, small robots first.
pub fn minibatches(joints: &[usize], envs_each: usize, count: usize, rng: &mut impl rand::Rng) -> Vec<Vec<usize>> {
    let mut envs: Vec<usize> = (0..joints.len()).collect();
    envs.chunks_mut(envs_each).for_each(|robot| robot.shuffle(rng));
    envs.sort_by_key(|&env| joints[env]);
    (0..count).map(|first| envs.iter().copied().skip(first).step_by(count).collect()).collect()
}

/// What each row of a rollout teaches.
pub struct Targets {
    /// Standardised for each robot, so that none drowns out the others.
    advantages: Vec<f32>,
    returns: Vec<f32>,
}

/// One of the two networks.
#[derive(Debug, Clone, Copy)]
pub enum Network {
    Policy,
    Critic,
}

/// A network's flat gradient, and the means of its losses.
pub struct Gradient {
    pub flat: Tensor<1>,
    /// The policy's surrogate loss, divergence from the rollout's policy and entropy, or the critic's squared error.
    pub losses: Tensor<1>,
}

/// The networks as they stand, and one rollout to learn from.
pub struct Lesson<'a> {
    pub compute: &'a Compute,
    pub rollout: &'a Rollout,
    pub pool: &'a Bodies,
    pub policy: (&'a PolicyNet, Weights),
    pub critic: (&'a CriticNet, Weights),
    pub settings: &'a Ppo,
}

impl Lesson<'_> {
    /// The critic's value of every row.
    fn values(&self) -> Result<Vec<f32>, LearnError> {
        let (Rollout { envs, steps, .. }, (critic, weights)) = (self.rollout, &self.critic);
        let shards = self.compute.map(&self.compute.shards(*envs, steps + 1), |envs| {
            let Shard { rows, samples, bodies } =
                self.rollout.shard(&envs.clone().collect::<Vec<_>>(), steps + 1, self.pool);
            (rows, critic.values(weights, &bodies, &samples).mean_dim(1))
        });
        let (rows, shards): (Vec<_>, Vec<_>) = shards.into_iter().unzip();
        let mut values = vec![0.0; envs * (steps + 1)];
        for (row, value) in rows.into_iter().flatten().zip(download(Tensor::cat(shards, 0))?) {
            values[row] = value;
        }
        Ok(values)
    }

    pub fn targets(&self, envs_each: usize, collective: &dyn Collective) -> Result<Targets, LearnError> {
        let (values, Rollout { envs, outcomes, .. }) = (self.values()?, self.rollout);
        let mut advantages =
            advantages(outcomes, &values, self.settings.discount as f32, self.settings.advantage_decay as f32);
        let returns = advantages.iter().zip(&values).map(|(advantage, value)| advantage + value).collect();
        let robot_of = |row: usize| row % envs / envs_each;
        let mut sums = vec![[0.0; 3]; envs / envs_each];
        for (row, &advantage) in advantages.iter().enumerate().filter(|(row, _)| !outcomes[*row].is(Status::Restarted))
        {
            let [count, sum, squares] = sums[robot_of(row)];
            sums[robot_of(row)] = [count + 1.0, sum + advantage, squares + advantage * advantage];
        }
        collective.average(sums.as_flattened_mut());
        for (row, advantage) in advantages.iter_mut().enumerate() {
            let [count, sum, squares] = sums[robot_of(row)];
            let [mean, mean_square] = [sum, squares].map(|sum| sum / count.max(1.0));
            *advantage = (*advantage - mean) / ((mean_square - mean * mean).max(0.0).sqrt() + 1e-6);
        }
        Ok(Targets { advantages, returns })
    }

    /// The gradient of a network's mean loss over the given environments.
    pub fn gradient(&self, network: Network, envs: &[usize], targets: &Targets) -> Gradient {
        let share = 1.0 / (envs.len() * self.rollout.steps) as f32;
        let gradients = self.compute.map(&self.compute.shards(envs.len(), self.rollout.steps), |range| {
            let shard = self.rollout.shard(&envs[range.clone()], self.rollout.steps, self.pool);
            let column = |value: &dyn Fn(usize) -> f32| {
                upload(shard.rows.iter().map(|&row| value(row)).collect(), [shard.rows.len(), 1], self.compute.device())
            };
            let shares = column(&|row| if self.rollout.outcomes[row].is(Status::Restarted) { 0.0 } else { share });
            let (flat, losses) = match network {
                Network::Policy => self.policy_gradient(&shard, column(&|row| targets.advantages[row]), shares.clone()),
                Network::Critic => self.critic_gradient(&shard, column(&|row| targets.returns[row]), shares.clone()),
            };
            Gradient { flat, losses: (losses * shares).sum_dim(0).flatten(0, 1) }
        });
        let add = |a: Gradient, b: Gradient| Gradient { flat: a.flat + b.flat, losses: a.losses + b.losses };
        gradients.into_iter().reduce(add).expect("a minibatch has at least one environment")
    }

    fn policy_gradient(&self, shard: &Shard, advantages: Tensor<2>, shares: Tensor<2>) -> (Tensor<1>, Tensor<2>) {
        let (policy, weights) = (self.policy.0, self.policy.1.tracked());
        let now = policy.act(&weights, &policy.prepare(&weights, &shard.bodies), &shard.bodies, &shard.samples);
        let taken = self.rollout.actions.clone().select(0, indices(shard.rows.iter().copied(), self.compute.device()));
        let before = taken.clone().narrow(1, taken.dims()[1] - 1, 1);
        let (joints, levels) = (now.mean.dims()[1], shard.samples.levels());
        let jerk = (now.mean.clone() - shard.samples.last_actions(joints)).square().sum_dim(1);
        let noise = (taken.narrow(1, 0, joints) - now.mean) / now.log_deviation.clone().exp();
        let log_ratio = (log_likelihood(noise, now.log_deviation.clone()) - before).clamp_max(LARGEST_LOG_RATIO);
        let (ratio, clip) = (log_ratio.clone().exp(), self.settings.clip as f32);
        let clipped = ratio.clone().clamp(1.0 - clip, 1.0 + clip) * advantages.clone();
        let surrogate = -(ratio.clone() * advantages).min_pair(clipped);
        let entropy = now.log_deviation.sum_dim(1);
        let [easiest, hardest] = self.settings.entropy;
        let bonus = entropy.clone() * (levels.clone() * (hardest - easiest) + easiest);
        let loss = (surrogate.clone() - bonus + jerk * (levels * self.settings.smoothing)) * shares;
        let gradient = weights.gradient(&mut loss.backward());
        let [surrogate, ratio, log_ratio, entropy] =
            [surrogate, ratio, log_ratio, entropy].map(Tensor::without_autodiff);
        (gradient, Tensor::cat(vec![surrogate, ratio - 1.0 - log_ratio, entropy], 1))
    }

    fn critic_gradient(&self, shard: &Shard, returns: Tensor<2>, shares: Tensor<2>) -> (Tensor<1>, Tensor<2>) {
        let (critic, weights) = (self.critic.0, self.critic.1.tracked());
        let loss = (critic.values(&weights, &shard.bodies, &shard.samples) - returns).square().mean_dim(1);
        (weights.gradient(&mut (loss.clone() * shares).backward()), loss.without_autodiff())
    }
}
