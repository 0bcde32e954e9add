//! What a redesign changed: by component and parameter type, and in physical units.

use std::collections::BTreeMap;

use bodyshop_record::{Change, Group};
use bodyshop_robots::{Foot, Robot};
use glam::DVec3;

use crate::space::rest::{DRIVE, drive_mut, second_moment, trace};
use crate::{DesignSpace, Parameter, Part};

/// The most physical changes that are listed.
const CHANGES: usize = 60;

/// The part's twin, if changes are mirrored and it has one.
fn twin(space: &DesignSpace, part: Part) -> Option<Part> {
    let twin = match part {
        Part::Robot => None,
        Part::Body(body) => space.robot.bodies[body].mirror.map(Part::Body),
        Part::Foot(foot) => space.robot.feet[foot].mirror.map(Part::Foot),
    };
    twin.filter(|&twin| twin != part && space.constraints.mirrors())
}

/// The name of a part and its twin, or `None` for the second of the two.
fn component(space: &DesignSpace, part: Part, by_joint: bool) -> Option<String> {
    let name = |part| match part {
        Part::Robot => "robot",
        Part::Body(body) if by_joint => &space.robot.joints[body - 1].name,
        Part::Body(body) => &space.robot.bodies[body].name,
        Part::Foot(foot) => &*space.robot.feet[foot].name,
    };
    match twin(space, part) {
        Some(twin) => (part < twin).then(|| format!("{} / {}", name(part), name(twin))),
        None => Some(name(part).to_owned()),
    }
}

/// Each group, largest update first, with the design that has only that group's coordinates.
pub(crate) fn groups(space: &DesignSpace, design: &[f32], gradient: &[f32]) -> Vec<(Group, Vec<f32>)> {
    let mut members: BTreeMap<(Part, Parameter), Vec<usize>> = BTreeMap::new();
    for index in space.independent() {
        let coordinate = &space.coordinates()[index];
        let part = twin(space, coordinate.part).map_or(coordinate.part, |twin| twin.min(coordinate.part));
        members.entry((part, coordinate.parameter)).or_default().push(index);
    }
    let group = |((part, parameter), indices): ((Part, Parameter), Vec<usize>)| {
        let signed_rms = |values: &[f32]| {
            let values = indices.iter().map(|&index| values[index]);
            (values.clone().map(|value| value * value).sum::<f32>() / indices.len() as f32)
                .sqrt()
                .copysign(values.sum())
        };
        let group = Group {
            component: component(space, part, false)?,
            parameter: parameter.to_string(),
            control: parameter.is_control(),
            update: signed_rms(design),
            gradient: signed_rms(gradient),
            gain_alone: None,
        };
        Some((group, space.expand(space.independent().map(|at| if indices.contains(&at) { design[at] } else { 0.0 }))))
    };
    let mut groups: Vec<(Group, Vec<f32>)> = members.into_iter().filter_map(group).collect();
    groups.sort_by(|(left, _), (right, _)| right.update.abs().total_cmp(&left.update.abs()));
    groups
}

/// Changes with their size relative to what counts as a large change of their kind.
#[derive(Default)]
struct Ledger(Vec<(f64, Change)>);

impl Ledger {
    fn add(
        &mut self,
        component: &str,
        quantity: &str,
        control: bool,
        unit: &str,
        [before, after]: [f64; 2],
        large: f64,
    ) {
        let size = (after - before).abs() / large;
        if size > 1e-3 {
            let (component, quantity, unit) = (component.to_owned(), quantity.to_owned(), unit.to_owned());
            self.0.push((size, Change { component, quantity, control, unit, before, after }));
        }
    }
}

/// The side of a foot's bounding box along a trunk axis, in the original's stance.
fn foot_side_mm(space: &DesignSpace, foot: &Foot, axis: DVec3) -> f64 {
    let pose = bodyshop_robots::Pose::turned(space.bodies[foot.body].trunk_from_body);
    let reach_m = |direction| foot.shapes.iter().map(|shape| shape.extent_m(pose, direction)).fold(f64::MIN, f64::max);
    1e3 * (reach_m(axis) + reach_m(-axis))
}

