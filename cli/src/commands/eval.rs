//! `bodyshop eval`.

use std::process::ExitCode;

use bodyshop_design::{Evaluator, Summary, Trial};
use bodyshop_learn::Agent;
use serde::Serialize;

use crate::options::{ComputeArgs, ModelArgs, ReadArgs};
use crate::task_args::TaskArgs;
use crate::terminal::table;

/// Roll a frozen policy out, and score each robot.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bodyshop eval my_robot.urdf --model run/model.safetensors --json")]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, or groups
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    model: ModelArgs,
    /// Episodes of 20 s for each robot
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    episodes: u32,
    /// Chooses the commands, noise and pushes; one seed gives every robot the same episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compute: ComputeArgs,
    #[command(flatten)]
    task: TaskArgs,
}

#[derive(Serialize)]
struct Row<'a> {
    robot: &'a str,
    #[serde(flatten)]
    summary: Summary,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (robots, status) = args.reading.resolve_readable(&args.robots)?;
    let model = args.model.load()?;
    let task = args.task.task(&model.card.task)?;
    let compute = args.compute.open()?;
    eprintln!("{compute}\ntask: {task}");
    for (name, imported) in &robots {
        if let Some(beyond) = model.card.untrained(&task, &imported.robot) {
            eprintln!("warning: {name}: {beyond}; `bodyshop train --from` with the same task flags trains for it");
        }
    }
    let (episodes, steps) = (args.episodes as usize, task.episode_steps as usize);
    let trials: Vec<Trial> = robots
        .iter()
        .map(|(_, imported)| Trial { robot: &imported.robot, episodes, steps, seed: args.seed, forward_mps: None })
        .collect();
    let results = Agent::new(&model, &compute).with_task(task).run(&trials).map_err(anyhow::Error::from_boxed)?;
    let rows: Vec<Row> = robots
        .iter()
        .zip(&results)
        .map(|((robot, _), episodes)| Row { robot, summary: Summary::of(episodes) })
        .collect();
    println!("{}", if args.json { serde_json::to_string_pretty(&rows)? } else { text(&rows) });
    Ok(status)
}

fn text(rows: &[Row]) -> String {
    let cells = rows.iter().map(|Row { robot, summary }| {
        vec![
            robot.to_string(),
            format!("{:.2} ± {:.2}", summary.mean_return, summary.return_ci95[1] - summary.mean_return),
            format!("{:.3}", summary.tracking_error_mps),
            format!("{:.3}", summary.standing_error_mps),
            format!("{:.0}%", 100.0 * summary.fall_rate),
            if summary.walks { "yes" } else { "no" }.into(),
        ]
    });
    table(&["robot", "return", "error m/s", "standing m/s", "falls", "walks"], cells)
}
