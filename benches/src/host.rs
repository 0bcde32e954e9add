//! The machine that a benchmark runs on, and what else it is doing.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MINIMUM_CPU_UPDATE_INTERVAL, ProcessRefreshKind, ProcessesToUpdate, System};

/// What a reader needs to know about the host of a measurement or a bug.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's name.
    pub processor: String,
    /// The threads that this process may run at once.
    pub cores: usize,
    /// The operating system, its kernel and the architecture.
    pub system: String,
}

impl Machine {
    /// This machine.
    pub fn here() -> Self {
        let processor = System::new().ok().and_then(|mut system| {
            system.refresh_cpu_list(CpuRefreshKind::nothing());
            Some(system.cpus().first()?.brand().trim().to_owned())
        });
        let name = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into());
        Self {
            processor: processor.unwrap_or_else(|| "unknown".into()),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            system: format!(
                "{name}, {}, {}",
                System::kernel_long_version().unwrap_or_default(),
                std::env::consts::ARCH
            ),
        }
    }
}

impl std::fmt::Display for Machine {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}, {} cores; {}", self.processor, self.cores, self.system)
    }
}

/// Does some work, and gives the share of all cores' time that other programs took meanwhile.
pub fn with_other_load<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let Ok(mut system) = System::new() else { return (work(), 0.0) };
    let own = sysinfo::Pid::from_u32(std::process::id());
    let mut own_milliseconds = || {
        system.refresh_cpu_usage();
        let times = ProcessRefreshKind::nothing().without_tasks().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, times);
        system.process(own).map_or(0, |process| process.accumulated_cpu_time())
    };
    let (before, started) = (own_milliseconds(), Instant::now());
    let result = work();
    // The system counts in ticks, so a shorter span would be noise.
    std::thread::sleep((2 * MINIMUM_CPU_UPDATE_INTERVAL).saturating_sub(started.elapsed()));
    let own_cores = own_milliseconds().saturating_sub(before) as f64 / 1000.0 / started.elapsed().as_secs_f64();
    let others = f64::from(system.global_cpu_usage()) / 100.0 - own_cores / system.cpus().len().max(1) as f64;
    (result, others.clamp(0.0, 1.0))
}
