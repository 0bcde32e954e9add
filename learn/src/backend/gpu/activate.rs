//! Bias, layer norm and ELU. A team of neighbouring threads takes each normalised run, so reads are coalesced.

use cubecl::prelude::*;

use super::{THREADS, blank, floats, grid};
use crate::backend::{Activation, Matrix, NORM_EPSILON};

/// Threads that share one run.
const TEAM: usize = 16;
/// Rows that one thread sums. Two passes then add up a minibatch.
const STRIP: usize = 256;

#[cube]
pub fn elu(x: f32) -> f32 {
    select(x > 0.0, x, x.exp() - 1.0)
}

#[cube]
pub fn elu_slope(output: f32) -> f32 {
    select(output > 0.0, 1.0f32, output + 1.0)
}

/// The sum of `part` over this thread's team. Every thread of the workgroup must call it.
#[cube]
fn team_sum(part: f32) -> f32 {
    let mut parts = Shared::<[f32]>::new_slice(THREADS);
    let thread = UNIT_POS as usize;
    parts[thread] = part;
    sync_cube();
    let mut total = 0.0f32;
    #[unroll]
    for member in 0..TEAM {
        total += parts[thread / TEAM * TEAM + member];
    }
    total
}

#[cube(launch_unchecked)]
fn activate_runs(
    input: &[f32],
    vectors: &[f32],
    output: &mut [f32],
    moments: &mut [f32],
    runs: u32,
    #[comptime] width: usize,
    #[comptime] columns: usize,
    #[comptime] normalise: bool,
) {
    let live = ABSOLUTE_POS / TEAM < runs as usize;
    let run = select(live, ABSOLUTE_POS / TEAM, 0usize);
    let first = run * width + ABSOLUTE_POS % TEAM;
    let column = first % columns;
    let mut mean = 0.0f32;
    let mut inverse = 1.0f32;
    if normalise {
        let mut sum = 0.0f32;
        for step in 0..width / TEAM {
            sum += input[first + step * TEAM] + vectors[column + step * TEAM];
        }
        mean = team_sum(sum) / width as f32;
        let mut squares = 0.0f32;
        for step in 0..width / TEAM {
            let centred = input[first + step * TEAM] + vectors[column + step * TEAM] - mean;
            squares += centred * centred;
        }
        inverse = 1.0 / (team_sum(squares) / width as f32 + NORM_EPSILON).sqrt();
    }
    if live {
        for step in 0..width / TEAM {
            let at = column + step * TEAM;
            let mut x = input[first + step * TEAM] + vectors[at];
            if normalise {
                x = (x - mean) * inverse * vectors[columns + at] + vectors[2 * columns + at];
            }
            output[first + step * TEAM] = elu(x);
        }
        if ABSOLUTE_POS.is_multiple_of(TEAM) {
            moments[2 * run] = mean;
            moments[2 * run + 1] = inverse;
        }
    }
}

#[cube(launch_unchecked)]
fn input_gradient(
    input: &[f32],
    vectors: &[f32],
    output: &[f32],
    moments: &[f32],
    gradient: &[f32],
    of_input: &mut [f32],
    runs: u32,
    #[comptime] width: usize,
    #[comptime] columns: usize,
    #[comptime] normalise: bool,
) {
    let live = ABSOLUTE_POS / TEAM < runs as usize;
    let run = select(live, ABSOLUTE_POS / TEAM, 0usize);
    let first = run * width + ABSOLUTE_POS % TEAM;
    let column = first % columns;
    let mean = moments[2 * run];
    let inverse = moments[2 * run + 1];
    let mut along_ones = 0.0f32;
    let mut along_normal = 0.0f32;
    if normalise {
        for step in 0..width / TEAM {
            let at = first + step * TEAM;
            let of_normal = gradient[at] * elu_slope(output[at]) * vectors[columns + column + step * TEAM];
            along_ones += of_normal;
            along_normal += of_normal * (input[at] + vectors[column + step * TEAM] - mean) * inverse;
        }
        along_ones = team_sum(along_ones) / width as f32;
        along_normal = team_sum(along_normal) / width as f32;
    }
    if live {
        for step in 0..width / TEAM {
            let at = first + step * TEAM;
            let mut slope = gradient[at] * elu_slope(output[at]);
            if normalise {
                let normal = (input[at] + vectors[column + step * TEAM] - mean) * inverse;
                slope =
                    inverse * (slope * vectors[columns + column + step * TEAM] - along_ones - normal * along_normal);
            }
            of_input[at] = slope;
        }
    }
}

