//! Numbers as XML attribute values.

use glam::{DMat3, DQuat, DVec3};

/// Below this a length or an angle is rounding error from our own transforms.
pub const ROUNDING: f64 = 1e-14;

/// Reads back as the same `f64`.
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

/// How finely a URDF's numbers are written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Digits {
    /// All but those that are rounding error, so that 213 mm and 21 mm make `0.234`.
    Significant,
    /// Six, as a maker would give.
    Six,
}

/// Whether two numbers differ only by our own rounding error.
pub fn same_number(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-13 * a.abs()
}

impl Digits {
    pub fn number(self, value: f64) -> String {
        let rounded = |decimals: usize| format!("{value:.decimals$e}").parse().unwrap_or(value);
        number(match self {
            Self::Significant => Some(rounded(9)).filter(|&short| same_number(value, short)).unwrap_or(value),
            Self::Six if value.abs() < 1e-13 => 0.0,
            Self::Six => rounded(5),
        })
    }

    pub fn vector(self, vector: DVec3) -> String {
        vector.to_array().map(|value| self.number(if value.abs() < ROUNDING { 0.0 } else { value })).join(" ")
    }
}

/// MuJoCo's order, with w first.
pub fn quaternion(rotation: DQuat) -> String {
    snapped([rotation.w, rotation.x, rotation.y, rotation.z])
}

/// URDF's roll, pitch and yaw. Yaw is undone before the others are read, which stays exact at a pitch of ±90°.
pub fn euler_rad(rotation: DQuat) -> DVec3 {
    let forward = rotation * DVec3::X;
    let yaw = if forward.truncate().length() < ROUNDING { 0.0 } else { forward.y.atan2(forward.x) };
    let rest = DMat3::from_rotation_z(-yaw) * DMat3::from_quat(rotation);
    DVec3::new((-rest.z_axis.y).atan2(rest.y_axis.y), (-rest.x_axis.z).atan2(rest.x_axis.x), yaw)
}

pub fn same_rotation(a: DQuat, b: DQuat) -> bool {
    (a.inverse() * b).xyz().length() < ROUNDING
}
