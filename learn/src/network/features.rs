//! From the engine's observations, in SI units and each file's joint directions, to the networks' features.
//!
//! A row of features has the layout of a row of observations, so the kernels read tokens from it in place.

use std::ops::Range;

use bodyshop_engine::ObservationLayout;
use burn::tensor::{Device, Int, IntDType, Tensor, s};
use cubecl::prelude::*;

use super::Bodies;
use crate::backend::ops::{Columns, Routing};
use crate::backend::{indices, item_kernel, upload};

/// Noisy gyro, command, gait clock and noisy gravity.
pub const POLICY_GENERAL: Range<usize> = 0..ObservationLayout::GYRO;
/// Command and gait clock; true gyro, true gravity, linear velocity, height and curriculum level.
pub const CRITIC_GENERAL: [Range<usize>; 2] =
    [ObservationLayout::COMMAND..ObservationLayout::NOISY_GRAVITY, ObservationLayout::GYRO..ObservationLayout::SLOT];
pub const COMMAND_SCALE: f32 = GENERAL_SCALES[ObservationLayout::COMMAND];
pub const JOINT_STATES: usize = 4;
pub const FOOT_STATES: usize = ObservationLayout::FOOT_VALUES;

/// The vertical parts of noisy and true gravity, which are read as their deviation from upright.
const GRAVITY_COLUMNS: [usize; 2] = [ObservationLayout::NOISY_GRAVITY + 2, ObservationLayout::GRAVITY + 2];
#[rustfmt::skip]
const GENERAL_SCALES: [f32; ObservationLayout::SLOT] = [
    0.5, 0.5, 0.5,  2.0, 2.0, 2.0,  1.0, 1.0, 1.0, 1.0,  3.0, 3.0, 3.0,
    0.5, 0.5, 0.5,  3.0, 3.0, 3.0,  2.0, 2.0, 2.0,  5.0,  1.0,
];
/// Contact, time down and time up.
const FOOT_SCALES: [f32; FOOT_STATES] = [1.0, 3.0, 3.0];
/// Noisy angle and velocity, last action, held flag, true angle and velocity. The policy reads the first four and
/// the critic the last four.
const JOINT_SCALES: [f32; ObservationLayout::JOINT_VALUES] = [3.0, 0.15, 0.5, 1.0, 3.0, 0.15];
const ACTION_COLUMN: usize = 2;
const HELD_COLUMN: usize = 3;
/// Keeps a tumbling robot, or a foot that has been down for ages, from swamping a minibatch.
const LARGEST_FEATURE: f32 = 6.0;

/// A batch of states.
#[derive(Debug, Clone)]
pub struct Samples {
    /// `[samples, layout.width()]`.
    pub features: Tensor<2>,
    /// The layout of a row.
    pub layout: ObservationLayout,
    /// Each sample's design.
    pub design: Tensor<1, Int>,
    /// Each design's first sample and then the number of samples. Gradients need it.
    pub starts: Option<Tensor<1, Int>>,
}

impl Samples {
    /// Samples in which each design has the next so many rows.
    pub fn in_runs(features: Tensor<2>, layout: ObservationLayout, lengths: &[usize]) -> Self {
        let device = features.device();
        let design = lengths.iter().enumerate().flat_map(|(design, &length)| std::iter::repeat_n(design, length));
        let ends = lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        let starts = Some(indices(std::iter::once(0).chain(ends), &device));
        Self { features, layout, design: indices(design, &device), starts }
    }

    pub(super) fn routing(&self, spans: Tensor<1, Int>, most: usize) -> Routing {
        Routing { design: self.design.clone(), starts: self.starts.clone(), spans, most }
    }

    pub(super) fn columns(&self, columns: Range<usize>) -> Tensor<2> {
        self.features.clone().narrow(1, columns.start, columns.len())
    }

    /// The last actions of the first `joints` joints, zero on padding.
    pub(crate) fn last_actions(&self, joints: usize) -> Tensor<2> {
        let Columns { first, stride } = self.policy_joints();
        let columns = s![.., first + ACTION_COLUMN..first + joints * stride;stride as isize];
        self.features.clone().slice(columns) / JOINT_SCALES[ACTION_COLUMN]
    }

