//! Options that several subcommands share.

use bodyshop_engine::{EngineError, Gpu, gpu};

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
