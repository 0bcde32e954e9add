//! Every fused kernel, on both backends, against plain burn operations on the CPU.

use bodyshop_engine::ObservationLayout;
use bodyshop_learn::network::{Samples, channel_shares, gait, joint_terms, steer};
use bodyshop_learn::ops::{self, Columns, NORM_EPSILON, Precision, Routing, indices};
use bodyshop_learn::{Backend, Compute};
use burn::tensor::activation::{elu, sigmoid, softmax};
use burn::tensor::{Device, Tensor, s};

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
    let output = operation(inputs.clone().map(ops::summed), device);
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

fn plain_products([input, kernel]: [Tensor<2>; 2], heads: usize) -> Tensor<2> {
    let products = input.chunk(heads, 1).into_iter().zip(kernel.chunk(heads, 0));
    Tensor::cat(products.map(|(input, kernel)| input.matmul(kernel)).collect(), 1)
}

#[test]
fn products_by_head() {
    // 777 rows split unevenly.
    for (rows, heads, inputs, outputs) in [(777, 1, 283, 256), (64, 3, 128, 64), (33, 3, 64, 1), (130, 3, 256, 128)] {
        let shapes = [[rows, heads * inputs], [heads * inputs, outputs]];
        let fused = |[input, kernel]: [Tensor<2>; 2], _: &Device| ops::project(input, kernel, heads, Precision::Exact);
        check("project", shapes, &fused, &|inputs, _| plain_products(inputs, heads));
    }
}

