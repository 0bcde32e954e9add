//! The robot's bodies and joints, as links.
//!
//! MJCF puts a joint anywhere in its body and may give a body several. A link has one joint, at its origin, and is
//! placed with that joint at zero, so a body becomes a chain of links of which the last carries its mass and geoms.

use std::collections::HashSet;

use glam::{DQuat, DVec3};

use super::compiler::Compiler;
use super::defaults::{Defaults, Styled};
use super::element::Element;
use super::geoms::{Assets, Geom, has_masks};
use super::model::{Model, Site};
use super::{contacts, ground, mass};
use crate::tree::{Link, LinkJoint, MAX_LINKS, MAX_MOVABLE_JOINTS};
use crate::{Pose, RobotError};

/// An element of a body, with the frames around it flattened.
#[derive(Clone, Copy)]
struct Part<'a> {
    element: &'a Element,
    body_from_frame: Pose,
    class: Option<&'a str>,
}

struct Reader<'a, 'b> {
    compiler: &'b Compiler,
    defaults: &'b Defaults<'a>,
    assets: Assets<'a>,
    model: Model<'a>,
}

impl<'a> Model<'a> {
    /// Reads the child of the world that has the most joints.
    pub fn read(root: &'a Element, compiler: &Compiler, defaults: &Defaults<'a>) -> Result<Self, RobotError> {
        let mut reader = Reader { compiler, defaults, assets: Assets::read(root, defaults)?, model: Self::default() };
        let mut world = Vec::new();
        for section in root.all("worldbody") {
            world.extend(reader.parts(section, None)?);
        }
        let bodies: Vec<Part> = tagged(&world, "body").collect();
        let sizes = bodies.iter().map(|&body| reader.sizes(body)).collect::<Result<Vec<_>, _>>()?;
        let Some(robot) = (0..bodies.len()).rev().max_by_key(|&body| sizes[body].0) else {
            return Err(
                root.error("has no <body> in its <worldbody>", "give the file that holds or includes the robot")
            );
        };
        let mut hinged = Vec::new();
        for &body in &bodies {
            let joints = reader.joints(&reader.parts(body.element, body.class)?)?;
            hinged.push(matches!(joints[..], [(_, "hinge")]));
        }
        if hinged[robot] && hinged.iter().filter(|&&hinged| hinged).count() > 1 {
            let problem = "and other limbs hang from the world: MuJoCo fused the trunk into it when it read a URDF, and \
                           the trunk's mass is lost";
            return Err(bodies[robot].element.error(problem, "give the URDF itself"));
        }
        let qpos_before = |body: usize| sizes[..body].iter().map(|(_, qpos)| qpos).sum();
        let model = &mut reader.model;
        model.qpos_before = qpos_before(robot);
        model.qpos_count = qpos_before(bodies.len());
        model.tree.name = root.text("model").unwrap_or_default().to_owned();
        let paired: HashSet<_> =
            root.items("contact").flat_map(|pair| [pair.text("geom1"), pair.text("geom2")]).flatten().collect();
        let mut scenery = Vec::new();
        for (index, body) in bodies.iter().enumerate().filter(|&(index, _)| index != robot) {
            if sizes[index].0 == 0 {
                scenery.push(*body);
            } else {
                model.note(
                    "bodies that are not part of the robot are left out",
                    body.element.name().unwrap_or("unnamed"),
                );
            }
        }
        let mut fixed: Vec<Part> = tagged(&world, "geom").collect();
        while let Some(body) = scenery.pop() {
            let world_from_body = reader.place(body)?;
            let in_world = |part: Part<'a>| Part { body_from_frame: world_from_body * part.body_from_frame, ..part };
            let parts: Vec<Part> = reader.parts(body.element, body.class)?.into_iter().map(in_world).collect();
            fixed.extend(tagged(&parts, "geom"));
            scenery.extend(tagged(&parts, "body"));
        }
        let mut solid = Vec::new();
        for geom in fixed {
            let styled = defaults.style(geom.element, geom.class)?;
            if has_masks(&styled)? || geom.element.name().is_some_and(|name| paired.contains(name)) {
                solid.push((geom.body_from_frame, styled.clone()));
            }
            reader.model.grounds.push(styled);
        }
        ground::read(&solid, compiler, &mut reader.model)?;
        let (mut pending, mut names) = (vec![(bodies[robot], None)], HashSet::new());
        while let Some((body, parent)) = pending.pop() {
            let (link, children) = reader.body(body, parent)?;
            if link >= MAX_LINKS || reader.model.link_of_joint.len() > MAX_MOVABLE_JOINTS {
                let problem = format!("takes the robot past {MAX_LINKS} links or {MAX_MOVABLE_JOINTS} joints");
                return Err(body.element.error(problem, "merge or fix some of them"));
            }
            if !names.insert(reader.model.tree.links[link].name.clone()) {
                return Err(body.element.error("repeats another body's name", "rename one of them"));
            }
            pending.extend(children.into_iter().rev().map(|child| (child, Some(link))));
        }
        mass::scale_to_total(&mut reader.model.tree, compiler);
        Ok(reader.model)
    }
}

