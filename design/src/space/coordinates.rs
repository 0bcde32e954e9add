//! The paper's design coordinates: what each one moves, how far, and which is its mirror image.
//!
//! The order is the robot's 9, then 13 for each body, 11 for each joint, 3 for each actuator and 3 for each foot.

use bodyshop_robots::Robot;

use super::freedom::{Freedom, beyond_the_space};
use super::rest::{BodyRest, DRIVE, FootRest, drive, mirror_sign};
use super::row::{self, Effect, Rows};
use crate::{ConstraintError, Constraints, Parameter, Quantity, Space};

/// The robot for which offsets are 2 cm: a Unitree Go2.
const REFERENCE_SIZE_M: f64 = 0.48;
const REFERENCE_MASS_KG: f64 = 15.0;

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
}

impl Coordinate {
    /// Whether it can take more than one value.
    pub fn is_free(&self) -> bool {
        self.range[0] < self.range[1]
    }
}

/// The number of the paper's coordinates for a robot.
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
    /// Each coordinate with what it does at 1, as a fraction or in SI units.
    pub fn coordinates(&self) -> Result<Vec<(Coordinate, Effect)>, ConstraintError> {
        let mut all = self.unmirrored();
        if self.constraints.mirrors() {
            self.tie_twins(&mut all);
        }
        match all.iter().map(|it| &it.0).find(|coordinate| coordinate.range[0] > coordinate.range[1]) {
            Some(&Coordinate { parameter, part: Part::Body(body), .. }) => {
                Err(beyond_the_space(parameter, &self.robot.joints[body - 1].name))
            }
            _ => Ok(all),
        }
    }

    fn unmirrored(&self) -> Vec<(Coordinate, Effect)> {
        use Parameter as P;
        let (length, torque) = match self.constraints.space {
            Space::Paper => (1.0, 1.0),
            Space::Default => {
                let length = self.robot.task_size_m / REFERENCE_SIZE_M;
                (length, (length * self.robot.mass_kg() / REFERENCE_MASS_KG).min(1.0))
            }
        };
        let mut all = Vec::with_capacity(design_dim(self.robot));
        let mut add = |part: Part, parameter: Parameter, rows: Rows, span: f64| {
            for row in rows.first..rows.at(rows.count) {
                let [min, max] = self
                    .allowed_change(part, parameter, row)
                    .filter(|_| span > 0.0)
                    .map_or([0.0; 2], |change| [(change[0] / span).max(-1.0), (change[1] / span).min(1.0)]);
                let (range, twin) = ([min as f32, max as f32], (all.len(), 1.0));
                all.push((Coordinate { parameter, part, range, twin }, Effect { row, part, amount: span }));
            }
        };
        add(Part::Robot, P::Size, row::SIZE, self.constraints.size_change());
        add(Part::Robot, P::Imu, row::IMU, 0.1 * length);
        add(Part::Robot, P::Kp, row::DRIVE_FACTOR.one(drive::KP), 0.5);
        add(Part::Robot, P::Kd, row::DRIVE_FACTOR.one(drive::KD), 0.5);
        add(Part::Robot, P::ActionScale, row::ACTION_SCALE, 0.5);
        for part in (0..self.bodies.len()).map(Part::Body) {
            add(part, P::Mass, row::DENSITY, 0.25);
            add(part, P::Mass, row::MASS, 0.25);
            add(part, P::Inertia, row::MOMENTS, 0.25);
            add(part, P::Com, row::COM, 0.02 * length);
            add(part, P::Inertia, row::INERTIA_TILT, 0.2);
            add(part, P::Position, row::POSITION, 0.02 * length);
            add(part, P::Tilt, row::TILT, 0.02);
        }
        let passive = [
            (drive::DAMPING, 1.0, 0.1),
            (drive::ARMATURE, 1.0, 1e-3),
            (drive::STIFFNESS, 0.1, 0.1),
            (drive::FRICTION, 1.0, 1e-5),
        ];
        for part in (1..self.bodies.len()).map(Part::Body) {
            add(part, P::Axis, row::AXIS_TILT, 0.1);
            add(part, P::Limits, row::LIMITS, 0.4);
            for (index, fraction, added) in passive {
                add(part, DRIVE[index], row::DRIVE_FACTOR.one(index), fraction);
                add(part, DRIVE[index], row::DRIVE_ADDED.one(index), added * torque);
            }
        }
        for part in (1..self.bodies.len()).map(Part::Body) {
            add(part, P::TorqueLimit, row::DRIVE_FACTOR.one(drive::TORQUE_LIMIT), 0.75);
            add(part, P::SpeedLimit, row::DRIVE_FACTOR.one(drive::SPEED_LIMIT), 0.75);
            add(part, P::Nominal, row::NOMINAL, 0.1);
        }
        (0..self.feet.len()).for_each(|foot| add(Part::Foot(foot), P::FootSize, row::FOOT_SIZE, 0.75));
        all
    }

    /// The range of a coordinate's change in its own units, or `None` if it is frozen or has no effect.
    fn allowed_change(&self, part: Part, parameter: Parameter, row: usize) -> Option<[f64; 2]> {
        const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let body = match part {
            _ if !self.constraints.releases(parameter) => return None,
            Part::Robot => return Some(ANY),
            Part::Foot(foot) => {
                let foot = &self.feet[foot];
                let responds = foot.responds_to(row::FOOT_SIZE.index_of(row)?);
                return (self.freedoms[foot.body].frees(parameter) && responds).then_some(ANY);
            }
            Part::Body(body) => body,
        };
        let (rest, freedom) = (&self.bodies[body], &self.freedoms[body]);
        if !freedom.frees(parameter) {
            return None;
        }
        if let Some(side) = row::LIMITS.index_of(row) {
            let [below, above] = rest.leeway_rad();
            let (quantity, [min, max]) =
                [(Quantity::LowerRad, [ANY[0], -below]), (Quantity::UpperRad, [-above, ANY[1]])][side];
            let (original, bound) = (self.robot.joints[body - 1].range_rad[side], freedom.range(quantity));
            return Some([min.max(bound[0] - original), max.min(bound[1] - original)]);
        }
        match row::DRIVE_ADDED.index_of(row) {
            Some(index) => Some([-rest.drive[index], ANY[1]]),
            None if parameter == Parameter::Nominal => Some(freedom.nominal_shift_rad),
            None if parameter == Parameter::Friction && rest.drive[drive::FRICTION] == 0.0 => None,
            None => Some(ANY),
        }
    }

    fn tie_twins(&self, all: &mut [(Coordinate, Effect)]) {
        let index_of: std::collections::HashMap<(Part, usize), usize> =
            all.iter().enumerate().map(|(index, (_, it))| ((it.part, it.row), index)).collect();
        let ranges: Vec<[f32; 2]> = all.iter().map(|(coordinate, _)| coordinate.range).collect();
        for (index, (coordinate, effect)) in all.iter_mut().enumerate() {
            let Some((part, row, sign)) = self.mirror_image(effect.part, effect.row) else { continue };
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
            Part::Robot => return Some((part, row, if row == row::IMU.at(1) { -1.0 } else { 1.0 })),
            Part::Foot(foot) => {
                let twin = self.robot.feet[foot].mirror.filter(|&twin| self.robot.feet[twin].mirror == Some(foot))?;
                return Some((Part::Foot(twin), row, 1.0));
            }
            Part::Body(body) => body,
        };
        let twin = self.robot.bodies[body].mirror.filter(|&twin| self.robot.bodies[twin].mirror == Some(body))?;
        let (own, twins) = (&self.bodies[body], &self.bodies[twin]);
        let angle_sign = mirror_sign(own.axis, twins.axis);
        let (row, sign) = match row::LIMITS.index_of(row) {
            Some(side) if angle_sign < 0.0 => (row::LIMITS.at(1 - side), -1.0),
            _ if [row::COM.at(1), row::POSITION.at(1), row::TILT.first].contains(&row) => (row, -1.0),
            _ if row == row::AXIS_TILT.first => (row, mirror_sign(own.axis_pivot, twins.axis_pivot)),
            _ if row == row::NOMINAL.first => (row, angle_sign),
            _ => (row, 1.0),
        };
        Some((Part::Body(twin), row, sign))
    }
}
