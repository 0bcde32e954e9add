//! The path of a real card and its faults, on a software adapter that calls itself one.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::tiny_run::{BODYSHOP, TinyRun, stderr_of};

const AS_GPU: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/tools/as-gpu");
const EVAL: &str = "eval quadruped --episodes 8 --json";

fn bodyshop(arguments: &str) -> Command {
    let mut command = Command::new(BODYSHOP);
    command.args(arguments.split(' '));
    command
}

/// `setting` is one of the tool's variables, without its prefix.
fn as_gpu(command: &Command, setting: Option<(&str, u64)>) -> Output {
    let setting = setting.map(|(name, value)| (format!("AS_GPU_{name}"), value.to_string()));
    Command::new(AS_GPU).arg(command.get_program()).args(command.get_args()).envs(setting).output().unwrap()
}

/// One of the counts that the tool prints, after a success.
fn count(output: &Output, name: &str) -> u64 {
    let stderr = stderr_of(output, 0);
    let rest = stderr.rsplit_once(&format!(" {name}=")).expect("the tool prints its counts").1;
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

#[track_caller]
fn assert_one_error(output: &Output, words: &str) {
    let stderr = stderr_of(output, 1);
    let errors: Vec<&str> = stderr.lines().filter(|line| line.starts_with("error")).collect();
    assert!(matches!(errors[..], [error] if error.contains(words) && error.contains("; ")), "{stderr}");
    assert!(!stderr.contains("panicked"), "{stderr}");
}

#[track_caller]
fn assert_near(found: &Value, expected: &Value, tolerance: f64) {
    let [found, expected] = [found, expected].map(|value| value.as_f64().unwrap());
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found}, not {expected}");
}

#[test]
#[ignore = "needs ../shared"]
fn eval_scores_as_on_the_cpu_in_two_launches_a_step() {
    let outputs = [as_gpu(&bodyshop(EVAL), None), bodyshop(EVAL).args(["--networks", "cpu"]).output().unwrap()];
    assert!(stderr_of(&outputs[0], 0).contains("networks on burn-wgpu"));
    assert!(count(&outputs[0], "dispatches") < 2100);
    let [on_gpu, on_cpu] = outputs.map(|output| serde_json::from_slice::<Value>(&output.stdout).unwrap());
    // Rounding differs, and 1000 steps of walking magnify it.
    assert_near(&on_gpu[0]["return"], &on_cpu[0]["return"], 0.03);
    assert_near(&on_gpu[0]["tracking_error_mps"], &on_cpu[0]["tracking_error_mps"], 0.1);
}

#[test]
#[ignore = "needs ../shared"]
fn eval_fails_with_one_message_at_every_fault() {
    for (fault, at, words) in [
        ("DROP_FROM", 1, "dropped"),
        ("DROP_FROM", 900, "dropped"),
        ("DROP_FROM", 1990, "dropped"),
        ("LOSE_AT", 2, "lost"),
        ("LOSE_AT", 300, "lost"),
        ("MEMORY_MIB", 4, "out of memory"),
        ("MEMORY_MIB", 20, "out of memory"),
    ] {
        let output = as_gpu(&bodyshop(EVAL), Some((fault, at)));
        assert_one_error(&output, words);
        assert!(output.stdout.is_empty(), "{fault}={at}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn design_fails_with_one_message_when_halving_cannot_help() {
    for (fault, at, words) in
        [("DROP_FROM", 100, "dropped"), ("LOSE_AT", 100, "lost"), ("MEMORY_MIB", 20, "out of memory")]
    {
        let folder = tempfile::tempdir().unwrap();
        let mut design = bodyshop("design quadruped quadruped-large --effort quick --out");
        assert_one_error(&as_gpu(design.arg(folder.path()), Some((fault, at))), words);
    }
}

/// The small networks, and as many passes on a GPU as on the CPU.
fn small_run() -> TinyRun {
    let run = TinyRun::new();
    run.configure(
        "envs = 32\nnetwork = 'small'\n[ppo]\nrollout_steps = 2\nminibatches = 2\ncritic_epochs = 2\nclip = 1",
    );
    run
}

#[test]
#[ignore = "needs ../shared"]
fn training_goes_as_on_the_cpu_and_a_fault_keeps_its_last_checkpoint() {
    let [on_cpu, on_gpu] = [small_run(), small_run()];
    stderr_of(&on_cpu.command(2).args(["--networks", "cpu"]).output().unwrap(), 0);
    let whole = as_gpu(&on_gpu.command(2), None);
    let [dispatches, submits, peak_mib] = ["dispatches", "submits", "peak_mib"].map(|name| count(&whole, name));
    for (found, expected) in on_gpu.rows().iter().zip(on_cpu.rows()) {
        for metric in ["step_reward", "value_loss", "kl"] {
            assert_near(&found[metric], &expected[metric], 0.02);
        }
    }

    let saved = on_gpu.read("checkpoint.safetensors");
    for (fault, at, words) in [
        ("DROP_FROM", dispatches / 3, "dropped"),
        ("LOSE_AT", submits / 2, "lost"),
        ("MEMORY_MIB", peak_mib - 1, "memory"),
    ] {
        assert_one_error(&as_gpu(&on_gpu.command(4), Some((fault, at))), words);
        assert!(on_gpu.read("checkpoint.safetensors") == saved, "{fault}");
    }
    assert!(stderr_of(&as_gpu(&on_gpu.command(3), None), 0).contains("resuming after 128 steps"));
    assert_eq!(on_gpu.iterations(), 3);
}

#[test]
#[ignore = "needs ../shared"]
fn doctor_passes_and_names_the_check_whose_work_was_dropped() {
    let whole = as_gpu(&bodyshop("doctor"), None);
    let dropped = as_gpu(&bodyshop("doctor"), Some(("DROP_FROM", count(&whole, "dispatches") - 20)));
    assert_one_error(&dropped, "dropped");
    let block = String::from_utf8(dropped.stdout).unwrap();
    assert!(block.contains("Task, unrolled form: ok") && block.contains("backwards: FAILED"), "{block}");
}

#[test]
#[ignore = "needs ../shared"]
fn defaults_follow_the_kind_of_gpu_and_oversized_runs_are_refused() {
    let plan =
        |arguments: &str, setting| as_gpu(&bodyshop(&format!("train {arguments} --out unused --dry-run")), setting);
    let settings = |output: Output| String::from_utf8(output.stdout).unwrap().parse::<toml::Table>().unwrap();
    let [card, integrated] = [None, Some(("INTEGRATED", 1))].map(|setting| settings(plan("quadruped", setting)));
    assert_eq!([&card, &integrated].map(|it| it["network"].as_str().unwrap()), ["wide", "small"]);
    assert!(5 * integrated["steps"].as_integer().unwrap() <= card["steps"].as_integer().unwrap());

    let robot = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/robots/60_joints.urdf");
    let mut oversized = bodyshop("train --envs 36000 --out unused --dry-run");
    assert!(stderr_of(&as_gpu(oversized.arg(robot), None), 2).contains(" fit"));
}
