//! The ways in which URDF's extensions close a loop, which URDF itself cannot.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{LinkTree, RobotError, xml};

pub(super) const OPEN_LOOP: &str = "remove it, and drive the main chain's joints directly";

/// Adds the loops that simulators' elements declare.
pub(super) fn read(file: &str, root: Node, tree: &mut LinkTree) -> Result<(), RobotError> {
    let closes_loop = |node: &Node| match (node.parent().map_or("", |it| it.tag_name().name()), node.tag_name().name())
    {
        ("robot", "loop_joint" | "loop" | "constraint" | "drake_ball_constraint" | "drake_linear_bushing_rpy") => true,
        ("gazebo", "joint") => node.children().any(|child| child.has_tag_name("child")),
        ("equality", "connect" | "weld") => true,
        _ => false,
    };
    let mut closures = root.descendants().filter(closes_loop).peekable();
    if closures.peek().is_none() {
        return Ok(());
    }
    let mut link_of: HashMap<_, _> = tree.links.iter().enumerate().map(|(link, it)| (it.name.clone(), link)).collect();
    for frame in root.children().filter(|node| node.has_tag_name("frame")) {
        let link = frame.attribute("link").and_then(|link| link_of.get(link)).copied();
        link_of.extend(frame.attribute("name").map(str::to_owned).zip(link));
    }
    for node in closures {
        // Each extension has its own names for the two ends, as attributes or as text.
        let attributes =
            node.descendants().flat_map(|it| it.attributes().filter(move |key| it != node || key.name() != "name"));
        let words: Vec<_> = attributes
            .map(|it| it.value())
            .chain(node.descendants().filter_map(|it| it.text()))
            .map(str::trim)
            .collect();
        let mut ends: Vec<_> = words.iter().filter_map(|&word| link_of.get(word).copied()).collect();
        ends.dedup();
        let name = node.attribute("name").unwrap_or(node.tag_name().name());
        match ends[..] {
            _ if words.contains(&"world") => {
                tree.notes.push(format!("`{name}` ties the robot to the world, and was left out"))
            }
            [a, b, ..] => tree.close_loop(name, a, b),
            _ => {
                let problem = format!("line {}: `{name}` closes a loop, but names no two links", xml::line(node));
                return Err(RobotError::new(file, problem, OPEN_LOOP));
            }
        }
    }
    Ok(())
}
