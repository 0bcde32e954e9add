//! The policy's Gaussian: drawing actions from it, and the losses of both networks on actions that were drawn.

use burn::tensor::{Int, Tensor};
use cubecl::prelude::*;

use super::settings::Ppo;
use crate::backend::{column_sums, item_kernel};
use crate::network::{Actions, HEADS};

/// Keeps one very unlikely action from overflowing the ratio.
const LARGEST_LOG_RATIO: f32 = 10.0;
/// What a joint's entropy gains in weight for each unit that its log deviation is short of the least.
const PULL_TO_LEAST_DEVIATION: f32 = 0.03;

/// The columns of a row of targets. A row with no weight teaches nothing.
const WEIGHT: usize = 0;
const RETURN: usize = 1;
const ADVANTAGE: usize = 2;
const LEVEL: usize = 3;
const ENERGY: usize = 4;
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
    gaussians: &[f32],
    noise: &[f32],
    design: &[i32],
    spans: &[i32],
    taken: &mut [f32],
    first_noise: usize,
    width: usize,
) {
    let joints = spans[2 * design[row] as usize + 1] as usize;
    let mut likelihood = 0.0f32;
    for joint in 0..width {
        let log_deviation = gaussians[(2 * row + 1) * width + joint];
        let drawn = select(joint < joints, noise[first_noise + row * width + joint], 0.0f32);
        taken[row * (width + 1) + joint] = gaussians[2 * row * width + joint] + log_deviation.exp() * drawn;
        likelihood += log_likelihood(drawn, log_deviation);
    }
    taken[row * (width + 1) + width] = likelihood;
}
item_kernel!(fn draw_rows = draw_row([gaussians, noise; design, spans] -> [taken], first_noise: usize, width: usize));

/// Each row's actions, zero on padding, and then their log likelihood.
///
/// `spans` holds the first joint and the number of joints of each `design`. Rows take the standard normal values of
/// `noise` in order, from its row `first` on.
pub fn draw(
    policy: &Actions,
    design: &Tensor<1, Int>,
    spans: &Tensor<1, Int>,
    noise: &Tensor<2>,
    first: usize,
) -> Tensor<2> {
    let [rows, width] = policy.shape();
    assert!((first + rows) * width <= noise.shape().num_elements());
    let [taken] = draw_rows(rows, [&policy.0, noise], [design, spans], [[rows, width + 1]], first * width, width);
    taken
}

#[cube]
#[allow(clippy::too_many_arguments)]
fn surrogate_row(
    row: usize,
    gaussians: &[f32],
    taken: &[f32],
    last: &[f32],
    targets: &[f32],
    gradient: &mut [f32],
    measures: &mut [f32],
    width: usize,
    taken_width: usize,
    clip: f32,
    easiest_entropy: f32,
    hardest_entropy: f32,
    least_log_deviation: f32,
    smoothing: f32,
) {
    let weight = targets[row * TARGETS + WEIGHT];
    let advantage = targets[row * TARGETS + ADVANTAGE];
    let level = targets[row * TARGETS + LEVEL];
    let mut free_log_ratio = -taken[(row + 1) * taken_width - 1];
    let mut entropy = 0.0f32;
    for joint in 0..width {
        let at = 2 * row * width + joint;
        let noise = (taken[row * taken_width + joint] - gaussians[at]) / gaussians[at + width].exp();
        free_log_ratio += log_likelihood(noise, gaussians[at + width]);
        entropy += gaussians[at + width];
    }
    let log_ratio = free_log_ratio.min(LARGEST_LOG_RATIO);
    let ratio = log_ratio.exp();
    let free = ratio * advantage;
    let clipped = ratio.clamp(1.0 - clip, 1.0 + clip) * advantage;
    let of_likelihood = select(free <= clipped && free_log_ratio < LARGEST_LOG_RATIO, -free, 0.0f32);
    let bonus = easiest_entropy + level * (hardest_entropy - easiest_entropy);
    for joint in 0..width {
        let at = 2 * row * width + joint;
        let sharpness = (-gaussians[at + width]).exp();
        let noise = (taken[row * taken_width + joint] - gaussians[at]) * sharpness;
        gradient[at] = weight
            * (of_likelihood * noise * sharpness
                + 2.0 * level * smoothing * (gaussians[at] - last[row * width + joint]));
        let pull = PULL_TO_LEAST_DEVIATION * (least_log_deviation - gaussians[at + width]).max(0.0);
        gradient[at + width] = weight * (of_likelihood * (noise * noise - 1.0) - bonus - pull);
    }
    measures[3 * row] = -weight * free.min(clipped);
    measures[3 * row + 1] = weight * (ratio - 1.0 - log_ratio);
    measures[3 * row + 2] = weight * entropy;
}
item_kernel!(
    fn surrogate_rows = surrogate_row(
        [gaussians, taken, last, targets] -> [gradient, measures],
        width: usize, taken_width: usize, clip: f32, easiest_entropy: f32, hardest_entropy: f32,
        least_log_deviation: f32, smoothing: f32
    )
);

/// A network's loss, summed over some rows.
pub struct Loss {
    /// Its gradient in the network's output.
    pub gradient: Tensor<2>,
    /// `[1, 3]`: the clipped surrogate, the divergence from the policy that acted and the entropy; or the squared error
    /// in reward of each of the critic's heads.
    pub measures: Tensor<2>,
}

