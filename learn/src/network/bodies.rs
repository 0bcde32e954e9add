//! Standardised descriptions of many designs, with no padding: a small robot costs only its own tokens.

use std::sync::Arc;

use bodyshop_design::{Descriptions, FOOT_FEATURES, GENERAL_FEATURES, JOINT_FEATURES, describe};
use bodyshop_engine::TaskSettings;
use bodyshop_robots::Robot;
use burn::tensor::{Device, Int, Tensor};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Samples, gait};
use crate::LearnError;
use crate::backend::{download, indices, moved_to, ops, upload};

/// A feature that hardly varies in training is not magnified beyond this, or another robot would read as an outlier.
const LEAST_DEVIATION: f32 = 0.25;
/// So many designs go through Φ on one core, within its cache.
const DESIGNS_AT_ONCE: usize = 128;

/// The mean and the deviation of each column of a description.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ColumnMoments {
    mean: Vec<f32>,
    deviation: Vec<f32>,
}

impl ColumnMoments {
    fn identity(width: usize) -> Self {
        Self { mean: vec![0.0; width], deviation: vec![1.0; width] }
    }

    fn of(rows: Tensor<2>) -> Result<Self, LearnError> {
        let (variance, mean) = rows.var_mean_bias(0);
        Ok(Self { mean: download(mean)?, deviation: download(variance.sqrt().clamp_min(LEAST_DEVIATION))? })
    }

    fn standardise(&self, rows: Tensor<2>) -> Tensor<2> {
        let device = rows.device();
        let [mean, deviation] = [&self.mean, &self.deviation].map(|row| upload(row.clone(), [1, row.len()], &device));
        (rows - mean) / deviation
    }
}

/// How a model standardises descriptions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    joints: ColumnMoments,
    feet: ColumnMoments,
    general: ColumnMoments,
}

const WIDTHS: [usize; 3] = [JOINT_FEATURES, FOOT_FEATURES, GENERAL_FEATURES];

impl Scaling {
    /// Leaves descriptions as they are.
    pub fn identity() -> Self {
        let [joints, feet, general] = WIDTHS.map(ColumnMoments::identity);
        Self { joints, feet, general }
    }

    /// Gives these descriptions zero mean and unit deviation.
    pub fn fit(descriptions: &Descriptions) -> Result<Self, LearnError> {
        let [joints, feet, general] = Bodies::new(descriptions, &Self::identity()).matrices().map(ColumnMoments::of);
        Ok(Self { joints: joints?, feet: feet?, general: general? })
    }

    /// Whether it has a usable entry for every feature.
    pub(crate) fn is_whole(&self) -> bool {
        [&self.joints, &self.feet, &self.general].iter().zip(WIDTHS).all(
            |(ColumnMoments { mean, deviation }, width)| {
                mean.len() == width && deviation.len() == width && deviation.iter().all(|&deviation| deviation > 0.0)
            },
        )
    }
}

/// The joints, or the feet, of all designs in one table.
#[derive(Debug, Clone)]
pub struct Tokens {
    /// `[tokens, features]`.
    pub features: Tensor<2>,
    /// Each design's first token and its number of tokens.
    pub spans: Tensor<1, Int>,
    /// The largest number of tokens of a design.
    pub most: usize,
    host_spans: Vec<[usize; 2]>,
}

impl Tokens {
    fn new(features: Tensor<2>, counts: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let span = |count| {
            end += count;
            [end - count, count]
        };
        let host_spans: Vec<[usize; 2]> = counts.into_iter().map(span).collect();
        let spans = indices(host_spans.iter().flatten().copied(), &features.device());
        Self { features, spans, most: host_spans.iter().map(|span| span[1]).max().unwrap_or(0), host_spans }
    }

    fn unpadded(padded: &Tensor<3>, counts: &[usize], moments: &ColumnMoments) -> Self {
        let most = padded.dims()[1];
        let rows = counts.iter().enumerate().flat_map(|(design, &count)| design * most..design * most + count);
        let features = ops::distinct_rows(padded.clone().flatten(0, 1), rows.collect());
        Self::new(moments.standardise(features), counts.iter().copied())
    }

    fn select(&self, designs: &[usize]) -> Self {
        let spans = designs.iter().map(|&design| self.host_spans[design]);
        let rows = indices(spans.clone().flat_map(|[first, count]| first..first + count), &self.features.device());
        Self::new(self.features.clone().select(0, rows), spans.map(|span| span[1]))
    }

    fn joined<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let counts = parts.clone().flat_map(|part| &part.host_spans).map(|span| span[1]);
        Self::new(Tensor::cat(parts.map(|part| part.features.clone()).collect(), 0), counts)
    }
}

