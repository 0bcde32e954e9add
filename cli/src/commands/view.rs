//! `bodyshop view`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bodyshop_learn::Agent;
use bodyshop_record::Outcome;
use bodyshop_view::explorer::{Exhibit, Server};
use bodyshop_view::{Folder, Subject};

use super::design::searches::stored_searches;
use crate::exit::BadInput;
use crate::live::Live;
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
    if folder.outcomes.iter().all(|outcome| outcome.study.is_none()) {
        let problem = "every robot of this run failed, so there is nothing to show; see its report.html";
        return Err(BadInput(format!("{}: {problem}", args.folder.display())).into());
    }
    let model = match &args.model {
        Some(path) => load_model(path)?,
        None => load_model(Path::new(&folder.run.model))
            .map_err(|error| BadInput(format!("the run's model cannot be read ({error}); name it with --model")))?,
    };
    if model.digest() != folder.run.model_digest {
        eprintln!("warning: this is not the model that the run used, so its robots may walk differently");
    }
    let server = match args.port {
        None => Server::bind(USUAL_PORT).or_else(|_| Server::bind(0))?,
        Some(port) => Server::bind(port)
            .map_err(|error| BadInput(format!("cannot listen on port {port} ({error}); choose another with --port")))?,
    };
    let simulator = Live(Agent::new(&model, &args.compute.open()?));
    println!("{}", server.url());
    eprintln!("Open that address in a browser. Ctrl-C stops the explorer.");
    let searches =
        |outcome: &Outcome, subject: &Subject| stored_searches(&folder, outcome, subject).unwrap_or_default();
    server.serve(Exhibit { folder: &folder, simulator: &simulator, searches: &searches });
    Ok(ExitCode::SUCCESS)
}
