//! CMA-ES with Hansen's default rates, and Ros and Hansen's diagonal form in many dimensions.

use nalgebra::{DMatrix, DVector};

use crate::sampler::Sampler;
use crate::{Optimiser, Trial, into_box, ranked};

const FIRST_STEP_SIZE: f64 = 0.5;
const MAX_FULL_DIMENSION: usize = 100;
/// Below these, steps vanish in the `f32` points and the update would divide rounding by rounding.
const MIN_STEP_SIZE: f64 = 1e-6;
const MIN_VARIANCE: f64 = 1e-12;
/// The width of the box.
const MAX_STEP_SIZE: f64 = 2.0;

pub struct CmaEs {
    sampler: Sampler,
    rates: Rates,
    mean: DVector<f64>,
    step_size: f64,
    covariance: Covariance,
    step_size_path: DVector<f64>,
    covariance_path: DVector<f64>,
    generation: i32,
}

struct Rates {
    population: usize,
    weights: Vec<f64>,
    effective_parents: f64,
    step_size_path: f64,
    step_size_damping: f64,
    covariance_path: f64,
    rank_one: f64,
    rank_parents: f64,
}

impl Rates {
    fn new(dimension: usize) -> Self {
        let d = dimension as f64;
        let population = 4 + (3.0 * d.ln()) as usize;
        let raw = (1..=population / 2).map(|rank| ((population as f64 + 1.0) / (2.0 * rank as f64)).ln());
        let total: f64 = raw.clone().sum();
        let weights: Vec<f64> = raw.map(|weight| weight / total).collect();
        let parents = weights.iter().map(|weight| weight * weight).sum::<f64>().recip();
        // A diagonal has fewer entries to learn, so it can learn them faster.
        let speed_up = if dimension > MAX_FULL_DIMENSION { (d + 2.0) / 3.0 } else { 1.0 };
        let rank_one = speed_up * 2.0 / ((d + 1.3).powi(2) + parents);
        let rank_parents = speed_up * 2.0 * (parents - 2.0 + parents.recip()) / ((d + 2.0).powi(2) + parents);
        let step_size_path = (parents + 2.0) / (d + parents + 5.0);
        Self {
            population,
            weights,
            effective_parents: parents,
            step_size_path,
            step_size_damping: 1.0 + step_size_path + 2.0 * (((parents - 1.0) / (d + 1.0)).sqrt() - 1.0).max(0.0),
            covariance_path: (4.0 + parents / d) / (d + 4.0 + 2.0 * parents / d),
            rank_one,
            rank_parents: rank_parents.min(1.0 - rank_one),
        }
    }

    /// Moves an evolution path towards `step`, keeping it standard normal when selection is random.
    fn advance(&self, path: &mut DVector<f64>, rate: f64, step: &DVector<f64>) {
        path.axpy((rate * (2.0 - rate) * self.effective_parents).sqrt(), step, 1.0 - rate);
    }
}

/// A covariance as variances along its axes. Without `axes`, those are the coordinate axes.
struct Covariance {
    variances: DVector<f64>,
    axes: Option<DMatrix<f64>>,
}

impl Covariance {
    /// `C^power · vector`.
    fn apply(&self, power: f64, vector: &DVector<f64>) -> DVector<f64> {
        let scale = |along_axes: &DVector<f64>| along_axes.zip_map(&self.variances, |x, v| x * v.powf(power));
        self.axes.as_ref().map_or_else(|| scale(vector), |axes| axes * scale(&axes.tr_mul(vector)))
    }

    /// `C ← keep · C + Σ weight · step stepᵀ`.
    fn update<'a>(&mut self, keep: f64, steps: impl Iterator<Item = (f64, &'a DVector<f64>)>) {
        self.variances *= keep;
        if let Some(axes) = &mut self.axes {
            let mut matrix = &*axes * DMatrix::from_diagonal(&self.variances) * axes.transpose();
            steps.for_each(|(weight, step)| matrix.ger(weight, step, step, 1.0));
            let eigen = matrix.symmetric_eigen();
            (*axes, self.variances) = (eigen.eigenvectors, eigen.eigenvalues);
        } else {
            steps.for_each(|(weight, step)| self.variances.cmpy(weight, step, step, 1.0));
        }
        self.variances.apply(|variance| *variance = variance.max(MIN_VARIANCE));
    }
}

impl CmaEs {
    pub fn new(start: Vec<f32>, sampler: Sampler) -> Self {
        let dimension = start.len();
        let axes = (dimension <= MAX_FULL_DIMENSION).then(|| DMatrix::identity(dimension, dimension));
        Self {
            sampler,
            rates: Rates::new(dimension),
            mean: widen(&start),
            step_size: FIRST_STEP_SIZE,
            covariance: Covariance { variances: DVector::repeat(dimension, 1.0), axes },
            step_size_path: DVector::zeros(dimension),
            covariance_path: DVector::zeros(dimension),
            generation: 0,
        }
    }

    /// Adapts the step size, and says whether it is still growing fast, in which case the covariance must wait.
    fn adapt_step_size(&mut self, mean_step: &DVector<f64>) -> bool {
        let (d, rate) = (self.mean.len() as f64, self.rates.step_size_path);
        self.rates.advance(&mut self.step_size_path, rate, &self.covariance.apply(-0.5, mean_step));
        let expected_length = d.sqrt() * (1.0 - 1.0 / (4.0 * d) + 1.0 / (21.0 * d * d));
        let length = self.step_size_path.norm() / expected_length;
        let growth = (rate / self.rates.step_size_damping * (length - 1.0)).min(1.0).exp();
        self.step_size = (self.step_size * growth).clamp(MIN_STEP_SIZE, MAX_STEP_SIZE);
        length / (1.0 - (1.0 - rate).powi(2 * self.generation)).sqrt() > 1.4 + 2.0 / (d + 1.0)
    }
}

impl Optimiser for CmaEs {
    fn ask(&mut self) -> Vec<Vec<f32>> {
        let draw = |_| {
            let step = self.covariance.apply(0.5, &widen(&self.sampler.direction()));
            (&self.mean + step * self.step_size).iter().map(|&x| into_box(x as f32)).collect()
        };
        (0..self.rates.population).map(draw).collect()
    }

    /// Learns from the points as they were cut off at the box, which keeps the mean inside it.
    fn tell(&mut self, trials: &[Trial]) {
        self.generation += 1;
        let parents = &ranked(trials)[..self.rates.weights.len()];
        let steps: Vec<_> = parents.iter().map(|trial| (widen(&trial.point) - &self.mean) / self.step_size).collect();
        let mean_step: DVector<f64> = steps.iter().zip(&self.rates.weights).map(|(step, &weight)| step * weight).sum();
        self.mean.axpy(self.step_size, &mean_step, 1.0);

        let growing = self.adapt_step_size(&mean_step);
        let rates = &self.rates;
        let mut keep = 1.0 - rates.rank_one - rates.rank_parents;
        if growing {
            self.covariance_path *= 1.0 - rates.covariance_path;
            keep += rates.rank_one * rates.covariance_path * (2.0 - rates.covariance_path);
        } else {
            rates.advance(&mut self.covariance_path, rates.covariance_path, &mean_step);
        }
        let parent_terms = rates.weights.iter().map(|weight| weight * rates.rank_parents).zip(&steps);
        self.covariance.update(keep, parent_terms.chain([(rates.rank_one, &self.covariance_path)]));
    }
}

fn widen(point: &[f32]) -> DVector<f64> {
    DVector::from_iterator(point.len(), point.iter().map(|&x| f64::from(x)))
}
