//! Joint ranges: which to believe, and what to put in place of the others.

use std::f64::consts::PI;

use super::draft::{Draft, Inputs};
use crate::{Format, RobotError};

/// A wider range is a maker's way of writing "no limit".
const WIDEST_RAD: f64 = 6.4;

pub(super) fn is_empty([lower, upper]: [f64; 2]) -> bool {
    (upper - lower).abs() < 0.01
}

/// Whether limits are beyond a turn, yet unlike the numbers that stand for "no limit", such as ±10, ±100 or ±3π.
fn looks_like_degrees([lower, upper]: [f64; 2]) -> bool {
    let farthest = lower.abs().max(upper.abs());
    let whole = lower.fract() == 0.0 && upper.fract() == 0.0;
    let telling =
        if lower == -upper { whole && farthest % 50.0 != 0.0 && farthest > 20.0 } else { whole || farthest > 20.0 };
    telling && (WIDEST_RAD..360.0).contains(&farthest)
}

/// Whether a joint's range in the file is in degrees: it looks so, or is beyond a turn where a third of all look so.
fn in_degrees(draft: &Draft, joint: usize) -> bool {
    let looks = |joint: usize| draft.file_joint(joint).range_rad.is_some_and(looks_like_degrees);
    let beyond = |[lower, upper]: [f64; 2]| (WIDEST_RAD..=360.0).contains(&lower.abs().max(upper.abs()));
    let hinges = || draft.inputs.tree.links.iter().filter_map(|link| link.joint.as_ref()?.range_rad);
    let many = || 3 * hinges().filter(|&range| looks_like_degrees(range)).count() >= hinges().count();
    looks(joint) || (draft.file_joint(joint).range_rad.is_some_and(beyond) && many())
}

/// A profile's key says that it is in radians, so degrees there are refused and not converted.
pub(super) fn refuse_pinned_degrees(inputs: Inputs) -> Result<(), RobotError> {
    for joint in inputs.tree.links.iter().filter_map(|link| link.joint.as_ref()) {
        let pinned = inputs.profile.joints.get(&joint.name).and_then(|it| it.range_rad);
        let is_files = inputs.source.format == Format::Mjcf && pinned == joint.range_rad;
        if let Some(range) = pinned.filter(|&range| looks_like_degrees(range) && !is_files) {
            let problem = format!("`range_rad` of joint `{}` is {range:?}, which looks like degrees", joint.name);
            return Err(inputs
                .profile
                .error(problem, format!("give it in radians, as {:.3?}", range.map(f64::to_radians))));
        }
    }
    Ok(())
}

/// The range from the profile or the file, ordered, unless it is missing or a placeholder.
pub(super) fn stated_range_rad(draft: &Draft, joint: usize) -> Option<[f64; 2]> {
    let credible = |&[lower, upper]: &[f64; 2]| match draft.inputs.source.format {
        Format::Urdf => upper - lower < WIDEST_RAD && lower.abs() < WIDEST_RAD && !is_empty([lower, upper]),
        Format::Mjcf => upper - lower < 1e9 && upper > lower,
    };
    let ordered = draft.file_joint(joint).range_rad.map(|[a, b]| [a.min(b), a.max(b)]);
    let unit_rad = if in_degrees(draft, joint) { 1f64.to_radians() } else { 1.0 };
    let ordered = ordered.map(|range| range.map(|end| end * unit_rad));
    draft.pinned(joint).range_rad.or(ordered.filter(credible))
}

/// The range that the stance is sought in.
pub(super) fn working_range_rad(draft: &Draft, joint: usize) -> [f64; 2] {
    stated_range_rad(draft, joint).unwrap_or([-PI, PI])
}

/// The part of a range that a stance may use. The task penalises the outer twentieths, and a joint that `swings` with
/// the stride needs more room than that.
pub(super) fn comfortable_rad([lower, upper]: [f64; 2], swings: bool) -> [f64; 2] {
    let width = upper - lower;
    let margin = if swings { (0.15 * width).min(0.3).max(0.07 * width) } else { 0.07 * width };
    [lower + margin, (upper - margin).max(lower + margin)]
}

/// The angles that a joint may have in the stance.
pub(super) fn stance_bounds_rad(draft: &Draft, joint: usize, swings: bool) -> [f64; 2] {
    let comfortable = comfortable_rad(draft.robot.joints[joint].range_rad, swings);
    draft.stated_nominal_rad(joint).map_or(comfortable, |stated| [stated; 2])
}

/// Gives each joint without a credible range half a turn either side of its stance.
pub(super) fn settle_ranges(draft: &mut Draft) {
    let joints = 0..draft.robot.joints.len();
    let (free, stated): (Vec<_>, Vec<_>) = joints.partition(|&joint| stated_range_rad(draft, joint).is_none());
    for &index in &free {
        let joint = &mut draft.robot.joints[index];
        joint.range_rad = [-PI, PI].map(|side| joint.actuator.nominal_rad + side);
    }
    draft.note_joints("missing, empty or placeholder ranges became half a turn either side of the stance", free);
    let from_file = stated.iter().copied().filter(|&joint| draft.pinned(joint).range_rad.is_none());
    let (converted, rest): (Vec<_>, Vec<_>) = from_file.partition(|&joint| in_degrees(draft, joint));
    draft.note_joints("limits beyond a turn were taken to be in degrees, and converted to radians", converted);
    let narrow =
        |&joint: &usize| draft.robot.joints[joint].range_rad.iter().all(|end| end.abs() < WIDEST_RAD.to_radians());
    if draft.inputs.source.format == Format::Mjcf && !rest.is_empty() && rest.iter().all(narrow) {
        let remedy = r#"if they are in radians, add <compiler angle="radian"/>"#;
        draft.notes.push(format!("no joint can turn by 7°, since MJCF's angles are in degrees; {remedy}"));
    }
    let inverted = |&joint: &usize| {
        draft.pinned(joint).range_rad.is_none() && draft.file_joint(joint).range_rad.is_some_and(|[a, b]| a > b)
    };
    let swapped: Vec<_> = stated.iter().copied().filter(inverted).collect();
    draft.note_joints("lower and upper limits were swapped", swapped);
    let outside = |&joint: &usize| {
        let joint = &draft.robot.joints[joint];
        !(joint.range_rad[0]..=joint.range_rad[1]).contains(&joint.actuator.nominal_rad)
    };
    let strained: Vec<_> = stated.into_iter().filter(outside).collect();
    draft.note_joints("the given stance lies outside the range", strained);
}
