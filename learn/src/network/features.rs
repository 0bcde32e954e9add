//! From the engine's observations, in SI units and each file's joint directions, to the networks' features.
//!
//! A row of features has the layout of a row of observations, so the kernels read tokens from it in place.

use std::mem::offset_of;
use std::ops::Range;

use bodyshop_engine::{FootObservation, GeneralObservation, GroundObservation, JointObservation, ObservationLayout};
use burn::tensor::{Device, Int, IntDType, Tensor, s};
use bytemuck::{Zeroable, cast_slice};
use cubecl::prelude::*;

use super::Bodies;
use crate::backend::ops::{Columns, Routing, whole};
use crate::backend::{indices, item_kernel, upload};

/// Noisy gyro, command, gait clock and noisy gravity.
pub const POLICY_GENERAL: Range<usize> = 0..ObservationLayout::GYRO;
/// Command and gait clock; true gyro, true gravity, linear velocity, height and curriculum level.
pub const CRITIC_GENERAL: [Range<usize>; 2] =
    [ObservationLayout::COMMAND..ObservationLayout::NOISY_GRAVITY, ObservationLayout::GYRO..ObservationLayout::SLOT];
/// The time scale and the clock scale, which extended networks read after everything else.
pub const TIMING: Range<usize> = ObservationLayout::LOG_TIME_SCALE..ObservationLayout::POWER;
pub const COMMAND_SCALE: f32 = GENERAL_SCALES.command[0];
pub const JOINT_STATES: usize = 4;
pub const FOOT_STATES: usize = ObservationLayout::FOOT_VALUES;

/// The vertical parts of noisy and true gravity, which are read as their deviation from upright.
const GRAVITY_COLUMNS: [usize; 2] = [ObservationLayout::NOISY_GRAVITY + 2, ObservationLayout::GRAVITY + 2];
const GENERAL_SCALES: GeneralObservation = GeneralObservation {
    noisy_gyro_radps: [0.5; 3],
    command: [2.0; 3],
    clock: [1.0; 4],
    noisy_gravity: [3.0; 3],
    gyro_radps: [0.5; 3],
    gravity: [3.0; 3],
    velocity_mps: [2.0; 3],
    height: 5.0,
    level: 1.0,
    slot: 0.0,
    log_time_scale: 4.0,
    log_clock_scale: 4.0,
    power: 1.0,
};
const FOOT_SCALES: FootObservation = FootObservation { contact: 1.0, down_s: 3.0, up_s: 3.0 };
/// The policy reads the first four values of a joint, and the critic the last four.
const JOINT_SCALES: JointObservation = JointObservation {
    noisy_angle_rad: 3.0,
    noisy_velocity_radps: 0.15,
    action: 0.5,
    held: 1.0,
    angle_rad: 3.0,
    velocity_radps: 0.15,
};
const GROUND_SCALES: GroundObservation =
    GroundObservation { behind: [5.0; 3], beside: [5.0; 3], ahead: [5.0; 3], slope: 4.0, relief: 8.0 };
pub const JOINT_VALUES: usize = ObservationLayout::JOINT_VALUES;
pub const ACTION_SCALE: f32 = JOINT_SCALES.action;
pub const ACTION_COLUMN: usize = offset_of!(JointObservation, action) / 4;
const HELD_COLUMN: usize = offset_of!(JointObservation, held) / 4;
const LOG_TIME_SCALE: usize = ObservationLayout::LOG_TIME_SCALE;
/// Keeps a tumbling robot, or a foot that has been down for ages, from swamping a minibatch.
pub const LARGEST_FEATURE: f32 = 6.0;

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

    /// Some features, for [`join`](crate::ops::join).
    pub(super) fn columns(&self, columns: Range<usize>) -> (Tensor<2>, Range<usize>) {
        (self.features.clone(), columns)
    }

    /// The ground's features, which are zero where it is flat.
    pub(super) fn ground(&self) -> (Tensor<2>, Range<usize>) {
        if self.layout.uneven {
            return self.columns(self.layout.ground_offset()..self.layout.width());
        }
        whole(Tensor::zeros([self.features.dims()[0], ObservationLayout::GROUND_VALUES], &self.features.device()))
    }

    /// The column of the first joint's last action.
    pub(super) fn first_action(&self) -> usize {
        self.layout.joints_offset() + ACTION_COLUMN
    }

    /// The last actions of the first `joints` joints, zero on padding.
    pub(crate) fn last_actions(&self, joints: usize) -> Tensor<2> {
        let end = self.layout.joints_offset() + joints * JOINT_VALUES;
        self.features.clone().slice(s![.., self.first_action()..end;JOINT_VALUES as isize]) / ACTION_SCALE
    }

    pub(super) fn policy_joints(&self) -> Columns {
        Columns { first: self.layout.joints_offset(), stride: JOINT_VALUES }
    }

    pub(super) fn critic_joints(&self) -> Columns {
        let policy = self.policy_joints();
        Columns { first: policy.first + policy.stride - JOINT_STATES, ..policy }
    }

    pub(super) fn feet(&self) -> Columns {
        Columns { first: self.layout.feet_offset(), stride: FOOT_STATES }
    }
}

