//! `bodyshop train`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bodyshop_engine::Obstacle;
use bodyshop_learn::train::{
    Ending, Job, METRICS_FILE, MODEL_FILE, Metrics, Progress, RunFolder, Scores, Settings, with_distinct_names,
};
use bodyshop_learn::{Compute, Model};
use bodyshop_robots::Robot;

use crate::exit::{self, BadInput};
use crate::input_file;
use crate::options::{RankArgs, ReadArgs, load_model};
use crate::output_file::OutputFile;
use crate::task_args::TaskArgs;
use crate::terminal::{Meter, log_line, table};

/// Train a policy and a critic on one robot or many. The same command resumes a stopped run.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop train my_robot.urdf --out run\n  \
                        bodyshop train my_robot.urdf --from shipped --steps 4000000 --out tuned")]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, groups, or sets such as generated:quadruped:20
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// The run's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Control steps to train for [default: by adapter and number of robots]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    steps: Option<i64>,
    /// Environments on each GPU [default: by adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    envs: Option<i64>,
    /// Seeds the weights, designs and episodes [default: 0]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// The size of the networks [default: that of --from, or else wide on a card and small elsewhere]
    #[arg(long, value_parser = ["small", "wide", "paper"])]
    network: Option<String>,
    /// Fine-tune this model; `shipped` is the one inside the binary
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Leave these robots out, to test on later (may be repeated)
    #[arg(long, value_name = "ROBOT")]
    hold_out: Vec<String>,
    /// A TOML file with any of the settings that a run saves as settings.toml; flags win over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    checkpoint_every: u64,
    /// Print the batch and memory plan, and train nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    ranks: RankArgs,
    #[command(flatten)]
    task: TaskArgs,
}

const MAX_CONFIG_MIB: u64 = 1;
/// Ranks meet many times a second, but one may be compiling kernels or writing a checkpoint.
const RANK_PATIENCE: Duration = Duration::from_secs(600);
/// Fine-tuning needs far fewer steps than training from nothing.
const FINE_TUNING_SHARE: u64 = 5;
/// A robot whose tracking error stays above this share of its standing error is not going anywhere.
const STANDING_SHARE: f32 = 0.8;

impl Args {
    fn robots(&self) -> anyhow::Result<Vec<Robot>> {
        let (held_out, mut robots) =
            (self.reading.robots_named(&self.hold_out)?, self.reading.robots_named(&self.robots)?);
        if let Some(stranger) = held_out.iter().find(|held| !robots.contains(held)) {
            return Err(BadInput(format!(
                "--hold-out {}: it is not among the robots to train on; name it as they are named",
                stranger.name
            ))
            .into());
        }
        robots.retain(|robot| !held_out.contains(robot));
        if robots.is_empty() {
            return Err(BadInput("every robot is held out; leave at least one to train on".into()).into());
        }
        Ok(with_distinct_names(robots))
    }

