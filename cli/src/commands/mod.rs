//! One module for each subcommand, with its `Args` and its `run`.

mod completions;
mod doctor;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Doctor(doctor::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Doctor(args) => doctor::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
