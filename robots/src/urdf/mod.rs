//! Reads URDF into a [`LinkTree`].

mod link;
mod tidy;

use std::collections::{HashMap, HashSet};

use roxmltree::Node;
use urdf_rs::JointType;

use crate::tree::MAX_LINKS;
use crate::{LinkTree, RobotError, nearest, xml};

const EXPAND_XACRO: &str = "expand the file first, with `xacro robot.urdf.xacro -o robot.urdf`";
const OPEN_LOOP: &str = "closed loops cannot be simulated, so remove it and drive the main chain's joints directly";

/// Reads a `<robot>` element. `file` names it in errors.
pub(crate) fn read(file: &str, root: Node) -> Result<LinkTree, RobotError> {
    refuse_unsupported(file, root)?;
    let robot = urdf_rs::read_from_string(&tidy::tidy(file, root)?)
        .map_err(|error| RobotError::new(file, format!("invalid URDF: {error}"), "correct the file"))?;
    let Connections { root, joints_from } = connect(file, &robot)?;
    let colours = link::colours(&robot);
    let mut tree = LinkTree { name: robot.name.clone(), ..LinkTree::default() };
    let mut reached = vec![false; robot.links.len()];
    let mut pending = vec![(root, None::<(usize, &urdf_rs::Joint)>, false)];
    while let Some((index, attachment, mass_above)) = pending.pop() {
        reached[index] = true;
        let mut link = link::convert(&robot.links[index], &colours);
        if let Some((parent, joint)) = attachment {
            link.parent = Some(parent);
            link.parent_from_link = link::pose(&joint.origin);
            match &joint.joint_type {
                JointType::Fixed => link.fixed_joint = Some(joint.name.clone()),
                JointType::Revolute | JointType::Continuous | JointType::Prismatic => {
                    link.joint = Some(link::joint(joint))
                }
                JointType::Floating | JointType::Planar if !mass_above => {
                    tree.notes
                        .push(format!("joint `{}` to the world was ignored: the trunk always floats", joint.name));
                }
                kind => {
                    let kind = format!("{kind:?}").to_lowercase();
                    let problem = format!("joint `{}` is {kind}, but only hinges can be simulated", joint.name);
                    return Err(RobotError::new(file, problem, "change its type to revolute or fixed"));
                }
            }
        }
        let has_mass = mass_above || link.inertial.is_some_and(|inertial| inertial.mass_kg > 1e-3);
        let children = joints_from[index].iter().rev();
        pending.extend(children.map(|&(joint, child)| (child, Some((tree.links.len(), joint)), has_mass)));
        tree.links.push(link);
    }
    for (link, _) in robot.links.iter().zip(reached).filter(|(_, reached)| !reached) {
        if link.inertial.mass.value != 0.0 {
            let problem = format!("link `{}` is not connected to the root `{}`", link.name, tree.links[0].name);
            return Err(RobotError::new(file, problem, "attach it with a joint, or remove it"));
        }
        tree.notes.push(format!("link `{}` has no mass and is not connected, so it was ignored", link.name));
    }
    Ok(tree)
}

/// Refuses xacro, and the ways in which simulators' extensions close a loop.
fn refuse_unsupported(file: &str, root: Node) -> Result<(), RobotError> {
    for node in root.descendants().filter(Node::is_element) {
        let tag = node.tag_name().name();
        let parent = node.parent().map_or("", |parent| parent.tag_name().name());
        let refuse =
            |problem, remedy| Err(RobotError::new(file, format!("line {}: {problem}", xml::line(node)), remedy));
        if let Some(name) = tag.strip_prefix("xacro_") {
            return refuse(format!("<xacro:{name}> is unexpanded xacro"), EXPAND_XACRO);
        }
        let closes_loop = match (parent, tag) {
            ("robot", "loop_joint" | "loop" | "constraint" | "drake_ball_constraint" | "drake_linear_bushing_rpy") => {
                true
            }
            ("gazebo", "joint") => node.children().any(|child| child.has_tag_name("child")),
            ("equality", "connect" | "weld") => true,
            _ => false,
        };
        if closes_loop {
            let name = node.attribute("name").unwrap_or(tag);
            return refuse(format!("`{name}` in <{parent}> closes a kinematic loop"), OPEN_LOOP);
        }
    }
    let count = |tag| root.children().filter(|child| child.has_tag_name(tag)).count();
    if count("link").max(count("joint")) > MAX_LINKS {
        return Err(RobotError::new(file, format!("the robot has more than {MAX_LINKS} links"), "merge fixed links"));
    }
    Ok(())
}

/// The root link, and each link's outgoing joints with their child links.
struct Connections<'a> {
    root: usize,
    joints_from: Vec<Vec<(&'a urdf_rs::Joint, usize)>>,
}

fn connect<'a>(file: &str, robot: &'a urdf_rs::Robot) -> Result<Connections<'a>, RobotError> {
    let twice = |kind, name| RobotError::new(file, format!("two {kind}s are named `{name}`"), "rename or remove one");
    let mut index_of = HashMap::new();
    for (index, link) in robot.links.iter().enumerate() {
        if index_of.insert(link.name.as_str(), index).is_some() {
            return Err(twice("link", &link.name));
        }
    }
    let mut joints_from = vec![Vec::new(); robot.links.len()];
    let mut joint_into = vec![None; robot.links.len()];
    let mut joint_names = HashSet::new();
    for joint in &robot.joints {
        if !joint_names.insert(&joint.name) {
            return Err(twice("joint", &joint.name));
        }
        // Gazebo lets a joint name the world without declaring it.
        if joint.parent.link == "world" && !index_of.contains_key("world") {
            continue;
        }
        let find = |name: &str| {
            index_of.get(name).copied().ok_or_else(|| {
                let problem = format!("joint `{}` names the link `{name}`, which does not exist", joint.name);
                let hint = nearest(name, robot.links.iter().map(|link| link.name.as_str()));
                RobotError::new(
                    file,
                    problem,
                    hint.map_or("add the link".into(), |hint| format!("did you mean `{hint}`?")),
                )
            })
        };
        let (parent, child) = (find(&joint.parent.link)?, find(&joint.child.link)?);
        if let Some(other) = joint_into[child].replace(&joint.name) {
            let problem = format!("joint `{}` closes a loop with `{other}` at link `{}`", joint.name, joint.child.link);
            return Err(RobotError::new(file, problem, OPEN_LOOP));
        }
        joints_from[parent].push((joint, child));
    }
    let roots = (0..robot.links.len()).rev().filter(|&link| joint_into[link].is_none());
    match (roots.max_by_key(|&link| joints_from[link].len()), robot.joints.last()) {
        (Some(root), _) => Ok(Connections { root, joints_from }),
        (None, Some(joint)) => {
            Err(RobotError::new(file, format!("joint `{}` is part of a loop", joint.name), OPEN_LOOP))
        }
        (None, None) => Err(RobotError::new(file, "the robot has no <link>", "check that it is the complete URDF")),
    }
}
