//! The task comes from the flags, then a file, then the model.

use std::process::Command;

use serde_json::Value;

use crate::tiny_run::{BODYSHOP, TinyRun, stderr_of};

#[test]
fn flags_win_over_a_file_and_that_over_the_model() {
    let run = TinyRun::new();
    stderr_of(&run.command(1).args(["--speed", "0.3", "--payload", "2"]).output().unwrap(), 0);
    let eval = |flags: &str| {
        let mut command = Command::new(BODYSHOP);
        command.current_dir(run.path("")).args("eval quadruped --model . --episodes 16 --json".split(' '));
        command.args(flags.split_whitespace()).output().unwrap()
    };
    let standing_mps = |flags: &str, shown: &str| {
        let output = eval(flags);
        let stderr = stderr_of(&output, 0);
        assert!(stderr.contains(shown), "{stderr}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()[0]["standing_error_mps"].as_f64().unwrap()
    };
    std::fs::write(run.path("task.toml"), "\u{feff}goal = \"energy\"\r\nspeed_mps = 0.2\r\n").unwrap();
    assert!(standing_mps("", "commands up to 0.3 m/s, payload 2 kg") < 0.2);
    assert!((standing_mps("--task task.toml", "straight ahead at 0.2 m/s, payload 2 kg") - 0.1).abs() < 1e-4);
    assert!((standing_mps("--task task.toml --speed 3", "was trained up to 0.30 m/s") - 1.5).abs() < 1e-3);

    std::fs::write(run.path("typo.toml"), "payload = 2").unwrap();
    for (flags, cause) in
        [("--task typo.toml", "payload_kg"), ("--payload -1", "`payload_kg` is -1"), ("--speed nan", "`speed_mps`")]
    {
        let stderr = stderr_of(&eval(flags), 2);
        assert!(stderr.contains(cause), "{stderr}");
    }
}
