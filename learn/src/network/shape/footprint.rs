//! The memory that a pass through the networks takes on a GPU, which sizes shards and a run's plan.

use bodyshop_design::{FOOT_FEATURES, GENERAL_FEATURES, JOINT_FEATURES};
use bodyshop_engine::ObservationLayout;

use super::{EncoderShape, NetworkShape};
use crate::backend::Footprint;
use crate::network::{HEADS, gait};

/// A token's hidden layer before and after its norm, its logits, its shares and its offsets.
fn of_token(EncoderShape { hidden, channels, values }: EncoderShape) -> Footprint {
    Footprint::of([hidden, hidden, channels, channels, values])
}

impl NetworkShape {
    /// The descriptions of one design.
    pub(crate) fn design_footprint(joints: usize, feet: usize) -> Footprint {
        Footprint::of([joints * (JOINT_FEATURES + gait::PARTS), feet * FOOT_FEATURES, GENERAL_FEATURES])
    }

    /// What the policy works out for each joint of each design before a rollout.
    pub(crate) fn prepared_footprint(&self) -> Footprint {
        if self.is_paper() { Footprint::default() } else { of_token(self.policy_joints) }
    }

    /// One sample at the peak of a backward pass through either network, where `samples_each` share a design.
    pub(crate) fn sample_footprint(&self, layout: ObservationLayout, samples_each: usize) -> Footprint {
        let samples_each = if self.is_paper() { 1 } else { samples_each };
        let network = |encoders: &[(EncoderShape, usize)], hidden: &[usize], heads: usize| {
            let (mut kept, mut inputs, mut of_tokens) = (Footprint::default(), 2 * GENERAL_FEATURES, 0);
            for &(shape, tokens) in encoders {
                let Footprint { total, widest } = (of_token(shape) + Footprint::of([JOINT_FEATURES])).times(tokens);
                kept = kept + Footprint { total: total / samples_each, widest: widest / samples_each };
                kept = kept + Footprint::of([tokens * shape.values]);
                inputs += shape.channels * shape.values;
                of_tokens = of_tokens.max(2 * widest / samples_each);
            }
            // The first layer is kept before and after its norm, and has both gradients at once.
            let layers = Footprint::of([inputs].into_iter().chain([heads * hidden[0]; 4]));
            let later = heads * hidden[1..].iter().sum::<usize>() / 2;
            kept + Footprint { total: (layers.total + later).max(of_tokens), ..layers }
        };
        let critic = [(self.critic_joints, layout.max_joints), (self.critic_feet, layout.max_feet)];
        network(&[(self.policy_joints, layout.max_joints)], &self.core, 1).or(network(&critic, &self.head, HEADS))
    }
}
