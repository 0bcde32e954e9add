//! Humanoids: a biped's legs under a torso, with or without a waist joint, and arms that hang bent at zero.

use glam::{DQuat, DVec3, dvec3};

use super::biped::Legs;
use super::choices::Choices;
use super::parts::Paint::{Accent, Metal, Motor, Rubber, Shell};
use super::parts::Part;
use super::sketch::{Link, Side, Sketch};

pub(super) fn sketch(mass_kg: f64, choices: &mut Choices) -> Sketch {
    let legs = Legs::new(mass_kg, 0.32 * (mass_kg / 35.0).powf(0.32), choices);
    let unit_m = legs.thigh_m;
    let pelvis = Part::block(Motor, DVec3::Z * 0.04 * unit_m, dvec3(0.2 * unit_m, legs.hip_m, 0.16 * unit_m));
    let mut sketch = Sketch::new([pelvis.weighing(11.0).colliding()]);

    let height_m = unit_m * choices.vary(1.0, [0.85, 1.2]);
    let shoulder_m = dvec3(0.0, legs.hip_m + unit_m * choices.vary(0.22, [0.2, 0.28]), height_m - 0.14 * unit_m);
    let mut torso = Link::fixed("torso", DVec3::Z * 0.2 * unit_m, torso(shoulder_m, height_m, unit_m, choices));
    torso.hinge = choices.pick(&[true, true, false]).then(|| legs.motors.hinge(DVec3::Z, [-1.2, 1.2], 0.7));
    let (leg, arm) = ([("", legs.on_soles(choices))], arm(&legs, shoulder_m, choices));

    let legs_first = choices.pick(&[true, true, false]);
    if legs_first {
        sketch.add_leg_pairs(&leg, choices);
    }
    let torso = sketch.add(Sketch::TRUNK, torso);
    sketch.add(torso, head(height_m, unit_m));
    for side in Side::both(choices) {
        sketch.add_limb(torso, "", side, &arm);
    }
    if !legs_first {
        sketch.add_leg_pairs(&leg, choices);
    }
    sketch
}

fn torso(shoulder_m: DVec3, height_m: f64, unit_m: f64, choices: &mut Choices) -> [Part; 5] {
    let half_m = dvec3(0.24 * unit_m, shoulder_m.y - 0.15 * unit_m, 0.33 * height_m);
    let chest_m = DVec3::Z * (height_m - half_m.z);
    let battery_m = chest_m.with_x(-0.2 * unit_m);
    [
        Part::rod(Metal, DVec3::ZERO, chest_m, 0.15 * unit_m).weighing(3.0),
        Part::block(Motor, DVec3::Z * 0.3 * height_m, half_m * dvec3(0.78, 0.68, 0.55)),
        Part::block(Shell, chest_m, half_m).weighing(choices.vary(20.0, [12.0, 45.0])).colliding(),
        Part::block(Motor, battery_m, half_m * dvec3(0.55, 0.68, 0.75)).weighing(3.0),
        Part::block(Accent, chest_m + half_m * dvec3(0.8, 0.0, 0.25), half_m * dvec3(0.28, 0.62, 0.36)),
    ]
}

fn head(torso_height_m: f64, unit_m: f64) -> Link {
    let centre_m = unit_m * dvec3(0.02, 0.0, 0.3);
    let parts = [
        Part::rod(Motor, DVec3::ZERO, centre_m, 0.08 * unit_m),
        Part::block(Shell, centre_m, unit_m * dvec3(0.2, 0.185, 0.21)).weighing(2.5).colliding(),
        Part::block(Rubber, centre_m + unit_m * dvec3(0.13, 0.0, 0.02), unit_m * dvec3(0.09, 0.15, 0.095)),
        Part::block(Accent, centre_m + unit_m * dvec3(0.21, 0.0, 0.02), unit_m * dvec3(0.015, 0.09, 0.016)),
        Part::drum(Accent, centre_m, DVec3::Y, 0.085 * unit_m, 0.205 * unit_m),
    ];
    Link::fixed("head", DVec3::Z * torso_height_m, parts)
}

fn arm(legs: &Legs, shoulder_m: DVec3, choices: &mut Choices) -> Vec<Link> {
    let (unit_m, motors) = (legs.thigh_m, legs.motors);
    let (length_m, weight) = (unit_m * choices.vary(0.72, [0.6, 0.85]), choices.vary(1.0, [0.5, 2.0]));
    let motor = |axis, size: f64| Part::motor(DVec3::ZERO, axis, size * unit_m, size * unit_m, 10.0 * size * weight);
    let limb = |end_m: DVec3, size: f64| {
        Part::beam(Shell, 0.12 * end_m, 0.9 * end_m, size * unit_m, size * unit_m).weighing(weight).colliding()
    };
    let pitch = motors.hinge(DVec3::Y, [-2.4, 2.4], 0.28);
    let roll = motors.hinge(DVec3::X, [-0.4, 2.2], 0.28);
    let mut chain = vec![
        Link::hinged("shoulder_pitch", shoulder_m - DVec3::Y * 0.08 * unit_m, pitch, motor(DVec3::Y, 0.125)),
        Link::hinged("shoulder_roll", DVec3::Y * 0.16 * unit_m, roll, motor(DVec3::X, 0.12)),
    ];
    let mut elbow_m = DVec3::NEG_Z * length_m;
    if choices.pick(&[false, true]) {
        let yaw = motors.hinge(DVec3::Z, [-1.5, 1.5], 0.18);
        chain.push(Link::hinged("shoulder_yaw", 0.25 * elbow_m, yaw, motor(DVec3::Z, 0.085)));
        elbow_m *= 0.75;
    }
    chain.last_mut().expect("a shoulder has motors").parts.push(limb(elbow_m, 0.1));
    let hand_m = DQuat::from_rotation_y(choices.vary(-0.9, [-1.5, -0.3])) * DVec3::NEG_Z * 0.95 * length_m;
    let hand = Part::ball(Motor, hand_m, 0.105 * unit_m).weighing(0.5 * weight).colliding();
    let elbow = motors.hinge(DVec3::Y, [-1.2, 1.0], 0.2);
    chain.push(Link::hinged("elbow", elbow_m, elbow, motor(DVec3::Y, 0.1)).with([limb(hand_m, 0.08), hand]));
    chain
}
