//! Where a robot's parts are, for given joint angles.

use glam::{DQuat, DVec3};

use crate::{Pose, Robot};

impl Robot {
    /// `trunk_from_body` for every body.
    pub fn poses(&self, angles_rad: &[f64]) -> Vec<Pose> {
        let mut poses = vec![Pose::IDENTITY];
        for ((body, joint), &angle) in self.bodies[1..].iter().zip(&self.joints).zip(angles_rad) {
            let parent = poses[body.parent.unwrap_or(0)];
            poses.push(parent * body.parent_from_body * Pose::turned(DQuat::from_axis_angle(joint.axis, angle)));
        }
        poses
    }

    /// Height of the trunk's origin when the lowest foot touches the ground in the stance.
    pub fn standing_height_m(&self) -> f64 {
        let poses = self.poses(&self.nominal_rad());
        let soles = self.feet.iter().flat_map(|foot| foot.shapes.iter().map(move |shape| (foot.body, shape)));
        soles.map(|(body, shape)| shape.extent_m(poses[body], DVec3::NEG_Z)).fold(f64::MIN, f64::max)
    }
}
