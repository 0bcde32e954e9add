//! Reads URDF into a [`LinkTree`].

mod link;
mod loops;
mod tidy;
mod unread;

use std::collections::{HashMap, HashSet};

use roxmltree::Node;
use urdf_rs::JointType;

use crate::tree::MAX_LINKS;
use crate::{LinkTree, RobotError, nearest, xml};
use loops::OPEN_LOOP;

const EXPAND_XACRO: &str = "save it as a file, from which xacro is expanded";

/// Reads a `<robot>` element. `file` names it in errors.
pub(crate) fn read(file: &str, root: Node) -> Result<LinkTree, RobotError> {
    refuse_unsupported(file, root)?;
    let robot = urdf_rs::read_from_string(&tidy::tidy(file, root)?)
        .map_err(|error| RobotError::new(file, format!("invalid URDF: {error}"), "correct the file"))?;
    let Connections { first, joints_from, closing } = connect(file, &robot)?;
    let colours = link::colours(&robot);
    let mut tree = LinkTree { name: robot.name.clone(), ..LinkTree::default() };
    let mut places = vec![None; robot.links.len()];
    let mut pending = vec![(first, None::<(usize, &urdf_rs::Joint)>, false)];
    while let Some((index, attachment, mass_above)) = pending.pop() {
        places[index] = Some(tree.links.len());
        let mut link = link::convert(&robot.links[index], &colours);
        if let Some((parent, joint)) = attachment {
            link.parent = Some(parent);
            link.parent_from_link = link::pose(&joint.origin);
            match &joint.joint_type {
                JointType::Fixed => link.fixed_joint = Some(joint.name.clone()),
                JointType::Floating | JointType::Planar if !mass_above => {
                    tree.notes
                        .push(format!("joint `{}` to the world was ignored: the trunk always floats", joint.name));
                }
                _ => link.joint = Some(link::joint(joint)),
            }
        }
        let has_mass = mass_above || link.inertial.is_some_and(|inertial| inertial.mass_kg > 1e-3);
        let children = joints_from[index].iter().rev();
        pending.extend(children.map(|&(joint, child)| (child, Some((tree.links.len(), joint)), has_mass)));
        tree.links.push(link);
    }
    for (link, _) in robot.links.iter().zip(&places).filter(|(_, place)| place.is_none()) {
        if link.inertial.mass.value != 0.0 {
            let problem = format!("link `{}` is not connected to the root `{}`", link.name, tree.links[0].name);
            return Err(RobotError::new(file, problem, "attach it with a joint, or remove it"));
        }
        tree.notes.push(format!("link `{}` has no mass and is not connected, so it was ignored", link.name));
    }
    for (name, ends) in closing {
        if let [Some(a), Some(b)] = ends.map(|end| places[end]) {
            tree.close_loop(name, a, b);
        }
    }
    loops::read(file, root, &mut tree)?;
    unread::notes(root, &mut tree.notes);
    Ok(tree)
}

fn refuse_unsupported(file: &str, root: Node) -> Result<(), RobotError> {
    if let Some((node, name)) =
        root.descendants().find_map(|it| Some((it, it.tag_name().name().strip_prefix("xacro_")?)))
    {
        let problem = format!("line {}: <xacro:{name}> is unexpanded xacro", xml::line(node));
        return Err(RobotError::new(file, problem, EXPAND_XACRO));
    }
    let count = |tag| root.children().filter(|child| child.has_tag_name(tag)).count();
    if count("link").max(count("joint")) > MAX_LINKS {
        return Err(RobotError::new(file, format!("the robot has more than {MAX_LINKS} links"), "merge fixed links"));
    }
    Ok(())
}

struct Connections<'a> {
    /// The root link.
    first: usize,
    /// Each link's outgoing joints, with their child links.
    joints_from: Vec<Vec<(&'a urdf_rs::Joint, usize)>>,
    /// The joints that give a link a second parent, each with its two links.
    closing: Vec<(&'a str, [usize; 2])>,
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
    let (mut has_parent, mut closing) = (vec![false; robot.links.len()], Vec::new());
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
        if std::mem::replace(&mut has_parent[child], true) {
            closing.push((joint.name.as_str(), [parent, child]));
        } else {
            joints_from[parent].push((joint, child));
        }
    }
    let roots = (0..robot.links.len()).rev().filter(|&link| !has_parent[link]);
    match (roots.max_by_key(|&link| joints_from[link].len()), robot.joints.last()) {
        (Some(first), _) => Ok(Connections { first, joints_from, closing }),
        (None, Some(joint)) => {
            Err(RobotError::new(file, format!("joint `{}` is part of a loop", joint.name), OPEN_LOOP))
        }
        (None, None) => Err(RobotError::new(file, "the robot has no <link>", "check that it is the complete URDF")),
    }
}
