//! The policy's Gaussian: drawing actions from it, and the clipped surrogate loss of actions that were drawn.

use burn::tensor::Tensor;
use cubecl::prelude::*;

use super::settings::Ppo;
use crate::backend::{column_sums, item_kernel};
use crate::network::Actions;

/// Keeps one very unlikely action from overflowing the ratio.
const LARGEST_LOG_RATIO: f32 = 10.0;

/// The columns of a row of targets. A row with no weight teaches nothing.
pub const WEIGHT: usize = 0;
pub const RETURN: usize = 1;
const ADVANTAGE: usize = 2;
const LEVEL: usize = 3;
pub const ENERGY: usize = 4;
pub const TARGETS: usize = 5;

/// The log likelihood, up to a constant, of an action that lies `noise` deviations from its mean.
#[cube]
fn log_likelihood(noise: f32, log_deviation: f32) -> f32 {
    noise * noise * -0.5f32 - log_deviation
}

#[cube]
#[allow(clippy::too_many_arguments)]
fn draw_row(
    row: usize,
    mean: &[f32],
    log_deviation: &[f32],
    joints: &[f32],
    noise: &[f32],
    taken: &mut [f32],
    first_noise: usize,
    width: usize,
) {
    let mut likelihood = 0.0f32;
    for joint in 0..width {
        let at = row * width + joint;
        let drawn = select(joint < joints[row] as usize, noise[first_noise + at], 0.0f32);
        taken[at + row] = mean[at] + log_deviation[at].exp() * drawn;
        likelihood += log_likelihood(drawn, log_deviation[at]);
    }
    taken[row * (width + 1) + width] = likelihood;
}
item_kernel!(fn draw_rows = draw_row([mean, log_deviation, joints, noise] -> [taken], first_noise: usize, width: usize));

/// Each row's actions, zero on padding, and then their log likelihood.
///
/// `joints` is `[rows, 1]`. Rows take the standard normal values of `noise` in order, from its row `first` on.
pub fn draw(policy: &Actions, joints: &Tensor<2>, noise: &Tensor<2>, first: usize) -> Tensor<2> {
    let [rows, width] = policy.mean.dims();
    assert!((first + rows) * width <= noise.shape().num_elements());
    let inputs = [&policy.mean, &policy.log_deviation, joints, noise];
    let [taken] = draw_rows(rows, inputs, [[rows, width + 1]], first * width, width);
    taken
}

#[cube]
#[allow(clippy::too_many_arguments)]
fn surrogate_row(
    row: usize,
    mean: &[f32],
    log_deviation: &[f32],
    taken: &[f32],
    last: &[f32],
    targets: &[f32],
    of_mean: &mut [f32],
    of_deviation: &mut [f32],
    measures: &mut [f32],
    width: usize,
    taken_width: usize,
    clip: f32,
    easiest_entropy: f32,
    hardest_entropy: f32,
    smoothing: f32,
) {
    let weight = targets[row * TARGETS + WEIGHT];
    let advantage = targets[row * TARGETS + ADVANTAGE];
    let level = targets[row * TARGETS + LEVEL];
    let mut free_log_ratio = -taken[(row + 1) * taken_width - 1];
    let mut entropy = 0.0f32;
    for joint in 0..width {
        let at = row * width + joint;
        let noise = (taken[row * taken_width + joint] - mean[at]) / log_deviation[at].exp();
        free_log_ratio += log_likelihood(noise, log_deviation[at]);
        entropy += log_deviation[at];
    }
    let log_ratio = free_log_ratio.min(LARGEST_LOG_RATIO);
    let ratio = log_ratio.exp();
    let free = ratio * advantage;
    let clipped = ratio.clamp(1.0 - clip, 1.0 + clip) * advantage;
    let of_likelihood = select(free <= clipped && free_log_ratio < LARGEST_LOG_RATIO, -free, 0.0f32);
    let bonus = easiest_entropy + level * (hardest_entropy - easiest_entropy);
    for joint in 0..width {
        let at = row * width + joint;
        let sharpness = (-log_deviation[at]).exp();
        let noise = (taken[row * taken_width + joint] - mean[at]) * sharpness;
        of_mean[at] = weight * (of_likelihood * noise * sharpness + 2.0 * level * smoothing * (mean[at] - last[at]));
        of_deviation[at] = weight * (of_likelihood * (noise * noise - 1.0) - bonus);
    }
    measures[3 * row] = -weight * free.min(clipped);
    measures[3 * row + 1] = weight * (ratio - 1.0 - log_ratio);
    measures[3 * row + 2] = weight * entropy;
}
item_kernel!(
    fn surrogate_rows = surrogate_row(
        [mean, log_deviation, taken, last, targets] -> [of_mean, of_deviation, measures],
        width: usize, taken_width: usize, clip: f32, easiest_entropy: f32, hardest_entropy: f32, smoothing: f32
    )
);

