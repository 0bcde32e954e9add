//! `bodyshop doctor`.

use std::process::ExitCode;

use bodyshop_engine::{Gpu, KernelForm, SelfCheck, gpu, self_check};

use crate::options::AdapterArgs;

/// List the adapters, check the kernels on the chosen one, and name the fix for what is missing.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop doctor\n  bodyshop doctor --adapter 1")]
pub struct Args {
    #[command(flatten)]
    adapter: AdapterArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let gpu = Gpu::open(args.adapter.adapter.as_deref())?;
    println!("Adapters (* is the chosen one):");
    for (index, info) in gpu::adapters().iter().enumerate() {
        println!("{} {index}: {}", if *info == gpu.info { '*' } else { ' ' }, gpu::describe(info));
    }
    let limits = gpu.device.limits();
    println!("Largest buffer: {} MiB", limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) >> 20);
    println!("MPI: {}", if cfg!(feature = "mpi") { "built in" } else { "not built in; one GPU for each job" });
    let SelfCheck { cases, median_error, worst_error } = self_check(&gpu, KernelForm::Table)?;
    println!(
        "Kernels: {cases} cases match MuJoCo (relative error: median {median_error:.0e}, worst {worst_error:.0e})"
    );

    if let Some(remedy) = gpu::missing_driver_remedy() {
        anyhow::bail!("only a software adapter works; {remedy}");
    }
    Ok(ExitCode::SUCCESS)
}
