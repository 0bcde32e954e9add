//! Options that several subcommands share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use bodyshop_engine::{EngineError, Gpu, gpu};
use bodyshop_learn::{LearnError, Model, Ranks};
use bodyshop_robots::{Imported, Robot, RobotError, resolve};

/// The choice of device.
#[derive(clap::Args)]
pub struct AdapterArgs {
    /// The adapter to run on: an index, part of a name, a PCI address or a UUID (see `bodyshop doctor`) [default: the best]
    #[arg(long, env = "BODYSHOP_ADAPTER", value_name = "ADAPTER")]
    pub adapter: Option<String>,
}

impl AdapterArgs {
    /// Opens the chosen adapter, and warns if software is standing in for a GPU that lacks its driver.
    pub fn open(&self) -> Result<Gpu, EngineError> {
        let gpu = Gpu::open(self.adapter.as_deref())?;
        if self.adapter.is_none()
            && let Some(remedy) = gpu::missing_driver_remedy()
        {
            eprintln!("warning: running on a software adapter; {remedy}");
        }
        Ok(gpu)
    }
}

/// The choice of device, for the commands that `mpirun` or `srun` may start several times over.
#[derive(clap::Args)]
pub struct RankArgs {
    #[command(flatten)]
    adapter: AdapterArgs,
    /// Let several MPI ranks run on one GPU
    #[arg(long)]
    share_gpu: bool,
    /// Give up when another MPI rank keeps this one waiting so long [default: 600 for train, 21600 for design]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    rank_timeout: Option<u64>,
}

impl RankArgs {
    /// Joins the other ranks, if there are any, and opens this one's adapter.
    pub fn join(&self, default_patience: Duration) -> Result<(Ranks, Gpu), LearnError> {
        let ranks = Ranks::join(self.rank_timeout.map_or(default_patience, Duration::from_secs))?;
        let gpu = ranks.open_gpu(self.adapter.adapter.as_deref(), self.share_gpu)?;
        Ok((ranks, gpu))
    }
}

/// The choice of model.
#[derive(clap::Args)]
pub struct ModelArgs {
    /// A model file, or the folder of a training run [default: the model inside the binary]
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
}

impl ModelArgs {
    /// Reads the chosen model.
    pub fn load(&self) -> Result<Model, LearnError> {
        self.model.as_deref().map_or_else(Model::shipped, load_model)
    }
}

/// Reads a model file or folder. The word `shipped` means the model inside the binary, unless such a file exists.
pub fn load_model(path: &Path) -> Result<Model, LearnError> {
    if path == Path::new("shipped") && !path.exists() { Model::shipped() } else { Model::load(path) }
}

/// Every robot that the arguments name, with its name as given, or the first error.
pub fn resolve_all(arguments: &[String]) -> Result<Vec<(String, Imported)>, RobotError> {
    resolve(arguments).into_iter().map(|(given, imported)| Ok((given, imported?))).collect()
}

/// As [`resolve_all`], for the robots alone.
pub fn robots_named(arguments: &[String]) -> Result<Vec<Robot>, RobotError> {
    Ok(resolve_all(arguments)?.into_iter().map(|(_, imported)| imported.robot).collect())
}

/// The robots that can be read, and the status to exit with. Prints the others' errors; fails if none is left.
pub fn resolve_readable(arguments: &[String]) -> Result<(Vec<(String, Imported)>, ExitCode), RobotError> {
    crate::exit::successes(resolve(arguments).into_iter().map(|(given, imported)| Ok((given, imported?))))
}
