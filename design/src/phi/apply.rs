//! Applies Φ's changes to the original's own f64 values, so that what does not change is not rounded.

use bodyshop_robots::{Geometry, Inertial, Robot};
use glam::{DMat3, DQuat, DVec3};

use crate::space::rest::{drive_mut, second_moment, size_axes, trace};
use crate::{DesignSpace, Quantity, Space};

/// One column of a field from [`Changes::stacked`](super::changes::Changes::stacked), read from the top.
pub(crate) struct Column<'a>(pub std::iter::StepBy<std::slice::Iter<'a, f32>>);

impl Column<'_> {
    fn take<const N: usize>(&mut self) -> [f64; N] {
        std::array::from_fn(|_| f64::from(*self.0.next().expect("a row for every change")))
    }

    fn vector(&mut self) -> DVec3 {
        self.take().into()
    }
}

fn within(value: f64, [min, max]: [f64; 2]) -> f64 {
    value.clamp(min, max)
}

/// How far a point of a body moves when stretched along the trunk's axes, in the body's frame.
fn stretch_shift(point_m: DVec3, factors: DVec3, trunk_from_body: DQuat) -> DVec3 {
    trunk_from_body.inverse() * ((factors - 1.0) * (trunk_from_body * point_m))
}

impl DesignSpace {
    pub(crate) fn apply<'a>(&self, body: impl Fn(usize) -> Column<'a>, foot: impl Fn(usize) -> Column<'a>) -> Robot {
        let mut robot = self.robot.clone();
        let stretches: Vec<DVec3> =
            (0..self.bodies.len()).map(|index| self.apply_to_body(&mut robot, index, body(index))).collect();
        let mut whole = foot(0);
        let (_, imu_shift_m, [action_scale_factor, scale]) = (whole.vector(), whole.vector(), whole.take());
        robot.imu_position_m += imu_shift_m;
        robot.action_scale_rad *= action_scale_factor;
        if self.constraints.space == Space::Paper {
            robot.task_size_m *= scale;
        }

        let mut foot_growth = vec![None; self.bodies.len()];
        for (index, rest) in self.feet.iter().enumerate() {
            let factors = foot(index).vector();
            self.apply_to_foot(&mut robot, index, stretches[rest.body], factors);
            let effective: Vec<f64> = (0..3).filter(|&axis| rest.responds_to(axis)).map(|axis| factors[axis]).collect();
            foot_growth[rest.body] =
                Some(effective.iter().sum::<f64>() / effective.len() as f64).filter(|it| it.is_finite());
        }
        for proxy in &mut robot.proxies {
            let stretch = stretches[proxy.body];
            proxy.centre_m += stretch_shift(proxy.centre_m, stretch, self.bodies[proxy.body].trunk_from_body);
            proxy.radius_m *= foot_growth[proxy.body].filter(|_| proxy.on_foot).unwrap_or(stretch.element_sum() / 3.0);
        }
        self.settle_mass(&mut robot);
        robot.bodies[0].inertial.mass_kg += self.constraints.payload_kg;
        robot
    }

    /// Returns the stretch of the points fixed to the body.
    fn apply_to_body(&self, robot: &mut Robot, index: usize, mut change: Column<'_>) -> DVec3 {
        let (rest, freedom, body) = (&self.bodies[index], &self.freedoms[index], &mut robot.bodies[index]);
        let bounded = |shift_m: DVec3, quantity| shift_m.map(|along| within(along, freedom.range(quantity)));
        let stretch = change.vector();
        let position_shift_m = bounded(change.vector(), Quantity::PositionShiftM);
        let com_shift_m = bounded(change.vector(), Quantity::ComShiftM);
        let [mass_factor, inertia_factor] = change.take();
        let inertia_map = DMat3::from_cols_array(&change.take()).transpose();
        let [tilt, axis_tilt, nominal, lower, upper] = change.take();

        let body_from_trunk = rest.trunk_from_body.inverse();
        let turn = DMat3::from_quat(body_from_trunk);
        let map = DMat3::IDENTITY + turn * (inertia_map - DMat3::IDENTITY) * turn.transpose();
        let moment = second_moment(body.inertial.inertia_kgm2);
        let gained = map * moment * map.transpose() * inertia_factor - moment;
        let gained = (gained + gained.transpose()) * 0.5;
        body.inertial = Inertial {
            mass_kg: within(rest.mass_kg * mass_factor, freedom.mass_range_kg(rest.mass_kg)),
            com_m: body.inertial.com_m + body_from_trunk * com_shift_m,
            inertia_kgm2: body.inertial.inertia_kgm2 + (DMat3::IDENTITY * trace(gained) - gained),
        };
        let Some(joint) = index.checked_sub(1).map(|joint| &mut robot.joints[joint]) else { return stretch };

        let parent_from_trunk = self.bodies[rest.parent].trunk_from_body.inverse();
        let mount = &mut body.parent_from_body;
        mount.position_m += parent_from_trunk * position_shift_m;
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
        joint.actuator.nominal_rad = within(joint.actuator.nominal_rad + nominal, freedom.range(Quantity::NominalRad));
        joint.range_rad = [
            within(joint.range_rad[0] + lower, freedom.range(Quantity::LowerRad)),
            within(joint.range_rad[1] + upper, freedom.range(Quantity::UpperRad)),
        ];
        for ((value, gained), range) in drive_mut(joint).into_iter().zip(change.take::<8>()).zip(freedom.drive_ranges())
        {
            *value = within((*value + gained).max(0.0), range);
        }
        stretch
    }

    fn apply_to_foot(&self, robot: &mut Robot, index: usize, stretch: DVec3, factors: DVec3) {
        let trunk_from_body = self.bodies[self.feet[index].body].trunk_from_body;
        let centre_m = trunk_from_body.inverse() * self.feet[index].centre_m;
        for shape in &mut robot.feet[index].shapes {
            let own = DVec3::from(size_axes(shape, trunk_from_body).map(|axis| factors[axis]));
            let position_m = &mut shape.owner_from_shape.position_m;
            *position_m += stretch_shift(centre_m, stretch, trunk_from_body)
                + stretch_shift(*position_m - centre_m, factors, trunk_from_body);
            match &mut shape.geometry {
                Geometry::Sphere { radius_m } => *radius_m *= own.x,
                Geometry::Box { half_size_m } => *half_size_m *= own,
                Geometry::Capsule { radius_m, half_length_m } | Geometry::Cylinder { radius_m, half_length_m } => {
                    *radius_m *= own.x;
                    *half_length_m *= own.z;
                }
            }
        }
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
