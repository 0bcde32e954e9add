//! Every change of a redesign, before and after, in the units of a workshop.

use bodyshop_record::Change;
use bodyshop_robots::{Joint, Robot};
use glam::{DMat3, DVec3};

use super::draft::Draft;
use crate::space::rest::{DRIVE, drive_mut, foot_side_m};
use crate::{DesignSpace, Parameter};

const DRIVE_UNITS: [&str; 8] = ["N·m/rad", "N·m·s/rad", "N·m", "rad/s", "N·m·s/rad", "kg·m²", "N·m/rad", "N·m"];
const DIRECTIONS: [&str; 3] = ["forward", "left", "up"];

/// Rows of changes, in which parts that change alike share one.
struct Ledger {
    rows: Vec<Change>,
    hardware: bool,
}

impl Ledger {
    fn add(&mut self, name: &str, quantity: &str, unit: &str, values: [f64; 2]) {
        // Five figures hide the rounding of f32, and nothing that could be built.
        let floor = if matches!(unit, "mm" | "°") { 1e3 } else { f64::MAX };
        let [before, after] = values.map(|value| {
            let scale = 10f64.powf(4.0 - value.abs().max(1e-30).log10().floor()).min(floor);
            (value * scale).round() / scale + 0.0
        });
        let is_like = |row: &&mut Change| {
            (&*row.quantity, row.before, row.after, row.hardware) == (quantity, before, after, self.hardware)
        };
        match self.rows.iter_mut().find(is_like) {
            _ if before == after => {}
            Some(row) => {
                row.part += &format!(", {name}");
                row.names.push(name.into());
            }
            None => self.rows.push(Change {
                names: Vec::from_iter((name != "robot").then(|| name.into())),
                ..Change::new(name, quantity, unit, [before, after], self.hardware)
            }),
        }
    }

    fn add_vector(&mut self, name: &str, quantity: &str, values_m: [DVec3; 2]) {
        for (axis, direction) in DIRECTIONS.into_iter().enumerate() {
            self.add(name, &format!("{quantity}, {direction}"), "mm", values_m.map(|value_m| 1e3 * value_m[axis]));
        }
    }

    fn add_drive(&mut self, joints: [&Joint; 2], is_listed: impl Fn(Parameter) -> bool) {
        for (index, parameter) in DRIVE.into_iter().enumerate().filter(|(_, parameter)| is_listed(*parameter)) {
            let values = joints.map(|joint| *drive_mut(&mut joint.clone())[index]);
            self.add(&joints[0].name, &parameter.to_string().replace('_', " "), DRIVE_UNITS[index], values);
        }
    }

    /// Every difference in hardware between two robots of a space. Vectors are in the trunk's axes in the stance.
    fn add_hardware(&mut self, space: &DesignSpace, robots: [&Robot; 2]) {
        self.add_vector("robot", "IMU", robots.map(|robot| robot.imu_position_m));
        for (index, rest) in space.bodies.iter().enumerate() {
            let (bodies, name) = (robots.map(|robot| &robot.bodies[index]), &*space.robot.bodies[index].name);
            self.add(name, "mass", "kg", bodies.map(|body| body.inertial.mass_kg));
            self.add_vector(name, "centre of mass", bodies.map(|body| rest.trunk_from_body * body.inertial.com_m));
            let turn = DMat3::from_quat(rest.trunk_from_body);
            let inertias = bodies.map(|body| turn * body.inertial.inertia_kgm2 * turn.transpose());
            for (axis, about) in ["roll", "pitch", "yaw"].into_iter().enumerate() {
                self.add(
                    name,
                    &format!("{about} inertia"),
                    "g·m²",
                    inertias.map(|inertia| 1e3 * inertia.col(axis)[axis]),
                );
            }
            let Some(joints) = index.checked_sub(1).map(|joint| robots.map(|robot| &robot.joints[joint])) else {
                continue;
            };
            let (name, trunk_from_parent) = (&*joints[0].name, space.bodies[rest.parent].trunk_from_body);
            self.add_vector(name, "position", bodies.map(|body| trunk_from_parent * body.parent_from_body.position_m));
            let [before, after] = [0, 1].map(|at| bodies[at].parent_from_body.rotation * joints[at].axis);
            self.add(name, "axis tilt", "°", [0.0, before.cross(after).length().asin().to_degrees()]);
            for (side, quantity) in ["lower limit", "upper limit"].into_iter().enumerate() {
                self.add(name, quantity, "°", joints.map(|joint| joint.range_rad[side].to_degrees()));
            }
            self.add_drive(joints, |parameter| !parameter.is_control());
        }
        for (index, rest) in space.feet.iter().enumerate() {
            let (feet, trunk_from_body) =
                (robots.map(|robot| &robot.feet[index]), space.bodies[rest.body].trunk_from_body);
            self.add_vector(
                &feet[0].name,
                "position",
                feet.map(|foot| trunk_from_body * foot.shapes[0].owner_from_shape.position_m),
            );
            for (axis, quantity) in DVec3::AXES.into_iter().zip(["length", "width", "height"]) {
                self.add(
                    &feet[0].name,
                    quantity,
                    "mm",
                    feet.map(|foot| 1e3 * foot_side_m(foot, trunk_from_body, axis)),
                );
            }
        }
    }

