//! One module for each subcommand, with its `Args` and its `run`.

mod bench;
mod compare;
mod completions;
mod design;
mod doctor;
mod eval;
mod export;
mod inspect;
mod render;
mod robots;
mod simulate;
mod sweep;
mod train;
mod view;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    Design(design::Args),
    Sweep(sweep::Args),
    Compare(compare::Args),
    View(view::Args),
    Inspect(inspect::Args),
    Render(render::Args),
    Eval(eval::Args),
    Train(train::Args),
    Robots(robots::Args),
    Export(export::Args),
    Bench(bench::Args),
    Doctor(doctor::Args),
    Simulate(simulate::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Design(args) => design::run(args),
            Self::Sweep(args) => sweep::run(args),
            Self::Compare(args) => compare::run(args),
            Self::View(args) => view::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Render(args) => render::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Train(args) => train::run(args),
            Self::Robots(args) => robots::run(args),
            Self::Export(args) => export::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Simulate(args) => simulate::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
