//! The last step of the policy: each joint's share of the core's output, of its last action and of the stepping pattern.

use burn::tensor::Tensor;
use cubecl::prelude::*;

use super::features::{ACTION_SCALE, JOINT_VALUES, Samples};
use super::gait::{self, GAINS, PARTS, WAVES};
use crate::backend::items::rows_of_design;
use crate::backend::ops::Routing;
use crate::backend::{item_kernel, record, untracked};

pub const LARGEST_MEAN: f32 = 10.0;
/// The logarithms of 0.01 and 2.
const LEAST_LOG_DEVIATION: f32 = -2.0 * std::f32::consts::LN_10;
const MOST_LOG_DEVIATION: f32 = std::f32::consts::LN_2;
/// An untrained policy keeps 62% of each last action.
const FIRST_CARRY_LOGIT: f32 = 0.5;

/// A joint's readouts and its terms both start with its log deviation and the share of its last action that it keeps.
pub const CARRY: usize = 1;
/// Then come its gains on the stepping pattern among the readouts, and the amplitude of each wave among the terms.
pub const GAIT: usize = 2;
pub const TERMS: usize = GAIT + WAVES;

#[cube]
fn terms_of_joint(joint: usize, readouts: &[f32], described: &[f32], terms: &mut [f32], read: usize, width: usize) {
    terms[joint * TERMS] = readouts[joint * read].clamp(LEAST_LOG_DEVIATION, MOST_LOG_DEVIATION);
    for column in CARRY..TERMS {
        terms[joint * TERMS + column] = 0.0;
    }
    if read > CARRY {
        terms[joint * TERMS + CARRY] = 1.0 / (1.0 + (-readouts[joint * read + CARRY] - FIRST_CARRY_LOGIT).exp());
        for wave in 0..WAVES {
            let gain = gait::untrained_gain(wave) + readouts[joint * read + GAIT + gait::gain_of(wave)];
            terms[joint * TERMS + GAIT + wave] =
                gait::SHARE * described[(joint + 1) * width - PARTS + wave % PARTS] * gain;
        }
    }
}
item_kernel!(fn terms_of = terms_of_joint([readouts, described] -> [terms], read: usize, width: usize));

#[cube]
#[allow(clippy::too_many_arguments)]
fn readouts_gradient_of_joint(
    joint: usize,
    described: &[f32],
    terms: &[f32],
    gradient: &[f32],
    of_readouts: &mut [f32],
    read: usize,
    width: usize,
) {
    let free = terms[joint * TERMS] > LEAST_LOG_DEVIATION && terms[joint * TERMS] < MOST_LOG_DEVIATION;
    of_readouts[joint * read] = select(free, gradient[joint * TERMS], 0.0f32);
    if read > CARRY {
        let carry = terms[joint * TERMS + CARRY];
        of_readouts[joint * read + CARRY] = gradient[joint * TERMS + CARRY] * carry * (1.0 - carry);
        for gain in 0..GAINS {
            let mut sum = 0.0f32;
            for wave in 0..WAVES {
                if gait::gain_of(wave) == gain {
                    sum +=
                        described[(joint + 1) * width - PARTS + wave % PARTS] * gradient[joint * TERMS + GAIT + wave];
                }
            }
            of_readouts[joint * read + GAIT + gain] = gait::SHARE * sum;
        }
    }
}
item_kernel!(
    fn readouts_gradient = readouts_gradient_of_joint(
        [described, terms, gradient] -> [of_readouts], read: usize, width: usize
    )
);

/// Each joint's `[joints, TERMS]` terms. `readouts` has the log deviation alone, or the carry's logit and the gait's
/// gains as well; then the constant rows of `described` end with the joints' stepping patterns.
pub fn joint_terms(readouts: Tensor<2>, described: &Tensor<2>) -> Tensor<2> {
    let (shape @ [joints, read], inputs) = (readouts.dims(), [readouts]);
    let (described, width) = (described.clone().without_autodiff(), described.dims()[1]);
    assert!(read == CARRY || (read == GAIT + GAINS && described.dims()[0] == joints));
    let [terms] = terms_of(joints, [&untracked(&inputs)[0], &described], [[joints, TERMS]], read, width);
    record(inputs, terms.clone(), move |gradient, _| {
        readouts_gradient(joints, [&described, &terms, &gradient], [shape], read, width).map(Some)
    })
}