    pub(super) fn policy_joints(&self) -> Columns {
        Columns { first: self.layout.joints_offset(), stride: JOINT_SCALES.len() }
    }

    pub(super) fn critic_joints(&self) -> Columns {
        let policy = self.policy_joints();
        Columns { first: policy.first + policy.stride - JOINT_STATES, ..policy }
    }

    pub(super) fn feet(&self) -> Columns {
        Columns { first: self.layout.feet_offset(), stride: FOOT_STATES }
    }
}

#[cube]
#[allow(clippy::needless_range_loop)]
fn scale_row(row: usize, observations: &[f32], scales: &[f32], shift: &[f32], features: &mut [f32], width: usize) {
    for column in 0..width {
        let at = row * width + column;
        features[at] = (scales[at] * observations[at] + shift[column]).clamp(-LARGEST_FEATURE, LARGEST_FEATURE);
    }
}
item_kernel!(fn scale_rows = scale_row([observations, scales, shift] -> [features], width: usize));

/// Translates between the engine and the networks for one set of designs.
///
/// Makers point their joint axes either way. Turning each to a canonical direction lets one policy read them alike.
#[derive(Debug, Clone)]
pub struct Senses {
    layout: ObservationLayout,
    /// `[designs, width]`, with the joints' signs.
    scales: Tensor<2>,
    /// `[1, width]`.
    shift: Tensor<2>,
    /// `[designs, most joints]`.
    signs: Tensor<2>,
}

impl Senses {
    /// For observations of this layout.
    pub fn new(layout: ObservationLayout, bodies: &Bodies, device: &Device) -> Self {
        let (width, joints, unsigned) = (layout.width(), layout.max_joints, layout.max_joints);
        let (mut scales, mut shift, mut sign_column) = (vec![0.0; width], vec![0.0; width], vec![unsigned; width]);
        scales[..GENERAL_SCALES.len()].copy_from_slice(&GENERAL_SCALES);
        for column in GRAVITY_COLUMNS {
            shift[column] = scales[column];
        }
        for at in 0..layout.max_feet * FOOT_STATES {
            scales[layout.feet_offset() + at] = FOOT_SCALES[at % FOOT_STATES];
        }
        for at in 0..joints * JOINT_SCALES.len() {
            let (column, joint, part) = (layout.joints_offset() + at, at / JOINT_SCALES.len(), at % JOINT_SCALES.len());
            scales[column] = JOINT_SCALES[part];
            sign_column[column] = if part == HELD_COLUMN { unsigned } else { joint };
        }
        let mut signs = vec![1.0; bodies.signs.len() * (joints + 1)];
        for (row, real) in signs.chunks_mut(joints + 1).zip(&bodies.signs) {
            row[..real.len()].copy_from_slice(real);
        }
        let signs = upload(signs, [bodies.signs.len(), joints + 1], device);
        let scales = signs.clone().select(1, indices(sign_column, device)) * upload(scales, [1, width], device);
        Self { layout, scales, shift: upload(shift, [1, width], device), signs: signs.narrow(1, 0, joints) }
    }

    /// The features of observations, given each one's design.
    pub fn features(&self, observations: Tensor<2>, design: Tensor<1, Int>) -> Tensor<2> {
        let shape @ [rows, width] = observations.dims();
        let inputs = [&observations, &self.scales.clone().select(0, design), &self.shift];
        let [features] = scale_rows(rows, inputs, [shape], width);
        features
    }

    /// The samples of observations whose design slots index these designs.
    pub fn read(&self, observations: Tensor<2>) -> Samples {
        let design: Tensor<1, Int> =
            observations.clone().narrow(1, ObservationLayout::SLOT, 1).flatten(0, 1).cast(IntDType::I32);
        Samples { features: self.features(observations, design.clone()), layout: self.layout, design, starts: None }
    }

    /// The networks' actions in the engine's joint directions.
    pub fn actions(&self, canonical: Tensor<2>, samples: &Samples) -> Tensor<2> {
        self.signs.clone().select(0, samples.design.clone()) * canonical
    }
}
