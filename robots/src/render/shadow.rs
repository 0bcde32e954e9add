//! What keeps light from a point: the sun's shadow, and the dimming of the ground under a body.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::mesh::{Mesh, bounds};
use super::raster::spans;
use super::scene::Scene;

/// A square of values laid over the ground, with an empty border.
struct Map {
    origin_m: Vec2,
    cells_per_m: f32,
    side: usize,
    values: Vec<f32>,
}

impl Map {
    /// The largest z of any triangle over each cell, or zero. The border is `margin` cells wide.
    fn highest(points: &[Vec3A], triangles: &[[u32; 3]], side: usize, margin: usize) -> Self {
        let [low, high] = bounds(points.iter().copied());
        let cells_per_m = (side - 2 * margin) as f32 / (high - low).xy().max_element();
        let origin_m = low.xy() - margin as f32 / cells_per_m;
        let (origin, scale) = (Vec3A::from(origin_m.extend(0.0)), Vec3A::splat(cells_per_m).with_z(1.0));
        let mut values = vec![0.0; side * side];
        for triangle in triangles {
            let corners = triangle.map(|corner| (points[corner as usize] - origin) * scale);
            spans(corners, 0..side, side, |row, columns, mut z, z_step| {
                for value in &mut values[row * side..][columns] {
                    *value = if z > *value { z } else { *value };
                    z += z_step;
                }
            });
        }
        Self { origin_m, cells_per_m, side, values }
    }

    /// The map at half the resolution, each cell the mean of `shade` over the four that it replaces.
    fn halved(&self, shade: impl Fn(f32) -> f32) -> Self {
        let row_pair = |rows: &[f32]| {
            let (upper, lower) = rows.split_at(self.side);
            let mean = |(a, b): (&[f32; 2], &[f32; 2])| (shade(a[0]) + shade(a[1]) + shade(b[0]) + shade(b[1])) / 4.0;
            upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(mean).collect::<Vec<_>>()
        };
        let values = self.values.chunks_exact(2 * self.side).flat_map(row_pair).collect();
        Self { origin_m: self.origin_m, cells_per_m: self.cells_per_m / 2.0, side: self.side / 2, values }
    }

    /// Spreads each value by up to `passes` cells each way.
    fn blurred(mut self, passes: usize) -> Self {
        let mut next = self.values.clone();
        for stride in [1, self.side].repeat(passes) {
            let neighbours = self.values.iter().zip(&self.values[stride..]).zip(&self.values[2 * stride..]);
            for (value, ((before, here), after)) in next[stride..].iter_mut().zip(neighbours) {
                *value = (before + here + after) * (1.0 / 3.0);
            }
            std::mem::swap(&mut self.values, &mut next);
        }
        self
    }

    /// Interpolates `read` of the cells around a point; zero outside the map.
    fn sample(&self, point_m: Vec2, read: impl Fn(f32) -> f32) -> f32 {
        let at = (point_m - self.origin_m) * self.cells_per_m - 0.5;
        if !(at.min_element() >= 0.0 && at.max_element() < (self.side - 1) as f32) {
            return 0.0;
        }
        let cell = at.as_uvec2();
        let (first, within) = (cell.y as usize * self.side + cell.x as usize, at - cell.as_vec2());
        let along = |at: usize| read(self.values[at]) * (1.0 - within.x) + read(self.values[at + 1]) * within.x;
        along(first) * (1.0 - within.y) + along(first + self.side) * within.y
    }
}

pub(super) struct Shadows {
    /// The unit vector towards the sun.
    pub sun: Vec3A,
    /// The height of the first thing that each ray of sunlight meets, at the place where it would reach the ground.
    blocker_heights: Map,
    cast: Map,
    overhang: Map,
    /// The height that the maps take for the ground's.
    floor_m: f32,
}

impl Shadows {
    /// Uneven ground casts no shadow, and takes those that would fall on a floor at the robots' lowest point.
    pub fn new(scene: &Scene, sun: Vec3A, side: usize) -> Self {
        let Some(relief) = &scene.relief else { return Self::on_floor(&scene.mesh, sun, scene.size_m, side) };
        let points_m = &scene.mesh.points_m[..relief.first_point];
        let floor_m = bounds(points_m.iter().copied())[0].z;
        let lowered = Mesh {
            points_m: points_m.iter().map(|point_m| point_m - Vec3A::Z * floor_m).collect(),
            triangles: scene.mesh.triangles[..relief.first_triangle].to_vec(),
            normals: Vec::new(),
        };
        Self { floor_m, ..Self::on_floor(&lowered, sun, scene.size_m, side) }
    }

    fn on_floor(mesh: &Mesh, sun: Vec3A, size_m: f32, side: usize) -> Self {
        let along_sun: Vec<_> = mesh.points_m.iter().map(|&point| cast(point, sun)).collect();
        let blocker_heights = Map::highest(&along_sun, &mesh.triangles, side, side / 32);
        // A body that is close to the ground dims it most, and a marker that lies on it casts nothing.
        let flat_m = 5e-3 * size_m;
        let closeness = |point: &Vec3A| point.with_z(1.0 / (1.0 + 5.0 * point.z.max(0.0) / size_m));
        let from_below: Vec<_> = mesh.points_m.iter().map(closeness).collect();
        let raised = |triangle: &[u32; 3]| mesh.points_m[triangle[0] as usize].z > flat_m;
        let bodies: Vec<_> = mesh.triangles.iter().copied().filter(raised).collect();
        Self {
            sun,
            cast: blocker_heights.halved(|height_m| f32::from(height_m > flat_m)).blurred(side / 128),
            overhang: Map::highest(&from_below, &bodies, 128, 24).halved(|closeness| closeness).blurred(9),
            blocker_heights,
            floor_m: 0.0,
        }
    }

    /// The share of the sun that reaches a surface.
    pub fn sunlight(&self, point_m: Vec3A, normal: Vec3A) -> f32 {
        // Stepping off the surface keeps it from shading itself.
        let cell_m = self.blocker_heights.cells_per_m.recip();
        let point_m = cast(point_m - Vec3A::Z * self.floor_m + normal * 2.5 * cell_m, self.sun);
        let blocked = |offset: Vec2| {
            let is_above = |height_m: f32| f32::from(height_m > point_m.z.max(0.0) + 1.5 * cell_m);
            self.blocker_heights.sample(point_m.xy() + offset * cell_m, is_above)
        };
        1.0 - (blocked(Vec2::new(0.9, 0.4)) + blocked(Vec2::new(-0.8, 0.6)) + blocked(Vec2::new(-0.1, -1.0))) / 3.0
    }

    /// How dark the ground is, from 0 to 1.
    pub fn on_ground(&self, point_m: Vec2) -> f32 {
        self.darkness(point_m, point_m)
    }

    /// The same at any height.
    pub fn on_relief(&self, point_m: Vec3A) -> f32 {
        self.darkness(cast(point_m - Vec3A::Z * self.floor_m, self.sun).xy(), point_m.xy())
    }

    fn darkness(&self, along_sun_m: Vec2, below_m: Vec2) -> f32 {
        0.45 * self.cast.sample(along_sun_m, |value| value) + 0.55 * self.overhang.sample(below_m, |value| value)
    }
}

/// Where a point's shadow falls, with the point's own height as z.
fn cast(point_m: Vec3A, sun: Vec3A) -> Vec3A {
    (point_m - sun * (point_m.z / sun.z)).with_z(point_m.z)
}