/// The largest physical changes from the space's original to `redesign`.
pub(crate) fn changes(space: &DesignSpace, redesign: &Robot) -> Vec<Change> {
    let original = space.original();
    let both = |value: &dyn Fn(&Robot) -> f64| [value(&original), value(redesign)];
    let shift_mm = |point: &dyn Fn(&Robot) -> DVec3| [0.0, 1e3 * point(&original).distance(point(redesign))];
    let (length_mm, mass_kg) = (1e3 * original.task_size_m, original.mass_kg());
    let mut ledger = Ledger::default();
    ledger.add("robot", "mass", false, "kg", both(&Robot::mass_kg), 0.1 * mass_kg);
    ledger.add(
        "robot",
        "standing height",
        false,
        "mm",
        both(&|robot| 1e3 * robot.standing_height_m()),
        0.05 * length_mm,
    );
    ledger.add("robot", "IMU shift", false, "mm", shift_mm(&|robot| robot.imu_position_m), 0.2 * length_mm);
    ledger.add(
        "robot",
        "action scale",
        true,
        "rad",
        both(&|robot| robot.action_scale_rad),
        0.3 * original.action_scale_rad,
    );

    for body in 0..original.bodies.len() {
        let Some(link) = component(space, Part::Body(body), false) else { continue };
        let masses = both(&|robot| robot.bodies[body].inertial.mass_kg);
        ledger.add(&link, "mass", false, "kg", masses, 0.25 * masses[0] + 0.01 * mass_kg);
        ledger.add(
            &link,
            "centre of mass shift",
            false,
            "mm",
            shift_mm(&|robot| robot.bodies[body].inertial.com_m),
            0.06 * length_mm,
        );
        let inertias = both(&|robot| 2e3 / 3.0 * trace(second_moment(robot.bodies[body].inertial.inertia_kgm2)));
        ledger.add(&link, "mean inertia", false, "g·m²", inertias, inertias[0] + 1e-3);
        let Some(name) = component(space, Part::Body(body), body > 0).filter(|_| body > 0) else { continue };

        let joint = |robot: &Robot| robot.joints[body - 1].clone();
        let mount_mm = shift_mm(&|robot| robot.bodies[body].parent_from_body.position_m);
        ledger.add(&name, "position shift", false, "mm", mount_mm, 0.04 * length_mm);
        ledger.add(
            &name,
            "axis tilt",
            false,
            "°",
            [0.0, joint(&original).axis.angle_between(joint(redesign).axis).to_degrees()],
            8.0,
        );
        ledger.add(
            &name,
            "stance angle",
            true,
            "°",
            both(&|robot| joint(robot).actuator.nominal_rad.to_degrees()),
            6.0,
        );
        for (side, quantity) in ["lower limit", "upper limit"].into_iter().enumerate() {
            ledger.add(&name, quantity, false, "°", both(&|robot| joint(robot).range_rad[side].to_degrees()), 40.0);
        }
        let units = [
            ("N·m/rad", 0.0),
            ("N·m·s/rad", 0.0),
            ("N·m", 0.0),
            ("rad/s", 0.0),
            ("N·m·s/rad", 0.2),
            ("kg·m²", 2e-3),
            ("N·m/rad", 0.4),
            ("N·m", 1e-2),
        ];
        for (index, (parameter, (unit, floor))) in DRIVE.into_iter().zip(units).enumerate() {
            let values = both(&|robot| *drive_mut(&mut joint(robot))[index]);
            ledger.add(
                &name,
                &parameter.to_string().replace('_', " "),
                parameter.is_control(),
                unit,
                values,
                0.75 * values[0] + floor,
            );
        }
    }
    for foot in 0..original.feet.len() {
        let Some(name) = component(space, Part::Foot(foot), false) else { continue };
        for (axis, quantity) in ["foot length", "foot width", "foot height"].into_iter().enumerate() {
            if space.feet[foot].responds_to(axis) {
                let sides = both(&|robot| foot_side_mm(space, &robot.feet[foot], DVec3::AXES[axis]));
                ledger.add(&name, quantity, false, "mm", sides, 0.75 * sides[0]);
            }
        }
    }
    ledger.0.sort_by(|left, right| right.0.total_cmp(&left.0));
    ledger.0.into_iter().take(CHANGES).map(|(_, change)| change).collect()
}