/// The policy's loss, summed over some rows.
pub struct Surrogate {
    /// Its gradients in the mean and in the log deviation.
    pub gradients: [Tensor<2>; 2],
    /// `[1, 3]`: the clipped surrogate, the divergence from the policy that acted, and the entropy.
    pub measures: Tensor<2>,
}

/// Scores what [`draw`] gave under the policy as it is `now`. `last` holds the actions of the step before.
pub fn surrogate(now: &Actions, [taken, last, targets]: [&Tensor<2>; 3], settings: &Ppo) -> Surrogate {
    let [mean, log_deviation] = [&now.mean, &now.log_deviation].map(|part| part.clone().without_autodiff());
    let (shape @ [rows, width], [easiest, hardest]) = (mean.dims(), settings.entropy);
    let [of_mean, of_deviation, measures] = surrogate_rows(
        rows,
        [&mean, &log_deviation, taken, last, targets],
        [shape, shape, [rows, 3]],
        width,
        taken.dims()[1],
        settings.clip as f32,
        easiest as f32,
        hardest as f32,
        settings.smoothing as f32,
    );
    Surrogate { gradients: [of_mean, of_deviation], measures: column_sums(measures) }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Backend;
    use crate::backend::{download, test_devices, upload};
    use crate::train::Settings;

    const SHAPE: [usize; 2] = [300, 5];

    fn assert_close(found: Tensor<2>, expected: Tensor<2>) {
        for (found, expected) in download(found).unwrap().into_iter().zip(download(expected).unwrap()) {
            assert!((found - expected).abs() < 1e-4 * (1.0 + expected.abs()), "{found}, not {expected}");
        }
    }

    #[test]
    fn the_fused_loss_has_the_gradients_of_the_plain_one() {
        let settings = Settings::suited_to(Backend::Cpu, 1).ppo;
        for device in test_devices() {
            let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(0);
            let mut random = |shape: [usize; 2], size: f32| {
                upload((0..shape[0] * shape[1]).map(|_| rng.random_range(-size..size)).collect(), shape, &device)
            };
            let before = Actions { mean: random(SHAPE, 1.0), log_deviation: random(SHAPE, 1.0) };
            let noise = random([SHAPE[0] + 2, SHAPE[1]], 2.0);
            let taken = draw(&before, &Tensor::full([SHAPE[0], 1], 5.0, &device), &noise, 2);
            let (last, targets) = (random(SHAPE, 1.0), random([SHAPE[0], TARGETS], 1.0));
            let mut moved = |part: &Tensor<2>| (part.clone() + random(SHAPE, 0.15)).autodiff().require_grad();
            let now = Actions { mean: moved(&before.mean), log_deviation: moved(&before.log_deviation) };

            let action = before.mean.clone() + before.log_deviation.clone().exp() * noise.narrow(0, 2, SHAPE[0]);
            let likelihood = |Actions { mean, log_deviation }: Actions| {
                (((action.clone() - mean) / log_deviation.clone().exp()).square() * -0.5 - log_deviation).sum_dim(1)
            };
            let ratio = (likelihood(now.clone()) - likelihood(before)).exp();
            let [weight, advantage, level] = [WEIGHT, ADVANTAGE, LEVEL].map(|at| targets.clone().narrow(1, at, 1));
            let clipped = -(ratio.clone() * advantage.clone()).min_pair(ratio.clone().clamp(0.8, 1.2) * advantage);
            let (entropy, [easiest, hardest]) = (now.log_deviation.clone().sum_dim(1), settings.entropy);
            let bonus = entropy.clone() * (level.clone() * (hardest - easiest) + easiest);
            let jerk = (now.mean.clone() - last.clone()).square().sum_dim(1) * level * settings.smoothing;
            let gradients = ((clipped.clone() - bonus + jerk) * weight.clone()).backward();
            let measures = Tensor::cat(vec![clipped, ratio.clone() - 1.0 - ratio.log(), entropy], 1) * weight;

            let fused = surrogate(&now, [&taken, &last, &targets], &settings);
            assert_close(taken.narrow(1, 0, SHAPE[1]), action);
            assert_close(fused.measures, measures.sum_dim(0));
            for (found, input) in fused.gradients.into_iter().zip([now.mean, now.log_deviation]) {
                assert_close(found, input.grad(&gradients).unwrap());
            }
        }
    }
}
