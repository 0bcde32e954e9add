//! Numbers as XML attribute values. Each reads back as the same `f64`.

use glam::{DMat3, DQuat, DVec3};

/// Below this a length or an angle is rounding error from our own transforms.
pub const ROUNDING: f64 = 1e-14;

pub fn number(value: f64) -> String {
    // `Debug` switches to an exponent for very small and very large values. Adding zero drops a zero's sign.
    let text = format!("{:?}", value + 0.0);
    text.strip_suffix(".0").map(str::to_owned).unwrap_or(text)
}

pub fn numbers(values: impl IntoIterator<Item = f64>) -> String {
    values.into_iter().map(number).collect::<Vec<_>>().join(" ")
}

fn snapped(values: impl IntoIterator<Item = f64>) -> String {
    numbers(values.into_iter().map(|value| if value.abs() < ROUNDING { 0.0 } else { value }))
}

pub fn vector(vector: DVec3) -> String {
    snapped(vector.to_array())
}

/// MuJoCo's order, with w first.
pub fn quaternion(rotation: DQuat) -> String {
    snapped([rotation.w, rotation.x, rotation.y, rotation.z])
}

/// URDF's roll, pitch and yaw. Yaw is undone before the others are read, which stays exact at a pitch of ±90°.
pub fn roll_pitch_yaw(rotation: DQuat) -> String {
    let forward = rotation * DVec3::X;
    let yaw = if forward.truncate().length() < ROUNDING { 0.0 } else { forward.y.atan2(forward.x) };
    let rest = DMat3::from_rotation_z(-yaw) * DMat3::from_quat(rotation);
    snapped([(-rest.z_axis.y).atan2(rest.y_axis.y), (-rest.x_axis.z).atan2(rest.x_axis.x), yaw])
}

pub fn same_rotation(a: DQuat, b: DQuat) -> bool {
    (a.inverse() * b).xyz().length() < ROUNDING
}
