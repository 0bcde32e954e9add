//! The TOML file that overrides import's guesses, and holds what URDF cannot.
//!
//! Every entry is optional: what is left out is read from the robot file, or guessed.

mod check;
mod motors;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Geometry, Imported, Inertial, Joint, Pose, Robot, Shape, TaskScale};
pub use motors::MotorProfile;

/// Overrides for one robot. The default overrides nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The file that it was read from, for errors.
    #[serde(skip)]
    pub file: Option<String>,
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
    #[serde(default)]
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

    /// Pins every guess, so that a file with `robot`'s links imports as that very robot.
    ///
    /// `robot` is `imported.robot` or a redesign of it.
    pub fn of(imported: &Imported, robot: &Robot) -> Self {
        let name_of = |body: usize| robot.bodies[body].name.to_string();
        let file_joints = imported.tree.links.iter().filter_map(|link| link.joint.as_ref());
        let locked = file_joints.filter(|it| !robot.joints.iter().any(|joint| *joint.name == it.name));
        let feet = robot.feet.iter().map(|foot| {
            let shapes = foot.shapes.iter().map(|shape| ShapeProfile {
                position_m: shape.owner_from_shape.position_m,
                rotation_xyzw: shape.owner_from_shape.rotation,
                solid: shape.geometry,
            });
            FootProfile { link: foot.name.to_string(), shapes: shapes.collect() }
        });
        let proxies = robot.proxies.iter().map(|proxy| ProxyProfile {
            body: name_of(proxy.body),
            centre_m: proxy.centre_m,
            radius_m: proxy.radius_m,
            on_foot: proxy.on_foot,
        });
        let mirrors =
            robot.bodies.iter().map(|body| (body.name.to_string(), body.mirror.map_or(String::new(), name_of)));
        let Pose { position_m, rotation } = robot.root_from_trunk;
        // Whole axes stay whole numbers, which are easier to read and give back the same rotation.
        let axis =
            |unit: DVec3| (rotation * unit).map(|x| if (x - x.round()).abs() < 1e-12 { x.round() + 0.0 } else { x });
        Self {
            name: Some(robot.name.to_string()),
            action_scale_rad: Some(robot.action_scale_rad),
            clock_scale: Some(robot.clock_scale),
            task_scale: Some(robot.task_scale),
            ground_friction: Some(robot.ground_friction),
            task_size_m: Some(robot.task_size_m),
            imu_position_m: Some(robot.imu_position_m),
            locked: Some(locked.map(|joint| joint.name.clone()).collect()),
            trunk: Some(TrunkProfile { forward: axis(DVec3::X), up: axis(DVec3::Z), origin_m: Some(position_m) }),
            joints: robot.joints.iter().map(|joint| (joint.name.to_string(), JointProfile::of(joint))).collect(),
            feet: Some(feet.collect()),
            mirrors: mirrors.collect(),
            inertials: imported.repaired.iter().map(|&body| (name_of(body), robot.bodies[body].inertial)).collect(),
            proxies: Some(proxies.collect()),
            ..Self::default()
        }
        .pin_motors(robot)
    }
}

impl JointProfile {
    fn of(joint: &Joint) -> Self {
        Self {
            nominal_rad: Some(joint.actuator.nominal_rad),
            kp_nm: Some(joint.actuator.kp_nm),
            kd_nms: Some(joint.actuator.kd_nms),
            torque_limit_nm: Some(joint.actuator.torque_limit_nm),
            speed_limit_radps: Some(joint.actuator.speed_limit_radps),
            range_rad: Some(joint.range_rad),
            armature_kgm2: Some(joint.armature_kgm2),
            added_armature_kgm2: Some(joint.added_armature_kgm2).filter(|&added| added > 0.0),
            damping_nms: Some(joint.damping_nms),
            stiffness_nm: Some(joint.stiffness_nm),
            spring_rest_rad: Some(joint.spring_rest_rad),
            friction_nm: Some(joint.friction_nm),
            held: Some(joint.held),
        }
    }
}
