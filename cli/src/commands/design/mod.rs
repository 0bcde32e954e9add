//! `bodyshop design`.

pub mod constraints;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use bodyshop_design::{Method, Space};
use bodyshop_jobs::{DesignJob, EffortLevel, NamedModel, design};
use bodyshop_record::{RobotResult, Verdict};

use self::constraints::ConstraintArgs;
use crate::exit::{self, stop_at_signals};
use crate::options::{ModelArgs, RankArgs, ReadArgs};
use crate::task_args::TaskArgs;
use crate::terminal::{Console, log_line};

/// Ranks meet only when all have finished, and one may have had much slower robots.
const RANK_PATIENCE: Duration = Duration::from_secs(6 * 3600);

/// Redesign robots, verify each against its original with a retuned controller, and export them. The same command continues a stopped run.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop design my_robot.urdf --out redesign\n  \
                        bodyshop design my_robot.urdf --out range --payload 5 --speed 1.5 --goal energy --motors builtin\n  \
                        bodyshop design my_robot.urdf --out legs --vary thigh=180..260 --vary shank=180..260\n  \
                        bodyshop design my_robot.urdf --out gains --only control")]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, groups, or sets such as generated:quadruped:20
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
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
    /// Never fine-tune the model: a robot that it cannot walk comes back unchanged
    #[arg(long)]
    no_adapt: bool,
    /// Give electrical power as minutes on a battery of this many watt-hours
    #[arg(long, value_name = "WH", allow_negative_numbers = true)]
    battery_wh: Option<f64>,
    /// Seeds the verifying episodes, as in `eval`, and through them everything else
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print results.json instead of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    ranks: RankArgs,
    #[command(flatten)]
    task: TaskArgs,
    #[command(flatten)]
    constraints: ConstraintArgs,
}

/// A rollout budget.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EffortArg {
    Quick,
    Full,
}

impl From<EffortArg> for EffortLevel {
    fn from(effort: EffortArg) -> Self {
        if effort == EffortArg::Quick { Self::Quick } else { Self::Full }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    stop_at_signals()?;
    let model = NamedModel::open(args.model.model.as_deref())?;
    let (constraints, task) = args.constraints.with_task(Space::Default, &args.task, &model.model.card.task)?;
    let job = DesignJob {
        task,
        constraints,
        method: args.method,
        effort: args.effort.map(EffortLevel::from),
        episodes: args.episodes.map(|episodes| episodes as usize),
        random_starts: args.random_starts.into(),
        refit_steps: args.refit_critic,
        adapts: !args.no_adapt,
        battery_wh: args.battery_wh,
        seed: args.seed,
        reading: args.reading.options(),
        ..DesignJob::new(args.robots, args.out, model)
    };
    let (ranks, gpu) = args.ranks.join(RANK_PATIENCE)?;
    let compute = args.ranks.compute(gpu)?;
    log_line(&format!("{}{compute}", ranks.label()));
    let results = design(&job, &compute, ranks.collective(), &Console::default())?;
    ranks.finish();
    if results.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }

    let failures: Vec<&RobotResult> = results.iter().filter(|result| result.status == Verdict::Failed).collect();
    failures
        .iter()
        .filter_map(|result| result.reason.as_ref())
        .for_each(|reason| log_line(&format!("failed: {reason}")));
    println!(
        "{}",
        if args.json { serde_json::to_string_pretty(&results)? } else { summary::summary(&results, &job.out) }
    );
    Ok(match (failures.len(), results.len()) {
        (0, _) => ExitCode::SUCCESS,
        (_, 1) => ExitCode::FAILURE,
        _ => ExitCode::from(exit::SOME_FAILED),
    })
}
