//! What reaches below burn's tensors: shared buffers, and fused kernels with their gradients. Other modules add kernels
//! only through [`item_kernel!`], [`shader`] and [`record`].
//!
//! Each fused operation has a CPU and a GPU kernel behind [`Kernels`]. Neither adds floats in an order that depends
//! on timing, so the same inputs give the same bits.

mod autodiff;
pub mod blocks;
mod compute;
mod cpu;
mod footprint;
mod gpu;
pub mod items;
pub mod ops;
mod precision;
mod self_check;

use burn::backend::DispatchDevice;
use burn::tensor::{DType, Device, Int, Tensor, TensorData};

pub use autodiff::{record, untracked};
pub use compute::{Backend, Compute};
pub use footprint::Footprint;
pub use gpu::{THREADS, shader};
pub(crate) use items::item_kernel;
pub use precision::Precision;

use crate::LearnError;

/// Layer norm's epsilon.
pub const NORM_EPSILON: f32 = 1e-6;

/// Says which rows of a per-token table each sample reads.
#[derive(Debug, Clone)]
pub struct Routing {
    /// `[samples]`: each sample's design.
    pub design: Tensor<1, Int>,
    /// `[designs + 1]`: each design's first sample. Only gradients need it, and then samples are sorted by design.
    pub starts: Option<Tensor<1, Int>>,
    /// `[2 · designs]`: each design's first token and its number of tokens.
    pub spans: Tensor<1, Int>,
    /// The largest number of tokens of any design.
    pub most: usize,
}

impl Routing {
    pub(crate) fn starts(&self) -> &Tensor<1, Int> {
        self.starts.as_ref().expect("samples that are differentiated are sorted by design")
    }
}

/// Where each token's state lies in a row of features.
#[derive(Debug, Clone, Copy)]
pub struct Columns {
    /// The first token's first value.
    pub first: usize,
    /// From one token to the next.
    pub stride: usize,
}

/// How a matrix with an entry for each token and row is stored. Each sample has the same number of rows.
#[derive(Debug, Clone, Copy)]
enum Order {
    /// `[most, rows]`.
    TokenMajor,
    /// `[rows, most]`.
    RowMajor,
}

impl Order {
    fn shape(self, most: usize, rows: usize) -> [usize; 2] {
        match self {
            Self::TokenMajor => [most, rows],
            Self::RowMajor => [rows, most],
        }
    }

    /// The step between tokens and the step between rows.
    fn strides(self, most: usize, rows: usize) -> [usize; 2] {
        match self {
            Self::TokenMajor => [rows, 1],
            Self::RowMajor => [1, most],
        }
    }
}

type Matrix = Tensor<2>;

/// A dense layer and its input.
#[derive(Debug, Clone)]
struct Layer {
    input: Matrix,
    kernel: Matrix,
    bias: Option<Matrix>,
    /// Whether ELU follows the bias.
    elu: bool,
    heads: usize,
    precision: Precision,
}

impl Layer {
    /// One head's inputs and outputs.
    fn sides(&self) -> [usize; 2] {
        [self.kernel.dims()[0] / self.heads, self.kernel.dims()[1]]
    }
}

/// What [`Kernels::normalise`] read and wrote.
#[derive(Debug, Clone)]
struct Normalised {
    input: Matrix,
    vectors: Matrix,
    width: usize,
    output: Matrix,
    /// Mean and inverse deviation of each normalised run.
    moments: Matrix,
}

/// The forward and backward halves of [`ops`], which documents their shapes.
trait Kernels: Sync {
    fn layer(&self, layer: &Layer) -> Matrix;
    /// The gradients of the input, the kernel and the bias. `wanted` asks for the first and for the other two, and
    /// `output` is given where the layer has an ELU.
    fn layer_gradients(
        &self,
        layer: &Layer,
        output: Option<&Matrix>,
        gradient: Matrix,
        wanted: [bool; 2],
    ) -> [Option<Matrix>; 3];
    fn assemble(&self, sources: &[Matrix], blocks: &[blocks::Block], shapes: &[[usize; 2]]) -> Vec<Matrix>;

    fn normalise(&self, input: Matrix, vectors: Matrix, width: usize) -> Normalised;
    /// The gradients of the input and of the vectors.
    fn normalise_gradient(&self, normalised: &Normalised, gradient: &Matrix) -> [Matrix; 2];

    fn token_values(&self, features: &Matrix, columns: Columns, parts: &[Matrix; 2], routing: &Routing) -> Matrix;
    /// The gradients of the state kernel and of the offsets.
    fn token_values_gradient(
        &self,
        features: &Matrix,
        columns: Columns,
        parts: &[Matrix; 2],
        routing: &Routing,
        values: &Matrix,
        gradient: &Matrix,
    ) -> [Matrix; 2];

    /// `out[row, channel] = Σ amounts[token, row] · table[token, channel]`, as `[samples, rows each · channels]`.
    fn mix(&self, amounts: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix;
    /// `out[token, row] = Σ mixed[row, channel] · table[token, channel]`, zero on padding.
    fn score(&self, mixed: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix;
    /// `out[token, channel] = Σ amounts[token, row] · mixed[row, channel]` over the rows of the token's design.
    fn tabulate(&self, amounts: &Matrix, order: Order, mixed: &Matrix, shape: [usize; 2], routing: &Routing) -> Matrix;
}

/// Whether a device is burn's CPU backend.
pub fn is_cpu(device: &Device) -> bool {
    matches!(device.clone().without_autodiff().as_dispatch(), DispatchDevice::Flex(_))
}

fn kernels(tensor: &Matrix) -> &'static dyn Kernels {
    if is_cpu(&tensor.device()) { &cpu::CpuKernels } else { &gpu::GpuKernels }
}

/// The sum of a matrix's rows, outside any autodiff graph. burn's own sum of a tall matrix runs on few threads.
pub fn column_sums(matrix: Matrix) -> Matrix {
    let columns = matrix.dims()[1];
    blocks::sum_parts(matrix, [1, columns])
}

/// Uploads row-major values.
pub fn upload<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A matrix of the CPU backend, on any device.
pub fn moved_to(device: &Device, matrix: Matrix) -> Matrix {
    if is_cpu(device) { matrix } else { upload(cpu::Packed::of(&matrix).floats().to_vec(), matrix.dims(), device) }
}

/// Uploads indices in the integer type that the kernels read.
pub fn indices(values: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|value| value as i32).collect();
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), (&device.clone().without_autodiff(), DType::I32))
}

/// Reads a tensor back, row-major. A launch that failed or was dropped earlier shows here.
pub fn download<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, LearnError> {
    if is_cpu(&tensor.device()) {
        return tensor.try_into_vec_as().map_err(LearnError::device);
    }
    let count = tensor.shape().num_elements();
    gpu::link::read(&gpu::packed(&tensor.without_autodiff().reshape([1, count])), count)
}

#[cfg(test)]
pub fn test_devices() -> [Device; 2] {
    static WGPU: std::sync::LazyLock<Compute> = std::sync::LazyLock::new(|| {
        Compute::with_backend(bodyshop_engine::Gpu::open(None).unwrap(), Backend::Wgpu).unwrap()
    });
    [Device::flex(), WGPU.device().clone()]
}
