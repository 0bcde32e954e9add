//! `bodyshop view`.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::process::ExitCode;

use bodyshop_jobs::{JobError, StoredPolicy, WhatIf};
use bodyshop_record::RobotResult;
use bodyshop_view::explorer::{Exhibit, Opened, Server};
use bodyshop_view::{BoxError, Folder, StudiedRobot};

use crate::exit::BadInput;
use crate::options::{ComputeArgs, load_model};

const USUAL_PORT: u16 = 8765;

/// Explore a design run in a browser: reshape its robots, and steer them as they walk.
#[derive(clap::Args)]
#[command(after_help = "Example:
  bodyshop view redesigns
From another machine, open a tunnel and browse to the same address:
  ssh -L 8765:127.0.0.1:8765 HOST")]
pub struct Args {
    /// The --out folder of `bodyshop design`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The port on 127.0.0.1; 0 takes any free one [default: 8765, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// A model file, or the folder of a training run [default: the one that the run used]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    compute: ComputeArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = Folder::open(&args.folder).map_err(|error| BadInput(error.to_string()))?;
    let Some(first) = folder.results.iter().find(|result| result.study.is_some()) else {
        let problem = "every robot of this run failed, so there is nothing to show; see its report.html";
        return Err(BadInput(format!("{}: {problem}", args.folder.display())).into());
    };
    let (instead, compute) = (args.model.as_deref().map(load_model).transpose()?, args.compute.open()?);
    if instead.as_ref().is_some_and(|model| model.digest() != folder.run.model_digest) {
        eprintln!("warning: this is not the model that the run was given, so its robots may walk differently");
    }
    // Each of the run's models is loaded when a robot first needs it.
    let loaded: HashMap<&Option<String>, OnceCell<StoredPolicy>> =
        folder.results.iter().map(|it| (&it.model, OnceCell::new())).collect();
    let policy_of = |result: &RobotResult| {
        let cell = &loaded[&result.model];
        if cell.get().is_none() {
            cell.set(StoredPolicy::open(&folder, result, instead.as_ref(), &compute)?).ok();
        }
        Ok::<_, JobError>(cell.get().expect("it has just been set"))
    };
    policy_of(first)?;
    let server = match args.port {
        None => Server::bind(USUAL_PORT).or_else(|_| Server::bind(0))?,
        Some(port) => Server::bind(port)
            .map_err(|error| BadInput(format!("cannot listen on port {port} ({error}); choose another with --port")))?,
    };
    println!("{}", server.url());
    eprintln!("Open that address in a browser. Ctrl-C stops the explorer.");
    let open = |result: &RobotResult, studied: &StudiedRobot| -> Result<Opened<'_>, BoxError> {
        let policy = policy_of(result)?;
        Ok((&policy.live, Box::new(WhatIf::new(&folder, result, studied, policy)?)))
    };
    server.serve(Exhibit { folder: &folder, open: &open });
    Ok(ExitCode::SUCCESS)
}
