//! Writes a MuJoCo scene with the bodies, contacts and motors that our engine simulates.
//!
//! Bodies are the merged ones, because MuJoCo derives a contact's softness from the centre of mass of the body that
//! touches. The trunk keeps the frame of the file's root link, so `qpos` means the same for both files.

use std::collections::HashSet;

use glam::DVec3;

use super::files::MeshPaths;
use super::fresh::unused;
use super::links::{Redesigned, coincide};
use super::numbers::{number, numbers, quaternion, vector};
use super::outline::Outline;
use super::splice::Attributes;
use crate::ground::Ground;
use crate::tree::{Form, Solid};
use crate::{Foot, Geometry, Imported, Inertial, Joint, PHYSICS_STEP_S, Pose, Robot, Shape};

/// How far from the start a scene holds ground that repeats.
const GROUND_REACH_M: f64 = 6.0;

struct Scene<'a> {
    robot: &'a Robot,
    ground: &'a Ground,
    /// For each body, what is drawn on it, in its frame.
    drawn: Vec<Vec<(Pose, &'a Solid)>>,
    paths: &'a MeshPaths<'a>,
    out: Outline,
    geom_names: HashSet<String>,
    soles: Vec<String>,
    meshes: Vec<(String, DVec3)>,
}

pub fn write(imported: &Imported, links: &Redesigned, robot: &Robot, ground: &Ground, paths: &MeshPaths) -> String {
    let mut drawn = vec![Vec::new(); robot.bodies.len()];
    for ((link, &body), &body_from_link) in
        links.tree.links.iter().zip(&imported.body_of_link).zip(&links.body_from_link)
    {
        let usable = |solid: &&Solid| match &solid.form {
            Form::Primitive(geometry) => sizes(*geometry).1.iter().all(|&size_m| size_m > 0.0),
            Form::Mesh { path, .. } => paths.for_mujoco(path).is_some(),
        };
        let complete = !link.visuals.is_empty() && link.visuals.iter().all(|solid| usable(&solid));
        let solids = if complete || link.collisions.is_empty() { &link.visuals } else { &link.collisions };
        drawn[body].extend(solids.iter().filter(usable).map(|solid| (body_from_link * solid.link_from_solid, solid)));
    }
    let geom_names = HashSet::from(["floor".to_owned()]);
    let mut scene = Scene {
        robot,
        ground,
        drawn,
        paths,
        out: Outline::default(),
        geom_names,
        soles: Vec::new(),
        meshes: Vec::new(),
    };
    scene.out.open("mujoco", &[("model", robot.name.to_string())]);
    scene.out.line(r#"<compiler angle="radian" inertiafromgeom="false"/>"#);
    scene.out.line(&format!(r#"<option timestep="{PHYSICS_STEP_S}"><flag eulerdamp="disable"/></option>"#));
    scene.out.line(r#"<default><geom contype="0" conaffinity="0"/></default>"#);
    scene.world();
    scene.sections();
    scene.out.finish()
}

fn placed(pose: Pose) -> Attributes {
    vec![("pos", vector(pose.position_m)), ("quat", quaternion(pose.rotation))]
}

fn sizes(geometry: Geometry) -> (&'static str, Vec<f64>) {
    match geometry {
        Geometry::Sphere { radius_m } => ("sphere", vec![radius_m]),
        Geometry::Box { half_size_m } => ("box", half_size_m.to_array().to_vec()),
        Geometry::Capsule { radius_m, half_length_m } => ("capsule", vec![radius_m, half_length_m]),
        Geometry::Cylinder { radius_m, half_length_m } => ("cylinder", vec![radius_m, half_length_m]),
    }
}

fn primitive(geometry: Geometry) -> Attributes {
    let (kind, sizes_m) = sizes(geometry);
    vec![("type", kind.to_owned()), ("size", numbers(sizes_m))]
}

fn hinge(joint: &Joint) -> Attributes {
    vec![
        ("name", joint.name.to_string()),
        ("axis", vector(joint.axis)),
        ("range", numbers(joint.range_rad)),
        ("damping", number(joint.damping_nms)),
        ("armature", number(joint.armature_kgm2)),
        ("stiffness", number(joint.stiffness_nm)),
        ("springref", number(joint.spring_rest_rad)),
        ("frictionloss", number(joint.friction_nm)),
    ]
}

fn inertial(inertial: Inertial) -> Attributes {
    let [xx, xy, xz, _, yy, yz, _, _, zz] = inertial.inertia_kgm2.to_cols_array();
    // MuJoCo allows no rounding error in the triangle inequality, which a flat or repaired body only just meets.
    let (moments, _) = inertial.principal();
    let margin = (2.0 * moments.max_element() - moments.element_sum() * (1.0 - 1e-11)).max(0.0);
    let tensor = [xx + margin, yy + margin, zz + margin, xy, xz, yz];
    vec![("pos", vector(inertial.com_m)), ("mass", number(inertial.mass_kg)), ("fullinertia", numbers(tensor))]
}

impl Scene<'_> {
    /// The frame that a body is written in, from its own.
    fn frame(&self, body: usize) -> Pose {
        if body == 0 { self.robot.root_from_trunk } else { Pose::IDENTITY }
    }

    fn world_from_root(&self) -> Pose {
        self.ground.standing_pose(self.robot, self.ground.start_m) * self.robot.root_from_trunk.inverse()
    }

    /// Feet meet the floor through pairs. Boxes are too many for that, so they meet them through the second bit of their
    /// masks, with the priority that makes their friction count.
    fn ground(&mut self) {
        let Ground { blocks, period_m, start_m, .. } = self.ground;
        let plane = if self.ground.is_flat() { Vec::new() } else { placed(self.ground.world_from_plane()) };
        let floor =
            [("name", "floor"), ("type", "plane"), ("size", "0 0 0.1"), ("contype", "1"), ("rgba", "0.35 0.4 0.45 1")];
        self.out.leaf("geom", &[&floor.map(|(key, value)| (key, value.to_owned()))[..], &plane].concat());
        let friction = number(self.robot.ground_friction);
        let solid = [("contype", "3"), ("priority", "1"), ("friction", &friction), ("rgba", "0.6 0.56 0.5 1")];
        let solid = solid.map(|(key, value)| (key, value.to_owned())).to_vec();
        for block in period_m.map_or(blocks.clone(), |_| self.ground.blocks_within(*start_m, GROUND_REACH_M)) {
            let form = primitive(Geometry::Box { half_size_m: block.half_size_m });
            self.out.leaf("geom", &[form, placed(block.world_from_block), solid.clone()].concat());
        }
    }

    fn world(&mut self) {
        self.out.open("worldbody", &[]);
        self.out.line(r#"<light pos="0 0 4" dir="0 0 -1" directional="true"/>"#);
        self.ground();
        let mut ancestors = Vec::new();
        for (index, body) in self.robot.bodies.iter().enumerate() {
            while ancestors.last() != body.parent.as_ref() {
                ancestors.pop();
                self.out.close();
            }
            ancestors.push(index);
            let pose =
                body.parent.map_or_else(|| self.world_from_root(), |parent| self.frame(parent) * body.parent_from_body);
            self.out.open("body", &[vec![("name", body.name.to_string())], placed(pose)].concat());
            self.out.leaf("inertial", &inertial(body.inertial.moved(self.frame(index))));
            if index == 0 {
                self.out.line("<freejoint/>");
                let imu = Pose::at(self.robot.imu_position_m);
                self.out.leaf("site", &[vec![("name", "imu".to_owned())], placed(self.frame(0) * imu)].concat());
            } else {
                self.out.leaf("joint", &hinge(&self.robot.joints[index - 1]));
            }
            self.draw(index);
            self.feet(index);
            self.hull(index);
        }
        (0..=ancestors.len()).for_each(|_| self.out.close());
    }

    /// A body with nothing to draw is drawn as its proxies.
    fn draw(&mut self, body: usize) {
        let frame = self.frame(body);
        let soles: Vec<_> =
            self.robot.feet.iter().filter(|foot| foot.body == body).flat_map(|foot| &foot.shapes).collect();
        for &(owner_from_shape, solid) in &self.drawn[body] {
            let form = match &solid.form {
                &Form::Primitive(geometry)
                    if soles.iter().any(|it| coincide(it, &Shape { owner_from_shape, geometry })) =>
                {
                    continue;
                }
                Form::Primitive(geometry) => primitive(*geometry),
                Form::Mesh { path, scale } => {
                    self.meshes.extend(self.paths.for_mujoco(path).map(|path| (path, *scale)));
                    vec![("type", "mesh".to_owned()), ("mesh", format!("mesh_{}", self.meshes.len()))]
                }
            };
            let colour = solid.rgba.map(|rgba| ("rgba", rgba.map(|channel| channel.to_string()).join(" ")));
            self.out.leaf("geom", &[form, placed(frame * owner_from_shape), Vec::from_iter(colour)].concat());
        }
        for proxy in self
            .robot
            .proxies
            .iter()
            .filter(|proxy| proxy.body == body && !proxy.on_foot && self.drawn[body].is_empty())
        {
            self.out.leaf("geom", &[("size", number(proxy.radius_m)), ("pos", vector(frame.point(proxy.centre_m)))]);
        }
    }

    /// Hidden spheres that a fallen robot lies on. The legs get none, since their knees may brush the floor in a step.
    fn hull(&mut self, body: usize) {
        let Robot { bodies, feet, proxies, .. } = self.robot;
        let bears = |foot: &&Foot| std::iter::successors(Some(foot.body), |&it| bodies[it].parent).any(|it| it == body);
        let in_leg = body != 0 && feet.iter().filter(bears).count() == 1;
        for proxy in proxies.iter().filter(|proxy| proxy.body == body && !proxy.on_foot && !in_leg) {
            let place = [("size", number(proxy.radius_m)), ("pos", vector(self.frame(body).point(proxy.centre_m)))];
            self.out.leaf("geom", &[place, [("conaffinity", "1".to_owned()), ("group", "3".to_owned())]].concat());
        }
    }

    /// A foot on a link of its own keeps that name as a massless body, whose centre of mass is its parent's.
    fn feet(&mut self, body: usize) {
        let (frame, owner) = (self.frame(body), &self.robot.bodies[body]);
        for foot in self.robot.feet.iter().filter(|foot| foot.body == body) {
            let own_link = foot.name != owner.name;
            if own_link {
                self.out.open("body", &[("name", foot.name.to_string())]);
                let weightless = [("mass", "0".to_owned()), ("diaginertia", "0 0 0".to_owned())];
                self.out.leaf(
                    "inertial",
                    &[&[("pos", vector(frame.point(owner.inertial.com_m)))], &weightless[..]].concat(),
                );
            }
            for (index, shape) in foot.shapes.iter().enumerate() {
                let name = unused(&foot.name, &format!("_{index}"), &mut self.geom_names);
                let pose = frame * shape.owner_from_shape;
                let mask = Vec::from_iter((!self.ground.blocks.is_empty()).then(|| ("conaffinity", "2".to_owned())));
                self.out.leaf(
                    "geom",
                    &[vec![("name", name.clone())], primitive(shape.geometry), placed(pose), mask].concat(),
                );
                self.soles.push(name);
            }
            if own_link {
                self.out.close();
            }
        }
    }

    fn sections(&mut self) {
        let (robot, start) = (self.robot, self.world_from_root());
        let out = &mut self.out;
        out.open("asset", &[]);
        for (number, (file, scale)) in (1..).zip(self.meshes.drain(..)) {
            let name = format!("mesh_{number}");
            out.leaf(
                "mesh",
                &[("name", name), ("file", file), ("scale", vector(scale)), ("inertia", "shell".to_owned())],
            );
        }
        out.close();
        out.open("contact", &[]);
        for sole in self.soles.drain(..) {
            let friction = numbers([robot.ground_friction; 2]);
            out.leaf("pair", &[("geom1", "floor".to_owned()), ("geom2", sole), ("friction", friction)]);
        }
        out.close();
        out.open("actuator", &[]);
        for Joint { name, actuator, motor, .. } in &robot.joints {
            let names = ["name", "joint"].map(|attribute| (attribute, name.to_string()));
            // MuJoCo reads an empty range as no limit.
            let limit_nm = actuator.torque_limit_nm.max(1e-12);
            let (tag, law) = match motor.stall_torque_nm() {
                None => {
                    let gains = [("kp", number(actuator.kp_nm)), ("kv", number(actuator.kd_nms))];
                    ("position", [&gains[..], &[("forcerange", numbers([-limit_nm, limit_nm]))]].concat())
                }
                // Only the line from stall to no load matters, so the supply is taken as 1 V.
                Some(stall_nm) => {
                    let line = ("nominal", numbers([1.0, stall_nm, motor.no_load_speed_radps]));
                    let controller = ("controller", numbers([actuator.kp_nm, 0.0, actuator.kd_nms, 0.0, 0.0, 1.0]));
                    ("dcmotor", vec![("input", "pos".to_owned()), line, controller, ("saturation", number(limit_nm))])
                }
            };
            out.leaf(tag, &[&names[..], &law].concat());
        }
        out.close();
        out.line(r#"<sensor><gyro name="gyro" site="imu"/><velocimeter name="velocity" site="imu"/></sensor>"#);
        let stance = numbers(robot.nominal_rad());
        let qpos = format!("{} {} {stance}", vector(start.position_m), quaternion(start.rotation));
        out.open("keyframe", &[]);
        out.leaf("key", &[("name", "home".to_owned()), ("qpos", qpos), ("ctrl", stance)]);
    }
}
