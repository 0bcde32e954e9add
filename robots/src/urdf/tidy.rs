//! Rewrites a maker's URDF as the small, strict subset that urdf-rs reads.
//!
//! urdf-rs rejects what other tools let pass (a limit with no velocity, a nameless material, a repeated element), takes
//! `1 x 2 3` for a vector, and reports no line. So numbers are checked here, and everything unknown is left out.

use std::fmt::Write;

use quick_xml::escape::escape;
use roxmltree::Node;

use crate::{RobotError, xml};

/// What an attribute must hold.
enum Value {
    /// Text that must be there.
    Name,
    /// Text, with a default.
    Text(&'static str),
    /// So many finite numbers, which must be there.
    Needed(usize),
    /// So many finite numbers, or nothing.
    Optional(usize),
    /// One number, which may be infinite; zero if absent.
    OrZero,
}
use Value::{Name, Needed, Optional, OrZero, Text};

/// The attributes and child elements that are kept.
fn schema(element: &str) -> (&'static [(&'static str, Value)], &'static [&'static str]) {
    match element {
        "robot" => (&[("name", Text("robot")), ("version", Text("1.0"))], &["link", "joint", "material"]),
        "link" => (&[("name", Name)], &["inertial", "visual", "collision"]),
        "inertial" => (&[], &["origin", "mass", "inertia"]),
        "origin" => (&[("xyz", Optional(3)), ("rpy", Optional(3)), ("quat_xyzw", Optional(4))], &[]),
        "mass" => (&[("value", Needed(1))], &[]),
        "inertia" => (
            &[("ixx", OrZero), ("ixy", OrZero), ("ixz", OrZero), ("iyy", OrZero), ("iyz", OrZero), ("izz", OrZero)],
            &[],
        ),
        "visual" => (&[("name", Text(""))], &["origin", "geometry", "material"]),
        "collision" => (&[("name", Text(""))], &["origin", "geometry"]),
        "geometry" => (&[], &["box", "sphere", "cylinder", "capsule", "mesh"]),
        "box" => (&[("size", Needed(3))], &[]),
        "sphere" => (&[("radius", Needed(1))], &[]),
        "cylinder" | "capsule" => (&[("radius", Needed(1)), ("length", Needed(1))], &[]),
        "mesh" => (&[("filename", Text("")), ("scale", Optional(3))], &[]),
        "material" => (&[("name", Text(""))], &["color"]),
        "color" => (&[("rgba", Needed(4))], &[]),
        "joint" => {
            (&[("name", Name), ("type", Name)], &["origin", "parent", "child", "axis", "limit", "dynamics", "mimic"])
        }
        "parent" | "child" => (&[("link", Name)], &[]),
        "axis" => (&[("xyz", Needed(3))], &[]),
        "limit" => (&[("lower", OrZero), ("upper", OrZero), ("effort", OrZero), ("velocity", OrZero)], &[]),
        "dynamics" => (&[("damping", OrZero), ("friction", OrZero)], &[]),
        _ => (&[("joint", Name)], &[]),
    }
}

const JOINT_TYPES: [&str; 7] = ["revolute", "continuous", "prismatic", "fixed", "floating", "planar", "spherical"];

