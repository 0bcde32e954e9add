//! `bodyshop robots`.

use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_robots::catalogue::{self, Cache, Entry, FetchError, Origin};
use bodyshop_robots::families::{self, Family, GeneratedSet};
use bodyshop_robots::{RobotClass, RobotError, export, import_urdf};
use serde::Serialize;

use crate::exit::SOME_FAILED;
use crate::terminal::{Meter, table};

/// List the robots that have names, fetch the real ones, or generate new ones.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop robots list\n  bodyshop robots fetch quadrupeds")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    List(List),
    Fetch(Fetch),
    Generate(Generate),
}

/// List the built-in robots and the catalogue of real ones.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bodyshop robots list --json")]
struct List {
    /// Print JSON, with each real robot's repository, commit and checksums.
    #[arg(long)]
    json: bool,
}

/// Download makers' files into your cache, and verify their checksums.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bodyshop robots fetch unitree_go2 hexapods\n  bodyshop robots fetch --from ~/robots"
)]
struct Fetch {
    /// Catalogue names, or the groups quadrupeds, bipeds, hexapods and all.
    #[arg(value_name = "NAME", default_value = "all")]
    names: Vec<String>,
    /// Take the files from anywhere in this folder, and download nothing.
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// A server with the files at /OWNER/REPOSITORY/COMMIT/PATH.
    #[arg(long, value_name = "URL", env = "BODYSHOP_MIRROR", default_value = catalogue::PUBLIC_SERVER)]
    mirror: String,
}

/// Write plausible random robots, one URDF each.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bodyshop robots generate --count 20 --seed 1 --out generated")]
struct Generate {
    /// How many robots.
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=GeneratedSet::MAX_COUNT as i64))]
    count: u32,
    /// The same seed gives the same robots.
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// quadruped, point-foot-biped, biped, humanoid or hexapod; with `any` they take turns.
    #[arg(long, default_value = "any")]
    family: String,
    /// The folder to write into. Nothing in it is replaced.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.action {
        Action::List(args) => list(&args),
        Action::Fetch(args) => fetch(&args),
        Action::Generate(args) => generate(&args),
    }
}

#[derive(Serialize)]
struct Listed {
    name: &'static str,
    class: RobotClass,
    status: &'static str,
    source: Option<&'static Entry>,
}

fn list(args: &List) -> anyhow::Result<ExitCode> {
    let cache = Cache::of_user()?;
    let mut robots = Vec::new();
    for name in families::preset_names() {
        let class = import_urdf(name, &families::preset(name).unwrap_or_default())?.robot.class();
        robots.push(Listed { name, class, status: "built in", source: None });
    }
    robots.extend(catalogue::entries().iter().map(|entry| {
        let status = if cache.urdf(entry).is_ok() { "fetched" } else { "not fetched" };
        Listed { name: &entry.name, class: entry.class, status, source: Some(entry) }
    }));
    if args.json {
        println!("{}", serde_json::to_string_pretty(&robots)?);
        return Ok(ExitCode::SUCCESS);
    }
    let rows = robots.iter().map(|robot| {
        let (licence, repository) = robot.source.map_or(("", ""), |entry| (&entry.licence, &entry.repository));
        let class = format!("{:?}", robot.class).to_lowercase();
        [robot.name, &class, robot.status, licence, repository].map(str::to_owned).to_vec()
    });
    println!("{}", table(&["name", "class", "status", "licence", "repository"], rows));
    println!("\nGroups of real robots: {}", catalogue::GROUPS.map(|(group, _)| group).join(", "));
    println!("Generated robots: generated:FAMILY:COUNT[:SEED]");
    Ok(ExitCode::SUCCESS)
}

fn selected(names: &[String]) -> Result<Vec<&'static Entry>, RobotError> {
    let mut entries = Vec::new();
    for name in names {
        let found = catalogue::select(name);
        if found.is_empty() {
            let remedy = match catalogue::suggest(name) {
                Some(hint) if families::preset(name).is_none() => format!("did you mean `{hint}`?"),
                _ => "built-in robots need no fetching".to_owned(),
            };
            return Err(RobotError::new(name, "the catalogue has no such robot or group", remedy));
        }
        entries.extend(found);
    }
    entries.sort_by_key(|entry| &entry.name);
    entries.dedup_by_key(|entry| &entry.name);
    Ok(entries)
}

fn fetch(args: &Fetch) -> anyhow::Result<ExitCode> {
    let (entries, cache) = (selected(&args.names)?, Cache::of_user()?);
    let origin = args.from.as_deref().map_or_else(|| Origin::server(&args.mirror), Origin::folder)?;
    let mut meter = Meter::new(entries.len() as u64, 0);
    let (mut files, mut failures) = (0, Vec::new());
    for (done, entry) in (0..).zip(&entries) {
        meter.show(done, &entry.name);
        match cache.fetch(entry, &origin) {
            Ok(fetched) => files += fetched,
            Err(error @ (FetchError::Unreachable { .. } | FetchError::Unwritable { .. })) => anyhow::bail!("{error}"),
            Err(error) => failures.push(format!("{}: {error}", entry.name)),
        }
    }
    drop(meter);
    failures.iter().for_each(|failure| eprintln!("error: {failure}"));
    let ready = entries.len() - failures.len();
    println!("{ready} of {} robots are ready in {} ({files} new files)", entries.len(), cache.folder.display());
    Ok(match (ready, failures.len()) {
        (_, 0) => ExitCode::SUCCESS,
        (0, _) if args.from.is_some() => ExitCode::from(2),
        (0, _) => ExitCode::FAILURE,
        _ => ExitCode::from(SOME_FAILED),
    })
}

fn generate(args: &Generate) -> anyhow::Result<ExitCode> {
    let family = Family::parse(&args.family)?;
    let robots = (0..args.count as usize).map(|index| families::generate(family, args.seed, index));
    let files: Vec<_> = robots.map(|(name, urdf)| (args.out.join(format!("{name}.urdf")), urdf)).collect();
    export::create_all(&files)?;
    println!("Wrote {} robots to {}", files.len(), args.out.display());
    Ok(ExitCode::SUCCESS)
}
