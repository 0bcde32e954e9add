//! The critic: three value heads on a direct-design encoding of joints and feet.

use std::ops::Range;

use bodyshop_design::FOOT_FEATURES;
use bodyshop_engine::ObservationLayout;
use burn::tensor::Tensor;

use super::encoder::{Encoder, EncoderInputs};
use super::features::{CRITIC_GENERAL, FOOT_STATES, JOINT_STATES};
use super::layers::{Dense, Finish, Size, Stack};
use super::{Bodies, NetworkShape, ParameterLayout, Samples, Weights};
use crate::backend::ops::{join, whole};

/// Each value is the mean of this many heads.
pub const HEADS: usize = 3;

/// The critic's layers. Its parameters are held apart, as [`Weights`].
#[derive(Debug, Clone)]
pub struct CriticNet {
    /// Its matrices.
    pub layout: ParameterLayout,
    joints: Encoder,
    feet: Encoder,
    general: usize,
    timing: Option<Range<usize>>,
    sees_ground: bool,
    heads: Stack,
    energy: Option<Dense>,
}

impl CriticNet {
    /// The critic of a given shape.
    pub fn new(shape: &NetworkShape) -> Self {
        let (mut layout, paper) = (ParameterLayout::default(), shape.is_paper());
        let inputs = |described, states| EncoderInputs {
            described,
            states,
            state_in_logits: paper,
            description_in_values: true,
        };
        let joints = Encoder::new(
            &mut layout,
            "critic.joints",
            shape.critic_joints,
            inputs(shape.joint_features(), JOINT_STATES),
        );
        let feet = Encoder::new(&mut layout, "critic.feet", shape.critic_feet, inputs(FOOT_FEATURES, FOOT_STATES));
        let general = shape.general_features();
        let observed: usize = CRITIC_GENERAL.into_iter().chain(shape.timing()).map(|columns| columns.len()).sum();
        let ground = if shape.sees_ground { ObservationLayout::GROUND_VALUES } else { 0 };
        let read = joints.pooled + feet.pooled + observed + general + ground;
        let size = Size { heads: HEADS, weight_norm: paper, ..Size::single(read, 1) };
        let heads = Stack::new(&mut layout, "critic.heads", size, &shape.head, 0.3);
        let size = Size { inputs: shape.head[shape.head.len() - 1], shared_input: false, ..size };
        let energy = shape.extended.then(|| Dense::new(&mut layout, "critic.energy", size, Finish::Linear(0.3)));
        Self { layout, joints, feet, general, timing: shape.timing(), sees_ground: shape.sees_ground, heads, energy }
    }

    /// Each head's discounted reward and then, if the networks are extended, each one's discounted energy:
    /// `[samples, 3]` or `[samples, 6]`.
    pub fn values(&self, weights: &Weights, bodies: &Bodies, samples: &Samples) -> Tensor<2> {
        let parts =
            [(&self.joints, &bodies.joints, samples.critic_joints()), (&self.feet, &bodies.feet, samples.feet())];
        let [joints, feet] = parts.map(|(encoder, tokens, columns)| {
            let by_design = encoder.channels_by_design(weights, tokens);
            let (channels, routing) = encoder.route(weights, by_design, tokens, samples, columns);
            encoder.pool(weights, &channels, &routing, samples, columns)
        });
        let [orders, state] = CRITIC_GENERAL.map(|columns| samples.columns(columns));
        let [joints, feet, general] = [joints, feet, bodies.general_of(samples, self.general)].map(whole);
        let timing = samples.columns(self.timing.clone().unwrap_or_default());
        let ground = if self.sees_ground { samples.ground() } else { samples.columns(0..0) };
        let input = join([joints, feet, orders, state, general, timing, ground]);
        let (rewards, hidden) = self.heads.forward_with_hidden(weights, input);
        match &self.energy {
            Some(energy) => join([rewards, energy.forward(weights, hidden)].map(whole)),
            None => rewards,
        }
    }

    /// The mean over heads of each value, `[samples, 1]` or `[samples, 2]`.
    pub fn means(&self, weights: &Weights, bodies: &Bodies, samples: &Samples) -> Tensor<2> {
        let heads = self.values(weights, bodies, samples);
        let [rows, columns] = heads.dims();
        heads.reshape([rows * columns / HEADS, HEADS]).mean_dim(1).reshape([rows, columns / HEADS])
    }
}
