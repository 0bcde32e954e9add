//! Kernels for burn's CPU backend. Each runs on one thread: callers spread whole shards over the cores.

mod blocks;
mod norm;
mod products;
mod tokens;

use burn::tensor::{Int, Tensor, TensorData};
use burn_flex::{Flex, FlexTensor};

use super::autodiff::primitive;
use super::blocks::{Block, sum_parts};
use super::{Columns, Kernels, Layer, Matrix, Normalised, Order, Routing};

pub struct CpuKernels;

/// A tensor's values in row-major order, borrowed where they already lie that way.
pub struct Packed(FlexTensor);

impl Packed {
    fn new(tensor: FlexTensor) -> Self {
        let layout = tensor.layout();
        Self(match (layout.shape().as_slice(), layout.strides()) {
            _ if tensor.is_contiguous() => tensor,
            // Some columns of a wider matrix, which burn would copy entry by entry.
            (&[rows, columns], &[step, 1]) => {
                let row =
                    |row: usize| &tensor.storage::<f32>()[layout.start_offset() + row * step as usize..][..columns];
                let values = (0..rows).map(row).collect::<Vec<_>>().concat();
                FlexTensor::from_data(TensorData::new(values, [rows, columns]))
            }
            _ => tensor.to_contiguous(),
        })
    }

    pub fn of(matrix: &Matrix) -> Self {
        Self::new(primitive::<Flex>(matrix.clone()))
    }

    pub fn of_indices(indices: &Tensor<1, Int>) -> Self {
        Self::new(indices.clone().try_into_primitive::<Flex>().expect("indices are on the operands' device"))
    }

    pub fn floats(&self) -> &[f32] {
        self.0.as_slice().expect("networks compute in f32")
    }

    pub fn integers(&self) -> &[i32] {
        self.0.as_slice().expect("indices are i32")
    }
}

pub fn matrix(values: Vec<f32>, shape: [usize; 2]) -> Matrix {
    Matrix::from_primitive::<Flex>(FlexTensor::from_data(TensorData::new(values, shape)))
}

/// Neighbouring samples of one design.
struct SampleRun {
    samples: std::ops::Range<usize>,
    first_token: usize,
    tokens: usize,
}

fn runs(routing: &Routing) -> Vec<SampleRun> {
    let (design, spans) = (Packed::of_indices(&routing.design), Packed::of_indices(&routing.spans));
    let (spans, mut end) = (spans.integers(), 0);
    let run = |equal: &[i32]| {
        end += equal.len();
        let span = &spans[2 * equal[0] as usize..];
        SampleRun { samples: end - equal.len()..end, first_token: span[0] as usize, tokens: span[1] as usize }
    };
    design.integers().chunk_by(|a, b| a == b).map(run).collect()
}

/// The `FnOnce` bound matters: any other closure is called through a shim that is compiled without vector features.
fn dispatch<T>(body: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(body)
}

/// Runs a block compiled for the widest vector unit of this processor. What it calls must be inlined.
macro_rules! vectorised {
    ($body:expr) => {
        $crate::backend::cpu::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
use vectorised;

impl Kernels for CpuKernels {
    fn layer(&self, layer: &Layer) -> Matrix {
        products::project(layer)
    }

    fn layer_gradients(
        &self,
        layer: &Layer,
        output: Option<&Matrix>,
        gradient: Matrix,
        [input, parameters]: [bool; 2],
    ) -> [Option<Matrix>; 3] {
        let gradient = output.map(|output| norm::before_elu(output, &gradient)).unwrap_or(gradient);
        [
            input.then(|| products::project_input_gradient(&gradient, &layer.kernel, layer.heads)),
            parameters.then(|| products::project_kernel_gradient(&layer.input, &gradient, layer.heads)),
            layer.bias.as_ref().filter(|_| parameters).map(|bias| sum_parts(gradient, bias.dims())),
        ]
    }

    fn assemble(&self, sources: &[Matrix], blocks: &[Block], shapes: &[[usize; 2]]) -> Vec<Matrix> {
        blocks::assemble(sources, blocks, shapes)
    }

    fn normalise(&self, input: Matrix, vectors: Matrix, width: usize) -> Normalised {
        norm::forward(input, vectors, width)
    }

    fn normalise_gradient(&self, normalised: &Normalised, gradient: &Matrix) -> [Matrix; 2] {
        norm::backward(normalised, gradient)
    }

    fn token_values(&self, features: &Matrix, columns: Columns, parts: &[Matrix; 2], routing: &Routing) -> Matrix {
        tokens::States::new(features, columns, routing).forward(parts)
    }

    fn token_values_gradient(
        &self,
        features: &Matrix,
        columns: Columns,
        parts: &[Matrix; 2],
        routing: &Routing,
        values: &Matrix,
        gradient: &Matrix,
    ) -> [Matrix; 2] {
        tokens::States::new(features, columns, routing).backward(parts, values, gradient)
    }

    fn mix(&self, amounts: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
        products::mix(amounts, order, table, routing)
    }

    fn score(&self, mixed: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
        products::score(mixed, order, table, routing)
    }

    fn tabulate(&self, amounts: &Matrix, order: Order, mixed: &Matrix, shape: [usize; 2], routing: &Routing) -> Matrix {
        products::tabulate(amounts, order, mixed, shape, routing)
    }
}
