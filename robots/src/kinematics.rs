//! Where a robot's parts are for given joint angles, and how they move.

use glam::{DQuat, DVec3};

use crate::tree::LinkJoint;
use crate::{Inertial, LinkTree, Pose, Robot};

/// Forward kinematics: each frame's pose in the root's, from its parent, which comes earlier, and its pose in that.
fn place(below_root: impl Iterator<Item = (Option<usize>, Pose)>) -> Vec<Pose> {
    let mut poses = Vec::with_capacity(below_root.size_hint().0 + 1);
    poses.push(Pose::IDENTITY);
    for (parent, parent_from_frame) in below_root {
        poses.push(poses[parent.unwrap_or(0)] * parent_from_frame);
    }
    poses
}

/// What turning one joint does to a point below it, per radian and in the trunk's frame.
#[derive(Debug, Clone, Copy)]
pub struct JacobianColumn {
    /// The joint.
    pub joint: usize,
    /// How the point moves.
    pub shift_m: DVec3,
    /// How its body turns, which is the joint's axis.
    pub turn: DVec3,
}

impl Robot {
    /// `trunk_from_body` for every body.
    pub fn poses(&self, angles_rad: &[f64]) -> Vec<Pose> {
        place(self.bodies[1..].iter().zip(&self.joints).zip(angles_rad).map(|((body, joint), &angle_rad)| {
            (body.parent, body.parent_from_body * Pose::turned(DQuat::from_axis_angle(joint.axis, angle_rad)))
        }))
    }

    /// `trunk_from_body` for every body, in the stance.
    pub fn stance(&self) -> Vec<Pose> {
        self.poses(&self.nominal_rad())
    }

    /// `body`, its parent, and so on to the trunk.
    pub fn ancestors(&self, body: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(body), |&body| self.bodies[body].parent)
    }

    /// The axis of the joint that turns `body`, in the trunk's frame.
    pub fn axis(&self, poses: &[Pose], body: usize) -> DVec3 {
        poses[body].rotation * self.joints[body - 1].axis
    }

    /// A column for each joint from `body` up to the trunk. `point_m` is on that body, and given in the trunk's frame.
    pub fn jacobian(&self, poses: &[Pose], body: usize, point_m: DVec3) -> impl Iterator<Item = JacobianColumn> {
        self.ancestors(body).filter(|&body| body != 0).map(move |body| {
            let turn = self.axis(poses, body);
            JacobianColumn { joint: body - 1, shift_m: turn.cross(point_m - poses[body].position_m), turn }
        })
    }

    /// Each body together with all that it carries, in the trunk's frame. The first is the whole robot.
    pub fn subtrees(&self, poses: &[Pose]) -> Vec<Inertial> {
        let mut sums: Vec<_> = self.bodies.iter().zip(poses).map(|(body, &pose)| body.inertial.moved(pose)).collect();
        for (index, body) in self.bodies.iter().enumerate().rev() {
            if let Some(parent) = body.parent {
                sums[parent] = Inertial::sum([sums[parent], sums[index]]);
            }
        }
        sums
    }

    /// Height of the trunk's origin when the lowest foot touches the ground in the stance.
    pub fn standing_height_m(&self) -> f64 {
        let poses = self.stance();
        let soles = self.feet.iter().flat_map(|foot| foot.shapes.iter().map(move |shape| (foot.body, shape)));
        soles.map(|(body, shape)| shape.extent_m(poses[body], DVec3::NEG_Z)).fold(f64::MIN, f64::max)
    }
}

impl LinkTree {
    /// `root_from_link` for every link. `amount` gives the angle, or the travel, of a link's joint.
    pub fn poses(&self, amount: impl Fn(usize, &LinkJoint) -> f64) -> Vec<Pose> {
        place(self.links.iter().enumerate().skip(1).map(|(index, link)| {
            let moved = link.joint.as_ref().map(|joint| joint.motion(amount(index, joint)));
            (link.parent, link.parent_from_link * moved.unwrap_or_default())
        }))
    }
}

impl LinkJoint {
    /// What the joint does to its link at an angle, or for a slide at a distance.
    pub fn motion(&self, amount: f64) -> Pose {
        let axis = self.axis.normalize_or_zero();
        if self.slides { Pose::at(axis * amount) } else { Pose::turned(DQuat::from_axis_angle(axis, amount)) }
    }
}
