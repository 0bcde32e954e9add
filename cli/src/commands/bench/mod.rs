//! `bodyshop bench`.

mod learning;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use bodyshop_benches::{Measurement, Scene, Workload};
use bodyshop_engine::{Gpu, KernelForm, gpu};
use bodyshop_robots::{Robot, families};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use serde::Serialize;

use crate::exit::BadInput;
use crate::options::{AdapterArgs, ModelArgs, robots_named};
use crate::terminal::table;
use learning::Learning;

const DEFAULT_ROBOT: &str = "quadruped";
const MAX_ENVS: u64 = 1 << 30;
const FORMS: [(&str, KernelForm); 3] =
    [("auto", KernelForm::Auto), ("table", KernelForm::Table), ("unrolled", KernelForm::Unrolled)];

/// Check the kernels on this adapter, then measure physics, task, rollout, training and design rates.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bodyshop bench\n  bodyshop bench my_robot.urdf --only physics --envs 1024,4096 --json"
)]
pub struct Args {
    /// Robots that share one batch [default: the built-in quadruped, then all built-in robots together]
    #[arg(value_name = "ROBOT")]
    robots: Vec<String>,
    /// Batch sizes, separated by commas; with `--only design`, numbers of designs [default: a sweep by adapter]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_ENVS))]
    envs: Vec<usize>,
    /// The workloads to run, separated by commas [default: all]
    #[arg(long, value_name = "WORKLOAD", value_delimiter = ',', value_parser = one_of(Workload::ALL.map(|workload| (workload.name(), workload))))]
    only: Vec<Workload>,
    /// The kernel form of `physics` and `env`
    #[arg(long, default_value = "auto", value_parser = one_of(FORMS))]
    form: KernelForm,
    /// Print one JSON value in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    adapter: AdapterArgs,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let value = move |given: String| choices.iter().find(|(name, _)| *name == given).expect("clap has checked it").1;
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(value)
}

#[derive(Serialize)]
struct Report {
    adapter: String,
    driver: String,
    backend: String,
    software: bool,
    version: &'static str,
    /// Reading the robots and opening the device, which come before any result's `start_seconds`.
    ready_seconds: f64,
    results: Vec<Measurement>,
}

impl Args {
    fn batch_sizes(&self, workload: Workload, gpu: &Gpu, robots: usize) -> Result<Vec<usize>, BadInput> {
        if !self.envs.is_empty() && (workload != Workload::Design || self.only == [Workload::Design]) {
            return match self.envs.iter().find(|&&envs| envs < robots) {
                Some(envs) => {
                    Err(BadInput(format!("--envs {envs} is too few for {robots} robots; give {robots} or more")))
                }
                None => Ok(self.envs.clone()),
            };
        }
        let sweep: &[usize] = match (workload, gpu.is_software()) {
            (Workload::Physics | Workload::Env, true) => &[256, 1024, 4096],
            (Workload::Physics | Workload::Env, false) => &[1024, 4096, 16_384, 65_536],
            (Workload::Rollout | Workload::Train, true) => &[1024],
            (Workload::Rollout | Workload::Train, false) => &[4096, 16_384],
            (Workload::Design, true) => &[1, 16],
            (Workload::Design, false) => &[1, 512],
        };
        let mut sizes: Vec<usize> = sweep.iter().map(|&size| size.max(robots)).collect();
        sizes.dedup();
        Ok(sizes)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let robots = robots_named(&if args.robots.is_empty() { vec![DEFAULT_ROBOT.into()] } else { args.robots.clone() })?;
    let gpu = args.adapter.open()?;
    let ready_seconds = started.elapsed().as_secs_f64();
    eprintln!("checking the kernels on {}", gpu::describe(&gpu.info));
    let forms =
        if args.form == KernelForm::Auto { &[KernelForm::Table, KernelForm::Unrolled][..] } else { &[args.form] };
    for &form in forms {
        bodyshop_engine::self_check(&gpu, form).context("nothing was timed")?;
    }

    let mixed = if args.robots.is_empty() && args.envs.is_empty() {
        robots_named(&families::preset_names().into_iter().map(String::from).collect::<Vec<_>>())?
    } else {
        Vec::new()
    };
    let mut learning = Learning::new(&gpu, &args.model);
    let mut results = Vec::new();
    for workload in Workload::ALL.into_iter().filter(|workload| args.only.is_empty() || args.only.contains(workload)) {
        let sizes = args.batch_sizes(workload, &gpu, robots.len())?;
        let mut batches: Vec<(&[Robot], usize)> = sizes.iter().map(|&envs| (&robots[..], envs)).collect();
        if !mixed.is_empty() && matches!(workload, Workload::Physics | Workload::Env) {
            batches.push((&mixed, sizes[sizes.len() - 2]));
        }
        for (robots, envs) in batches {
            eprintln!("timing {} in a batch of {envs}", workload.name());
            let scene = Scene { gpu: &gpu, robots, envs, form: args.form };
            results.push(match workload {
                Workload::Physics => scene.physics()?,
                Workload::Env => scene.env()?,
                Workload::Rollout | Workload::Train => learning.training(workload, robots, envs)?,
                Workload::Design => learning.design(robots, envs)?,
            });
        }
    }

    if args.json {
        let report = Report {
            adapter: gpu.info.name.clone(),
            driver: format!("{} {}", gpu.info.driver, gpu.info.driver_info).trim().into(),
            backend: gpu.info.backend.to_string(),
            software: gpu.is_software(),
            version: env!("CARGO_PKG_VERSION"),
            ready_seconds,
            results,
        };
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        println!("{}", gpu::describe(&gpu.info));
        println!(
            "{}",
            table(&["workload", "robots", "batch", "per second", "range", "of", "kernel"], results.iter().map(row))
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn row(measurement: &Measurement) -> Vec<String> {
    let Measurement { workload, robots, envs, per_second, per_second_range: [low, high], unit, simulated, .. } =
        measurement;
    let used = |form| simulated.as_ref().is_some_and(|simulated| simulated.forms.contains(form));
    let forms: Vec<_> = FORMS.iter().filter(|(_, form)| used(form)).map(|(name, _)| *name).collect();
    vec![
        workload.name().into(),
        if let [robot] = &robots[..] { robot.clone() } else { format!("{} mixed", robots.len()) },
        envs.to_string(),
        rounded(*per_second),
        format!("{} to {}", rounded(*low), rounded(*high)),
        (*unit).into(),
        forms.join(" and "),
    ]
}

fn rounded(rate: f64) -> String {
    match rate {
        1e6.. => format!("{:.2}M", rate / 1e6),
        1e3.. => format!("{:.1}k", rate / 1e3),
        _ => format!("{rate:.2}"),
    }
}
