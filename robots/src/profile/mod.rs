//! The TOML file that overrides import's guesses, and holds what URDF cannot.
//!
//! Every entry is optional: what is left out is read from the robot file, or guessed. An entry that the user typed always
//! holds. One that bodyshop wrote holds until what it was worked out from is edited.

mod basis;
mod check;
mod derive;
mod entries;
mod motors;
mod report;
mod text;
mod written;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Geometry, Inertial, Pose, Shape, TaskScale};
#[cfg(doc)]
use crate::{Joint, Robot};
pub use motors::MotorProfile;
pub use motors::matches;
pub use written::{Authorship, Checksums};

/// Overrides for one robot. The default overrides nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The file that it was read from, for errors.
    #[serde(skip)]
    pub file: Option<String>,
    /// Which entries are the user's own.
    #[serde(skip)]
    pub written: Authorship,
    /// See [`Robot::name`].
    pub name: Option<String>,
    /// See [`crate::Source::original`]; relative to the robot file.
    pub original: Option<String>,
    /// See [`Robot::action_scale_rad`].
    pub action_scale_rad: Option<f64>,
    /// See [`Robot::clock_scale`].
    pub clock_scale: Option<f64>,
    /// See [`Robot::ground_friction`].
    pub ground_friction: Option<f64>,
    /// See [`Robot::task_size_m`].
    pub task_size_m: Option<f64>,
    /// See [`Robot::task_scale`].
    pub task_scale: Option<TaskScale>,
    /// See [`Robot::imu_position_m`].
    pub imu_position_m: Option<DVec3>,
    /// All the joints that are fixed at zero. Sliding joints always are.
    pub locked: Option<Vec<String>>,
    /// The trunk's frame.
    pub trunk: Option<TrunkProfile>,
    /// By joint name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub joints: BTreeMap<String, JointProfile>,
    /// A CSV file whose rows `motors` may name; relative to the profile.
    pub motor_table: Option<String>,
    /// By joint name, in which `*` stands for any text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub motors: BTreeMap<String, MotorProfile>,
    /// By the same: the body whose mass includes the motor's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub motor_bodies: BTreeMap<String, String>,
    /// All the feet.
    pub feet: Option<Vec<FootProfile>>,
    /// By body name: its twin, its own name on the centre line, or `""` for neither.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub mirrors: BTreeMap<String, String>,
    /// By body name: mass properties that replace those of its links.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inertials: BTreeMap<String, Inertial>,
    /// All the proxy spheres.
    pub proxies: Option<Vec<ProxyProfile>>,
}

/// The trunk's frame, in the frame of the file's root link.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrunkProfile {
    /// The way that the robot faces.
    pub forward: DVec3,
    /// Up, when it stands.
    pub up: DVec3,
    /// The point whose height and velocity count.
    pub origin_m: Option<DVec3>,
}

impl TrunkProfile {
    /// The trunk's axes in the root's frame.
    pub(crate) fn rotation(&self) -> DQuat {
        let up = self.up.normalize();
        let left = up.cross(self.forward).normalize();
        DQuat::from_mat3(&DMat3::from_cols(left.cross(up), left, up))
    }
}

/// The fields are those of [`Joint`] and [`crate::Actuator`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct JointProfile {
    pub nominal_rad: Option<f64>,
    pub kp_nm: Option<f64>,
    pub kd_nms: Option<f64>,
    pub torque_limit_nm: Option<f64>,
    pub speed_limit_radps: Option<f64>,
    pub range_rad: Option<[f64; 2]>,
    pub armature_kgm2: Option<f64>,
    pub added_armature_kgm2: Option<f64>,
    pub damping_nms: Option<f64>,
    pub stiffness_nm: Option<f64>,
    pub spring_rest_rad: Option<f64>,
    pub friction_nm: Option<f64>,
    pub held: Option<bool>,
}

/// One foot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FootProfile {
    /// The link that carries it.
    pub link: String,
    /// Its solids, in the frame of the link that the leg's last joint moves. Fitted if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<ShapeProfile>,
}

/// One solid of a foot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShapeProfile {
    /// Its centre.
    pub position_m: DVec3,
    /// Its axes, as a quaternion.
    #[serde(default)]
    pub rotation_xyzw: DQuat,
    /// The solid.
    pub solid: Geometry,
}

impl From<&ShapeProfile> for Shape {
    fn from(shape: &ShapeProfile) -> Self {
        // A quaternion that we wrote must come back bit for bit.
        let typed = (shape.rotation_xyzw.length() - 1.0).abs() > 1e-12;
        let rotation = if typed { shape.rotation_xyzw.normalize() } else { shape.rotation_xyzw };
        Self { owner_from_shape: Pose { position_m: shape.position_m, rotation }, geometry: shape.solid }
    }
}

/// The fields are those of [`crate::Proxy`], with the body by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct ProxyProfile {
    pub body: String,
    pub centre_m: DVec3,
    pub radius_m: f64,
    #[serde(default)]
    pub on_foot: bool,
}

impl Profile {
    /// Where a robot file's profile lies: `go2.urdf` has `go2.profile.toml`.
    pub fn path_beside(robot_file: &Path) -> PathBuf {
        robot_file.with_extension("profile.toml")
    }
}
