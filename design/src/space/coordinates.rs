//! The table of design coordinates: what each one moves, how far, and which is its mirror image.
//!
//! The order is the robot's 9, then 13 for each body, 11 for each joint, 3 for each actuator and 3 for each foot.

use bodyshop_robots::Robot;
use glam::DVec3;

use super::freedom::Freedom;
use super::rest::{BodyRest, DRIVE, FootRest};
use crate::{ConstraintError, Constraints, Parameter, Quantity, Space};

/// Rows of the tensor that Φ reads, which has a column for each body or foot.
pub(crate) mod row {
    pub const SIZE: usize = 0;
    pub const IMU: usize = 3;
    pub const ACTION_SCALE: usize = 6;
    pub const DENSITY: usize = 7;
    pub const MASS: usize = 8;
    pub const MOMENTS: usize = 9;
    pub const COM: usize = 12;
    pub const POSITION: usize = 15;
    pub const INERTIA_TILT: usize = 18;
    pub const TILT: usize = 19;
    pub const AXIS_TILT: usize = 20;
    pub const NOMINAL: usize = 21;
    pub const LIMITS: usize = 22;
    pub const DRIVE_FACTOR: usize = 24;
    pub const DRIVE_ADDED: usize = 32;
    pub const FOOT_SIZE: usize = 40;
    pub const COUNT: usize = 43;
}

/// The robot for which offsets are 2 cm: a Unitree Go2.
const REFERENCE_SIZE_M: f64 = 0.48;
const REFERENCE_MASS_KG: f64 = 15.0;
/// The sign that each component of a vector takes in the mirror.
const REFLECTION: DVec3 = DVec3::new(1.0, -1.0, 1.0);

/// What a coordinate belongs to. A joint and its actuator belong to the body that they turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// The robot as a whole.
    Robot,
    /// An index into `Robot::bodies`.
    Body(usize),
    /// An index into `Robot::feet`.
    Foot(usize),
}

/// One entry of the design vector.
#[derive(Debug, Clone)]
pub struct Coordinate {
    /// What it moves.
    pub parameter: Parameter,
    /// Where.
    pub part: Part,
    /// The values that it may take, within `[-1, 1]`.
    pub range: [f32; 2],
    /// The coordinate that it equals, times the sign, in a mirrored design. Itself if there is none.
    pub twin: (usize, f32),
    pub(crate) row: usize,
    /// The change at 1, as a fraction or in SI units.
    pub(crate) span: f32,
}

impl Coordinate {
    /// Whether it can take more than one value.
    pub fn is_free(&self) -> bool {
        self.range[0] < self.range[1]
    }
}

/// The number of coordinates of a robot's design.
pub fn design_dim(robot: &Robot) -> usize {
    9 + 13 * robot.bodies.len() + (11 + 3) * robot.joints.len() + 3 * robot.feet.len()
}

/// Builds the table.
pub(crate) struct Layout<'a> {
    pub robot: &'a Robot,
    pub constraints: &'a Constraints,
    pub bodies: &'a [BodyRest],
    pub feet: &'a [FootRest],
    pub freedoms: &'a [Freedom],
}

