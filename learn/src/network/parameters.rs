//! A network's parameters as one flat vector of named matrices.
//!
//! One vector makes the optimiser, the all-reduce and the checkpoint a handful of operations each.

use std::ops::Index;
use std::sync::Arc;

use burn::tensor::{Gradients, Tensor};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::backend::Precision;
use crate::backend::blocks::{Block, Window, assemble};

/// One matrix of [`Weights`].
#[derive(Debug, Clone, Copy)]
pub struct Id(usize);

/// How a matrix starts.
#[derive(Debug, Clone)]
pub enum Initialiser {
    /// Normal entries of this deviation.
    Random(f32),
    /// One constant for each row.
    Rows(Vec<f32>),
}

/// How far an optimiser's step moves a matrix, as a multiple of the learning rate.
#[derive(Debug, Clone, Copy)]
pub enum RateScale {
    Fixed(f32),
    /// In step with its growth. A kernel before a layer norm grows without changing the output, and would stop learning.
    Relative,
}

#[derive(Debug, Clone)]
struct NamedMatrix {
    name: String,
    shape: [usize; 2],
    start: Initialiser,
    rate_scale: RateScale,
    /// The matrix of [`Weights`] that holds it, and its first column there.
    place: (Id, usize),
}

/// The names and shapes of a network's matrices, in the order of the flat vector.
#[derive(Debug, Clone, Default)]
pub struct ParameterLayout {
    entries: Vec<NamedMatrix>,
    /// The shapes of the matrices of [`Weights`], in each of which one or more entries stand side by side.
    joined: Vec<[usize; 2]>,
}

impl ParameterLayout {
    pub(super) fn add(&mut self, name: String, shape: [usize; 2], start: Initialiser) -> Id {
        self.joined.push([shape[0], 0]);
        let id = Id(self.joined.len() - 1);
        self.widen(id, name, shape[1], start);
        id
    }

    /// Gives a matrix more columns, which the flat vector and a model's file hold under a name of their own.
    pub(super) fn widen(&mut self, id: Id, name: String, columns: usize, start: Initialiser) {
        let [rows, width] = &mut self.joined[id.0];
        self.entries.push(NamedMatrix {
            name,
            shape: [*rows, columns],
            start,
            rate_scale: RateScale::Fixed(1.0),
            place: (id, *width),
        });
        *width += columns;
    }

    pub(super) fn set_rate_scale(&mut self, id: Id, rate_scale: RateScale) {
        self.entries.iter_mut().filter(|entry| entry.place.0.0 == id.0).for_each(|entry| entry.rate_scale = rate_scale);
    }

    /// Each parameter's multiple of the learning rate, given their present values.
    pub fn rate_scales(&self, mut flat: &[f32]) -> Vec<f32> {
        let mut rate_scales = Vec::with_capacity(flat.len());
        for NamedMatrix { shape: [rows, columns], rate_scale, .. } in &self.entries {
            let (own, later) = flat.split_at(rows * columns);
            let rate_scale = match rate_scale {
                RateScale::Fixed(rate_scale) => *rate_scale,
                // Such a kernel starts with columns of unit length.
                RateScale::Relative => (own.iter().map(|value| value * value).sum::<f32>() / *columns as f32).sqrt(),
            };
            rate_scales.resize(rate_scales.len() + own.len(), rate_scale);
            flat = later;
        }
        rate_scales
    }

    /// Each matrix's name and shape.
    pub fn matrices(&self) -> impl Iterator<Item = (&str, [usize; 2])> {
        self.entries.iter().map(|entry| (entry.name.as_str(), entry.shape))
    }

    /// The number of parameters.
    pub fn count(&self) -> usize {
        self.matrices().map(|(_, [rows, columns])| rows * columns).sum()
    }

    /// Untrained parameters.
    pub fn initial(&self, rng: &mut impl Rng) -> Vec<f32> {
        let mut flat = Vec::with_capacity(self.count());
        for NamedMatrix { shape: [rows, columns], start, .. } in &self.entries {
            flat.extend((0..rows * columns).map(|index| match start {
                Initialiser::Random(deviation) => deviation * rng.sample::<f32, _>(StandardNormal),
                Initialiser::Rows(constants) => constants[index / columns],
            }));
        }
        flat
    }

    /// Cuts a flat vector into its matrices.
    pub fn weights(&self, flat: &Tensor<1>) -> Weights {
        let mut first = 0;
        let block = |&NamedMatrix { shape, place: (Id(matrix), column), .. }: &NamedMatrix| {
            let from = Window { matrix: 0, first, row_step: shape[1] };
            first += shape[0] * shape[1];
            Block { from, to: Window { matrix, first: column, row_step: self.joined[matrix][1] }, shape, parts: 1 }
        };
        let blocks: Arc<[Block]> = self.entries.iter().map(block).collect();
        let matrices = assemble(&[flat.clone().unsqueeze()], &blocks, &self.joined);
        Weights { matrices, blocks, precision: Precision::Exact }
    }
}

/// A network's matrices on a device.
#[derive(Debug, Clone)]
pub struct Weights {
    matrices: Vec<Tensor<2>>,
    /// The way from the flat vector to the matrices.
    blocks: Arc<[Block]>,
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
            blocks: self.blocks.clone(),
            ..*self
        }
    }

    /// The flat gradient of tracked weights.
    pub fn gradient(&self, gradients: &mut Gradients) -> Tensor<1> {
        let parts_of = |matrix: &Tensor<2>| {
            matrix.grad_remove(gradients).unwrap_or_else(|| matrix.clone().without_autodiff().zeros_like())
        };
        let sources: Vec<Tensor<2>> = self.matrices.iter().map(parts_of).collect();
        let back = |&Block { from, to, shape, .. }: &Block| {
            let parts = sources[to.matrix].dims()[0] / shape[0];
            Block { from: to, to: from, shape, parts }
        };
        let count = self.matrices.iter().map(|matrix| matrix.shape().num_elements()).sum();
        assemble(&sources, &Vec::from_iter(self.blocks.iter().map(back)), &[[1, count]]).remove(0).reshape([count])
    }
}

impl Index<Id> for Weights {
    type Output = Tensor<2>;

    fn index(&self, id: Id) -> &Tensor<2> {
        &self.matrices[id.0]
    }
}
