//! `bodyshop compare`.

mod experiments;
mod plots;
mod upgrade;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_design::{Constraints, DesignSpace, Effort, Estimate, Rules, Space};
use bodyshop_jobs::{EffortLevel, NamedModel, OutFolder, REPORT_FILE, digest};
use bodyshop_learn::Model;
use bodyshop_record::read_json;
use bodyshop_robots::Robot;
use bodyshop_view::plot::svg_grid;
use bodyshop_view::report::{Report, Table};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use self::experiments::{Experiment, Lab, Row, UNCHANGED};
use super::design::EffortArg;
use super::design::constraints::ConstraintArgs;
use crate::exit::{BadInput, stop_at_signals};
use crate::options::{ComputeArgs, ModelArgs, ReadArgs, load_model};
use crate::task_args::TaskArgs;
use crate::terminal::{Meter, table};

const SETTINGS_FILE: &str = "comparison.json";
const FINDINGS_FILE: &str = "findings.json";
const MODELS_FOLDER: &str = "models";
const HEADER: [&str; 8] =
    ["method", "model", "λ", "designs", "seconds", "return", "gain over starts", "over the unchanged robot"];
const VERSION: u32 = 2;

/// Run the paper's experiments, by default in its design space, and plot them. The same command continues a stopped run.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop compare my_robot.urdf --out comparison\n  \
                        bodyshop compare a.urdf b.urdf --out all --train-steps 300000000 --codesign-steps 100000000")]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, or groups
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// The folder for the figures and plots
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    /// The experiments to run [default: all; critics only with --critic or --train-steps]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    experiments: Vec<Experiment>,
    /// Random start designs
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    random_starts: u16,
    /// Score each design by 16 or 200 episodes [default: full on a GPU, quick on a software adapter]
    #[arg(long)]
    effort: Option<EffortArg>,
    /// A trained model for the critics experiment (may be repeated)
    #[arg(long, value_name = "LABEL=MODEL")]
    critic: Vec<String>,
    /// Train models for the critics experiment, for this many steps each
    #[arg(long, value_name = "N", default_value_t = 0)]
    train_steps: u64,
    /// Robots that those models train on, besides the compared ones (may be repeated)
    #[arg(long, value_name = "ROBOT", default_value = "generated:any:20")]
    train_on: Vec<String>,
    /// Add the RL co-design baselines to the time experiment, training for this many steps from each start
    #[arg(long, value_name = "N", default_value_t = 0)]
    codesign_steps: u64,
    /// Starts for each co-design baseline
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=1000))]
    codesign_starts: u16,
    /// Let the co-design baselines fine-tune the model instead of training from nothing
    #[arg(long)]
    warm_start: bool,
    /// Seeds the starts, searches, training and episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print findings.json instead of the tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compute: ComputeArgs,
    #[command(flatten)]
    task: TaskArgs,
    #[command(flatten)]
    constraints: ConstraintArgs,
}

/// One experiment on one robot.
#[derive(Serialize, Deserialize)]
struct Finding {
    robot: String,
    /// Of the robot, so that an edited file is measured anew.
    digest: String,
    /// Version 1 has none, and its digests cannot be worked out again, so its findings go by name.
    version: Option<u32>,
    experiment: Experiment,
    rows: Vec<Row>,
}

impl Finding {
    /// The best entry, and whether it is any better than doing nothing.
    fn verdict(&self) -> Option<String> {
        let searches = self.rows.iter().filter(|row| row.label != UNCHANGED);
        let best =
            searches.max_by(|left, right| left.score.mean_return.mean.total_cmp(&right.score.mean_return.mean))?;
        let against = best.score.over_unchanged.map_or(String::new(), |gain| {
            let [low, high] = gain.ci95();
            let verdict = match () {
                () if gain.count > 1 && low > 0.0 => "beats",
                () if gain.count > 1 && high < 0.0 => "loses to",
                () => "is level with",
            };
            format!(", and {verdict} the unchanged robot ({:+.1} in return)", gain.mean)
        });
        Some(format!("{}, {}: {} does best{against}", self.robot, self.experiment.name(), best.label))
    }

    fn is_of(&self, robot: &Robot, digest: &str) -> bool {
        if self.version.is_some() { self.digest == digest } else { self.robot == *robot.name }
    }
}

impl Experiment {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn plot_file(self) -> String {
        format!("{}.svg", self.name())
    }
}

impl Args {
    fn experiments(&self) -> Result<Vec<Experiment>, BadInput> {
        let is_possible = |experiment: &Experiment| {
            *experiment != Experiment::Critics || self.train_steps > 0 || !self.critic.is_empty()
        };
        if !self.experiments.iter().all(is_possible) {
            return Err(BadInput(
                "the critics experiment needs more models; give --train-steps N or --critic LABEL=MODEL".into(),
            ));
        }
        let asked = if self.experiments.is_empty() { Experiment::value_variants() } else { &self.experiments };
        Ok(asked.iter().copied().filter(is_possible).collect())
    }

    fn critics(&self) -> anyhow::Result<Vec<(String, Model)>> {
        let load = |given: &String| {
            let (label, path) = given.split_once('=').unwrap_or((given, given));
            Ok((label.to_owned(), load_model(path.as_ref())?))
        };
        self.critic.iter().map(load).collect()
    }
}

