//! The solids that built-in robots are made of. Each is drawn, and may also carry mass and collide.

use glam::{DQuat, DVec3};

use crate::{Geometry, Pose, Shape};

/// What a part is finished in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Paint {
    Shell,
    Accent,
    Motor,
    Metal,
    Rubber,
}

impl Paint {
    pub fn srgb(self) -> [f32; 3] {
        match self {
            Self::Shell => [0.88, 0.89, 0.91],
            Self::Accent => ACCENTS[0],
            Self::Motor => [0.2, 0.22, 0.26],
            Self::Metal => [0.5, 0.53, 0.58],
            Self::Rubber => [0.1, 0.1, 0.12],
        }
    }
}

/// The colours that a robot's accent may have.
pub(super) const ACCENTS: [[f32; 3]; 6] = [
    [0.96, 0.47, 0.12],
    [0.13, 0.47, 0.9],
    [0.05, 0.66, 0.58],
    [0.98, 0.73, 0.1],
    [0.86, 0.2, 0.22],
    [0.52, 0.36, 0.88],
];

/// One solid on a link.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub shape: Shape,
    pub paint: Paint,
    /// Mass relative to the robot's other parts; zero for trim.
    pub weight: f64,
    pub collides: bool,
}

impl Part {
    fn new(paint: Paint, position_m: DVec3, rotation: DQuat, geometry: Geometry) -> Self {
        let shape = Shape { owner_from_shape: Pose { position_m, rotation }, geometry };
        Self { shape, paint, weight: 0.0, collides: false }
    }

    pub fn block(paint: Paint, centre_m: DVec3, half_size_m: DVec3) -> Self {
        Self::new(paint, centre_m, DQuat::IDENTITY, Geometry::Box { half_size_m })
    }

    pub fn ball(paint: Paint, centre_m: DVec3, radius_m: f64) -> Self {
        Self::new(paint, centre_m, DQuat::IDENTITY, Geometry::Sphere { radius_m })
    }

    pub fn drum(paint: Paint, centre_m: DVec3, axis: DVec3, radius_m: f64, half_length_m: f64) -> Self {
        Self::new(paint, centre_m, along(axis), Geometry::Cylinder { radius_m, half_length_m })
    }

    /// A round bar between two points.
    pub fn rod(paint: Paint, from_m: DVec3, to_m: DVec3, radius_m: f64) -> Self {
        Self::drum(paint, from_m.midpoint(to_m), to_m - from_m, radius_m, from_m.distance(to_m) / 2.0)
    }

    /// A flat bar between two points with the same y, whose width lies along y.
    pub fn beam(paint: Paint, from_m: DVec3, to_m: DVec3, half_depth_m: f64, half_width_m: f64) -> Self {
        let half_size_m = DVec3::new(half_depth_m, half_width_m, from_m.distance(to_m) / 2.0);
        Self::new(paint, from_m.midpoint(to_m), along(to_m - from_m), Geometry::Box { half_size_m })
    }

    /// A motor housing that carries `weight`, and the hub that shows at both of its ends.
    pub fn motor(centre_m: DVec3, axis: DVec3, radius_m: f64, half_length_m: f64, weight: f64) -> [Self; 2] {
        [
            Self::drum(Paint::Motor, centre_m, axis, radius_m, half_length_m).weighing(weight),
            Self::drum(Paint::Accent, centre_m, axis, 0.58 * radius_m, half_length_m + 0.1 * radius_m),
        ]
    }

    pub fn weighing(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    pub fn colliding(self) -> Self {
        Self { collides: true, ..self }
    }
}

/// Turns z onto a line, by the shorter way: the solids are the same end for end.
fn along(line: DVec3) -> DQuat {
    DQuat::from_rotation_arc_colinear(DVec3::Z, line.normalize())
}
