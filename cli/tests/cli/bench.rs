//! `bodyshop bench`.

use std::process::Command;

use serde_json::Value;

use crate::tiny_run::{BODYSHOP, TinyRun, stderr_of};

fn bench(arguments: &str) -> Command {
    let mut command = Command::new(BODYSHOP);
    command.arg("bench").args(arguments.split(' '));
    command
}

#[test]
fn every_workload_is_reported() {
    let run = TinyRun::new();
    stderr_of(&run.command(1).output().unwrap(), 0);
    let output = bench("quadruped --envs 16 --form table --json --model").arg(run.path("")).output().unwrap();
    stderr_of(&output, 0);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["adapter"], *bodyshop_engine::Gpu::open(None).unwrap().info.name);
    let results = report["results"].as_array().unwrap();
    let mut workloads: Vec<_> = results.iter().map(|result| result["workload"].as_str().unwrap()).collect();
    workloads.dedup();
    assert_eq!(workloads, ["physics", "env", "rollout", "train", "design"]);
    assert!(results.iter().all(|result| result["per_second"].as_f64().unwrap() > 0.0));
    assert_eq!(results[0]["envs"], 16);

    // Noisy targets leave the robot on its feet, a little lower than it stood.
    let robot = bodyshop_robots::resolve(&["quadruped".into()]).remove(0).1.unwrap().robot;
    let share =
        results[0]["final_height_m"].as_f64().unwrap() / bodyshop_engine::State::standing(&robot).position_w_m.z;
    assert!((0.7..1.0).contains(&share), "{share}");
}

#[test]
fn impossible_batches_are_refused_with_a_size_that_works() {
    assert!(
        stderr_of(&bench("quadruped hexapod --envs 1 --form table").output().unwrap(), 2).contains("give 2 or more")
    );
    assert!(stderr_of(&bench("--only env --envs 1000000000 --form table").output().unwrap(), 2).contains("at most"));
}