/// Scores what [`draw`] gave under the policy as it is `now`. `last` holds the actions of the step before.
pub fn surrogate(now: &Actions, [taken, last, targets]: [&Tensor<2>; 3], settings: &Ppo, least_deviation: f64) -> Loss {
    let (gaussians, [rows, width], [easiest, hardest]) =
        (now.0.clone().without_autodiff(), now.shape(), settings.entropy);
    let [gradient, measures] = surrogate_rows(
        rows,
        [&gaussians, taken, last, targets],
        [gaussians.dims(), [rows, 3]],
        width,
        taken.dims()[1],
        settings.clip as f32,
        easiest as f32,
        hardest as f32,
        (least_deviation as f32).ln().max(f32::MIN),
        settings.smoothing as f32,
    );
    Loss { gradient, measures: column_sums(measures) }
}

#[cube]
fn value_errors(row: usize, values: &[f32], targets: &[f32], gradient: &mut [f32], squares: &mut [f32], width: usize) {
    for column in 0..width {
        let wanted = select(column < HEADS, targets[row * TARGETS + RETURN], targets[row * TARGETS + ENERGY]);
        let error = (values[row * width + column] - wanted) * targets[row * TARGETS + WEIGHT];
        gradient[row * width + column] = 2.0 * error / HEADS as f32;
        if column < HEADS {
            squares[row * HEADS + column] = error * error;
        }
    }
}
item_kernel!(fn value_rows = value_errors([values, targets] -> [gradient, squares], width: usize));

/// Scores the critic's heads by their mean squared error.
pub fn value_loss(values: &Tensor<2>, targets: &Tensor<2>) -> Loss {
    let (shape @ [rows, width], values) = (values.dims(), values.clone().without_autodiff());
    let [gradient, squares] = value_rows(rows, [&values, targets], [shape, [rows, HEADS]], width);
    Loss { gradient, measures: column_sums(squares) }
}

#[cfg(test)]
mod tests {
    use bodyshop_engine::gpu::Tier;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::backend::{download, indices, test_devices, upload};
    use crate::train::Settings;

    const SHAPE: [usize; 2] = [300, 5];

    fn assert_close(found: Tensor<2>, expected: Tensor<2>) {
        for (found, expected) in download(found).unwrap().into_iter().zip(download(expected).unwrap()) {
            assert!((found - expected).abs() < 1e-4 * (1.0 + expected.abs()), "{found}, not {expected}");
        }
    }

    #[test]
    fn the_fused_loss_has_the_gradients_of_the_plain_one() {
        let settings = Settings::suited_to(Tier::Cpu, 1).ppo;
        for device in test_devices() {
            let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(0);
            let mut random = |shape: [usize; 2], size: f32| {
                upload((0..shape[0] * shape[1]).map(|_| rng.random_range(-size..size)).collect(), shape, &device)
            };
            let before = [random(SHAPE, 1.0), random(SHAPE, 1.0)];
            let (noise, joined) =
                (random([SHAPE[0] + 2, SHAPE[1]], 2.0), |it: &[_; 2]| Actions(Tensor::cat(it.to_vec(), 1)));
            let taken = draw(&joined(&before), &indices([0; SHAPE[0]], &device), &indices([0, 5], &device), &noise, 2);
            let (last, targets) = (random(SHAPE, 1.0), random([SHAPE[0], TARGETS], 1.0));
            let now = before.clone().map(|part| (part + random(SHAPE, 0.15)).autodiff().require_grad());

            let action = before[0].clone() + before[1].clone().exp() * noise.narrow(0, 2, SHAPE[0]);
            let likelihood = |[mean, log_deviation]: [Tensor<2>; 2]| {
                (((action.clone() - mean) / log_deviation.clone().exp()).square() * -0.5 - log_deviation).sum_dim(1)
            };
            let ratio = (likelihood(now.clone()) - likelihood(before)).exp();
            let [weight, advantage, level] = [WEIGHT, ADVANTAGE, LEVEL].map(|at| targets.clone().narrow(1, at, 1));
            let clipped = -(ratio.clone() * advantage.clone()).min_pair(ratio.clone().clamp(0.8, 1.2) * advantage);
            let (entropy, [easiest, hardest]) = (now[1].clone().sum_dim(1), settings.entropy);
            let bonus = entropy.clone() * (level.clone() * (hardest - easiest) + easiest);
            let jerk = (now[0].clone() - last.clone()).square().sum_dim(1) * level * settings.smoothing;
            let shortfall = (-now[1].clone() + 0.7f32.ln()).clamp_min(0.0).square().sum_dim(1);
            let gradients = ((clipped.clone() - bonus + jerk + shortfall * 0.5 * PULL_TO_LEAST_DEVIATION)
                * weight.clone())
            .backward();
            let measures = Tensor::cat(vec![clipped, ratio.clone() - 1.0 - ratio.log(), entropy], 1) * weight;

            let fused = surrogate(&joined(&now), [&taken, &last, &targets], &settings, 0.7);
            assert_close(taken.narrow(1, 0, SHAPE[1]), action);
            assert_close(fused.measures, measures.sum_dim(0));
            assert_close(fused.gradient, joined(&now.map(|input| input.grad(&gradients).unwrap())).0);
        }
    }
}
