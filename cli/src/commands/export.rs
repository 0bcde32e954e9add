//! `bodyshop export`.

use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_robots::{Format, RobotError, export, resolve};

use crate::exit::SOME_FAILED;

/// Write robots as URDF and as a MuJoCo scene, each with a profile that holds every guess.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bodyshop export quadruped --out exported\n  bodyshop export go2.urdf --format mjcf --out scene"
)]
pub struct Args {
    /// Names, files or folders.
    #[arg(value_name = "ROBOT", required = true)]
    robots: Vec<String>,
    /// The folder to write into. Nothing in it is replaced.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write only this format [default: both]
    #[arg(long)]
    format: Option<Choice>,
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
    let (mut exported, mut failures) = (0, Vec::<RobotError>::new());
    for (_, imported) in resolve(&args.robots) {
        match imported.and_then(|it| export::write(&it, &it.robot, &args.out, &it.robot.name, formats)) {
            Ok(written) => {
                written.files.iter().for_each(|file| println!("{}", file.display()));
                exported += 1;
            }
            Err(error) => failures.push(error),
        }
    }
    let fatal = if exported == 0 { failures.pop() } else { None };
    failures.iter().for_each(|error| eprintln!("error: {error}"));
    match fatal {
        Some(error) => Err(error.into()),
        None if failures.is_empty() => Ok(ExitCode::SUCCESS),
        None => Ok(ExitCode::from(SOME_FAILED)),
    }
}