/// On an adapter without tensor cores, such as Debian's lavapipe, this checks the exact kernel again.
#[test]
fn tensor_cores_are_as_close_as_f16_allows() {
    let wgpu = compute(Backend::Wgpu);
    if wgpu.gpu().is_software() && wgpu.gpu().info.subgroup_max_size > 8 {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.env("LP_NATIVE_VECTOR_WIDTH", "256").arg("tensor_cores_are_as_close").output().unwrap();
        return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    let offered = Precision::tensor_cores(wgpu.gpu()).map(|_| Compute::with_tensor_cores(wgpu.gpu()).unwrap());
    let wgpu = offered.as_ref().unwrap_or(wgpu);
    let precision = wgpu.precision();
    for (rows, heads, inputs, outputs) in [(301, 1, 283, 256), (130, 3, 256, 128)] {
        let shapes = [[rows, heads * inputs], [heads * inputs, outputs]];
        let shapes = [shapes[0], shapes[1], [1, heads * outputs]];
        let found = run(
            shapes,
            &|[input, kernel, bias], _| ops::dense(input, [kernel, bias], false, heads, precision),
            wgpu.device(),
        );
        let expected =
            run(shapes, &|[input, kernel, bias], _| plain_products([input, kernel], heads) + bias, &Device::flex());
        for (found, expected) in found.iter().zip(&expected) {
            assert_close(found, expected, 1e-3, &format!("{shapes:?} at {precision:?}"));
        }
    }
}

#[test]
fn tensor_cores_that_a_driver_rejects_fail_their_trial() {
    let compute = Compute::with_backend(bodyshop_engine::Gpu::open(None).unwrap(), Backend::Wgpu).unwrap();
    Precision::Exact.try_on(&compute).unwrap();
    let error = Precision::TensorCores { side: 3, lanes: 32 }.try_on(&compute).unwrap_err();
    assert!(error.to_string().contains("rejected"), "{error}");
}

#[test]
fn layers_with_a_bias() {
    for (rows, heads, inputs, outputs, then_elu) in
        [(700, 1, 20, 3, false), (391, 3, 70, 130, true), (300, 1, 130, 200, true)]
    {
        let fused = |[input, kernel, bias]: [Tensor<2>; 3], _: &Device| {
            ops::dense(input * 0.2, [kernel, bias], then_elu, heads, Precision::Exact)
        };
        let plain = |[input, kernel, bias]: [Tensor<2>; 3], _: &Device| {
            let sums = plain_products([input * 0.2, kernel], heads) + bias;
            if then_elu { elu(sums, 1.0) } else { sums }
        };
        check("dense", [[rows, heads * inputs], [heads * inputs, outputs], [1, heads * outputs]], &fused, &plain);
    }
    check("repeat", [[1, 4]], &|[row], _| ops::repeat(row, 9000), &|[row], _| row.expand([9000, 4]));
}

#[test]
fn joined_columns() {
    let constant = |device: &Device| random([70, 9], 5, device);
    let fused = |[left, right]: [Tensor<2>; 2], device: &Device| {
        ops::join([ops::whole(left), (constant(device), 2..7), (constant(device), 0..0), ops::whole(right)])
    };
    let plain = |[left, right]: [Tensor<2>; 2], device: &Device| {
        Tensor::cat(vec![left, constant(device).narrow(1, 2, 5), right], 1)
    };
    check("join", [[70, 33], [70, 1]], &fused, &plain);
}

/// A device may run as few as 65,535 workgroups in each dimension, which a product of 4.2 million rows passes.
#[test]
fn launches_wider_than_a_device_allows_are_folded() {
    let gpu = compute(Backend::Wgpu).gpu();
    let limits = wgpu::Limits { max_compute_workgroups_per_dimension: 4, ..gpu.device.limits() };
    let narrow = Compute::with_backend(gpu.sibling(wgpu::Features::empty(), limits).unwrap(), Backend::Wgpu).unwrap();
    let [found, expected] = [narrow.device(), &Device::flex()].map(|device| {
        values(ops::project(random([700, 5], 0, device), random([5, 3], 1, device), 1, Precision::Exact))
    });
    assert_close(&found, &expected, 1e-6, "a product of 11 workgroups");
}

#[test]
fn distinct_rows() {
    let plain = |[matrix]: [Tensor<2>; 1], device: &Device| matrix.select(0, indices([4, 0, 5], device));
    check("distinct rows", [[7, 3]], &|[matrix], _| ops::distinct_rows(matrix, vec![4, 0, 5]), &plain);
}

#[test]
fn shares_of_channels() {
    let plain = |[logits, log_temperature]: [Tensor<2>; 2], _: &Device| {
        softmax(logits.tanh() / ((log_temperature - 1.5).exp() + 0.025), 1)
    };
    for channels in [4, 64] {
        let fused =
            |[logits, log_temperature]: [Tensor<2>; 2], _: &Device| channel_shares(logits, log_temperature - 1.5);
        check("shares", [[300, channels], [1, 1]], &fused, &plain);
    }
}

#[test]
fn steering_by_the_last_action_and_the_stepping_pattern() {
    let layout = ObservationLayout::flat(MOST, 2);
    let pattern = |device: &Device| random([TOKENS, gait::PARTS], 7, device);
    let features = |device: &Device| random([SAMPLES, layout.width()], 8, device);
    let fused = |[latent, readouts]: [Tensor<2>; 2], device: &Device| {
        let samples = Samples::in_runs(features(device), layout, &DESIGNS.map(|(_, samples)| samples));
        steer(latent, joint_terms(readouts, &pattern(device)), 7.0, &samples, &routing(device))
    };
    let plain = |[latent, readouts]: [Tensor<2>; 2], device: &Device| {
        let (command, clock) = (features(device).narrow(1, 3, 3) / 2.0, features(device).narrow(1, 6, 4));
        let lift = |first| (0, clock.clone().narrow(1, first, 2).clamp_min(0.0));
        let stride = |column| (2, command.clone() * clock.clone().narrow(1, column, 1));
        let readout = |column| readouts.clone().narrow(1, column, 1);
        let parts = [lift(0), stride(2), lift(2), stride(0)].into_iter().zip([1.0, 1.0, 0.0, -0.4]).enumerate();
        let steps = parts.map(|(gain, ((first, wave), untrained))| {
            let gain = (readout(2 + gain) + untrained) * 0.38;
            (by_sample(pattern(device).narrow(1, first, wave.dims()[1]) * gain) * wave.unsqueeze_dim(1)).sum_dim(2)
        });
        let spread = |column: Tensor<2>| by_sample(column).flatten::<2>(1, 2);
        let last_actions = features(device).slice(s![.., layout.joints_offset() + 2..;6]) * 2.0;
        let mean = latent * spread(Tensor::ones([TOKENS, 1], device)) * 7.0
            + spread(sigmoid(readout(1) + 0.5)) * last_actions
            + steps.reduce(Tensor::add).unwrap().flatten(1, 2);
        Tensor::cat(vec![mean.clamp(-10.0, 10.0), spread(readout(0).clamp(0.01f32.ln(), 2f32.ln()))], 1)
    };
    check("steer", [[SAMPLES, MOST], [TOKENS, 2 + gait::GAINS]], &fused, &plain);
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
        check("norm", shapes, &|[input, vectors], _| ops::normalise(input, vectors, width), &plain);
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
    let plain = |[table]: [Tensor<2>; 1], device: &Device| table.select(0, routing(device).design).narrow(1, 0, 3);
    let fused = |[table]: [Tensor<2>; 1], device: &Device| {
        ops::spread(table, 3, &routing(device).design, routing(device).starts)
    };
    check("spread", [[DESIGNS.len(), 5]], &fused, &plain);
}
