//! Options that several subcommands share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use bodyshop_engine::{EngineError, Gpu, gpu};
use bodyshop_jobs::NamedModel;
use bodyshop_learn::{Backend, Compute, LearnError, Model, Ranks};
use bodyshop_robots::{Imported, ReadOptions, Robot, RobotError};

use crate::terminal::log_line;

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

/// Where the networks run.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Networks {
    /// On the adapter if it is a GPU, and otherwise on the CPU
    Auto,
    /// On the CPU, whatever the physics runs on
    Cpu,
    /// On the adapter, even a software one
    Gpu,
}

/// How the networks run.
#[derive(clap::Args)]
pub struct NetworkArgs {
    /// Where the networks run
    #[arg(long, env = "BODYSHOP_NETWORKS", value_name = "PLACE", default_value = "auto", ignore_case = true)]
    networks: Networks,
    /// Train on NVIDIA's tensor cores, after a trial of them (experimental)
    #[arg(long)]
    tensor_cores: bool,
}

impl NetworkArgs {
    /// Starts the networks beside an adapter's physics.
    pub fn compute(&self, gpu: Gpu) -> Result<Compute, LearnError> {
        match (self.networks, self.tensor_cores) {
            (Networks::Cpu, true) => {
                Err(LearnError::BadInput("--tensor-cores needs the networks on a GPU; leave out --networks cpu".into()))
            }
            (_, true) => Compute::with_tensor_cores(&gpu),
            (Networks::Auto, _) => Compute::open(gpu),
            (Networks::Cpu, _) => Compute::with_backend(gpu, Backend::Cpu),
            (Networks::Gpu, _) => Compute::with_backend(gpu, Backend::Wgpu),
        }
    }
}

/// The choice of devices, for the commands that run a network.
#[derive(clap::Args)]
pub struct ComputeArgs {
    #[command(flatten)]
    pub adapter: AdapterArgs,
    #[command(flatten)]
    pub networks: NetworkArgs,
}

impl ComputeArgs {
    /// Opens the chosen adapter, and starts the networks.
    pub fn open(&self) -> Result<Compute, LearnError> {
        self.networks.compute(self.adapter.open()?)
    }
}

/// The choice of devices, for the commands that `mpirun` or `srun` may start several times over.
#[derive(clap::Args)]
pub struct RankArgs {
    #[command(flatten)]
    devices: ComputeArgs,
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
        let gpu = ranks.open_gpu(self.devices.adapter.adapter.as_deref(), self.share_gpu)?;
        Ok((ranks, gpu))
    }

    /// Starts the networks beside the adapter that [`Self::join`] opened.
    pub fn compute(&self, gpu: Gpu) -> Result<Compute, LearnError> {
        self.devices.networks.compute(gpu)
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

/// Reads a model file or folder, or the model inside the binary for the word `shipped`.
pub fn load_model(path: &Path) -> Result<Model, LearnError> {
    Ok(NamedModel::open(Some(path))?.model)
}

/// How robot files are read.
#[derive(clap::Args)]
pub struct ReadArgs {
    /// Fix joints at zero, such as wheels: names, with * for any text, separated by commas (may be repeated)
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    lock: Vec<String>,
    /// Set an argument of a xacro file (may be repeated)
    #[arg(long, value_name = "NAME=VALUE", value_parser = xacro_argument)]
    xacro_arg: Vec<(String, String)>,
}

/// ROS writes `NAME:=VALUE`.
fn xacro_argument(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim_end_matches(':').trim().into(), value.into()))
}

impl ReadArgs {
    /// The flags as the library takes them.
    pub fn options(&self) -> ReadOptions {
        let lock = self.lock.iter().map(|pattern| pattern.trim().to_owned()).collect();
        ReadOptions { lock, xacro_args: self.xacro_arg.iter().cloned().collect() }
    }

    /// As [`bodyshop_robots::resolve`], and says which profiles are in use and which stances are faulty.
    pub fn resolve(&self, arguments: &[String]) -> Vec<(String, Result<Imported, RobotError>)> {
        let robots = self.options().resolve(arguments);
        for (given, imported) in robots.iter().filter_map(|(given, it)| Some((given, it.as_ref().ok()?))) {
            imported.profile_report.iter().for_each(|report| log_line(&format!("note: {report}")));
            imported.robot.stance_faults().iter().for_each(|fault| log_line(&format!("warning: {given}: {fault}")));
        }
        robots
    }

    /// Every robot that the arguments name, with its name as given, or the first error.
    pub fn resolve_all(&self, arguments: &[String]) -> Result<Vec<(String, Imported)>, RobotError> {
        self.resolve(arguments).into_iter().map(|(given, imported)| Ok((given, imported?))).collect()
    }

    /// As [`Self::resolve_all`], for the robots alone.
    pub fn robots_named(&self, arguments: &[String]) -> Result<Vec<Robot>, RobotError> {
        Ok(self.resolve_all(arguments)?.into_iter().map(|(_, imported)| imported.robot).collect())
    }

    /// The robots that can be read, and the status to exit with. Prints the others' errors; fails if none is left.
    pub fn resolve_readable(&self, arguments: &[String]) -> Result<(Vec<(String, Imported)>, ExitCode), RobotError> {
        crate::exit::successes(self.resolve(arguments).into_iter().map(|(given, imported)| Ok((given, imported?))))
    }
}
