//! The ground: a plane and boxes. The engine, exported scenes and pictures all read this one description.

mod patterns;
mod terrain;

use glam::{DMat3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Pose, Robot};
pub use patterns::PLOTS;
pub use terrain::{Obstacle, Surface, Terrain};

/// The most boxes that a ground may have.
pub const MAX_BLOCKS: usize = 20_000;
/// How the note begins that names the parts of a scene's ground which cannot be simulated.
pub const LEFT_OUT: &str = "only one plane and boxes can be ground, so the rest of the scene is left out";

/// A plane with boxes on it. The default is the plane z = 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ground {
    /// The plane's height at the origin.
    pub height_m: f64,
    /// How far it rises for each metre along x and y.
    pub gradient: DVec2,
    /// The boxes.
    pub blocks: Vec<Block>,
    /// If given, the boxes fill a square of this side about the origin, and repeat without end.
    pub period_m: Option<f64>,
    /// Where a robot starts.
    pub start_m: DVec2,
}

/// A box of the ground.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Its centre and axes.
    pub world_from_block: Pose,
    /// Half of its sides.
    pub half_size_m: DVec3,
}

impl Block {
    /// The same box, with the axis that points most nearly up as its z.
    pub fn upright(self) -> Self {
        let axes = DMat3::from_quat(self.world_from_block.rotation.normalize());
        let up = axes.row(2).abs().max_position();
        let [x, y] = [(up + 1) % 3, (up + 2) % 3];
        let sign = axes.col(up).z.signum();
        let rotation = DQuat::from_mat3(&DMat3::from_cols(axes.col(x), sign * axes.col(y), sign * axes.col(up)));
        let half_size_m = DVec3::new(self.half_size_m[x], self.half_size_m[y], self.half_size_m[up]);
        Self { world_from_block: Pose { rotation, ..self.world_from_block }, half_size_m }
    }

    /// The lowest and the highest corner of the box around it that has the world's axes.
    pub fn bounds_m(&self) -> [DVec3; 2] {
        let reach_m = DMat3::from_quat(self.world_from_block.rotation).abs() * self.half_size_m;
        [self.world_from_block.position_m - reach_m, self.world_from_block.position_m + reach_m]
    }

    /// The middle of the face that its z points out of.
    pub fn top_m(&self) -> DVec3 {
        self.world_from_block.point(DVec3::Z * self.half_size_m.z)
    }

    /// The height of its top face over a point, if that is at most `margin_m` beside the face.
    pub fn height_m(&self, point_m: DVec2, margin_m: f64) -> Option<f64> {
        let block = self.upright();
        let (top_m, up) = (block.top_m(), block.world_from_block.rotation * DVec3::Z);
        let height_m = top_m.z - up.truncate().dot(point_m - top_m.truncate()) / up.z;
        let on_face_m = block.world_from_block.inverse().point(point_m.extend(height_m));
        ((on_face_m.abs() - block.half_size_m).truncate().max_element() <= margin_m).then_some(height_m)
    }
}

impl Ground {
    /// Whether it is a level plane, at any height.
    pub fn is_level(&self) -> bool {
        self.blocks.is_empty() && self.gradient == DVec2::ZERO
    }

    /// Whether it is the plane z = 0.
    pub fn is_flat(&self) -> bool {
        self.is_level() && self.height_m == 0.0
    }

    /// The plane, as the z = 0 of a frame.
    pub fn world_from_plane(&self) -> Pose {
        let rotation = DQuat::from_rotation_arc(DVec3::Z, (-self.gradient).extend(1.0).normalize());
        Pose { position_m: DVec3::Z * self.height_m, rotation }
    }

    /// The boxes that reach into a square about a point, repeats included.
    pub fn blocks_within(&self, centre_m: DVec2, reach_m: f64) -> Vec<Block> {
        let (low_m, high_m) = (centre_m - reach_m, centre_m + reach_m);
        let tile = |point_m: DVec2| self.period_m.map_or(DVec2::ZERO, |it| (point_m / it).round()).as_i64vec2();
        let (first, last) = (tile(low_m) - 1, tile(high_m) + 1);
        let shifts_m = match self.period_m {
            Some(period_m) => (first.y..=last.y)
                .flat_map(|y| (first.x..=last.x).map(move |x| DVec3::new(x as f64, y as f64, 0.0) * period_m))
                .collect(),
            None => vec![DVec3::ZERO],
        };
        let mut found = Vec::new();
        for block in &self.blocks {
            let [low, high] = block.bounds_m();
            let reaches = |shift_m: &&DVec3| {
                (high + **shift_m).truncate().cmpge(low_m).all() && (low + **shift_m).truncate().cmple(high_m).all()
            };
            let moved = |&shift_m| Block { world_from_block: Pose::at(shift_m) * block.world_from_block, ..*block };
            found.extend(shifts_m.iter().filter(reaches).map(moved));
        }
        found
    }

    /// The height of the plane over a point, or of the highest box within `margin_m` of it.
    pub fn height_at_m(&self, point_m: DVec2, margin_m: f64) -> f64 {
        let blocks = self.blocks_within(point_m, margin_m);
        let tops_m = blocks.iter().filter_map(|block| block.height_m(point_m, margin_m));
        tops_m.fold(self.height_m + self.gradient.dot(point_m), f64::max)
    }

    /// Where the trunk is when the robot stands at a point in its stance, facing along x, with no foot in the ground.
    /// A robot with more than two feet leans with the plane.
    pub fn standing_pose(&self, robot: &Robot, point_m: DVec2) -> Pose {
        if self.is_flat() {
            return Pose::at(point_m.extend(robot.standing_height_m()));
        }
        let plane = self.world_from_plane();
        let rotation = if robot.feet.len() > 2 { plane.rotation } else { DQuat::IDENTITY };
        let (trunk, poses) = (Pose { position_m: point_m.extend(0.0), rotation }, robot.poses(&robot.nominal_rad()));
        let (normal, mut lift_m) = (plane.rotation * DVec3::Z, f64::MIN);
        for foot in &robot.feet {
            let body = trunk * poses[foot.body];
            for shape in &foot.shapes {
                let centre_m = (body * shape.owner_from_shape).position_m.truncate();
                let reach_m = (DVec2::new(shape.extent_m(body, DVec3::X), shape.extent_m(body, DVec3::Y)) - centre_m)
                    .max_element();
                let blocks = self.blocks_within(centre_m, reach_m);
                let tops_m = blocks.iter().filter_map(|block| block.height_m(centre_m, reach_m));
                let onto_plane_m = self.height_m + shape.extent_m(body, -normal) / normal.z;
                let depth_m = shape.extent_m(body, DVec3::NEG_Z);
                lift_m = tops_m.map(|top_m| top_m + depth_m).fold(lift_m.max(onto_plane_m), f64::max);
            }
        }
        Pose::at(DVec3::Z * lift_m) * trunk
    }
}
