//! Equality constraints and tendons, which tie a tree's joints together.

use super::bodies::Model;
use super::defaults::Defaults;
use super::element::Element;
use crate::RobotError;

/// Refuses closed loops, turns joint equalities into mimic joints, and notes the tendons that are left out.
pub fn read<'a>(root: &'a Element, defaults: &Defaults<'a>, model: &mut Model) -> Result<(), RobotError> {
    for equality in root.items("equality") {
        if defaults.style_as(equality, "equality", None)?.keyword("active", &["true", "false"])? == Some("false") {
            continue;
        }
        let ends = ["body1", "body2", "site1", "site2", "tendon1", "tendon2"].map(|end| equality.text(end));
        let ends: Vec<_> = ends.into_iter().flatten().collect();
        match equality.tag.as_str() {
            "joint" => {
                let name = equality.required("joint1")?;
                let Some(&link) = model.link_of_joint.get(name) else { continue };
                match (equality.text("joint2"), &mut model.tree.links[link].joint) {
                    (Some(leader), Some(joint)) => joint.mimics = Some(leader.to_owned()),
                    _ => model.note("joints that an equality holds still are driven like any other", name),
                }
            }
            "connect" | "weld" if ends.len() == 1 => model.note("bodies tied to the world are set free", ends[0]),
            _ => {
                let problem = format!("ties `{}` into a closed loop, which cannot be simulated", ends.join("` and `"));
                return Err(
                    equality.error(problem, "remove the loop's passive bodies and drive the joint that it moves")
                );
            }
        }
    }
    for tendon in root.items("tendon") {
        model.note("tendons are left out, with their limits and springs", tendon.name().unwrap_or("unnamed"));
    }
    Ok(())
}
