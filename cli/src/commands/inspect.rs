//! `bodyshop inspect`.

use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_design::{Constraints, DesignSpace, Variable, design_dim};
use bodyshop_robots::render::contact_sheet;
use bodyshop_robots::{Imported, Motor, Profile, Robot, RobotClass, Totals, significant};
use serde::Serialize;

use crate::exit::BadInput;
use crate::options::{AdapterArgs, ReadArgs};
use crate::output_file::OutputFile;
use crate::terminal::table;

/// Show what was read from a robot's file and what was guessed, and whether the robot stands.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bodyshop inspect my_robot.urdf --png stance.png --profile
  bodyshop inspect my_robots/ --png sheet.png
  bodyshop inspect dog.urdf.xacro --xacro-arg arm=false --lock '*_wheel_joint'")]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, or groups
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// Draw the stance; several robots give a contact sheet
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Write every guess to an editable profile [default FILE: beside the robot's file, where it is picked up]
    #[arg(long, value_name = "FILE")]
    profile: Option<Option<PathBuf>>,
    /// Replace the picture or profile if it exists
    #[arg(long)]
    force: bool,
    /// Print JSON: an object for one robot, and a list for several or for a folder or group
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    adapter: AdapterArgs,
}

#[derive(Serialize)]
struct Inspection<'a> {
    robot: &'a str,
    class: RobotClass,
    #[serde(flatten)]
    totals: Totals,
    joints: Vec<&'a str>,
    /// In the order of `joints`.
    motors: Vec<&'a Motor>,
    feet: Vec<&'a str>,
    design_dim: usize,
    variables: Vec<Variable>,
    standing_height_m: f64,
    stands: bool,
    notes: &'a [String],
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (named, status) = args.reading.resolve_readable(&args.robots)?;
    let imports: Vec<&Imported> = named.iter().map(|(_, imported)| imported).collect();
    let png = args.png.map(|path| OutputFile::png(&path, args.force)).transpose()?;
    let profiles = args.profile.map(|path| profile_files(path, &imports, args.force)).transpose()?;
    // These come first because they need no device, and help most when a robot cannot be simulated.
    for (file, imported) in profiles.iter().flatten().zip(&imports) {
        file.write(Profile::of(imported, &imported.robot).to_toml().as_bytes())?;
    }
    if let Some(file) = png {
        file.write(&contact_sheet(&imports).png())?;
    }

    let robots: Vec<&Robot> = imports.iter().map(|imported| &imported.robot).collect();
    let stands = bodyshop_engine::stands(&args.adapter.open()?, &robots)?;
    let inspections =
        named.iter().zip(stands).map(|((given, imported), stands)| Inspection::of(given, imported, stands));
    let inspections: Vec<_> = inspections.collect();
    let text = match (inspections.as_slice(), args.json) {
        ([only], true) if args.robots == [only.robot] => serde_json::to_string_pretty(only)?,
        (all, true) => serde_json::to_string_pretty(all)?,
        ([only], false) => details(only, robots[0]),
        (all, false) => overview(all),
    };
    println!("{text}");
    Ok(status)
}

fn profile_files(path: Option<PathBuf>, imports: &[&Imported], replace: bool) -> Result<Vec<OutputFile>, BadInput> {
    let beside = |imported: &&Imported| match &imported.source.path {
        Some(robot_file) => OutputFile::new(&Profile::path_beside(robot_file), replace),
        None => Err(BadInput(format!("{}: a built-in robot has no file; give --profile FILE", imported.robot.name))),
    };
    match (path, imports) {
        (None, _) => imports.iter().map(beside).collect(),
        (Some(path), [_]) if path.extension().is_some_and(|ending| ending == "toml") => {
            Ok(vec![OutputFile::new(&path, replace)?])
        }
        (Some(path), [_]) => Err(BadInput(format!("{}: a profile is TOML; end the name in .toml", path.display()))),
        (Some(_), _) => Err(BadInput("one profile cannot hold several robots; give --profile without a FILE".into())),
    }
}

