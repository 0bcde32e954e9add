//! The `bodyshop` command, for its binary and for the Python package.

mod commands;
mod exit;
mod input_file;
mod options;
mod output_file;
mod task_args;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Redesigns legged robots, and proves in simulation that the redesign is better.
#[derive(Parser)]
#[command(name = "bodyshop", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs a command line, whose first word is the program's name. It takes over the process's signals and panic hook.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> ExitCode {
    // `bodyshop robots list | head` ends quietly, as other commands do.
    sigpipe::reset();
    exit::fail_when_unable_to_print();
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !bodyshop_engine::gpu::is_failed_wait(panic) {
            report_panic(panic);
        }
    }));
    Cli::parse_from(arguments).command.run().unwrap_or_else(|error| exit::report(&error))
}
