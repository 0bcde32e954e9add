//! Dense layers and their gradients. A few fixed kernels take every shape, so nothing is autotuned.

use super::shader::{self, Shader};
use super::{THREADS, blank};
use crate::backend::{Layer, Matrix, Precision};

/// Smaller kernels gain little from tensor cores, and they are the ones that read the designs' fine detail.
const LEAST_ROUNDED_SIDE: usize = 128;
/// A weight gradient is cut into parts until it has about this many workgroups.
const BUSY_WORKGROUPS: usize = 512;
const MOST_PARTS: usize = 256;
const LEAST_PART_DEPTH: usize = 128;
/// The side of the square that a workgroup computes; narrow products in f32 take half of it.
const TILE: usize = 128;

/// Which of a layer's three products.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    Forward,
    InputGradient,
    KernelGradient,
}

/// One compiled form of the product.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Product {
    tile: usize,
    pass: Pass,
    precision: Precision,
}

impl Product {
    fn new(layer: &Layer, pass: Pass, shape: [usize; 2]) -> Self {
        let is_large = layer.sides().iter().all(|&side| side >= LEAST_ROUNDED_SIDE);
        let precision = if is_large { layer.precision } else { Precision::Exact };
        let is_narrow = precision == Precision::Exact && shape.iter().any(|&side| side <= TILE / 2);
        Self { tile: if is_narrow { TILE / 2 } else { TILE }, pass, precision }
    }
}

impl Shader for Product {
    fn buffers(&self) -> Vec<String> {
        ["left", "right", "out", "bias", "outputs"].map(String::from).into()
    }

    fn threads(&self) -> usize {
        match self.precision {
            Precision::Exact => THREADS,
            Precision::TensorCores { lanes, .. } => 8 * lanes as usize,
        }
    }

    fn source(&self) -> String {
        let (head, body) = match self.precision {
            Precision::Exact => ("const STEP = 16u;".to_owned(), include_str!("exact.wgsl")),
            Precision::TensorCores { side, lanes } => (
                format!(
                    "enable f16; enable wgpu_cooperative_matrix;
                    const STEP = 32u; const SIDE = {side}u; const LANES = {lanes}u;
                    alias Left = coop_mat{side}x{side}<f16, A>;
                    alias Right = coop_mat{side}x{side}<f16, B>;
                    alias Sum = coop_mat{side}x{side}<f32, C>;"
                ),
                include_str!("tensor_cores.wgsl"),
            ),
        };
        let (tile, pass) = (self.tile, self.pass as u32);
        format!("{head} const TILE = {tile}u; const PASS = {pass}u;\n{}{body}", include_str!("operands.wgsl"))
    }

    fn built_ins(&self) -> [&'static str; 2] {
        match self.precision {
            Precision::Exact => ["", ""],
            Precision::TensorCores { .. } => [
                "@builtin(subgroup_id) own_subgroup: u32, @builtin(subgroup_invocation_id) own_lane: u32",
                "subgroup = own_subgroup; lane = own_lane;",
            ],
        }
    }
}

/// One head's product, `[rows, depth] · [depth, columns]`, and the steps from one head's values to the next's.
struct ProductSizes {
    shape: [usize; 2],
    depth: usize,
    parts: usize,
    /// In the left operand, the right one and the result.
    head_steps: [usize; 3],
}

/// `buffers` are those that [`Product`] names. `bias` and `outputs` are ignored where the layer has no bias or no ELU.
fn multiply(product: Product, layer: &Layer, sizes: ProductSizes, buffers: [&Matrix; 5]) {
    let ProductSizes { shape: [rows, columns], depth, parts, head_steps } = sizes;
    let [left_stride, right_stride, out_stride] = [0, 1, 2].map(|at| buffers[at].dims()[1]);
    let [across, down] = [columns, rows].map(|side| side.div_ceil(product.tile));
    let words = [
        &[rows, columns, depth, depth.div_ceil(parts), layer.heads, parts, across, down][..],
        &[left_stride, right_stride, out_stride, buffers[2].shape().num_elements() / parts],
        &head_steps,
        &[layer.bias.is_some().into(), layer.elu.into()],
    ];
    shader::launch(product, across * down * layer.heads * parts, &buffers, &[], &words.concat());
}

pub fn forward(layer: &Layer) -> Matrix {
    let (rows, [inputs, outputs]) = (layer.input.dims()[0], layer.sides());
    let (out, shape) = (blank(&layer.input, [rows, layer.heads * outputs]), [rows, outputs]);
    let sizes = ProductSizes { shape, depth: inputs, parts: 1, head_steps: [inputs, inputs * outputs, outputs] };
    let buffers = [&layer.input, &layer.kernel, &out, layer.bias.as_ref().unwrap_or(&out), &out];
    multiply(Product::new(layer, Pass::Forward, shape), layer, sizes, buffers);
    out
}

pub fn input_gradient(layer: &Layer, output: Option<&Matrix>, gradient: &Matrix) -> Matrix {
    let (rows, [inputs, outputs]) = (layer.input.dims()[0], layer.sides());
    let (out, shape) = (blank(gradient, layer.input.dims()), [rows, inputs]);
    let sizes = ProductSizes { shape, depth: outputs, parts: 1, head_steps: [outputs, inputs * outputs, inputs] };
    let buffers = [gradient, &layer.kernel, &out, &out, output.unwrap_or(&out)];
    multiply(Product::new(layer, Pass::InputGradient, shape), layer, sizes, buffers);
    out
}

/// The gradients of the kernel and of any bias, in parts: one long sum over the samples would occupy few workgroups.
pub fn parameter_gradients(layer: &Layer, output: Option<&Matrix>, gradient: &Matrix) -> [Option<Matrix>; 2] {
    let (depth, shape @ [inputs, outputs], heads) = (layer.input.dims()[0], layer.sides(), layer.heads);
    let product = Product::new(layer, Pass::KernelGradient, shape);
    let tiles = heads * inputs.div_ceil(TILE) * outputs.div_ceil(TILE);
    let parts = (BUSY_WORKGROUPS / tiles).min(depth / LEAST_PART_DEPTH).clamp(1, MOST_PARTS);
    let of_kernel = blank(gradient, [parts * heads * inputs, outputs]);
    let bias_parts = parts * product.threads().div_ceil(product.tile);
    let of_bias = layer.bias.as_ref().map(|_| blank(gradient, [bias_parts, heads * outputs]));
    let sizes = ProductSizes { shape, depth, parts, head_steps: [inputs, outputs, inputs * outputs] };
    let [bias, output] = [of_bias.as_ref(), output].map(|used| used.unwrap_or(&of_kernel));
    multiply(product, layer, sizes, [&layer.input, gradient, &of_kernel, bias, output]);
    [Some(of_kernel), of_bias]
}
