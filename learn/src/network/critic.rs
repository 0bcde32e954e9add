//! The critic: three value heads on a direct-design encoding of joints and feet.

use bodyshop_design::FOOT_FEATURES;
use burn::tensor::Tensor;

use super::encoder::{Encoder, Inputs};
use super::features::{CRITIC_GENERAL, FOOT_STATES, JOINT_STATES};
use super::layers::{Size, Stack};
use super::{Bodies, Layout, NetworkShape, Samples, Weights};

const HEADS: usize = 3;

/// The critic's layers. Its parameters are held apart, as [`Weights`].
#[derive(Debug, Clone)]
pub struct CriticNet {
    /// Its matrices.
    pub layout: Layout,
    joints: Encoder,
    feet: Encoder,
    general: usize,
    heads: Stack,
}

impl CriticNet {
    /// The critic of a given shape.
    pub fn new(shape: &NetworkShape) -> Self {
        let (mut layout, paper) = (Layout::default(), shape.is_paper());
        let inputs =
            |described, states| Inputs { described, states, state_in_logits: paper, description_in_values: true };
        let joints = Encoder::new(
            &mut layout,
            "critic.joints",
            shape.critic_joints,
            inputs(shape.joint_features(), JOINT_STATES),
        );
        let feet = Encoder::new(&mut layout, "critic.feet", shape.critic_feet, inputs(FOOT_FEATURES, FOOT_STATES));
        let general = shape.general_features();
        let read =
            joints.pooled + feet.pooled + CRITIC_GENERAL.map(|columns| columns.len()).iter().sum::<usize>() + general;
        let size = Size { heads: HEADS, weight_norm: paper, ..Size::single(read, 1) };
        let heads = Stack::new(&mut layout, "critic.heads", size, &shape.head, 0.3);
        Self { layout, joints, feet, general, heads }
    }

    /// Each head's value, `[samples, 3]`.
    pub fn values(&self, weights: &Weights, bodies: &Bodies, samples: &Samples) -> Tensor<2> {
        let parts =
            [(&self.joints, &bodies.joints, samples.critic_joints()), (&self.feet, &bodies.feet, samples.feet())];
        let [joints, feet] = parts.map(|(encoder, tokens, columns)| {
            let by_design = encoder.channels_by_design(weights, tokens);
            let (channels, routing) = encoder.route(weights, by_design, tokens, samples, columns);
            encoder.pool(weights, &channels, &routing, samples, columns)
        });
        let [orders, state] = CRITIC_GENERAL.map(|columns| samples.columns(columns));
        let input = Tensor::cat(vec![joints, feet, orders, state, bodies.general_of(samples, self.general)], 1);
        self.heads.forward(weights, input)
    }
}
