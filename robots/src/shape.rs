//! The primitive solids that feet and links are made of.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Pose;

/// A solid centred on its own origin. Capsules and cylinders lie along z.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Geometry {
    Sphere { radius_m: f64 },
    Box { half_size_m: DVec3 },
    Capsule { radius_m: f64, half_length_m: f64 },
    Cylinder { radius_m: f64, half_length_m: f64 },
}

impl Geometry {
    /// How far the solid reaches from its centre along a unit direction of its own frame.
    pub fn reach_m(&self, direction: DVec3) -> f64 {
        match *self {
            Self::Sphere { radius_m } => radius_m,
            Self::Box { half_size_m } => half_size_m.dot(direction.abs()),
            Self::Capsule { radius_m, half_length_m } => radius_m + half_length_m * direction.z.abs(),
            Self::Cylinder { radius_m, half_length_m } => {
                radius_m * direction.truncate().length() + half_length_m * direction.z.abs()
            }
        }
    }
}

/// A solid placed in the frame of the body or link that owns it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// Where the solid sits.
    pub owner_from_shape: Pose,
    /// The solid.
    pub geometry: Geometry,
}

impl Shape {
    /// The largest coordinate of the solid along a unit world direction.
    pub fn extent_m(&self, world_from_owner: Pose, direction_w: DVec3) -> f64 {
        let world_from_shape = world_from_owner * self.owner_from_shape;
        let direction = world_from_shape.rotation.inverse() * direction_w;
        world_from_shape.position_m.dot(direction_w) + self.geometry.reach_m(direction)
    }
}
