//! Pools any number of tokens into one vector.

use burn::tensor::{Int, Tensor};

use super::bodies::Tokens;
use super::features::Samples;
use super::layers::{Size, Stack};
use super::parameters::{Id, Initialiser, ParameterLayout, Weights};
use super::shape::EncoderShape;
use super::shares::{COLDEST, channel_shares};
use crate::backend::ops::{self, Columns, Precision, Routing};
use crate::onnx::{Graph, GraphValue};

/// What an encoder reads.
#[derive(Debug, Clone, Copy)]
pub struct EncoderInputs {
    /// Description values of a token.
    pub described: usize,
    /// State values of a token.
    pub states: usize,
    /// The channel logits read the state as well.
    pub state_in_logits: bool,
    /// The value vectors read the description as well.
    pub description_in_values: bool,
}

#[derive(Debug, Clone)]
pub struct Encoder {
    inputs: EncoderInputs,
    logits: Stack,
    log_temperature: Id,
    state_values: Id,
    description_values: Option<Id>,
    value_bias: Id,
    /// The width of the pooled vector.
    pub pooled: usize,
}

/// What each token brings to the pool; every member has one row for each token.
#[derive(Debug, Clone)]
pub struct Channels {
    pub logits: Tensor<2>,
    pub weights: Tensor<2>,
    pub offsets: Tensor<2>,
}

impl Encoder {
    pub fn new(layout: &mut ParameterLayout, name: &str, shape: EncoderShape, inputs: EncoderInputs) -> Self {
        let read = inputs.described + if inputs.state_in_logits { inputs.states } else { 0 };
        let logits =
            Stack::new(layout, &format!("{name}.logits"), Size::single(read, shape.channels), &[shape.hidden], 1.0);
        let temperature: f32 = if inputs.state_in_logits { 1.0 } else { 0.2 };
        let mut add = |part: &str, shape, start| layout.add(format!("{name}.{part}"), shape, start);
        let random = |inputs: usize, gain: f32| Initialiser::Random(gain / (inputs as f32).sqrt());
        Self {
            inputs,
            logits,
            log_temperature: add("log_temperature", [1, 1], Initialiser::Rows(vec![(temperature - COLDEST).ln()])),
            state_values: add("values.state", [inputs.states, shape.values], random(inputs.states, 1.0)),
            description_values: inputs
                .description_in_values
                .then(|| add("values.description", [inputs.described, shape.values], random(inputs.described, 0.3))),
            value_bias: add("values.bias", [1, shape.values], Initialiser::Rows(vec![0.0])),
            pooled: shape.channels * shape.values,
        }
    }

    /// The channels of every design's tokens, if they depend on the description alone.
    pub fn channels_by_design(&self, weights: &Weights, tokens: &Tokens) -> Option<Channels> {
        (!self.inputs.state_in_logits)
            .then(|| self.channels(weights, tokens.features.clone().narrow(1, 0, self.inputs.described)))
    }

    /// `rows` holds each token's description, followed by its state if the logits read that.
    fn channels(&self, weights: &Weights, rows: Tensor<2>) -> Channels {
        let logits = self.logits.forward(weights, rows.clone());
        let bias = weights[self.value_bias].clone();
        let offsets = match self.description_values {
            Some(kernel) => {
                let described = rows.narrow(1, 0, self.inputs.described);
                ops::dense(described, [weights[kernel].clone(), bias], false, 1, Precision::Exact)
            }
            None => ops::repeat(bias, rows.dims()[0]),
        };
        let shares = channel_shares(logits.clone(), weights[self.log_temperature].clone());
        Channels { logits, weights: shares, offsets }
    }

    /// What turns a token's state into its value vector.
    pub fn state_kernel(&self, weights: &Weights) -> Tensor<2> {
        weights[self.state_values].clone()
    }