fn tabulate(finding: &Finding) -> Table {
    let shown = |estimate: Estimate| match estimate.count {
        1 => format!("{:.1}", estimate.mean),
        _ => format!("{:.1} ± {:.1}", estimate.mean, estimate.ci95()[1] - estimate.mean),
    };
    let cells = |row: &Row| {
        let figures = [
            row.penalty.to_string(),
            row.designs.to_string(),
            format!("{:.1}", row.seconds),
            shown(row.score.mean_return),
            shown(row.score.gain),
            row.score.over_unchanged.filter(|_| row.label != UNCHANGED).map_or(String::new(), shown),
        ];
        [row.label.clone(), row.model.clone()].into_iter().chain(figures).collect()
    };
    Table::new(&format!("{}: {}", finding.robot, finding.experiment.name()), &HEADER, 2, finding.rows.iter().map(cells))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    stop_at_signals()?;
    let (NamedModel { name, model }, critics) = (NamedModel::open(args.model.model.as_deref())?, args.critics()?);
    let (constraints, task) = args.constraints.with_task(Space::Paper, &args.task, &model.card.task)?;
    let loaded = Constraints { payload_kg: task.payload_kg, ..constraints.clone() };
    let (experiments, mut spaces) = (args.experiments()?, Vec::new());
    for (given, imported) in args.reading.resolve_all(&args.robots)? {
        spaces.push(
            DesignSpace::new(&imported.robot, &loaded.for_file(&imported))
                .map_err(|error| BadInput(format!("{given}: {error}")))?,
        );
    }
    let mut population: Vec<Robot> = spaces.iter().map(DesignSpace::original).collect();
    population.extend(args.reading.robots_named(if args.train_steps > 0 { &args.train_on } else { &[] })?);

    let compute = args.compute.open()?;
    let effort = args.effort.map_or(EffortLevel::suited_to(&compute), EffortLevel::from);
    let bank_states = effort.pick(Effort::QUICK, Effort::FULL).bank_states;
    let rules =
        Rules { starts: args.random_starts.into(), episodes: effort.pick(16, 200), bank_states, seed: args.seed };
    let settings = serde_json::json!({
        "version": VERSION,
        "shipped": name == NamedModel::SHIPPED,
        "task": task,
        "model_digest": model.digest(),
        "critics": critics.iter().map(|(label, model)| (label, model.digest())).collect::<Vec<_>>(),
        "random_starts": rules.starts,
        "episodes": rules.episodes,
        "seed": rules.seed,
        "train_steps": args.train_steps,
        "train_on": args.train_on,
        "codesign_steps": args.codesign_steps,
        "codesign_starts": args.codesign_starts,
        "warm_start": args.warm_start,
        "constraints": constraints,
    });
    let plot_files: Vec<String> =
        Experiment::value_variants().iter().map(|experiment| experiment.plot_file()).collect();
    let outputs: Vec<&str> = plot_files.iter().map(String::as_str).chain([FINDINGS_FILE, REPORT_FILE]).collect();
    let out =
        OutFolder::claim(&args.out, (SETTINGS_FILE, &settings), |stored| upgrade::align(stored, &settings), &outputs)?;
    let stored = out.join(FINDINGS_FILE);
    let mut findings: Vec<Finding> = if stored.exists() { read_json(&stored)? } else { Vec::new() };
    eprintln!("{compute}");

    let (mut meter, done) = (Meter::new((spaces.len() * experiments.len()) as u64, 0), Cell::new(0));
    let progress = RefCell::new(|stage: &str| meter.show(done.get(), stage));
    let lab = Lab {
        compute: &compute,
        model: &model,
        task: &task,
        rules,
        critics: &critics,
        population: &population,
        train_steps: args.train_steps,
        codesign_steps: args.codesign_steps,
        codesign_starts: args.codesign_starts.into(),
        warm_start: args.warm_start,
        out: &out,
        progress: &progress,
    };
    for (space, robot) in spaces.iter().zip(&population) {
        let digest = digest(robot);
        for &experiment in &experiments {
            if !findings.iter().any(|finding| finding.is_of(robot, &digest) && finding.experiment == experiment) {
                let rows = lab.run(experiment, space).map_err(anyhow::Error::from_boxed)?;
                findings.push(Finding {
                    robot: robot.name.to_string(),
                    digest: digest.clone(),
                    version: Some(VERSION),
                    experiment,
                    rows,
                });
                out.write_json(FINDINGS_FILE, &findings)?;
            }
            done.set(done.get() + 1);
        }
    }
    drop(meter);

    for &experiment in &experiments {
        let plots: Vec<_> =
            findings.iter().filter(|finding| finding.experiment == experiment).map(plots::plot).collect();
        out.write(&experiment.plot_file(), svg_grid(&plots, plots.len().min(3)).as_bytes())?;
    }
    let method = format!(
        "Each search starts from the same {} random designs, and each result is scored by {} episodes under its original's commands. Intervals are 95%, over the starts.",
        rules.starts, rules.episodes
    );
    let (plots, tables) = findings.iter().map(|finding| (plots::plot(finding), tabulate(finding))).unzip();
    let report = Report {
        title: "Design methods compared".into(),
        lead: findings.iter().filter_map(Finding::verdict).collect::<Vec<_>>().join(".\n"),
        facts: vec![("Task", task.to_string())],
        method: vec![method],
        plots,
        tables,
        ..Report::default()
    };
    out.write(REPORT_FILE, report.html().as_bytes())?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&findings)?);
    } else {
        report.tables.into_iter().for_each(|it| println!("{}\n{}\n", it.title, table(&HEADER, it.rows)));
        println!("{}", report.lead);
        println!("report: {}", out.join(REPORT_FILE).display());
    }
    Ok(ExitCode::SUCCESS)
}
