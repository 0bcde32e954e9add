//! A built-in robot before it is written down: links, hinges and parts.
//!
//! Limbs are described once, for the left side, and mirrored for the right.

use glam::{DQuat, DVec3};

use super::choices::Choices;
use super::parts::Part;
use crate::{GRAVITY_MPS2, Pose};

#[derive(Clone, Copy)]
pub(super) struct Hinge {
    pub axis: DVec3,
    pub range_rad: [f64; 2],
    pub torque_nm: f64,
    pub speed_radps: f64,
}

impl Hinge {
    /// The same motion with the angle's sign reversed.
    pub fn reversed(self) -> Self {
        Self { axis: -self.axis, range_rad: [-self.range_rad[1], -self.range_rad[0]], ..self }
    }
}

/// Sizes a robot's motors by its weight and the length of its thigh.
#[derive(Clone, Copy)]
pub(super) struct Motors {
    torque_nm: f64,
    speed_radps: f64,
}

impl Motors {
    pub fn new(mass_kg: f64, thigh_m: f64, choices: &mut Choices) -> Self {
        // Hobby servos are geared down far, and most small robots have them.
        let servos = choices.unusual(if mass_kg < 5.0 { 0.6 } else { 0.15 });
        let slowing = if servos { choices.vary(0.25, [0.14, 0.45]) } else { 1.0 };
        Self {
            torque_nm: mass_kg * GRAVITY_MPS2 * thigh_m * choices.vary(1.0, [0.6, 1.9]),
            speed_radps: slowing * choices.vary(24.0, [13.0, 34.0]) * (0.2 / thigh_m).powf(0.4),
        }
    }

    /// A hinge whose torque is `strength` times the robot's weight on a lever as long as its thigh.
    pub fn hinge(self, axis: DVec3, range_rad: [f64; 2], strength: f64) -> Hinge {
        Hinge { axis, range_rad, torque_nm: strength * self.torque_nm, speed_radps: self.speed_radps }
    }
}

#[derive(Clone)]
pub(super) struct Link {
    pub name: String,
    pub parent: Option<usize>,
    pub parent_from_link: Pose,
    pub hinge: Option<Hinge>,
    pub parts: Vec<Part>,
}

impl Link {
    pub fn fixed(name: &str, position_m: DVec3, parts: impl IntoIterator<Item = Part>) -> Self {
        let parts = parts.into_iter().collect();
        Self { name: name.into(), parent: None, parent_from_link: Pose::at(position_m), hinge: None, parts }
    }

    pub fn hinged(name: &str, position_m: DVec3, hinge: Hinge, parts: impl IntoIterator<Item = Part>) -> Self {
        Self { hinge: Some(hinge), ..Self::fixed(name, position_m, parts) }
    }

    pub fn with(mut self, parts: impl IntoIterator<Item = Part>) -> Self {
        self.parts.extend(parts);
        self
    }

    fn mirror(&mut self) {
        // Axes of rotation, unlike points, keep their y under a reflection in y.
        let reflect = |pose: &mut Pose| {
            let DQuat { x, y, z, w } = pose.rotation;
            *pose =
                Pose { position_m: pose.position_m.with_y(-pose.position_m.y), rotation: glam::dquat(-x, y, -z, w) };
        };
        reflect(&mut self.parent_from_link);
        self.parts.iter_mut().for_each(|part| reflect(&mut part.shape.owner_from_shape));
        self.hinge.iter_mut().for_each(|hinge| hinge.axis *= DVec3::new(-1.0, 1.0, -1.0));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    /// Both sides, in the order that this robot's file lists them.
    pub fn both(choices: &mut Choices) -> [Self; 2] {
        choices.pick(&[[Self::Left, Self::Right], [Self::Right, Self::Left]])
    }
}

/// Links with the trunk first and every parent before its children.
pub(super) struct Sketch {
    pub links: Vec<Link>,
}

impl Sketch {
    pub const TRUNK: usize = 0;

    pub fn new(trunk: impl IntoIterator<Item = Part>) -> Self {
        Self { links: vec![Link::fixed("trunk", DVec3::ZERO, trunk)] }
    }

    /// Adds one link and returns its index.
    pub fn add(&mut self, parent: usize, link: Link) -> usize {
        self.links.push(Link { parent: Some(parent), ..link });
        self.links.len() - 1
    }

    /// Adds a chain of links, given for the left side, under names such as `front_right_thigh`.
    pub fn add_limb(&mut self, mut parent: usize, prefix: &str, side: Side, chain: &[Link]) {
        for mut link in chain.iter().cloned() {
            if side == Side::Right {
                link.mirror();
            }
            link.name = format!("{prefix}{}_{}", if side == Side::Left { "left" } else { "right" }, link.name);
            parent = self.add(parent, link);
        }
    }

    /// Adds left and right legs for each named station along the trunk, pair by pair or side by side.
    pub fn add_leg_pairs(&mut self, stations: &[(&str, Vec<Link>)], choices: &mut Choices) {
        let sides = Side::both(choices);
        let mut legs: Vec<_> = stations.iter().flat_map(|station| sides.map(|side| (side, station))).collect();
        if choices.pick(&[false, true, false]) {
            legs.sort_by_key(|(side, _)| *side != sides[0]);
        }
        for (side, (prefix, chain)) in legs {
            self.add_limb(Self::TRUNK, prefix, side, chain);
        }
    }
}
