//! Searches through the critic, first for a controller and then for the whole design, and lets probes choose.

use std::sync::Arc;

use bodyshop_record::Candidate;

use super::{Done, Tick};
use crate::redesign::draft::Draft;
use crate::redesign::project::Project;
use crate::redesign::seeds::Stream;
use crate::redesign::workshop::{Probe, Workshop, best_of};
use crate::{BoxError, Critic, DesignSpace, Evaluator, Objective, Search, search};

/// How far from the retuned robot the extra starts lie.
const NEARBY: f32 = 0.3;

/// The critic's gain of each of a robot's designs over its original, in percent of the original's value.
pub(super) fn value_gains<M: Critic>(
    objective: &Objective<'_, M>,
    designs: &[(usize, &[f32])],
) -> Result<Vec<f32>, BoxError> {
    let origins: Vec<Vec<f32>> = (0..objective.robots()).map(|robot| vec![0.0; objective.space(robot).dim()]).collect();
    let all = origins.iter().map(Vec::as_slice).enumerate().chain(designs.iter().copied());
    let (robots, designs): (Vec<usize>, Vec<&[f32]>) = all.unzip();
    let values = objective.scorer(&robots).values(&designs, objective.whole_bank())?;
    let gain = |(&robot, value): (&usize, &f32)| 100.0 * (value - values[robot]) / objective.unit(robot);
    Ok(robots.iter().zip(&values).skip(origins.len()).map(gain).collect())
}

/// Climbs from each start's controller, and goes on with the start that ends best.
pub(super) fn retune<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let (plan, penalties) = (workshop.plan, workshop.plan.effort.penalties);
    let starts: Vec<Draft> =
        projects.iter().flat_map(|it| &it.starts).map(|it| it.within(it.space.controller_only())).collect();
    let objective = workshop.objective(&starts.iter().map(|start| &*start.space).collect::<Vec<_>>())?;
    let from = |(robot, start): (usize, &Draft)| {
        penalties.iter().map(|&penalty| Search { robot, start: start.design.clone(), penalty }).collect::<Vec<_>>()
    };
    let searches: Vec<Search> = starts.iter().enumerate().flat_map(from).collect();
    let mut results = search(&objective, plan.method, &searches, workshop.seed(Stream::Search))?.into_iter();
    for project in projects.iter_mut() {
        let with_results = |start: &Draft| {
            let own = results.by_ref().take(penalties.len()).map(|trajectory| start.at(trajectory.result()));
            [start.clone()].into_iter().chain(own).collect::<Vec<_>>()
        };
        project.starts = project.starts.iter().flat_map(with_results).collect();
    }
    let controllers = |project: &mut Project| {
        ((), project.starts.iter().map(|start| start.within(start.space.controller_only())).collect())
    };
    workshop.probe(projects, (plan.effort.probes, Stream::Retuning), controllers, |project, (), probe| {
        let limit = project.yardstick.limit([probe.reference.mean.burden]);
        let best = best_of(probe.drafts.iter().map(|it| it.score(limit)));
        project.retuned = probe.drafts[best].draft.clone();
        project.redesign = project.starts.swap_remove(best);
    })
}

/// Searches the whole space from each start with each penalty.
pub(super) fn redesign<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let (plan, penalties) = (workshop.plan, workshop.plan.effort.penalties);
    let spaces: Vec<Arc<DesignSpace>> = projects.iter().map(|project| project.redesign.space.clone()).collect();
    let objective = workshop.objective(&spaces.iter().map(Arc::as_ref).collect::<Vec<_>>())?;
    let mut searches = Vec::new();
    for (robot, project) in projects.iter().enumerate() {
        let (Draft { space, design }, mut rng) = (&project.redesign, Stream::Starts.rng(plan.seed));
        let starts: Vec<Vec<f32>> = match plan.random_starts {
            0 => (0..=plan.effort.nearby_starts)
                .map(|start| space.sample(&mut rng, if start == 0 { 0.0 } else { NEARBY }))
                .map(|offset| offset.iter().zip(design).map(|(offset, value)| offset + value).collect())
                .collect(),
            count => (0..count).map(|_| space.sample(&mut rng, 1.0)).collect(),
        };
        searches.extend(
            starts.iter().flat_map(|start| {
                penalties.iter().map(move |&penalty| Search { robot, start: start.clone(), penalty })
            }),
        );
    }
    let trajectories = search(&objective, plan.method, &searches, workshop.seed(Stream::Search))?;
    let results: Vec<(usize, &[f32])> =
        searches.iter().zip(&trajectories).map(|(search, it)| (search.robot, it.result())).collect();
    let gains = value_gains(&objective, &results)?;
    for ((search, trajectory), value_gain) in searches.iter().zip(trajectories).zip(gains) {
        let history = &mut projects[search.robot].history;
        let start = history.searches.len() / penalties.len();
        history.candidates.push(Candidate {
            start,
            penalty: search.penalty,
            value_gain,
            probe_gain: 0.0,
            chosen: false,
        });
        history.searches.push(trajectory);
    }

    let results = |project: &mut Project| {
        ((), project.history.searches.iter().map(|it| project.redesign.at(it.result())).collect())
    };
    let from_random = plan.random_starts > 0;
    workshop.probe(projects, (plan.effort.probes, Stream::FirstChoice), results, |project, (), probe| {
        choose(project, &probe, penalties.len(), from_random);
    })?;

    let scorer = objective.scorer(&Vec::from_iter(0..projects.len()));
    let at_origin = scorer.steady_gradients(&spaces.iter().map(|space| space.origin()).collect::<Vec<_>>())?;
    let at_result = scorer.steady_gradients(&projects.iter().map(|it| &it.redesign.design).collect::<Vec<_>>())?;
    for (project, gradients) in projects.iter_mut().zip(at_origin.into_iter().zip(at_result)) {
        project.history.gradients = gradients.into();
    }
    Ok(())
}

/// Goes on from the best search, or from the retuned robot if none beats it.
fn choose(project: &mut Project, probe: &Probe, searches_per_start: usize, from_random: bool) {
    let limit = project.yardstick.limit([probe.reference.mean.burden, probe.retuned.mean.burden]);
    let scores: Vec<f64> = probe.drafts.iter().map(|it| it.score(limit)).collect();
    let chosen = Some(best_of(scores.clone())).filter(|&best| from_random || scores[best] > probe.retuned.score(limit));
    let history = &mut project.history;
    for (index, (candidate, probed)) in history.candidates.iter_mut().zip(&probe.drafts).enumerate() {
        (candidate.probe_gain, candidate.chosen) = (probed.gain_over(&probe.reference).mean, chosen == Some(index));
    }
    if from_random {
        let best = |(start, scores): (usize, &[f64])| start * searches_per_start + best_of(scores.to_vec());
        history.best_of_start = scores.chunks(searches_per_start).enumerate().map(best).collect();
    }
    history.searched = match chosen {
        Some(chosen) => history.searches[chosen].iterates[..=history.searches[chosen].best].to_vec(),
        None => vec![project.redesign.design.clone()],
    };
    project.redesign = project.redesign.at(&history.searched[history.searched.len() - 1]);
    history.search_result = Some(project.redesign.clone());
}
