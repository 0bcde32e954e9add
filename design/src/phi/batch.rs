//! The constants of many design spaces, padded to one size and put on the device.

use bodyshop_robots::payload_inertia_kgm2;
use burn::tensor::{Device, Int, Tensor, TensorData};
use rayon::prelude::*;

use super::field::{Algebra, Field, FieldExt};
use super::packer::Packer;
use super::parts::PartFields;
use crate::space::rest::DRIVE;
use crate::space::row::{self, Effect};
use crate::{DesignSpace, Parameter, Part, Quantity};

/// A batch of design spaces, ready for Φ to run on it many times.
pub struct Batch<'a> {
    pub(crate) spaces: Vec<&'a DesignSpace>,
    pub(crate) device: Device,
    /// Columns of a body field and of a foot field.
    pub(crate) width: usize,
    pub(crate) foot_width: usize,
    pub(crate) algebra: Algebra,
    pub(crate) bodies: BodyFields,
    pub(crate) feet: FootFields,
    pub(crate) robots: RobotFields,
    pub(crate) free: FreeFields,
    /// Only if some space has variables.
    pub(crate) parts: Option<PartFields>,
    /// Only if some space has bounds of the user's.
    pub(crate) bounds: Option<BoundFields>,
}

/// The fields of `BodyRest`.
pub(crate) struct BodyFields {
    pub offset_m: Field,
    pub mass_kg: Field,
    pub com_m: Field,
    pub second_moment_kgm2: Field,
    pub axis: Field,
    pub sign: Field,
    pub axis_pivot: Field,
    pub drive: Field,
    pub travel_rad: Field,
    /// The range of the nominal angle's shift.
    pub nominal_shift_rad: Field,
    /// Children, depth, descendants, feet below and the held flag.
    pub role: Field,
    pub is_joint: Field,
    pub has_foot: Field,
    pub has_feet_below: Field,
    pub inverse_feet_below: Field,
    /// The ancestor 1, 2, 4... joints up, or the trunk.
    pub ancestors: Vec<Tensor<3, Int>>,
    pub last_descendant: Tensor<3, Int>,
    pub foot: Tensor<3, Int>,
}

/// The fields of `FootRest`.
pub(crate) struct FootFields {
    pub body: Tensor<3, Int>,
    pub centre_m: Field,
    pub spread_m2: Field,
    /// `[9, 3, ..]`.
    pub extent_m2: Field,
    /// Roundness, solids and depth.
    pub kind: Field,
    pub is_foot: Field,
}

/// One column for each design.
pub(crate) struct RobotFields {
    pub imu_m: Field,
    pub action_scale_rad: Field,
    /// On the trunk's column of a body field.
    pub payload_kg: Field,
    /// The payload's second moment along any axis, in the same place.
    pub payload_moment_kgm2: Field,
    pub joint_count: Field,
    pub foot_count: Field,
    pub mass_change_range_kg: Field,
}

/// 1 where a quantity may change and 0 where it is frozen.
pub(crate) struct FreeFields {
    pub stretch: Field,
    pub position: Field,
    pub com: Field,
    pub mass: Field,
    pub inertia: Field,
    pub drive: Field,
    pub foot_size: Field,
    pub imu: Field,
    pub action_scale: Field,
    pub total_mass: Field,
}

/// Ranges for [`FieldExt::within`].
pub(crate) struct BoundFields {
    pub position_shift_m: Field,
    pub com_shift_m: Field,
    pub mass_factor: Field,
    pub drive: Field,
    pub growth: Field,
}

