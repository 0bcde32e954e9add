//! `bodyshop bench`.

mod learning;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use bodyshop_benches::{BenchScene, Workload, with_other_load};
use bodyshop_engine::gpu::Tier;
use bodyshop_engine::{Gpu, KernelForm, Surface, gpu, self_check, self_check_on_flat};
use bodyshop_robots::{Robot, families};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use crate::exit::BadInput;
use crate::options::{ComputeArgs, ModelArgs, ReadArgs};
use crate::output_file::OutputFile;
use learning::Learning;
use report::{Baseline, BenchReport, BenchResult};

const DEFAULT_ROBOT: &str = "quadruped";
const MAX_ENVS: u64 = 1 << 30;
const FORMS: [(&str, KernelForm); 3] =
    [("auto", KernelForm::Auto), ("table", KernelForm::Table), ("unrolled", KernelForm::Unrolled)];

/// Check the kernels on this adapter, then measure physics, task, rollout, training and design rates.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bodyshop bench\n  bodyshop bench my_robot.urdf --only physics --envs 1024,4096 --json\n  \
                  bodyshop bench --save before.json\n  bodyshop bench --against before.json"
)]
pub struct Args {
    /// Robots that share one batch [default: the built-in quadruped, then all built-in robots together]
    #[arg(value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// Batch sizes, separated by commas; with `--only design`, numbers of designs [default: a sweep by adapter]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_ENVS))]
    envs: Vec<usize>,
    /// The workloads to run, separated by commas [default: all]
    #[arg(long, value_name = "WORKLOAD", value_delimiter = ',', value_parser = one_of(Workload::ALL.map(|workload| (workload.name(), workload))))]
    only: Vec<Workload>,
    /// The kernel form of `physics` and `env`
    #[arg(long, default_value = "auto", value_parser = one_of(FORMS))]
    form: KernelForm,
    /// The ground of `physics` and `env`: flat, slope:DEG, rough:M or steps:M
    #[arg(long, default_value = "flat")]
    terrain: Surface,
    /// Print one JSON value in place of the table
    #[arg(long)]
    json: bool,
    /// Write the report to this file, as JSON
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace the file of --save if it exists
    #[arg(long, requires = "save")]
    force: bool,
    /// Also print each rate over that in a saved report, which must have timed the same workloads
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let value = move |given: String| choices.iter().find(|(name, _)| *name == given).expect("clap has checked it").1;
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(value)
}

/// One row to measure.
struct BenchCase<'a> {
    workload: Workload,
    robots: &'a [Robot],
    envs: usize,
    hash: String,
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
        let sweep: &[usize] = match (workload, gpu.tier()) {
            (Workload::Physics | Workload::Env, Tier::Cpu) => &[256, 1024, 4096],
            (Workload::Physics | Workload::Env, Tier::Integrated) => &[1024, 4096, 16_384],
            (Workload::Physics | Workload::Env, Tier::Discrete) => &[1024, 4096, 16_384, 65_536],
            (Workload::Rollout | Workload::Train, Tier::Cpu) => &[1024],
            (Workload::Rollout | Workload::Train, Tier::Integrated) => &[1024, 4096],
            (Workload::Rollout | Workload::Train, Tier::Discrete) => &[4096, 16_384],
            (Workload::Design, Tier::Cpu | Tier::Integrated) => &[1, 16],
            (Workload::Design, Tier::Discrete) => &[1, 512],
        };
        let mut sizes: Vec<usize> = sweep.iter().map(|&size| size.max(robots)).collect();
        sizes.dedup();
        Ok(sizes)
    }

    /// `mixed` joins the simulator's workloads as one more batch, unless it is empty.
    fn cases<'a>(
        &self,
        gpu: &Gpu,
        learning: &mut Learning,
        [robots, mixed]: [&'a [Robot]; 2],
    ) -> anyhow::Result<Vec<BenchCase<'a>>> {
        let mut cases = Vec::new();
        for workload in Workload::ALL.into_iter().filter(|it| self.only.is_empty() || self.only.contains(it)) {
            let sizes = self.batch_sizes(workload, gpu, robots.len())?;
            let mut batches: Vec<(&[Robot], usize)> = sizes.iter().map(|&envs| (robots, envs)).collect();
            let details = if matches!(workload, Workload::Physics | Workload::Env) {
                batches.extend(Some(mixed).filter(|mixed| !mixed.is_empty()).map(|it| (it, sizes[sizes.len() - 2])));
                let ground = (self.terrain != Surface::Flat).then(|| format!(" on {}", self.terrain));
                format!("{:?}{}", self.form, ground.unwrap_or_default())
            } else {
                learning.details(workload)?
            };
            let case =
                |(robots, envs)| BenchCase { workload, robots, envs, hash: workload.hash(robots, envs, &details) };
            cases.extend(batches.into_iter().map(case));
        }
        Ok(cases)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let saved = args.save.as_deref().map(|path| OutputFile::new(path, args.force)).transpose()?;
    let robots = args.reading.robots_named(&if args.robots.is_empty() {
        vec![DEFAULT_ROBOT.into()]
    } else {
        args.robots.clone()
    })?;
    let gpu = args.compute.adapter.open()?;
    let mut report = BenchReport::new(&gpu, started.elapsed().as_secs_f64());
    let mixed = if args.robots.is_empty() && args.envs.is_empty() {
        args.reading.robots_named(&families::preset_names().into_iter().map(String::from).collect::<Vec<_>>())?
    } else {
        Vec::new()
    };
    let mut learning = Learning::new(&gpu, &args.compute.networks, &args.model);
    let cases = args.cases(&gpu, &mut learning, [&robots, &mixed])?;
    let baseline = args.against.as_deref().map(|path| Baseline::read(path, &cases)).transpose()?;

    eprintln!("checking the kernels on {}", gpu::describe(&gpu.info));
    let forms =
        if args.form == KernelForm::Auto { &[KernelForm::Table, KernelForm::Unrolled][..] } else { &[args.form] };
    let check = if args.terrain == Surface::Flat { self_check_on_flat } else { self_check };
    for &form in forms {
        check(&gpu, form).context("nothing was timed")?;
    }
    for case @ &BenchCase { workload, robots, envs, .. } in &cases {
        eprintln!("timing {} in a batch of {envs}", workload.name());
        let scene = BenchScene { gpu: &gpu, robots, envs, form: args.form, surface: &args.terrain };
        let (measurement, other_load) = with_other_load(|| match workload {
            Workload::Physics => Ok(scene.physics()?),
            Workload::Env => Ok(scene.env()?),
            Workload::Rollout | Workload::Train => learning.training(workload, robots, envs),
            Workload::Design => learning.design(robots, envs),
        });
        let measurement = measurement?;
        let ratio = baseline.as_ref().and_then(|it| it.rate_of(case)).map(|earlier| measurement.per_second / earlier);
        report.results.push(BenchResult { measurement, workload_hash: case.hash.clone(), other_load, ratio });
    }
    report.networks = learning.place();

    let json = serde_json::to_string_pretty(&report)? + "\n";
    print!("{}", if args.json { json.clone() } else { report.text(baseline.as_ref()) + "\n" });
    let warnings = [report.warning(), baseline.and_then(|baseline| baseline.warning())];
    warnings.iter().flatten().for_each(|warning| eprintln!("{warning}"));
    saved.map(|file| file.write(json.as_bytes())).transpose()?;
    Ok(ExitCode::SUCCESS)
}
