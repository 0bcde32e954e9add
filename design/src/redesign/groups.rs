//! A design's coordinates by component and parameter type, for the paper's analysis.

use std::collections::BTreeMap;

use bodyshop_record::{CoordinateGroup, Estimate};

use super::draft::{Draft, Modification};
use crate::{DesignSpace, Part};

/// The part's twin, if changes are mirrored and it has one.
fn twin(space: &DesignSpace, part: Part) -> Option<Part> {
    let twin = match part {
        Part::Robot => None,
        Part::Body(body) => space.robot.bodies[body].mirror.map(Part::Body),
        Part::Foot(foot) => space.robot.feet[foot].mirror.map(Part::Foot),
    };
    twin.filter(|&twin| twin != part && space.constraints.mirrors())
}

/// The name of what a coordinate moves: a variable, or a part with its twin.
fn component(space: &DesignSpace, index: usize) -> String {
    let name = |part| match part {
        Part::Robot => "robot",
        Part::Body(body) => &space.robot.bodies[body].name,
        Part::Foot(foot) => &*space.robot.feet[foot].name,
    };
    let part = space.coordinates()[index].part;
    match (space.variables().find(|(at, _)| *at == index), twin(space, part)) {
        (Some((_, variable)), _) => variable.name.replace('_', " "),
        (None, Some(twin)) => format!("{} / {}", name(part.min(twin)), name(part.max(twin))),
        (None, None) => name(part).to_owned(),
    }
}

/// The independent coordinates of each group. A variable is a group of its own.
pub(crate) fn members(space: &DesignSpace) -> Vec<Vec<usize>> {
    let first_variable = space.dim() - space.variables().count();
    let mut members: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for index in space.independent() {
        let coordinate = &space.coordinates()[index];
        let part = twin(space, coordinate.part).map_or(coordinate.part, |twin| twin.min(coordinate.part));
        members.entry((index.checked_sub(first_variable), part, coordinate.parameter)).or_default().push(index);
    }
    members.into_values().collect()
}

/// The RMS of some entries, with the sign of their mean.
pub(crate) fn signed_rms(values: &[f32], indices: &[usize]) -> f32 {
    let values = indices.iter().map(|&index| values[index]);
    (values.clone().map(|value| value * value).sum::<f32>() / indices.len() as f32).sqrt().copysign(values.sum())
}

/// Each group, largest update first, with what is lost without it where that was tried.
pub(crate) fn describe(draft: &Draft, gradient: &[f32], losses: &[(&Modification, Estimate)]) -> Vec<CoordinateGroup> {
    let group = |indices: Vec<usize>| {
        let parameter = draft.space.coordinates()[indices[0]].parameter;
        let is_this =
            |modification: &Modification| matches!(modification, Modification::Coordinates(it) if *it == indices);
        CoordinateGroup {
            component: component(&draft.space, indices[0]),
            parameter: parameter.to_string(),
            control: parameter.is_control(),
            update: signed_rms(&draft.design, &indices),
            gradient: signed_rms(gradient, &indices),
            gain_alone: None,
            loss_without: losses.iter().find(|(modification, _)| is_this(modification)).map(|loss| loss.1),
        }
    };
    let mut groups: Vec<CoordinateGroup> = members(&draft.space).into_iter().map(group).collect();
    groups.sort_by(|left, right| right.update.abs().total_cmp(&left.update.abs()));
    groups
}
