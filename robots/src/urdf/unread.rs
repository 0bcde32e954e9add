//! Notes on what a URDF says about physics that is not read, or is not likely to be meant.

use std::collections::BTreeSet;

use roxmltree::Node;

use crate::import::note;

/// Elements and attributes with which simulators' extensions change the physics.
const EXTENSIONS: [&str; 18] = [
    "mu1",
    "mu2",
    "mu",
    "kp",
    "kd",
    "springStiffness",
    "dampingFactor",
    "turnGravityOff",
    "lateral_friction",
    "rolling_friction",
    "spinning_friction",
    "stiffness",
    "inertia_scaling",
    "armature",
    "rotor_inertia",
    "drake_rotor_inertia",
    "safety_controller",
    "mujoco",
];
const SINGLE: [&str; 8] = ["origin", "inertial", "mass", "inertia", "axis", "limit", "dynamics", "geometry"];

pub(super) fn notes(root: Node, notes: &mut Vec<String>) {
    let (mut repeated, mut in_degrees) = (BTreeSet::new(), Vec::new());
    for owner in root.children().filter(|node| node.has_tag_name("link") || node.has_tag_name("joint")) {
        let name = owner.attribute("name").unwrap_or_default();
        let parts = owner.children().filter(|node| node.has_tag_name("inertial") || node.has_tag_name("collision"));
        for (holder, tag) in std::iter::once(owner).chain(parts).flat_map(|holder| SINGLE.map(|tag| (holder, tag))) {
            let mut texts =
                holder.children().filter(|it| it.has_tag_name(tag)).map(|it| &it.document().input_text()[it.range()]);
            if texts.next().is_some_and(|first| texts.any(|other| other != first)) {
                repeated.insert(format!("<{tag}> in {name}"));
            }
        }
        let angles = owner.children().find(|it| it.has_tag_name("origin")).and_then(|it| it.attribute("rpy"));
        let mut angles = angles.unwrap_or_default().split_whitespace().filter_map(|word| word.parse::<f64>().ok());
        in_degrees.extend(angles.any(|angle| angle != 0.0 && angle % 15.0 == 0.0).then_some(name));
    }
    note(notes, "of elements that are given twice, the first was taken", repeated.iter().map(String::as_str));
    note(notes, "an `rpy` that looks like degrees was read as radians, as URDF has it", in_degrees);

    let in_plugin =
        |node: &Node| node.ancestors().any(|it| ["plugin", "sensor", "ros2_control"].contains(&it.tag_name().name()));
    let unread = root.descendants().flat_map(|node| {
        let attributes = node.attributes().map(|it| it.name());
        let names = std::iter::once(node.tag_name().name()).chain(attributes).filter(|name| EXTENSIONS.contains(name));
        // Most <mujoco> blocks only say where the meshes are.
        let idle = move |name: &str| {
            name == "mujoco" && node.children().all(|it| !it.is_element() || it.has_tag_name("compiler"))
        };
        names.filter(move |name| !idle(name) && !in_plugin(&node))
    });
    note(notes, "settings for other simulators were left out", unread.collect::<BTreeSet<_>>());
}
