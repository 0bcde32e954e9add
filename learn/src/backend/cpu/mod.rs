//! Kernels for burn's CPU backend. Each runs on one thread: callers spread whole shards over the cores.

mod activate;
mod products;
mod tokens;

use burn::tensor::{Int, Tensor, TensorData};
use burn_flex::{Flex, FlexTensor};

use super::autodiff::primitive;
use super::{Activation, Columns, Kernels, Matrix, Order, Precision, Routing};

pub struct Cpu;

/// A tensor's values in row-major order, borrowed where they already lie that way.
pub struct Dense(FlexTensor);

impl Dense {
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

    fn of_indices(indices: &Tensor<1, Int>) -> Self {
        Self::new(indices.clone().try_into_primitive::<Flex>().expect("indices are on the operands' device"))
    }

    pub fn floats(&self) -> &[f32] {
        self.0.as_slice().expect("networks compute in f32")
    }

    fn integers(&self) -> &[i32] {
        self.0.as_slice().expect("indices are i32")
    }
}

pub fn matrix(values: Vec<f32>, shape: [usize; 2]) -> Matrix {
    Matrix::from_primitive::<Flex>(FlexTensor::from_data(TensorData::new(values, shape)))
}

/// Neighbouring samples of one design.
struct Run {
    samples: std::ops::Range<usize>,
    first_token: usize,
    tokens: usize,
}

fn runs(routing: &Routing) -> Vec<Run> {
    let (design, spans) = (Dense::of_indices(&routing.design), Dense::of_indices(&routing.spans));
    let (spans, mut end) = (spans.integers(), 0);
    let run = |equal: &[i32]| {
        end += equal.len();
        let span = &spans[2 * equal[0] as usize..];
        Run { samples: end - equal.len()..end, first_token: span[0] as usize, tokens: span[1] as usize }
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

impl Kernels for Cpu {
    fn project(&self, input: &Matrix, kernel: &Matrix, heads: usize, _: Precision) -> Matrix {
        products::project(input, kernel, heads)
    }

    fn project_input_gradient(&self, gradient: &Matrix, kernel: &Matrix, heads: usize, _: Precision) -> Matrix {
        products::project_input_gradient(gradient, kernel, heads)
    }

    fn project_kernel_gradient(&self, input: &Matrix, gradient: &Matrix, heads: usize, _: Precision) -> Matrix {
        products::project_kernel_gradient(input, gradient, heads)
    }

    fn column_sums(&self, matrix: Matrix) -> Matrix {
        matrix.sum_dim(0)
    }

    fn activate(&self, input: Matrix, vectors: Matrix, norm_width: Option<usize>) -> Activation {
        activate::forward(input, vectors, norm_width)
    }

    fn activate_gradient(&self, activation: &Activation, gradient: &Matrix) -> [Matrix; 2] {
        activate::backward(activation, gradient)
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
