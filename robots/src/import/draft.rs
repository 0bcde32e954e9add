//! A robot under construction: the links merged into bodies, for the later stages to fill in.

use std::sync::Arc;

use super::limits;
use crate::profile::JointProfile;
use crate::tree::{Form, Link, LinkJoint, Solid};
use crate::{Actuator, Body, Inertial, Joint, LinkTree, Pose, Profile, Robot, RobotError, Shape, Source};

/// What import reads.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub file: &'a str,
    pub tree: &'a LinkTree,
    pub source: &'a Source,
    pub profile: &'a Profile,
}

impl Inputs<'_> {
    pub fn error(&self, problem: impl ToString, remedy: impl ToString) -> RobotError {
        RobotError::new(self.file, problem, remedy)
    }

    /// A file that names its feet is a finished scene, whose heading and motors are meant as they are.
    pub fn declares_feet(&self) -> bool {
        self.tree.links.iter().flat_map(|link| &link.collisions).any(|solid| solid.declared_foot)
    }

    /// A name that is safe as a file's. The file's own stem is preferred, since makers' models share names.
    fn name(&self) -> Arc<str> {
        let stem = self.source.path.as_ref().and_then(|path| path.file_stem()?.to_str());
        let stem = stem
            .map(|stem| stem.trim_end_matches(".urdf"))
            .filter(|stem| !matches!(*stem, "robot" | "model" | "scene"));
        let name = self.profile.name.as_deref().or(stem).unwrap_or(&self.tree.name);
        let safe = |letter: char| if letter.is_alphanumeric() || "-_.".contains(letter) { letter } else { '_' };
        let name: String = name.trim_start_matches('.').chars().take(60).map(safe).collect();
        if name.is_empty() { "robot".into() } else { name.into() }
    }
}

pub(super) struct Draft<'a> {
    pub inputs: Inputs<'a>,
    pub robot: Robot,
    pub body_of_link: Vec<usize>,
    pub body_from_link: Vec<Pose>,
    /// Each body's links; the first is the one that its joint moves.
    pub links_of_body: Vec<Vec<usize>>,
    pub children: Vec<Vec<usize>>,
    pub repaired: Vec<usize>,
    pub notes: Vec<String>,
}

impl<'a> Draft<'a> {
    /// Merges fixed links, and those marked in `locked`, exactly. Joints start in mid-range, with no motor.
    pub fn merge(inputs: Inputs<'a>, locked: &[bool], root_from_trunk: Pose) -> Self {
        let Inputs { tree, profile, .. } = inputs;
        let trunk_from_root = root_from_trunk.inverse();
        let file_imu_m = tree.imu_position_m.map(|position_m| trunk_from_root.point(position_m));
        let robot = Robot {
            name: inputs.name(),
            bodies: Vec::new(),
            joints: Vec::new(),
            feet: Vec::new(),
            proxies: Vec::new(),
            imu_position_m: profile.imu_position_m.or(file_imu_m).unwrap_or_default(),
            action_scale_rad: 0.0,
            clock_scale: profile.clock_scale.unwrap_or(1.0),
            ground_friction: profile.ground_friction.or(tree.ground_friction).unwrap_or(1.0),
            task_size_m: 0.0,
            task_scale: Default::default(),
            root_from_trunk,
        };
        let mut draft = Self {
            inputs,
            robot,
            body_of_link: vec![0],
            body_from_link: vec![trunk_from_root],
            links_of_body: Vec::new(),
            children: Vec::new(),
            repaired: Vec::new(),
            notes: Vec::new(),
        };
        draft.add_body(0, None, Pose::IDENTITY);
        for (index, link) in tree.links.iter().enumerate().skip(1) {
            let parent_link = link.parent.unwrap_or(0);
            let parent = draft.body_of_link[parent_link];
            let parent_from_link = draft.body_from_link[parent_link] * link.parent_from_link;
            if let Some(joint) = link.joint.as_ref().filter(|_| !locked[index]) {
                draft.body_of_link.push(draft.robot.bodies.len());
                draft.body_from_link.push(Pose::IDENTITY);
                draft.children[parent].push(draft.robot.bodies.len());
                draft.add_body(index, Some(parent), parent_from_link);
                draft.add_joint(joint);
            } else {
                draft.body_of_link.push(parent);
                draft.body_from_link.push(parent_from_link);
                draft.links_of_body[parent].push(index);
            }
        }
        for body in 0..draft.robot.bodies.len() {
            let parts = draft.links(body).filter_map(|(_, link, pose)| Some(link.inertial?.moved(pose)));
            draft.robot.bodies[body].inertial = Inertial::sum(parts);
        }
        draft
    }

    fn add_body(&mut self, link: usize, parent: Option<usize>, parent_from_body: Pose) {
        let name = self.inputs.tree.links[link].name.as_str().into();
        self.robot.bodies.push(Body { name, parent, parent_from_body, inertial: Inertial::sum([]), mirror: None });
        self.links_of_body.push(vec![link]);
        self.children.push(Vec::new());
    }

