//! `bodyshop render`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_jobs::Live;
use bodyshop_learn::Agent;
use bodyshop_robots::render::{Camera, Quality};
use bodyshop_view::film::Film;
use bodyshop_view::stage::{Orbit, Shot, Simulator};

use crate::exit::BadInput;
use crate::options::{ComputeArgs, ModelArgs, ReadArgs};
use crate::output_file::OutputFile;
use crate::task_args::TaskArgs;

/// Every frame is held in memory, at three bytes a pixel.
const MOST_PIXELS: usize = 300_000_000;

/// Draw robots, standing or walking, to a PNG or an animated PNG. Needs no display.
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  bodyshop render hexapod --out hexapod.png
  bodyshop render go2.urdf redesigned.urdf --seconds 3 --forward 0.8 --size 480x360 --out walk.png"
)]
pub struct Args {
    /// Robot files, folders, built-in or catalogue names, or groups; each gets a tile
    #[arg(required = true, value_name = "ROBOT")]
    robots: Vec<String>,
    #[command(flatten)]
    reading: ReadArgs,
    /// The PNG file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// Pixels in each robot's tile
    #[arg(long, value_name = "WxH", default_value = "800x600", value_parser = size_px)]
    size: [usize; 2],
    /// Where the camera is, in degrees from straight ahead towards the robot's left
    #[arg(long, value_name = "DEG", default_value_t = Camera::AZIMUTH_RAD.to_degrees().round().into(), value_parser = within(-360.0..=360.0))]
    azimuth: f64,
    /// How far the camera is above the horizon, in degrees
    #[arg(long, value_name = "DEG", default_value_t = Camera::ELEVATION_RAD.to_degrees().round().into(), value_parser = within(0.0..=90.0))]
    elevation: f64,
    /// Above 1 is closer
    #[arg(long, default_value_t = 1.0, value_parser = within(0.1..=3.0))]
    zoom: f64,
    /// Write an animation of the robots walking, this long
    #[arg(long, value_name = "S", help_heading = "Walking", value_parser = within(0.1..=600.0))]
    seconds: Option<f64>,
    /// Let them walk this long first; without --seconds, this gives a still in mid-stride
    #[arg(long, value_name = "S", help_heading = "Walking", value_parser = within(0.0..=600.0))]
    after: Option<f64>,
    /// The forward command [default: --speed, or 60% of the largest in the slowest robot's task]
    #[arg(long, value_name = "M/S", help_heading = "Walking", value_parser = within(-10.0..=10.0))]
    forward: Option<f64>,
    /// The command to the left
    #[arg(long, value_name = "M/S", help_heading = "Walking", value_parser = within(-10.0..=10.0))]
    sideways: Option<f64>,
    /// The command to turn left
    #[arg(long, value_name = "RAD/S", help_heading = "Walking", value_parser = within(-10.0..=10.0))]
    turning: Option<f64>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    compute: ComputeArgs,
    #[command(flatten)]
    task: TaskArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let out = OutputFile::png(&args.out, args.force)?;
    let named = args.reading.resolve_all(&args.robots)?;
    let frames = args.seconds.map_or(1, |seconds| (seconds * Film::FRAMES_PER_SECOND).round() as usize);
    if frames * named.len() * args.size[0] * args.size[1] > MOST_PIXELS {
        let remedy = "lower --size or --seconds, or draw fewer robots";
        return Err(
            BadInput(format!("that is more than {} million pixels in all; {remedy}", MOST_PIXELS / 1_000_000)).into()
        );
    }
    let [azimuth_rad, elevation_rad] = [args.azimuth, args.elevation].map(|degrees| degrees.to_radians() as f32);
    let orbit = Orbit { azimuth_rad, elevation_rad, zoom: args.zoom as f32 };
    let imports: Vec<_> = named.iter().map(|(_, imported)| imported).collect();
    let model = args.model.load()?;
    let task = args.task.task(&model.card.task)?;
    let mut film = Film::new(
        &imports,
        task.terrain.shown().ground(),
        Shot { orbit, size_px: args.size, quality: Quality::Still, arrows: None },
    );
    if [args.seconds, args.after, args.forward, args.sideways, args.turning].iter().all(Option::is_none) {
        out.write(&film.standing().png())?;
        return Ok(ExitCode::SUCCESS);
    }

    let asked_mps = args.forward.or(task.speed_mps.map(f64::from));
    let simulator = Live(Agent::new(&model, &args.compute.open()?).with_task(task));
    let robots: Vec<_> = imports.iter().map(|imported| &imported.robot).collect();
    let top_speed_mps = robots.iter().map(|robot| simulator.top_speed_mps(robot)).fold(f64::MAX, f64::min);
    let command = [asked_mps.or(Some(0.6 * top_speed_mps)), args.sideways, args.turning].map(Option::unwrap_or_default);
    let mut simulation = simulator.start(&robots).map_err(anyhow::Error::from_boxed)?;
    let animation = film.walking(&mut *simulation, command, args.after.unwrap_or(1.0), frames);
    out.write(&animation.map_err(anyhow::Error::from_boxed)?.png())?;
    Ok(ExitCode::SUCCESS)
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
    }
}

fn size_px(text: &str) -> Result<[usize; 2], &'static str> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (16..=8192).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("give a width and a height from 16 to 8192, such as 800x600")
}
