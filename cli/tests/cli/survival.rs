//! A training run under the things that happen to jobs on a cluster.

use std::time::Duration;

use crate::tiny_run::{ENDLESS, TinyRun, stderr_of};

const CHECKPOINT: &str = "checkpoint.safetensors";
const MODEL: &str = "model.safetensors";

/// Finishes the run, which must end with the very model of one that was never disturbed.
#[track_caller]
fn assert_ends_undisturbed(run: &TinyRun) -> String {
    let (undisturbed, iterations) = (TinyRun::new(), run.rows().len() as u64 + 2);
    let [_, messages] = [&undisturbed, run].map(|run| stderr_of(&run.command(iterations).output().unwrap(), 0));
    assert_eq!(run.iterations(), iterations);
    assert!(run.read(MODEL) == undisturbed.read(MODEL), "the model differs after: {messages}");
    messages
}

fn stop_by(signal: &str, run: &TinyRun) {
    let mut running = run.start(&mut run.command(ENDLESS));
    running.signal(signal);
    stderr_of(&running.finish(), 75);
}

#[test]
fn each_signal_saves_the_iteration_that_it_came_in() {
    let run = TinyRun::new();
    for signal in ["TERM", "USR1", "INT"] {
        stop_by(signal, &run);
    }
    let steps = run.rows().pop().unwrap()["steps"].clone();
    assert!(assert_ends_undisturbed(&run).contains(&format!("resuming after {steps} steps")));
}

/// Settings that are no longer given stand for defaults that an upgrade has changed.
#[test]
fn a_run_resumes_with_its_own_settings_unless_others_are_given() {
    let run = TinyRun::new();
    stop_by("TERM", &run);
    run.configure("envs = 32");
    assert!(stderr_of(&run.command(ENDLESS).output().unwrap(), 2).contains("envs: was 16, now 32"));
    run.configure("");
    assert_ends_undisturbed(&run);
}

/// With a checkpoint every iteration, much of the time is spent writing, so kills land inside writes too.
#[test]
fn being_killed_at_any_moment_changes_nothing() {
    let run = TinyRun::new();
    for delay_ms in [0, 3, 7, 13, 19, 29, 41, 53] {
        let mut running = run.start(run.command(ENDLESS).args(["--checkpoint-every", "0"]));
        std::thread::sleep(Duration::from_millis(delay_ms));
        running.child().kill().unwrap();
        assert_eq!(running.finish().status.code(), None);
    }
    assert!(assert_ends_undisturbed(&run).contains("resuming after"));
}

#[test]
fn a_cut_or_corrupt_checkpoint_gives_way_to_the_one_before() {
    let cut = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() - 1);
    let flip = |bytes: &mut Vec<u8>| bytes[1_000_000] ^= 1;
    let run = TinyRun::new();
    stop_by("TERM", &run);
    for damage in [cut, flip] {
        stop_by("TERM", &run);
        let mut bytes = run.read(CHECKPOINT);
        damage(&mut bytes);
        std::fs::write(run.path(CHECKPOINT), bytes).unwrap();
    }
    let messages = assert_ends_undisturbed(&run);
    assert!(messages.contains("passed over") && messages.contains("resuming after"), "{messages}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_save_is_an_error_that_keeps_the_last_good_state() {
    let run = TinyRun::new();
    stop_by("TERM", &run);
    let before = [CHECKPOINT, MODEL].map(|name| run.read(name));
    // The newest checkpoint cannot move aside, so the save fails once the next one is written.
    let in_the_way = run.path("checkpoint.previous.safetensors");
    drop(std::fs::remove_file(&in_the_way));
    std::fs::create_dir(&in_the_way).unwrap();
    let messages = stderr_of(&run.command(ENDLESS).args(["--checkpoint-every", "0"]).output().unwrap(), 1);
    assert!(messages.contains(CHECKPOINT) && messages.contains("directory"), "{messages}");
    assert!([CHECKPOINT, MODEL].map(|name| run.read(name)) == before);
    std::fs::remove_dir(in_the_way).unwrap();
    assert_ends_undisturbed(&run);
}

#[test]
fn a_second_job_is_refused_the_folder_and_the_first_goes_on() {
    let run = TinyRun::new();
    let mut first = run.start(&mut run.command(ENDLESS));
    first.signal("STOP");
    assert!(stderr_of(&run.command(ENDLESS).output().unwrap(), 2).contains("another job"));
    first.signal("CONT");
    first.signal("TERM");
    stderr_of(&first.finish(), 75);
    assert!(run.iterations() > 0);
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_to_be_one_of_several_ranks() {
    let run = TinyRun::new();
    assert!(
        stderr_of(&run.command(1).env("SLURM_STEP_NUM_TASKS", "2").output().unwrap(), 2).contains("--features mpi")
    );
}
