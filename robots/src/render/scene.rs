//! Posed robots and markers above the ground.

use glam::{Affine3A, Vec2, Vec3A};

use super::camera::{Camera, HALF_VIEW, Lens};
use super::mesh::{Mesh, bounds};
use super::relief::Relief;

/// Everything in one picture, in the world's frame. Without a relief, the ground is the plane z = 0.
pub struct Scene {
    pub(super) mesh: Mesh,
    /// The linear colour of each triangle.
    pub(super) colours: Vec<Vec3A>,
    /// Triangles from this one on are markers, which keep their colour in any light.
    pub(super) first_marker: usize,
    /// The size of what is shown, which sets the ground's tiles and the softness of shadows.
    pub(super) size_m: f32,
    pub(super) relief: Option<Relief>,
}

impl Scene {
    pub(super) fn new(size_m: f32) -> Self {
        Self { mesh: Mesh::default(), colours: Vec::new(), first_marker: usize::MAX, size_m, relief: None }
    }

    pub(super) fn add(&mut self, mesh: &Mesh, world_from_mesh: Affine3A, srgb: [f32; 3]) {
        self.mesh.append(mesh, world_from_mesh);
        self.colours.resize(self.mesh.triangles.len(), Vec3A::from(srgb).powf(2.0));
    }

    /// Lays an arrow on the ground. One on a higher `layer` covers one on a lower.
    pub fn add_arrow(&mut self, from_w_m: Vec2, to_w_m: Vec2, layer: u8, srgb: [f32; 3]) {
        let (along, length_m) = (to_w_m - from_w_m).normalize_and_length();
        let width_m = (0.03 * self.size_m / f32::from(layer + 1)).min(length_m / 5.0);
        let neck_m = length_m - 4.0 * width_m;
        let outline =
            [(0.0, -1.0), (neck_m, -1.0), (neck_m, 1.0), (0.0, 1.0), (neck_m, -2.4), (length_m, 0.0), (neck_m, 2.4)];
        let height_m = 1e-3 * self.size_m * f32::from(layer + 1);
        let point = |(ahead_m, aside): (f32, f32)| {
            let point_m = from_w_m + along * ahead_m + along.perp() * aside * width_m;
            let ground_m = |it: &Relief| it.ground.height_at_m(point_m.as_dvec2(), 0.5 * f64::from(length_m)) as f32;
            point_m.extend(height_m + self.relief.as_ref().map_or(0.0, ground_m))
        };
        let arrow = Mesh {
            points_m: outline.map(|corner| point(corner).into()).to_vec(),
            normals: vec![Vec3A::Z; outline.len()],
            triangles: vec![[0, 1, 2], [0, 2, 3], [4, 5, 6]],
        };
        self.first_marker = self.first_marker.min(self.mesh.triangles.len());
        self.add(&arrow, Affine3A::IDENTITY, srgb);
    }

    /// The nearest camera on the usual bearing that shows everything, in a picture `aspect` times as wide as high.
    pub fn framing(&self, aspect: f32) -> Camera {
        let [low_m, high_m] = bounds(self.mesh.points_m.iter().copied());
        let target_w_m = low_m.midpoint(high_m).with_z(0.5 * high_m.z).into();
        let (azimuth_rad, elevation_rad) = (Camera::AZIMUTH_RAD, Camera::ELEVATION_RAD);
        let at_target = Camera { target_w_m, distance_m: 0.0, azimuth_rad, elevation_rad };
        let lens = Lens::new(&at_target, [1, 1]);
        let distance_to_fit_m = |&point_m: &Vec3A| {
            let offset_m = point_m - lens.eye_m;
            let off_axis_m = offset_m.dot(lens.up).abs().max(offset_m.dot(lens.right).abs() / aspect);
            off_axis_m / (0.77 * HALF_VIEW) - offset_m.dot(lens.forward)
        };
        Camera { distance_m: self.mesh.points_m.iter().map(distance_to_fit_m).fold(self.size_m, f32::max), ..at_target }
    }
}