impl Layout<'_> {
    pub fn coordinates(&self) -> Result<Vec<Coordinate>, ConstraintError> {
        let mut all = self.unmirrored();
        if self.constraints.mirrors() {
            self.tie_twins(&mut all);
        }
        match all.iter().find(|coordinate| coordinate.range[0] > coordinate.range[1]) {
            Some(&Coordinate { parameter, part: Part::Body(body), .. }) => Err(ConstraintError(format!(
                "the bound on the {parameter} of `{}` is beyond the design space or contradicts its mirror image; widen it",
                self.robot.joints[body - 1].name
            ))),
            _ => Ok(all),
        }
    }

    fn unmirrored(&self) -> Vec<Coordinate> {
        use Parameter as P;
        let (length, torque) = match self.constraints.space {
            Space::Paper => (1.0, 1.0),
            Space::Default => {
                let length = self.robot.task_size_m / REFERENCE_SIZE_M;
                (length, (length * self.robot.mass_kg() / REFERENCE_MASS_KG).min(1.0))
            }
        };
        let mut all = Vec::with_capacity(design_dim(self.robot));
        let mut add = |part: Part, parameter: Parameter, first_row: usize, count: usize, span: f64| {
            for row in first_row..first_row + count {
                let [min, max] = self
                    .allowed_change(part, parameter, row)
                    .filter(|_| span > 0.0)
                    .map_or([0.0; 2], |change| [(change[0] / span).max(-1.0), (change[1] / span).min(1.0)]);
                let (range, twin) = ([min as f32, max as f32], (all.len(), 1.0));
                all.push(Coordinate { parameter, part, range, twin, row, span: span as f32 });
            }
        };
        add(Part::Robot, P::Size, row::SIZE, 3, self.constraints.size_change());
        add(Part::Robot, P::Imu, row::IMU, 3, 0.1 * length);
        add(Part::Robot, P::Kp, row::DRIVE_FACTOR, 1, 0.5);
        add(Part::Robot, P::Kd, row::DRIVE_FACTOR + 1, 1, 0.5);
        add(Part::Robot, P::ActionScale, row::ACTION_SCALE, 1, 0.5);
        for part in (0..self.bodies.len()).map(Part::Body) {
            add(part, P::Mass, row::DENSITY, 2, 0.25);
            add(part, P::Inertia, row::MOMENTS, 3, 0.25);
            add(part, P::Com, row::COM, 3, 0.02 * length);
            add(part, P::Inertia, row::INERTIA_TILT, 1, 0.2);
            add(part, P::Position, row::POSITION, 3, 0.02 * length);
            add(part, P::Tilt, row::TILT, 1, 0.02);
        }
        for part in (1..self.bodies.len()).map(Part::Body) {
            add(part, P::Axis, row::AXIS_TILT, 1, 0.1);
            add(part, P::Limits, row::LIMITS, 2, 0.4);
            for (index, fraction, added) in [(4, 1.0, 0.1), (5, 1.0, 1e-3), (6, 0.1, 0.1), (7, 1.0, 1e-5)] {
                add(part, DRIVE[index], row::DRIVE_FACTOR + index, 1, fraction);
                add(part, DRIVE[index], row::DRIVE_ADDED + index, 1, added * torque);
            }
        }
        for part in (1..self.bodies.len()).map(Part::Body) {
            add(part, P::TorqueLimit, row::DRIVE_FACTOR + 2, 1, 0.75);
            add(part, P::SpeedLimit, row::DRIVE_FACTOR + 3, 1, 0.75);
            add(part, P::Nominal, row::NOMINAL, 1, 0.1);
        }
        (0..self.feet.len()).for_each(|foot| add(Part::Foot(foot), P::FootSize, row::FOOT_SIZE, 3, 0.75));
        all
    }

    /// The range of a coordinate's change in its own units, or `None` if it is frozen or has no effect.
    fn allowed_change(&self, part: Part, parameter: Parameter, row: usize) -> Option<[f64; 2]> {
        const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let body = match part {
            Part::Robot => return self.constraints.frees(parameter).then_some(ANY),
            Part::Foot(foot) => {
                let foot = &self.feet[foot];
                return (self.freedoms[foot.body].frees(parameter) && foot.responds_to(row - row::FOOT_SIZE))
                    .then_some(ANY);
            }
            Part::Body(body) => body,
        };
        let (rest, freedom) = (&self.bodies[body], &self.freedoms[body]);
        if !freedom.frees(parameter) {
            return None;
        }
        // A limit and the nominal angle each take under half of the gap between them, so they never cross.
        let [below, above] = [rest.travel_rad[0].min(0.0) * 0.45, rest.travel_rad[1].max(0.0) * 0.45];
        let angle = |quantity: Quantity, from_nominal: f64, [min, max]: [f64; 2]| {
            let original = self.robot.joints[body - 1].actuator.nominal_rad + from_nominal;
            let bound = freedom.range(quantity);
            Some([min.max(bound[0] - original), max.min(bound[1] - original)])
        };
        match row {
            row::NOMINAL => angle(Quantity::NominalRad, 0.0, [below, above]),
            row::LIMITS => angle(Quantity::LowerRad, rest.travel_rad[0], [ANY[0], -below]),
            _ if row == row::LIMITS + 1 => angle(Quantity::UpperRad, rest.travel_rad[1], [-above, ANY[1]]),
            row::DRIVE_ADDED..row::FOOT_SIZE => Some([-rest.drive[row - row::DRIVE_ADDED], ANY[1]]),
            row::DRIVE_FACTOR..row::DRIVE_ADDED if parameter == Parameter::Friction && rest.drive[7] == 0.0 => None,
            _ => Some(ANY),
        }
    }

    fn tie_twins(&self, all: &mut [Coordinate]) {
        let index_of: std::collections::HashMap<(Part, usize), usize> =
            all.iter().enumerate().map(|(index, it)| ((it.part, it.row), index)).collect();
        let ranges: Vec<[f32; 2]> = all.iter().map(|coordinate| coordinate.range).collect();
        for (index, coordinate) in all.iter_mut().enumerate() {
            let Some((part, row, sign)) = self.mirror_image(coordinate.part, coordinate.row) else { continue };
            let twin = index_of[&(part, row)];
            let [min, max] = if sign > 0.0 { ranges[twin] } else { [-ranges[twin][1], -ranges[twin][0]] };
            coordinate.twin = (twin, sign as f32);
            coordinate.range = [coordinate.range[0].max(min), coordinate.range[1].min(max)];
            if twin == index && sign < 0.0 && coordinate.range[0] <= coordinate.range[1] {
                coordinate.range = [0.0; 2];
            }
        }
    }

    fn mirror_image(&self, part: Part, row: usize) -> Option<(Part, usize, f64)> {
        let body = match part {
            Part::Robot => return Some((part, row, if row == row::IMU + 1 { -1.0 } else { 1.0 })),
            Part::Foot(foot) => {
                let twin = self.robot.feet[foot].mirror.filter(|&twin| self.robot.feet[twin].mirror == Some(foot))?;
                return Some((Part::Foot(twin), row, 1.0));
            }
            Part::Body(body) => body,
        };
        let twin = self.robot.bodies[body].mirror.filter(|&twin| self.robot.bodies[twin].mirror == Some(body))?;
        // A turn about `a` is, in the mirror, a turn about minus the reflection of `a`.
        let turn_sign = |own: DVec3, twins: DVec3| (-own * REFLECTION).dot(twins).signum();
        let (own, twins) = (&self.bodies[body], &self.bodies[twin]);
        let angle_sign = turn_sign(own.axis, twins.axis);
        let (row, sign) = match row {
            _ if row == row::COM + 1 || row == row::POSITION + 1 => (row, -1.0),
            row::TILT => (row, -1.0),
            row::AXIS_TILT => (row, turn_sign(own.axis_pivot, twins.axis_pivot)),
            row::NOMINAL => (row, angle_sign),
            row::LIMITS..row::DRIVE_FACTOR if angle_sign < 0.0 => (2 * row::LIMITS + 1 - row, -1.0),
            _ => (row, 1.0),
        };
        Some((Part::Body(twin), row, sign))
    }
}
