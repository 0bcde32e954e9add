//! Adam with a bound on the gradient's norm, over one flat vector.

use burn::tensor::{Device, Tensor};

use crate::backend::upload;

const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// Sums in two stages. `sum` would add with atomics, in no fixed order, and one long `sum_dim` runs on few threads,
/// whose loops older lavapipe cuts short.
fn total(values: Tensor<1>) -> Tensor<1> {
    const COLUMNS: usize = 1024;
    let [count] = values.dims();
    let padding = Tensor::zeros([COLUMNS - count % COLUMNS], &values.device());
    let rows: Tensor<2> = Tensor::cat(vec![values, padding], 0).reshape([count / COLUMNS + 1, COLUMNS]);
    rows.sum_dim(0).sum_dim(1).flatten(0, 1)
}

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

    /// Makes update number `update`, counted from 1, with a learning rate for each parameter.
    pub fn step(&mut self, gradient: Tensor<1>, rates: Tensor<1>, longest: f32, update: u64) {
        let norm = total(gradient.clone().square()).sqrt();
        let gradient = gradient * (norm / longest).clamp_min(1.0).recip();
        for ((moment, sample), decay) in self.moments.iter_mut().zip([gradient.clone(), gradient.square()]).zip(DECAYS)
        {
            moment.inplace(|moment| moment * decay + sample * (1.0 - decay));
        }
        let [first_share, second_share] = DECAYS.map(|decay| 1.0 - decay.powf(update as f32));
        let [mean, square] = self.moments.clone();
        let change =
            mean / (square.sqrt() + EPSILON * second_share.sqrt()) * rates * (second_share.sqrt() / first_share);
        self.parameters.inplace(|parameters| parameters - change);
    }
}