    /// The channels that the samples read, and the way to them. `by_design` is from [`Self::channels_by_design`].
    pub fn route(
        &self,
        weights: &Weights,
        by_design: Option<Channels>,
        tokens: &Tokens,
        samples: &Samples,
        columns: Columns,
    ) -> (Channels, Routing) {
        let routing = samples.routing(tokens.spans.clone(), tokens.most);
        if let Some(channels) = by_design {
            return (channels, routing);
        }
        // Every sample becomes a design of its own, padded to the same number of tokens.
        let (count, most, device) = (samples.features.dims()[0], tokens.most, routing.design.device());
        let spans = routing.spans.reshape([-1, 2]).select(0, routing.design);
        let (first, real) = (spans.clone().narrow(1, 0, 1), spans.narrow(1, 1, 1));
        let rows: Tensor<2, Int> = first + ops::indices(0..most, &device).reshape([1, most]);
        let rows = rows.clamp_max(tokens.features.dims()[0] as i32 - 1).flatten(0, 1);
        let described = tokens.features.clone().narrow(1, 0, self.inputs.described).select(0, rows);
        let state = (0..most)
            .flat_map(|token| (0..self.inputs.states).map(move |at| columns.first + token * columns.stride + at));
        let states = samples.features.clone().select(1, ops::indices(state, &device));
        let rows = Tensor::cat(vec![described, states.reshape([count * most, self.inputs.states])], 1);
        let starts = ops::indices(0..count + 1, &device);
        let design = starts.clone().narrow(0, 0, count);
        let spans = Tensor::cat(vec![design.clone().reshape([count, 1]) * most as i32, real], 1).flatten(0, 1);
        (self.channels(weights, rows), Routing { design, starts: Some(starts), spans, most })
    }

    /// `[samples, pooled]`.
    pub fn pool(
        &self,
        weights: &Weights,
        channels: &Channels,
        routing: &Routing,
        samples: &Samples,
        columns: Columns,
    ) -> Tensor<2> {
        let kernel = self.state_kernel(weights);
        let values = ops::token_values(&samples.features, columns, kernel, channels.offsets.clone(), routing);
        ops::pool(values, channels.weights.clone(), routing)
    }

    /// [`Self::route`] and [`Self::pool`] for one design, in an ONNX graph: the pooled vector and the channel weights.
    pub fn emit(
        &self,
        graph: &mut Graph,
        weights: &Weights,
        tokens: &Tokens,
        features: GraphValue,
        columns: Columns,
    ) -> [GraphValue; 2] {
        let EncoderInputs { described, states, state_in_logits, description_in_values: _ } = self.inputs;
        let places =
            (0..tokens.most).flat_map(|token| (0..states).map(move |at| columns.first + token * columns.stride + at));
        let state = graph.gather(features, &[tokens.most, states], places);
        let descriptions = tokens.features.clone().narrow(1, 0, described);
        let (shares, offsets) = if state_in_logits {
            let at_rest = Tensor::zeros([tokens.most, states], &descriptions.device());
            let offsets = self.channels(weights, Tensor::cat(vec![descriptions.clone(), at_rest], 1)).offsets;
            let descriptions = graph.repeated(features, descriptions);
            let rows = graph.concat(&[descriptions, state]);
            let logits = self.logits.emit(graph, weights, rows);
            let bounded = graph.apply("Tanh", &[logits]);
            let cooled = graph.with("Div", bounded, weights[self.log_temperature].clone().exp() + COLDEST);
            (graph.apply("Softmax", &[cooled]), offsets)
        } else {
            let Channels { logits: _, weights, offsets } = self.channels(weights, descriptions);
            (graph.constant(weights), offsets)
        };
        let product = graph.with("MatMul", state, self.state_kernel(weights));
        let shifted = graph.with("Add", product, offsets);
        let values = graph.apply("Elu", &[shifted]);
        let by_value = graph.transpose(values);
        let pooled = graph.apply("MatMul", &[by_value, shares]);
        [graph.reshape(pooled, &[self.pooled]), shares]
    }
}
