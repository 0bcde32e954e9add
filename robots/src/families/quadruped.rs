//! Quadrupeds with legs under the body: hip roll, hip pitch and knee. Legs hang straight at zero. Some have no hip
//! roll, and some carry an arm.

use glam::{DVec3, dvec3};

use super::choices::Choices;
use super::parts::Paint::{Accent, Metal, Motor, Rubber, Shell};
use super::parts::Part;
use super::sketch::{Link, Motors, Sketch};

pub(super) fn sketch(mass_kg: f64, choices: &mut Choices) -> Sketch {
    let thigh_m = 0.215 * (mass_kg / 15.0).powf(0.3) * choices.vary(1.0, [0.72, 1.3]);
    let leg = Leg {
        thigh_m,
        shank_m: thigh_m * choices.vary(1.0, [0.88, 1.3]),
        offset_m: thigh_m * choices.vary(0.42, [0.28, 0.52]),
        foot_radius_m: thigh_m * choices.vary(0.105, [0.085, 0.125]),
        weight: choices.vary(1.0, [0.45, 1.5]),
        shank_weight: choices.vary(1.1, [0.8, 2.2]),
        knee_strength: choices.vary(1.3, [0.85, 1.45]),
        motors: Motors::new(mass_kg, thigh_m, choices),
        rolls: !choices.unusual(0.15),
    };
    let hip_m = thigh_m * dvec3(choices.vary(0.95, [0.75, 1.45]), choices.vary(0.25, [0.22, 0.4]), 0.0);
    // 1 bends a knee backwards, as on a dog's foreleg.
    let [front, rear] = choices.pick(&[[1.0, 1.0], [1.0, -1.0], [1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]]);
    let mut sketch = Sketch::new(trunk(hip_m, thigh_m, choices));
    let stations = [("front_", leg.chain(hip_m, front)), ("rear_", leg.chain(hip_m.with_x(-hip_m.x), rear))];
    sketch.add_leg_pairs(&stations, choices);
    if choices.unusual(0.12) {
        let base_m = dvec3(hip_m.x * choices.vary(0.5, [0.0, 0.7]), 0.0, 0.45 * thigh_m);
        arm(base_m, thigh_m, leg.motors, choices)
            .into_iter()
            .fold(Sketch::TRUNK, |parent, link| sketch.add(parent, link));
    }
    sketch
}

/// An arm on the back, folded at zero.
fn arm(base_m: DVec3, unit_m: f64, motors: Motors, choices: &mut Choices) -> Vec<Link> {
    let (length_m, weight) = (unit_m * choices.vary(1.1, [0.8, 1.4]), choices.vary(1.5, [0.8, 2.5]));
    let (elbow_m, hand_m) = (length_m * dvec3(-0.8, 0.0, 0.6), length_m * dvec3(1.0, 0.0, 0.1));
    let link = |name, position_m, axis, end_m: Option<DVec3>| {
        let motor = Part::motor(DVec3::ZERO, axis, 0.14 * unit_m, 0.12 * unit_m, weight);
        let tube = end_m.map(|end_m| Part::rod(Shell, DVec3::ZERO, end_m, 0.08 * unit_m).weighing(weight).colliding());
        Link::hinged(name, position_m, motors.hinge(axis, [-1.5, 1.5], 0.5), motor).with(tube)
    };
    vec![
        link("arm_turret", base_m, DVec3::Z, None),
        link("arm_shoulder", DVec3::Z * 0.25 * unit_m, DVec3::Y, Some(elbow_m)),
        link("arm_elbow", elbow_m, DVec3::Y, Some(hand_m)),
        link("arm_wrist", hand_m, DVec3::X, None),
    ]
}

