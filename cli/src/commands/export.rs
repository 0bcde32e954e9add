//! `bodyshop export`.

use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_robots::export::Extras;
use bodyshop_robots::{Format, Imported, export};

use crate::exit::successes;
use crate::options::{ModelArgs, ReadArgs};
use crate::task_args::TaskArgs;

/// Write robots as URDF and as a MuJoCo scene, each with a profile, and their policies as ONNX.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bodyshop export quadruped --out exported\n  bodyshop export go2.urdf --policy --payload 2 --out deployed"
)]
pub struct Args {
    /// Names, files or folders.
    #[arg(value_name = "ROBOT", required = true)]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// The folder to write into. Nothing in it is replaced.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write only this format [default: both]
    #[arg(long)]
    format: Option<Choice>,
    /// Also write the model's policy for each robot, as NAME.policy.onnx
    #[arg(long)]
    policy: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    task: TaskArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Urdf,
    Mjcf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let formats: &[Format] = match args.format {
        Some(Choice::Urdf) => &[Format::Urdf],
        Some(Choice::Mjcf) => &[Format::Mjcf],
        None => &[Format::Urdf, Format::Mjcf],
    };
    let model = args.model.load()?;
    let task = args.task.task(&model.card.task)?;
    if args.policy {
        eprintln!("task: {task}");
    }
    let surface = task.terrain.shown();
    if task.terrain.surfaces().len() > 1 && formats.contains(&Format::Mjcf) {
        eprintln!("note: a scene has one ground, which is {surface}; --terrain chooses another");
    }
    let write = |it: Imported| {
        let (robot, name) = (&it.robot, &it.robot.name);
        if let Some(beyond) = model.card.untrained(&task, robot).filter(|_| args.policy) {
            eprintln!("warning: {name}: {beyond}; `bodyshop train --from` with the same task flags trains for it");
        }
        let policy = args.policy.then(|| model.onnx(robot, &task));
        export::write_with(&it, robot, &args.out, name, formats, Extras { ground: surface.ground(), policy })
    };
    let (written, status) =
        successes(args.reading.resolve(&args.robots).into_iter().map(|(_, imported)| write(imported?)))?;
    written.iter().flat_map(|robot| &robot.files).for_each(|file| println!("{}", file.display()));
    Ok(status)
}