    fn settings(&self, compute: &Compute, robots: &[Robot], from: Option<&Model>) -> Result<Settings, BadInput> {
        let mut settings = Settings::suited_to(compute.tier(), robots.len());
        if let Some(model) = from {
            settings.steps /= FINE_TUNING_SHARE;
            settings.network = model.card.shape.preset;
            settings.task = model.card.task.clone();
        }
        let network = || self.network.clone().map(toml::Value::from);
        settings =
            settings.overlaid(network().map(|it| ("network".into(), it)).into_iter().collect()).map_err(BadInput)?;
        settings = RunFolder::settings_or(&self.out, settings.fitted(compute, robots));
        if let Some(path) = &self.config {
            settings = input_file::parse(path, MAX_CONFIG_MIB, |text| {
                let remedy = "`bodyshop train --dry-run` prints every setting";
                settings.overlaid(text.parse()?).map_err(|problem| anyhow::anyhow!("{problem}; {remedy}"))
            })?;
        }
        settings.task = self.task.task(&settings.task)?;
        let numbers = [("steps", self.steps), ("envs", self.envs), ("seed", self.seed)];
        let numbers = numbers.map(|(key, number)| (key, number.map(toml::Value::from)));
        let flags = numbers.into_iter().chain([("network", network())]);
        settings.overlaid(flags.filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()).map_err(BadInput)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let stop = stop_requests()?;
    let robots = args.robots()?;
    let from = args.from.as_deref().map(load_model).transpose()?;
    let (ranks, gpu) = args.ranks.join(RANK_PATIENCE)?;
    let compute = args.ranks.compute(gpu)?;
    let settings = args.settings(&compute, &robots, from.as_ref())?;
    let from = from.map(|model| model.resized(settings.network)).transpose()?;
    let collective = ranks.collective();
    let job = Job { compute: &compute, collective, robots: &robots, settings: &settings, from: from.as_ref() };
    log_line(&format!("{}{compute}", ranks.label()));
    let status = if args.dry_run { print_plan(job)? } else { train(job, &args, &stop)? };
    ranks.finish();
    Ok(status)
}

fn print_plan(job: Job) -> anyhow::Result<ExitCode> {
    if job.collective.rank() == 0 {
        println!("{}\n{}", job.plan()?, toml::to_string(job.settings)?);
    }
    Ok(ExitCode::SUCCESS)
}

fn train(job: Job, args: &Args, stop: &AtomicBool) -> anyhow::Result<ExitCode> {
    let speaks = job.collective.rank() == 0;
    let mut run = RunFolder::open(job, &args.out)?;
    run.notes.insert(0, format!("task: {}", job.settings.task));
    run.notes.iter().filter(|_| speaks).for_each(|note| eprintln!("{note}"));
    let mut meter = speaks.then(|| Meter::new(job.settings.steps, run.progress().steps));
    let mut report =
        |metrics: &Metrics| meter.iter_mut().for_each(|meter| meter.show(metrics.steps, &summary(metrics)));
    let ending =
        run.train(Duration::from_secs(args.checkpoint_every), &|| stop.load(Ordering::Relaxed), &mut report)?;
    drop(meter);
    if speaks {
        let curves = bodyshop_view::curves::svg(&std::fs::read_to_string(args.out.join(METRICS_FILE))?);
        OutputFile::new(&args.out.join("curves.svg"), true)?.write(curves.as_bytes())?;
    }
    match ending {
        _ if !speaks => {}
        Ending::Stopped => {
            eprintln!("stopped after {} steps and saved; the same command resumes", run.progress().steps)
        }
        Ending::Finished => {
            print_result(job.robots, run.progress(), job.settings);
            println!("model: {}", args.out.join(MODEL_FILE).display());
        }
    }
    Ok(if ending == Ending::Stopped { ExitCode::from(exit::STOPPED) } else { ExitCode::SUCCESS })
}

/// A flag that Ctrl-C, and the signals that schedulers send before they kill a job, raise.
fn stop_requests() -> std::io::Result<Arc<AtomicBool>> {
    use signal_hook::consts::signal;
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [
        signal::SIGINT,
        signal::SIGTERM,
        #[cfg(unix)]
        signal::SIGUSR1,
    ] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

fn summary(metrics: &Metrics) -> String {
    let Scores { tracking_error_mps, level, ground, .. } = metrics.scores;
    let ground = ground.map_or(String::new(), |sizes| format!(", on {}", ground_in_words(sizes)));
    format!("{:.0} steps/s, error {tracking_error_mps:.3} m/s, level {level:.2}{ground}", metrics.steps_per_second)
}

fn ground_in_words(sizes: [f64; 3]) -> String {
    let met = Obstacle::ALL.into_iter().zip(sizes).filter(|(_, size)| *size > 0.0);
    let words: Vec<String> = met.map(|(obstacle, size)| obstacle.describe(size)).collect();
    if words.is_empty() { "flat ground".into() } else { words.join(", ") }
}

fn print_result(robots: &[Robot], progress: &Progress, settings: &Settings) {
    let tracking_share = settings.curriculum.rise_below as f32;
    let rows = robots.iter().enumerate().map(|(index, robot)| {
        let verdict = match progress.error_share(index) {
            share if share > STANDING_SHARE => "has at most learnt to stand; train for more --steps",
            share if share > tracking_share => "follows its commands loosely",
            _ => "follows its commands",
        };
        let [tracking, standing] = progress.errors_mps[index].map(|error| format!("{error:.3}"));
        let ground = progress.grounds.get(index).map(|it| format!(", on {}", ground_in_words(it.sizes(settings))));
        let verdict = verdict.to_owned() + &ground.unwrap_or_default();
        vec![robot.name.to_string(), format!("{:.2}", progress.levels[index]), tracking, standing, verdict]
    });
    println!("{}", table(&["robot", "level", "error m/s", "standing m/s", "while exploring, it"], rows));
}
