//! A diagonal Gaussian over a space's independent coordinates, improved by policy gradients.

use bodyshop_design::DesignSpace;
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

const FIRST_DEVIATION: f32 = 0.3;
const DEVIATIONS: [f32; 2] = [0.02, 0.6];

#[derive(Clone)]
pub(super) struct Gaussian {
    pub mean: Vec<f32>,
    deviation: Vec<f32>,
}

impl Gaussian {
    pub fn around(space: &DesignSpace, design: &[f32]) -> Self {
        let mean: Vec<f32> = space.independent().map(|index| design[index]).collect();
        Self { deviation: vec![FIRST_DEVIATION; mean.len()], mean }
    }

    pub fn sample(&self, rng: &mut Pcg64Mcg) -> Vec<f32> {
        let draw = |(mean, deviation): (&f32, &f32)| mean + deviation * rng.sample::<f32, _>(StandardNormal);
        self.mean.iter().zip(&self.deviation).map(draw).collect()
    }

    /// Up to a constant.
    pub fn log_density(&self, point: &[f32]) -> f32 {
        let term = |((value, mean), deviation): ((&f32, &f32), &f32)| {
            -0.5 * ((value - mean) / deviation).powi(2) - deviation.ln()
        };
        point.iter().zip(&self.mean).zip(&self.deviation).map(term).sum()
    }

    /// One natural-gradient step on the mean of `weight · log density`.
    pub fn ascend(&mut self, points: &[Vec<f32>], weights: &[f32], rate: f32) {
        let step = rate / points.len().max(1) as f32;
        for (index, (mean, deviation)) in self.mean.iter_mut().zip(&mut self.deviation).enumerate() {
            let (mut shift, mut growth) = (0.0, 0.0);
            for (point, weight) in points.iter().zip(weights) {
                let distance = (point[index] - *mean) / *deviation;
                shift += weight * distance;
                growth += weight * 0.5 * (distance * distance - 1.0);
            }
            *mean = (*mean + step * *deviation * shift).clamp(-1.0, 1.0);
            *deviation = (*deviation * (0.5 * step * growth).exp()).clamp(DEVIATIONS[0], DEVIATIONS[1]);
        }
    }
}

/// Scores with mean 0 and standard deviation 1.
pub(super) fn standardised(scores: &[f32]) -> Vec<f32> {
    let mean = scores.iter().sum::<f32>() / scores.len() as f32;
    let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f32>() / scores.len() as f32).sqrt();
    scores.iter().map(|score| (score - mean) / (deviation + 1e-6)).collect()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn it_climbs_to_a_peak_and_narrows() {
        let mut gaussian = Gaussian { mean: vec![-0.5; 4], deviation: vec![FIRST_DEVIATION; 4] };
        let mut rng = Pcg64Mcg::seed_from_u64(0);
        for _ in 0..30 {
            let points: Vec<Vec<f32>> = (0..128).map(|_| gaussian.sample(&mut rng)).collect();
            let scores: Vec<f32> =
                points.iter().map(|point| point.iter().map(|value| -(value - 0.4f32).powi(2)).sum()).collect();
            gaussian.ascend(&points, &standardised(&scores), 1.0);
        }
        assert!(gaussian.mean.iter().all(|mean| (mean - 0.4).abs() < 0.05), "{:?}", gaussian.mean);
        assert!(gaussian.deviation.iter().all(|&deviation| deviation < 0.1));
    }
}
