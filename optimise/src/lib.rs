//! Population and Bayesian optimisers over a box, behind one ask-and-tell interface.
//!
//! Every method maximises over `[-1, 1]^d`, and hands out a whole population at a time so that the caller can score
//! it as one batch. The settings are those of the baselines in *Shape Your Body* (Bohlinger and Peters, 2026).
//!
//! ```
//! use bodyshop_optimise::{Method, Trial};
//!
//! let score = |point: Vec<f32>| {
//!     let value = -point.iter().map(|x| (x - 0.25).powi(2)).sum::<f32>();
//!     Trial { point, value, gradient: None }
//! };
//! let mut optimiser = Method::CmaEs.optimiser(&[0.9, -0.9], 7);
//! for _ in 0..50 {
//!     let trials: Vec<Trial> = optimiser.ask().into_iter().map(score).collect();
//!     optimiser.tell(&trials);
//! }
//! assert!((optimiser.ask()[0][0] - 0.25).abs() < 1e-2);
//! ```

mod ars;
mod bayesian;
mod cem;
mod cma_es;
mod differential_evolution;
mod gaussian_process;
mod method;
mod particle_filter;
mod random;
mod sampler;
mod swarm;
mod turbo;

pub use method::Method;

/// A point with its score.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    /// The point, as [`Optimiser::ask`] gave it.
    pub point: Vec<f32>,
    /// The objective there. A value that is not finite ranks below every other.
    pub value: f32,
    /// The objective's gradient there, if [`Method::needs_gradients`].
    pub gradient: Option<Vec<f32>>,
}

/// A search in progress. Calls alternate: `ask`, then `tell`.
pub trait Optimiser: Send {
    /// The next population to score. It is never empty, and every point lies in `[-1, 1]^d`.
    fn ask(&mut self) -> Vec<Vec<f32>>;

    /// Learns from the scores of the last population: one trial for each point, in the same order.
    fn tell(&mut self, trials: &[Trial]);
}

impl Trial {
    /// The value, or minus infinity if it is not finite, so that trials can be compared.
    pub fn fitness(&self) -> f32 {
        if self.value.is_finite() { self.value } else { f32::NEG_INFINITY }
    }
}

/// The trials, best first.
fn ranked(trials: &[Trial]) -> Vec<&Trial> {
    let mut order: Vec<_> = trials.iter().collect();
    order.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
    order
}

fn into_box(coordinate: f32) -> f32 {
    coordinate.clamp(-1.0, 1.0)
}

/// `target += scale · step`.
fn add_scaled(target: &mut [f32], scale: f32, step: &[f32]) {
    target.iter_mut().zip(step).for_each(|(x, step)| *x += scale * step);
}

/// The mean and the population standard deviation.
fn mean_and_deviation(values: impl Iterator<Item = f32> + Clone) -> (f32, f32) {
    let count = values.clone().count() as f32;
    let mean = values.clone().sum::<f32>() / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt())
}

/// Replaces each holder whose challenger is at least as good. The first challengers become the holders.
fn keep_the_better(holders: &mut Vec<Trial>, challengers: &[Trial]) {
    holders.extend_from_slice(&challengers[holders.len()..]);
    for (holder, challenger) in holders.iter_mut().zip(challengers) {
        if challenger.fitness() >= holder.fitness() {
            holder.clone_from(challenger);
        }
    }
}
