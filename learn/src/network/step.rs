//! A control step of the policy as one launch. A rollout is a long chain of small steps, so on a GPU their launches
//! would cost more than their arithmetic. [`PolicyNet::act`] defines what it must give.

use bodyshop_design::GENERAL_FEATURES;
use bodyshop_engine::ObservationLayout;
use burn::tensor::{Int, Tensor};

use super::features::{
    ACTION_COLUMN, ACTION_SCALE, COMMAND_SCALE, JOINT_STATES, JOINT_VALUES, LARGEST_FEATURE, POLICY_GENERAL, TIMING,
};
use super::steering::{CARRY, GAIT, LARGEST_MEAN, TERMS};
use super::{Bodies, FeatureMap, PolicyNet, Prepared, Weights, gait};
use crate::backend::shader::{self, Shader};
use crate::backend::{NORM_EPSILON, THREADS, blocks, is_cpu, items};

/// Environments in a workgroup.
const ROWS: usize = 8;
const BUFFERS: [&str; 10] =
    ["weights", "shares", "offsets", "terms", "scales", "general", "observations", "noise", "records", "commanded"];

/// The sizes that a kernel is compiled for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct StepShader {
    /// The core's inputs, and each layer's outputs.
    widths: Vec<usize>,
    values: usize,
    general: usize,
    state_kernel_at: usize,
    action_gain_bits: u32,
}

impl StepShader {
    fn channels(&self) -> usize {
        self.widths[self.widths.len() - 1]
    }

    fn widest(&self, from_layer: usize) -> usize {
        self.widths[from_layer..].iter().copied().fold(0, usize::max)
    }

    fn fits(&self, like: &Tensor<2>) -> bool {
        (self.channels() * self.values * ROWS).is_multiple_of(THREADS)
            && BUFFERS.len() < shader::most_buffers(like)
            && size_of::<f32>() * (self.widest(0) * ROWS + THREADS) <= shader::most_shared_bytes(like)
    }
}

impl Shader for StepShader {
    fn buffers(&self) -> Vec<String> {
        BUFFERS.map(String::from).into()
    }

    fn index_buffers(&self) -> &'static [&'static str] {
        &["spans"]
    }

    fn source(&self) -> String {
        let counts = [
            ("LAYERS", self.widths.len() - 1),
            ("WIDEST_INPUT", self.widest(0)),
            ("WIDEST_OUTPUT", self.widest(1)),
            ("CHANNELS", self.channels()),
            ("VALUES", self.values),
            ("STATES", JOINT_STATES),
            ("STATE_KERNEL_AT", self.state_kernel_at),
            ("COLUMNS_AT", self.state_kernel_at + JOINT_STATES * self.values),
            ("OBSERVED", POLICY_GENERAL.end),
            ("GENERAL", self.general),
            ("GENERAL_FEATURES", GENERAL_FEATURES),
            ("FIRST_TIMING", TIMING.start),
            ("COMMAND", ObservationLayout::COMMAND),
            ("CLOCK", ObservationLayout::CLOCK),
            ("SLOT", ObservationLayout::SLOT),
            ("LOG_TIME_SCALE", ObservationLayout::LOG_TIME_SCALE),
            ("JOINT_VALUES", JOINT_VALUES),
            ("ACTION_COLUMN", ACTION_COLUMN),
            ("TERMS", TERMS),
            ("CARRY", CARRY),
            ("GAIT", GAIT),
            ("PARTS", gait::PARTS),
        ];
        let amounts = [
            ("ACTION_GAIN", f32::from_bits(self.action_gain_bits)),
            ("ACTION_SCALE", ACTION_SCALE),
            ("COMMAND_SCALE", COMMAND_SCALE),
            ("LARGEST_FEATURE", LARGEST_FEATURE),
            ("LARGEST_MEAN", LARGEST_MEAN),
            ("NORM_EPSILON", NORM_EPSILON),
        ];
        let counts = counts.map(|(name, count)| format!("const {name} = {count}u;\n")).concat();
        let amounts = amounts.map(|(name, amount)| format!("const {name} = {amount:?}f;\n")).concat();
        let widths: String = self.widths.iter().map(|width| format!("{width}u, ")).collect();
        format!("{counts}{amounts}const WIDTHS = array({widths});\n{}", include_str!("step.wgsl"))
    }
}

/// A policy with its weights and designs, ready for that launch.
pub struct FusedStep {
    shader: StepShader,
    /// The first six of [`BUFFERS`].
    tables: [Tensor<2>; 6],
    spans: Tensor<1, Int>,
    layout: ObservationLayout,
}

impl FusedStep {
    /// `None` on the CPU, for the paper's policy, and on a device too small for the kernel.
    pub fn new(
        policy: &PolicyNet,
        weights: &Weights,
        prepared: &Prepared,
        bodies: &Bodies,
        features: &FeatureMap,
    ) -> Option<Self> {
        let (channels, terms) = prepared.0.clone().filter(|(_, terms)| !is_cpu(&terms.device()))?;
        let (core, state_kernel) = (policy.core.matrices(weights), policy.joints.state_kernel(weights));
        let outputs = core.iter().map(|[kernel, _]| kernel.dims()[1]);
        let shader = StepShader {
            widths: std::iter::once(core[0][0].dims()[0]).chain(outputs).collect(),
            values: state_kernel.dims()[1],
            general: policy.general,
            state_kernel_at: core.as_flattened().iter().map(|matrix| matrix.shape().num_elements()).sum(),
            action_gain_bits: policy.action_gain.to_bits(),
        };
        let constants = core.into_flattened().into_iter().chain([state_kernel, features.columns.clone()]);
        let constants = blocks::stack(&Vec::from_iter(constants.map(|matrix| matrix.reshape([-1, 1]))));
        let tables =
            [constants, channels.weights, channels.offsets, terms, features.scales.clone(), bodies.general.clone()];
        let (spans, layout) = (bodies.joints.spans.clone(), features.layout);
        shader.fits(&tables[0]).then_some(Self { shader, tables, spans, layout })
    }

    /// The engine's actions, and each environment's record. With `noise`, actions are drawn with its standard normal
    /// values, from the given row on; without, they are the means.
    pub fn run(&self, observations: &Tensor<2>, noise: Option<(&Tensor<2>, usize)>) -> [Tensor<2>; 2] {
        let ([envs, width], joints) = (observations.dims(), self.layout.max_joints);
        let [commanded, records] = [joints, width + joints + 2].map(|width| items::blank(observations, [envs, width]));
        let (table, first) = noise.unwrap_or((observations, 0));
        assert!(width == self.layout.width() && (first + envs) * joints <= table.shape().num_elements());
        let buffers: Vec<_> = self.tables.iter().chain([observations, table, &records, &commanded]).collect();
        let (designs, explores) = (self.spans.dims()[0] / 2, noise.is_some().into());
        let sizes = [envs, width, self.layout.joints_offset(), joints, designs, explores, first * joints];
        shader::launch(self.shader.clone(), envs.div_ceil(ROWS), &buffers, &[&self.spans], &sizes);
        [commanded, records]
    }
}
