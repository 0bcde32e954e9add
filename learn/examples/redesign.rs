//! Redesigns a robot with the shipped model: `cargo run --release --example redesign -- FOLDER [ROBOT]`.

use std::path::Path;

use bodyshop_design::{BoxError, Constraints, DesignSpace, Effort, Method, Plan, improvements, redesign};
use bodyshop_engine::Gpu;
use bodyshop_learn::{Agent, Compute, Model};
use bodyshop_robots::{Format, export, resolve};

fn main() -> Result<(), BoxError> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("give a folder to write into")?;
    let imported = resolve(&[arguments.next().unwrap_or("quadruped".into())]).remove(0).1?;
    let space = DesignSpace::new(&imported.robot, &Constraints { payload_kg: 1.0, ..Constraints::default() })?;

    let compute = Compute::open(Gpu::open(None)?)?;
    let agent = Agent::new(&Model::shipped()?, &compute);
    let plan = Plan { method: Method::Vgds, effort: Effort::QUICK, random_starts: 0, seed: 0 };
    // More spaces in this list would be redesigned as one batch.
    let study = redesign(&agent, &compute.search_backend(), &[&space], &plan, &|_, _| {})?.remove(0).study;

    let found = study.redesign.ok_or("the model cannot walk this robot")?;
    let [low, high] = found.gain.ci95();
    println!("return {:.1}, gain {low:+.1} to {high:+.1}", study.rollouts.mean_return);
    if improvements(&[found.gain])[0] {
        export::write(&imported, &found.robot, Path::new(&folder), "redesign", &[Format::Urdf, Format::Mjcf])?;
    } else {
        println!("no design was clearly better than the original");
    }
    Ok(())
}
