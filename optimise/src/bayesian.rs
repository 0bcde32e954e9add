//! Bayesian optimisation: tries the point where a Gaussian process expects the largest improvement.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::gaussian_process::GaussianProcess;
use crate::sampler::Sampler;
use crate::{Optimiser, Trial, ranked};

const FIRST_POINTS: usize = 10;
/// The model's cost is cubic in its points, so a long search fits only the best.
const MAX_MODEL_POINTS: usize = 128;
const CANDIDATES: usize = 32;
/// Expected improvement is itself maximised by sampling ever closer to the best candidate so far.
const REFINING_RADII: [f32; 6] = [0.5, 0.25, 0.25, 0.1, 0.03, 0.01];

pub struct Bayesian {
    sampler: Sampler,
    start: Vec<f32>,
    trials: Vec<Trial>,
}

impl Bayesian {
    pub fn new(start: Vec<f32>, sampler: Sampler) -> Self {
        Self { sampler, start, trials: Vec::new() }
    }
}

impl Optimiser for Bayesian {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        let known = ranked(&self.trials);
        let Some(model) = GaussianProcess::fit(known.iter().copied().take(MAX_MODEL_POINTS)) else {
            return self.sampler.population(self.start.clone(), FIRST_POINTS);
        };
        let most_promising = |mut candidates: Vec<Vec<f32>>| {
            let predictions = model.predict(&candidates).into_iter();
            let gains =
                predictions.map(|(mean, spread)| expected_improvement(mean - f64::from(known[0].value), spread));
            let (index, _) = gains.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are candidates");
            candidates.swap_remove(index)
        };
        let anywhere = most_promising((0..CANDIDATES).map(|_| self.sampler.uniform()).collect());
        let refined = [anywhere, known[0].point.clone()].map(|first| {
            REFINING_RADII.into_iter().fold(first, |best, radius| {
                let nearby = (0..CANDIDATES).map(|_| self.sampler.uniform_near(&best, radius));
                most_promising(nearby.chain([best.clone()]).collect())
            })
        });
        vec![most_promising(refined.into())]
    }

    fn tell(&mut self, trials: &[Trial]) {
        self.trials.extend_from_slice(trials);
        // Left out of the model, a point that cannot be scored would be asked for again and again.
        let worst = self.trials.iter().map(|trial| trial.value).filter(|value| value.is_finite()).reduce(f32::min);
        for trial in self.trials.iter_mut().filter(|trial| !trial.value.is_finite()) {
            trial.value = worst.unwrap_or(f32::NAN);
        }
    }
}

/// The mean of `max(0, X)` for a normal `X`.
fn expected_improvement(mean: f64, deviation: f64) -> f64 {
    let (normal, z) = (Normal::standard(), mean / deviation);
    mean * normal.cdf(z) + deviation * normal.pdf(z)
}
