//! What every stage works with: rollouts and the critic, for all robots at once.

use bodyshop_record::{Episode, Estimate};
use bodyshop_robots::{Goal, Robot};
use rayon::prelude::*;

use super::draft::{Draft, build};
use super::effort::Episodes;
use super::project::Project;
use super::seeds::Stream;
use super::stages::{self, StageSpec};
use super::yardstick::Marks;
use super::{OnProgress, Plan};
use crate::{BoxError, Critic, DesignSpace, Evaluator, Objective, SearchBackend, Trial};

/// What a share of burden beyond its limit costs, as a share of merit.
const BREACH_COST: f64 = 5.0;

/// A model, and how to use it.
pub(crate) struct Workshop<'a, M> {
    pub model: &'a M,
    pub backend: &'a SearchBackend,
    pub plan: &'a Plan,
}

/// Episodes to run of one robot.
pub(crate) struct Request {
    pub robot: Robot,
    pub episodes: Episodes,
    pub seed: u64,
    pub forward_mps: Option<f32>,
}

/// A request, with its episodes.
pub(crate) struct Rollout {
    pub robot: Robot,
    pub episodes: Vec<Episode>,
    pub marks: Vec<Marks>,
}

/// A draft, rolled out beside others on the same episodes.
pub(crate) struct Probed {
    pub draft: Draft,
    pub robot: Robot,
    pub marks: Vec<Marks>,
    pub mean: Marks,
}

/// The drafts of one probe, with the robots that they must be no worse than.
pub(crate) struct Probe {
    pub reference: Probed,
    pub retuned: Probed,
    pub drafts: Vec<Probed>,
}

impl Probed {
    /// Its paired gain in merit, in percent.
    pub fn gain_over(&self, other: &Self) -> Estimate {
        Estimate::of(self.marks.iter().zip(&other.marks).map(|(own, other)| 100.0 * (own.merit - other.merit)))
    }

    /// Its merit, less the cost of a burden beyond `limit`. One that is over the mass budget loses to any other.
    pub fn score(&self, limit: f64) -> f64 {
        let overweight = self.draft.space.excess_mass(&self.robot);
        let score = self.mean.merit - BREACH_COST * (self.mean.burden - limit).max(0.0);
        if !score.is_finite() {
            f64::MIN
        } else if overweight > 0.0 {
            score - 1e3 * (1.0 + overweight)
        } else {
            score
        }
    }
}

/// The position of the highest score; the first of equals.
pub(crate) fn best_of(scores: impl IntoIterator<Item = f64>) -> usize {
    scores.into_iter().enumerate().fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
}

impl Project {
    /// Episodes of a robot under this project's command.
    pub fn request(&self, robot: Robot, episodes: Episodes, seed: u64) -> Request {
        Request { robot, episodes, seed, forward_mps: self.yardstick.forward_mps }
    }

    /// As [`Self::request`], for a choice. No choice may rest on an estimated motor being as poor as estimated.
    pub fn cautious_request(&self, robot: Robot, episodes: Episodes, seed: u64) -> Request {
        self.request(if self.doubts_estimates() { self.doubting(robot) } else { robot }, episodes, seed)
    }
}

impl<'a, M: Critic + Evaluator> Workshop<'a, M> {
    /// Takes the projects through some of the stages.
    pub fn run(
        &self,
        part: impl IntoIterator<Item = usize>,
        projects: &mut [Project],
        progress: OnProgress<'_>,
    ) -> Result<(), BoxError> {
        let all = stages::all::<M>();
        let effort = |stages: &[StageSpec<M>]| stages.iter().map(|stage| stage.effort).sum::<f64>();
        for index in part {
            let stage = &all[index];
            let (before, share) = (effort(&all[..index]) / effort(&all), stage.effort / effort(&all));
            let mut concerned: Vec<&mut Project> =
                projects.iter_mut().filter(|project| (stage.concerns)(project)).collect();
            if !concerned.is_empty() {
                progress(stage.name, before);
                (stage.run)(self, &mut concerned, &|done| progress(stage.name, before + share * done))?;
            }
        }
        Ok(())
    }

    pub fn seed(&self, stream: Stream) -> u64 {
        stream.seed(self.plan.seed)
    }

