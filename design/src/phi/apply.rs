//! Applies Φ's changes to the original's own f64 values, so that what does not change is not rounded.

use bodyshop_robots::motors::Motor;
use bodyshop_robots::{Inertial, Robot};
use glam::{DMat3, DQuat, DVec3};

use super::changes::Changes;
use super::field::Field;
use super::parts::MotorFactors;
use crate::space::rest::{drive_mut, resize_foot, second_moment, trace};
use crate::{DesignSpace, Quantity, Space};

/// The error that f32 leaves in a shift, and the grid that a position is put on if it is within that of it.
const ROUNDING_M: f64 = 2e-8;
const GRID_PER_M: f64 = 1e5;

/// A field on the host.
pub(crate) struct HostField {
    values: Vec<f32>,
    designs: usize,
    width: usize,
}

/// A design, and one of its bodies or feet. What belongs to the whole robot is in the trunk's column.
type Cell = (usize, usize);

impl HostField {
    pub fn download(field: &Field) -> Self {
        let [_, _, designs, width] = field.dims();
        Self { values: field.clone().try_into_vec_as().expect("the device returns Φ's changes"), designs, width }
    }

    fn entries<const N: usize>(&self, (design, column): Cell) -> [f64; N] {
        std::array::from_fn(|row| f64::from(self.values[(row * self.designs + design) * self.width + column]))
    }

    fn number(&self, cell: Cell) -> f64 {
        self.entries::<1>(cell)[0]
    }

    fn vector(&self, cell: Cell) -> DVec3 {
        self.entries(cell).into()
    }

    fn matrix(&self, cell: Cell) -> DMat3 {
        DMat3::from_cols_array(&self.entries(cell)).transpose()
    }
}

fn within(value: f64, [min, max]: [f64; 2]) -> f64 {
    value.clamp(min, max)
}

/// Moves a point, so that whole millimetres come out whole and the other coordinates keep their bits.
fn shift(point_m: &mut DVec3, shift_m: DVec3) {
    for axis in (0..3).filter(|&axis| shift_m[axis].abs() > ROUNDING_M) {
        let moved_m = point_m[axis] + shift_m[axis];
        let tidy_m = (moved_m * GRID_PER_M).round() / GRID_PER_M;
        point_m[axis] = if (tidy_m - moved_m).abs() < ROUNDING_M { tidy_m } else { moved_m };
    }
}

fn scale_motor(motor: &mut Motor, factors: &MotorFactors<HostField>, cell: Cell) {
    motor.peak_torque_nm *= factors.torque.number(cell);
    motor.rated_torque_nm *= factors.torque.number(cell);
    motor.no_load_speed_radps *= factors.speed.number(cell);
    motor.mass_kg *= factors.mass.number(cell);
    motor.armature_kgm2 *= factors.armature.number(cell);
    motor.motor_constant_nm_per_sqrt_w *= factors.constant.number(cell);
    motor.gear_ratio *= factors.gear_ratio.number(cell);
}

impl DesignSpace {
    pub(crate) fn apply(&self, changes: &Changes<HostField>, design: usize) -> Robot {
        let (mut robot, whole) = (self.robot.clone(), (design, 0));
        (0..self.bodies.len()).for_each(|body| self.apply_to_body(&mut robot, changes, (design, body)));
        robot.imu_position_m += changes.imu_shift_m.vector(whole);
        robot.action_scale_rad *= changes.action_scale_factor.number(whole);
        robot.clock_scale *= changes.clock_factor.number(whole);
        if self.constraints.space == Space::Paper {
            robot.task_size_m *= changes.scale.number(whole);
        }

        // How far a point of a body moves with it, in the body's frame.
        let carried_m = |body: usize, point_m: DVec3| {
            let trunk_from_body = self.bodies[body].trunk_from_body;
            trunk_from_body.inverse() * (changes.strain.matrix((design, body)) * (trunk_from_body * point_m))
        };
        let mut foot_growth = vec![None; self.bodies.len()];
        for (index, (rest, foot)) in self.feet.iter().zip(&mut robot.feet).enumerate() {
            let (factors, trunk_from_body) =
                (changes.foot_factor.vector((design, index)), self.bodies[rest.body].trunk_from_body);
            let centre_m = trunk_from_body.inverse() * rest.centre_m;
            resize_foot(foot, centre_m, trunk_from_body, factors);
            foot.shapes
                .iter_mut()
                .for_each(|it| shift(&mut it.owner_from_shape.position_m, carried_m(rest.body, centre_m)));
            let effective: Vec<f64> = (0..3).filter(|&axis| rest.responds_to(axis)).map(|axis| factors[axis]).collect();
            foot_growth[rest.body] =
                Some(effective.iter().sum::<f64>() / effective.len() as f64).filter(|it| it.is_finite());
        }
        for proxy in &mut robot.proxies {
            let growth = 1.0 + changes.growth.vector((design, proxy.body)).element_sum() / 3.0;
            let shift_m = carried_m(proxy.body, proxy.centre_m);
            shift(&mut proxy.centre_m, shift_m);
            proxy.radius_m *= foot_growth[proxy.body].filter(|_| proxy.on_foot).unwrap_or(growth);
        }
        for (set, row) in self.motor_sets.iter().filter_map(|set| Some((set, set.fitted?))) {
            for &body in &set.bodies {
                let (joint, steadying_kgm2) =
                    (&mut robot.joints[body - 1], self.robot.joints[body - 1].added_armature_kgm2);
                joint.fit(&self.constraints.motors[row]);
                // The original's gains need this much under an explicit step, and a swap must not lose by that.
                joint.added_armature_kgm2 = (steadying_kgm2 - joint.armature_kgm2).max(0.0);
                joint.armature_kgm2 += joint.added_armature_kgm2;
            }
        }
        self.settle_mass(&mut robot);
        robot
    }

