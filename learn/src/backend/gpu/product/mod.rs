//! Dense products and their gradients. A few fixed kernels take every shape, so nothing is autotuned.

use cubecl::ir::metadata::Info;
use cubecl::ir::{ElemType, UIntKind};
use cubecl::prelude::*;
use cubecl::server::{KernelArguments, MetadataBindingInfo};
use cubecl::{CubeKernel, PrecompiledSource};

use super::activate::column_sums;
use super::{blank, packed};
use crate::backend::{Matrix, Precision};

/// Smaller kernels gain little from tensor cores, and they are the ones that read the designs' fine detail.
const LEAST_ROUNDED_SIDE: usize = 128;
/// A weight gradient is cut into parts until it has about this many workgroups.
const BUSY_WORKGROUPS: usize = 512;
const MOST_PARTS: usize = 256;
const LEAST_PART_DEPTH: usize = 128;
/// The side of the square that a workgroup computes; narrow products in f32 take half of it.
const TILE: usize = 128;

/// One side of a product: a matrix, read as lines that are summed along their depth.
struct Operand<'a> {
    matrix: &'a Matrix,
    /// Its rows are the lines; otherwise its columns are.
    along_depth: bool,
    /// From one head's values to the next's.
    head_step: usize,
}

/// One compiled form of the product.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Product {
    tile: usize,
    along_depth: [bool; 2],
    precision: Precision,
}

impl Product {
    fn new(shape: [usize; 2], along_depth: [bool; 2], precision: Precision) -> Self {
        let is_narrow = precision == Precision::Exact && shape.iter().any(|&side| side <= TILE / 2);
        Self { tile: if is_narrow { TILE / 2 } else { TILE }, along_depth, precision }
    }

    fn threads(&self) -> u32 {
        match self.precision {
            Precision::Exact => 256,
            Precision::TensorCores { lanes, .. } => 8 * lanes,
        }
    }

    fn wgsl(&self) -> String {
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
        let (Self { tile, along_depth: [left, right], .. }, threads) = (self, self.threads());
        format!(
            "{head} const TILE = {tile}u; const THREADS = {threads}u;
            const LEFT_ALONG_DEPTH = {left}; const RIGHT_ALONG_DEPTH = {right};\n{}{body}",
            include_str!("operands.wgsl")
        )
    }
}

impl KernelMetadata for Product {
    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(self.clone()).mode(ExecutionMode::Unchecked)
    }

    fn address_type(&self) -> ElemType {
        UIntKind::U32.into()
    }
}

impl CubeKernel for Product {
    fn define(&self) -> KernelDefinition {
        let size = CubeDim::new_1d(self.threads());
        let settings = KernelSettings::new(size.0, ExecutionMode::Unchecked, AddressType::U32);
        KernelDefinition { body: Scope::root(settings.clone()), settings, info: Info::default() }
    }

    fn source(&self) -> Option<PrecompiledSource> {
        Some(PrecompiledSource { source: self.wgsl(), entrypoint_name: "main".into(), lang: "wgsl" })
    }
}

/// The sizes of one head's product, and where its result goes.
struct Sizes {
    shape: [usize; 2],
    depth: usize,
    heads: usize,
    parts: usize,
    out_stride: usize,
    out_head: usize,
}

fn multiply([left, right]: [Operand; 2], sizes: Sizes, precision: Precision, out_shape: [usize; 2]) -> Matrix {
    let Sizes { shape: [rows, columns], depth, heads, parts, out_stride, out_head } = sizes;
    let product = Product::new(sizes.shape, [left.along_depth, right.along_depth], precision);
    let out = blank(left.matrix, out_shape);
    let words = [
        [rows, columns, depth, depth.div_ceil(parts)],
        [heads, left.matrix.dims()[1], right.matrix.dims()[1], out_stride],
        [left.head_step, right.head_step, out_head, out_shape[1]],
    ];
    let words: Vec<u32> = words.as_flattened().iter().map(|&word| word as u32).collect();
    let tensors = [left.matrix, right.matrix, &out].map(packed);
    let buffers = tensors.iter().map(|tensor| tensor.handle.clone().binding()).collect();
    let info = MetadataBindingInfo::custom(bytemuck::pod_collect_to_vec(&words));
    let [across, down, deep] = [columns.div_ceil(product.tile), rows.div_ceil(product.tile), parts * heads];
    let count = CubeCount::Static(across as u32, down as u32, deep as u32);
    tensors[0].client.launch(Box::new(product), count, KernelArguments::new().with_buffers(buffers).with_info(info));
    out
}

/// What suits a kernel with these sides.
fn suited(precision: Precision, sides: [usize; 2]) -> Precision {
    if sides.iter().all(|&side| side >= LEAST_ROUNDED_SIDE) { precision } else { Precision::Exact }
}

/// Each head's rows times its kernel, or times that kernel's transpose.
pub fn project(input: &Matrix, kernel: &Matrix, heads: usize, transposed: bool, precision: Precision) -> Matrix {
    let (rows, sides) = (input.dims()[0], [kernel.dims()[0] / heads, kernel.dims()[1]]);
    let [depth, columns] = if transposed { [sides[1], sides[0]] } else { sides };
    let operands = [
        Operand { matrix: input, along_depth: true, head_step: depth },
        Operand { matrix: kernel, along_depth: transposed, head_step: depth * columns },
    ];
    let sizes =
        Sizes { shape: [rows, columns], depth, heads, parts: 1, out_stride: heads * columns, out_head: columns };
    multiply(operands, sizes, suited(precision, sides), [rows, heads * columns])
}

/// One long sum over the samples would occupy a few workgroups, so it is cut into parts that are added afterwards.
pub fn kernel_gradient(input: &Matrix, gradient: &Matrix, heads: usize, precision: Precision) -> Matrix {
    let (depth, shape @ [inputs, outputs]) = (input.dims()[0], [input, gradient].map(|it| it.dims()[1] / heads));
    let tiles = heads * inputs.div_ceil(TILE) * outputs.div_ceil(TILE);
    let parts = (BUSY_WORKGROUPS / tiles).min(depth / LEAST_PART_DEPTH).clamp(1, MOST_PARTS);
    let operands = [
        Operand { matrix: input, along_depth: false, head_step: inputs },
        Operand { matrix: gradient, along_depth: false, head_step: outputs },
    ];
    let sizes = Sizes { shape, depth, heads, parts, out_stride: outputs, out_head: inputs * outputs };
    let parts = multiply(operands, sizes, suited(precision, shape), [parts, heads * inputs * outputs]);
    column_sums(parts).reshape([heads * inputs, outputs])
}
