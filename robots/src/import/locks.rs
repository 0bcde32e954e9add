//! The joints that play no part in walking, and are fixed at zero.

use std::collections::BTreeSet;

use super::draft::{Draft, mean, note};
use super::limb::{self, Limb};
use super::limits;

const FINGER_WORDS: [&str; 6] = ["finger", "thumb", "gripper", "pinky", "knuckle", "jaw"];
const SENSOR_WORDS: [&str; 7] = ["camera", "lidar", "laser", "hokuyo", "gimbal", "antenna", "sensor"];

const SLIDING: &str = "sliding joints were locked";
const COMPOUND: &str = "ball, planar and floating joints were locked";
const WORLD: &str = "joints between the world and the trunk were locked, since the trunk floats";
const TOES: &str = "toes were locked";
const FINGERS: &str = "fingers and other small ends were locked";
const MOUNTS: &str = "sensor mounts were locked";
const GEARS: &str = "gears were locked, and the joints that they turn are driven directly";
const MIMICS: &str = "mimic joints outside the legs were locked";
const EMPTY: &str = "joints with an empty range were locked";

/// The bodies to merge into their parents. A profile's list replaces every rule but those for what cannot be
/// simulated: the bodies in `looped`, and joints that are no hinges.
pub(super) fn choose(draft: &Draft, legs: &[Limb], looped: &BTreeSet<usize>, notes: &mut Vec<String>) -> Vec<usize> {
    let bodies = &draft.robot.bodies;
    let bearing = limb::bearing(&draft.robot, legs.iter().map(Limb::last));
    let spans_m = limb::spans_m(draft);
    let leg_m = mean(legs.iter().map(|leg| leg.length_m));
    let subtrees = draft.robot.subtrees(&draft.robot.stance());
    let is_scene = draft.inputs.declares_feet();
    // A gear is a bare wheel that a joint with a heavier load mimics.
    let gear_of = |body: usize| {
        let leader = draft.file_joint(body - 1).mimics.as_deref()?;
        let gear = 1 + draft.robot.joints.iter().position(|joint| &*joint.name == leader)?;
        let is_bare = draft.children[gear].is_empty() && subtrees[gear].mass_kg < 0.5 * subtrees[body].mass_kg;
        (is_bare && !bearing[gear]).then_some(gear)
    };
    let gears: Vec<_> = (1..bodies.len()).filter_map(gear_of).collect();
    let mut reasons: Vec<Option<&str>> = vec![None; bodies.len()];
    for body in 1..bodies.len() {
        let (joint, parent) = (draft.file_joint(body - 1), bodies[body].parent.unwrap_or(0));
        let name = joint.name.to_lowercase();
        let named = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let short = |body: usize, share: f64| spans_m[body] < share * leg_m;
        let siblings = &draft.children[parent];
        let in_hand = !bearing[parent] && siblings.len() > 1 && siblings.iter().all(|&it| short(it, 0.35));
        let in_leg = legs.iter().any(|leg| leg.bodies.contains(&body));
        reasons[body] = if joint.slides {
            Some(SLIDING)
        } else if joint.compound.is_some() {
            Some(COMPOUND)
        } else if draft.inputs.profile.locked.is_some() {
            None
        } else if bearing[body] {
            let carries_all = subtrees[body].mass_kg > 0.999 * subtrees[0].mass_kg;
            (carries_all && !in_leg).then_some(WORLD)
        } else if draft.inputs.profile.joints.contains_key(&joint.name) || (is_scene && joint.kp_nm.is_some()) {
            None
        } else if gears.contains(&body) {
            Some(GEARS)
        } else if let Some(reason @ (TOES | FINGERS | MOUNTS)) = reasons[parent] {
            Some(reason)
        } else if legs.iter().any(|leg| leg.last() == parent) {
            Some(TOES)
        } else if in_hand || (named(&FINGER_WORDS) && short(body, 0.5)) {
            Some(FINGERS)
        } else if short(body, 0.6) && (named(&SENSOR_WORDS) || (legs.len() > 2 && parent == 0)) {
            Some(MOUNTS)
        } else if joint.mimics.is_some() && gear_of(body).is_none() {
            Some(MIMICS)
        } else {
            joint.range_rad.is_some_and(limits::is_empty).then_some(EMPTY)
        };
    }
    for reason in [SLIDING, COMPOUND, WORLD, TOES, FINGERS, MOUNTS, GEARS, MIMICS, EMPTY] {
        let locked = (1..bodies.len()).filter(|body| reasons[*body] == Some(reason) && !looped.contains(body));
        note(notes, reason, locked.map(|body| &*draft.robot.joints[body - 1].name));
    }
    (1..bodies.len()).filter(|body| reasons[*body].is_some() || looped.contains(body)).collect()
}
