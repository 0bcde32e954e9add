//! Equality constraints and tendons, which tie a tree's joints together.

use super::defaults::{Defaults, Styled};
use super::element::Element;
use super::model::Model;
use crate::RobotError;

/// Refuses a closed loop. This comes first, since the passive joints that it brings are only its symptoms.
pub fn refuse_loops<'a>(root: &'a Element, defaults: &Defaults<'a>) -> Result<(), RobotError> {
    let closes_loop = |equality: &&Element| equality.tag != "joint" && !ties_to_world(equality);
    let Some(equality) = active(root, defaults)?.into_iter().find(closes_loop) else { return Ok(()) };
    let problem = format!("ties `{}` into a closed loop, which cannot be simulated", ends(equality).join("` and `"));
    Err(equality.error(problem, "remove the loop's passive bodies and drive the joint that it moves"))
}

/// Turns joint equalities into mimic joints or fixed ones, and notes the other ties that are left out.
pub fn read<'a>(root: &'a Element, defaults: &Defaults<'a>, model: &mut Model) -> Result<(), RobotError> {
    for equality in active(root, defaults)? {
        if ties_to_world(equality) {
            model.note("bodies tied to the world are set free", ends(equality)[0]);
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
