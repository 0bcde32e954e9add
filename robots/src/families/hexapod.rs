//! Hexapods with sprawling legs: a swing about the vertical, a lift and a knee. They stand at zero.

use glam::{DQuat, DVec3, dvec3};

use super::choices::Choices;
use super::parts::Paint::{Accent, Metal, Motor, Rubber, Shell};
use super::parts::Part;
use super::sketch::{Link, Motors, Sketch};
use crate::Pose;

pub(super) fn sketch(mass_kg: f64, choices: &mut Choices) -> Sketch {
    let unit_m = 0.17 * (mass_kg / 12.0).cbrt() * choices.vary(1.0, [0.85, 1.18]);
    let corner_m = unit_m * dvec3(choices.vary(1.3, [1.1, 1.7]), choices.vary(0.62, [0.55, 0.8]), 0.0);
    let middle_m = DVec3::Y * corner_m.y * choices.vary(1.35, [1.0, 1.5]);
    let splay_rad = choices.vary(0.7, [0.35, 0.9]);
    let leg = leg(mass_kg, unit_m, choices);
    let mounted = |position_m: DVec3, splay_rad: f64| {
        let mut chain = leg.clone();
        let rotation = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2 - splay_rad);
        chain[0].parent_from_link = Pose { position_m, rotation };
        chain
    };
    let mut sketch = Sketch::new(trunk(corner_m, middle_m, unit_m));
    let stations = [
        ("front_", mounted(corner_m, splay_rad)),
        ("middle_", mounted(middle_m, 0.0)),
        ("rear_", mounted(corner_m.with_x(-corner_m.x), -splay_rad)),
    ];
    sketch.add_leg_pairs(&stations, choices);
    sketch
}

fn trunk(corner_m: DVec3, middle_m: DVec3, unit_m: f64) -> Vec<Part> {
    let half_m = dvec3(corner_m.x, corner_m.y - 0.08 * unit_m, 0.24 * unit_m);
    let head_m = dvec3(corner_m.x, 0.0, 0.1 * unit_m);
    let head_half_m = dvec3(0.26 * unit_m, 0.55 * half_m.y, 0.19 * unit_m);
    let mut parts = vec![
        Part::block(Shell, DVec3::ZERO, half_m).weighing(30.0).colliding(),
        Part::block(Motor, DVec3::ZERO, dvec3(0.3 * unit_m, middle_m.y, 0.14 * unit_m)).weighing(4.0),
        Part::block(Accent, DVec3::Z * half_m.z, half_m * dvec3(0.78, 0.78, 0.45)).weighing(6.0),
        Part::drum(Motor, DVec3::Z * 1.6 * half_m.z, DVec3::Z, 0.24 * unit_m, 0.09 * unit_m).weighing(1.0),
        Part::block(Rubber, head_m, head_half_m),
    ];
    for side in [-0.45, 0.45] {
        let eye_m = head_m + dvec3(head_half_m.x, side * head_half_m.y, 0.0);
        parts.push(Part::drum(Accent, eye_m, DVec3::X, 0.07 * unit_m, 0.02 * unit_m));
    }
    parts
}

/// A leg that reaches out along x, with a femur `unit_m` long.
fn leg(mass_kg: f64, unit_m: f64, choices: &mut Choices) -> Vec<Link> {
    let motors = Motors::new(mass_kg, unit_m, choices);
    let weight = choices.vary(1.0, [0.6, 1.25]);
    let lift_m = DVec3::X * unit_m * choices.vary(0.44, [0.4, 0.6]);
    let knee_m = DQuat::from_rotation_y(choices.vary(-0.2, [-0.3, 0.3])) * DVec3::X * unit_m;
    let tibia_m = unit_m * choices.vary(1.55, [1.35, 1.9]);
    let foot_m = DQuat::from_rotation_y(choices.vary(-0.12, [-0.25, 0.05])) * DVec3::NEG_Z * tibia_m;
    let foot = Part::ball(Rubber, DVec3::ZERO, unit_m * choices.vary(0.11, [0.09, 0.14]));
    let swing = motors.hinge(DVec3::Z, [-0.8, 0.8], 0.7);
    let lift = motors.hinge(DVec3::Y, [-1.2, 1.2], 1.1);
    let knee = motors.hinge(DVec3::Y, [-1.1, 1.1], 0.9);
    let motor = |axis, radius: f64, weight| Part::motor(DVec3::ZERO, axis, radius * unit_m, 0.18 * unit_m, weight);
    vec![
        Link::hinged("coxa", DVec3::ZERO, swing, motor(DVec3::Z, 0.21, 2.4 * weight)).with([Part::beam(
            Metal,
            DVec3::ZERO,
            lift_m,
            0.12 * unit_m,
            0.11 * unit_m,
        )
        .weighing(0.5)]),
        Link::hinged("femur", lift_m, lift, motor(DVec3::Y, 0.2, 2.8 * weight)).with([Part::beam(
            Shell,
            DVec3::ZERO,
            knee_m,
            0.125 * unit_m,
            0.12 * unit_m,
        )
        .weighing(1.0)
        .colliding()]),
        Link::hinged("tibia", knee_m, knee, motor(DVec3::Y, 0.17, 1.4 * weight)).with([
            Part::beam(Shell, DVec3::ZERO, 0.55 * foot_m, 0.115 * unit_m, 0.09 * unit_m).weighing(0.5),
            Part::rod(Motor, DVec3::ZERO, foot_m, 0.058 * unit_m).weighing(0.5),
        ]),
        Link::fixed("foot", foot_m, [foot.weighing(0.2).colliding()]),
    ]
}
