//! The stance and the IMU that a model declares.

use glam::{DQuat, DVec3};

use super::element::Element;
use super::model::Model;
use crate::{Pose, RobotError};

/// Takes the stance from the keyframe called `home`, or else one whose name has `stand` in it, or else the first.
pub fn read_keyframe(root: &Element, model: &mut Model) -> Result<(), RobotError> {
    let rank = |key: &&Element| match key.name().unwrap_or_default() {
        "home" => 0,
        name if name.contains("stand") => 1,
        _ => 2,
    };
    let Some(key) = root.items("keyframe").filter(|key| key.text("qpos").is_some()).min_by_key(rank) else {
        return Ok(());
    };
    let Some(given) = key.numbers("qpos", 1, model.qpos_count)? else { return Ok(()) };
    let mut whole = written_qpos(model);
    whole.iter_mut().zip(given.iter().skip(model.qpos_before)).for_each(|(value, given)| *value = *given);
    let mut qpos = &whole[..];
    if model.floats
        && let [x, y, z, qw, qx, qy, qz, ref angles @ ..] = *qpos
    {
        let rotation = DQuat::from_xyzw(qx, qy, qz, qw).normalize();
        let rotation = if rotation.is_finite() { rotation } else { DQuat::IDENTITY };
        model.tree.world_from_root = Some(Pose { position_m: DVec3::new(x, y, z), rotation });
        qpos = angles;
    }
    let mut values = qpos.iter().copied();
    for joint in model.tree.links.iter_mut().filter_map(|link| link.joint.as_mut()) {
        // A ball joint has a quaternion, and can only be locked.
        joint.nominal_rad = if joint.compound.is_some() { values.nth(3).map(|_| 0.0) } else { values.next() };
    }
    Ok(())
}

/// The robot's `qpos` in the pose that the file is written in, which MuJoCo takes for what a keyframe leaves out.
fn written_qpos(model: &Model) -> Vec<f64> {
    let Pose { position_m, rotation } = model.tree.world_from_root.unwrap_or_default();
    let root = position_m.to_array().into_iter().chain([rotation.w, rotation.x, rotation.y, rotation.z]);
    let joints = model.tree.links.iter().zip(&model.references_rad).flat_map(|(link, &reference_rad)| {
        let count = link.joint.as_ref().map_or(0, |joint| if joint.compound.is_some() { 4 } else { 1 });
        std::iter::repeat_n(reference_rad, count)
    });
    root.filter(|_| model.floats).chain(joints).collect()
}

/// The first site that is fixed to the root and carries an inertial sensor or has `imu` in its name.
pub fn imu_position_m(root: &Element, model: &Model) -> Option<DVec3> {
    let inertial = |sensor: &&Element| matches!(sensor.tag.as_str(), "velocimeter" | "gyro" | "accelerometer");
    let sensed: std::collections::HashSet<_> =
        root.items("sensor").filter(inertial).filter_map(|sensor| sensor.text("site")).collect();
    let on_root =
        || model.sites.iter().filter_map(|site| Some((site.name, in_root(model, site.link, site.position_m)?)));
    let found = on_root().find(|(name, _)| sensed.contains(name));
    found.or_else(|| on_root().find(|(name, _)| name.to_lowercase().contains("imu"))).map(|(_, position_m)| position_m)
}

fn in_root(model: &Model, mut link: usize, mut point_m: DVec3) -> Option<DVec3> {
    while let Some(parent) = model.tree.links[link].parent {
        if model.tree.links[link].joint.is_some() {
            return None;
        }
        point_m = model.tree.links[link].parent_from_link.point(point_m);
        link = parent;
    }
    Some(point_m)
}
