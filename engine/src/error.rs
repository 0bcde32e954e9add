//! The one error of this crate.

/// Why a simulation could not be set up or continued.
#[derive(Debug, Clone, thiserror::Error)]
pub enum EngineError {
    /// The machine offers nothing to run kernels on.
    #[error("no GPU or software adapter was found; {remedy}")]
    NoAdapter {
        /// What to install on this machine.
        remedy: String,
    },
    /// The adapter asked for is not among those of this machine.
    #[error("no adapter matches `{wanted}`; choose one of these by index, name or PCI address:\n{available}")]
    UnknownAdapter {
        /// The index, name or address as given.
        wanted: String,
        /// The adapters, one a line.
        available: String,
    },
    /// The driver refused to open a device.
    #[error("{adapter} could not be opened: {reason}; update its driver or choose another adapter")]
    OpenFailed {
        /// The adapter's name.
        adapter: String,
        /// The driver's own words.
        reason: String,
    },
    /// The device stopped working, and all that it held is gone.
    #[error("the device was lost ({0}); run the command again, with fewer environments if it recurs")]
    DeviceLost(String),
    /// The device skipped work and reported nothing, so its results are void.
    #[error(
        "the device dropped some of its work; close other programs that use it and run the command again, with fewer \
         environments if it recurs"
    )]
    WorkLost,
    /// An allocation failed. [`Gpu::replaced`](crate::Gpu::replaced) gives a device that can take a smaller job.
    #[error(
        "the device ran out of memory; close other programs that use it, or ask for fewer environments, episodes or \
         robots at once"
    )]
    OutOfMemory,
    /// A job was refused before it began, because the host would not grant its memory.
    #[error("this needs about {needed_mib} MiB of the host's memory, which the system refuses; use fewer environments")]
    HostMemory {
        /// The estimate.
        needed_mib: usize,
    },
    /// The device rejected a call or a kernel.
    #[error("the device rejected a call; update its driver, or report this with the output of `bodyshop doctor`: {0}")]
    Rejected(String),
    /// The kernels ran, but their answers are not the stored ones.
    #[error("{adapter} computes wrong results: {finding}; update its driver or choose another adapter")]
    WrongResults {
        /// The adapter's name.
        adapter: String,
        /// What differed, and by how much.
        finding: String,
    },
    /// Input that the caller can correct. The text names the item and the way out.
    #[error("{0}")]
    BadInput(String),
}

impl EngineError {
    /// Whether the caller's input, rather than the machine, is at fault.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::BadInput(_) | Self::UnknownAdapter { .. })
    }
}
