//! Seeded draws of points.

use std::iter;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

use crate::into_box;

pub struct Sampler {
    pub rng: Pcg64Mcg,
    pub dimension: usize,
}

impl Sampler {
    pub fn new(dimension: usize, seed: u64) -> Self {
        Self { rng: Pcg64Mcg::seed_from_u64(seed), dimension }
    }

    pub fn normal(&mut self) -> f32 {
        self.rng.sample(StandardNormal)
    }

    /// A standard normal vector.
    pub fn direction(&mut self) -> Vec<f32> {
        (0..self.dimension).map(|_| self.normal()).collect()
    }

    /// A point anywhere in the box.
    pub fn uniform(&mut self) -> Vec<f32> {
        (0..self.dimension).map(|_| self.rng.random_range(-1.0..1.0)).collect()
    }

    /// `start`, then points anywhere in the box.
    pub fn population(&mut self, start: Vec<f32>, size: usize) -> Vec<Vec<f32>> {
        iter::once(start).chain(iter::repeat_with(|| self.uniform())).take(size).collect()
    }

    /// A uniform step of at most `radius` in each coordinate, cut off at the box.
    pub fn uniform_near(&mut self, centre: &[f32], radius: f32) -> Vec<f32> {
        centre.iter().map(|x| into_box(x + radius * (2.0 * self.rng.random::<f32>() - 1.0))).collect()
    }

    /// A normal step with a deviation for each coordinate, cut off at the box.
    pub fn normal_near(&mut self, centre: &[f32], deviations: impl IntoIterator<Item = f32>) -> Vec<f32> {
        centre.iter().zip(deviations).map(|(x, deviation)| into_box(x + deviation * self.normal())).collect()
    }
}
