//! A scene's own ground: its plane and its boxes.

use glam::{DQuat, DVec3};

use super::compiler::Compiler;
use super::defaults::Styled;
use super::geoms::{frame_and_size, kind_of};
use super::model::Model;
use crate::ground::Block;
use crate::{Pose, RobotError};

/// A steeper plane is a wall.
const LEAST_UPWARD: f64 = 0.2;

/// Takes the geoms that are fixed to the world and collide, each with the frame that it is written in.
pub fn read(geoms: &[(Pose, Styled)], compiler: &Compiler, model: &mut Model) -> Result<(), RobotError> {
    let (ground, mut has_plane, mut left_out) = (&mut model.tree.ground, false, Vec::new());
    for (world_from_frame, geom) in geoms {
        let (kind, (pose, half_size_m)) = (kind_of(geom)?, frame_and_size(geom, compiler)?);
        let pose = *world_from_frame * pose;
        let up = pose.rotation * DVec3::Z;
        if kind == "plane" && !has_plane && up.z > LEAST_UPWARD {
            has_plane = true;
            ground.gradient = -up.truncate() / up.z;
            ground.height_m = pose.position_m.dot(up) / up.z;
        } else if kind == "box" && half_size_m.min_element() > 0.0 && geom.text("mesh").is_none() {
            ground.blocks.push(Block { world_from_block: pose, half_size_m });
        } else {
            left_out.push(geom.element.name().map_or(kind.to_owned(), |name| format!("{name} ({kind})")));
        }
    }
    if !has_plane {
        ground.height_m = ground.blocks.iter().map(|block| block.bounds_m()[0].z).reduce(f64::min).unwrap_or(0.0);
    }
    if !ground.is_level() {
        model.note("only `simulate` and `eval` use a scene's own ground", "other commands use the task's terrain");
    }
    left_out.iter().for_each(|name| model.note(crate::ground::LEFT_OUT, name));
    Ok(())
}

/// Puts the start where the file has the robot. A robot that leans with the plane is stood upright, since its stance is
/// read as on level ground.
pub fn place_start(model: &mut Model) {
    let (ground, Some(root)) = (&mut model.tree.ground, &mut model.tree.world_from_root) else { return };
    if ground.is_level() {
        return;
    }
    ground.start_m = root.position_m.truncate();
    let levelled = ground.world_from_plane().rotation.inverse() * root.rotation;
    let uprightness = |rotation: DQuat| (rotation.inverse() * DVec3::Z).abs().max_element();
    if uprightness(levelled) > uprightness(root.rotation) {
        root.rotation = levelled;
    }
}
