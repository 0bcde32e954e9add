//! Measures the original, the retuned robot and the redesign on whole episodes that played no part in any choice.

use bodyshop_record::{Estimate, Lift, Redesign, Retuned, Study, Summary, rank_correlation};

use super::{Done, Tick};
use crate::redesign::draft::build;
use crate::redesign::effort::Episodes;
use crate::redesign::project::Project;
use crate::redesign::workshop::{Rollout, Workshop};
use crate::redesign::{Findings, changes};
use crate::{Critic, Evaluator};

/// Rolls each random start out beside the best result from it.
pub(super) fn measure_lifts<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let plan = workshop.plan;
    let episodes = Episodes::whole((plan.effort.verifying_episodes / plan.random_starts.max(1)).max(32));
    let ask = |project: &mut Project| {
        let history = &project.history;
        let ends = history
            .best_of_start
            .iter()
            .map(|&best| &history.searches[best])
            .flat_map(|it| [&it.iterates[0][..], it.result()]);
        let robots = build(history.search_result.iter().flat_map(|it| ends.clone().map(|design| (&*it.space, design))));
        ((), robots.into_iter().map(|robot| project.request(robot, episodes, plan.seed)).collect())
    };
    workshop.roll_out(projects, ask, |project, (), rollouts| {
        let lift = |pair: &[Rollout]| Lift {
            start_return: Summary::of(&pair[0].episodes).mean_return,
            mean_return: Summary::of(&pair[1].episodes).mean_return,
            gain_ci95: Estimate::gain(&pair[0].episodes, &pair[1].episodes).ci95(),
        };
        project.history.lifts = rollouts.chunks(2).map(lift).collect();
    })
}

/// The place of each robot among the rollouts. Robots that are the same share one.
struct Places {
    retuned: usize,
    redesign: usize,
    searched: usize,
    /// The retuned robot and the redesign if the estimates of the original's motors are off.
    doubted: Option<[usize; 2]>,
}

pub(super) fn verify<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let (episodes, seed) = (Episodes::whole(workshop.plan.effort.verifying_episodes), workshop.plan.seed);
    let ask = |project: &mut Project| {
        let mut robots = vec![project.given.original()];
        let mut place = |robot| {
            robots.iter().position(|other| *other == robot).unwrap_or_else(|| {
                robots.push(robot);
                robots.len() - 1
            })
        };
        let places = project.history.search_result.as_ref().map(|searched| {
            let rivals = [project.retuned.robot(), project.redesign.robot()];
            let swaps = project.redesign.space.motor_sets.iter().any(|set| set.fitted.is_some());
            let doubted =
                (swaps && project.doubts_estimates()).then(|| rivals.clone().map(|it| place(project.doubting(it))));
            let [retuned, redesign] = rivals.map(&mut place);
            Places { retuned, redesign, searched: place(searched.robot()), doubted }
        });
        (places, robots.into_iter().map(|robot| project.request(robot, episodes, seed)).collect())
    };
    workshop.roll_out(projects, ask, |project, places, rollouts| {
        let walks = |at: usize| project.yardstick.walks(&Summary::of(&rollouts[at].episodes));
        let places = places.filter(|places| [0, places.retuned, places.redesign].into_iter().any(walks));
        let (retuned, redesign) = places.map(|places| conclude(project, &places, &rollouts)).unzip();
        let history = std::mem::take(&mut project.history);
        let courses = history.searches.into_iter().map(|search| search.iterates).chain([history.refined]);
        project.findings = Some(Findings {
            iterates: courses.filter(|_| redesign.is_some()).collect(),
            study: Study {
                goal: project.yardstick.goal,
                command_mps: project.yardstick.forward_mps,
                retuned,
                redesign,
                ..Study::new(project.given.original(), Summary::of(&rollouts[0].episodes))
            },
        });
    })
}

fn conclude(project: &Project, places: &Places, rollouts: &[Rollout]) -> (Retuned, Redesign) {
    let (original, history) = (&rollouts[0], &project.history);
    let margin = |own: usize, rival: usize| {
        project.yardstick.margin(&rollouts[own].robot, &rollouts[own].episodes, &rollouts[rival].episodes)
    };
    let gain = |own: usize| Estimate::gain(&original.episodes, &rollouts[own].episodes);
    let mut over_retuned = project.changes_hardware.then(|| margin(places.redesign, places.retuned));
    if let Some(([retuned, redesign], over_retuned)) = places.doubted.zip(over_retuned.as_mut()) {
        let (own, rival) = (&rollouts[redesign], &rollouts[retuned]);
        if !project.yardstick.still_wins(&own.robot, &own.episodes, &rival.episodes) {
            over_retuned
                .objections
                .push("it would not win if the original's motors are a little better than estimated".into());
        }
    }
    let candidates = history.candidates.iter().map(|it| (it.value_gain, it.probe_gain));
    let judged = candidates.chain(history.path.iter().map(|it| (it.value_gain, it.probe_gain.mean)));
    let retuned = Retuned {
        robot: rollouts[places.retuned].robot.clone(),
        rollouts: Summary::of(&rollouts[places.retuned].episodes),
        gain: gain(places.retuned),
        over_original: margin(places.retuned, 0),
        changes: changes::list(&original.robot, &project.retuned),
    };
    let redesign = Redesign {
        robot: rollouts[places.redesign].robot.clone(),
        start: Some(project.redesign.space.original()),
        design: project.redesign.design.clone(),
        rollouts: Summary::of(&rollouts[places.redesign].episodes),
        gain: gain(places.redesign),
        over_original: Some(margin(places.redesign, 0)),
        over_retuned,
        search_gain: gain(places.searched),
        candidates: history.candidates.clone(),
        lifts: history.lifts.clone(),
        path: history.path.clone(),
        groups: history.groups.clone(),
        changes: changes::list(&original.robot, &project.redesign),
        rank_correlation: rank_correlation(&judged.map(|(value, probe)| (f64::from(value), probe)).collect::<Vec<_>>()),
    };
    (retuned, redesign)
}
