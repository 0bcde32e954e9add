//! The policy: one Gaussian action for each joint of any robot.

use std::ops::Range;

use burn::tensor::Tensor;

use super::encoder::{Channels, Encoder, EncoderInputs};
use super::features::{ACTION_SCALE, JOINT_STATES, JOINT_VALUES, POLICY_GENERAL};
use super::layers::{Dense, Size, Stack};
use super::steering::{CARRY, GAIT, LARGEST_MEAN, joint_terms, steer};
use super::{Bodies, NetworkShape, ParameterLayout, Samples, Weights, gait};
use crate::backend::ops::{self, whole};
use crate::onnx::{Graph, GraphValue};

/// The policy's layers. Its parameters are held apart, as [`Weights`].
#[derive(Debug, Clone)]
pub struct PolicyNet {
    /// Its matrices.
    pub layout: ParameterLayout,
    pub(super) joints: Encoder,
    pub(super) general: usize,
    timing: Option<Range<usize>>,
    pub(super) core: Stack,
    /// Reads off a joint's channel logits its log deviation. All but the paper's policy also read the share of its last
    /// action that it keeps, which smooths both the gait and the exploration, and its gains on its stepping pattern.
    readout: Dense,
    pub(super) action_gain: f32,
}

/// The part of the policy that depends only on the weights and the designs: each joint's channels and terms.
#[derive(Debug, Clone)]
pub struct Prepared(pub(super) Option<(Channels, Tensor<2>)>);

/// A Gaussian for each sample and joint: its means and then its log deviations, `[samples, 2 · most joints]`, all zero
/// on padding.
#[derive(Debug, Clone)]
pub struct Actions(pub Tensor<2>);

impl Actions {
    /// The numbers of samples and of joints.
    pub fn shape(&self) -> [usize; 2] {
        [self.0.dims()[0], self.0.dims()[1] / 2]
    }

    /// The means, `[samples, most joints]`.
    pub fn mean(&self) -> Tensor<2> {
        self.0.clone().narrow(1, 0, self.shape()[1])
    }
}

impl PolicyNet {
    /// The policy of a given shape.
    pub fn new(shape: &NetworkShape) -> Self {
        let (mut layout, paper, channels) =
            (ParameterLayout::default(), shape.is_paper(), shape.policy_joints.channels);
        let inputs = EncoderInputs {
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
        let outputs = [("policy.log_deviation", 1), ("policy.carry", 1), ("policy.gait", gait::GAINS)];
        let readout = Dense::readout(&mut layout, channels, if paper { &outputs[..1] } else { &outputs });
        let action_gain = if paper { 1.0 } else { 3.0 };
        Self { layout, joints, general, timing: shape.timing(), core, readout, action_gain }
    }

    /// Does the work that all samples of these designs share.
    pub fn prepare(&self, weights: &Weights, bodies: &Bodies) -> Prepared {
        let channels = self.joints.channels_by_design(weights, &bodies.joints);
        Prepared(channels.map(|channels| (channels.clone(), self.terms(weights, &channels, bodies))))
    }

    fn terms(&self, weights: &Weights, channels: &Channels, bodies: &Bodies) -> Tensor<2> {
        joint_terms(self.readout.forward(weights, channels.logits.clone()), &bodies.joints.features)
    }

    /// The action distribution of each sample, in the joints' canonical directions.
    pub fn act(&self, weights: &Weights, prepared: &Prepared, bodies: &Bodies, samples: &Samples) -> Actions {
        let (columns, (by_design, terms)) = (samples.policy_joints(), prepared.0.clone().unzip());
        let (channels, routing) = self.joints.route(weights, by_design, &bodies.joints, samples, columns);
        let terms = terms.unwrap_or_else(|| self.terms(weights, &channels, bodies));
        let input = ops::join([
            whole(self.joints.pool(weights, &channels, &routing, samples, columns)),
            samples.columns(POLICY_GENERAL),
            whole(bodies.general_of(samples, self.general)),
            samples.columns(self.timing.clone().unwrap_or_default()),
        ]);
        let latent = ops::read_out(self.core.forward(weights, input), channels.weights, &routing);
        Actions(steer(latent, terms, self.action_gain, samples, &routing))
    }

    /// The mean of [`PolicyNet::act`] for one design, in an ONNX graph. `sample` is any sample of that design.
    pub(crate) fn emit(
        &self,
        graph: &mut Graph,
        weights: &Weights,
        bodies: &Bodies,
        sample: &Samples,
        features: GraphValue,
    ) -> GraphValue {
        // Every part is named, so that a new one does not compile until it is in the graph too.
        let Self { layout: _, joints, general, timing, core, readout: _, action_gain } = self;
        let [pooled, shares] = joints.emit(graph, weights, &bodies.joints, features, sample.policy_joints());
        let general = graph.repeated(features, bodies.general_of(sample, *general).flatten::<1>(0, 1));
        let mut inputs = vec![pooled, graph.columns(features, POLICY_GENERAL), general];
        inputs.extend(timing.clone().map(|columns| graph.columns(features, columns)));
        let inputs = graph.concat(&inputs);
        let core = core.emit(graph, weights, inputs);
        let read = graph.read_out(core, shares);
        let mut mean = graph.with_number("Mul", read, *action_gain);
        // The paper's policy, which alone has no terms by design, neither carries nor steps.
        if let Some((_, terms)) = self.prepare(weights, bodies).0 {
            let (most, terms) = (bodies.joints.most, terms.transpose());
            let columns = (0..most).map(|joint| sample.first_action() + joint * JOINT_VALUES);
            let last_actions = graph.gather(features, &[most], columns);
            let carried = graph.with("Mul", last_actions, terms.clone().narrow(0, CARRY, 1) / ACTION_SCALE);
            let waves = gait::emit_waves(graph, features);
            let stepped = graph.with("MatMul", waves, terms.narrow(0, GAIT, gait::WAVES));
            mean = graph.apply("Sum", &[mean, carried, stepped]);
        }
        graph.clamp(mean, LARGEST_MEAN)
    }
}