fn trunk(hip_m: DVec3, unit_m: f64, choices: &mut Choices) -> Vec<Part> {
    let half_m = dvec3(hip_m.x - 0.27 * unit_m, hip_m.y + 0.24 * unit_m, unit_m * choices.vary(0.27, [0.23, 0.34]));
    let deck_m = dvec3(hip_m.x + 0.2 * unit_m, hip_m.y + 0.13 * unit_m, 0.085 * unit_m);
    let head_m = dvec3(hip_m.x + 0.3 * unit_m, 0.0, 0.12 * unit_m);
    let head_half_m = dvec3(0.17 * unit_m, hip_m.y + 0.03 * unit_m, 0.19 * unit_m);
    let battery_m = dvec3(choices.vary(-0.03, [-0.2, 0.1]) * hip_m.x, 0.0, -0.25 * half_m.z);
    let mut parts = vec![
        Part::block(Shell, DVec3::ZERO, half_m).weighing(30.0).colliding(),
        Part::block(Motor, battery_m, half_m * dvec3(0.55, 1.04, 0.45)).weighing(10.0),
        Part::block(Accent, DVec3::Z * (half_m.z - 0.01 * unit_m), deck_m).weighing(4.0),
        Part::block(Motor, DVec3::ZERO, dvec3(hip_m.x + 0.16 * unit_m, hip_m.y, 0.7 * half_m.z)).weighing(3.0),
        Part::block(Shell, head_m, head_half_m).weighing(1.0),
        Part::block(Rubber, head_m + DVec3::X * 0.1 * unit_m, head_half_m * dvec3(0.5, 0.82, 0.55)),
    ];
    for side in [-0.42, 0.42] {
        let eye_m = head_m + dvec3(0.18 * unit_m, side * head_half_m.y, 0.0);
        parts.push(Part::drum(Accent, eye_m, DVec3::X, 0.045 * unit_m, 0.015 * unit_m));
    }
    parts
}

struct Leg {
    thigh_m: f64,
    shank_m: f64,
    /// From the roll axis out to the plane of the leg.
    offset_m: f64,
    foot_radius_m: f64,
    weight: f64,
    shank_weight: f64,
    knee_strength: f64,
    motors: Motors,
    /// Whether the hip has a roll joint.
    rolls: bool,
}

impl Leg {
    fn chain(&self, hip_m: DVec3, bend: f64) -> Vec<Link> {
        let Self { thigh_m: unit_m, motors, weight, .. } = *self;
        let (knee_m, foot_m) = (DVec3::NEG_Z * self.thigh_m, DVec3::NEG_Z * self.shank_m);
        let roll = motors.hinge(DVec3::X, [-0.8, 0.8], 0.8);
        let pitch = motors.hinge(DVec3::Y * bend, [-1.0, 2.6], 0.8);
        let knee = motors.hinge(DVec3::Y * bend, [-2.65, -0.35], self.knee_strength);
        let inner_motor = Part::drum(Metal, DVec3::Y * 0.06 * unit_m, DVec3::Y, 0.205 * unit_m, 0.11 * unit_m);
        let knee_motor_m = DVec3::NEG_Y * 0.07 * unit_m;
        let mut chain = vec![
            Link::hinged("hip", hip_m, roll, [inner_motor.weighing(4.5 * weight).colliding()]).with([Part::rod(
                Motor,
                DVec3::ZERO,
                DVec3::Y * self.offset_m,
                0.13 * unit_m,
            )]),
            Link::hinged("thigh", DVec3::Y * self.offset_m, pitch, [])
                .with(Part::motor(knee_motor_m, DVec3::Y, 0.215 * unit_m, 0.15 * unit_m, 5.6 * weight))
                .with([
                    Part::beam(Shell, DVec3::ZERO, knee_m, 0.1 * unit_m, 0.068 * unit_m).weighing(1.6).colliding(),
                    Part::beam(Shell, DVec3::ZERO, 0.6 * knee_m, 0.14 * unit_m, 0.074 * unit_m),
                ]),
            Link::hinged("shank", knee_m, knee, Part::motor(DVec3::ZERO, DVec3::Y, 0.11 * unit_m, 0.078 * unit_m, 0.2))
                .with([
                    Part::beam(Motor, DVec3::ZERO, 0.45 * foot_m, 0.068 * unit_m, 0.05 * unit_m),
                    Part::rod(Motor, DVec3::ZERO, foot_m, 0.046 * unit_m).weighing(self.shank_weight),
                ]),
            Link::fixed(
                "foot",
                foot_m,
                [Part::ball(Rubber, DVec3::ZERO, self.foot_radius_m).weighing(0.3).colliding()],
            ),
        ];
        chain[0].hinge = self.rolls.then_some(roll);
        chain
    }
}