/// Sums the gain's and the shift's gradients over each strip of rows.
#[cube(launch_unchecked)]
fn norm_gradient(
    input: &[f32],
    vectors: &[f32],
    output: &[f32],
    moments: &[f32],
    gradient: &[f32],
    strips: &mut [f32],
    rows: u32,
    #[comptime] width: usize,
    #[comptime] columns: usize,
) {
    let strip = ABSOLUTE_POS / columns;
    let column = ABSOLUTE_POS % columns;
    if strip * STRIP < rows as usize {
        let mut of_gain = 0.0f32;
        let mut of_shift = 0.0f32;
        for row in strip * STRIP..(strip * STRIP + STRIP).min(rows as usize) {
            let at = row * columns + column;
            let slope = gradient[at] * elu_slope(output[at]);
            of_shift += slope;
            of_gain += slope * (input[at] + vectors[column] - moments[at / width * 2]) * moments[at / width * 2 + 1];
        }
        strips[2 * strip * columns + column] = of_gain;
        strips[(2 * strip + 1) * columns + column] = of_shift;
    }
}

/// Sums each strip of rows.
#[cube(launch_unchecked)]
fn strip_sums(values: &[f32], strips: &mut [f32], rows: u32, #[comptime] columns: usize) {
    let first = ABSOLUTE_POS / columns * STRIP;
    if first < rows as usize {
        let mut sum = 0.0f32;
        for row in first..(first + STRIP).min(rows as usize) {
            sum += values[row * columns + ABSOLUTE_POS % columns];
        }
        strips[ABSOLUTE_POS] = sum;
    }
}

/// The sum of a matrix's rows. Strips keep a tall, narrow matrix from running on a handful of threads.
pub fn column_sums(mut matrix: Matrix) -> Matrix {
    while let [rows @ (2..), columns] = matrix.dims() {
        let strips = blank(&matrix, [rows.div_ceil(STRIP), columns]);
        let (client, count, size) = grid(&matrix, rows.div_ceil(STRIP) * columns);
        unsafe {
            strip_sums::launch_unchecked(&client, count, size, floats(&matrix), floats(&strips), rows as u32, columns)
        };
        matrix = strips;
    }
    matrix
}

pub fn forward(input: Matrix, vectors: Matrix, norm_width: Option<usize>) -> Activation {
    let [rows, columns] = input.dims();
    let width = norm_width.unwrap_or(columns);
    assert!(width.is_multiple_of(TEAM) && columns.is_multiple_of(width));
    let runs = rows * columns / width;
    let (output, moments) = (blank(&input, [rows, columns]), blank(&input, [runs, 2]));
    let (client, count, size) = grid(&input, runs * TEAM);
    let [a, b, c, d] = [&input, &vectors, &output, &moments].map(floats);
    unsafe {
        activate_runs::launch_unchecked(
            &client,
            count,
            size,
            a,
            b,
            c,
            d,
            runs as u32,
            width,
            columns,
            norm_width.is_some(),
        )
    };
    Activation { input, vectors, norm_width, output, moments }
}

pub fn backward(activation: &Activation, gradient: &Matrix) -> [Matrix; 2] {
    let Activation { input, vectors, norm_width, output, moments } = activation;
    let ([rows, columns], normalise) = (gradient.dims(), norm_width.is_some());
    let (width, runs) = (norm_width.unwrap_or(columns), moments.dims()[0]);
    let of_input = blank(gradient, [rows, columns]);
    let (client, count, size) = grid(gradient, runs * TEAM);
    let [a, b, c, d, e, f] = [input, vectors, output, moments, gradient, &of_input].map(floats);
    unsafe {
        input_gradient::launch_unchecked(&client, count, size, a, b, c, d, e, f, runs as u32, width, columns, normalise)
    };
    let of_bias = column_sums(of_input.clone());
    if !normalise {
        return [of_input, of_bias];
    }
    let strips = blank(gradient, [rows.div_ceil(STRIP), 2 * columns]);
    let (client, count, size) = grid(gradient, rows.div_ceil(STRIP) * columns);
    let [a, b, c, d, e, f] = [input, vectors, output, moments, gradient, &strips].map(floats);
    unsafe { norm_gradient::launch_unchecked(&client, count, size, a, b, c, d, e, f, rows as u32, width, columns) };
    [of_input, Matrix::cat(vec![of_bias, column_sums(strips).reshape([2, columns])], 0)]
}
