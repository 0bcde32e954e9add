//! Finds the controllers that a robot walks under, and the command that its top speed is measured at.

use bodyshop_record::Summary;

use super::{Done, Tick};
use crate::redesign::draft::{Draft, build};
use crate::redesign::effort::Episodes;
use crate::redesign::project::Project;
use crate::redesign::seeds::Stream;
use crate::redesign::workshop::{Request, Rollout, Workshop, best_of};
use crate::redesign::yardstick::{Marks, Yardstick};
use crate::{Critic, DesignSpace, Evaluator};

/// Controllers that are drawn around our own guess for a robot that walks under neither that nor its file's.
const OTHER_CONTROLLERS: usize = 8;
const OTHER_CONTROLLERS_RANGE: f32 = 0.8;
/// The commands at which a top speed is looked for, as shares of the fastest that the task gives.
const SPRINTS: [f32; 7] = [0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0];

/// Looser than walking: the episodes are few, and retuning is still to come.
fn nearly_walks(rollout: &Rollout) -> bool {
    let summary = Summary::of(&rollout.episodes);
    summary.tracking_error_mps <= 1.1 * 0.2f64.min(0.5 * summary.standing_error_mps) && summary.fall_rate <= 0.35
        || summary.walks
}

/// Rolls out some controllers on the original's hardware, and keeps those that walk as starts.
fn try_out<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    controllers: impl Fn(&Project) -> Vec<Draft> + Sync,
    most: usize,
) -> Done {
    let (episodes, seed) = (Episodes::whole(workshop.plan.effort.first_episodes), workshop.seed(Stream::Controllers));
    let ask = |project: &mut Project| {
        let drafts = controllers(project);
        let unchanged: Vec<Draft> = drafts.iter().map(|draft| draft.within(draft.space.controller_only())).collect();
        let robots = build(unchanged.iter().map(Draft::parts));
        (drafts, robots.into_iter().map(|robot| project.request(robot, episodes, seed)).collect())
    };
    workshop.roll_out(projects, ask, |project, drafts, rollouts| {
        let mut walking: Vec<(Draft, Rollout)> =
            drafts.into_iter().zip(rollouts).filter(|it| nearly_walks(&it.1)).collect();
        let rank =
            |(_, it): &(Draft, Rollout)| (it.robot != project.given.robot, -Summary::of(&it.episodes).mean_return);
        walking.sort_by(|left, right| rank(left).partial_cmp(&rank(right)).unwrap_or(std::cmp::Ordering::Equal));
        project.walks = !walking.is_empty();
        if let Some((draft, best)) = walking.first() {
            project.reference = best.robot.clone();
            project.retuned = draft.within(draft.space.controller_only());
            project.calibrate(&best.episodes);
        }
        project.starts = walking.into_iter().take(most).map(|(draft, _)| draft).collect();
    })
}

/// The space around our own guess of a controller, unless a bound rules that out.
fn guessed_space(project: &Project) -> Option<DesignSpace> {
    DesignSpace::new(&project.guessed(), &project.given.constraints).ok()
}

/// The file's controller, and our own guess for the robot with its payload.
pub(super) fn try_controllers<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let both = |project: &Project| {
        let guessed = guessed_space(project).filter(|space| space.robot != project.given.robot);
        [project.given.clone()].into_iter().chain(guessed).map(Draft::origin).collect()
    };
    try_out(workshop, projects, both, 2)
}

pub(super) fn try_other_controllers<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let seed = workshop.plan.seed;
    let others = |project: &Project| {
        let guess = Draft::origin(guessed_space(project).unwrap_or_else(|| project.given.clone()));
        let (controllers, mut rng) = (guess.space.controller_only(), Stream::Controllers.rng(seed));
        (0..OTHER_CONTROLLERS).map(|_| guess.at(&controllers.sample(&mut rng, OTHER_CONTROLLERS_RANGE))).collect()
    };
    try_out(workshop, projects, others, 1)
}

/// The command under which the reference is fastest, with few falls and its motors within their ratings. All three
/// robots then get that one, so none wins by being asked for more.
pub(super) fn choose_sprint<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let (episodes, seed) = (Episodes::whole(workshop.plan.effort.first_episodes), workshop.seed(Stream::Controllers));
    for project in projects.iter_mut() {
        project.yardstick.forward_mps = Some(workshop.model.top_speed_mps(&project.reference));
    }
    let ask = |project: &mut Project| {
        let commands = SPRINTS.map(|share| project.yardstick.forward_mps.map(|top_mps| share * top_mps));
        let request =
            |forward_mps| Request { forward_mps, ..project.request(project.reference.clone(), episodes, seed) };
        (commands, commands.map(request).into())
    };
    workshop.roll_out(projects, ask, |project, commands, rollouts| {
        let held = |rollout: &Rollout| {
            let summary = Summary::of(&rollout.episodes);
            let holds = summary.fall_rate <= 0.15 && Yardstick::within_ratings(&rollout.robot, &summary);
            if holds { summary.speed_mps } else { -Marks::mean(&rollout.marks).burden - summary.fall_rate }
        };
        let best = best_of(rollouts.iter().map(held));
        project.yardstick.forward_mps = commands[best];
        project.calibrate(&rollouts[best].episodes);
    })
}
