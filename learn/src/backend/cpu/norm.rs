//! Bias, layer norm and ELU in one pass over each row.

use super::{Packed, matrix, vectorised};
use crate::backend::{Matrix, NORM_EPSILON, Normalised};

const LANES: usize = 16;

/// ELU without a branch or a library call, so that loops over it vectorise. Exact to about 1e-7.
#[inline(always)]
pub fn elu(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits of the sum.
    const ROUNDER: f32 = 12_582_912.0;
    let negative = x.clamp(-30.0, 0.0);
    let rounded = negative.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let rest = (rounded - ROUNDER).mul_add(-std::f32::consts::LN_2, negative);
    let mut series: f32 = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    let power_of_two = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    if x > 0.0 { x } else { series.mul_add(power_of_two, -1.0) }
}

/// ELU's slope, from its output.
#[inline(always)]
pub fn elu_slope(output: f32) -> f32 {
    if output > 0.0 { 1.0 } else { output + 1.0 }
}

/// The mean of `term` over two rows. Keeping a sum for each lane lets the compiler vectorise it.
#[inline(always)]
fn mean_of(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    let mut total = 0.0;
    for lane in lanes {
        total += lane;
    }
    total / a.len() as f32
}

/// Adds a bias to every row, and applies ELU if asked.
pub fn finish(values: &mut [f32], bias: &[f32], then_elu: bool) {
    vectorised!({
        for row in values.chunks_exact_mut(bias.len()) {
            if then_elu {
                row.iter_mut().zip(bias).for_each(|(value, bias)| *value = elu(*value + bias));
            } else {
                row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias);
            }
        }
    });
}

/// The gradient before an ELU, from its output and the gradient after it.
pub fn before_elu(output: &Matrix, gradient: &Matrix) -> Matrix {
    let (shape, dense) = (gradient.dims(), [output, gradient].map(Packed::of));
    let [output, gradient] = dense.each_ref().map(Packed::floats);
    let mut slopes = vec![0.0; output.len()];
    vectorised!({
        for ((slope, output), gradient) in slopes.iter_mut().zip(output).zip(gradient) {
            *slope = gradient * elu_slope(*output);
        }
    });
    matrix(slopes, shape)
}

pub fn forward(input: Matrix, vectors: Matrix, width: usize) -> Normalised {
    let [rows, columns] = input.dims();
    assert!(width.is_multiple_of(LANES) && columns.is_multiple_of(width));
    let (dense_input, dense_vectors) = (Packed::of(&input), Packed::of(&vectors));
    let (values, parts) = (dense_input.floats(), dense_vectors.floats());
    let run_count = rows * columns / width;
    let (mut output, mut moments) = (vec![0.0; values.len()], vec![0.0; 2 * run_count]);
    vectorised!({
        for run in 0..run_count {
            let (x, y) = (&values[run * width..][..width], &mut output[run * width..][..width]);
            let parts = &parts[run * width % columns..];
            let bias = &parts[..width];
            let (gain, shift) = (&parts[columns..][..width], &parts[2 * columns..][..width]);
            let mean = mean_of(x, bias, |x, bias| x + bias);
            let variance = mean_of(x, bias, |x, bias| (x + bias - mean) * (x + bias - mean));
            let inverse = (variance + NORM_EPSILON).sqrt().recip();
            for i in 0..width {
                y[i] = elu(((x[i] + bias[i] - mean) * inverse).mul_add(gain[i], shift[i]));
            }
            (moments[2 * run], moments[2 * run + 1]) = (mean, inverse);
        }
    });
    let (output, moments) = (matrix(output, [rows, columns]), matrix(moments, [run_count, 2]));
    Normalised { input, vectors, width, output, moments }
}

pub fn backward(normalised: &Normalised, gradient: &Matrix) -> [Matrix; 2] {
    let [rows, columns] = gradient.dims();
    let width = normalised.width;
    let dense = [&normalised.input, &normalised.vectors, &normalised.output, &normalised.moments, gradient];
    let dense = dense.map(Packed::of);
    let [input, parts, output, moments, gradient] = dense.each_ref().map(Packed::floats);
    let (mut of_input, mut of_parts) = (vec![0.0; input.len()], vec![0.0; parts.len()]);
    let mut scratch = vec![0.0; width];
    vectorised!({
        for run in 0..rows * columns / width {
            let (at, column) = (run * width, run * width % columns);
            let (y, of_y, of_x) = (&output[at..][..width], &gradient[at..][..width], &mut of_input[at..][..width]);
            for i in 0..width {
                of_x[i] = of_y[i] * elu_slope(y[i]);
            }
            let (x, mean, inverse) = (&input[at..][..width], moments[2 * run], moments[2 * run + 1]);
            let (bias, gain) = (&parts[column..][..width], &parts[columns + column..][..width]);
            let (of_gain, of_shift) = of_parts[columns + column..].split_at_mut(columns);
            let (of_gain, of_shift, normal) = (&mut of_gain[..width], &mut of_shift[..width], &mut scratch[..width]);
            for i in 0..width {
                normal[i] = (x[i] + bias[i] - mean) * inverse;
            }
            for i in 0..width {
                of_shift[i] += of_x[i];
                of_gain[i] += of_x[i] * normal[i];
                of_x[i] *= gain[i];
            }
            let (along_ones, along_normal) = (mean_of(of_x, normal, |g, _| g), mean_of(of_x, normal, |g, n| g * n));
            for i in 0..width {
                of_x[i] = inverse * (of_x[i] - along_ones - normal[i] * along_normal);
            }
            for (of_bias, of_x) in of_parts[column..][..width].iter_mut().zip(of_x) {
                *of_bias += *of_x;
            }
        }
    });
    [matrix(of_input, [rows, columns]), matrix(of_parts, normalised.vectors.dims())]
}
