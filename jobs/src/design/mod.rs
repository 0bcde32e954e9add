//! A design run: reads the robots, studies each, gives the verdicts, and writes the folder.

mod conclude;
mod duty;
mod settings;
mod stored;
mod studies;
mod subject;
mod training;
mod what_if;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bodyshop_design::{Constraints, Effort, Method, Plan};
use bodyshop_engine::TaskSettings;
use bodyshop_learn::{Collective, Compute};
use bodyshop_record::{RobotResult, Run, Verdict, adopt, read_json};
use bodyshop_robots::ReadOptions;
use itertools::Itertools;
use rayon::prelude::*;

pub use self::stored::StoredPolicy;
use self::studies::Studio;
use self::subject::{ROBOTS_FOLDER, Subject};
pub use self::what_if::WhatIf;
use crate::{JobError, Listener, NamedModel, OutFolder};

/// The report's name in a run's folder.
pub const REPORT_FILE: &str = "report.html";

/// A rollout budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EffortLevel {
    /// [`Effort::QUICK`], verified by the model as it is.
    Quick,
    /// [`Effort::FULL`], verified by a policy that was first trained equally on the robots that it compares.
    Full,
}

impl EffortLevel {
    /// The default for an adapter.
    pub fn suited_to(compute: &Compute) -> Self {
        if compute.gpu().is_software() { Self::Quick } else { Self::Full }
    }

    /// The first value for quick, the second for full.
    pub fn pick<T>(self, quick: T, full: T) -> T {
        if self == Self::Quick { quick } else { full }
    }
}

/// What to redesign, and how.
#[derive(Debug, Clone)]
pub struct DesignJob {
    /// Robot files, folders, built-in or catalogue names, groups or generated sets.
    pub robots: Vec<String>,
    /// The joints to lock, and the arguments of xacro files.
    pub reading: ReadOptions,
    /// The folder for the results.
    pub out: PathBuf,
    /// The model to start from.
    pub model: NamedModel,
    /// The task, with its goal, speed and payload.
    pub task: TaskSettings,
    /// What may change.
    pub constraints: Constraints,
    /// The search through the critic.
    pub method: Method,
    /// `None` suits the adapter.
    pub effort: Option<EffortLevel>,
    /// Whole episodes that verify each result; `None` is the effort's.
    pub episodes: Option<usize>,
    /// If not zero, searches start from this many uniformly random designs instead of from the robot.
    pub random_starts: usize,
    /// Steps for each robot that refit the critic first.
    pub refit_steps: u64,
    /// Whether the model is fine-tuned for robots that it cannot walk, and for a task that it was not trained for.
    pub adapts: bool,
    /// The battery that power is turned into minutes with.
    pub battery_wh: Option<f64>,
    /// The seed of the verifying episodes; every other seed derives from it.
    pub seed: u64,
}

/// A robot's name as given, and the robot or why it failed.
type NamedRobot = (String, Result<Subject, String>);

impl DesignJob {
    /// The default job, on the model's own task.
    pub fn new(robots: Vec<String>, out: PathBuf, model: NamedModel) -> Self {
        Self {
            robots,
            reading: ReadOptions::default(),
            out,
            task: model.model.card.task.clone(),
            model,
            constraints: Constraints::default(),
            method: Method::Vgds,
            effort: None,
            episodes: None,
            random_starts: 0,
            refit_steps: 0,
            adapts: true,
            battery_wh: None,
            seed: 0,
        }
    }

    fn check(&self) -> Result<(), JobError> {
        self.constraints.check().map_err(|problem| JobError::BadInput(problem.0))?;
        self.task.check().map_err(|problem| JobError::BadInput(problem.to_string()))?;
        match self.battery_wh.filter(|capacity| !(*capacity > 0.0 && capacity.is_finite())) {
            Some(capacity) => {
                Err(JobError::BadInput(format!("the battery holds {capacity} Wh; give a positive number")))
            }
            None => Ok(()),
        }
    }

