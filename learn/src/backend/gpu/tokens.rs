//! Value vectors of joints and feet, read straight from the rows of features.

use cubecl::prelude::*;

use super::norm::{elu, elu_slope};
use super::{blank, count_launch, floats, integers, launch};
use crate::backend::items::rows_of_design;
use crate::backend::{Columns, Matrix, Routing};

/// The sizes of one launch.
#[derive(CubeLaunch, CubeType)]
struct StateSizes {
    samples: u32,
    most: u32,
    row_width: u32,
    first_column: u32,
    column_stride: u32,
}

fn sizes(features: &Matrix, columns: Columns, routing: &Routing) -> StateSizesLaunch {
    let [samples, row_width] = features.dims().map(|size| size as u32);
    StateSizesLaunch::new(samples, routing.most as u32, row_width, columns.first as u32, columns.stride as u32)
}

#[cube]
fn state_index(sizes: &StateSizes, sample: usize, token: usize) -> usize {
    sample * sizes.row_width as usize + sizes.first_column as usize + token * sizes.column_stride as usize
}

/// One thread for each token, sample and value.
#[cube(launch_unchecked)]
fn value_of_token(
    launches: &mut [u32],
    features: &[f32],
    kernel: &[f32],
    offsets: &[f32],
    design: &[i32],
    spans: &[i32],
    values: &mut [f32],
    sizes: &StateSizes,
    #[comptime] states: usize,
    #[comptime] width: usize,
) {
    count_launch(launches);
    let v = ABSOLUTE_POS % width;
    let sample = ABSOLUTE_POS / width % sizes.samples as usize;
    let token = ABSOLUTE_POS / width / sizes.samples as usize;
    if token < sizes.most as usize {
        let span = 2 * design[sample] as usize;
        let mut value = 0.0f32;
        if token < spans[span + 1] as usize {
            value = offsets[(spans[span] as usize + token) * width + v];
            #[unroll]
            for state in 0..states {
                value += features[state_index(sizes, sample, token) + state] * kernel[state * width + v];
            }
        }
        values[ABSOLUTE_POS] = elu(value);
    }
}

/// One thread for each design, token, value, and state or offset, summing over the design's samples.
#[cube(launch_unchecked)]
fn gradient_of_token(
    launches: &mut [u32],
    features: &[f32],
    values: &[f32],
    gradient: &[f32],
    starts: &[i32],
    spans: &[i32],
    of_kernel: &mut [f32],
    of_offsets: &mut [f32],
    sizes: &StateSizes,
    designs: usize,
    tokens: usize,
    #[comptime] states: usize,
    #[comptime] width: usize,
) {
    count_launch(launches);
    let each = (states + 1) * width;
    let state = ABSOLUTE_POS % each / width;
    let token = ABSOLUTE_POS / each % sizes.most as usize;
    let design = ABSOLUTE_POS / each / sizes.most as usize;
    if design >= designs {
        terminate!();
    }
    if token < rows_of_design(spans, design, designs, tokens) {
        let mut sum = 0.0f32;
        if token < spans[2 * design + 1] as usize {
            for sample in starts[design] as usize..starts[design + 1] as usize {
                let at = (token * sizes.samples as usize + sample) * width + ABSOLUTE_POS % width;
                let mut slope = gradient[at] * elu_slope(values[at]);
                if state < states {
                    slope *= features[state_index(sizes, sample, token) + state];
                }
                sum += slope;
            }
        }
        let row = spans[2 * design] as usize + token;
        if state < states {
            of_kernel[row * states * width + ABSOLUTE_POS % each] = sum;
        } else {
            of_offsets[row * width + ABSOLUTE_POS % width] = sum;
        }
    }
}

pub fn values(features: &Matrix, columns: Columns, [kernel, offsets]: &[Matrix; 2], routing: &Routing) -> Matrix {
    let ([states, width], samples) = (kernel.dims(), features.dims()[0]);
    let (values, threads) = (blank(features, [routing.most, samples * width]), routing.most * samples * width);
    let ([a, b, c, out], sizes) = ([features, kernel, offsets, &values].map(floats), sizes(features, columns, routing));
    let [design, spans] = [&routing.design, &routing.spans].map(integers);
    launch!(value_of_token, features, threads, a, b, c, design, spans, out, sizes, states, width);
    values
}

/// The kernel's gradient has a part for each token.
pub fn values_gradient(
    features: &Matrix,
    columns: Columns,
    [kernel, offsets]: &[Matrix; 2],
    routing: &Routing,
    values: &Matrix,
    gradient: &Matrix,
) -> [Matrix; 2] {
    let ([states, width], tokens, designs) = (kernel.dims(), offsets.dims()[0], routing.spans.dims()[0] / 2);
    let gradients = [tokens * states, tokens].map(|rows| blank(features, [rows, width]));
    let [a, b, c, d, e] = [features, values, gradient, &gradients[0], &gradients[1]].map(floats);
    let [starts, spans] = [routing.starts(), &routing.spans].map(integers);
    let (threads, sizes) = (designs * routing.most * (states + 1) * width, sizes(features, columns, routing));
    launch!(gradient_of_token, features, threads, a, b, c, starts, spans, d, e, sizes, designs, tokens, states, width);
    gradients
}
