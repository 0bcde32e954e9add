//! Bias, layer norm and ELU in one pass over each row.

use super::{Dense, matrix, vectorised};
use crate::backend::{Activation, Matrix, NORM_EPSILON};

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

pub fn forward(input: Matrix, vectors: Matrix, norm_width: Option<usize>) -> Activation {
    let [rows, columns] = input.dims();
    let width = norm_width.unwrap_or(columns);
    assert!(width.is_multiple_of(LANES) && columns.is_multiple_of(width));
    let (dense_input, dense_vectors) = (Dense::of(&input), Dense::of(&vectors));
    let (values, parts) = (dense_input.floats(), dense_vectors.floats());
    let run_count = rows * columns / width;
    let (mut output, mut moments) = (vec![0.0; values.len()], vec![0.0; 2 * run_count]);
    vectorised!({
        for run in 0..run_count {
            let (x, y) = (&values[run * width..][..width], &mut output[run * width..][..width]);
            let parts = &parts[run * width % columns..];
            let bias = &parts[..width];
            if norm_width.is_none() {
                for i in 0..width {
                    y[i] = elu(x[i] + bias[i]);
                }
                continue;
            }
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
    Activation { input, vectors, norm_width, output, moments }
}

pub fn backward(activation: &Activation, gradient: &Matrix) -> [Matrix; 2] {
    let [rows, columns] = gradient.dims();
    let width = activation.norm_width.unwrap_or(columns);
    let dense = [&activation.input, &activation.vectors, &activation.output, &activation.moments, gradient];
    let dense = dense.map(Dense::of);
    let [input, parts, output, moments, gradient] = dense.each_ref().map(Dense::floats);
    let (mut of_input, mut of_parts) = (vec![0.0; input.len()], vec![0.0; parts.len()]);
    let mut scratch = vec![0.0; width];
    vectorised!({
        for run in 0..rows * columns / width {
            let (at, column) = (run * width, run * width % columns);
            let (y, of_y, of_x) = (&output[at..][..width], &gradient[at..][..width], &mut of_input[at..][..width]);
            for i in 0..width {
                of_x[i] = of_y[i] * elu_slope(y[i]);
            }
            if activation.norm_width.is_some() {
                let (x, mean, inverse) = (&input[at..][..width], moments[2 * run], moments[2 * run + 1]);
                let (bias, gain) = (&parts[column..][..width], &parts[columns + column..][..width]);
                let (of_gain, of_shift) = of_parts[columns + column..].split_at_mut(columns);
                let (of_gain, of_shift, normal) =
                    (&mut of_gain[..width], &mut of_shift[..width], &mut scratch[..width]);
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
            }
            for (of_bias, of_x) in of_parts[column..][..width].iter_mut().zip(of_x) {
                *of_bias += *of_x;
            }
        }
    });
    [matrix(of_input, [rows, columns]), matrix(of_parts, activation.vectors.dims())]
}
