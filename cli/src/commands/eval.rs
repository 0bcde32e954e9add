//! `bodyshop eval`.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use bodyshop_design::{Episode, JointLoad, Summary, Trial};
use bodyshop_engine::{Surface, TaskSettings, Terrain};
use bodyshop_jobs::Listener;
use bodyshop_learn::Agent;
use bodyshop_record::{Versus, versus};
use bodyshop_robots::{Imported, Robot};
use serde::Serialize;

use crate::exit::BadInput;
use crate::options::{ComputeArgs, ModelArgs, ReadArgs};
use crate::task_args::TaskArgs;
use crate::terminal::{Console, table};

/// A run that is over within this time shows no progress.
const QUIET_FOR: Duration = Duration::from_secs(2);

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
    /// Give each robot's paired differences from this one, whose commands they all get
    #[arg(long, value_name = "ROBOT")]
    baseline: Option<String>,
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
    joints: Vec<JointRow<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    versus: Option<Versus>,
}

/// What a motor was asked for, beside what it can give.
#[derive(Serialize)]
struct JointRow<'a> {
    name: &'a str,
    motor: String,
    estimated: bool,
    #[serde(flatten)]
    load: JointLoad,
    torque_limit_nm: f64,
    rated_torque_nm: f64,
    speed_limit_radps: f64,
}

impl<'a> Row<'a> {
    fn new(name: &'a str, robot: &'a Robot, episodes: &[Episode], baseline: Option<&[Episode]>) -> Self {
        let mut summary = Summary::of(episodes);
        let joints = robot.joints.iter().zip(std::mem::take(&mut summary.joint_loads)).map(|(joint, load)| JointRow {
            name: &joint.name,
            motor: joint.motor.to_string(),
            estimated: joint.motor.is_estimated(),
            load,
            torque_limit_nm: joint.actuator.torque_limit_nm,
            rated_torque_nm: joint.motor.rated_torque_nm,
            speed_limit_radps: joint.actuator.speed_limit_radps,
        });
        Self { robot: name, joints: joints.collect(), summary, versus: baseline.map(|it| versus(episodes, it)) }
    }
}

impl JointRow<'_> {
    fn share_of_rating(&self) -> f64 {
        f64::from(self.load.rms_torque_nm) / self.rated_torque_nm
    }
}

/// Finds the baseline among the robots, or adds it, and gives them all its commands, so that their episodes are paired.
fn adopt_baseline(robots: &mut Vec<(String, Imported)>, name: &String, reading: &ReadArgs) -> anyhow::Result<usize> {
    let real = |name: &String| Path::new(name).canonicalize().unwrap_or(name.into());
    let place = match robots.iter().position(|(given, _)| real(given) == real(name)) {
        Some(place) => place,
        None => {
            let several = |_| BadInput(format!("{name}: the baseline is one robot; name its file"));
            let [named] = reading.resolve_all(std::slice::from_ref(name))?.try_into().map_err(several)?;
            robots.insert(0, named);
            0
        }
    };
    let Robot { task_size_m, task_scale, .. } = robots[place].1.robot;
    robots.iter_mut().for_each(|(_, it)| (it.robot.task_size_m, it.robot.task_scale) = (task_size_m, task_scale));
    Ok(place)
}

/// The robots that walk on each ground. A scene's own, or the baseline's, wins over a terrain that is only the model's.
fn by_ground(
    robots: &[(String, Imported)],
    baseline: Option<usize>,
    asked: &Terrain,
    is_chosen: bool,
) -> Vec<(Terrain, Vec<usize>)> {
    let terrain_of = |robot: usize| {
        let ground = &robots[baseline.unwrap_or(robot)].1.tree.ground;
        if is_chosen || ground.is_level() { asked.clone() } else { Surface::from(ground.clone()).into() }
    };
    let mut grounds: Vec<(Terrain, Vec<usize>)> = Vec::new();
    for (robot, (name, imported)) in robots.iter().enumerate() {
        let terrain = terrain_of(robot);
        if terrain != *asked {
            let whose = &robots[baseline.unwrap_or(robot)].0;
            eprintln!("note: {name}: it walks on the ground of {whose}; --terrain chooses another");
        }
        imported.ground_left_out().filter(|_| !is_chosen).inspect(|note| eprintln!("warning: {name}: {note}"));
        match grounds.iter_mut().find(|(other, _)| *other == terrain) {
            Some((_, members)) => members.push(robot),
            None => grounds.push((terrain, vec![robot])),
        }
    }
    grounds
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut robots, status) = args.reading.resolve_readable(&args.robots)?;
    let baseline = args.baseline.as_ref().map(|name| adopt_baseline(&mut robots, name, &args.reading)).transpose()?;
    let model = args.model.load()?;
    let (task, terrain_is_chosen) = args.task.task_and_choice(&model.card.task)?;
    let compute = args.compute.open()?;
    eprintln!("{compute}\ntask: {task}");
    for (name, imported) in &robots {
        if let Some(beyond) = model.card.untrained(&task, &imported.robot) {
            eprintln!("warning: {name}: {beyond}; `bodyshop train --from` with the same task flags trains for it");
        }
    }
    let (episodes, steps) = (args.episodes as usize, task.episode_steps as usize);
    let grounds = by_ground(&robots, baseline, &task.terrain, terrain_is_chosen);
    let (console, began) = (Console::default(), Instant::now());
    let (mut results, mut done) = (vec![Vec::new(); robots.len()], 0);
    for (terrain, members) in grounds {
        let trial =
            |&at: &usize| Trial { robot: &robots[at].1.robot, episodes, steps, seed: args.seed, forward_mps: None };
        let agent = Agent::new(&model, &compute).with_task(TaskSettings { terrain, ..task.clone() }).running_once();
        let progress = |share: f64| {
            if began.elapsed() > QUIET_FOR {
                console.progress(
                    "rolling out",
                    (done as f64 + share * members.len() as f64) / robots.len() as f64,
                    "rolling out",
                );
            }
        };
        let found = agent.run_reporting(&members.iter().map(trial).collect::<Vec<_>>(), &progress)?;
        members.iter().zip(found).for_each(|(&robot, episodes)| results[robot] = episodes);
        done += members.len();
    }
    drop(console);
    let rows: Vec<Row> = robots
        .iter()
        .zip(&results)
        .map(|((name, imported), episodes)| {
            Row::new(name, &imported.robot, episodes, baseline.map(|it| &results[it][..]))
        })
        .collect();
    println!("{}", if args.json { serde_json::to_string_pretty(&rows)? } else { text(&rows, baseline) });
    Ok(status)
}

