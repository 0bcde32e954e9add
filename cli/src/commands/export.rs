//! `bodyshop export`.

use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_robots::{Format, Imported, export};

use crate::exit::successes;
use crate::options::resolve;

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
    let write = |it: Imported| export::write(&it, &it.robot, &args.out, &it.robot.name, formats);
    let (written, status) = successes(resolve(&args.robots).into_iter().map(|(_, imported)| write(imported?)))?;
    written.iter().flat_map(|robot| &robot.files).for_each(|file| println!("{}", file.display()));
    Ok(status)
}
