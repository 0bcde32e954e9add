//! The policy: one Gaussian action for each joint of any robot.

use std::ops::Range;

use bodyshop_design::JOINT_FEATURES;
use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use super::encoder::{Channels, Encoder, Inputs};
use super::features::{JOINT_STATES, POLICY_GENERAL};
use super::layers::{Dense, Size, Stack};
use super::{Bodies, Layout, NetworkShape, Samples, Weights, gait};
use crate::backend::ops;

const LARGEST_MEAN: f32 = 10.0;
const DEVIATION_RANGE: [f32; 2] = [0.01, 2.0];
/// An untrained policy keeps 62% of each last action.
const FIRST_CARRY_LOGIT: f32 = 0.5;

/// The policy's layers. Its parameters are held apart, as [`Weights`].
#[derive(Debug, Clone)]
pub struct PolicyNet {
    /// Its matrices.
    pub layout: Layout,
    joints: Encoder,
    general: usize,
    timing: Option<Range<usize>>,
    core: Stack,
    log_deviation: Dense,
    /// The share of its last action that a joint keeps. It smooths both the gait and the exploration.
    carry: Option<Dense>,
    /// A joint's gains on its stepping pattern.
    gait_gains: Option<Dense>,
    action_gain: f32,
}

/// What the policy reads off each joint's channel logits, one row for each token.
#[derive(Debug, Clone)]
struct Readouts {
    log_deviation: Tensor<2>,
    carry: Option<Tensor<2>>,
    gait: Option<Tensor<2>>,
}

/// The part of the policy that depends only on the weights and the designs.
#[derive(Debug, Clone)]
pub struct Prepared(Option<(Channels, Readouts)>);

/// A Gaussian for each sample and joint, `[samples, most joints]`. Both members are zero on padding.
#[derive(Debug, Clone)]
pub struct Actions {
    /// The mean.
    pub mean: Tensor<2>,
    /// The logarithm of the standard deviation.
    pub log_deviation: Tensor<2>,
}

impl PolicyNet {
    /// The policy of a given shape.
    pub fn new(shape: &NetworkShape) -> Self {
        let (mut layout, paper, channels) = (Layout::default(), shape.is_paper(), shape.policy_joints.channels);
        let inputs = Inputs {
            described: shape.joint_features() + if paper { 0 } else { gait::PARTS },
            states: JOINT_STATES,
            state_in_logits: paper,
            description_in_values: !paper,
        };
        let joints = Encoder::new(&mut layout, "policy.joints", shape.policy_joints, inputs);
        let general = shape.general_features();
        let read = joints.pooled + POLICY_GENERAL.len() + general + shape.timing().map_or(0, |it| it.len());
        let size = Size { weight_norm: paper, ..Size::single(read, channels) };
        let core = Stack::new(&mut layout, "policy.core", size, &shape.core, 0.05);
        let mut readout = |name, outputs| Dense::readout(&mut layout, name, Size::single(channels, outputs));
        let log_deviation = readout("policy.log_deviation", 1);
        let carry = (!paper).then(|| readout("policy.carry", 1));
        let gait_gains = (!paper).then(|| readout("policy.gait", gait::GAINS));
        Self {
            layout,
            joints,
            general,
            timing: shape.timing(),
            core,
            log_deviation,
            carry,
            gait_gains,
            action_gain: if paper { 1.0 } else { 3.0 },
        }
    }

    /// Does the work that all samples of these designs share.
    pub fn prepare(&self, weights: &Weights, bodies: &Bodies) -> Prepared {
        let channels = self.joints.channels_by_design(weights, &bodies.joints);
        Prepared(channels.map(|channels| (channels.clone(), self.readouts(weights, &channels, bodies))))
    }

    fn readouts(&self, weights: &Weights, channels: &Channels, bodies: &Bodies) -> Readouts {
        let ([least, most], read) =
            (DEVIATION_RANGE.map(f32::ln), |layer: &Dense| layer.forward(weights, channels.logits.clone()));
        Readouts {
            log_deviation: read(&self.log_deviation).clamp(least, most),
            carry: self.carry.as_ref().map(|carry| sigmoid(read(carry) + FIRST_CARRY_LOGIT)),
            gait: self.gait_gains.as_ref().map(|gains| {
                gait::amplitudes(&bodies.joints.features.clone().narrow(1, JOINT_FEATURES, gait::PARTS), read(gains))
            }),
        }
    }

    /// The action distribution of each sample, in the joints' canonical directions.
    pub fn act(&self, weights: &Weights, prepared: &Prepared, bodies: &Bodies, samples: &Samples) -> Actions {
        let (columns, (by_design, readouts)) = (samples.policy_joints(), prepared.0.clone().unzip());
        let (channels, routing) = self.joints.route(weights, by_design, &bodies.joints, samples, columns);
        let Readouts { log_deviation, carry, gait } =
            readouts.unwrap_or_else(|| self.readouts(weights, &channels, bodies));
        let pooled = self.joints.pool(weights, &channels, &routing, samples, columns);
        let mut inputs = vec![pooled, samples.columns(POLICY_GENERAL), bodies.general_of(samples, self.general)];
        inputs.extend(self.timing.clone().map(|columns| samples.columns(columns)));
        let core = self.core.forward(weights, Tensor::cat(inputs, 1));
        let mut mean = ops::read_out(core, channels.weights, &routing) * self.action_gain;
        if let Some(carry) = carry {
            mean = mean + ops::spread(carry, &routing) * samples.last_actions(routing.most);
        }
        if let Some(amplitudes) = gait {
            mean = mean + ops::read_out(gait::waves(&samples.features), amplitudes, &routing);
        }
        Actions { mean: mean.clamp(-LARGEST_MEAN, LARGEST_MEAN), log_deviation: ops::spread(log_deviation, &routing) }
    }
}
