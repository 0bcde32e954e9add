//! Every fused kernel, on both backends, against plain burn operations on the CPU.

use bodyshop_learn::Backend;
use bodyshop_learn::ops::{self, Columns, NORM_EPSILON, Routing, indices};
use burn::tensor::activation::elu;
use burn::tensor::{Device, Tensor};

use crate::support::{assert_close, compute, random, values};

/// Tokens and samples of each design. One design has no samples.
const DESIGNS: [(usize, usize); 4] = [(12, 24), (5, 1), (18, 0), (23, 7)];
const TOKENS: usize = 58;
const SAMPLES: usize = 32;
const MOST: usize = 23;

fn routing(device: &Device) -> Routing {
    let design = DESIGNS.iter().enumerate().flat_map(|(design, &(_, samples))| vec![design; samples]);
    Routing {
        design: indices(design, device),
        starts: Some(indices([0, 24, 25, 25, 32], device)),
        spans: indices([0, 12, 12, 5, 17, 18, 35, 23], device),
        most: MOST,
    }
}

/// Each sample's own rows of a table, `[samples, most, width]`, padded with zeros.
fn by_sample(table: Tensor<2>) -> Tensor<3> {
    let ([_, width], device, mut first) = (table.dims(), table.device(), 0);
    let mut rows = Vec::new();
    for (tokens, samples) in DESIGNS {
        rows.extend((0..samples * MOST).map(|at| if at % MOST < tokens { first + at % MOST } else { TOKENS }));
        first += tokens;
    }
    let padded = Tensor::cat(vec![table, Tensor::zeros([1, width], &device)], 0);
    padded.select(0, indices(rows, &device)).reshape([SAMPLES, MOST, width])
}

type Operation<'a, const N: usize> = &'a dyn Fn([Tensor<2>; N], &Device) -> Tensor<2>;

/// The output, and the gradient of a random weighting of it for each input.
fn run<const N: usize>(shapes: [[usize; 2]; N], operation: Operation<N>, device: &Device) -> Vec<Vec<f32>> {
    let inputs: [Tensor<2>; N] =
        std::array::from_fn(|at| random(shapes[at], at as u64, device).autodiff().require_grad());
    let output = operation(inputs.clone(), device);
    let gradients = (output.clone() * random(output.dims(), 99, device)).backward();
    let gradients = inputs.iter().map(|input| values(input.grad(&gradients).unwrap()));
    std::iter::once(values(output)).chain(gradients).collect()
}

fn check<const N: usize>(name: &str, shapes: [[usize; 2]; N], fused: Operation<N>, plain: Operation<N>) {
    let expected = run(shapes, plain, &Device::flex());
    for backend in [Backend::Cpu, Backend::Wgpu] {
        for (part, (found, expected)) in run(shapes, fused, compute(backend).device()).iter().zip(&expected).enumerate()
        {
            assert_close(found, expected, 2e-5, &format!("{name} {shapes:?} on {backend:?}, part {part}"));
        }
    }
}

#[test]
fn products_by_head() {
    // 777 rows split unevenly.
    for (rows, heads, inputs, outputs) in [(777, 1, 283, 256), (64, 3, 128, 64), (33, 3, 64, 1)] {
        let plain = |[input, kernel]: [Tensor<2>; 2], _: &Device| {
            let products = input.chunk(heads, 1).into_iter().zip(kernel.chunk(heads, 0));
            Tensor::cat(products.map(|(input, kernel)| input.matmul(kernel)).collect(), 1)
        };
        let shapes = [[rows, heads * inputs], [heads * inputs, outputs]];
        check("project", shapes, &|[input, kernel], _| ops::project(input, kernel, heads), &plain);
    }
}

#[test]
fn bias_and_elu() {
    let plain = |[input, bias]: [Tensor<2>; 2], _: &Device| elu(input * 3.0 + bias, 1.0);
    check("elu", [[131, 192], [1, 192]], &|[input, bias], _| ops::activate(input * 3.0, bias, None), &plain);
}

#[test]
fn layer_norm_and_elu() {
    for (rows, heads, width) in [(131, 1, 64), (70, 3, 128), (5, 1, 512)] {
        let plain = |[input, vectors]: [Tensor<2>; 2], _: &Device| {
            let part = |row| vectors.clone().narrow(0, row, 1);
            let runs = (input + part(0)).reshape([rows * heads, width]);
            let centred = runs.clone() - runs.mean_dim(1);
            let normal = centred.clone() / (centred.square().mean_dim(1) + NORM_EPSILON).sqrt();
            elu(normal.reshape([rows, heads * width]) * part(1) + part(2), 1.0)
        };
        let shapes = [[rows, heads * width], [3, heads * width]];
        check("norm", shapes, &|[input, vectors], _| ops::activate(input, vectors, Some(width)), &plain);
    }
}

#[test]
fn token_values_and_pooling() {
    // The policy's joints, the critic's joints and feet, and the paper's policy and critic.
    for (states, width, channels) in [(4, 8, 32), (4, 16, 32), (3, 8, 4), (4, 4, 256), (4, 32, 64)] {
        let columns = Columns { first: 5, stride: 6 };
        let features = |device: &Device| random([SAMPLES, 5 + 6 * MOST], 7, device);
        let fused = |[kernel, offsets, weights]: [Tensor<2>; 3], device: &Device| {
            let routing = routing(device);
            ops::pool(ops::token_values(&features(device), columns, kernel, offsets, &routing), weights, &routing)
        };
        let plain = |[kernel, offsets, weights]: [Tensor<2>; 3], device: &Device| {
            let states = features(device).narrow(1, 5, 6 * MOST).reshape([SAMPLES, MOST, 6]).narrow(2, 0, states);
            let values = elu(states.matmul(kernel.unsqueeze()) + by_sample(offsets), 1.0);
            values.transpose().matmul(by_sample(weights)).flatten(1, 2)
        };
        check("pool", [[states, width], [TOKENS, width], [TOKENS, channels]], &fused, &plain);
    }
}

#[test]
fn reading_out() {
    let plain = |[vectors, weights]: [Tensor<2>; 2], _: &Device| {
        (by_sample(weights) * vectors.unsqueeze_dim(1)).sum_dim(2).flatten(1, 2)
    };
    let fused = |[vectors, weights]: [Tensor<2>; 2], device: &Device| ops::read_out(vectors, weights, &routing(device));
    check("read_out", [[SAMPLES, 64], [TOKENS, 64]], &fused, &plain);
    let plain = |[table]: [Tensor<2>; 1], _: &Device| by_sample(table).flatten(1, 2);
    check("spread", [[TOKENS, 1]], &|[table], device| ops::spread(table, &routing(device)), &plain);
}
