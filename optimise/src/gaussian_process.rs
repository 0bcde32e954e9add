//! A Gaussian process with a Matérn 5/2 kernel, whose length scale, noise and amplitude maximise the likelihood.
//!
//! There is one length scale for all coordinates: a few hundred points cannot pin down a thousand of them.

use nalgebra::{DMatrix, DVector};

use crate::Trial;

/// The length scales tried, as multiples of the root mean square distance between the known points.
const LENGTH_SCALES: [f64; 6] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0];
/// The noise variances tried, as shares of the amplitude.
const NOISES: [f64; 2] = [1e-6, 1e-2];
/// Keeps the posterior covariance of coinciding points positive definite.
const JITTER: f64 = 1e-7;

pub struct GaussianProcess {
    /// One known point in each column.
    known: DMatrix<f64>,
    prior_mean: f64,
    fit: Fit,
}

struct Fit {
    length_scale: f64,
    /// `L`, where `L Lᵀ` is the known points' correlation plus noise.
    factor: DMatrix<f64>,
    /// `L⁻¹ (values − prior mean)`.
    whitened_values: DVector<f64>,
    amplitude: f64,
    log_likelihood: f64,
}

impl Fit {
    fn new(distances: &DMatrix<f64>, values: &DVector<f64>, length_scale: f64, noise: f64) -> Option<Self> {
        let count = values.len();
        let factor = (matern(distances, length_scale) + DMatrix::identity(count, count) * noise).cholesky()?.unpack();
        let whitened_values = factor.solve_lower_triangular(values)?;
        let amplitude = whitened_values.norm_squared() / count as f64;
        let log_likelihood = -0.5 * count as f64 * amplitude.ln() - factor.diagonal().map(f64::ln).sum();
        log_likelihood.is_finite().then_some(Self { length_scale, factor, whitened_values, amplitude, log_likelihood })
    }
}

impl GaussianProcess {
    /// Fits the trials whose value is finite. Gives `None` until two of them differ in both point and value.
    pub fn fit<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> Option<Self> {
        let finite = trials.into_iter().filter(|trial| trial.value.is_finite());
        let (points, values): (Vec<_>, Vec<_>) = finite.map(|trial| (&trial.point, f64::from(trial.value))).unzip();
        if points.len() < 2 {
            return None;
        }
        let (known, values) = (columns(&points), DVector::from_vec(values));
        let (distances, prior_mean) = (distances(&known, &known), values.mean());
        let (spread, values) = (distances.norm() / points.len() as f64, values.add_scalar(-prior_mean));
        let settings = LENGTH_SCALES.iter().flat_map(|scale| NOISES.map(|noise| (scale * spread, noise)));
        let fits = settings.filter_map(|(length_scale, noise)| Fit::new(&distances, &values, length_scale, noise));
        let fit = fits.max_by(|a, b| a.log_likelihood.total_cmp(&b.log_likelihood))?;
        Some(Self { known, prior_mean, fit })
    }

    /// The posterior mean and standard deviation at each point.
    pub fn predict(&self, points: &[Vec<f32>]) -> Vec<(f64, f64)> {
        let (means, explained) = self.condition(&columns(points));
        let variances = explained.column_iter().map(|column| (1.0 - column.norm_squared()).max(JITTER));
        means.iter().copied().zip(variances.map(|variance| (self.fit.amplitude * variance).sqrt())).collect()
    }

    /// Draws of the posterior at all the points jointly, one in each column, from a source of standard normals.
    pub fn draw(&self, points: &[Vec<f32>], draws: usize, mut normal: impl FnMut() -> f32) -> Option<DMatrix<f64>> {
        let (count, points) = (points.len(), columns(points));
        let (means, explained) = self.condition(&points);
        let prior = matern(&distances(&points, &points), self.fit.length_scale);
        let posterior = prior - explained.transpose() * &explained + DMatrix::identity(count, count) * JITTER;
        let noise = DMatrix::from_fn(count, draws, |_, _| self.fit.amplitude.sqrt() * f64::from(normal()));
        let mut values = posterior.cholesky()?.unpack() * noise;
        values.column_iter_mut().for_each(|mut draw| draw += &means);
        Some(values)
    }

    /// The posterior means, and `L⁻¹ K`, whose square is the part of the prior covariance that the data explains.
    fn condition(&self, points: &DMatrix<f64>) -> (DVector<f64>, DMatrix<f64>) {
        let mut explained = matern(&distances(&self.known, points), self.fit.length_scale);
        self.fit.factor.solve_lower_triangular_unchecked_mut(&mut explained);
        (explained.tr_mul(&self.fit.whitened_values).add_scalar(self.prior_mean), explained)
    }
}

fn columns(points: &[impl AsRef<[f32]>]) -> DMatrix<f64> {
    let coordinates = points.iter().flat_map(AsRef::as_ref).map(|&x| f64::from(x));
    DMatrix::from_iterator(points[0].as_ref().len(), points.len(), coordinates)
}

/// From each column of `a` to each of `b`, through one matrix product.
fn distances(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    let [a_squares, b_squares] = [a, b].map(|points| Vec::from_iter(points.column_iter().map(|x| x.norm_squared())));
    (a.transpose() * b).map_with_location(|i, j, dot| (a_squares[i] + b_squares[j] - 2.0 * dot).max(0.0).sqrt())
}

fn matern(distances: &DMatrix<f64>, length_scale: f64) -> DMatrix<f64> {
    distances.map(|distance| {
        let r = 5f64.sqrt() * distance / length_scale;
        (1.0 + r + r * r / 3.0) * (-r).exp()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mean_and_deviation;
    use crate::sampler::Sampler;

    fn sine() -> GaussianProcess {
        let trial = |x: f32| Trial { point: vec![x], value: 40.0 + (4.0 * x).sin(), gradient: None };
        GaussianProcess::fit(&Vec::from_iter((-10..=0).map(|i| trial(i as f32 / 10.0)))).unwrap()
    }

    #[test]
    fn it_is_right_between_its_points_and_unsure_beyond_them() {
        let [(mean, near), (_, far)] = sine().predict(&[vec![-0.45], vec![0.9]])[..] else { panic!() };
        assert!((mean - 40.0 - (-1.8f64).sin()).abs() < 2e-3, "{mean}");
        assert!(far > 50.0 * near, "{far} against {near}");
    }

    #[test]
    fn draws_have_the_predicted_mean_and_deviation() {
        let (model, points, mut sampler) = (sine(), [vec![0.3], vec![0.9]], Sampler::new(1, 0));
        let draws = model.draw(&points, 4000, || sampler.normal()).unwrap();
        for (row, (mean, deviation)) in draws.row_iter().zip(model.predict(&points)) {
            let (drawn_mean, drawn_deviation) = mean_and_deviation(row.iter().map(|value| (value - mean) as f32));
            assert!(f64::from(drawn_mean).abs() < 0.05 * deviation);
            assert!((f64::from(drawn_deviation) / deviation - 1.0).abs() < 0.05);
        }
    }
}
