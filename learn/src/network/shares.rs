//! A token's weights over channels: `softmax(tanh(logits) / temperature)`.

use burn::tensor::Tensor;
use cubecl::prelude::*;

use crate::backend::{item_kernel, record, untracked};

/// The least temperature. The exponent is at most its inverse, so the softmax needs no shift.
pub const COLDEST: f32 = 0.025;

#[cube]
fn bounded(logit: f32) -> f32 {
    2.0 / ((logit * -2.0f32).min(40.0).exp() + 1.0) - 1.0
}

#[cube]
#[allow(clippy::needless_range_loop)]
fn shares_of_token(token: usize, logits: &[f32], log_temperature: &[f32], shares: &mut [f32], channels: usize) {
    let coldness = 1.0 / (log_temperature[0].exp() + COLDEST);
    let mut total = 0.0f32;
    for at in token * channels..(token + 1) * channels {
        let share = (bounded(logits[at]) * coldness).exp();
        shares[at] = share;
        total += share;
    }
    for at in token * channels..(token + 1) * channels {
        shares[at] /= total;
    }
}
item_kernel!(fn forward = shares_of_token([logits, log_temperature] -> [shares], channels: usize));

#[cube]
#[allow(clippy::too_many_arguments)]
fn gradient_of_token(
    token: usize,
    logits: &[f32],
    log_temperature: &[f32],
    shares: &[f32],
    gradient: &[f32],
    of_logits: &mut [f32],
    of_temperature: &mut [f32],
    channels: usize,
) {
    let warmth = log_temperature[0].exp();
    let coldness = 1.0 / (warmth + COLDEST);
    let mut mean = 0.0f32;
    for at in token * channels..(token + 1) * channels {
        mean += gradient[at] * shares[at];
    }
    let mut of_coldness = 0.0f32;
    for at in token * channels..(token + 1) * channels {
        let of_exponent = shares[at] * (gradient[at] - mean);
        let tanh = bounded(logits[at]);
        of_logits[at] = of_exponent * coldness * (1.0 - tanh * tanh);
        of_coldness += of_exponent * tanh;
    }
    of_temperature[token] = -of_coldness * coldness * coldness * warmth;
}
item_kernel!(
    fn backward = gradient_of_token(
        [logits, log_temperature, shares, gradient] -> [of_logits, of_temperature], channels: usize
    )
);

/// The weights of `[tokens, channels]` logits. The temperature is `COLDEST + exp(log_temperature)`, whose
/// gradient has a part for each token.
pub fn channel_shares(logits: Tensor<2>, log_temperature: Tensor<2>) -> Tensor<2> {
    let (shape @ [tokens, channels], inputs) = (logits.dims(), [logits, log_temperature]);
    let [logits, log_temperature] = untracked(&inputs);
    let [shares] = forward(tokens, [&logits, &log_temperature], [shape], channels);
    record(inputs, shares.clone(), move |gradient, _| {
        backward(tokens, [&logits, &log_temperature, &shares, &gradient], [shape, [tokens, 1]], channels).map(Some)
    })
}
