//! `bodyshop completions`.

use std::process::ExitCode;

use clap::CommandFactory;

/// Print a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bodyshop completions bash > ~/.local/share/bash-completion/completions/bodyshop")]
pub struct Args {
    /// The shell to complete in.
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "bodyshop", &mut std::io::stdout());
    Ok(ExitCode::SUCCESS)
}
