//! A tiled floor that fades into the backdrop. Colours here are sRGB.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::camera::{Camera, Lens};
use super::shadow::Shadows;

pub(super) const BACKDROP: Vec3A = Vec3A::new(0.76, 0.8, 0.855);
const FLOOR: Vec3A = Vec3A::new(0.865, 0.885, 0.915);
const GROUT: Vec3A = Vec3A::new(0.72, 0.76, 0.82);
/// The share of each channel that the deepest shadow takes away.
const SHADE: Vec3A = Vec3A::new(0.68, 0.64, 0.56);

pub(super) struct Ground<'a> {
    lens: &'a Lens,
    shadows: &'a Shadows,
    centre_m: Vec2,
    /// Beyond this the floor is not seen.
    reach_m: f32,
    tile_m: f32,
}

impl<'a> Ground<'a> {
    pub fn new(lens: &'a Lens, shadows: &'a Shadows, camera: &Camera, size_m: f32) -> Self {
        let tile_m = [0.05, 0.1, 0.25, 0.5].into_iter().find(|tile_m| *tile_m > 0.2 * size_m).unwrap_or(1.0);
        Self { lens, shadows, centre_m: camera.target_w_m.xy(), reach_m: camera.reach_m(), tile_m }
    }

    /// The colour of uneven ground where a ray meets it, `depth_m` away. Only the plane is `tiled`.
    pub fn shade(&self, srgb: Vec3A, normal: Vec3A, ray: Vec3A, depth_m: f32, tiled: bool) -> Vec3A {
        let point_m = self.lens.eye_m + ray * depth_m;
        let across_pixel_m =
            |way: Vec3A| (way - ray * way.dot(normal) / ray.dot(normal)).xy().abs() * depth_m / self.lens.focal_px;
        let pixels_per_tile = self.tile_m / (across_pixel_m(self.lens.right) + across_pixel_m(self.lens.up));
        let line = if tiled { grout(point_m.xy() / self.tile_m, pixels_per_tile) } else { 0.0 };
        let lit = srgb.lerp(GROUT, line) * (0.68 + 0.33 * normal.dot(self.shadows.sun));
        let nearness = (1.0 - point_m.xy().distance_squared(self.centre_m) / self.reach_m.powi(2)).max(0.0);
        BACKDROP.lerp(lit, nearness * nearness * nearness) * (1.0 - SHADE * self.shadows.on_relief(point_m))
    }

    /// Fills one row of pixels.
    pub fn paint(&self, row: usize, pixels: &mut [Vec3A]) {
        // The camera does not roll, so a row of pixels meets the ground at one depth, in even steps.
        let hit = |y_px: f32| {
            let ray = self.lens.ray(0.5, y_px);
            let depth_m = -self.lens.eye_m.z / ray.z;
            ((self.lens.eye_m + ray * depth_m).xy(), depth_m)
        };
        let (start_m, depth_m) = hit(row as f32 + 0.5);
        pixels.fill(BACKDROP);
        if !depth_m.is_finite() || depth_m <= 0.0 {
            return;
        }
        let step_m = self.lens.right.xy() * depth_m / self.lens.focal_px;
        let down_m = (hit(row as f32 + 1.5).0 - start_m).reject_from(step_m);
        let tiles_per_m = self.tile_m.recip();
        let pixels_per_tile = self.tile_m / (step_m.abs() + down_m.abs());
        let per_reach_m2 = self.reach_m.powi(-2);
        for (column, pixel) in pixels.iter_mut().enumerate() {
            let point_m = start_m + step_m * column as f32;
            let nearness = 1.0 - point_m.distance_squared(self.centre_m) * per_reach_m2;
            if nearness > 0.0 {
                let line = grout(point_m * tiles_per_m, pixels_per_tile);
                let floor = BACKDROP.lerp(FLOOR.lerp(GROUT, line), nearness * nearness * nearness);
                *pixel = floor * (1.0 - SHADE * self.shadows.on_ground(point_m));
            }
        }
    }
}

/// How much of a line between tiles a pixel shows, at a point that is measured in tiles.
fn grout(tiles: Vec2, pixels_per_tile: Vec2) -> f32 {
    let tiles = tiles.abs();
    let to_line_px = (tiles - (tiles + 0.5).as_ivec2().as_vec2()).abs() * pixels_per_tile;
    ((1.0 - to_line_px).max(Vec2::ZERO) * (0.025 * pixels_per_tile).min(Vec2::ONE)).max_element()
}
