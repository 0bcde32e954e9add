//! Dense layers, alone or side by side as heads.

use burn::tensor::Tensor;

use super::parameters::{Id, Initialiser, ParameterLayout, RateScale, Weights};
use crate::backend::ops;
use crate::onnx::{Graph, GraphValue};

/// What follows a layer's product.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finish {
    /// A bias alone; the kernel starts at this gain.
    Linear(f32),
    Elu,
    NormElu,
}

/// The size of a layer.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    /// Inputs of each head.
    pub inputs: usize,
    /// Outputs of each head.
    pub outputs: usize,
    pub heads: usize,
    /// All heads read the same inputs, so one product serves them.
    pub shared_input: bool,
    pub weight_norm: bool,
}

impl Size {
    pub fn single(inputs: usize, outputs: usize) -> Self {
        Self { inputs, outputs, heads: 1, shared_input: true, weight_norm: false }
    }
}

#[derive(Debug, Clone)]
pub struct Dense {
    kernel: Id,
    /// The bias, and a norm's gain and shift.
    vectors: Id,
    /// Under weight normalisation, the length of each of the kernel's columns.
    lengths: Option<Id>,
    products: usize,
    outputs: usize,
    finish: Finish,
}

impl Dense {
    pub fn new(layout: &mut ParameterLayout, name: &str, size: Size, finish: Finish) -> Self {
        let (products, columns) = (if size.shared_input { 1 } else { size.heads }, size.heads * size.outputs);
        let gain = if let Finish::Linear(gain) = finish { gain } else { 1.0 };
        let deviation = if size.weight_norm { 1.0 } else { gain } / (size.inputs as f32).sqrt();
        let rows = if finish == Finish::NormElu { vec![0.0, 1.0, 0.0] } else { vec![0.0] };
        let mut add = |part: &str, shape, start| layout.add(format!("{name}.{part}"), shape, start);
        let layer = Self {
            kernel: add("kernel", [products * size.inputs, columns / products], Initialiser::Random(deviation)),
            vectors: add("vectors", [rows.len(), columns], Initialiser::Rows(rows)),
            lengths: size.weight_norm.then(|| add("lengths", [1, columns], Initialiser::Rows(vec![gain]))),
            products,
            outputs: size.outputs,
            finish,
        };
        if finish == Finish::NormElu {
            layout.set_rate_scale(layer.kernel, RateScale::Relative);
        }
        layer
    }

    /// Named linear layers straight to the actions, as one. It learns slowly, or it would use up the policy's whole step.
    pub fn readout(layout: &mut ParameterLayout, inputs: usize, outputs: &[(&str, usize)]) -> Self {
        const GAIN: f32 = 0.01;
        let mut layer = Self::new(layout, outputs[0].0, Size::single(inputs, outputs[0].1), Finish::Linear(GAIN));
        for &(name, outputs) in &outputs[1..] {
            layout.widen(
                layer.kernel,
                format!("{name}.kernel"),
                outputs,
                Initialiser::Random(GAIN / (inputs as f32).sqrt()),
            );
            layout.widen(layer.vectors, format!("{name}.vectors"), outputs, Initialiser::Rows(vec![0.0]));
            layer.outputs += outputs;
        }
        layout.set_rate_scale(layer.kernel, RateScale::Fixed(0.25));
        layer
    }

    fn kernel(&self, weights: &Weights) -> Tensor<2> {
        let kernel = weights[self.kernel].clone();
        let Some(lengths) = self.lengths else { return kernel };
        let [rows, columns] = kernel.dims();
        let kernel = kernel.reshape([self.products, rows / self.products, columns]);
        let lengths = weights[lengths].clone().reshape([self.products, 1, columns]);
        ops::summed((kernel.clone() * (lengths / kernel.square().sum_dim(1).sqrt())).reshape([rows, columns]))
    }

    pub fn forward(&self, weights: &Weights, input: Tensor<2>) -> Tensor<2> {
        let (kernel, vectors, precision) = (self.kernel(weights), weights[self.vectors].clone(), weights.precision);
        match self.finish {
            Finish::NormElu => {
                ops::normalise(ops::project(input, kernel, self.products, precision), vectors, self.outputs)
            }
            finish => ops::dense(input, [kernel, vectors], finish == Finish::Elu, self.products, precision),
        }
    }

    /// [`Dense::forward`] of a single head, in an ONNX graph.
    fn emit(&self, graph: &mut Graph, weights: &Weights, input: GraphValue) -> GraphValue {
        let vector = |row| weights[self.vectors].clone().narrow(0, row, 1).flatten::<1>(0, 1);
        let product = graph.with("MatMul", input, self.kernel(weights));
        let biased = graph.with("Add", product, vector(0));
        match self.finish {
            Finish::Linear(_) => biased,
            Finish::Elu => graph.apply("Elu", &[biased]),
            Finish::NormElu => {
                let [gain, shift] = [1, 2].map(|row| graph.constant(vector(row)));
                let normal = graph.layer_norm(biased, gain, shift, ops::NORM_EPSILON);
                graph.apply("Elu", &[normal])
            }
        }
    }
}

/// Hidden layers, the first of them normalised, and then a linear one.
#[derive(Debug, Clone)]
pub struct Stack(Vec<Dense>);

impl Stack {
    /// `size` gives the inputs of the first layer and the outputs of the last, which starts at `last_gain`.
    pub fn new(layout: &mut ParameterLayout, name: &str, size: Size, hidden: &[usize], last_gain: f32) -> Self {
        let widths: Vec<usize> = [&[size.inputs], hidden, &[size.outputs]].concat();
        let layer = |(depth, pair): (usize, &[usize])| {
            let finish = match depth {
                0 => Finish::NormElu,
                _ if depth == hidden.len() => Finish::Linear(last_gain),
                _ => Finish::Elu,
            };
            let size = Size { inputs: pair[0], outputs: pair[1], shared_input: depth == 0, ..size };
            Dense::new(layout, &format!("{name}.{depth}"), size, finish)
        };
        Self(widths.windows(2).enumerate().map(layer).collect())
    }

    pub fn forward(&self, weights: &Weights, input: Tensor<2>) -> Tensor<2> {
        self.forward_with_hidden(weights, input).0
    }

    /// [`Stack::forward`] in an ONNX graph.
    pub fn emit(&self, graph: &mut Graph, weights: &Weights, input: GraphValue) -> GraphValue {
        self.0.iter().fold(input, |values, layer| layer.emit(graph, weights, values))
    }

    /// Each layer's kernel and vectors.
    pub fn matrices(&self, weights: &Weights) -> Vec<[Tensor<2>; 2]> {
        self.0.iter().map(|layer| [layer.kernel(weights), weights[layer.vectors].clone()]).collect()
    }

    /// The output, and what the last layer read.
    pub fn forward_with_hidden(&self, weights: &Weights, input: Tensor<2>) -> (Tensor<2>, Tensor<2>) {
        let (last, hidden) = self.0.split_last().expect("a stack has a last layer");
        let hidden = hidden.iter().fold(input, |values, layer| layer.forward(weights, values));
        (last.forward(weights, hidden.clone()), hidden)
    }
}
