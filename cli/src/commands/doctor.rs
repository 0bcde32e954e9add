//! `bodyshop doctor`.

use std::process::ExitCode;

use bodyshop_benches::Machine;
use bodyshop_engine::{Environments, Gpu, KernelForm, SelfCheck, gpu, self_check, self_check_on_flat};

use crate::options::ComputeArgs;

/// List the adapters, check every kernel on the chosen one, and name the fix for what is missing.
///
/// What it prints can be pasted into a bug report as it is.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bodyshop doctor\n  bodyshop doctor --adapter 1 --networks gpu")]
pub struct Args {
    #[command(flatten)]
    compute: ComputeArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Each line is printed as soon as it is known, so a driver that crashes leaves those before it.
    println!("```text");
    let outcome = examine(&args.compute);
    println!("```");
    outcome.map(|()| ExitCode::SUCCESS)
}

fn examine(args: &ComputeArgs) -> anyhow::Result<()> {
    let mpi = if cfg!(feature = "mpi") { "with MPI" } else { "without MPI, so one GPU for each job" };
    println!("bodyshop {}, {mpi}", env!("CARGO_PKG_VERSION"));
    println!("Host: {}", Machine::here());
    let opened = Gpu::open(args.adapter.adapter.as_deref());
    println!("Adapters (* is the chosen one):");
    for (index, info) in gpu::adapters().iter().enumerate() {
        let chosen = opened.as_ref().is_ok_and(|gpu| gpu.info == *info);
        println!("{} {index}: {}", if chosen { '*' } else { ' ' }, gpu::describe(info));
    }
    let gpu = opened.inspect_err(|error| println!("Opening: FAILED: {error}"))?;
    let (info, limits) = (&gpu.info, gpu.device.limits());
    println!(
        "Device: {:04x}:{:04x}, {:?}, subgroups of {} to {}",
        info.vendor, info.device, info.device_type, info.subgroup_min_size, info.subgroup_max_size
    );
    println!(
        "Limits: {} storage buffers of {} MiB, {} KiB of workgroup memory",
        limits.max_storage_buffers_per_shader_stage,
        gpu.largest_buffer_bytes() >> 20,
        limits.max_compute_workgroup_storage_size >> 10
    );

    let mut first_failure = None;
    let mut check = |name: &str, run: &dyn Fn(Gpu) -> anyhow::Result<String>| {
        // A device keeps its first fault, so each check has its own.
        match gpu.sibling(Default::default(), limits.clone()).map_err(Into::into).and_then(run) {
            Ok(finding) => println!("{name}: ok, {finding}"),
            Err(error) => {
                println!("{name}: FAILED: {error:#}");
                first_failure.get_or_insert(error);
            }
        }
    };
    for (name, form) in [("table", KernelForm::Table), ("unrolled", KernelForm::Unrolled)] {
        // Both forms share the code for uneven ground, and some drivers take minutes to compile it unrolled.
        let self_check = if form == KernelForm::Table { self_check } else { self_check_on_flat };
        check(&format!("Physics, {name} form"), &|gpu| {
            let SelfCheck { cases, median_error, worst_error } = self_check(&gpu, form)?;
            Ok(format!(
                "{cases} cases match MuJoCo (relative error: median {median_error:.0e}, worst {worst_error:.0e})"
            ))
        });
        check(&format!("Task, {name} form"), &|gpu| {
            Ok(format!("within {:.0e} of the physics", Environments::self_check(&gpu, form)?))
        });
    }
    check("Networks, forwards and backwards", &|gpu| {
        let compute = args.networks.compute(gpu)?;
        let (slope_error, cpu_error) = compute.check_networks()?;
        let from_cpu = cpu_error.map(|error| format!(" and {error:.0e} of the CPU")).unwrap_or_default();
        Ok(format!("on {}, within {slope_error:.0e} of finite differences{from_cpu}", compute.networks_place()))
    });

    match (first_failure, gpu::missing_driver_remedy()) {
        (Some(error), _) => Err(error),
        (None, Some(remedy)) => anyhow::bail!("only a software adapter works; {remedy}"),
        (None, None) => Ok(()),
    }
}