    fn add_joint(&mut self, file: &LinkJoint) {
        let index = self.robot.joints.len();
        let range_rad = limits::working_range_rad(self, index);
        let nominal_rad = self.stated_nominal_rad(index).unwrap_or(range_rad[0].midpoint(range_rad[1]));
        self.robot.joints.push(Joint {
            name: file.name.as_str().into(),
            axis: file.axis.normalize(),
            range_rad,
            damping_nms: 0.0,
            armature_kgm2: 0.0,
            added_armature_kgm2: 0.0,
            stiffness_nm: 0.0,
            spring_rest_rad: 0.0,
            friction_nm: 0.0,
            held: false,
            actuator: Actuator { nominal_rad, kp_nm: 0.0, kd_nms: 0.0, torque_limit_nm: 0.0, speed_limit_radps: 0.0 },
            motor: Default::default(),
            motor_body: 0,
        });
    }

    /// A joint as the file gives it.
    pub fn file_joint(&self, joint: usize) -> &'a LinkJoint {
        let link = &self.inputs.tree.links[self.links_of_body[joint + 1][0]];
        link.joint.as_ref().expect("every body but the trunk starts at a joint")
    }

    /// What the profile says about a joint.
    pub fn pinned(&self, joint: usize) -> JointProfile {
        self.inputs.profile.joints.get(&self.file_joint(joint).name).copied().unwrap_or_default()
    }

    pub fn stated_nominal_rad(&self, joint: usize) -> Option<f64> {
        self.pinned(joint).nominal_rad.or(self.file_joint(joint).nominal_rad)
    }

    /// A body's links, each with its index and `body_from_link`.
    pub fn links(&self, body: usize) -> impl Iterator<Item = (usize, &'a Link, Pose)> {
        self.links_of_body[body].iter().map(|&link| (link, &self.inputs.tree.links[link], self.body_from_link[link]))
    }

    /// A body's collision solids, or its visual ones if it has none, each with its link and `body_from_solid`.
    pub fn solids(&self, body: usize) -> impl Iterator<Item = (usize, &'a Solid, Pose)> {
        let collides = self.links(body).any(|(_, link, _)| !link.collisions.is_empty());
        self.links(body).flat_map(move |(index, link, body_from_link)| {
            let solids = if collides { &link.collisions } else { &link.visuals };
            solids.iter().map(move |solid| (index, solid, body_from_link * solid.link_from_solid))
        })
    }

    /// The primitives among [`Self::solids`], in the body's frame.
    pub fn primitives(&self, body: usize) -> impl Iterator<Item = Shape> {
        self.solids(body).filter_map(|(_, solid, owner_from_shape)| primitive(solid, owner_from_shape))
    }

    /// `trunk_from_body` as the maker drew it, with every joint at zero.
    pub fn zero_poses(&self) -> Vec<Pose> {
        self.robot.poses(&vec![0.0; self.robot.joints.len()])
    }

    /// `trunk_from_body` in the stated stance, or else as near to the drawing as the limits allow.
    pub fn drawn_poses(&self) -> Vec<Pose> {
        let angle_rad = |joint: usize| {
            let [lower, upper] = limits::stance_bounds_rad(self, joint, false);
            0f64.clamp(lower, upper)
        };
        self.robot.poses(&(0..self.robot.joints.len()).map(angle_rad).collect::<Vec<_>>())
    }

    /// The body that the profile means by `name`.
    pub fn body_named(&self, name: &str) -> Result<usize, RobotError> {
        let names: Vec<_> = self.robot.bodies.iter().map(|body| &*body.name).collect();
        self.inputs.profile.find("moving body", name, &names)
    }

    /// Notes what was done to the given joints, if there are any.
    pub fn note_joints(&mut self, what: &str, joints: impl IntoIterator<Item = usize>) {
        let names: Vec<_> = joints.into_iter().map(|joint| &*self.robot.joints[joint].name).collect();
        if names.len() == self.robot.joints.len() {
            self.notes.push(format!("{what}: all joints"));
        } else {
            note(&mut self.notes, what, names);
        }
    }
}

/// Notes what was done to the named items, if there are any.
pub(crate) fn note<'n>(notes: &mut Vec<String>, what: &str, names: impl IntoIterator<Item = &'n str>) {
    let names: Vec<_> = names.into_iter().collect();
    if !names.is_empty() {
        notes.push(format!("{what}: {}", names.join(", ")));
    }
}

/// A solid as a shape, unless it is a mesh.
pub(super) fn primitive(solid: &Solid, owner_from_shape: Pose) -> Option<Shape> {
    match solid.form {
        Form::Primitive(geometry) => Some(Shape { owner_from_shape, geometry }),
        Form::Mesh { .. } => None,
    }
}

/// The item with the greatest score; the first of equals.
pub(super) fn best<T>(items: impl IntoIterator<Item = T>, mut score: impl FnMut(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}

/// The mean of numbers or vectors.
pub(super) fn mean<T>(items: impl IntoIterator<Item = T>) -> T
where
    T: Default + std::ops::Add<Output = T> + std::ops::Div<f64, Output = T>,
{
    let (sum, count) = items.into_iter().fold((T::default(), 0.0), |(sum, count), item| (sum + item, count + 1.0));
    sum / f64::max(count, 1.0)
}
