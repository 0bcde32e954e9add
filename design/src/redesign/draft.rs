//! A design together with the space that gives it meaning.

use std::sync::Arc;

use bodyshop_robots::Robot;

use super::groups;
use crate::{DesignSpace, Parameter, robots_of};

/// One way that a robot could be.
#[derive(Debug, Clone)]
pub(crate) struct Draft {
    pub space: Arc<DesignSpace>,
    pub design: Vec<f32>,
}

/// One change to the hardware, which a redesign either has or has not.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Modification {
    /// A variable, or the paper's coordinates of one type on one component.
    Coordinates(Vec<usize>),
    /// The motors of one set.
    Motors(usize),
}

/// The robots of some drafts. They keep the original's commands in every space, so that returns compare.
pub(crate) fn build<'a>(drafts: impl IntoIterator<Item = (&'a DesignSpace, &'a [f32])>) -> Vec<Robot> {
    let drafts: Vec<_> = drafts.into_iter().collect();
    let mut robots = robots_of(&drafts);
    robots.iter_mut().zip(drafts).for_each(|(robot, (space, _))| robot.task_size_m = space.robot.task_size_m);
    robots
}

impl Draft {
    /// The design nearest to the space's original.
    pub fn origin(space: DesignSpace) -> Self {
        Self { design: space.origin(), space: Arc::new(space) }
    }

    /// The design of this space that is nearest to another.
    pub fn at(&self, design: &[f32]) -> Self {
        Self { space: self.space.clone(), design: self.space.project(design) }
    }

    /// This design in a space with the same coordinates.
    pub fn within(&self, space: DesignSpace) -> Self {
        Self { design: space.project(&self.design), space: Arc::new(space) }
    }

    pub fn parts(&self) -> (&DesignSpace, &[f32]) {
        (&self.space, &self.design)
    }

    pub fn robot(&self) -> Robot {
        build([self.parts()]).remove(0)
    }

    /// With every length in whole millimetres, or as it was if it moved by less than one.
    pub fn rounded(&self) -> Self {
        let mut design = self.design.clone();
        for (index, variable) in self.space.variables().filter(|(_, it)| it.unit == "mm" && !it.parameter.is_control())
        {
            let value = variable.rounded(variable.value_at(design[index]));
            design[index] = if (value - variable.value).abs() < 0.999 { 0.0 } else { variable.coordinate_of(value) };
        }
        self.at(&design)
    }

    /// What it changes in the hardware and need not, largest first.
    pub fn modifications(&self) -> Vec<Modification> {
        let origin = self.space.origin();
        let is_made = |indices: &Vec<usize>| {
            let parameter = self.space.coordinates()[indices[0]].parameter;
            !parameter.is_control()
                && parameter != Parameter::Motor
                && indices.iter().any(|&it| self.design[it] != origin[it])
        };
        let mut made: Vec<Vec<usize>> = groups::members(&self.space).into_iter().filter(is_made).collect();
        let size = |indices: &[usize]| groups::signed_rms(&self.design, indices).abs();
        made.sort_by(|left, right| size(right).total_cmp(&size(left)));
        let swapped = self.space.motor_sets.iter().enumerate();
        let swapped = swapped.filter(|(index, set)| set.fitted.is_some() && self.space.may_keep_motor(*index));
        swapped
            .map(|(set, _)| Modification::Motors(set))
            .chain(made.into_iter().map(Modification::Coordinates))
            .collect()
    }

    pub fn without<'a>(&self, modifications: impl IntoIterator<Item = &'a Modification>) -> Self {
        let mut draft = self.clone();
        for modification in modifications {
            match modification {
                Modification::Motors(set) => draft = draft.within(draft.space.with_motor(*set, None)),
                Modification::Coordinates(indices) => {
                    let twins = indices.iter().map(|&index| self.space.coordinates()[index].twin.0);
                    indices.iter().copied().chain(twins).for_each(|index| draft.design[index] = 0.0);
                }
            }
        }
        draft.at(&draft.design)
    }
}
