//! How a redesign stretches what is drawn.
//!
//! A design moves joints and resizes feet but does not remodel meshes. Each body is drawn under the linear map
//! that best takes its joints and feet to their new places, so that limbs stay joined.

use glam::{DAffine3, DMat3, DVec3};

use crate::{Foot, Pose, Robot};

/// The places, in a body's frame, of the joints and feet that it carries.
pub(super) fn anchors_m(robot: &Robot, body: usize) -> Vec<DVec3> {
    let children = robot.bodies.iter().filter(|child| child.parent == Some(body));
    let feet = robot.feet.iter().filter(|foot| foot.body == body).map(|foot| FootBox::of(foot).centre_m);
    children.map(|child| child.parent_from_body.position_m).chain(feet).collect()
}

/// For each body, the map from the original's frame to the redesign's.
pub(super) fn stretches(original: &Robot, redesign: &Robot, size_m: f64) -> Vec<DAffine3> {
    let span_m = |robot: &Robot| robot.bodies.iter().map(|body| body.parent_from_body.position_m.length()).sum::<f64>();
    let growth = if span_m(original) > 0.0 { span_m(redesign) / span_m(original) } else { 1.0 };
    // Directions in which a body has no reach, or very little, just grow with the whole robot.
    let stiffness_m2 = (0.06 * size_m).powi(2);
    let outer = |left: DVec3, right: DVec3| DMat3::from_cols(left * right.x, left * right.y, left * right.z);
    let stretch = |body: usize| {
        let (mut moved, mut spread) = (DMat3::IDENTITY * growth * stiffness_m2, DMat3::IDENTITY * stiffness_m2);
        for (from_m, to_m) in anchors_m(original, body).into_iter().zip(anchors_m(redesign, body)) {
            moved += outer(to_m, from_m);
            spread += outer(from_m, from_m);
        }
        DAffine3::from_mat3(moved * spread.inverse())
    };
    (0..original.bodies.len()).map(stretch).collect()
}

/// The box around a foot's shapes, in its body's axes.
#[derive(PartialEq)]
pub(super) struct FootBox {
    pub centre_m: DVec3,
    pub half_size_m: DVec3,
}

impl FootBox {
    pub fn of(foot: &Foot) -> Self {
        let reach_m =
            |axis| foot.shapes.iter().map(|shape| shape.extent_m(Pose::IDENTITY, axis)).fold(f64::MIN, f64::max);
        let corner_m = |sign: f64| sign * DVec3::from(DVec3::AXES.map(|axis| reach_m(sign * axis)));
        let (low_m, high_m) = (corner_m(-1.0), corner_m(1.0));
        Self { centre_m: low_m.midpoint(high_m), half_size_m: (high_m - low_m) / 2.0 }
    }

    /// The map that takes this box to another.
    pub fn onto(&self, other: &Self) -> DAffine3 {
        let scale = other.half_size_m / self.half_size_m;
        DAffine3::from_translation(other.centre_m - scale * self.centre_m) * DAffine3::from_scale(scale)
    }
}
