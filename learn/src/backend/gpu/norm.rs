//! Bias, layer norm and ELU. A team of neighbouring threads takes each normalised run, so reads are coalesced.

use cubecl::prelude::*;

use super::{THREADS, blank, count_launch, floats, launch};
use crate::backend::{Matrix, NORM_EPSILON, Normalised};

/// Threads that share one run.
const TEAM: usize = 16;
/// Rows that one thread sums into a part of the vectors' gradient.
const STRIP: usize = 64;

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
fn normalise_runs(
    launches: &mut [u32],
    input: &[f32],
    vectors: &[f32],
    output: &mut [f32],
    moments: &mut [f32],
    runs: usize,
    width: usize,
    columns: usize,
) {
    count_launch(launches);
    let live = ABSOLUTE_POS / TEAM < runs;
    let run = select(live, ABSOLUTE_POS / TEAM, 0usize);
    let first = run * width + ABSOLUTE_POS % TEAM;
    let column = first % columns;
    let mut sum = 0.0f32;
    for step in 0..width / TEAM {
        sum += input[first + step * TEAM] + vectors[column + step * TEAM];
    }
    let mean = team_sum(sum) / width as f32;
    let mut squares = 0.0f32;
    for step in 0..width / TEAM {
        let centred = input[first + step * TEAM] + vectors[column + step * TEAM] - mean;
        squares += centred * centred;
    }
    let inverse = 1.0 / (team_sum(squares) / width as f32 + NORM_EPSILON).sqrt();
    if live {
        for step in 0..width / TEAM {
            let at = column + step * TEAM;
            let normal = (input[first + step * TEAM] + vectors[at] - mean) * inverse;
            output[first + step * TEAM] = elu(normal * vectors[columns + at] + vectors[2 * columns + at]);
        }
        if ABSOLUTE_POS.is_multiple_of(TEAM) {
            moments[2 * run] = mean;
            moments[2 * run + 1] = inverse;
        }
    }
}

#[cube(launch_unchecked)]
fn input_gradient(
    launches: &mut [u32],
    input: &[f32],
    vectors: &[f32],
    output: &[f32],
    moments: &[f32],
    gradient: &[f32],
    of_input: &mut [f32],
    runs: usize,
    width: usize,
    columns: usize,
) {
    count_launch(launches);
    let live = ABSOLUTE_POS / TEAM < runs;
    let run = select(live, ABSOLUTE_POS / TEAM, 0usize);
    let first = run * width + ABSOLUTE_POS % TEAM;
    let column = first % columns;
    let mean = moments[2 * run];
    let inverse = moments[2 * run + 1];
    let mut along_ones = 0.0f32;
    let mut along_normal = 0.0f32;
    for step in 0..width / TEAM {
        let at = first + step * TEAM;
        let of_normal = gradient[at] * elu_slope(output[at]) * vectors[columns + column + step * TEAM];
        along_ones += of_normal;
        along_normal += of_normal * (input[at] + vectors[column + step * TEAM] - mean) * inverse;
    }
    along_ones = team_sum(along_ones) / width as f32;
    along_normal = team_sum(along_normal) / width as f32;
    if live {
        for step in 0..width / TEAM {
            let at = first + step * TEAM;
            let of_normal = gradient[at] * elu_slope(output[at]) * vectors[columns + column + step * TEAM];
            let normal = (input[at] + vectors[column + step * TEAM] - mean) * inverse;
            of_input[at] = inverse * (of_normal - along_ones - normal * along_normal);
        }
    }
}

/// Sums the gradients of the bias, the gain and the shift over each strip of rows.
#[cube(launch_unchecked)]
fn vectors_gradient(
    launches: &mut [u32],
    input: &[f32],
    vectors: &[f32],
    output: &[f32],
    moments: &[f32],
    gradient: &[f32],
    of_input: &[f32],
    strips: &mut [f32],
    rows: usize,
    width: usize,
    columns: usize,
) {
    count_launch(launches);
    let strip = ABSOLUTE_POS / columns;
    let column = ABSOLUTE_POS % columns;
    let runs_each = columns / width;
    let own_run = column / width;
    if strip * STRIP < rows {
        let mut of_bias = 0.0f32;
        let mut of_gain = 0.0f32;
        let mut of_shift = 0.0f32;
        for row in strip * STRIP..(strip * STRIP + STRIP).min(rows) {
            let at = row * columns + column;
            let run = row * runs_each + own_run;
            let slope = gradient[at] * elu_slope(output[at]);
            of_bias += of_input[at];
            of_gain += slope * (input[at] + vectors[column] - moments[2 * run]) * moments[2 * run + 1];
            of_shift += slope;
        }
        strips[3 * strip * columns + column] = of_bias;
        strips[(3 * strip + 1) * columns + column] = of_gain;
        strips[(3 * strip + 2) * columns + column] = of_shift;
    }
}

pub fn forward(input: Matrix, vectors: Matrix, width: usize) -> Normalised {
    let [rows, columns] = input.dims();
    assert!(width.is_multiple_of(TEAM) && columns.is_multiple_of(width));
    let runs = rows * columns / width;
    let (output, moments) = (blank(&input, [rows, columns]), blank(&input, [runs, 2]));
    let [a, b, c, d] = [&input, &vectors, &output, &moments].map(floats);
    launch!(normalise_runs, &input, runs * TEAM, a, b, c, d, runs, width, columns);
    Normalised { input, vectors, width, output, moments }
}

pub fn backward(normalised: &Normalised, gradient: &Matrix) -> [Matrix; 2] {
    let Normalised { input, vectors, width, output, moments } = normalised;
    let ([rows, columns], runs) = (gradient.dims(), moments.dims()[0]);
    let strips = rows.div_ceil(STRIP);
    let [of_input, of_vectors] = [rows, 3 * strips].map(|rows| blank(gradient, [rows, columns]));
    let buffers = || [input, vectors, output, moments, gradient, &of_input].map(floats);
    let [a, b, c, d, e, f] = buffers();
    launch!(input_gradient, gradient, runs * TEAM, a, b, c, d, e, f, runs, *width, columns);
    let ([a, b, c, d, e, f], g) = (buffers(), floats(&of_vectors));
    launch!(vectors_gradient, gradient, strips * columns, a, b, c, d, e, f, g, rows, *width, columns);
    [of_input, of_vectors]
}
