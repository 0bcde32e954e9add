//! Refines the retuned robot and the redesign side by side, with the same rollouts for each.

use std::sync::Arc;

use bodyshop_record::{Stage, Waypoint};
use rand::RngExt;

use super::search::value_gains;
use super::{Done, Tick};
use crate::redesign::draft::{Draft, build};
use crate::redesign::effort::{Episodes, Refinement};
use crate::redesign::project::Project;
use crate::redesign::refiner::Refiner;
use crate::redesign::seeds::Stream;
use crate::redesign::workshop::{Probe, Probed, Rollout, Workshop, best_of};
use crate::redesign::yardstick::Marks;
use crate::{Critic, DesignSpace, Evaluator};

/// The most rounds that compete to be the result.
const CANDIDATES: usize = 4;
/// What a share of mass over the budget costs, as a share of merit.
const OVERWEIGHT_COST: f64 = 5.0;

/// Takes each project's refiners through their rounds: the retuned robot's, then the redesign's if it has one.
fn run_rounds<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    (settings, stream): (Refinement, Stream),
    tick: Tick<'_>,
) -> Done {
    for project in projects.iter_mut() {
        let drafts = [&project.retuned].into_iter().chain(project.changes_hardware.then_some(&project.redesign));
        project.refiners = drafts.map(|draft| Refiner::new(draft, &project.history.gradients[1], settings)).collect();
    }
    let mut rng = stream.rng(workshop.plan.seed);
    let gauge = Episodes { count: settings.pairs * settings.episodes.count / 3, ..settings.episodes };
    for round in 0..settings.rounds {
        tick(0.9 * round as f64 / settings.rounds as f64);
        // Every robot draws the same numbers, so its result does not depend on its place in the batch.
        let seeds: Vec<u64> = (0..settings.pairs).map(|_| rng.random()).collect();
        let (signs_seed, gauge_seed) = (rng.random(), rng.random());
        let ask = |project: &mut Project| {
            let mut requests = vec![project.cautious_request(project.reference.clone(), gauge, gauge_seed)];
            for index in 0..project.refiners.len() {
                let designs = project.refiners[index].ask(&mut stream.rng(signs_seed));
                let Draft { space, design } = project.refiners[index].draft();
                let mut robots =
                    build([&design].into_iter().chain(&designs).map(|design| (&*space, &design[..]))).into_iter();
                requests.extend(robots.next().map(|centre| project.cautious_request(centre, gauge, gauge_seed)));
                requests.extend(
                    robots
                        .enumerate()
                        .map(|(at, robot)| project.cautious_request(robot, settings.episodes, seeds[at / 2])),
                );
            }
            ((), requests)
        };
        let () = workshop.roll_out(projects, ask, |project, (), rollouts| tell(project, &rollouts))?;
    }
    Ok(())
}

/// The rollouts are the reference's, and for each refiner its design's and then its perturbations'.
fn tell(project: &mut Project, rollouts: &[Rollout]) {
    let each = (rollouts.len() - 1) / project.refiners.len();
    let gauges: Vec<&[Marks]> =
        [&rollouts[0]].into_iter().chain(rollouts[1..].iter().step_by(each)).map(|it| &it.marks[..]).collect();
    let burdens: Vec<f64> = Marks::without_falls(&gauges, 0).iter().map(|marks| Marks::mean(marks).burden).collect();
    let mut rivals = vec![burdens[0]];
    for ((refiner, own), &burden) in project.refiners.iter_mut().zip(rollouts[1..].chunks(each)).zip(&burdens[1..]) {
        let space = refiner.draft().space;
        let charged = |rollout: &Rollout| {
            let cost = OVERWEIGHT_COST * space.excess_mass(&rollout.robot);
            rollout.marks.iter().map(|marks| Marks { merit: marks.merit - cost, ..*marks }).collect()
        };
        let excess = burden - project.yardstick.limit(rivals.iter().copied());
        refiner.tell(&own[1..].iter().map(charged).collect::<Vec<_>>(), excess);
        // The retuned robot is on its way to its own limit, so only a lasting lead is a standard for the redesign.
        rivals.extend(refiner.has_slack().then_some(burden));
        project.price = refiner.price();
    }
}

/// The rounds that compete: the start, and some that end with the last.
fn stops(refiner: &Refiner) -> Vec<usize> {
    let rounds = refiner.course.len() - 1;
    let count = rounds.min(CANDIDATES);
    [0].into_iter().chain((1..=count).map(|at| rounds - (count - at) * rounds.div_ceil(2 * count))).collect()
}

fn candidates(refiner: &Refiner) -> Vec<Draft> {
    stops(refiner).into_iter().map(|round| refiner.draft().at(&refiner.course[round])).collect()
}