fn text(rows: &[Row], baseline: Option<usize>) -> String {
    let cells = rows.iter().map(|Row { robot, summary, joints, .. }| {
        let hottest = joints.iter().map(JointRow::share_of_rating).fold(0.0, f64::max);
        vec![
            robot.to_string(),
            format!("{:.2} ± {:.2}", summary.mean_return, summary.return_ci95[1] - summary.mean_return),
            format!("{:.3}", summary.tracking_error_mps),
            format!("{:.3}", summary.standing_error_mps),
            format!("{:.0}%", 100.0 * summary.fall_rate),
            if summary.walks { "yes" } else { "no" }.into(),
            format!("{:.2} of {:.2}", summary.speed_mps, summary.commanded_speed_mps),
            format!("{:.1}", summary.electrical_power_w),
            format!("{:.1}", summary.heat_w),
            summary.cost_of_transport.map_or("-".into(), |cost| format!("{cost:.2}")),
            format!("{:.0}%", 100.0 * hottest),
        ]
    });
    let walking = ["robot", "return", "error m/s", "standing m/s", "falls", "walks"];
    let energy = ["forward m/s", "power W", "heat W", "transport cost", "most of rating"];
    let mut parts = vec![table(&[&walking[..], &energy].concat(), cells)];
    parts.extend(baseline.map(|baseline| difference_table(rows, baseline)));
    if let [only] = rows {
        parts.push(joint_table(&only.joints));
    }
    if rows.iter().flat_map(|row| &row.joints).any(|joint| joint.estimated) {
        parts.push(" Power, heat and ratings rest on estimated motors; a profile can name the real ones.".into());
    }
    parts.join("\n\n")
}

fn difference_table(rows: &[Row], baseline: usize) -> String {
    let figures = [
        ("return", "return", 1.0),
        ("tracking_error_mps", "error m/s", 1.0),
        ("fall_rate", "falls %", 100.0),
        ("speed_mps", "forward m/s", 1.0),
        ("electrical_power_w", "power W", 1.0),
        ("heat_w", "heat W", 1.0),
        ("cost_of_transport", "transport cost", 1.0),
    ];
    let cells = rows.iter().enumerate().filter(|(index, _)| *index != baseline).map(|(_, row)| {
        let difference = |(key, _, scale): (&str, &str, f64)| {
            let [low, high] = row.versus.as_ref()?.get(key)?.map(|end| scale * end);
            let digits = (1.0 - (high - low).max(2e-3).log10().floor()).max(0.0) as usize;
            Some(format!("{:+.digits$} ± {:.digits$}", (low + high) / 2.0, (high - low) / 2.0))
        };
        [row.robot.to_owned()]
            .into_iter()
            .chain(figures.map(|figure| difference(figure).unwrap_or("-".into())))
            .collect()
    });
    let title = format!(" Less {}, on the same episodes, with 95% intervals:", rows[baseline].robot);
    format!("{title}\n{}", table(&[&["robot"][..], &figures.map(|figure| figure.1)].concat(), cells))
}

fn joint_table(joints: &[JointRow]) -> String {
    let cells = joints.iter().map(|joint| {
        vec![
            joint.name.to_owned(),
            format!("{:.2} of {:.2}", joint.load.peak_torque_nm, joint.torque_limit_nm),
            format!("{:.2} of {:.2}", joint.load.rms_torque_nm, joint.rated_torque_nm),
            format!("{:.1} of {:.1}", joint.load.peak_speed_radps, joint.speed_limit_radps),
            joint.motor.clone(),
            if joint.share_of_rating() > 1.0 { "over its rating" } else { "" }.into(),
        ]
    });
    table(&["joint", "peak N·m", "RMS N·m", "peak rad/s", "motor", ""], cells)
}
