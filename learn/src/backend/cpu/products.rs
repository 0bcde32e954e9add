//! Matrix products by head and by design, as strided calls of `gemm` that copy nothing.

use super::{Packed, matrix, norm, runs};
use crate::backend::{Layer, Matrix, Order, Routing};

/// Values from a matrix's first entry on, with the steps between its rows and between its columns.
type Strided<T> = (T, [usize; 2]);

/// `out = left · right`, where `left` is `[rows, inner]` and `right` is `[inner, columns]`.
fn write_product(
    [rows, inner, columns]: [usize; 3],
    out: Strided<&mut [f32]>,
    left: Strided<&[f32]>,
    right: Strided<&[f32]>,
) {
    if rows * inner * columns == 0 {
        return;
    }
    let last = |shape: [usize; 2], steps: [usize; 2]| (shape[0] - 1) * steps[0] + (shape[1] - 1) * steps[1];
    assert!(last([rows, columns], out.1) < out.0.len());
    assert!(last([rows, inner], left.1) < left.0.len() && last([inner, columns], right.1) < right.0.len());
    let [out_steps, left_steps, right_steps] = [out.1, left.1, right.1].map(|steps| steps.map(|step| step as isize));
    // SAFETY: the assertions keep every entry inside its slice, and `out` is borrowed exclusively.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            rows, columns, inner,
            out.0.as_mut_ptr(), out_steps[1], out_steps[0], false,
            left.0.as_ptr(), left_steps[1], left_steps[0],
            right.0.as_ptr(), right_steps[1], right_steps[0],
            1.0, 1.0, false, false, false, gemm::Parallelism::None,
        );
    };
}

pub fn project(layer: &Layer) -> Matrix {
    let Layer { input, kernel, bias, elu, .. } = layer;
    let (rows, [inputs, outputs], heads) = (input.dims()[0], layer.sides(), layer.heads);
    let (input, kernel) = (Packed::of(input), Packed::of(kernel));
    let mut out = vec![0.0; rows * heads * outputs];
    for head in 0..heads {
        write_product(
            [rows, inputs, outputs],
            (&mut out[head * outputs..], [heads * outputs, 1]),
            (&input.floats()[head * inputs..], [heads * inputs, 1]),
            (&kernel.floats()[head * inputs * outputs..], [outputs, 1]),
        );
    }
    if let Some(bias) = bias {
        norm::finish(&mut out, Packed::of(bias).floats(), *elu);
    }
    matrix(out, [rows, heads * outputs])
}

pub fn project_input_gradient(gradient: &Matrix, kernel: &Matrix, heads: usize) -> Matrix {
    let (rows, inputs, outputs) = (gradient.dims()[0], kernel.dims()[0] / heads, kernel.dims()[1]);
    let (gradient, kernel) = (Packed::of(gradient), Packed::of(kernel));
    let mut out = vec![0.0; rows * heads * inputs];
    for head in 0..heads {
        write_product(
            [rows, outputs, inputs],
            (&mut out[head * inputs..], [heads * inputs, 1]),
            (&gradient.floats()[head * outputs..], [heads * outputs, 1]),
            (&kernel.floats()[head * inputs * outputs..], [1, outputs]),
        );
    }
    matrix(out, [rows, heads * inputs])
}

pub fn project_kernel_gradient(input: &Matrix, gradient: &Matrix, heads: usize) -> Matrix {
    let (rows, inputs, outputs) = (input.dims()[0], input.dims()[1] / heads, gradient.dims()[1] / heads);
    let (input, gradient) = (Packed::of(input), Packed::of(gradient));
    let mut out = vec![0.0; heads * inputs * outputs];
    for head in 0..heads {
        write_product(
            [inputs, rows, outputs],
            (&mut out[head * inputs * outputs..], [outputs, 1]),
            (&input.floats()[head * inputs..], [1, heads * inputs]),
            (&gradient.floats()[head * outputs..], [heads * outputs, 1]),
        );
    }
    matrix(out, [heads * inputs, outputs])
}

pub fn mix(amounts: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
    let (samples, channels) = (routing.design.dims()[0], table.dims()[1]);
    let rows = amounts.shape().num_elements() / routing.most;
    let (each, [token_step, row_step]) = (rows / samples, order.strides(routing.most, rows));
    let (amounts, table) = (Packed::of(amounts), Packed::of(table));
    let mut out = vec![0.0; rows * channels];
    for run in runs(routing) {
        let row = run.samples.start * each;
        write_product(
            [run.samples.len() * each, run.tokens, channels],
            (&mut out[row * channels..], [channels, 1]),
            (&amounts.floats()[row * row_step..], [row_step, token_step]),
            (&table.floats()[run.first_token * channels..], [channels, 1]),
        );
    }
    matrix(out, [samples, each * channels])
}

pub fn score(mixed: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
    let ([samples, width], channels) = (mixed.dims(), table.dims()[1]);
    let (each, rows) = (width / channels, samples * width / channels);
    let [token_step, row_step] = order.strides(routing.most, rows);
    let (mixed, table) = (Packed::of(mixed), Packed::of(table));
    let mut out = vec![0.0; rows * routing.most];
    for run in runs(routing) {
        let row = run.samples.start * each;
        write_product(
            [run.samples.len() * each, channels, run.tokens],
            (&mut out[row * row_step..], [row_step, token_step]),
            (&mixed.floats()[row * channels..], [channels, 1]),
            (&table.floats()[run.first_token * channels..], [1, channels]),
        );
    }
    matrix(out, order.shape(routing.most, rows))
}

/// Samples are sorted by design, so each design is one run.
pub fn tabulate(amounts: &Matrix, order: Order, mixed: &Matrix, shape: [usize; 2], routing: &Routing) -> Matrix {
    let ([samples, width], [tokens, channels]) = (mixed.dims(), shape);
    let each = width / channels;
    let [token_step, row_step] = order.strides(routing.most, samples * each);
    let (amounts, mixed) = (Packed::of(amounts), Packed::of(mixed));
    let mut out = vec![0.0; tokens * channels];
    for run in runs(routing) {
        let row = run.samples.start * each;
        write_product(
            [run.tokens, run.samples.len() * each, channels],
            (&mut out[run.first_token * channels..], [channels, 1]),
            (&amounts.floats()[row * row_step..], [token_step, row_step]),
            (&mixed.floats()[row * channels..], [channels, 1]),
        );
    }
    matrix(out, shape)
}