impl BodyFields {
    fn new(pack: &Packer<'_>) -> Self {
        let depth = pack.spaces.iter().flat_map(|space| &space.bodies).map(|body| body.depth).max().unwrap_or(0);
        let ancestor =
            |round: u32| pack.index(|space, body| (0..1 << round).fold(body, |at, _| space.bodies[at].parent));
        Self {
            offset_m: pack.body(|body| body.offset_m.to_array()),
            mass_kg: pack.body(|body| [body.mass_kg]),
            com_m: pack.body(|body| body.com_m.to_array()),
            second_moment_kgm2: pack.body(|body| body.second_moment_kgm2).with_rows(3),
            axis: pack.body(|body| body.axis.to_array()),
            sign: pack.body(|body| [body.sign]),
            axis_pivot: pack.body(|body| body.axis_pivot.to_array()),
            drive: pack.body(|body| body.drive),
            travel_rad: pack.body(|body| body.travel_rad),
            nominal_shift_rad: pack.freedom(|freedom| freedom.nominal_shift_rad),
            role: pack.body(|body| {
                [body.children, body.depth, body.descendants, body.feet_below, body.held.into()].map(|it| it as f64)
            }),
            is_joint: pack.body(|body| [f64::from(body.depth > 0)]),
            has_foot: pack.body(|body| [f64::from(body.foot.is_some())]),
            has_feet_below: pack.body(|body| [f64::from(body.feet_below > 0)]),
            inverse_feet_below: pack.body(|body| [1.0 / body.feet_below.max(1) as f64]),
            ancestors: (0..depth.next_power_of_two().ilog2()).map(ancestor).collect(),
            last_descendant: pack.index(|space, body| body + space.bodies[body].descendants),
            foot: pack.index(|space, body| space.bodies[body].foot.unwrap_or(0)),
        }
    }
}

impl FootFields {
    fn new(pack: &Packer<'_>) -> Self {
        Self {
            body: pack.index(|space, foot| space.feet[foot].body),
            centre_m: pack.foot(|foot| foot.centre_m.to_array()),
            spread_m2: pack.foot(|foot| foot.spread_m2).with_rows(3),
            extent_m2: pack.foot::<27>(|foot| std::array::from_fn(|at| foot.extent_m2[at % 3][at / 3])).with_rows(9),
            kind: pack.foot(|foot| [foot.roundness, (foot.solids as f64).ln(), foot.depth as f64]),
            is_foot: pack.foot(|_| [1.0]),
        }
    }
}

impl BoundFields {
    fn new(pack: &Packer<'_>) -> Self {
        Self {
            position_shift_m: pack.freedom(|freedom| freedom.range(Quantity::PositionShiftM)),
            com_shift_m: pack.freedom(|freedom| freedom.range(Quantity::ComShiftM)),
            mass_factor: pack.field(|space, body| {
                let mass_kg = space.bodies[body].mass_kg.max(1e-12);
                space.freedoms[body].mass_range_kg(mass_kg).map(|bound| bound / mass_kg)
            }),
            drive: pack.freedom::<16>(|freedom| {
                let ranges = freedom.drive_ranges();
                std::array::from_fn(|at| ranges[at % 8][at / 8])
            }),
            growth: pack.freedom::<6>(|freedom| std::array::from_fn(|at| freedom.growth_range(at % 3)[at / 3])),
        }
    }
}

