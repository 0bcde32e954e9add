//! `bodyshop sweep`.

use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_design::Space;
use bodyshop_jobs::{NamedModel, REPORT_FILE, SWEEP_TABLE_FILE, SweepJob, sweep};

use super::design::constraints::ConstraintArgs;
use crate::exit::stop_at_signals;
use crate::options::{ComputeArgs, ModelArgs, ReadArgs};
use crate::task_args::TaskArgs;
use crate::terminal::{Console, log_line};

/// Measure a grid of one robot's designs, each with a controller that is fitted to it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bodyshop sweep my_robot.urdf --vary thigh=180..260 --vary shank=180..260 --out legs\n  \
                        bodyshop sweep my_robot.urdf --vary thigh=180..260 --vary shank=180..260 --out legs --export 17"
)]
pub struct Args {
    /// A robot file, or a built-in or catalogue name
    #[arg(value_name = "ROBOT")]
    robot: String,
    /// The folder for the table and the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Values of each variable [default: 10 for one or two variables, 5 for three, 3 for more]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=2000))]
    points: Option<u16>,
    /// Episodes of 20 s for each design
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(8..=10_000))]
    episodes: u32,
    /// Export these designs of the table, with their policies; 0 is the retuned original
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    export: Vec<usize>,
    /// Seeds the episodes, as in `eval`, and through them everything else
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    compute: ComputeArgs,
    #[command(flatten)]
    task: TaskArgs,
    #[command(flatten)]
    constraints: ConstraintArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    stop_at_signals()?;
    let model = NamedModel::open(args.model.model.as_deref())?;
    let (constraints, task) = args.constraints.with_task(Space::Default, &args.task, &model.model.card.task)?;
    let Args { robot, out, export, seed, .. } = args;
    let (reading, points, episodes) = (args.reading.options(), args.points.map(usize::from), args.episodes as usize);
    let job = SweepJob { robot, reading, out, model, task, constraints, points, episodes, export, seed };
    let compute = args.compute.open()?;
    log_line(&compute.to_string());
    let result = sweep(&job, &compute, &Console::default())?;
    let walking = result.designs[1..].iter().filter(|design| design.rollouts.walks).count();
    println!("{walking} of {} designs walk. {}.", result.designs.len() - 1, result.headline);
    result.files.iter().for_each(|file| println!("{}", file.display()));
    println!("table:  {}\nreport: {}", job.out.join(SWEEP_TABLE_FILE).display(), job.out.join(REPORT_FILE).display());
    Ok(ExitCode::SUCCESS)
}
