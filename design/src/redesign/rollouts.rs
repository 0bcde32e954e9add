//! Rolls out lists of designs, one list for each robot, as one batch.

use bodyshop_robots::Robot;
use rayon::prelude::*;

use super::effort::{EPISODE_STEPS, Episodes};
use crate::{BoxError, DesignSpace, Episode, Estimate, Evaluator, Trial, robots_of};

/// The robots of some designs. They keep the original's commands in every space, so that returns compare.
pub(crate) fn build(space: &DesignSpace, designs: &[impl AsRef<[f32]>]) -> Vec<Robot> {
    let mut robots = robots_of(&designs.iter().map(|design| (space, design.as_ref())).collect::<Vec<_>>());
    robots.iter_mut().for_each(|robot| robot.task_size_m = space.robot.task_size_m);
    robots
}

/// [`build`] for each space.
pub(crate) fn build_all(spaces: &[&DesignSpace], designs: &[Vec<Vec<f32>>]) -> Vec<Vec<Robot>> {
    spaces.par_iter().zip(designs).map(|(space, designs)| build(space, designs)).collect()
}

/// Cuts a flat list into lists as long as those of `shape`.
pub(crate) fn regroup<T, U>(flat: Vec<T>, shape: &[Vec<U>]) -> Vec<Vec<T>> {
    let mut flat = flat.into_iter();
    shape.iter().map(|list| flat.by_ref().take(list.len()).collect()).collect()
}

/// The episodes of every robot. `seed` gives the seed of each position in a list.
pub(crate) fn roll_out(
    evaluator: &impl Evaluator,
    robots: &[Vec<Robot>],
    episodes: Episodes,
    seed: impl Fn(usize) -> u64,
) -> Result<Vec<Vec<Vec<Episode>>>, BoxError> {
    let trial = |(position, robot)| Trial {
        robot,
        episodes: episodes.count,
        steps: episodes.steps,
        seed: seed(position),
        forward_mps: None,
    };
    let trials: Vec<Trial<'_>> = robots.iter().flat_map(|list| list.iter().enumerate().map(trial)).collect();
    let mut results = if trials.is_empty() { Vec::new() } else { evaluator.run(&trials)? };
    for episode in results.iter_mut().flatten() {
        episode.total_reward *= EPISODE_STEPS as f32 / episodes.steps as f32;
    }
    Ok(regroup(results, robots))
}

/// The paired gain of each design over its original, scaled to a whole episode.
pub(crate) fn gains(
    evaluator: &impl Evaluator,
    spaces: &[&DesignSpace],
    designs: &[Vec<Vec<f32>>],
    episodes: Episodes,
    seed: u64,
) -> Result<Vec<Vec<Estimate>>, BoxError> {
    let mut robots = build_all(spaces, designs);
    robots.iter_mut().zip(spaces).for_each(|(list, space)| list.insert(0, space.original()));
    let over_first = |list: &Vec<Vec<Episode>>| list[1..].iter().map(|after| Estimate::gain(&list[0], after)).collect();
    Ok(roll_out(evaluator, &robots, episodes, |_| seed)?.iter().map(over_first).collect())
}

/// The position of the greatest mean; the first of equals.
pub(crate) fn best_of(gains: &[Estimate]) -> usize {
    (0..gains.len()).fold(0, |best, index| if gains[index].mean > gains[best].mean { index } else { best })
}
