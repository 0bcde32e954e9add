//! A robot ready to simulate: a floating trunk and a tree of driven hinges.
//!
//! Bodies are in depth-first order, the trunk first, and `joints[i]` turns `bodies[i + 1]` about that body's
//! origin. The trunk's frame is x forward, y left and z up when the robot stands. A redesign is a `Robot` with
//! the same structure and other numbers, so cloning one is cheap.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Motor, Pose, Shape, TaskScale};

/// The most joints that a robot may have.
pub const MAX_JOINTS: usize = 127;
/// The most feet that a robot may have.
pub const MAX_FEET: usize = 32;
/// The most proxy spheres that a robot may have.
pub const MAX_PROXIES: usize = 64;
/// The engine's explicit step, at which gains must be stable.
pub const PHYSICS_STEP_S: f64 = 0.005;
/// Physics steps in one step of the controller.
pub const SUBSTEPS: u32 = 4;
/// Gravity's strength before a task varies it.
pub const GRAVITY_MPS2: f64 = 9.81;

/// Everything that the engine and the design space need to know about one robot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Robot {
    /// A short name for tables and file names.
    pub name: Arc<str>,
    /// Rigid bodies, after fixed and locked joints are merged.
    pub bodies: Vec<Body>,
    /// One hinge for each body but the trunk.
    pub joints: Vec<Joint>,
    /// The only parts that collide with the ground.
    pub feet: Vec<Foot>,
    /// Spheres that count against the robot when they overlap each other or the ground.
    pub proxies: Vec<Proxy>,
    /// Where velocity is measured, in the trunk's frame.
    pub imu_position_m: DVec3,
    /// A joint's target is `nominal + action_scale · action`.
    pub action_scale_rad: f64,
    /// The gait clock's period over the task's. Like the gains, it belongs to the controller.
    #[serde(default = "one")]
    pub clock_scale: f64,
    /// Sliding friction between the feet and the ground.
    pub ground_friction: f64,
    /// The size that sets commands and air time. A redesign keeps its original's, so that both face one task.
    pub task_size_m: f64,
    /// The original's mass and top speeds, which a redesign also keeps. Zero in a record from before they were kept.
    #[serde(default)]
    pub task_scale: TaskScale,
    /// The trunk's frame in the frame of the file's root link.
    pub root_from_trunk: Pose,
}

impl Serialize for Robot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// A record from before motors were kept gets estimated ones.
impl<'de> Deserialize<'de> for Robot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut robot = Self::deserialize(deserializer)?;
        let Self { bodies, joints, .. } = &robot;
        let is_tree = bodies.len() == joints.len() + 1
            && bodies.iter().enumerate().all(|(index, body)| body.parent.is_none_or(|parent| parent < index))
            && joints.iter().all(|joint| joint.motor_body < bodies.len());
        if !is_tree {
            return Err(serde::de::Error::custom(format!("the bodies and joints of `{}` form no tree", robot.name)));
        }
        robot.estimate_motors();
        Ok(robot)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> f64 {
    1.0
}

/// A rigid body.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The name of the link that the body's joint moves.
    pub name: Arc<str>,
    /// An earlier body; `None` for the trunk.
    pub parent: Option<usize>,
    /// The body's frame with its joint at zero; the identity for the trunk.
    pub parent_from_body: Pose,
    /// Mass properties in the body's frame.
    pub inertial: Inertial,
    /// The left-right twin; the body itself on the centre line; `None` if it has neither.
    pub mirror: Option<usize>,
}

/// Mass properties in the frame of their owner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inertial {
    /// Mass.
    pub mass_kg: f64,
    /// Centre of mass.
    pub com_m: DVec3,
    /// Inertia about the centre of mass, in the owner's axes.
    pub inertia_kgm2: DMat3,
}

/// A hinge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// The name in the file.
    pub name: Arc<str>,
    /// Unit axis in the frame of the body that it turns.
    pub axis: DVec3,
    /// Lower and upper limit; always finite and ordered.
    pub range_rad: [f64; 2],
    /// Viscous damping.
    pub damping_nms: f64,
    /// Reflected rotor inertia.
    pub armature_kgm2: f64,
    /// The part of the armature that no motor has, and that import added to keep the gains stable.
    #[serde(default, skip_serializing_if = "is_default")]
    pub added_armature_kgm2: f64,
    /// A spring towards `spring_rest_rad`.
    pub stiffness_nm: f64,
    /// The angle at which that spring is slack.
    #[serde(default)]
    pub spring_rest_rad: f64,
    /// Dry friction.
    pub friction_nm: f64,
    /// Arms, neck and waist are asked to stay at their nominal angle.
    pub held: bool,
    /// How the motor is driven.
    pub actuator: Actuator,
    /// The part that drives it. A redesign of the links leaves it as it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motor: Motor,
    /// The body whose mass includes the motor's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motor_body: usize,
}

/// A torque-limited PD motor.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Actuator {
    /// The angle in the stance.
    pub nominal_rad: f64,
    /// Proportional gain, per radian.
    pub kp_nm: f64,
    /// Derivative gain, per radian a second.
    pub kd_nms: f64,
    /// Largest torque either way.
    pub torque_limit_nm: f64,
    /// Fastest that the target may move.
    pub speed_limit_radps: f64,
}

/// The solids at the end of one leg.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Foot {
    /// The name of the link that carries it.
    pub name: Arc<str>,
    /// The body that it is fixed to.
    pub body: usize,
    /// At least one solid, in that body's frame.
    pub shapes: Vec<Shape>,
    /// The foot on the other side.
    pub mirror: Option<usize>,
}

/// A sphere that stands in for part of a body.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Proxy {
    /// The body that it is fixed to.
    pub body: usize,
    /// Centre in that body's frame.
    pub centre_m: DVec3,
    /// Radius.
    pub radius_m: f64,
    /// A foot's sphere may touch the ground.
    pub on_foot: bool,
}

/// Robots by their number of feet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RobotClass {
    /// Up to two feet, humanoids included.
    Biped,
    /// Three to five feet.
    Quadruped,
    /// Six feet or more.
    Hexapod,
}

impl Robot {
    /// Total mass.
    pub fn mass_kg(&self) -> f64 {
        self.bodies.iter().map(|body| body.inertial.mass_kg).sum()
    }

    /// The class that the number of feet gives.
    pub fn class(&self) -> RobotClass {
        match self.feet.len() {
            0..=2 => RobotClass::Biped,
            3..=5 => RobotClass::Quadruped,
            _ => RobotClass::Hexapod,
        }
    }

    /// The joint angles of the stance.
    pub fn nominal_rad(&self) -> Vec<f64> {
        self.joints.iter().map(|joint| joint.actuator.nominal_rad).collect()
    }
}
