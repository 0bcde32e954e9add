//! The policy: one Gaussian action for each joint of any robot.

use burn::tensor::Tensor;

use super::encoder::{Channels, Encoder, Inputs};
use super::features::{JOINT_STATES, POLICY_GENERAL};
use super::layers::{Dense, Finish, Size, Stack};
use super::{Bodies, Layout, NetworkShape, Samples, Weights};
use crate::backend::ops;

const LARGEST_MEAN: f32 = 10.0;
const DEVIATION_RANGE: [f32; 2] = [0.01, 2.0];

/// The policy's layers. Its parameters are held apart, as [`Weights`].
#[derive(Debug, Clone)]
pub struct PolicyNet {
    /// Its matrices.
    pub layout: Layout,
    joints: Encoder,
    general: usize,
    core: Stack,
    log_deviation: Dense,
    action_gain: f32,
}

/// The part of the policy that depends only on the weights and the designs.
#[derive(Debug, Clone)]
pub struct Prepared {
    channels: Option<Channels>,
    log_deviation: Option<Tensor<2>>,
}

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
            described: shape.joint_features(),
            states: JOINT_STATES,
            state_in_logits: paper,
            description_in_values: !paper,
        };
        let joints = Encoder::new(&mut layout, "policy.joints", shape.policy_joints, inputs);
        let general = shape.general_features();
        let read = joints.pooled + POLICY_GENERAL.len() + general;
        let size = Size { weight_norm: paper, ..Size::single(read, channels) };
        let core = Stack::new(&mut layout, "policy.core", size, &shape.core, 0.05);
        let log_deviation =
            Dense::new(&mut layout, "policy.log_deviation", Size::single(channels, 1), Finish::Linear(0.01));
        Self { layout, joints, general, core, log_deviation, action_gain: if paper { 1.0 } else { 3.0 } }
    }

    /// Does the work that all samples of these designs share.
    pub fn prepare(&self, weights: &Weights, bodies: &Bodies) -> Prepared {
        let channels = self.joints.channels_by_design(weights, &bodies.joints);
        Prepared { log_deviation: channels.as_ref().map(|channels| self.log_deviation(weights, channels)), channels }
    }

    fn log_deviation(&self, weights: &Weights, channels: &Channels) -> Tensor<2> {
        let [least, most] = DEVIATION_RANGE.map(f32::ln);
        self.log_deviation.forward(weights, channels.logits.clone()).clamp(least, most)
    }

    /// The action distribution of each sample, in the joints' canonical directions.
    pub fn act(&self, weights: &Weights, prepared: &Prepared, bodies: &Bodies, samples: &Samples) -> Actions {
        let columns = samples.policy_joints();
        let (channels, routing) =
            self.joints.route(weights, prepared.channels.clone(), &bodies.joints, samples, columns);
        let log_deviation = prepared.log_deviation.clone().unwrap_or_else(|| self.log_deviation(weights, &channels));
        let pooled = self.joints.pool(weights, &channels, &routing, samples, columns);
        let input =
            Tensor::cat(vec![pooled, samples.columns(POLICY_GENERAL), bodies.general_of(samples, self.general)], 1);
        let mean = ops::read_out(self.core.forward(weights, input), channels.weights, &routing) * self.action_gain;
        Actions { mean: mean.clamp(-LARGEST_MEAN, LARGEST_MEAN), log_deviation: ops::spread(log_deviation, &routing) }
    }
}
