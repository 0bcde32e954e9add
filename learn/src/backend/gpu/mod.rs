//! Kernels for burn-wgpu. They launch without bounds checks: each tests its thread against the sizes of the very
//! tensors that it is given, and routings hold only indices into their own tables.

mod activate;
pub mod link;
mod product;
mod routed;
mod tokens;

use burn::tensor::{Int, Tensor};
use burn_wgpu::{CubeTensor, Wgpu};
use cubecl::client::Client;
use cubecl::prelude::{BufferArg, CubeCount, CubeDim};

use super::autodiff::primitive;
use super::{Activation, Columns, Kernels, Matrix, Order, Precision, Routing};

pub struct Gpu;

/// Threads in a workgroup.
const THREADS: usize = 256;

/// The tensor's buffer, copied only if its rows are not already packed.
pub fn packed(matrix: &Matrix) -> CubeTensor {
    burn_cubecl::kernel::into_contiguous(primitive::<Wgpu>(matrix.clone()))
}

/// An unwritten matrix with packed rows, on the device of `like`.
pub fn blank(like: &Matrix, shape: [usize; 2]) -> Matrix {
    let like = primitive::<Wgpu>(like.clone());
    let handle = like.client.empty(shape[0] * shape[1] * size_of::<f32>());
    Matrix::from_primitive::<Wgpu>(CubeTensor::new_contiguous(
        like.client,
        like.device,
        shape.into(),
        handle,
        like.dtype,
    ))
}

pub fn floats(matrix: &Matrix) -> BufferArg {
    packed(matrix).into_buffer_arg()
}

fn integers(indices: &Tensor<1, Int>) -> BufferArg {
    let indices = indices.clone().try_into_primitive::<Wgpu>().expect("indices are on the operands' device");
    burn_cubecl::kernel::into_contiguous(indices).into_buffer_arg()
}

/// A launch of at least `threads` threads on the device of `like`.
pub fn grid(like: &Matrix, threads: usize) -> (Client, CubeCount, CubeDim) {
    let (client, size) = (primitive::<Wgpu>(like.clone()).client, CubeDim::new_1d(THREADS as u32));
    let count = cubecl::calculate_cube_count_elemwise(&client, threads, size);
    (client, count, size)
}

impl Kernels for Gpu {
    fn project(&self, input: &Matrix, kernel: &Matrix, heads: usize, precision: Precision) -> Matrix {
        product::project(input, kernel, heads, false, precision)
    }

    fn project_input_gradient(&self, gradient: &Matrix, kernel: &Matrix, heads: usize, precision: Precision) -> Matrix {
        product::project(gradient, kernel, heads, true, precision)
    }

    fn project_kernel_gradient(&self, input: &Matrix, gradient: &Matrix, heads: usize, precision: Precision) -> Matrix {
        product::kernel_gradient(input, gradient, heads, precision)
    }

    fn column_sums(&self, matrix: Matrix) -> Matrix {
        activate::column_sums(matrix)
    }

    fn activate(&self, input: Matrix, vectors: Matrix, norm_width: Option<usize>) -> Activation {
        activate::forward(input, vectors, norm_width)
    }

    fn activate_gradient(&self, activation: &Activation, gradient: &Matrix) -> [Matrix; 2] {
        activate::backward(activation, gradient)
    }

    fn token_values(&self, features: &Matrix, columns: Columns, parts: &[Matrix; 2], routing: &Routing) -> Matrix {
        tokens::values(features, columns, parts, routing)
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
        tokens::values_gradient(features, columns, parts, routing, values, gradient)
    }

    fn mix(&self, amounts: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
        routed::mix(amounts, order, table, routing)
    }

    fn score(&self, mixed: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
        routed::score(mixed, order, table, routing)
    }

    fn tabulate(&self, amounts: &Matrix, order: Order, mixed: &Matrix, shape: [usize; 2], routing: &Routing) -> Matrix {
        routed::tabulate(amounts, order, mixed, shape, routing)
    }
}

/// Each design's first sample, which every gradient of a per-token table needs.
fn starts(routing: &Routing) -> BufferArg {
    integers(routing.starts.as_ref().expect("samples that are differentiated are sorted by design"))
}