#[cube]
#[allow(clippy::too_many_arguments)]
fn steer_sample(
    sample: usize,
    latent: &[f32],
    terms: &[f32],
    features: &[f32],
    design: &[i32],
    spans: &[i32],
    gaussians: &mut [f32],
    waves: &mut [f32],
    most: usize,
    width: usize,
    first_action: usize,
    gain: f32,
) {
    gait::waves_of_sample(sample, features, waves, width);
    let span = 2 * design[sample] as usize;
    for joint in 0..most {
        let mut mean = 0.0f32;
        let mut log_deviation = 0.0f32;
        if joint < spans[span + 1] as usize {
            let first = (spans[span] as usize + joint) * TERMS;
            let last_action = features[sample * width + first_action + joint * JOINT_VALUES] / ACTION_SCALE;
            mean = gain * latent[sample * most + joint] + terms[first + CARRY] * last_action;
            for wave in 0..WAVES {
                mean += terms[first + GAIT + wave] * waves[sample * WAVES + wave];
            }
            log_deviation = terms[first];
        }
        gaussians[2 * sample * most + joint] = mean.clamp(-LARGEST_MEAN, LARGEST_MEAN);
        gaussians[(2 * sample + 1) * most + joint] = log_deviation;
    }
}
item_kernel!(
    fn steer_samples = steer_sample(
        [latent, terms, features; design, spans] -> [gaussians, waves],
        most: usize, width: usize, first_action: usize, gain: f32
    )
);

/// An item is one joint of one design, over that design's samples.
#[cube]
#[allow(clippy::too_many_arguments)]
fn steering_gradient_of_joint(
    item: usize,
    gaussians: &[f32],
    waves: &[f32],
    features: &[f32],
    gradient: &[f32],
    starts: &[i32],
    spans: &[i32],
    of_latent: &mut [f32],
    of_terms: &mut [f32],
    designs: usize,
    tokens: usize,
    most: usize,
    width: usize,
    first_action: usize,
    gain: f32,
) {
    let design = item / most;
    let joint = item % most;
    let real = joint < spans[2 * design + 1] as usize;
    let first = (spans[2 * design] as usize + joint) * TERMS;
    let mut of_deviation = 0.0f32;
    let mut of_carry = 0.0f32;
    for sample in starts[design] as usize..starts[design + 1] as usize {
        let at = 2 * sample * most + joint;
        let of_mean = select(real && gaussians[at].abs() < LARGEST_MEAN, gradient[at], 0.0f32);
        of_latent[sample * most + joint] = gain * of_mean;
        of_deviation += select(real, gradient[at + most], 0.0f32);
        of_carry += of_mean * features[sample * width + first_action + joint * JOINT_VALUES];
    }
    if joint < rows_of_design(spans, design, designs, tokens) {
        of_terms[first] = of_deviation;
        of_terms[first + CARRY] = of_carry / ACTION_SCALE;
        for wave in 0..WAVES {
            let mut sum = 0.0f32;
            for sample in starts[design] as usize..starts[design + 1] as usize {
                sum += of_latent[sample * most + joint] * waves[sample * WAVES + wave];
            }
            of_terms[first + GAIT + wave] = sum / gain;
        }
    }
}
item_kernel!(
    fn steering_gradient = steering_gradient_of_joint(
        [gaussians, waves, features, gradient; starts, spans] -> [of_latent, of_terms],
        designs: usize, tokens: usize, most: usize, width: usize, first_action: usize, gain: f32
    )
);

/// Each sample's means and then its log deviations, `[samples, 2 · most]`, zero on padding. A mean is `gain · latent`
/// plus the joint's terms.
pub fn steer(latent: Tensor<2>, terms: Tensor<2>, gain: f32, samples: &Samples, routing: &Routing) -> Tensor<2> {
    let (inputs, routing, features) = ([latent, terms], routing.clone(), samples.features.clone().without_autodiff());
    let ([latent, terms], [count, width], most) = (untracked(&inputs), features.dims(), routing.most);
    let (first_action, designs, tokens) = (samples.first_action(), routing.spans.dims()[0] / 2, terms.dims()[0]);
    let (indices, shapes) = ([&routing.design, &routing.spans], [[count, 2 * most], [count, WAVES]]);
    let [gaussians, waves] =
        steer_samples(count, [&latent, &terms, &features], indices, shapes, most, width, first_action, gain);
    record(inputs, gaussians.clone(), move |gradient, _| {
        let (inputs, indices) = ([&gaussians, &waves, &features, &gradient], [routing.starts(), &routing.spans]);
        let (items, shapes) = (designs * most, [[count, most], [tokens, TERMS]]);
        steering_gradient(items, inputs, indices, shapes, designs, tokens, most, width, first_action, gain).map(Some)
    })
}
