//! `bodyshop design`.

mod batch;
pub mod constraints;
pub mod searches;
mod subject;
mod summary;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use bodyshop_design::{Effort, Estimate, Method, Plan, Space, improvements};
use bodyshop_learn::Compute;
use bodyshop_record::{Outcome, Run, Status, Study, read_json};
use bodyshop_robots::resolve;
use rayon::prelude::*;

use self::batch::Batch;
use self::constraints::ConstraintArgs;
pub use self::subject::digest;
use self::subject::{ROBOTS_FOLDER, Subject};
use crate::exit::{self, BadInput};
use crate::options::{ModelArgs, RankArgs};
use crate::out_folder::{OutFolder, stop_at_signals};
use crate::terminal::log_line;

pub const REPORT_FILE: &str = "report.html";
/// Ranks meet only when all have finished, and one may have had much slower robots.
const RANK_PATIENCE: Duration = Duration::from_secs(6 * 3600);

/// Redesign robots, verify each against its original, and export them. The same command continues a stopped run.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop design my_robot.urdf --out redesign\n  \
                        bodyshop design robots/ --out batch --payload 2 --freeze-link base --effort quick\n  \
                        bodyshop design my_robot.urdf --out gains --only control")]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, groups, or sets such as generated:quadruped:20
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    /// The search through the critic: vgds, random, bo, turbo, cma-es, pso, cem, de, ars, gc-pfo or penalty-only
    #[arg(long, value_name = "M", default_value = "vgds")]
    method: Method,
    /// Start from this many uniformly random designs instead of from the robot
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1000))]
    random_starts: u16,
    /// The rollout budget [default: full on a GPU, quick on a software adapter]
    #[arg(long)]
    effort: Option<EffortArg>,
    /// Whole episodes that verify each result [default: 96 for quick, 600 for full]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(8..=100_000))]
    episodes: Option<u32>,
    /// First refit the critic on this many steps of each robot's designs, with the policy frozen
    #[arg(long, value_name = "STEPS", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=1 << 40))]
    refit_critic: u64,
    /// Seeds the verifying episodes, as in `eval`, and through them everything else
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print results.json instead of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    ranks: RankArgs,
    #[command(flatten)]
    constraints: ConstraintArgs,
}

/// A rollout budget.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EffortArg {
    Quick,
    Full,
}

impl EffortArg {
    /// The default for an adapter.
    pub fn suited_to(compute: &Compute) -> Self {
        if compute.gpu().is_software() { Self::Quick } else { Self::Full }
    }

    /// The first value for quick, the second for full.
    pub fn pick<T>(self, quick: T, full: T) -> T {
        if self == Self::Quick { quick } else { full }
    }
}

/// A robot's name as given, and the robot or why it failed.
type Entry = (String, Result<Subject, String>);
type Studied<'a> = (&'a String, Result<(&'a Subject, &'a Study), String>);

impl Args {
    /// Every robot that was named. A folder of robots may hold `--out`, whose exports are not among them.
    fn entries(&self, constraints: &bodyshop_design::Constraints) -> Vec<Entry> {
        let exports =
            self.out.join(Run::FILE).exists().then(|| self.out.join(ROBOTS_FOLDER).canonicalize().ok()).flatten();
        let is_export = |given: &String| {
            let inside = |exports| Path::new(given).canonicalize().is_ok_and(|path| path.starts_with(exports));
            !self.robots.contains(given) && exports.as_ref().is_some_and(inside)
        };
        let named = resolve(&self.robots).into_par_iter().filter(|(given, _)| !is_export(given));
        named.map(|(given, imported)| (given.clone(), Subject::new(&given, imported, constraints))).collect()
    }

    /// Refuses to drop a robot from the results of an earlier run.
    fn keep_earlier_results(&self, out: &OutFolder, entries: &[Entry]) -> Result<(), BadInput> {
        let earlier: Vec<Outcome> = read_json(&out.join(Outcome::FILE)).unwrap_or_default();
        let is_named = |outcome: &Outcome| {
            let same_study =
                |subject: &Subject| outcome.study.as_ref().is_some_and(|study| study.starts_with(&subject.folder));
            entries.iter().any(|(given, subject)| *given == outcome.robot || subject.as_ref().is_ok_and(same_study))
        };
        match earlier.iter().find(|outcome| outcome.status != Status::Failed && !is_named(outcome)) {
            None => Ok(()),
            Some(outcome) => Err(BadInput(format!(
                "{}: it holds results for {}; name that robot too, or give another --out",
                self.out.display(),
                outcome.robot
            ))),
        }
    }

    fn model_name(&self) -> String {
        self.model
            .model
            .as_ref()
            .map_or("shipped".into(), |path| path.canonicalize().as_ref().unwrap_or(path).display().to_string())
    }

