//! Any mix of primitives and meshes as one cloud of balls, to measure and fit.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::{Geometry, Shape};

/// A corner or vertex, or the round end of a solid.
#[derive(Clone, Copy)]
pub(in crate::import) struct Ball {
    pub centre_m: DVec3,
    pub radius_m: f64,
    /// Which solid it is part of.
    pub solid: usize,
}

impl Ball {
    pub fn extent_m(&self, direction: DVec3) -> f64 {
        self.centre_m.dot(direction) + self.radius_m
    }

    /// How far it reaches from the origin.
    pub fn reach_m(&self) -> f64 {
        self.centre_m.length() + self.radius_m
    }
}

/// Balls whose hull is the shape's, or nearly so for a cylinder.
pub(in crate::import) fn balls(shape: &Shape, solid: usize) -> Vec<Ball> {
    let ends = |half_length_m: f64| [DVec3::Z, DVec3::NEG_Z].map(|end| end * half_length_m).to_vec();
    let (centres_m, radius_m) = match shape.geometry {
        Geometry::Sphere { radius_m } => (vec![DVec3::ZERO], radius_m),
        Geometry::Capsule { radius_m, half_length_m } => (ends(half_length_m), radius_m),
        Geometry::Cylinder { radius_m, half_length_m } if half_length_m > 2.0 * radius_m => {
            (ends(half_length_m - radius_m), radius_m)
        }
        Geometry::Cylinder { radius_m, half_length_m } => {
            let rim = (0..16).map(|step| glam::DVec2::from_angle(TAU * f64::from(step) / 16.0) * radius_m);
            (rim.flat_map(|point| [point.extend(half_length_m), point.extend(-half_length_m)]).collect(), 0.0)
        }
        Geometry::Box { half_size_m } => {
            let corner = |bits: u8| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            ((0..8).map(|bits| corner(bits) * half_size_m).collect(), 0.0)
        }
    };
    centres_m
        .into_iter()
        .map(|centre| Ball { centre_m: shape.owner_from_shape.point(centre), radius_m, solid })
        .collect()
}

/// How far the cloud reaches along a unit direction.
pub(in crate::import) fn extent_m(balls: &[Ball], direction: DVec3) -> f64 {
    balls.iter().map(|ball| ball.extent_m(direction)).fold(f64::MIN, f64::max)
}

/// The cloud's lowest and highest coordinate along a unit direction.
pub(in crate::import) fn interval_m(balls: &[Ball], direction: DVec3) -> [f64; 2] {
    [-extent_m(balls, -direction), extent_m(balls, direction)]
}

/// The balls that come within `depth_m` of the cloud's end along a unit direction.
pub(in crate::import) fn outermost(balls: &[Ball], direction: DVec3, depth_m: f64) -> Vec<Ball> {
    let end_m = extent_m(balls, direction);
    balls.iter().filter(|ball| ball.extent_m(direction) >= end_m - depth_m).copied().collect()
}
