//! Adam with a bound on the gradient's norm, over one flat vector.

use burn::tensor::{Device, Tensor};
use cubecl::prelude::*;

use crate::backend::{column_sums, item_kernel, upload};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Values in each part of the gradient's squared length.
const PART: usize = 64;

#[cube]
#[allow(clippy::needless_range_loop)]
fn square_part(part: usize, gradient: &[f32], squares: &mut [f32], count: usize) {
    let mut sum = 0.0f32;
    for at in part * PART..(part * PART + PART).min(count) {
        sum += gradient[at] * gradient[at];
    }
    squares[part] = sum;
}
item_kernel!(fn square_parts = square_part([gradient] -> [squares], count: usize));

#[cube]
#[allow(clippy::too_many_arguments)]
fn step_parameter(
    at: usize,
    gradient: &[f32],
    squared_length: &[f32],
    rates: &[f32],
    parameters: &[f32],
    means: &[f32],
    squares: &[f32],
    next_parameters: &mut [f32],
    next_means: &mut [f32],
    next_squares: &mut [f32],
    scale: f32,
    longest: f32,
    mean_share: f32,
    square_share: f32,
) {
    let slope = scale * gradient[at] / (scale * squared_length[0].sqrt() / longest).max(1.0);
    let mean = MEAN_DECAY * means[at] + (1.0 - MEAN_DECAY) * slope;
    let square = SQUARE_DECAY * squares[at] + (1.0 - SQUARE_DECAY) * slope * slope;
    next_parameters[at] = parameters[at] - rates[at] * mean / mean_share / ((square / square_share).sqrt() + EPSILON);
    next_means[at] = mean;
    next_squares[at] = square;
}
item_kernel!(
    fn step_parameters = step_parameter(
        [gradient, squared_length, rates, parameters, means, squares] -> [next_parameters, next_means, next_squares],
        scale: f32, longest: f32, mean_share: f32, square_share: f32
    )
);

/// A network's parameters and the optimiser's memory of them.
pub struct Adam {
    pub parameters: Tensor<1>,
    /// Running means of the gradient and of its square.
    pub moments: [Tensor<1>; 2],
}

impl Adam {
    pub fn new(parameters: &[f32], device: &Device) -> Self {
        let parameters = upload(parameters.to_vec(), [parameters.len()], device);
        Self { moments: [parameters.zeros_like(), parameters.zeros_like()], parameters }
    }

    /// Makes update number `update`, counted from 1, from `scale` times `gradient`, with a rate for each parameter.
    pub fn step(&mut self, gradient: Tensor<1>, scale: f32, rates: &Tensor<1>, longest: f32, update: u64) {
        let [count] = gradient.dims();
        let [gradient, rates, parameters, means, squares] =
            [&gradient, rates, &self.parameters, &self.moments[0], &self.moments[1]]
                .map(|flat| flat.clone().reshape([count, 1]));
        let [parts] = square_parts(count.div_ceil(PART), [&gradient], [[count.div_ceil(PART), 1]], count);
        let squared_length = column_sums(parts);
        let [mean_share, square_share] = [MEAN_DECAY, SQUARE_DECAY].map(|decay| 1.0 - decay.powf(update as f32));
        let inputs = [&gradient, &squared_length, &rates, &parameters, &means, &squares];
        let [parameters, means, squares] =
            step_parameters(count, inputs, [[1, count]; 3], scale, longest, mean_share, square_share)
                .map(|row| row.reshape([count]));
        *self = Self { parameters, moments: [means, squares] };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{download, test_devices};

    #[test]
    fn steps_follow_the_published_rule() {
        let gradients: [[f32; 2]; 3] = [[0.3, -0.1], [3.0, 4.0], [-0.2, 0.05]];
        // Algorithm 1 of Kingma and Ba at rates 0.1 and 0.01, with the second gradient cut to length 1.
        let (mut expected, mut mean, mut square) = ([1.0f32, -2.0], [0.0f32; 2], [0.0f32; 2]);
        for (update, gradient) in (1..).zip([gradients[0], [0.6, 0.8], gradients[2]]) {
            for (at, rate) in [0.1, 0.01].into_iter().enumerate() {
                mean[at] = 0.9 * mean[at] + 0.1 * gradient[at];
                square[at] = 0.999 * square[at] + 0.001 * gradient[at].powi(2);
                let [mean, square] =
                    [mean[at] / (1.0 - 0.9f32.powi(update)), square[at] / (1.0 - 0.999f32.powi(update))];
                expected[at] -= rate * mean / square.sqrt();
            }
        }
        for device in test_devices() {
            let mut adam = Adam::new(&[1.0, -2.0], &device);
            for (update, gradient) in (1..).zip(gradients) {
                adam.step(
                    upload(gradient.to_vec(), [2], &device) * 8.0,
                    0.125,
                    &upload(vec![0.1, 0.01], [2], &device),
                    1.0,
                    update,
                );
            }
            let found = download(adam.parameters).unwrap();
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}, not {expected:?}");
        }
    }
}