    /// Every robot that was named. A folder of robots may hold `out`, whose exports are not among them.
    fn read_robots(&self) -> Result<Vec<NamedRobot>, JobError> {
        let exports =
            self.out.join(Run::FILE).exists().then(|| self.out.join(ROBOTS_FOLDER).canonicalize().ok()).flatten();
        let is_export = |given: &String| {
            let inside = |exports| Path::new(given).canonicalize().is_ok_and(|path| path.starts_with(exports));
            !self.robots.contains(given) && exports.as_ref().is_some_and(inside)
        };
        let earlier = subject::earlier_folders(&self.out);
        let named: Vec<NamedRobot> = (self.reading.resolve(&self.robots).into_par_iter())
            .filter(|(given, _)| !is_export(given))
            .map(|(given, imported)| (given.clone(), Subject::new(&given, imported, self, &earlier)))
            .collect();
        match named.iter().map(|(_, subject)| subject.as_ref().err()).collect::<Option<Vec<_>>>() {
            Some(problems) => Err(JobError::BadInput(problems.into_iter().join("\n"))),
            None => Ok(named),
        }
    }

    /// Refuses to drop a robot from the results of an earlier run.
    fn keep_earlier_results(&self, named: &[NamedRobot]) -> Result<(), JobError> {
        let earlier: Vec<RobotResult> = read_json(&self.out.join(RobotResult::FILE)).unwrap_or_default();
        let is_named = |result: &RobotResult| {
            let same_study =
                |subject: &Subject| result.study.as_ref().is_some_and(|study| study.starts_with(&subject.folder));
            named.iter().any(|(given, subject)| *given == result.robot || subject.as_ref().is_ok_and(same_study))
        };
        match earlier.iter().find(|result| result.status != Verdict::Failed && !is_named(result)) {
            None => Ok(()),
            Some(result) => Err(JobError::BadInput(format!(
                "{}: it holds results for {}; name that robot too, or give another --out",
                self.out.display(),
                result.robot
            ))),
        }
    }
}

/// Redesigns the job's robots, or goes on with the same job in its folder, and returns the rows of `results.json`.
///
/// Every rank of `ranks` must call it. They share the robots out; rank 0 writes the results, and the others get none.
pub fn design(
    job: &DesignJob,
    compute: &Compute,
    ranks: &dyn Collective,
    listener: &dyn Listener,
) -> Result<Vec<RobotResult>, JobError> {
    job.check()?;
    let level = job.effort.unwrap_or(EffortLevel::suited_to(compute));
    let job = &DesignJob { effort: Some(level), ..settings::settled(job)? };
    let named = job.read_robots()?;
    let mut effort = level.pick(Effort::QUICK, Effort::FULL);
    effort.verifying_episodes = job.episodes.unwrap_or(effort.verifying_episodes);
    let plan = Plan { method: job.method, effort, random_starts: job.random_starts, seed: job.seed };
    let is_first = ranks.rank() == 0;
    let out = if is_first {
        job.keep_earlier_results(&named)?;
        settings::claim(job, level, &plan)?
    } else {
        OutFolder::claimed_by_first_rank(&job.out)
    };
    // No rank may write before the claim has succeeded.
    ranks.any(false);

    let subjects: Vec<&Subject> =
        named.iter().filter_map(|(_, subject)| subject.as_ref().ok()).unique_by(|it| &it.folder).collect();
    if is_first {
        listener.note(&format!("task: {}", job.task));
    }
    let studies = Studio { job, level, plan: &plan, out: &out, listener }.study(compute, ranks, &subjects)?;
    if !is_first {
        return Ok(Vec::new());
    }

    let studied: Vec<_> =
        subjects.iter().filter_map(|subject| Some((*subject, studies[&subject.folder].as_ref().ok()?))).collect();
    let adopted = adopt(&studied.iter().map(|(_, study)| *study).collect::<Vec<_>>());
    let concluded: HashMap<&String, Result<RobotResult, JobError>> = (studied.into_par_iter().zip(adopted))
        .map(|((subject, study), adopted)| (&subject.folder, conclude::result(job, &out, subject, study, adopted)))
        .collect();
    let row = |(given, subject): &NamedRobot| {
        let subject = subject.as_ref().map_err(String::clone)?;
        studies[&subject.folder].as_ref().map_err(|problem| format!("{given}: {problem}"))?;
        let result = concluded[&subject.folder].as_ref().map_err(ToString::to_string)?;
        Ok(RobotResult { robot: given.clone(), source: subject.source(given), ..result.clone() })
    };
    let results: Vec<RobotResult> = named
        .iter()
        .map(|named| row(named).unwrap_or_else(|reason: String| RobotResult::failed(&named.0, &reason)))
        .collect();
    out.write_json(RobotResult::FILE, &results)?;
    let folder = bodyshop_view::Folder::open(&job.out).map_err(JobError::failed)?;
    out.write(REPORT_FILE, folder.report().html().as_bytes())?;
    Ok(results)
}
