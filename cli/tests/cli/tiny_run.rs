//! The binary, and training runs that take a second.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const BODYSHOP: &str = env!("CARGO_BIN_EXE_bodyshop");
/// More than any test lets a run finish, yet within the shortest schedule, which all short runs share.
pub const ENDLESS: u64 = 60_000;
/// Episodes end often, so that designs are exchanged.
const SETTINGS: &str = "envs = 16\n[ppo]\nrollout_steps = 4\nminibatches = 2\n\
                        [curriculum]\nstart = 0.3\n[task]\nepisode_steps = 12";
const STEPS_PER_ITERATION: u64 = 64;

/// Asserts the exit status, and gives standard error.
#[track_caller]
pub fn stderr_of(output: &Output, status: i32) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    stderr
}

/// A folder to train in.
pub struct TinyRun(TempDir);

impl TinyRun {
    pub fn new() -> Self {
        let run = Self(tempfile::tempdir().unwrap());
        run.configure(SETTINGS);
        run
    }

    /// A file of the run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("run").join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Trains until the steps of so many iterations of one rank are taken.
    pub fn command(&self, iterations: u64) -> Command {
        let mut command = Command::new(BODYSHOP);
        command.args(["train", "quadruped", "--steps", &(iterations * STEPS_PER_ITERATION).to_string()]);
        command.arg("--config").arg(self.0.path().join("tiny.toml")).arg("--out").arg(self.path(""));
        command
    }

    /// Replaces the settings that later commands give.
    pub fn configure(&self, settings: &str) {
        std::fs::write(self.0.path().join("tiny.toml"), settings).unwrap();
    }

    /// The whole rows of the metrics.
    pub fn rows(&self) -> Vec<Value> {
        let text = std::fs::read_to_string(self.path("metrics.jsonl")).unwrap_or_default();
        text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(|line| line.parse().unwrap()).collect()
    }

    /// Asserts that the rows count from 1 with no gap or repeat, and gives their number.
    #[track_caller]
    pub fn iterations(&self) -> u64 {
        let numbers: Vec<u64> = self.rows().iter().map(|row| row["iteration"].as_u64().unwrap()).collect();
        assert_eq!(numbers, Vec::from_iter(1..=numbers.len() as u64));
        numbers.len() as u64
    }

    /// Starts the command, and returns once it has added a row.
    pub fn start(&self, command: &mut Command) -> Running {
        let (rows, started) = (self.rows().len(), Instant::now());
        let mut running = Running(Some(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()));
        while self.rows().len() <= rows {
            if running.child().try_wait().unwrap().is_some() {
                panic!("it ended early: {:?}", running.finish());
            }
            assert!(started.elapsed() < Duration::from_secs(300), "no row appeared");
            std::thread::sleep(Duration::from_millis(20));
        }
        running
    }
}

/// A process that does not outlive a failed test.
pub struct Running(Option<Child>);

impl Running {
    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn signal(&mut self, name: &str) {
        signal(self.child().id(), name);
    }

    pub fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

pub fn signal(process: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {process}")]).status().unwrap().success());
}
