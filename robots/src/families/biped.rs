//! Bipeds on flat or ball feet, and the legs that humanoids share with them. Legs hang straight at zero.

use glam::{DVec3, dvec3};

use super::choices::Choices;
use super::parts::Paint::{Accent, Metal, Motor, Rubber, Shell};
use super::parts::Part;
use super::sketch::{Link, Motors, Sketch};

/// One hip motor: its name, axis, range and strength.
type HipMotor = (&'static str, DVec3, [f64; 2], f64);
const ROLL: HipMotor = ("hip_roll", DVec3::X, [-0.45, 0.8], 0.9);
const PITCH: HipMotor = ("hip_pitch", DVec3::Y, [-1.8, 1.3], 1.0);
const YAW: HipMotor = ("hip_yaw", DVec3::Z, [-0.7, 0.7], 0.6);

pub(super) fn sketch(mass_kg: f64, choices: &mut Choices) -> Sketch {
    let legs = Legs::new(mass_kg, 0.24 * (mass_kg / 20.0).cbrt(), choices);
    let mut sketch = Sketch::new(legs.pod(choices));
    sketch.add_leg_pairs(&[("", legs.on_soles(choices))], choices);
    sketch
}

pub(super) fn sketch_on_points(mass_kg: f64, choices: &mut Choices) -> Sketch {
    let legs = Legs::new(mass_kg, 0.25 * (mass_kg / 12.0).powf(0.3), choices);
    let mut sketch = Sketch::new(legs.pod(choices));
    sketch.add_leg_pairs(&[("", legs.on_points(choices))], choices);
    sketch
}

pub(super) struct Legs {
    pub thigh_m: f64,
    /// From the centre line to a hip.
    pub hip_m: f64,
    pub motors: Motors,
    shank_m: f64,
    weight: f64,
}

impl Legs {
    pub fn new(mass_kg: f64, typical_thigh_m: f64, choices: &mut Choices) -> Self {
        let thigh_m = typical_thigh_m * choices.vary(1.0, [0.7, 1.2]);
        Self {
            thigh_m,
            hip_m: thigh_m * choices.vary(0.36, [0.29, 0.55]),
            motors: Motors::new(mass_kg, thigh_m, choices),
            shank_m: thigh_m * choices.vary(1.0, [0.85, 1.2]),
            weight: choices.vary(1.0, [0.55, 1.4]),
        }
    }

    /// The trunk of a robot that is little more than legs.
    fn pod(&self, choices: &mut Choices) -> Vec<Part> {
        let unit_m = self.thigh_m;
        let half_m = unit_m * dvec3(choices.vary(0.42, [0.33, 0.5]), 0.0, choices.vary(0.36, [0.28, 0.55]));
        let half_m = half_m.with_y(self.hip_m + 0.1 * unit_m);
        let centre_m = dvec3(unit_m * choices.vary(0.0, [-0.04, 0.04]), 0.0, half_m.z);
        let visor_m = centre_m + half_m * dvec3(0.8, 0.0, 0.25);
        let mut parts = vec![
            Part::block(Shell, centre_m, half_m).weighing(42.0).colliding(),
            Part::block(Motor, DVec3::ZERO, dvec3(0.22 * unit_m, self.hip_m, 0.16 * unit_m)).weighing(6.0),
            Part::block(Accent, centre_m + DVec3::Z * half_m.z, (0.62 * half_m).with_z(0.05 * unit_m)),
            Part::block(Rubber, visor_m, (half_m * dvec3(0.25, 0.75, 0.0)).with_z(0.13 * unit_m)),
        ];
        for side in [-0.35, 0.35] {
            let eye_m = visor_m + half_m * dvec3(0.25, side, 0.0);
            parts.push(Part::drum(Accent, eye_m, DVec3::X, 0.055 * unit_m, 0.015 * unit_m));
        }
        parts
    }

    /// The hip's motors one under another, the last of which carries the thigh, and then the shank.
    fn down_to_shank(&self, hip: &[HipMotor], bend: f64, slimness: f64) -> Vec<Link> {
        let unit_m = self.thigh_m;
        let mut chain = Vec::new();
        let mut position_m = dvec3(0.0, self.hip_m, -0.1 * unit_m);
        for &(name, axis, range_rad, strength) in hip {
            let hinge = self.motors.hinge(if axis == DVec3::Y { axis * bend } else { axis }, range_rad, strength);
            let [housing, hub] = Part::motor(DVec3::ZERO, axis, 0.16 * unit_m, 0.165 * unit_m, 3.6 * self.weight);
            chain.push(Link::hinged(name, position_m, hinge, [housing, hub]));
            position_m = DVec3::NEG_Z * 0.17 * unit_m;
        }
        // The thigh is measured from the pitch axis, wherever that is in the stack.
        let below_pitch = hip.iter().rev().take_while(|motor| motor.1 != DVec3::Y).count();
        let knee_m = DVec3::NEG_Z * self.thigh_m - position_m * below_pitch as f64;
        let (ankle_m, bulk_m) = (DVec3::NEG_Z * self.shank_m, slimness * unit_m);
        let thigh = Part::beam(Shell, 0.08 * knee_m, 0.93 * knee_m, 0.155 * bulk_m, 0.14 * bulk_m);
        chain.last_mut().expect("a hip has motors").parts.push(thigh.weighing(5.5 * self.weight).colliding());
        let knee = self.motors.hinge(DVec3::Y * bend, [0.0, 2.3], 1.4);
        let heft = self.weight * slimness.powi(3);
        let knee_motor = Part::motor(DVec3::ZERO, DVec3::Y, 0.15 * bulk_m, 0.145 * bulk_m, 2.0 * heft);
        chain.push(Link::hinged("knee", knee_m, knee, knee_motor).with([
            Part::beam(Shell, 0.1 * ankle_m, 0.68 * ankle_m, 0.125 * bulk_m, 0.115 * bulk_m).weighing(2.4 * heft),
            Part::rod(Metal, DVec3::ZERO, ankle_m, 0.065 * bulk_m).weighing(0.6),
        ]));
        chain
    }

    fn on_points(&self, choices: &mut Choices) -> Vec<Link> {
        let mut chain = self.down_to_shank(&[ROLL, PITCH], choices.pick(&[-1.0, -1.0, 1.0]), 0.65);
        let foot = Part::ball(Rubber, DVec3::ZERO, self.thigh_m * choices.vary(0.1, [0.085, 0.125]));
        chain.push(Link::fixed("foot", DVec3::NEG_Z * self.shank_m, [foot.weighing(0.4).colliding()]));
        chain
    }

    pub fn on_soles(&self, choices: &mut Choices) -> Vec<Link> {
        let unit_m = self.thigh_m;
        let hip = choices.pick(&[[PITCH, ROLL, YAW], [YAW, ROLL, PITCH], [ROLL, YAW, PITCH]]);
        // A few bend their knees as birds do.
        let bend = if choices.unusual(0.15) { -1.0 } else { 1.0 };
        let mut chain = self.down_to_shank(&hip, bend, 1.0);
        let pitch = self.motors.hinge(DVec3::Y * bend, [-1.0, 0.7], choices.vary(0.6, [0.25, 0.8]));
        let ankle = Part::motor(DVec3::ZERO, DVec3::Y, 0.085 * unit_m, 0.095 * unit_m, 0.5);
        chain.push(Link::hinged("ankle_pitch", DVec3::NEG_Z * self.shank_m, pitch, ankle));
        if choices.pick(&[true, true, true, false]) {
            let roll = self.motors.hinge(DVec3::X, [-0.4, 0.4], 0.35);
            let axle = Part::drum(Metal, DVec3::ZERO, DVec3::X, 0.05 * unit_m, 0.13 * unit_m).weighing(0.3);
            chain.push(Link::hinged("ankle_roll", DVec3::NEG_Z * 0.03 * unit_m, roll, [axle]));
        }
        let half_m = unit_m * dvec3(choices.vary(0.37, [0.26, 0.55]), choices.vary(0.15, [0.06, 0.24]), 0.03);
        let sole = Part::block(Rubber, DVec3::ZERO, half_m).weighing(0.9).colliding();
        let shoe = Part::block(Shell, DVec3::Z * 0.055 * unit_m, (0.92 * half_m).with_z(0.05 * unit_m)).weighing(0.5);
        let sole_m = dvec3(half_m.x * choices.vary(0.22, [0.1, 0.32]), 0.0, -0.15 * unit_m);
        chain.push(Link::fixed("foot", sole_m, [sole, shoe]));
        chain
    }
}
