//! Value vectors of joints and feet, read straight from the rows of features.

use cubecl::prelude::*;

use super::activate::{column_sums, elu, elu_slope};
use super::{blank, floats, grid, integers, starts};
use crate::backend::{Columns, Matrix, Routing};

/// The sizes of one launch.
#[derive(CubeLaunch, CubeType)]
struct Sizes {
    samples: u32,
    most: u32,
    row_width: u32,
    first_column: u32,
    column_stride: u32,
}

fn sizes(features: &Matrix, columns: Columns, routing: &Routing) -> SizesLaunch {
    let [samples, row_width] = features.dims().map(|size| size as u32);
    SizesLaunch::new(samples, routing.most as u32, row_width, columns.first as u32, columns.stride as u32)
}

#[cube]
fn state_index(sizes: &Sizes, sample: usize, token: usize) -> usize {
    sample * sizes.row_width as usize + sizes.first_column as usize + token * sizes.column_stride as usize
}

/// One thread for each token, sample and value.
#[cube(launch_unchecked)]
fn value_of_token(
    features: &[f32],
    kernel: &[f32],
    offsets: &[f32],
    design: &[i32],
    spans: &[i32],
    values: &mut [f32],
    sizes: &Sizes,
    #[comptime] states: usize,
    #[comptime] width: usize,
) {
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
    features: &[f32],
    values: &[f32],
    gradient: &[f32],
    starts: &[i32],
    spans: &[i32],
    sums: &mut [f32],
    sizes: &Sizes,
    designs: u32,
    #[comptime] states: usize,
    #[comptime] width: usize,
) {
    let each = (states + 1) * width;
    let state = ABSOLUTE_POS % each / width;
    let token = ABSOLUTE_POS / each % sizes.most as usize;
    let design = ABSOLUTE_POS / each / sizes.most as usize;
    if design >= designs as usize {
        terminate!();
    }
    if token < spans[2 * design + 1] as usize {
        let mut sum = 0.0f32;
        for sample in starts[design] as usize..starts[design + 1] as usize {
            let at = (token * sizes.samples as usize + sample) * width + ABSOLUTE_POS % width;
            let mut slope = gradient[at] * elu_slope(values[at]);
            if state < states {
                slope *= features[state_index(sizes, sample, token) + state];
            }
            sum += slope;
        }
        sums[(spans[2 * design] as usize + token) * each + ABSOLUTE_POS % each] = sum;
    }
}

pub fn values(features: &Matrix, columns: Columns, [kernel, offsets]: &[Matrix; 2], routing: &Routing) -> Matrix {
    let ([states, width], samples) = (kernel.dims(), features.dims()[0]);
    let values = blank(features, [routing.most, samples * width]);
    let (client, count, size) = grid(features, routing.most * samples * width);
    let ([a, b, c, out], sizes) = ([features, kernel, offsets, &values].map(floats), sizes(features, columns, routing));
    let (design, spans) = (integers(&routing.design), integers(&routing.spans));
    unsafe {
        value_of_token::launch_unchecked(&client, count, size, a, b, c, design, spans, out, sizes, states, width)
    };
    values
}

pub fn values_gradient(
    features: &Matrix,
    columns: Columns,
    [kernel, offsets]: &[Matrix; 2],
    routing: &Routing,
    values: &Matrix,
    gradient: &Matrix,
) -> [Matrix; 2] {
    let ([states, width], tokens, designs) = (kernel.dims(), offsets.dims()[0], routing.spans.dims()[0] / 2);
    let each = (states + 1) * width;
    let sums = Matrix::zeros([1, tokens * each], &features.device());
    let (client, count, size) = grid(features, designs * routing.most * each);
    let ([a, b, c, out], sizes) = ([features, values, gradient, &sums].map(floats), sizes(features, columns, routing));
    let (starts, spans) = (starts(routing), integers(&routing.spans));
    unsafe {
        gradient_of_token::launch_unchecked(
            &client,
            count,
            size,
            a,
            b,
            c,
            starts,
            spans,
            out,
            sizes,
            designs as u32,
            states,
            width,
        )
    };
    let sums = sums.reshape([tokens, each]);
    let of_kernel = column_sums(sums.clone()).narrow(1, 0, states * width).reshape([states, width]);
    [of_kernel, sums.narrow(1, states * width, width)]
}
