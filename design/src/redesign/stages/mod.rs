//! The stages of a redesign, in order. Each runs for all the robots that it concerns at once.

mod refine;
mod search;
mod simplify;
mod start;
mod verify;

use std::ops::Range;

use bodyshop_robots::Goal;

pub(crate) use self::refine::polish;
use super::project::Project;
use super::workshop::Workshop;
use crate::{BoxError, Critic, Evaluator};

/// The stages that settle the hardware, and those that follow.
pub(crate) const PROPOSING: Range<usize> = 0..9;
pub(crate) const VERIFYING: Range<usize> = PROPOSING.end..12;
/// Those that end with the retuned robot.
pub(crate) const RETUNING: Range<usize> = 0..6;

type Done = Result<(), BoxError>;
/// Hears the share of a stage that is done.
type Tick<'a> = &'a dyn Fn(f64);

pub(crate) struct StageSpec<M> {
    pub name: &'static str,
    /// Its rough share of the time.
    pub effort: f64,
    pub concerns: fn(&Project) -> bool,
    pub run: fn(&Workshop<'_, M>, &mut [&mut Project], Tick<'_>) -> Done,
}

pub(crate) fn all<M: Critic + Evaluator>() -> [StageSpec<M>; VERIFYING.end] {
    let stage = |name, effort, concerns, run| StageSpec { name, effort, concerns, run };
    let every: fn(&Project) -> bool = |_| true;
    let walking: fn(&Project) -> bool = |project| project.walks;
    let redesigned: fn(&Project) -> bool = |project| project.walks && project.changes_hardware;
    [
        stage("rolling out originals", 3.0, every, start::try_controllers),
        stage("trying other controllers", 1.0, |it| !it.walks, start::try_other_controllers),
        stage("finding the top speed", 1.0, |it| it.walks && it.yardstick.goal == Goal::Speed, start::choose_sprint),
        stage("retuning through the critic", 3.0, walking, search::retune),
        stage("searching through the critic", 6.0, walking, search::redesign),
        stage("refining by rollouts", 42.0, walking, refine::refine),
        stage(
            "choosing motors",
            4.0,
            |it| it.walks && !it.redesign.space.motor_sets.is_empty(),
            simplify::choose_motors,
        ),
        stage("weighing each change", 4.0, redesigned, simplify::weigh_changes),
        stage("dropping changes", 4.0, redesigned, simplify::drop_changes),
        stage("fitting the controllers", 16.0, walking, refine::polish),
        stage("verifying", 1.0, |it| it.walks && !it.history.best_of_start.is_empty(), verify::measure_lifts),
        stage("verifying", 15.0, every, verify::verify),
    ]
}
