//! Flat feet: which side is the sole, and the box that stands for it.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::cloud::{self, Ball};
use super::{Fit, Outline};
use crate::import::draft::{Draft, best};
use crate::import::limb::Limb;
use crate::{Geometry, Pose, Shape};

/// What lies within this share of the leg's length from the bottom is part of the sole.
const SOLE_DEPTH: f64 = 0.012;

/// `body_from_sole`: axes that are about level, pitched and rolled until z is normal to the foot's flat underside.
///
/// Rolls under `noise_rad` are taken for rounding in the model.
pub(in crate::import) fn axes(balls: &[Ball], body_from_level: DQuat, noise_rad: f64) -> DMat3 {
    let pitched = |axes: DMat3| {
        let edge = longest_underside(balls, axes.x_axis, axes.z_axis).filter(|edge| edge.x > 1e-6);
        axes * DMat3::from_rotation_y(edge.map_or(0.0, |edge| -edge.to_angle()))
    };
    let axes = pitched(DMat3::from_quat(body_from_level));
    // A foot that is narrow or round below rolls freely.
    let ([right_m, left_m], [heel_m, toe_m]) = [axes.y_axis, axes.x_axis].map(|it| cloud::interval_m(balls, it)).into();
    let least_m = f64::max(0.4 * (left_m - right_m), 0.1 * (toe_m - heel_m));
    let edge = longest_underside(balls, axes.y_axis, axes.z_axis).filter(|edge| edge.x > least_m);
    match edge.map(DVec2::to_angle).filter(|roll| (noise_rad..0.7).contains(&roll.abs())) {
        Some(roll_rad) => pitched(axes * DMat3::from_rotation_x(roll_rad)),
        None => axes,
    }
}

/// Of the edges of the outline from below, the one that reaches farthest `along`, as its run and rise.
fn longest_underside(balls: &[Ball], along: DVec3, up: DVec3) -> Option<DVec2> {
    let mut profile: Vec<_> = balls.iter().map(|it| DVec2::new(it.centre_m.dot(along), it.centre_m.dot(up))).collect();
    profile.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut underside: Vec<DVec2> = Vec::new();
    for point in profile {
        while matches!(underside[..], [.., a, b] if (b - a).perp_dot(point - a) <= 1e-6 * (point - a).length_squared())
        {
            underside.pop();
        }
        underside.push(point);
    }
    best(underside.windows(2).map(|pair| pair[1] - pair[0]), |edge| edge.x)
}

/// The middle of the patch that meets the ground.
pub(in crate::import) fn centre_m(balls: &[Ball], axes: DMat3, leg_m: f64) -> DVec3 {
    let [low, high] = footprint_m(balls, axes, leg_m);
    axes * low.midpoint(high).extend(-cloud::extent_m(balls, -axes.z_axis))
}

/// The corners of the patch that meets the ground, along the sole's axes.
fn footprint_m(balls: &[Ball], axes: DMat3, leg_m: f64) -> [DVec2; 2] {
    let patch = cloud::outermost(balls, -axes.z_axis, SOLE_DEPTH * leg_m);
    let [x, y] = [axes.x_axis, axes.y_axis].map(|axis| cloud::interval_m(&patch, axis));
    [0, 1].map(|side| DVec2::new(x[side], y[side]))
}

/// `about_level` is where the search for the sole starts, and `blind_level` is taken if there is nothing to search.
pub(super) fn fit(
    draft: &Draft,
    outline: &Outline,
    leg: &Limb,
    about_level: DQuat,
    blind_level: DQuat,
) -> (Vec<Shape>, Fit) {
    let balls = &outline.balls;
    let has_mesh = balls.iter().any(|ball| outline.shapes[ball.solid].is_none());
    let axes = axes(balls, about_level, if has_mesh { 0.06 } else { 1e-3 });
    let [mut low, mut high] = footprint_m(balls, axes, leg.length_m);
    let bottom_m = -cloud::extent_m(balls, -axes.z_axis);
    let long = high.x - low.x > 0.08 * leg.length_m;
    if balls.is_empty() || (outline.incomplete && !long) {
        let level = DMat3::from_quat(blind_level);
        let (footprint_m, bottom_m) = estimate(draft, leg, level);
        return (vec![slab(level, footprint_m, bottom_m, leg.length_m)], Fit::Estimated);
    }
    let mut touching: Vec<_> =
        cloud::outermost(balls, -axes.z_axis, SOLE_DEPTH * leg.length_m).iter().map(|ball| ball.solid).collect();
    touching.dedup();
    let shapes: Vec<_> = touching.iter().filter_map(|&solid| outline.shapes[solid]).collect();
    let one_box = matches!(shapes[..], [Shape { geometry: Geometry::Box { .. }, .. }]);
    let few_spheres = shapes.len() <= 4 && shapes.iter().all(|shape| matches!(shape.geometry, Geometry::Sphere { .. }));
    if shapes.len() == touching.len() && (one_box || few_spheres) {
        return (shapes, Fit::Kept(touching[0]));
    }
    // Primitives beside an absent mesh may be mere sensors under a larger foot.
    if outline.incomplete && !has_mesh {
        let ([estimated_low, estimated_high], _) = estimate(draft, leg, axes);
        (low, high) = (low.min(estimated_low), high.max(estimated_high));
    }
    (vec![slab(axes, [low, high], bottom_m, leg.length_m)], Fit::Fitted)
}

/// A footprint and its level from the foot's mass distribution and frames, kept to the proportions of real feet.
fn estimate(draft: &Draft, leg: &Limb, axes: DMat3) -> ([DVec2; 2], f64) {
    let inertial = draft.robot.bodies[leg.last()].inertial;
    let side_m = |axis: DVec3| {
        let second_moment_kgm2 = inertial.trace_kgm2() / 2.0 - axis.dot(inertial.inertia_kgm2 * axis);
        1.1 * (12.0 * second_moment_kgm2.max(0.0) / inertial.mass_kg).sqrt()
    };
    // Small robots have larger feet for their legs.
    let typical_m = 0.07 * leg.length_m.min(1.0) / leg.length_m.clamp(0.2, 1.0) + 0.19 * leg.length_m;
    let length_m = side_m(axes.x_axis).clamp(0.85 * typical_m, 1.2 * typical_m);
    let half_m = DVec2::new(length_m, side_m(axes.y_axis).clamp(0.33 * length_m, 0.55 * length_m)) / 2.0;
    let com_m = (axes.transpose() * inertial.com_m).clamp_length_max(0.15 * leg.length_m);
    let lowest_frame_m =
        draft.links(leg.last()).map(|(_, _, pose)| pose.position_m.dot(axes.z_axis)).fold(0.0, f64::min);
    let marked = lowest_frame_m < com_m.z.min(0.0) - 0.01 * leg.length_m;
    let bottom_m = if marked { lowest_frame_m } else { com_m.z.min(-0.015 * leg.length_m) - 0.03 * leg.length_m };
    ([com_m.truncate() - half_m, com_m.truncate() + half_m], bottom_m)
}

fn slab(axes: DMat3, [low, high]: [DVec2; 2], bottom_m: f64, leg_m: f64) -> Shape {
    let half_size_m = ((high - low) / 2.0).max(DVec2::splat(0.01 * leg_m)).extend(0.015 * leg_m);
    let position_m = axes * low.midpoint(high).extend(bottom_m + half_size_m.z);
    let rotation = DQuat::from_mat3(&axes).normalize();
    Shape { owner_from_shape: Pose { position_m, rotation }, geometry: Geometry::Box { half_size_m } }
}