impl<'a> Inspection<'a> {
    fn of(given: &'a str, imported: &'a Imported, stands: bool) -> Self {
        let robot = &imported.robot;
        let space = DesignSpace::new(robot, &Constraints::default());
        Self {
            robot: given,
            class: robot.class(),
            totals: imported.tree.totals(),
            joints: robot.joints.iter().map(|joint| &*joint.name).collect(),
            motors: robot.joints.iter().map(|joint| &joint.motor).collect(),
            feet: robot.feet.iter().map(|foot| &*foot.name).collect(),
            design_dim: design_dim(robot),
            variables: space.iter().flat_map(DesignSpace::variables).map(|(_, variable)| variable.clone()).collect(),
            standing_height_m: robot.standing_height_m(),
            stands,
            notes: &imported.notes,
        }
    }
}

fn details(inspection: &Inspection, robot: &Robot) -> String {
    let Totals { mass_kg, com_m, inertia_trace_kgm2 } = inspection.totals;
    let verdict = match (inspection.stands, &robot.stance_faults()[..]) {
        (true, _) => "yes".into(),
        (false, []) => "no; check the feet, stance and gains with --png and --profile".into(),
        (false, faults) => format!("no: {}", faults.join("; ")),
    };
    let facts = [
        ("mass", format!("{mass_kg:.3} kg")),
        ("centre of mass", format!("{com_m:.4} m, with all joints at zero")),
        ("inertia trace", format!("{} kg·m²", significant(inertia_trace_kgm2))),
        ("feet", inspection.feet.join(", ")),
        ("trunk height", format!("{:.3} m", inspection.standing_height_m)),
        ("action scale", format!("{:.2} rad", robot.action_scale_rad)),
        ("design space", format!("{} coordinates", inspection.design_dim)),
        ("stands", verdict),
    ];
    let joints = robot.joints.iter().map(|joint| {
        let motor = joint.actuator;
        vec![
            joint.name.to_string(),
            format!("{:+.2} to {:+.2}", joint.range_rad[0], joint.range_rad[1]),
            format!("{:+.2}", motor.nominal_rad),
            significant(motor.torque_limit_nm),
            significant(motor.speed_limit_radps),
            significant(motor.kp_nm),
            significant(motor.kd_nms),
            joint.motor.to_string(),
            if joint.held { "held" } else { "" }.into(),
        ]
    });
    let mut lines =
        vec![table(&["robot", inspection.robot], facts.map(|(name, fact)| vec![name.into(), fact])), String::new()];
    lines.push(table(
        &["joint", "range rad", "stance rad", "torque N·m", "speed rad/s", "kp", "kd", "motor", ""],
        joints,
    ));
    let variables = inspection.variables.iter().map(|variable| {
        let numbers = [variable.value, variable.min, variable.max].map(significant);
        [variable.name.clone()].into_iter().chain(numbers).chain([variable.unit.to_owned()]).collect()
    });
    lines.extend([String::new(), table(&["variable, for design --vary", "value", "min", "max", "unit"], variables)]);
    lines.push("\n Guesses and repairs:".into());
    lines.extend(inspection.notes.iter().map(|note| format!(" - {note}")));
    lines.join("\n")
}

fn overview(inspections: &[Inspection]) -> String {
    let row = |inspection: &Inspection| {
        let counts = [inspection.joints.len(), inspection.feet.len(), inspection.design_dim, inspection.notes.len()];
        let mut row = vec![inspection.robot.into(), format!("{:.2}", inspection.totals.mass_kg)];
        row.extend(counts.map(|count| count.to_string()));
        row.push(if inspection.stands { "yes" } else { "no" }.into());
        row
    };
    table(&["robot", "mass kg", "joints", "feet", "design coordinates", "notes", "stands"], inspections.iter().map(row))
}
