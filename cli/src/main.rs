//! The `bodyshop` binary.

/// Training on the CPU makes and drops many large tensors on every core, which costs the system allocator a tenth of
/// the run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bodyshop::run(std::env::args_os())
}