/// Takes the best of the retuned robot's candidates, and gives the limit on the redesign's burden.
fn choose_retuned(project: &mut Project, reference: &Probed, candidates: &[Probed]) -> f64 {
    let limit = project.yardstick.limit([reference.mean.burden]);
    let best = &candidates[best_of(candidates.iter().map(|it| it.score(limit)))];
    project.retuned = best.draft.clone();
    project.yardstick.limit([reference.mean.burden, best.mean.burden])
}

/// Refines both, and ends the redesign's path at its best design from the search's result on.
pub(super) fn refine<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    tick: Tick<'_>,
) -> Done {
    let effort = &workshop.plan.effort;
    run_rounds(workshop, projects, (effort.refinement, Stream::Refinement), tick)?;
    let drafts = |project: &mut Project| {
        let (history, retuned) = (&mut project.history, candidates(&project.refiners[0]));
        let last = &project.refiners[project.refiners.len() - 1];
        history.refined = last.course.clone();
        let end = history.searched.len() - 1;
        let mut steps: Vec<usize> =
            [0, end / 4].into_iter().chain(stops(last).into_iter().map(|round| end + round)).collect();
        steps.dedup();
        let course: Vec<&Vec<f32>> = history.searched[..end].iter().chain(&history.refined).collect();
        let path: Vec<Draft> = steps.iter().map(|&step| project.redesign.at(course[step])).collect();
        ((retuned.len(), steps), [retuned, path].concat())
    };
    workshop.probe(projects, (effort.probes, Stream::SecondChoice), drafts, |project, (retuned, steps), probe| {
        let Probe { reference, drafts, .. } = &probe;
        let limit = choose_retuned(project, reference, &drafts[..retuned]);
        let (path, end) = (&drafts[retuned..], project.history.searched.len() - 1);
        let score = |(probed, &step): (&Probed, &usize)| {
            if step < end { f64::MIN } else { project.forgiving_score(probed, limit) }
        };
        let chosen = best_of(path.iter().zip(&steps).map(score));
        project.redesign = path[chosen].draft.clone();
        let waypoint = |(probed, &step): (&Probed, &usize)| Waypoint {
            stage: if step <= end { Stage::Search } else { Stage::Refinement },
            step,
            robot: probed.robot.clone(),
            value_gain: 0.0,
            probe_gain: probed.gain_over(reference),
        };
        project.history.path = path.iter().zip(&steps).take(chosen + 1).map(waypoint).collect();
    })?;
    judge_paths(workshop, projects)
}

/// Adds what the critic thinks of each waypoint, which shows how far it can be trusted.
fn judge_paths<M: Critic + Evaluator>(workshop: &Workshop<'_, M>, projects: &mut [&mut Project]) -> Done {
    let spaces: Vec<Arc<DesignSpace>> = projects.iter().map(|project| project.redesign.space.clone()).collect();
    let mut designs = Vec::new();
    for (robot, Project { history, .. }) in projects.iter().map(|project| &**project).enumerate() {
        let course: Vec<&Vec<f32>> = history.searched.iter().chain(&history.refined[1..]).collect();
        designs.extend(history.path.iter().map(|waypoint| (robot, &course[waypoint.step][..])));
    }
    let gains = value_gains(&workshop.objective(&spaces.iter().map(Arc::as_ref).collect::<Vec<_>>())?, &designs)?;
    let waypoints = projects.iter_mut().flat_map(|project| &mut project.history.path);
    waypoints.zip(gains).for_each(|(waypoint, gain)| waypoint.value_gain = gain);
    Ok(())
}

/// Refines both controllers once more, now that the hardware and the policy are final, and makes the last choice.
pub(crate) fn polish<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    tick: Tick<'_>,
) -> Done {
    let effort = &workshop.plan.effort;
    for project in projects.iter_mut() {
        project.redesign = project.redesign.within(project.redesign.space.pinned(&project.redesign.design, &[]));
    }
    run_rounds(workshop, projects, (effort.polish, Stream::Polish), tick)?;
    let drafts = |project: &mut Project| {
        let mut retuned = candidates(&project.refiners[0]);
        let redesigns = project.refiners.get(1).map(candidates).unwrap_or_default();
        // A controller that was found beside the redesign is the original's to use too.
        retuned.push(project.retuned.at(&redesigns.last().unwrap_or(&project.redesign).design));
        (retuned.len(), [retuned, redesigns].concat())
    };
    workshop.probe(
        projects,
        (effort.finals, Stream::LastChoice),
        drafts,
        |project, retuned, Probe { reference, drafts, .. }| {
            let (retuned, redesigns) = drafts.split_at(retuned);
            let limit = choose_retuned(project, &reference, retuned);
            let best = redesigns.get(best_of(redesigns.iter().map(|it| it.score(limit))));
            project.redesign = best.map_or(&project.retuned, |best| &best.draft).clone();
            project.refiners.clear();
        },
    )
}
