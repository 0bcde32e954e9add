//! Fits a model to particular robots and a task: first the policy, and then the critic.
//!
//! Each stage is a training run in a folder of its own, so a stopped adaptation resumes where it was.

mod limit;

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use bodyshop_design::{Constraints, Evaluator, Summary, Trial};
use bodyshop_engine::{Goal, TaskSettings};
use bodyshop_robots::Robot;

pub use self::limit::Limit;
use crate::train::{CurriculumSettings, DesignMix, Ending, Job, Ppo, RunFolder, Settings, with_distinct_names};
use crate::{Agent, Collective, Compute, LearnError, Model};

const SAVE_EVERY: Duration = Duration::from_secs(60);
/// Iterations between two looks at how the robots walk. A look then costs about a tenth of the training.
const ITERATIONS_BETWEEN_LOOKS: u64 = 24;
const LOOK_EPISODES: usize = 48;
/// Training goes on until a robot is this far inside the bounds of `walks`, so that it also walks on other seeds.
const ERROR_MARGIN: f64 = 0.88;
const MOST_FALLS: f64 = 0.09;
/// The iterations over which the curriculum level of a robot that keeps up rises to 1.
const RISE_ITERATIONS: f64 = 40.0;
const HIGH_STEP_WEIGHT: f32 = 6.0;

/// How long the policy trains.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// On the robots and designs near them, until all walk well or these steps are spent.
    UntilWalking(u64),
    /// For these steps, shared equally among the very robots given.
    Exactly(u64),
}

/// A fine-tuning of one model for a batch of robots.
#[derive(Clone, Copy)]
pub struct Adaptation<'a> {
    /// The devices.
    pub compute: &'a Compute,
    /// The other ranks, or [`crate::Alone`].
    pub collective: &'a dyn Collective,
    /// The robots without the payload, each with the controller that it is to walk with.
    pub robots: &'a [Robot],
    /// The task, which the adapted model keeps.
    pub task: &'a TaskSettings,
    /// What the designs that it trains on obey.
    pub constraints: &'a Constraints,
    /// How long the policy trains.
    pub budget: Budget,
    /// The steps that then fit the critic to the task. With none, only the policy is of use.
    pub refit_steps: u64,
    /// Seeds the designs and episodes.
    pub seed: u64,
}

/// How far an adaptation has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AdaptProgress {
    /// Steps taken, or skipped since every robot walks.
    pub steps: u64,
    /// The budget and the critic's steps together.
    pub most_steps: u64,
    /// The robots that walked well at the last look.
    pub walking: usize,
    /// All robots.
    pub robots: usize,
    /// The time that the remaining steps would take at the present rate.
    pub seconds_left: f64,
}

/// What an adaptation gave.
#[derive(Debug, Clone)]
pub struct Adapted {
    /// The model, whose task is the adaptation's.
    pub model: Model,
    /// The steps that the policy trained for.
    pub steps: u64,
    /// For each robot, what keeps it from walking; `None` if it walks.
    pub limits: Vec<Option<Limit>>,
}

fn walks_well(summary: &Summary) -> bool {
    let most_error_mps = ERROR_MARGIN * f64::min(0.2, 0.5 * summary.standing_error_mps);
    summary.tracking_error_mps <= most_error_mps && summary.fall_rate <= MOST_FALLS
}