    fn apply_to_body(&self, robot: &mut Robot, changes: &Changes<HostField>, cell: Cell) {
        let index = cell.1;
        let (rest, freedom, body) = (&self.bodies[index], &self.freedoms[index], &mut robot.bodies[index]);
        let bounded =
            |shift_m: &HostField, quantity| shift_m.vector(cell).map(|along| within(along, freedom.range(quantity)));

        let body_from_trunk = rest.trunk_from_body.inverse();
        let turn = DMat3::from_quat(body_from_trunk);
        let map = DMat3::IDENTITY + turn * (changes.inertia_map.matrix(cell) - DMat3::IDENTITY) * turn.transpose();
        let moment = second_moment(body.inertial.inertia_kgm2);
        let gained = map * moment * map.transpose() * changes.inertia_factor.number(cell) - moment;
        let gained = (gained + gained.transpose()) * 0.5;
        body.inertial = Inertial {
            mass_kg: within(rest.mass_kg * changes.mass_factor.number(cell), freedom.mass_range_kg(rest.mass_kg)),
            com_m: body.inertial.com_m,
            inertia_kgm2: body.inertial.inertia_kgm2 + (DMat3::IDENTITY * trace(gained) - gained),
        };
        shift(&mut body.inertial.com_m, body_from_trunk * bounded(&changes.com_shift_m, Quantity::ComShiftM));
        let Some(joint) = index.checked_sub(1).map(|joint| &mut robot.joints[joint]) else { return };

        let parent_from_trunk = self.bodies[rest.parent].trunk_from_body.inverse();
        let mount = &mut body.parent_from_body;
        shift(&mut mount.position_m, parent_from_trunk * bounded(&changes.position_shift_m, Quantity::PositionShiftM));
        let (tilt, axis_tilt) = (changes.tilt_rad.number(cell), changes.axis_tilt_rad.number(cell));
        if axis_tilt != 0.0 {
            // The mount turns to make up for the new axis, so that the stance stays as it was.
            let stance_rad = joint.actuator.nominal_rad;
            let axis = (DQuat::from_axis_angle(body_from_trunk * rest.axis_pivot, axis_tilt) * joint.axis).normalize();
            mount.rotation *=
                DQuat::from_axis_angle(joint.axis, stance_rad) * DQuat::from_axis_angle(axis, -stance_rad);
            joint.axis = axis;
        }
        if tilt != 0.0 {
            mount.rotation = DQuat::from_axis_angle(parent_from_trunk * DVec3::X, tilt) * mount.rotation;
        }
        let (nominal, [lower, upper]) =
            (changes.nominal_shift_rad.number(cell), changes.limit_shifts_rad.entries(cell));
        joint.actuator.nominal_rad = within(joint.actuator.nominal_rad + nominal, freedom.range(Quantity::NominalRad));
        joint.range_rad = [
            within(joint.range_rad[0] + lower, freedom.range(Quantity::LowerRad)),
            within(joint.range_rad[1] + upper, freedom.range(Quantity::UpperRad)),
        ];
        for ((value, gained), range) in
            drive_mut(joint).into_iter().zip(changes.drive_change.entries::<8>(cell)).zip(freedom.drive_ranges())
        {
            *value = within((*value + gained).max(0.0), range);
        }
        scale_motor(&mut joint.motor, &changes.motor, cell);
    }

    /// Removes the rounding error of f32 from the total mass.
    fn settle_mass(&self, robot: &mut Robot) {
        let missing_kg = within(robot.mass_kg(), self.total_mass_kg) - robot.mass_kg();
        let room_kg = |index: usize, mass_kg: f64| {
            self.freedoms[index].mass_range_kg(self.bodies[index].mass_kg)[usize::from(missing_kg > 0.0)] - mass_kg
        };
        let total_room_kg: f64 =
            robot.bodies.iter().enumerate().map(|(index, body)| room_kg(index, body.inertial.mass_kg)).sum();
        if total_room_kg != 0.0 {
            for (index, body) in robot.bodies.iter_mut().enumerate() {
                body.inertial.mass_kg += room_kg(index, body.inertial.mass_kg) * (missing_kg / total_room_kg).min(1.0);
            }
        }
    }
}
