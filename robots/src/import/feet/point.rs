//! The sphere at the end of a leg that has no sole.

use glam::DVec3;

use super::cloud::{self, Ball};
use super::{Fit, Outline};
use crate::import::draft::best;
use crate::import::limb::Limb;
use crate::{Geometry, Pose, Shape};

/// `blind_tip_m` is where the leg is taken to end if nothing in the file says.
pub(super) fn fit(outline: &Outline, leg: &Limb, blind_tip_m: DVec3, knee_axis: DVec3) -> (Shape, Fit) {
    let sphere =
        |centre_m, radius_m| Shape { owner_from_shape: Pose::at(centre_m), geometry: Geometry::Sphere { radius_m } };
    let farthest = best(&outline.balls, |ball| ball.reach_m());
    let Some(farthest) = farthest.filter(|ball| ball.reach_m() > 0.75 * leg.tip_m.length().max(0.1 * leg.length_m))
    else {
        let tip_m = if leg.tip_m.length() > 0.1 * leg.length_m { leg.tip_m } else { blind_tip_m };
        return (sphere(tip_m, 0.045 * leg.length_m), Fit::Estimated);
    };
    // A locked wheel meets the ground below its axle, however the shank leans.
    if let Some(Shape { owner_from_shape: wheel, geometry: Geometry::Cylinder { radius_m, .. } }) =
        outline.shapes[farthest.solid]
        && radius_m > 0.1 * leg.length_m
        && (wheel.rotation * DVec3::Z).dot(knee_axis).abs() > 0.95
    {
        return (sphere(wheel.position_m, radius_m), Fit::Fitted);
    }
    let round = outline.balls.iter().filter(|ball| ball.radius_m > 0.0 && ball.reach_m() > 0.9 * farthest.reach_m());
    if let Some(&Ball { centre_m, radius_m, solid }) = best(round, |ball| ball.reach_m()) {
        let shape = sphere(centre_m, radius_m);
        let is_sphere = outline.shapes[solid].is_some_and(|it| it.geometry == shape.geometry);
        return (shape, if is_sphere { Fit::Kept(solid) } else { Fit::Fitted });
    }
    let length_m = leg.length_m - leg.tip_m.length() + farthest.reach_m();
    let along = farthest.centre_m.normalize();
    let end = cloud::outermost(&outline.balls, along, 0.06 * length_m);
    let across: [DVec3; 2] = along.any_orthonormal_pair().into();
    let intervals_m = across.map(|axis| cloud::interval_m(&end, axis));
    let width_m = intervals_m.iter().map(|[low, high]| high - low).fold(0.0, f64::max);
    let radius_m = (width_m / 2.0).clamp(0.02 * length_m, 0.07 * length_m);
    let aside_m: DVec3 = across.iter().zip(intervals_m).map(|(axis, [low, high])| axis * low.midpoint(high)).sum();
    (sphere(aside_m + along * (farthest.reach_m() - radius_m), radius_m), Fit::Fitted)
}