impl Adaptation<'_> {
    /// Adapts a model, or goes on with the same adaptation in `folder`. Gives `None` if `stop` said so.
    pub fn run(
        &self,
        model: &Model,
        folder: &Path,
        stop: &dyn Fn() -> bool,
        report: &mut dyn FnMut(&AdaptProgress),
    ) -> Result<Option<Adapted>, LearnError> {
        let (robots, settings) = (with_distinct_names(self.robots.to_vec()), self.policy_settings(model));
        let Self { compute, collective, .. } = *self;
        let job = Job { compute, collective, robots: &robots, settings: &settings, from: Some(model) };
        let mut run = RunFolder::open(job, &folder.join("policy"))?;
        let most_steps = settings.steps + self.refit_steps;
        let (walking, started, mut taken) = (Cell::new(0), Instant::now(), 0);
        let mut tell = |steps: u64, fresh_steps: usize| {
            taken += fresh_steps;
            let seconds_left = most_steps.saturating_sub(steps) as f64 * started.elapsed().as_secs_f64() / taken as f64;
            let (steps, walking) = (steps.min(most_steps), walking.get());
            report(&AdaptProgress { steps, most_steps, walking, robots: robots.len(), seconds_left });
        };
        let iteration_steps = settings.iteration_steps(robots.len()) * collective.size();

        let looks = matches!(self.budget, Budget::UntilWalking(_));
        let is_due = |iteration: u64| looks && iteration > 0 && iteration.is_multiple_of(ITERATIONS_BETWEEN_LOOKS);
        let (mut model, summaries) = loop {
            let finished = run.progress().steps >= settings.steps;
            if finished || is_due(run.progress().iteration) {
                let model = run.model()?;
                let summaries = self.look(&model)?;
                walking.set(summaries.iter().filter(|summary| walks_well(summary)).count());
                if finished || !collective.any(walking.get() < robots.len()) {
                    break (model, summaries);
                }
            }
            let due = Cell::new(false);
            run.train(SAVE_EVERY, &|| due.get() || stop(), &mut |metrics| {
                due.set(is_due(metrics.iteration));
                tell(metrics.steps, iteration_steps);
            })?;
            if collective.any(stop()) {
                return Ok(None);
            }
        };
        let steps = run.progress().steps;
        drop(run);

        if self.refit_steps > 0 {
            let refit = model.refit_settings(compute, &robots, self.constraints, self.task);
            let refit = Settings { steps: self.refit_steps, seed: self.seed, ..refit };
            let mut run = RunFolder::open(Job { settings: &refit, from: Some(&model), ..job }, &folder.join("critic"))?;
            let mut tell = |metrics: &crate::train::Metrics| tell(settings.steps + metrics.steps, iteration_steps);
            if run.train(SAVE_EVERY, stop, &mut tell)? == Ending::Stopped {
                return Ok(None);
            }
            model = run.model()?;
        }
        model.card.task = self.task.clone();
        let limit =
            |(robot, summary): (&Robot, &Summary)| (!summary.walks).then(|| Limit::of(robot, self.task, summary));
        Ok(Some(Adapted { model, steps, limits: self.robots.iter().zip(&summaries).map(limit).collect() }))
    }

    /// How each robot does in the task itself.
    fn look(&self, model: &Model) -> Result<Vec<Summary>, LearnError> {
        let steps = self.task.episode_steps as usize;
        let trial = |robot| Trial { robot, episodes: LOOK_EPISODES, steps, seed: self.seed, forward_mps: None };
        let agent = Agent::new(model, self.compute).with_task(self.task.clone());
        let episodes = agent.run(&self.robots.iter().map(trial).collect::<Vec<_>>()).map_err(LearnError::device)?;
        Ok(episodes.iter().map(|episodes| Summary::of(episodes)).collect())
    }

    fn policy_settings(&self, model: &Model) -> Settings {
        let usual = Settings::suited_to(self.compute.tier(), self.robots.len());
        let usual = Settings { network: model.card.shape.preset, ..usual }.fitted(self.compute, self.robots);
        let (steps, start, designs) = match self.budget {
            Budget::UntilWalking(steps) => {
                let constraints = Constraints { payload_kg: 0.0, ..self.constraints.clone() };
                (steps, 0.2, DesignMix { range: 0.5, uniform_share: 0.0, ..DesignMix::within(constraints) })
            }
            Budget::Exactly(steps) => {
                (steps, 1.0, DesignMix { range: 0.0, ..DesignMix::within(Constraints::default()) })
            }
        };
        let rise_steps = RISE_ITERATIONS * usual.iteration_steps(self.robots.len()) as f64;
        Settings {
            steps,
            seed: self.seed,
            ppo: Ppo {
                advantage_decay: 0.9,
                entropy: [0.002; 2],
                least_deviation: if start < 1.0 { [0.3, 0.2] } else { [0.2, 0.15] },
                smoothing: 0.004,
                fall_penalty: 3.0,
                kl_target: if start < 1.0 { [0.03, 0.01] } else { [0.01, 0.002] },
                critic_rate: [6e-4, 3e-4],
                ..usual.ppo
            },
            curriculum: CurriculumSettings {
                start,
                rise_share: (rise_steps / steps as f64).clamp(1e-3, 0.5),
                rise_below: 0.6,
                fall_above: 0.75,
                least_kept_reward: 0.35,
            },
            designs,
            task: self.teaching_task(),
            ..usual
        }
    }

    /// The task with more weight on tracking and more pushes, which is what gets robots up to speed and keeps them up.
    /// It has commands of every kind even if the task only cruises, so that the policy forgets none.
    fn teaching_task(&self) -> TaskSettings {
        let mut task = TaskSettings { single_episode: false, ..self.task.clone() };
        if task.speed_mps.is_some() || task.goal == Goal::Speed {
            task.sprint_share = task.sprint_share.max(if task.cruise_mps().is_some() { 0.5 } else { 0.25 });
        }
        if task.goal == Goal::Energy {
            task.goal = Goal::Walking;
        }
        if !task.terrain.is_flat() {
            task.high_step_weight = task.high_step_weight.max(HIGH_STEP_WEIGHT);
        }
        task.linear_tracking = 0.65;
        task.weights.tracking_xy *= 3.0;
        task.weights.tracking_yaw *= 1.5;
        task.disturbances.push_probability = (1.5 * task.disturbances.push_probability).min(1.0);
        task
    }
}
