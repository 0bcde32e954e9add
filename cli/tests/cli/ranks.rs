//! Two ranks under Open MPI's `mpirun`, on loopback.

use std::process::Command;

use serde_json::Value;

use crate::tiny_run::{BODYSHOP, ENDLESS, TinyRun, signal, stderr_of};

const MPIRUN_OPTIONS: &str = "-n 2 --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 \
                              --mca btl self,tcp --mca btl_tcp_if_include lo";

fn on_two_ranks(command: &Command) -> Command {
    let mut mpirun = Command::new("mpirun");
    mpirun.args(MPIRUN_OPTIONS.split_whitespace()).arg(command.get_program()).args(command.get_args());
    mpirun
}

fn last_rank(mpirun: u32) -> u32 {
    let found = Command::new("pgrep").args(["--newest", "--parent", &mpirun.to_string()]).output().unwrap();
    String::from_utf8(found.stdout).unwrap().trim().parse().unwrap()
}

#[test]
fn a_restart_of_two_ranks_changes_no_bit() {
    let [whole, parts] = [TinyRun::new(), TinyRun::new()];
    for (run, iterations) in [(&whole, 10), (&parts, 4), (&parts, 10)] {
        stderr_of(&on_two_ranks(&run.command(iterations)).output().unwrap(), 0);
    }
    assert_eq!(parts.iterations(), 5);
    assert!(whole.read("model.safetensors") == parts.read("model.safetensors"));
}

#[test]
fn a_run_resumes_on_another_number_of_ranks() {
    let run = TinyRun::new();
    for mut command in [run.command(2), on_two_ranks(&run.command(6)), run.command(8)] {
        stderr_of(&command.output().unwrap(), 0);
    }
    let steps: Vec<u64> = run.rows().iter().map(|row| row["steps"].as_u64().unwrap()).collect();
    assert_eq!(steps, [64, 128, 256, 384, 448, 512]);
}

#[test]
fn a_signal_to_one_rank_stops_and_saves_both() {
    let run = TinyRun::new();
    let mut job = run.start(&mut on_two_ranks(&run.command(ENDLESS)));
    signal(last_rank(job.child().id()), "USR1");
    stderr_of(&job.finish(), 75);
    assert!(run.path("checkpoint.safetensors").exists());
}

#[test]
fn a_dead_rank_ends_the_job() {
    let run = TinyRun::new();
    let mut job = run.start(&mut on_two_ranks(&run.command(ENDLESS)));
    signal(last_rank(job.child().id()), "KILL");
    assert!(!job.finish().status.success());
}

#[test]
fn a_frozen_rank_ends_the_job() {
    let run = TinyRun::new();
    let mut job = run.start(&mut on_two_ranks(run.command(ENDLESS).args(["--rank-timeout", "10"])));
    signal(last_rank(job.child().id()), "STOP");
    assert!(stderr_of(&job.finish(), 1).contains("has not answered for 10 s"));
}

#[test]
fn design_shares_its_robots_out() {
    let run = TinyRun::new();
    stderr_of(&run.command(1).output().unwrap(), 0);
    let mut design = Command::new(BODYSHOP);
    design.args(["design", "quadruped", "hexapod", "point-foot-biped", "--episodes", "8", "--no-adapt", "--json"]);
    design.arg("--model").arg(run.path("")).arg("--out").arg(run.path("designs"));
    let output = on_two_ranks(&design).output().unwrap();
    let messages = stderr_of(&output, 0);
    assert!(messages.contains("of 2 robots done") && messages.contains("of 1 robots done"), "{messages}");
    let results: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let robots: Vec<_> = results.iter().map(|result| result["robot"].as_str().unwrap()).collect();
    assert_eq!(robots, ["quadruped", "hexapod", "point-foot-biped"]);
    assert!(results.iter().all(|result| run.path("designs").join(result["file"].as_str().unwrap()).is_file()));
}
