//! Exit statuses, which outside scripts rely on.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bodyshop_engine::EngineError;
use bodyshop_jobs::JobError;
use bodyshop_learn::LearnError;
use bodyshop_robots::RobotError;
use itertools::Itertools;

/// Some robots of a batch failed.
pub const SOME_FAILED: u8 = 3;
/// A signal stopped the run, which saved itself and can resume (`EX_TEMPFAIL`).
pub const STOPPED: u8 = 75;

/// Input or usage that the user can correct.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// What succeeded in a batch, and the status to exit with. Prints the errors of the rest; fails if nothing succeeded.
pub fn successes<T>(results: impl Iterator<Item = Result<T, RobotError>>) -> Result<(Vec<T>, ExitCode), RobotError> {
    let (done, mut failures): (Vec<_>, Vec<_>) = results.partition_result();
    let fatal = failures.pop_if(|_| done.is_empty());
    failures.iter().for_each(|error| eprintln!("error: {error}"));
    let status = if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(SOME_FAILED) };
    fatal.map_or(Ok((done, status)), Err)
}

/// Makes Ctrl-C end the process at once with [`STOPPED`], for a job whose finished pieces are all on disk.
pub fn stop_at_signals() -> std::io::Result<()> {
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, STOPPED.into(), Arc::new(AtomicBool::new(true)))?;
    }
    Ok(())
}

/// Makes a standard output or error that cannot be written end the process with status 1. The printing macros panic
/// there, with a message that names the stream.
pub fn fail_when_unable_to_print() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if message.starts_with("failed printing to std") => {
            // There is nowhere left to report it if this fails too.
            let _ = writeln!(std::io::stderr(), "error: {message}");
            std::process::exit(1);
        }
        _ => usual(panic),
    }));
}

/// Prints the error and gives its status: 2 for bad input, 1 for anything else.
pub fn report(error: &anyhow::Error) -> ExitCode {
    eprintln!("error: {error:#}");
    let bad_input = error.chain().any(|cause| {
        cause.is::<BadInput>()
            || cause.is::<RobotError>()
            || matches!(cause.downcast_ref(), Some(JobError::BadInput(_)))
            || cause.downcast_ref().is_some_and(EngineError::is_bad_input)
            || cause.downcast_ref().is_some_and(LearnError::is_bad_input)
    });
    ExitCode::from(if bad_input { 2 } else { 1 })
}
