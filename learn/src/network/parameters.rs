//! A network's parameters as one flat vector of named matrices.
//!
//! One vector makes the optimiser, the all-reduce and the checkpoint a handful of operations each.

use std::ops::Index;

use burn::tensor::{Gradients, Tensor};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::backend::Precision;

/// One matrix of a network.
#[derive(Debug, Clone, Copy)]
pub struct Id(usize);

/// How a matrix starts.
#[derive(Debug, Clone)]
pub enum Start {
    /// Normal entries of this deviation.
    Random(f32),
    /// One constant for each row.
    Rows(Vec<f32>),
}

/// How far an optimiser's step moves a matrix, as a multiple of the learning rate.
#[derive(Debug, Clone, Copy)]
pub enum Pace {
    Fixed(f32),
    /// In step with its growth. A kernel before a layer norm grows without changing the output, and would stop learning.
    Relative,
}

#[derive(Debug, Clone)]
struct Entry {
    name: String,
    shape: [usize; 2],
    start: Start,
    pace: Pace,
}

/// The names and shapes of a network's matrices, in the order of the flat vector.
#[derive(Debug, Clone, Default)]
pub struct Layout(Vec<Entry>);

impl Layout {
    pub(super) fn add(&mut self, name: String, shape: [usize; 2], start: Start) -> Id {
        self.0.push(Entry { name, shape, start, pace: Pace::Fixed(1.0) });
        Id(self.0.len() - 1)
    }

    pub(super) fn set_pace(&mut self, id: Id, pace: Pace) {
        self.0[id.0].pace = pace;
    }

    /// Each parameter's multiple of the learning rate, given their present values.
    pub fn paces(&self, mut flat: &[f32]) -> Vec<f32> {
        let mut paces = Vec::with_capacity(flat.len());
        for Entry { shape: [rows, columns], pace, .. } in &self.0 {
            let (own, later) = flat.split_at(rows * columns);
            let pace = match pace {
                Pace::Fixed(pace) => *pace,
                // Such a kernel starts with columns of unit length.
                Pace::Relative => (own.iter().map(|value| value * value).sum::<f32>() / *columns as f32).sqrt(),
            };
            paces.resize(paces.len() + own.len(), pace);
            flat = later;
        }
        paces
    }

    /// Each matrix's name and shape.
    pub fn matrices(&self) -> impl Iterator<Item = (&str, [usize; 2])> {
        self.0.iter().map(|entry| (entry.name.as_str(), entry.shape))
    }

    /// The number of parameters.
    pub fn count(&self) -> usize {
        self.matrices().map(|(_, [rows, columns])| rows * columns).sum()
    }

    /// Untrained parameters.
    pub fn initial(&self, rng: &mut impl Rng) -> Vec<f32> {
        let mut flat = Vec::with_capacity(self.count());
        for Entry { shape: [rows, columns], start, .. } in &self.0 {
            flat.extend((0..rows * columns).map(|index| match start {
                Start::Random(deviation) => deviation * rng.sample::<f32, _>(StandardNormal),
                Start::Rows(constants) => constants[index / columns],
            }));
        }
        flat
    }

    /// Cuts a flat vector into its matrices.
    pub fn weights(&self, flat: &Tensor<1>) -> Weights {
        let mut end = 0;
        let cut = |(_, shape): (&str, [usize; 2])| {
            let count = shape[0] * shape[1];
            end += count;
            flat.clone().narrow(0, end - count, count).reshape(shape)
        };
        Weights { matrices: self.matrices().map(cut).collect(), precision: Precision::Exact }
    }
}

/// A network's matrices on a device.
#[derive(Debug, Clone)]
pub struct Weights {
    matrices: Vec<Tensor<2>>,
    pub(super) precision: Precision,
}

impl Weights {
    /// The same weights, multiplied with other arithmetic.
    pub fn at(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// The same values as the leaves of a new autodiff graph.
    pub fn tracked(&self) -> Self {
        Self {
            matrices: self.matrices.iter().map(|matrix| matrix.clone().autodiff().require_grad()).collect(),
            ..*self
        }
    }

    /// The flat gradient of tracked weights.
    pub fn gradient(&self, gradients: &mut Gradients) -> Tensor<1> {
        let part = |matrix: &Tensor<2>| {
            let unused = || matrix.clone().without_autodiff().zeros_like();
            matrix.grad_remove(gradients).unwrap_or_else(unused).flatten(0, 1)
        };
        Tensor::cat(self.matrices.iter().map(part).collect(), 0)
    }
}

impl Index<Id> for Weights {
    type Output = Tensor<2>;

    fn index(&self, id: Id) -> &Tensor<2> {
        &self.matrices[id.0]
    }
}