/// What the networks know about a list of designs.
#[derive(Debug, Clone)]
pub struct Bodies {
    pub(super) joints: Tokens,
    pub(super) feet: Tokens,
    /// `[designs, features]`.
    pub(super) general: Tensor<2>,
    /// Each design's joint directions.
    pub(crate) signs: Vec<Arc<[f32]>>,
}

impl Bodies {
    /// Standardises and unpads descriptions, keeping them differentiable.
    pub fn new(descriptions: &Descriptions, scaling: &Scaling) -> Self {
        Self {
            joints: Tokens::unpadded(&descriptions.joints, &descriptions.joint_counts, &scaling.joints),
            feet: Tokens::unpadded(&descriptions.feet, &descriptions.foot_counts, &scaling.feet),
            general: scaling.general.standardise(descriptions.general.clone()),
            signs: descriptions.joint_signs.iter().map(|signs| signs.as_slice().into()).collect(),
        }
    }

    /// All that the policy needs to know about robots as they are.
    pub fn of(robots: &[&Robot], task: &TaskSettings, scaling: &Scaling, device: &Device) -> Self {
        // Φ is hundreds of small operations, which cost less on the host than their launches would.
        let of_chunk = |robots: &[&Robot]| {
            Self::new(&describe(robots, &Device::flex()), scaling).with_gaits(robots.iter().copied(), task)
        };
        let Self { joints, feet, general, signs } =
            Self::joined(&robots.par_chunks(DESIGNS_AT_ONCE).map(of_chunk).collect::<Vec<_>>());
        let [joints, feet] = [joints, feet]
            .map(|tokens| Tokens::new(moved_to(device, tokens.features), tokens.host_spans.iter().map(|span| span[1])));
        Self { joints, feet, general: moved_to(device, general), signs }
    }

    /// Adds each joint's stepping pattern to its description. The policy needs it, and the critic does not.
    pub fn with_gaits<'a>(mut self, robots: impl IntoIterator<Item = &'a Robot>, task: &TaskSettings) -> Self {
        let robots: Vec<&Robot> = robots.into_iter().collect();
        let pattern =
            robots.par_iter().zip(&self.signs).flat_map_iter(|(robot, signs)| gait::pattern(robot, signs, task));
        let described = self.joints.features;
        let pattern = upload(pattern.collect(), [described.dims()[0], gait::PARTS], &described.device());
        self.joints.features = Tensor::cat(vec![described, pattern], 1);
        self
    }

    /// The given designs, in that order.
    pub fn select(&self, designs: &[usize]) -> Self {
        Self {
            joints: self.joints.select(designs),
            feet: self.feet.select(designs),
            general: self.general.clone().select(0, indices(designs.iter().copied(), &self.general.device())),
            signs: designs.iter().map(|&design| self.signs[design].clone()).collect(),
        }
    }

    /// Puts `fresh` in the places of `slots`.
    pub(crate) fn replace(&mut self, slots: &[usize], fresh: Self) {
        let mut order: Vec<usize> = (0..self.signs.len()).collect();
        for (index, &slot) in slots.iter().enumerate() {
            order[slot] = self.signs.len() + index;
        }
        *self = Self::joined(&[self.clone(), fresh]).select(&order);
    }

    fn joined(parts: &[Self]) -> Self {
        Self {
            joints: Tokens::joined(parts.iter().map(|part| &part.joints)),
            feet: Tokens::joined(parts.iter().map(|part| &part.feet)),
            general: Tensor::cat(parts.iter().map(|part| part.general.clone()).collect(), 0),
            signs: parts.iter().flat_map(|part| &part.signs).cloned().collect(),
        }
    }

    /// Each design's first joint and its number of joints.
    pub(crate) fn joint_spans(&self) -> &Tensor<1, Int> {
        &self.joints.spans
    }

    /// The largest number of joints of a design.
    pub(crate) fn most_joints(&self) -> usize {
        self.joints.most
    }

    /// The first `count` general features of each sample.
    pub(super) fn general_of(&self, samples: &Samples, count: usize) -> Tensor<2> {
        ops::spread(self.general.clone(), count, &samples.design, samples.starts.clone())
    }

    /// The joint, foot and general features.
    pub(crate) fn matrices(&self) -> [Tensor<2>; 3] {
        [self.joints.features.clone(), self.feet.features.clone(), self.general.clone()]
    }

    /// Takes back what [`Self::matrices`] and `signs` held, for designs of the same robots.
    pub(crate) fn restore(&mut self, matrices: [Vec<f32>; 3], mut signs: &[f32], device: &Device) {
        let own = [&mut self.joints.features, &mut self.feet.features, &mut self.general];
        for (matrix, values) in own.into_iter().zip(matrices) {
            *matrix = upload(values, matrix.dims(), device);
        }
        for design in &mut self.signs {
            let (own, later) = signs.split_at(design.len());
            (*design, signs) = (own.into(), later);
        }
    }
}