/// What is wrong with an element, and the remedy.
struct Fault<'a, 'input>(Node<'a, 'input>, String, &'static str);

/// The strict form of a `<robot>` element.
pub(super) fn tidy(file: &str, robot: Node) -> Result<String, RobotError> {
    let mut text = String::new();
    copy(robot, &mut text).map_err(|Fault(node, problem, remedy)| {
        let owner = node.ancestors().find_map(|node| Some((node.tag_name().name(), node.attribute("name")?)));
        let (kind, name) = owner.unwrap_or(("robot", ""));
        RobotError::new(file, format!("line {}, {kind} `{name}`: {problem}", xml::line(node)), remedy)
    })?;
    Ok(text)
}

fn copy<'a, 'input>(node: Node<'a, 'input>, out: &mut String) -> Result<(), Fault<'a, 'input>> {
    let tag = node.tag_name().name();
    let (attributes, known) = schema(tag);
    let _ = write!(out, "<{tag}");
    for (name, value) in attributes {
        if let Some(text) = attribute(node, name, value)? {
            let _ = write!(out, " {name}=\"{}\"", escape(text));
        }
    }
    out.push('>');
    let mut kept = Vec::new();
    // urdf-rs needs the children of each kind side by side.
    for child in known.iter().flat_map(|&kind| node.children().filter(move |child| child.has_tag_name(kind))) {
        let name = child.tag_name().name();
        let repeats = tag == "robot" || matches!(name, "visual" | "collision");
        let seen = kept.contains(&name) || (tag == "geometry" && !kept.is_empty());
        let unused = node.attribute("type") == Some("fixed") && !matches!(name, "origin" | "parent" | "child");
        if (seen && !repeats) || unused {
            continue;
        }
        let start = out.len();
        match copy(child, out) {
            // A flaw in what is only drawn costs the drawing, and not the robot.
            Err(_) if matches!(name, "visual" | "material") => out.truncate(start),
            Err(fault) => return Err(fault),
            Ok(()) if !repeats => kept.push(name),
            Ok(()) => {}
        }
    }
    let needed: &[&str] = match tag {
        "joint" => &["parent", "child"],
        "visual" | "collision" => &["geometry"],
        "geometry" if kept.is_empty() => &["box>, <sphere>, <cylinder>, <capsule> or <mesh"],
        _ => &[],
    };
    if let Some(missing) = needed.iter().find(|name| !kept.contains(name)) {
        return Err(Fault(node, format!("<{tag}> has no <{missing}>"), "add it"));
    }
    if tag == "inertial" {
        out.push_str(if kept.contains(&"mass") { "" } else { r#"<mass value="0"/>"# });
        let no_inertia = r#"<inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/>"#;
        out.push_str(if kept.contains(&"inertia") { "" } else { no_inertia });
    }
    let _ = write!(out, "</{tag}>");
    Ok(())
}

fn attribute<'a, 'input>(
    node: Node<'a, 'input>,
    name: &str,
    value: &Value,
) -> Result<Option<&'a str>, Fault<'a, 'input>> {
    let tag = node.tag_name().name();
    let text = node.attribute(name).map(str::trim).filter(|text| !text.is_empty());
    let (text, count) = match (text, value) {
        (None, Name | Needed(_)) => return Err(Fault(node, format!("<{tag}> has no `{name}`"), "add the attribute")),
        (None, Text(default)) => return Ok(Some(default)),
        (None, OrZero) => return Ok(Some("0")),
        (None, Optional(_)) => return Ok(None),
        (Some(text), Name) if name == "type" && !JOINT_TYPES.contains(&text) => {
            return Err(Fault(node, format!("`{text}` is not a type of joint"), "use revolute, continuous or fixed"));
        }
        (Some(text), Name | Text(_)) => return Ok(Some(text)),
        (Some(text), OrZero) => (text, 1),
        (Some(text), Needed(count) | Optional(count)) => (text, *count),
    };
    let valid = |word: &str| word.parse::<f64>().is_ok_and(|x| x.is_finite() || (tag == "limit" && x.is_infinite()));
    if text.split_whitespace().count() == count && text.split_whitespace().all(valid) {
        return Ok(Some(text));
    }
    let shown: String = text.chars().take(80).collect();
    if text.contains("${") || text.contains("$(") {
        return Err(Fault(node, format!("`{shown}` is unexpanded xacro"), super::EXPAND_XACRO));
    }
    if text.split_whitespace().all(valid) {
        let problem = format!("`{name}` of <{tag}> is `{shown}`, which {}", xml::miscount(text, count, count));
        return Err(Fault(node, problem, "correct it"));
    }
    let problem = format!("`{name}` of <{tag}> is `{shown}`, but must be {count} finite number(s)");
    Err(Fault(node, problem, "write numbers with a decimal point, and separate them with spaces"))
}