    /// Gives each robot its verdict, with the false discovery rate held over all of them, and exports it.
    fn conclude(&self, out: &OutFolder, studied: Vec<Studied<'_>>) -> Vec<Outcome> {
        let mut tests: Vec<(&String, Estimate)> = studied
            .iter()
            .filter_map(|(_, it)| it.as_ref().ok())
            .filter_map(|(subject, study)| Some((&subject.folder, study.redesign.as_ref()?.gain)))
            .collect();
        tests.sort_by_key(|test| test.0);
        tests.dedup_by_key(|test| test.0);
        let verdicts = improvements(&tests.iter().map(|test| test.1).collect::<Vec<_>>());
        let outcome = |(given, studied): Studied<'_>| {
            let conclude = |(subject, study): (&Subject, &Study)| {
                let improved =
                    tests.binary_search_by_key(&&subject.folder, |test| test.0).is_ok_and(|index| verdicts[index]);
                let tune =
                    format!("bodyshop train {} --from {} --out tuned", quoted(given), quoted(&self.model_name()));
                subject.conclude(out, given, study, improved, &tune).map_err(|error| error.to_string())
            };
            studied.and_then(conclude).unwrap_or_else(|reason| Outcome::failed(given, &reason))
        };
        // In turn, because a robot that is named twice exports the same files.
        studied.into_iter().map(outcome).collect()
    }
}

/// Text as one word of a shell command.
fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|it| it.is_alphanumeric() || "_-./:".contains(it));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    stop_at_signals()?;
    let (constraints, model) = (args.constraints.load(Space::Default)?, args.model.load()?);
    let entries = args.entries(&constraints);
    let subjects: Vec<&Subject> = entries.iter().filter_map(|(_, subject)| subject.as_ref().ok()).collect();
    if subjects.is_empty() {
        let problems: Vec<&str> =
            entries.iter().filter_map(|(_, subject)| subject.as_ref().err().map(String::as_str)).collect();
        return Err(BadInput(problems.join("\n")).into());
    }
    let (ranks, gpu) = args.ranks.join(RANK_PATIENCE)?;
    let (compute, collective) = (Compute::open(gpu)?, ranks.collective());
    let is_first = collective.rank() == 0;
    let level = args.effort.unwrap_or(EffortArg::suited_to(&compute));
    let mut effort = level.pick(Effort::QUICK, Effort::FULL);
    effort.verifying_episodes = args.episodes.map_or(effort.verifying_episodes, |episodes| episodes as usize);
    let plan = Plan { method: args.method, effort, random_starts: args.random_starts.into(), seed: args.seed };
    let settings = Run {
        version: Run::VERSION,
        model: args.model_name(),
        model_digest: model.digest(),
        method: plan.method.to_string(),
        effort: level.pick("quick", "full").into(),
        episodes: plan.effort.verifying_episodes,
        refit_steps: args.refit_critic,
        random_starts: plan.random_starts,
        seed: plan.seed,
        constraints: serde_json::to_value(&constraints)?,
    };
    let out = if is_first {
        let out = OutFolder::claim(&args.out, Run::FILE, &settings, &[Outcome::FILE, REPORT_FILE])?;
        args.keep_earlier_results(&out, &entries)?;
        out
    } else {
        OutFolder::claimed_by_first_rank(&args.out)
    };
    // No rank may write before the claim has succeeded.
    collective.any(false);
    log_line(&format!("{}{compute}", ranks.label()));

    // A chunk is what a stopped run loses. On a CPU small ones are already efficient; a GPU needs many robots.
    let chunk = if compute.gpu().is_software() { level.pick(8, 1) } else { level.pick(256, 32) };
    let chunk = (chunk / plan.random_starts.div_ceil(4).max(1)).max(1);
    let batch = Batch {
        compute: &compute,
        collective,
        model: &model,
        plan: &plan,
        constraints: &constraints,
        refit_steps: args.refit_critic,
        chunk,
    };
    let studies = batch.study(&subjects, &out)?;
    ranks.finish();
    if !is_first {
        return Ok(ExitCode::SUCCESS);
    }
    let studied = entries.iter().map(|(given, subject)| {
        let subject = subject.as_ref().map_err(String::clone);
        (
            given,
            subject.and_then(|it| {
                Ok((it, studies[&it.folder].as_ref().map_err(|problem| format!("{given}: {problem}"))?))
            }),
        )
    });
    let outcomes = args.conclude(&out, studied.collect());
    out.write_json(Outcome::FILE, &outcomes)?;
    out.write(REPORT_FILE, bodyshop_view::Folder::open(&args.out)?.report().html().as_bytes())?;

    let failures: Vec<&Outcome> = outcomes.iter().filter(|outcome| outcome.status == Status::Failed).collect();
    failures.iter().filter_map(|outcome| outcome.reason.as_ref()).for_each(|reason| eprintln!("failed: {reason}"));
    println!(
        "{}",
        if args.json { serde_json::to_string_pretty(&outcomes)? } else { summary::summary(&outcomes, &args.out) }
    );
    Ok(match (failures.len(), outcomes.len()) {
        (0, _) => ExitCode::SUCCESS,
        (_, 1) => ExitCode::FAILURE,
        _ => ExitCode::from(exit::SOME_FAILED),
    })
}
