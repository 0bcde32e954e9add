//! Triangles with smooth normals, from a primitive or from a mesh file.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, IVec3, Vec3, Vec3A};

use crate::Geometry;

#[derive(Debug, Clone, Default)]
pub(super) struct Mesh {
    pub points_m: Vec<Vec3A>,
    pub normals: Vec<Vec3A>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A primitive with its edges rounded, so that they catch the light.
    pub fn primitive(geometry: Geometry) -> Self {
        match geometry {
            Geometry::Sphere { radius_m } => Self::swept(Vec3A::ZERO, 0.0, radius_m as f32, [5, 5]),
            Geometry::Capsule { radius_m, half_length_m } => {
                Self::swept(Vec3A::Z * half_length_m as f32, 0.0, radius_m as f32, [5, 4])
            }
            Geometry::Cylinder { radius_m, half_length_m } => {
                let edge_m = (0.2 * radius_m).min(0.5 * half_length_m);
                let core_m = Vec3A::Z * (half_length_m - edge_m) as f32;
                Self::swept(core_m, (radius_m - edge_m) as f32, edge_m as f32, [6, 2])
            }
            Geometry::Box { half_size_m } => {
                let edge_m = 0.5 * half_size_m.min_element();
                Self::swept((half_size_m - edge_m).as_vec3a(), 0.0, edge_m as f32, [3, 3])
            }
        }
    }

    /// A box with half sides `core_m`, grown by a disc in the xy plane and then by a ball.
    ///
    /// `around` and `up` are the facets in a quarter turn of longitude and of latitude.
    fn swept(core_m: Vec3A, disc_m: f32, ball_m: f32, [around, up]: [usize; 2]) -> Self {
        // A quarter repeats the angle at which the last one ended, from the next corner of the core.
        let quarters = |range: std::ops::Range<i32>, facets: usize| {
            range.flat_map(move |quarter| {
                let angle = move |along: f32| ((quarter as f32 + along) * FRAC_PI_2).sin_cos();
                (0..=facets).map(move |facet| (angle(facet as f32 / facets as f32), angle(0.5)))
            })
        };
        let mut mesh = Self::default();
        let columns = 4 * (around as u32 + 1);
        for ((sin_up, cos_up), (half, _)) in quarters(-1..1, up) {
            for ((sin, cos), (side, end)) in quarters(0..4, around) {
                let normal = Vec3A::new(cos * cos_up, sin * cos_up, sin_up);
                let corner_m = core_m * Vec3A::new(end, side, half).signum();
                mesh.points_m.push(corner_m + Vec3A::new(cos, sin, 0.0) * disc_m + normal * ball_m);
                mesh.normals.push(normal);
            }
        }
        let last_ring = mesh.points_m.len() as u32 - columns;
        for column in 0..columns {
            let next = (column + 1) % columns;
            mesh.push([0, next, column]);
            mesh.push([last_ring, last_ring + column, last_ring + next]);
            for ring in (0..last_ring).step_by(columns as usize) {
                mesh.push([ring + column, ring + next, ring + columns + next]);
                mesh.push([ring + column, ring + columns + next, ring + columns + column]);
            }
        }
        mesh
    }

    /// Adds a triangle unless two of its corners meet.
    fn push(&mut self, triangle: [u32; 3]) {
        let [a, b, c] = triangle.map(|corner| self.points_m[corner as usize]);
        if [a - b, b - c, c - a].iter().all(|edge| edge.length_squared() > 1e-13) {
            self.triangles.push(triangle);
        }
    }

    /// A file's triangles, with all corners in one cell of a grid merged: makers' meshes are far finer than a pixel.
    pub fn simplified(triangles: impl Iterator<Item = [Vec3; 3]>, cell_m: f32) -> Self {
        #[derive(Default)]
        struct Cell {
            point_sum_m: Vec3A,
            count: f32,
            normal_sum: Vec3A,
        }
        let mut cells: HashMap<IVec3, Cell> = HashMap::new();
        let mut vertex_of: HashMap<(IVec3, usize, bool), u32> = HashMap::new();
        let mut mesh = Self::default();
        for corners in triangles.filter(|corners| corners.iter().all(|corner| corner.is_finite())) {
            let normal = Vec3A::from((corners[1] - corners[0]).cross(corners[2] - corners[0]));
            let keys = corners.map(|corner| (corner / cell_m).floor().as_ivec3());
            for (key, corner) in keys.into_iter().zip(corners) {
                let cell = cells.entry(key).or_default();
                cell.point_sum_m += Vec3A::from(corner);
                cell.count += 1.0;
                cell.normal_sum += normal;
            }
            if keys[0] != keys[1] && keys[1] != keys[2] && keys[2] != keys[0] {
                // A cell has a vertex for each way that its faces look, which keeps creases sharp.
                let facing = normal.abs().max_position();
                mesh.triangles.push(keys.map(|key| {
                    let vertex = *vertex_of.entry((key, facing, normal[facing] > 0.0)).or_insert_with(|| {
                        mesh.normals.push(Vec3A::ZERO);
                        mesh.normals.len() as u32 - 1
                    });
                    mesh.normals[vertex as usize] += normal;
                    vertex
                }));
            }
        }
        mesh.points_m.resize(mesh.normals.len(), Vec3A::ZERO);
        for ((key, ..), vertex) in vertex_of {
            let (cell, normal) = (&cells[&key], &mut mesh.normals[vertex as usize]);
            let (own, smooth) = (normal.normalize_or(Vec3A::Z), cell.normal_sum.normalize_or_zero());
            *normal = if own.dot(smooth) > 0.93 { smooth } else { own };
            mesh.points_m[vertex as usize] = cell.point_sum_m / cell.count;
        }
        mesh
    }

    /// Adds another mesh, moved and perhaps stretched.
    pub fn append(&mut self, other: &Self, transform: Affine3A) {
        let first = self.points_m.len() as u32;
        let for_normals = transform.matrix3.inverse().transpose();
        self.points_m.extend(other.points_m.iter().map(|&point| transform.transform_point3a(point)));
        self.normals.extend(other.normals.iter().map(|&normal| for_normals * normal));
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    }
}

/// The lowest and highest corner of the box around some points.
pub(super) fn bounds(points: impl IntoIterator<Item = Vec3A>) -> [Vec3A; 2] {
    points.into_iter().fold([Vec3A::MAX, Vec3A::MIN], |[low, high], point| [low.min(point), high.max(point)])
}