/// A row of observations in which every foot and every joint has the same values.
fn row_of(
    layout: ObservationLayout,
    general: GeneralObservation,
    foot: FootObservation,
    joint: JointObservation,
    ground: GroundObservation,
) -> Vec<f32> {
    let (feet, joints) = (vec![foot; layout.max_feet], vec![joint; layout.max_joints]);
    let ground = Vec::from_iter(layout.uneven.then_some(ground));
    [cast_slice::<_, f32>(&[general]), cast_slice(&feet), cast_slice(&joints), cast_slice(&ground)].concat()
}

/// The power of the time scale that takes each value's units away: 1 for rates, and −1 for times and speeds.
fn time_powers(layout: ObservationLayout) -> Vec<f32> {
    let general = GeneralObservation {
        noisy_gyro_radps: [1.0; 3],
        command: [-1.0, -1.0, 1.0],
        gyro_radps: [1.0; 3],
        velocity_mps: [-1.0; 3],
        ..Zeroable::zeroed()
    };
    let joint = JointObservation { noisy_velocity_radps: 1.0, velocity_radps: 1.0, ..Zeroable::zeroed() };
    row_of(layout, general, FootObservation { contact: 0.0, down_s: -1.0, up_s: -1.0 }, joint, Zeroable::zeroed())
}

/// `columns` holds each column's shift, and then each one's power of the time scale.
#[cube]
#[allow(clippy::needless_range_loop)]
fn scale_row(row: usize, observations: &[f32], scales: &[f32], columns: &[f32], features: &mut [f32], width: usize) {
    let time_scale = observations[row * width + LOG_TIME_SCALE].exp();
    let inverse = 1.0f32 / time_scale;
    for column in 0..width {
        let at = row * width + column;
        let power = columns[width + column];
        let unit = select(power > 0.0, time_scale, select(power < 0.0, inverse, 1.0f32));
        features[at] =
            (unit * scales[at] * observations[at] + columns[column]).clamp(-LARGEST_FEATURE, LARGEST_FEATURE);
    }
}
item_kernel!(fn scale_rows = scale_row([observations, scales, columns] -> [features], width: usize));

/// Translates between the engine and the networks for one set of designs.
///
/// Makers point their joint axes either way. Turning each to a canonical direction lets one policy read them alike.
#[derive(Debug, Clone)]
pub struct FeatureMap {
    pub(super) layout: ObservationLayout,
    /// `[designs, width]`, with the joints' signs.
    pub(super) scales: Tensor<2>,
    /// `[2, width]`: each column's shift and power of the time scale.
    pub(super) columns: Tensor<2>,
    /// `[designs, most joints]`.
    signs: Tensor<2>,
}

impl FeatureMap {
    /// For observations of this layout.
    pub fn new(layout: ObservationLayout, bodies: &Bodies, device: &Device) -> Self {
        let (width, joints, unsigned) = (layout.width(), layout.max_joints, layout.max_joints);
        let scales = row_of(layout, GENERAL_SCALES, FOOT_SCALES, JOINT_SCALES, GROUND_SCALES);
        let (mut shift, mut sign_column) = (vec![0.0; width], vec![unsigned; width]);
        for column in GRAVITY_COLUMNS {
            shift[column] = scales[column];
        }
        for at in (0..joints * JOINT_VALUES).filter(|at| at % JOINT_VALUES != HELD_COLUMN) {
            sign_column[layout.joints_offset() + at] = at / JOINT_VALUES;
        }
        let mut signs = vec![1.0; bodies.signs.len() * (joints + 1)];
        for (row, real) in signs.chunks_mut(joints + 1).zip(&bodies.signs) {
            row[..real.len()].copy_from_slice(real);
        }
        let signs = upload(signs, [bodies.signs.len(), joints + 1], device);
        let scales = signs.clone().select(1, indices(sign_column, device)) * upload(scales, [1, width], device);
        let columns = upload([shift, time_powers(layout)].concat(), [2, width], device);
        Self { layout, scales, columns, signs: signs.narrow(1, 0, joints) }
    }

    /// The features of observations, given each one's design.
    pub fn features(&self, observations: Tensor<2>, design: Tensor<1, Int>) -> Tensor<2> {
        let shape @ [rows, width] = observations.dims();
        let inputs = [&observations, &self.scales.clone().select(0, design), &self.columns];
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
