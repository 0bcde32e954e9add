//! Kernels for burn-wgpu. They launch without bounds checks: each tests its thread against the sizes of the very
//! tensors that it is given, and routings hold only indices into their own tables.

mod blocks;
pub mod link;
mod norm;
mod product;
mod routed;
pub mod shader;
mod tokens;

use burn::tensor::{Int, Tensor};
use burn_wgpu::{CubeTensor, Wgpu};
use cubecl::prelude::*;

use super::autodiff::primitive;
use super::blocks::Block;
use super::{Columns, Kernels, Layer, Matrix, Normalised, Order, Routing};

pub struct GpuKernels;

/// Threads in a workgroup.
pub const THREADS: usize = 256;

/// The tensor's buffer, copied only if its rows are not already packed.
pub fn packed(matrix: &Matrix) -> CubeTensor {
    burn_cubecl::kernel::into_contiguous(primitive::<Wgpu>(matrix.clone()))
}

fn packed_indices(indices: &Tensor<1, Int>) -> CubeTensor {
    let indices = indices.clone().try_into_primitive::<Wgpu>().expect("indices are on the operands' device");
    burn_cubecl::kernel::into_contiguous(indices)
}

/// An unwritten matrix with packed rows, on the device of `like`.
pub fn blank(like: &Matrix, shape: [usize; 2]) -> Matrix {
    let CubeTensor { client, device, dtype, .. } = primitive::<Wgpu>(like.clone());
    let handle = client.empty(shape[0] * shape[1] * size_of::<f32>());
    Matrix::from_primitive::<Wgpu>(CubeTensor::new_contiguous(client, device, shape.into(), handle, dtype))
}

pub fn floats(matrix: &Matrix) -> BufferArg {
    packed(matrix).into_buffer_arg()
}

pub fn integers(indices: &Tensor<1, Int>) -> BufferArg {
    packed_indices(indices).into_buffer_arg()
}

/// At least `count` workgroups, and at least one, folded into as many rows as the device needs.
fn workgroups(like: &CubeTensor, count: usize) -> CubeCount {
    let widest =
        link::gpu_of(like).map_or(u16::MAX.into(), |gpu| gpu.device.limits().max_compute_workgroups_per_dimension);
    let down = (count as u32).div_ceil(widest).max(1);
    CubeCount::Static((count as u32).div_ceil(down).max(1), down, 1)
}

/// The first four arguments of a launch of at least `threads` threads on the device of `like`. The kernel must hand the
/// last to [`count_launch`].
pub fn grid(like: &Matrix, threads: usize) -> (Client, CubeCount, CubeDim, BufferArg) {
    let like = primitive::<Wgpu>(like.clone());
    let (counter, count) = (link::count_launch(&like), workgroups(&like, threads.div_ceil(THREADS)));
    let CubeTensor { client, device, .. } = like;
    let counter = CubeTensor::new_contiguous(client.clone(), device, [1].into(), counter, burn::tensor::DType::U32);
    (client, count, CubeDim::new_1d(THREADS as u32), counter.into_buffer_arg())
}

#[cube]
pub fn count_launch(launches: &mut [u32]) {
    if ABSOLUTE_POS == 0 {
        launches[0] += 1;
    }
}

/// Launches a `#[cube]` kernel whose first argument is the launch counter.
macro_rules! launch {
    ($kernel:ident, $like:expr, $threads:expr, $($argument:expr),+ $(,)?) => {{
        let (client, count, size, launches) = $crate::backend::items::grid($like, $threads);
        // SAFETY: the kernel stays inside the buffers whose sizes it is given.
        unsafe { $kernel::launch_unchecked(&client, count, size, launches, $($argument),+) }
    }};
}
pub(crate) use launch;

impl Kernels for GpuKernels {
    fn layer(&self, layer: &Layer) -> Matrix {
        product::forward(layer)
    }

    fn layer_gradients(
        &self,
        layer: &Layer,
        output: Option<&Matrix>,
        gradient: Matrix,
        [input, parameters]: [bool; 2],
    ) -> [Option<Matrix>; 3] {
        let of_input = input.then(|| product::input_gradient(layer, output, &gradient));
        let of_parameters = parameters.then(|| product::parameter_gradients(layer, output, &gradient));
        let [of_kernel, of_bias] = of_parameters.unwrap_or_default();
        [of_input, of_kernel, of_bias]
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
