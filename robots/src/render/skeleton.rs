//! Plausible parts for a body whose meshes are absent: a motor at its joint, and limbs to whatever it carries.

use glam::DVec3;

use super::reshape::anchors_m;
use crate::Robot;
use crate::families::parts::{Paint, Part};

/// About the density of a motor or a limb with its gears.
const DENSITY_KGPM3: f64 = 2200.0;

/// `has_shapes` says that the body's collision shapes are drawn, and only need joining up.
pub(super) fn parts(robot: &Robot, body: usize, has_shapes: bool, size_m: f64) -> Vec<Part> {
    let inertial = robot.bodies[body].inertial;
    let volume_m3 = inertial.mass_kg / DENSITY_KGPM3;
    let mut ends_m = anchors_m(robot, body);
    let is_torso = body == 0 || ends_m.len() > 1;
    let mut parts = Vec::new();
    if let Some(joint) = body.checked_sub(1).map(|joint| &robot.joints[joint]) {
        let radius_m = (0.42 * volume_m3.cbrt()).clamp(0.016 * size_m, 0.042 * size_m);
        parts.extend(Part::motor(DVec3::ZERO, joint.axis, radius_m, 0.8 * radius_m, 0.0));
    }
    if is_torso && !has_shapes {
        // The uniform box with this inertia, within reason: some files hold placeholder inertias.
        let inertia = inertial.inertia_kgm2;
        let moments = DVec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z) / inertial.mass_kg;
        let half_m = (3.0 * (moments.element_sum() / 2.0 - moments)).max(DVec3::ZERO).map(f64::sqrt);
        let half_m = (0.9 * half_m).clamp(DVec3::splat(0.03 * size_m), DVec3::splat(0.4 * size_m));
        parts.push(Part::block(Paint::Shell, inertial.com_m, half_m));
    }
    if ends_m.is_empty() && !has_shapes {
        ends_m.push(1.8 * inertial.com_m);
    }
    for end_m in ends_m.into_iter().filter(|end_m| end_m.length() > 0.01 * size_m) {
        let radius_m = (volume_m3 / (4.0 * end_m.length())).sqrt().clamp(0.011 * size_m, 0.032 * size_m);
        parts.push(if has_shapes || is_torso {
            Part::rod(Paint::Metal, DVec3::ZERO, end_m, radius_m.min(0.014 * size_m))
        } else {
            Part::rod(Paint::Shell, DVec3::ZERO, end_m, radius_m)
        });
    }
    parts
}