fn tagged<'a>(parts: &[Part<'a>], tag: &str) -> impl Iterator<Item = Part<'a>> {
    parts.iter().copied().filter(move |part| part.element.tag == tag)
}

impl<'a> Reader<'a, '_> {
    /// What a body holds, in the file's order.
    fn parts(&self, body: &'a Element, inherited: Option<&'a str>) -> Result<Vec<Part<'a>>, RobotError> {
        let inside = |holder: &'a Element, body_from_frame, class: Option<&'a str>| {
            let class = holder.text("childclass").or(class);
            holder.children.iter().rev().map(move |element| Part { element, body_from_frame, class })
        };
        let mut pending: Vec<_> = inside(body, Pose::IDENTITY, inherited).collect();
        let mut parts = Vec::new();
        while let Some(part) = pending.pop() {
            match part.element.tag.as_str() {
                "frame" => pending.extend(inside(part.element, self.place(part)?, part.class)),
                "body" | "joint" | "freejoint" | "inertial" | "geom" | "site" | "camera" | "light" => parts.push(part),
                _ => {
                    let remedy = "remove it, or save the compiled model from MuJoCo and give that file";
                    return Err(part.element.error("cannot be read in a body", remedy));
                }
            }
        }
        Ok(parts)
    }

    /// The pose in its parent body of an element that takes no defaults.
    fn place(&self, part: Part) -> Result<Pose, RobotError> {
        Ok(part.body_from_frame * self.compiler.pose(&Styled::bare(part.element))?)
    }

    fn joints(&self, parts: &[Part<'a>]) -> Result<Vec<(Part<'a>, &'static str)>, RobotError> {
        let mut joints: Vec<_> = tagged(parts, "freejoint").map(|part| (part, "free")).collect();
        for part in tagged(parts, "joint") {
            let styled = self.defaults.style(part.element, part.class)?;
            joints.push((part, styled.keyword("type", &["hinge", "slide", "ball", "free"])?.unwrap_or("hinge")));
        }
        Ok(joints)
    }

    /// The number of joints in a subtree, and of their position coordinates.
    fn sizes(&self, top: Part<'a>) -> Result<(usize, usize), RobotError> {
        let (mut joints, mut coordinates, mut pending) = (0, 0, vec![top]);
        while let Some(body) = pending.pop() {
            let parts = self.parts(body.element, body.class)?;
            for (_, kind) in self.joints(&parts)? {
                joints += 1;
                coordinates += match kind {
                    "free" => 7,
                    "ball" => 4,
                    _ => 1,
                };
            }
            pending.extend(tagged(&parts, "body"));
        }
        Ok((joints, coordinates))
    }

    /// Adds a body's links. Returns the last, and the child bodies placed in its frame.
    fn body(&mut self, body: Part<'a>, parent: Option<usize>) -> Result<(usize, Vec<Part<'a>>), RobotError> {
        let parts = self.parts(body.element, body.class)?;
        let name = body.element.name().map_or_else(|| format!("body_{}", self.model.tree.links.len()), str::to_owned);
        let joints = self.joints(&parts)?;
        let (mut last, mut link_from_body) = (parent, self.place(body)?);
        if parent.is_none() {
            self.model.tree.world_from_root = Some(std::mem::take(&mut link_from_body));
            self.root(&name, &joints)?;
        }
        for (index, &(part, kind)) in joints.iter().enumerate().filter(|_| parent.is_some()) {
            let styled = self.defaults.style(part.element, part.class)?;
            let (joint, reference_rad) = self.joint(&styled, kind, part.body_from_frame.rotation)?;
            let body_from_joint = Pose::at(part.body_from_frame.point(styled.array("pos")?.unwrap_or_default().into()));
            let link = Link {
                name: if index + 1 == joints.len() { name.clone() } else { format!("{name}_{}", joint.name) },
                parent: last,
                parent_from_link: link_from_body * body_from_joint * joint.motion(-reference_rad),
                joint: Some(joint),
                ..Link::default()
            };
            (last, link_from_body) = (Some(self.model.push(link, reference_rad)), body_from_joint.inverse());
        }
        let link = match last {
            Some(link) if !joints.is_empty() => link,
            _ => {
                let parent_from_link = std::mem::take(&mut link_from_body);
                self.model.push(Link { name: name.clone(), parent, parent_from_link, ..Link::default() }, 0.0)
            }
        };
        if Styled::bare(body.element).number("gravcomp", 0.0)? != 0.0 {
            self.model.note("gravity is not compensated", &name);
        }
        let in_link = |part: Part<'a>| Part { body_from_frame: link_from_body * part.body_from_frame, ..part };
        let parts: Vec<_> = parts.into_iter().map(in_link).collect();
        self.contents(link, &parts)?;
        Ok((link, tagged(&parts, "body").collect()))
    }

    fn root(&mut self, name: &str, joints: &[(Part<'a>, &str)]) -> Result<(), RobotError> {
        if let Some((part, kind)) = joints.iter().find(|(_, kind)| *kind != "free" || joints.len() > 1) {
            let problem = format!("holds the root body `{name}` by a {kind} joint, but a robot must float");
            return Err(part.element.error(problem, "replace the root's joints with one <freejoint/>"));
        }
        let Some((part, _)) = joints.first() else {
            self.model.note("the root has no free joint and is given one", name);
            return Ok(());
        };
        self.model.floats = true;
        let free = self.defaults.style(part.element, part.class)?;
        for attribute in ["armature", "damping", "frictionloss", "stiffness"] {
            if free.overlaid(attribute, [0.0; 3])? != [0.0; 3] {
                self.model.note("the root moves freely, without its joint's", attribute);
            }
        }
        Ok(())
    }

    /// The next link's joint, and its `ref`.
    fn joint(&mut self, styled: &Styled, kind: &str, body_from_frame: DQuat) -> Result<(LinkJoint, f64), RobotError> {
        let (element, link) = (styled.element, self.model.tree.links.len());
        if kind == "free" {
            return Err(element.error("is a free joint below the root", "replace it with hinges"));
        }
        let name = element.name().map_or_else(|| format!("joint_{link}"), str::to_owned);
        if self.model.link_of_joint.insert(name.clone(), link).is_some() {
            return Err(element.error("repeats another joint's name", "rename one of them"));
        }
        let axis = DVec3::from(styled.array("axis")?.unwrap_or([0.0, 0.0, 1.0])).try_normalize();
        let axis = axis.ok_or_else(|| element.error("has a zero axis", "give the direction that it turns about"))?;
        let unit = if kind == "slide" { 1.0 } else { self.compiler.angle_unit_rad };
        let [damping, higher_damping @ ..] = styled.overlaid("damping", [0.0; 3])?;
        let [stiffness, higher_stiffness @ ..] = styled.overlaid("stiffness", [0.0; 3])?;
        if [higher_damping, higher_stiffness] != [[0.0; 2]; 2] || styled.text("springdamper").is_some() {
            self.model.note("joints keep only their linear `stiffness` and `damping`", &name);
        }
        if styled.text("actuatorgravcomp") == Some("true") {
            self.model.note("gravity is not compensated", &name);
        }
        if contacts::has_custom_solver(styled)? {
            self.model.note("joint limits and dry friction use MuJoCo's default solref, solimp and margin", &name);
        }
        let torques = styled.limits("actuatorfrclimited", "actuatorfrcrange")?;
        let joint = LinkJoint {
            slides: kind == "slide",
            compound: (kind == "ball").then_some("ball"),
            axis: body_from_frame * axis,
            range_rad: styled.limits("limited", "range")?.map(|range| range.map(|end| end * unit)),
            damping_nms: Some(damping),
            armature_kgm2: Some(styled.number("armature", 0.0)?),
            stiffness_nm: Some(stiffness),
            spring_rest_rad: Some(styled.number("springref", 0.0)? * unit),
            friction_nm: Some(styled.number("frictionloss", 0.0)?),
            torque_limit_nm: torques.map(|range| self.model.symmetric(range, &name)),
            name,
            ..LinkJoint::default()
        };
        Ok((joint, styled.number("ref", 0.0)? * unit))
    }

    /// Gives a link the geoms, sites and mass among `parts`, which are placed in its frame.
    fn contents(&mut self, link: usize, parts: &[Part<'a>]) -> Result<(), RobotError> {
        let first = self.model.geoms.len();
        for part in tagged(parts, "geom") {
            let styled = self.defaults.style(part.element, part.class)?;
            let geom = Geom::read(styled, link, part.body_from_frame, &self.assets, self.compiler)?;
            if geom.collides && geom.ellipsoid_m.is_some() {
                self.model.note("ellipsoids collide as capsules", part.element.name().unwrap_or("unnamed"));
            }
            self.model.geoms.push(geom);
        }
        for part in tagged(parts, "site") {
            let position_m = self.defaults.style(part.element, part.class)?.array("pos")?.unwrap_or_default();
            let position_m = part.body_from_frame.point(position_m.into());
            self.model.sites.extend(part.element.name().map(|name| Site { name, link, position_m }));
        }
        let declared = tagged(parts, "inertial").next().map(|part| (part.element, part.body_from_frame));
        self.model.tree.links[link].inertial = mass::of_body(declared, &self.model.geoms[first..], self.compiler)?;
        Ok(())
    }
}