impl<'a> Batch<'a> {
    /// One design of each space. There must be at least one; a space may be repeated.
    pub fn new(spaces: Vec<&'a DesignSpace>, device: &Device) -> Self {
        assert!(!spaces.is_empty(), "a batch needs a design");
        let foot_width = spaces.iter().map(|space| space.feet.len()).fold(1, usize::max);
        let width = spaces.iter().map(|space| space.bodies.len()).fold(foot_width.max(2), usize::max);
        let body = Packer { spaces: &spaces, device, width, count: |space| space.bodies.len() };
        let foot = Packer { width: foot_width, count: |space| space.feet.len(), ..body };
        let robot = Packer { width: 1, count: |_| 1, ..body };
        let on_body = |parameter| body.freedom(|freedom| [f64::from(freedom.frees(parameter))]);
        let on_robot = |parameter| robot.field(|space, _| [f64::from(space.constraints.frees(parameter))]);
        let on_trunk = |figure: fn(f64) -> f64| {
            body.field(|space, body| [if body == 0 { figure(space.constraints.payload_kg) } else { 0.0 }])
        };
        let robots = RobotFields {
            imu_m: robot.field(|space, _| space.robot.imu_position_m.to_array()),
            action_scale_rad: robot.field(|space, _| [space.robot.action_scale_rad]),
            payload_kg: on_trunk(|payload_kg| payload_kg),
            payload_moment_kgm2: on_trunk(|payload_kg| 0.5 * payload_inertia_kgm2(payload_kg)),
            joint_count: robot.field(|space, _| [space.robot.joints.len().max(1) as f64]),
            foot_count: robot.field(|space, _| [space.feet.len().max(1) as f64]),
            mass_change_range_kg: robot
                .field(|space, _| space.total_mass_kg.map(|total| total - space.robot.mass_kg())),
        };
        let free = FreeFields {
            stretch: body.freedom(|freedom| [f64::from(freedom.stretches)]),
            position: on_body(Parameter::Position),
            com: on_body(Parameter::Com),
            mass: on_body(Parameter::Mass),
            inertia: on_body(Parameter::Inertia),
            drive: body.field(|space, body| {
                DRIVE.map(|it| f64::from(space.freedoms[body].frees(it) && space.constraints.frees(it)))
            }),
            foot_size: foot
                .field(|space, foot| [f64::from(space.freedoms[space.feet[foot].body].frees(Parameter::FootSize))]),
            imu: on_robot(Parameter::Imu),
            action_scale: on_robot(Parameter::ActionScale),
            total_mass: robot.field(|space, _| [f64::from(space.total_mass_kg[0] < space.total_mass_kg[1])]),
        };
        let is_bounded =
            |space: &&DesignSpace| !space.constraints.bounds.is_empty() || !space.constraints.freeze_joints.is_empty();
        let bounds = spaces.iter().any(is_bounded).then(|| BoundFields::new(&body));
        let parts = spaces.iter().any(|space| space.variables().next().is_some()).then(|| PartFields::new(&body));
        let (bodies, feet, algebra) = (BodyFields::new(&body), FootFields::new(&foot), Algebra::new(device));
        Self { spaces, device: device.clone(), width, foot_width, algebra, bodies, feet, robots, free, parts, bounds }
    }

    /// Where an effect lies in the input of Φ. One of the whole robot fills its row.
    fn cells(&self, design: usize, effect: &Effect) -> std::ops::Range<usize> {
        let line = (effect.row * self.spaces.len() + design) * self.width;
        match effect.part {
            Part::Robot => line..line + self.width,
            Part::Body(column) | Part::Foot(column) => line + column..line + column + 1,
        }
    }

    /// The input of Φ: each design, projected onto its space and scaled to fractions and SI units.
    pub fn amounts(&self, designs: &[impl AsRef<[f32]>]) -> Tensor<4> {
        assert_eq!(designs.len(), self.spaces.len(), "one design for each space");
        let mut data = vec![0.0f32; row::COUNT * designs.len() * self.width];
        let designs: Vec<&[f32]> = designs.iter().map(AsRef::as_ref).collect();
        let projected: Vec<_> = self.spaces.par_iter().zip(&designs).map(|(space, it)| space.project(it)).collect();
        for (index, (space, design)) in self.spaces.iter().zip(projected).enumerate() {
            let mut add = |effect: &Effect, value: f32| {
                data[self.cells(index, effect)].iter_mut().for_each(|cell| *cell += value * effect.amount as f32);
            };
            space.effects.iter().for_each(|(coordinate, effect)| add(effect, design[*coordinate]));
            let swaps = space.motor_sets.iter().filter_map(|set| Some((set, &space.constraints.motors[set.fitted?])));
            swaps.flat_map(|(set, motor)| set.swap(&space.robot, motor)).for_each(|effect| add(&effect, 1.0));
        }
        Tensor::from_data(TensorData::new(data, [row::COUNT, 1, designs.len(), self.width]), &self.device)
    }

    /// Takes a gradient with respect to [`amounts`](Self::amounts) back to each design's free directions.
    pub fn design_gradients(&self, gradient: &[f32]) -> Vec<Vec<f32>> {
        let of_design = |(index, space): (usize, &&DesignSpace)| {
            let mut slopes = vec![0.0; space.dim()];
            for (coordinate, effect) in &space.effects {
                slopes[*coordinate] += effect.amount as f32 * gradient[self.cells(index, effect)].iter().sum::<f32>();
            }
            space.tangent(&slopes)
        };
        self.spaces.par_iter().enumerate().map(of_design).collect()
    }
}
