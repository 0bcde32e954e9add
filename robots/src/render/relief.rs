//! Uneven ground, as triangles around what is shown.

use glam::{Affine3A, DVec2, DVec3, Vec3A};

use super::mesh::Mesh;
use super::scene::Scene;
use crate::Pose;
use crate::ground::{Block, Ground};

const PLANE_SRGB: [f32; 3] = [0.865, 0.885, 0.915];
/// Boxes take these in turn by their height, so that neighbours stand apart even where no side shows.
const BLOCK_SRGB: [[f32; 3]; 3] = [[0.87, 0.83, 0.75], [0.8, 0.76, 0.68], [0.92, 0.89, 0.83]];
/// Faces are cut into tiles no larger than this share of the reach, since a triangle that passes the camera is dropped.
const TILE_SHARE: f64 = 0.08;

/// The part of a scene that is ground.
pub(super) struct Relief {
    pub ground: Ground,
    /// Its points and triangles follow those of the robots.
    pub first_point: usize,
    pub first_triangle: usize,
    /// Those before this one are the plane's.
    pub first_of_blocks: usize,
}

/// What lies within `reach_m` of a point, of a rectangle that is the z = 0 of a frame.
fn face(world_from_face: Pose, half_size_m: DVec2, centre_m: DVec3, reach_m: f64) -> Mesh {
    let centre_m = world_from_face.inverse().point(centre_m).truncate();
    let (low_m, high_m) = ((centre_m - reach_m).max(-half_size_m), (centre_m + reach_m).min(half_size_m));
    let tiles = ((high_m - low_m) / (TILE_SHARE * reach_m)).ceil().as_uvec2();
    let mut mesh = Mesh::default();
    if tiles.min_element() == 0 {
        return mesh;
    }
    for (y, x) in (0..=tiles.y).flat_map(|y| (0..=tiles.x).map(move |x| (y, x))) {
        let point_m = low_m + (high_m - low_m) * DVec2::new(x.into(), y.into()) / tiles.as_dvec2();
        let (here, above) = (mesh.points_m.len() as u32, mesh.points_m.len() as u32 + tiles.x + 1);
        mesh.points_m.push(world_from_face.point(point_m.extend(0.0)).as_vec3a());
        mesh.normals.push((world_from_face.rotation * DVec3::Z).as_vec3a());
        if x < tiles.x && y < tiles.y {
            mesh.triangles.extend([[here, here + 1, above + 1], [here, above + 1, above]]);
        }
    }
    mesh
}

fn faces(block: &Block) -> impl Iterator<Item = (Pose, DVec2)> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|outward| {
        let rotation = glam::DQuat::from_rotation_arc(DVec3::Z, outward);
        let half_size_m = (rotation.inverse() * block.half_size_m).abs().truncate();
        (block.world_from_block * Pose { position_m: outward * block.half_size_m, rotation }, half_size_m)
    })
}

impl Scene {
    /// Puts uneven ground under what the scene holds, as far as a camera sees it. It comes before any arrow.
    pub fn add_ground(&mut self, ground: &Ground, camera: &super::Camera) {
        if ground.is_flat() {
            return;
        }
        let (centre_m, reach_m) = (camera.target_w_m.as_dvec3(), f64::from(camera.reach_m()));
        let (first_point, first_triangle) = (self.mesh.points_m.len(), self.mesh.triangles.len());
        self.add(&face(ground.world_from_plane(), DVec2::INFINITY, centre_m, reach_m), Affine3A::IDENTITY, PLANE_SRGB);
        let (first_of_blocks, blocks) = (self.mesh.triangles.len(), ground.blocks_within(centre_m.truncate(), reach_m));
        let height_mm = |block: &Block| (1e3 * block.bounds_m()[1].z).round() as i64;
        let mut heights_mm: Vec<i64> = ground.blocks.iter().map(height_mm).collect();
        heights_mm.sort_unstable();
        heights_mm.dedup();
        let eye_m = super::camera::Lens::new(camera, [1, 1]).eye_m;
        for block in &blocks {
            let srgb = BLOCK_SRGB[heights_mm.partition_point(|&lower| lower < height_mm(block)) % BLOCK_SRGB.len()];
            let faces_eye = |(pose, _): &(Pose, DVec2)| pose.inverse().point(Vec3A::as_dvec3(eye_m)).z > 0.0;
            for (pose, half_size_m) in faces(block).filter(faces_eye) {
                self.add(&face(pose, half_size_m, centre_m, reach_m), Affine3A::IDENTITY, srgb);
            }
        }
        let ground = Ground { blocks, period_m: None, ..*ground };
        self.relief = Some(Relief { ground, first_point, first_triangle, first_of_blocks });
    }
}
