//! Equality constraints and tendons, which tie a tree's joints together.

use super::defaults::{Defaults, Styled};
use super::element::Element;
use super::model::Model;
use crate::RobotError;
use crate::tree::{Loop, MAX_LOOPS};

/// Records closed loops, turns joint equalities into mimic joints or fixed ones, and notes the ties that are left out.
pub fn read<'a>(root: &'a Element, defaults: &Defaults<'a>, model: &mut Model) -> Result<(), RobotError> {
    for equality in active(root, defaults)? {
        if ties_to_world(equality) {
            model.note("bodies tied to the world are set free", ends(equality)[0]);
            continue;
        }
        if equality.tag != "joint" {
            close_loop(root, equality, model)?;
            continue;
        }
        let name = equality.required("joint1")?;
        let Some(&link) = model.link_of_joint.get(name) else { continue };
        match (equality.text("joint2"), &mut model.tree.links[link].joint) {
            (Some(leader), Some(joint)) => joint.mimics = Some(leader.to_owned()),
            _ => {
                let offset_rad = Styled::bare(equality).overlaid("polycoef", [0.0; 5])?[0];
                model.held_still.push((link, model.references_rad[link] + offset_rad));
                model.note("joints that an equality holds still are fixed", name);
            }
        }
    }
    for tendon in root.items("tendon") {
        model.note("tendons are left out, with their limits and springs", tendon.name().unwrap_or("unnamed"));
    }
    Ok(())
}

fn close_loop(root: &Element, equality: &Element, model: &mut Model) -> Result<(), RobotError> {
    let ends = ends(equality);
    let name = equality.name().map_or_else(|| ends.join(" to "), str::to_owned);
    if model.tree.loops.len() > MAX_LOOPS {
        return Ok(());
    }
    let link_of = |end: &&str| match equality.text("site1") {
        Some(_) => model.sites.iter().find(|site| site.name == *end).map(|site| site.link),
        None => model.tree.links.iter().position(|link| link.name == *end),
    };
    match (equality.tag.as_str(), &ends.iter().filter_map(link_of).collect::<Vec<_>>()[..]) {
        ("connect" | "weld", &[a, b]) => model.tree.close_loop(&name, a, b),
        ("connect" | "weld", _) => model.note("ties to bodies that are not part of the robot are left out", &name),
        ("tendon", _) => tie_tendons(root, &name, &ends, model),
        _ => return Err(equality.error("is a kind of equality that cannot be simulated", "remove it")),
    }
    Ok(())
}

/// Records the joints that some tendons span as a loop.
pub fn tie_tendons(root: &Element, name: &str, tendons: &[&str], model: &mut Model) {
    let named = root.items("tendon").filter(|tendon| tendon.name().is_some_and(|name| tendons.contains(&name)));
    let parts: Vec<_> = named.flat_map(|tendon| &tendon.children).collect();
    let site = |part: &&Element| model.sites.iter().find(|site| Some(site.name) == part.text("site")).map(|it| it.link);
    if let [first, .., last] = parts.iter().filter_map(site).collect::<Vec<_>>()[..] {
        return model.tree.close_loop(name, first, last);
    }
    let links = parts.iter().filter_map(|part| model.link_of_joint.get(part.text("joint")?).copied()).collect();
    model.tree.loops.push(Loop { name: name.into(), links });
}

fn active<'a>(root: &'a Element, defaults: &Defaults<'a>) -> Result<Vec<&'a Element>, RobotError> {
    let mut active = Vec::new();
    for equality in root.items("equality") {
        if defaults.style_as(equality, "equality", None)?.keyword("active", &["true", "false"])? != Some("false") {
            active.push(equality);
        }
    }
    Ok(active)
}

fn ends(equality: &Element) -> Vec<&str> {
    let ends = ["body1", "body2", "site1", "site2", "tendon1", "tendon2"].into_iter();
    ends.filter_map(|end| equality.text(end)).filter(|&end| end != "world").collect()
}

fn ties_to_world(equality: &Element) -> bool {
    matches!(equality.tag.as_str(), "connect" | "weld") && ends(equality).len() == 1
}
