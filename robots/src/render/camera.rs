//! An orbit camera that never rolls.

use glam::{Vec3, Vec3A};

/// Half the height of the view, per metre of depth. A long lens keeps proportions true.
pub(super) const HALF_VIEW: f32 = 0.25;

/// Looks at a point from a given bearing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target_w_m: Vec3,
    /// From the target to the eye.
    pub distance_m: f32,
    /// Where the eye is about the vertical; zero is on the x axis, in front of a robot.
    pub azimuth_rad: f32,
    /// How far the eye is above the horizon.
    pub elevation_rad: f32,
}

impl Camera {
    /// The bearing from which a robot shows its front and its right side.
    pub const AZIMUTH_RAD: f32 = -0.9;
    /// A little above eye level.
    pub const ELEVATION_RAD: f32 = 0.3;

    /// How far from the target the ground fades out.
    pub(super) fn reach_m(&self) -> f32 {
        1.5 * self.distance_m
    }
}

/// A camera fitted to a picture.
pub(super) struct Lens {
    pub eye_m: Vec3A,
    pub right: Vec3A,
    pub up: Vec3A,
    pub forward: Vec3A,
    pub focal_px: f32,
    centre_px: [f32; 2],
}

impl Lens {
    pub fn new(camera: &Camera, [width, height]: [usize; 2]) -> Self {
        let (sin_azimuth, cos_azimuth) = camera.azimuth_rad.sin_cos();
        let (sin_elevation, cos_elevation) = camera.elevation_rad.sin_cos();
        let forward = -Vec3A::new(cos_azimuth * cos_elevation, sin_azimuth * cos_elevation, sin_elevation);
        let right = Vec3A::new(-sin_azimuth, cos_azimuth, 0.0);
        Self {
            eye_m: Vec3A::from(camera.target_w_m) - forward * camera.distance_m,
            right,
            up: right.cross(forward),
            forward,
            focal_px: height as f32 / (2.0 * HALF_VIEW),
            centre_px: [width as f32 / 2.0, height as f32 / 2.0],
        }
    }

    /// Pixel column, pixel row and nearness, which is one over depth and so linear across a triangle.
    pub fn project(&self, point_m: Vec3A) -> Vec3A {
        let offset_m = point_m - self.eye_m;
        let nearness = offset_m.dot(self.forward).recip();
        let scale = self.focal_px * nearness;
        let [x, y] = self.centre_px;
        Vec3A::new(x + offset_m.dot(self.right) * scale, y - offset_m.dot(self.up) * scale, nearness)
    }

    /// The step from the eye through a pixel that gains one metre of depth.
    pub fn ray(&self, x_px: f32, y_px: f32) -> Vec3A {
        self.forward + (self.right * (x_px - self.centre_px[0]) - self.up * (y_px - self.centre_px[1])) / self.focal_px
    }
}
