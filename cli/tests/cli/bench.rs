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

#[test]
fn a_saved_report_gives_ratios_for_the_same_workloads_and_refuses_others() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("before.json");
    let with_file =
        |arguments: &str| bench(&format!("--only physics --form table {arguments}")).arg(&saved).output().unwrap();
    stderr_of(&with_file("quadruped --envs 16 --save"), 0);
    let mut before: Value = serde_json::from_slice(&std::fs::read(&saved).unwrap()).unwrap();
    for field in ["processor", "system", "driver", "version"] {
        assert!(before[field].as_str().is_some_and(|text| !text.is_empty()), "{field}");
    }
    assert!(stderr_of(&with_file("quadruped --envs 16 --save"), 2).contains("--force"));

    (before["results"][0]["per_second"], before["results"][0]["other_load"]) = (100.into(), 0.5.into());
    std::fs::write(&saved, before.to_string()).unwrap();
    let output = with_file("quadruped --envs 16,32 --json --against");
    assert!(stderr_of(&output, 0).contains("busy during the saved run"));
    let results = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["results"];
    assert_eq!(results[0]["ratio"], results[0]["per_second"].as_f64().unwrap() / 100.0);
    assert!(results[1]["ratio"].is_null());

    assert!(stderr_of(&with_file("hexapod --envs 16 --against"), 2).contains("another workload"));
    assert!(stderr_of(&with_file("quadruped --envs 64 --against"), 2).contains("none of these workloads"));
    std::fs::write(&saved, "[1, 2]").unwrap();
    assert!(stderr_of(&with_file("quadruped --envs 16 --against"), 2).contains("not a report"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_batch_beyond_the_host_s_memory_is_refused() {
    let script = format!("ulimit -v 8000000; exec '{BODYSHOP}' bench --only physics --envs 40000000 --form table");
    let output = Command::new("sh").args(["-c", &script]).output().unwrap();
    assert!(stderr_of(&output, 1).contains("use fewer environments"));
}
