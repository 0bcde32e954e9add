//! Products of each sample with its own design's tokens.

use cubecl::prelude::*;

use super::{blank, count_launch, floats, integers, launch};
use crate::backend::items::rows_of_design;
use crate::backend::{Matrix, Order, Routing};

/// Channels that a thread holds in registers.
const KEPT: usize = 64;

/// The sizes of a matrix with an entry for each token and row.
#[derive(CubeLaunch, CubeType)]
struct Amounts {
    rows: u32,
    most: u32,
    token_step: u32,
    row_step: u32,
}

fn amounts_of(order: Order, rows: usize, routing: &Routing) -> AmountsLaunch {
    let [token_step, row_step] = order.strides(routing.most, rows);
    AmountsLaunch::new(rows as u32, routing.most as u32, token_step as u32, row_step as u32)
}

#[cube]
fn amount_index(sizes: &Amounts, token: usize, row: usize) -> usize {
    token * sizes.token_step as usize + row * sizes.row_step as usize
}

#[cube(launch_unchecked)]
fn mix_tokens(
    launches: &mut [u32],
    amounts: &[f32],
    table: &[f32],
    design: &[i32],
    spans: &[i32],
    out: &mut [f32],
    sizes: &Amounts,
    #[comptime] each: usize,
    #[comptime] channels: usize,
) {
    count_launch(launches);
    let row = ABSOLUTE_POS / channels;
    if row < sizes.rows as usize {
        let span = 2 * design[row / each] as usize;
        let first = spans[span] as usize * channels + ABSOLUTE_POS % channels;
        let mut sum = 0.0f32;
        for token in 0..spans[span + 1] as usize {
            sum += amounts[amount_index(sizes, token, row)] * table[first + token * channels];
        }
        out[ABSOLUTE_POS] = sum;
    }
}

#[cube(launch_unchecked)]
fn score_tokens(
    launches: &mut [u32],
    mixed: &[f32],
    table: &[f32],
    design: &[i32],
    spans: &[i32],
    out: &mut [f32],
    sizes: &Amounts,
    #[comptime] each: usize,
    #[comptime] channels: usize,
) {
    count_launch(launches);
    // A thread keeps its row, and its neighbours read the same tokens, so neither is fetched with a stride twice.
    let row = ABSOLUTE_POS;
    if row < sizes.rows as usize {
        let span = 2 * design[row / each] as usize;
        #[unroll]
        for block in 0..comptime!(channels.div_ceil(KEPT)) {
            let kept = comptime!(KEPT.min(channels - block * KEPT));
            let mut own = Array::<f32>::new(kept);
            #[unroll]
            for channel in 0..kept {
                own[channel] = mixed[row * channels + block * KEPT + channel];
            }
            for token in 0..sizes.most as usize {
                let at = amount_index(sizes, token, row);
                let mut sum = 0.0f32;
                if token < spans[span + 1] as usize {
                    let first = (spans[span] as usize + token) * channels + block * KEPT;
                    #[unroll]
                    for channel in 0..kept {
                        sum += own[channel] * table[first + channel];
                    }
                }
                if comptime!(block > 0) {
                    sum += out[at];
                }
                out[at] = sum;
            }
        }
    }
}

#[cube(launch_unchecked)]
fn tabulate_tokens(
    launches: &mut [u32],
    amounts: &[f32],
    mixed: &[f32],
    starts: &[i32],
    spans: &[i32],
    out: &mut [f32],
    sizes: &Amounts,
    designs: usize,
    tokens: usize,
    #[comptime] each: usize,
    #[comptime] channels: usize,
) {
    count_launch(launches);
    let channel = ABSOLUTE_POS % channels;
    let token = ABSOLUTE_POS / channels % sizes.most as usize;
    let design = ABSOLUTE_POS / channels / sizes.most as usize;
    if design >= designs {
        terminate!();
    }
    if token < rows_of_design(spans, design, designs, tokens) {
        let mut sum = 0.0f32;
        if token < spans[2 * design + 1] as usize {
            for row in starts[design] as usize * each..starts[design + 1] as usize * each {
                sum += amounts[amount_index(sizes, token, row)] * mixed[row * channels + channel];
            }
        }
        out[(spans[2 * design] as usize + token) * channels + channel] = sum;
    }
}

pub fn mix(amounts: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
    let (samples, channels) = (routing.design.dims()[0], table.dims()[1]);
    let rows = amounts.shape().num_elements() / routing.most;
    let mixed = blank(table, [samples, rows / samples * channels]);
    let ([a, b, out], sizes) = ([amounts, table, &mixed].map(floats), amounts_of(order, rows, routing));
    let [design, spans] = [&routing.design, &routing.spans].map(integers);
    launch!(mix_tokens, table, rows * channels, a, b, design, spans, out, sizes, rows / samples, channels);
    mixed
}

pub fn score(mixed: &Matrix, order: Order, table: &Matrix, routing: &Routing) -> Matrix {
    let ([samples, width], channels) = (mixed.dims(), table.dims()[1]);
    let rows = samples * width / channels;
    let scores = blank(table, order.shape(routing.most, rows));
    let ([a, b, out], sizes) = ([mixed, table, &scores].map(floats), amounts_of(order, rows, routing));
    let [design, spans] = [&routing.design, &routing.spans].map(integers);
    launch!(score_tokens, table, rows, a, b, design, spans, out, sizes, width / channels, channels);
    scores
}

pub fn tabulate(amounts: &Matrix, order: Order, mixed: &Matrix, shape: [usize; 2], routing: &Routing) -> Matrix {
    let ([samples, width], [tokens, channels], designs) = (mixed.dims(), shape, routing.spans.dims()[0] / 2);
    let (each, table, threads) = (width / channels, blank(mixed, shape), designs * routing.most * channels);
    let ([a, b, out], sizes) = ([amounts, mixed, &table].map(floats), amounts_of(order, samples * each, routing));
    let [starts, spans] = [routing.starts(), &routing.spans].map(integers);
    launch!(tabulate_tokens, mixed, threads, a, b, starts, spans, out, sizes, designs, tokens, each, channels);
    table
}
