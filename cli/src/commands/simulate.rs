//! `bodyshop simulate`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use bodyshop_engine::{Cases, KernelForm, simulate};

use crate::exit::BadInput;
use crate::input_file;
use crate::options::{AdapterArgs, ReadArgs};

const MAX_INPUT_MIB: u64 = 256;

/// Step given states of a robot under constant motor targets, and print where they end as JSON.
#[derive(clap::Args)]
#[command(
    after_help = r#"The input is {"joints": [names], "cases": [{"qpos", "qvel", "targets", "steps"}]}, in MuJoCo's
conventions. qpos is the base's position, its quaternion (w first) and the joint angles. qvel is the base's linear
velocity in the world's frame, its angular velocity in its own, and the joint velocities. A step is 5 ms.
The ground is the plane and boxes of an MJCF scene, and otherwise the plane z = 0.

Example:
  bodyshop simulate robot.urdf --input cases.json > answers.json"#
)]
pub struct Args {
    /// A built-in or catalogue name, or a URDF or MJCF file.
    robot: String,
    #[command(flatten)]
    reading: ReadArgs,
    /// The cases, as JSON of at most 256 MiB.
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// Use the kernel that is unrolled for this robot, however few the cases.
    #[arg(long)]
    unrolled: bool,
    /// The output is JSON with or without this flag.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    adapter: AdapterArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = args.input.display();
    let mut cases: Cases = input_file::parse(&args.input, MAX_INPUT_MIB, |text| {
        serde_json::from_str(text).context("the file is not in the form that `bodyshop simulate --help` describes")
    })?;
    let Ok([(_, imported)]) = <[_; 1]>::try_from(args.reading.resolve(std::slice::from_ref(&args.robot))) else {
        bail!(BadInput(format!("{} stands for several robots; name one of them", args.robot)));
    };
    let imported = imported?;
    imported.ground_left_out().inspect(|note| eprintln!("warning: {}: {note}", args.robot));
    let robot = imported.robot;
    if cases.ground.is_flat() {
        cases.ground = imported.tree.ground;
    }
    let form = if args.unrolled { KernelForm::Unrolled } else { KernelForm::Auto };
    let answers =
        simulate(&args.adapter.open()?, &[(&robot, &cases)], form).with_context(|| input.to_string())?.concat();
    if let Some(index) = answers.iter().position(|end| !end.qpos.iter().chain(&end.qvel).all(|value| value.is_finite()))
    {
        bail!("{input}: cases[{index}] diverged; check its velocities, and that the robot's gains suit a 5 ms step");
    }
    writeln!(std::io::stdout(), "{}", serde_json::json!({ "cases": answers }))?;
    Ok(ExitCode::SUCCESS)
}
