//! The `bodyshop` command.

mod commands;
mod exit;
mod live;
mod options;
mod out_folder;
mod output_file;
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

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| exit::report(&error))
}
