//! A robot as its file gives it, whatever the format: nothing merged, repaired or guessed.
//!
//! A value that the file leaves out is `None`. Every link's frame has its joint at the origin, as in URDF.

use glam::DVec3;

use crate::ground::Ground;
use crate::{Geometry, Inertial, Pose};

/// The most links that a file may have.
pub const MAX_LINKS: usize = 4096;
/// The most movable joints that a file may have.
pub const MAX_MOVABLE_JOINTS: usize = 512;
/// The most closed loops that a file may have.
pub const MAX_LOOPS: usize = 1024;

/// The links of one robot.
#[derive(Debug, Clone, Default)]
pub struct LinkTree {
    /// The robot's name in the file.
    pub name: String,
    /// Depth-first, siblings in the file's order. The first is the floating root.
    pub links: Vec<Link>,
    /// Ties between joints, which a tree cannot hold.
    pub loops: Vec<Loop>,
    /// Foot friction, where the file states it.
    pub ground_friction: Option<f64>,
    /// The ground of the scene that the file puts the robot in.
    pub ground: Ground,
    /// The root's pose in the world in the file's own stance, where it has one.
    pub world_from_root: Option<Pose>,
    /// Where the file puts its IMU, in the root's frame.
    pub imu_position_m: Option<DVec3>,
    /// What the reader skipped or had to interpret.
    pub notes: Vec<String>,
}

/// A closed loop, or a tendon that drives several joints.
#[derive(Debug, Clone)]
pub struct Loop {
    /// The name of what closes it.
    pub name: String,
    /// The links whose movable joints it ties together.
    pub links: Vec<usize>,
}

impl LinkTree {
    /// Records that something ties two links together.
    pub(crate) fn close_loop(&mut self, name: &str, mut a: usize, mut b: usize) {
        let mut links = Vec::new();
        // Import refuses a tree with more.
        while a != b && self.loops.len() < MAX_LOOPS {
            let lower = if a > b { &mut a } else { &mut b };
            links.extend(self.links[*lower].joint.is_some().then_some(*lower));
            *lower = self.links[*lower].parent.unwrap_or(0);
        }
        self.loops.push(Loop { name: name.into(), links });
    }
}

/// One link and the joint that attaches it.
#[derive(Debug, Clone, Default)]
pub struct Link {
    /// The name in the file.
    pub name: String,
    /// An earlier link; `None` for the root.
    pub parent: Option<usize>,
    /// The link's frame with its joint at zero.
    pub parent_from_link: Pose,
    /// `None` for the root and for a link fixed to its parent.
    pub joint: Option<LinkJoint>,
    /// The name of the fixed joint that attaches it, where the file has one.
    pub fixed_joint: Option<String>,
    /// Mass properties in the link's frame.
    pub inertial: Option<Inertial>,
    /// Collision solids.
    pub collisions: Vec<Solid>,
    /// Solids that are only drawn.
    pub visuals: Vec<Solid>,
}

/// A movable joint; the fields are those of [`crate::Joint`] and [`crate::Actuator`].
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct LinkJoint {
    pub name: String,
    /// A prismatic joint, which can only be locked.
    pub slides: bool,
    /// `ball`, `planar` or `floating` for a joint with several axes, which can only be locked too.
    pub compound: Option<&'static str>,
    /// The user has asked for it to be locked.
    pub locked: bool,
    pub axis: DVec3,
    pub range_rad: Option<[f64; 2]>,
    pub damping_nms: Option<f64>,
    pub armature_kgm2: Option<f64>,
    pub added_armature_kgm2: f64,
    pub stiffness_nm: Option<f64>,
    pub spring_rest_rad: Option<f64>,
    pub friction_nm: Option<f64>,
    pub nominal_rad: Option<f64>,
    pub kp_nm: Option<f64>,
    pub kd_nms: Option<f64>,
    pub torque_limit_nm: Option<f64>,
    pub speed_limit_radps: Option<f64>,
    /// The joint that this one copies.
    pub mimics: Option<String>,
}

impl LinkJoint {
    /// What the joint is, unless it is a hinge.
    pub(crate) fn other_kind(&self) -> Option<&'static str> {
        self.compound.or(self.slides.then_some("prismatic"))
    }
}

/// A primitive or a mesh on a link.
#[derive(Debug, Clone)]
pub struct Solid {
    /// The name in the file.
    pub name: Option<String>,
    /// Where it sits.
    pub link_from_solid: Pose,
    /// What it is.
    pub form: Form,
    /// Its colour.
    pub rgba: Option<[f32; 4]>,
    /// The file says that this solid touches the ground, so it is a foot and no guess is needed.
    pub declared_foot: bool,
}

/// What a [`Solid`] is made of.
#[derive(Debug, Clone)]
pub enum Form {
    /// A primitive.
    Primitive(Geometry),
    /// A mesh file.
    Mesh {
        /// The path or URL as written, with any mesh folder of the file put in front.
        path: String,
        /// Scale along each axis.
        scale: DVec3,
    },
}