    /// Runs what every project asks for as one batch, and tells each what came of it.
    pub fn roll_out<Note: Send, Told: Send, All: FromParallelIterator<Told>>(
        &self,
        projects: &mut [&mut Project],
        ask: impl Fn(&mut Project) -> (Note, Vec<Request>) + Sync,
        tell: impl Fn(&mut Project, Note, Vec<Rollout>) -> Told + Sync,
    ) -> Result<All, BoxError> {
        let asked: Vec<(Note, Vec<Request>)> = projects.par_iter_mut().map(|project| ask(project)).collect();
        let requests = || {
            asked.iter().zip(projects.iter()).flat_map(|((_, own), project)| own.iter().map(move |it| (it, project)))
        };
        let loaded: Vec<Option<Robot>> = requests()
            .map(|(it, project)| (project.extra_payload_kg > 0.0).then(|| it.robot.carrying(project.extra_payload_kg)))
            .collect();
        let trials: Vec<Trial<'_>> = (requests().zip(&loaded))
            .map(|((it, _), loaded)| Trial {
                robot: loaded.as_ref().unwrap_or(&it.robot),
                episodes: it.episodes.count,
                steps: it.episodes.steps,
                seed: it.seed,
                forward_mps: it.forward_mps,
            })
            .collect();
        let mut results = if trials.is_empty() { Vec::new() } else { self.model.run(&trials)? }.into_iter();
        let answered: Vec<_> = (asked.into_iter())
            .map(|(note, requests)| (note, requests.into_iter().zip(results.by_ref()).collect::<Vec<_>>()))
            .collect();
        let told = projects.par_iter_mut().zip(answered).map(|(project, (note, answers))| {
            let rollout = |(Request { robot, episodes: asked, .. }, episodes): (Request, Vec<Episode>)| {
                let marks =
                    episodes.iter().map(|episode| project.yardstick.marks(&robot, episode, asked.steps)).collect();
                Rollout { robot, episodes, marks }
            };
            let rollouts = answers.into_iter().map(rollout).collect();
            tell(project, note, rollouts)
        });
        Ok(told.collect())
    }

    /// Rolls each project's drafts out on the same episodes as its reference and its retuned robot.
    pub fn probe<Note: Send>(
        &self,
        projects: &mut [&mut Project],
        (episodes, stream): (Episodes, Stream),
        drafts: impl Fn(&mut Project) -> (Note, Vec<Draft>) + Sync,
        tell: impl Fn(&mut Project, Note, Probe) + Sync,
    ) -> Result<(), BoxError> {
        let seed = self.seed(stream);
        let ask = |project: &mut Project| {
            let (note, own) = drafts(project);
            let drafts = [vec![project.retuned.clone(); 2], own].concat();
            let robots = [vec![project.reference.clone()], build(drafts[1..].iter().map(Draft::parts))].concat();
            let requests = robots.iter().map(|robot| project.cautious_request(robot.clone(), episodes, seed)).collect();
            ((note, drafts.into_iter().zip(robots)), requests)
        };
        self.roll_out(projects, ask, |project, (note, drafts), rollouts| {
            let marks =
                Marks::without_falls(&rollouts.iter().map(|it| &it.marks[..]).collect::<Vec<_>>(), episodes.steps);
            let probed =
                |((draft, robot), marks): (_, Vec<Marks>)| Probed { draft, robot, mean: Marks::mean(&marks), marks };
            let mut drafts: Vec<Probed> = drafts.zip(marks).map(probed).collect();
            let (reference, retuned) = (drafts.remove(0), drafts.remove(0));
            tell(project, note, Probe { reference, retuned, drafts });
        })
    }

    /// The critic's objective for the goal: its value of the return, less a price on its value of energy.
    pub fn objective<'s>(&self, spaces: &[&'s DesignSpace]) -> Result<Objective<'s, M>, BoxError>
    where
        'a: 's,
    {
        let price = match self.model.goal() {
            Goal::Walking => 0.25,
            Goal::Energy => 1.5,
            Goal::Speed => 0.0,
        };
        Objective::new(self.model, spaces, self.plan.effort.bank_states, self.seed(Stream::Bank), self.backend)?
            .pricing_energy(price)
    }
}