    /// `start` is the original under the controller that the design started from. A servo's damping, and armature that
    /// only kept its gains stable, are that controller's.
    fn add_controller(&mut self, original: &Robot, start: &Robot, robot: &Robot) {
        self.add("robot", "action scale", "rad", [original, robot].map(|it| it.action_scale_rad));
        self.add("robot", "gait clock period", "×", [original, robot].map(|it| it.clock_scale));
        for ((original, start), joint) in original.joints.iter().zip(&start.joints).zip(&robot.joints) {
            self.add(
                &joint.name,
                "stance angle",
                "°",
                [original, joint].map(|it| it.actuator.nominal_rad.to_degrees()),
            );
            self.add_drive([original, joint], Parameter::is_control);
            self.add_drive([original, start], |parameter| !parameter.is_control());
        }
    }
}

/// One row for each variable and each motor that differs from the original's.
fn parts(draft: &Draft) -> Vec<Change> {
    let space = &draft.space;
    let resized = space.variables().filter(|(index, it)| !it.parameter.is_control() && draft.design[*index] != 0.0);
    let resized = resized.map(|(index, variable)| {
        let values =
            [variable.value, variable.value_at(draft.design[index])].map(|value| (value * 1e3).round() / 1e3 + 0.0);
        Change {
            names: variable.changes.clone(),
            ..Change::new(&variable.part, variable.quantity, variable.unit, values, true)
        }
    });
    let swapped = space.motor_sets.iter().filter_map(|set| {
        let motors = [&space.robot.joints[set.bodies[0] - 1].motor, &space.constraints.motors[set.fitted?]];
        let part = format!("{} motors", set.name.replace('_', " "));
        Some(Change {
            names: set.bodies.iter().map(|body| space.robot.joints[body - 1].name.to_string()).collect(),
            motors: Some(motors.map(ToString::to_string)),
            ..Change::new(&part, "peak torque", "N·m", motors.map(|motor| motor.peak_torque_nm), true)
        })
    });
    swapped.chain(resized).collect()
}

/// What differs between the original and a draft: parts, then any other hardware, then the controller. What only
/// follows from a part, such as a longer link's mass, has no row.
pub(crate) fn list(original: &Robot, draft: &Draft) -> Vec<Change> {
    let (robot, parts_alone) = (draft.robot(), draft.within(draft.space.parts_only()).robot());
    let mut hardware = Ledger { rows: Vec::new(), hardware: true };
    hardware.add_hardware(&draft.space, [&parts_alone, &robot]);
    let mut controller = Ledger { rows: Vec::new(), hardware: false };
    controller.add_controller(original, &draft.space.robot, &robot);
    controller
        .rows
        .iter_mut()
        .filter(|row| row.names.len() == robot.joints.len())
        .for_each(|row| row.part = "all joints".into());
    controller.rows.sort_by(|left, right| left.quantity.cmp(&right.quantity));
    [parts(draft), hardware.rows, controller.rows].concat()
}
