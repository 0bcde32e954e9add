//! What a rollout teaches, and the gradients of both networks on it.

use bodyshop_engine::Status;
use burn::tensor::Tensor;
use rand::seq::SliceRandom;

use super::advantages::{advantages, cost_advantages};
use super::rollout::{RolloutShard, TrainingRollout};
use super::settings::Ppo;
use super::surrogate::{Loss, TARGETS, surrogate, value_loss};
use crate::backend::blocks::stack;
use crate::backend::{download, ops, upload};
use crate::network::{CriticNet, PolicyNet, Weights};
use crate::{Collective, Compute, LearnError};

/// The environments of each minibatch: the same number of every robot, small robots first.
pub fn minibatches(joints: &[usize], envs_each: usize, count: usize, rng: &mut impl rand::Rng) -> Vec<Vec<usize>> {
    let mut envs: Vec<usize> = (0..joints.len()).collect();
    envs.chunks_mut(envs_each).for_each(|robot| robot.shuffle(rng));
    envs.sort_by_key(|&env| joints[env]);
    (0..count).map(|first| envs.iter().copied().skip(first).step_by(count).collect()).collect()
}

/// The critic's reward and energy for every row of a rollout, whose shards these are. A missing value is zero.
pub fn values(
    compute: &Compute,
    shards: &[&RolloutShard],
    critic: &CriticNet,
    weights: &Weights,
) -> Result<[Vec<f32>; 2], LearnError> {
    let means = stack(&compute.map(shards, |shard| critic.means(weights, &shard.bodies, &shard.samples)));
    let [rows, kinds] = means.dims();
    let mut values = [vec![0.0; rows], vec![0.0; rows]];
    for (&row, means) in shards.iter().flat_map(|shard| &shard.rows).zip(download(means)?.chunks(kinds)) {
        values.iter_mut().zip(means).for_each(|(values, &mean)| values[row] = mean);
    }
    Ok(values)
}

/// The targets of every row that has a value. Advantages are standardised for each robot, so that none drowns out
/// the others. `levels` has one entry for each robot.
pub fn targets(
    TrainingRollout { envs, outcomes, .. }: &TrainingRollout,
    energies: &[f32],
    [values, energy_values]: &[Vec<f32>; 2],
    levels: &[f32],
    settings: &Ppo,
    collective: &dyn Collective,
) -> Vec<[f32; TARGETS]> {
    let (discount, decay) = (settings.discount as f32, settings.advantage_decay as f32);
    let advantages = advantages(outcomes, values, discount, decay);
    let extra_energy = cost_advantages(outcomes, energies, energy_values, discount, decay);
    let robots = (0..levels.len()).flat_map(|robot| std::iter::repeat_n(robot, envs / levels.len())).cycle();
    let taught = || (0..outcomes.len()).zip(robots.clone()).filter(|(row, _)| !outcomes[*row].is(Status::Restarted));
    let mut sums = vec![[0.0; 3]; levels.len()];
    for (row, robot) in taught() {
        let [count, sum, squares] = sums[robot];
        sums[robot] = [count + 1.0, sum + advantages[row], squares + advantages[row].powi(2)];
    }
    collective.average(sums.as_flattened_mut());
    let mut targets = vec![[0.0; TARGETS]; values.len()];
    for (row, robot) in taught() {
        let [count, sum, squares] = sums[robot];
        let [mean, mean_square] = [sum, squares].map(|sum| sum / count.max(1.0));
        let standard = (advantages[row] - mean) / ((mean_square - mean * mean).max(0.0).sqrt() + 1e-6);
        targets[row] =
            [1.0, values[row] + advantages[row], standard, levels[robot], energy_values[row] + extra_energy[row]];
    }
    targets
}

/// A shard of a rollout with its targets.
pub struct LabelledShard {
    shard: RolloutShard,
    targets: Tensor<2>,
    last_actions: Tensor<2>,
}

/// A network's flat gradient and its losses, both summed over rows.
pub struct Gradient {
    pub flat: Tensor<1>,
    /// The policy's three measures, or the squared error in reward of each of the critic's heads.
    pub losses: Tensor<2>,
}

impl Gradient {
    fn of(weights: &Weights, output: Tensor<2>, Loss { gradient, measures }: Loss) -> Self {
        Self { flat: weights.gradient(&mut ops::backward_from(output, gradient)), losses: measures }
    }
}

impl std::ops::Add for Gradient {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { flat: self.flat + other.flat, losses: self.losses + other.losses }
    }
}

impl LabelledShard {
    pub fn new(shard: RolloutShard, targets: &[[f32; TARGETS]]) -> Self {
        let own: Vec<[f32; TARGETS]> = shard.rows.iter().map(|&row| targets[row]).collect();
        let targets = upload(own.into_flattened(), [shard.rows.len(), TARGETS], &shard.actions.device());
        Self { last_actions: shard.samples.last_actions(shard.bodies.most_joints()), shard, targets }
    }

    pub fn policy_gradient(
        &self,
        policy: &PolicyNet,
        weights: &Weights,
        settings: &Ppo,
        least_deviation: f64,
    ) -> Gradient {
        let (RolloutShard { samples, bodies, actions, .. }, weights) = (&self.shard, weights.tracked());
        let now = policy.act(&weights, &policy.prepare(&weights, bodies), bodies, samples);
        let loss = surrogate(&now, [actions, &self.last_actions, &self.targets], settings, least_deviation);
        Gradient::of(&weights, now.0, loss)
    }

    pub fn critic_gradient(&self, critic: &CriticNet, weights: &Weights) -> Gradient {
        let (RolloutShard { samples, bodies, .. }, weights) = (&self.shard, weights.tracked());
        let values = critic.values(&weights, bodies, samples);
        let loss = value_loss(&values, &self.targets);
        Gradient::of(&weights, values, loss)
    }
}
