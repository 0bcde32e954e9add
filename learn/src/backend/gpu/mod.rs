//! Kernels for burn-wgpu. Dense products are burn's own, with fixed kernels, so nothing is autotuned.

mod activate;
mod products;
mod tokens;

use burn::tensor::{Int, Tensor};
use burn_wgpu::{CubeTensor, Wgpu};
use cubecl::client::Client;
use cubecl::prelude::{BufferArg, CubeCount, CubeDim};

use super::autodiff::primitive;
use super::{Activation, Columns, Kernels, Matrix, Order, Routing};

pub struct Gpu;

/// Threads in a workgroup.
const THREADS: usize = 256;
/// The fewest rows that one part of a split weight gradient sums over.
const SPLIT_ROWS: usize = 256;
/// The most parts that a weight gradient is split into.
const MOST_SPLITS: usize = 128;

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

fn floats(matrix: &Matrix) -> BufferArg {
    packed(matrix).into_buffer_arg()
}

fn integers(indices: &Tensor<1, Int>) -> BufferArg {
    let indices = indices.clone().try_into_primitive::<Wgpu>().expect("indices are on the operands' device");
    burn_cubecl::kernel::into_contiguous(indices).into_buffer_arg()
}

/// A launch of at least `threads` threads on the device of `like`.
fn grid(like: &Matrix, threads: usize) -> (Client, CubeCount, CubeDim) {
    let (client, size) = (primitive::<Wgpu>(like.clone()).client, CubeDim::new_1d(THREADS as u32));
    let count = cubecl::calculate_cube_count_elemwise(&client, threads, size);
    (client, count, size)
}

/// `[rows, heads · width]` as `[heads, rows, width]`.
fn by_head(matrix: &Matrix, heads: usize) -> Tensor<3> {
    let [rows, columns] = matrix.dims();
    matrix.clone().reshape([rows, heads, columns / heads]).swap_dims(0, 1)
}

fn from_heads(product: Tensor<3>) -> Matrix {
    product.swap_dims(0, 1).flatten(1, 2)
}

fn kernel_by_head(kernel: &Matrix, heads: usize) -> Tensor<3> {
    let [inputs, outputs] = kernel.dims();
    kernel.clone().reshape([heads, inputs / heads, outputs])
}

impl Kernels for Gpu {
    fn project(&self, input: &Matrix, kernel: &Matrix, heads: usize) -> Matrix {
        from_heads(by_head(input, heads).matmul(kernel_by_head(kernel, heads)))
    }

    fn project_input_gradient(&self, gradient: &Matrix, kernel: &Matrix, heads: usize) -> Matrix {
        from_heads(by_head(gradient, heads).matmul(kernel_by_head(kernel, heads).transpose()))
    }

    /// One long sum over the samples would occupy a few workgroups, so it is split into a batch of short ones.
    fn project_kernel_gradient(&self, input: &Matrix, gradient: &Matrix, heads: usize) -> Matrix {
        let ([rows, inputs], outputs) = (input.dims(), gradient.dims()[1] / heads);
        let splits = (rows / SPLIT_ROWS).clamp(1, MOST_SPLITS);
        let each = rows / splits;
        let sum = |first: usize, splits: usize, each: usize| {
            let [input, gradient] = [input, gradient].map(|matrix| {
                let shape = [splits, each, heads, matrix.dims()[1] / heads];
                matrix.clone().narrow(0, first, splits * each).reshape(shape).swap_dims(1, 2)
            });
            input.transpose().matmul(gradient).sum_dim(0).reshape([inputs, outputs])
        };
        match rows - splits * each {
            0 => sum(0, splits, each),
            rest => sum(0, splits, each) + sum(splits * each, 1, rest),
        }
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
        products::mix(amounts, order, table, routing)
    }

    fn score(&self, mixed: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
        products::score(mixed, order, table, routing)
    }

    fn tabulate(&self, amounts: &Matrix, order: Order, mixed: &Matrix, shape: [usize; 2], routing: &Routing) -> Matrix {
        products::tabulate(amounts, order, mixed, shape, routing)
    }
}

/// Each design's first sample, which every gradient of a per-token table needs.
fn starts(routing: &Routing) -> BufferArg {
    integers(routing.starts.as_ref().expect("samples that are differentiated are sorted by design"))
}
