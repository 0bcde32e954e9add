//! One row of a benchmark's report.

use bodyshop_engine::KernelForm;
use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use crate::Timing;

/// A stage whose rate is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Workload {
    /// Physics steps of 5 ms under given targets.
    Physics,
    /// Control steps of the task: four physics steps, the reward, the observation and resets.
    Env,
    /// Control steps with the policy choosing the actions.
    Rollout,
    /// Control steps of the whole training loop.
    Train,
    /// Designs searched by VGDS.
    Design,
}

impl Workload {
    /// Every workload, in the order of the pipeline.
    pub const ALL: [Self; 5] = [Self::Physics, Self::Env, Self::Rollout, Self::Train, Self::Design];

    /// The name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Physics => "physics",
            Self::Env => "env",
            Self::Rollout => "rollout",
            Self::Train => "train",
            Self::Design => "design",
        }
    }

    /// What its rate counts.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Physics => "physics steps",
            Self::Env | Self::Rollout | Self::Train => "control steps",
            Self::Design => "designs",
        }
    }
}

/// The rate of one workload at one batch size.
#[derive(Debug, Clone, Serialize)]
pub struct Measurement {
    /// The stage.
    pub workload: Workload,
    /// The robots that shared the batch.
    pub robots: Vec<String>,
    /// The batch's environments, or its designs.
    pub envs: usize,
    /// The median rate.
    pub per_second: f64,
    /// The slowest and the quickest run's rate.
    pub per_second_range: [f64; 2],
    /// What the rates count.
    pub unit: &'static str,
    /// Timed runs.
    pub runs: usize,
    /// What only the simulator's workloads report.
    #[serde(flatten)]
    pub simulated: Option<Simulated>,
}

/// What a simulation cost besides time, and evidence that it did the work.
#[derive(Debug, Clone, Serialize)]
pub struct Simulated {
    /// The kernel forms in use.
    pub forms: Vec<KernelForm>,
    /// From nothing on the device to the end of the first step.
    pub start_seconds: f64,
    /// State, designs, and one step's inputs and outputs.
    pub device_bytes_per_env: u64,
    /// The mean height of the trunks at the end.
    pub final_height_m: f64,
    /// The share of physics steps whose solver converged, where that is counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub converged_share: Option<f64>,
}

impl Measurement {
    /// For runs that each did `work` of the workload's units.
    pub fn new(workload: Workload, robots: &[Robot], envs: usize, work: usize, timing: Timing) -> Self {
        Self {
            workload,
            robots: robots.iter().map(|robot| robot.name.to_string()).collect(),
            envs,
            per_second: work as f64 / timing.median_seconds,
            per_second_range: [timing.most_seconds, timing.least_seconds].map(|seconds| work as f64 / seconds),
            unit: workload.unit(),
            runs: timing.runs,
            simulated: None,
        }
    }
}
