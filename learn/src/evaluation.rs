//! Rolls a frozen policy out over any list of trials, in batches that fit memory.

use bodyshop_design::{BoxError, Episode, Evaluator, JointLoad, Tasked, Trial};
use bodyshop_engine::gpu::Tier;
use bodyshop_engine::{EnvStatistics, JointMeter, Outcome, Status, TaskSettings, structure_classes};
use bodyshop_robots::{Goal, Robot};

use crate::backend::download;
use crate::seeds::{self, Purpose};
use crate::{Agent, Driver, LearnError};

/// Steps between two looks at whether any episode still runs. A look makes a GPU wait.
const STEPS_BETWEEN_LOOKS: usize = 64;

/// One episode to run.
struct QueuedEpisode {
    trial: usize,
    seed: u64,
}

impl Agent {
    /// Runs episodes of equal length, all with fixed commands or all without, as one batch.
    fn episodes(
        &self,
        trials: &[Trial<'_>],
        batch: &[QueuedEpisode],
        tick: &dyn Fn(f64),
    ) -> Result<Vec<Episode>, LearnError> {
        let steps = trials[batch[0].trial].steps;
        let seeded = |own: &[QueuedEpisode]| (trials[own[0].trial].robot, own.iter().map(|entry| entry.seed).collect());
        let robots: Vec<_> = batch.chunk_by(|a, b| a.trial == b.trial).map(seeded).collect();
        let task = TaskSettings { episode_steps: steps as u32, single_episode: true, ..self.task().clone() };
        let mut driver = Driver::new(self, &robots, &task)?;
        let ahead = |entry: &QueuedEpisode| trials[entry.trial].forward_mps.map(|speed_mps| [speed_mps, 0.0, 0.0]);
        driver.environments.set_commands(batch.iter().map(ahead).collect::<Option<Vec<_>>>().as_deref())?;
        for step in 1..=steps + 1 {
            let [_, outcomes] = driver.step()?;
            tick(step as f64 / (steps + 1) as f64);
            // A look also shows whether the device has run all of the policy's launches.
            if (step.is_multiple_of(STEPS_BETWEEN_LOOKS) || step > steps) && all_idle(&download(outcomes)?) {
                break;
            }
        }
        let (sums, meters) = (driver.environments.take_statistics()?, driver.environments.take_joint_meters()?);
        let envs = batch.iter().zip(&sums).zip(meters.chunks(driver.environments.layout().max_joints));
        Ok(envs
            .map(|((entry, sums), meters)| episode(sums, &meters[..trials[entry.trial].robot.joints.len()]))
            .collect())
    }

    /// The most environments in one batch. More would not be faster, and memory stays flat however long the list.
    fn batch_envs(&self) -> usize {
        match self.compute.tier() {
            Tier::Cpu => 4096,
            Tier::Integrated => 8192,
            Tier::Discrete => 131_072,
        }
    }

    /// As [`Evaluator::run`]. `progress` hears the share of the episodes that is done.
    pub fn run_reporting(&self, trials: &[Trial<'_>], progress: &dyn Fn(f64)) -> Result<Vec<Vec<Episode>>, LearnError> {
        // Robots of a similar size share a batch, so that few rows carry padding, and those of one structure a group.
        let classes = structure_classes(&trials.iter().map(|trial| trial.robot).collect::<Vec<_>>());
        let mut order = Vec::from_iter(0..trials.len());
        let kind = |trial: usize| (trials[trial].steps, trials[trial].forward_mps.is_some());
        order.sort_by_key(|&trial| (kind(trial), trials[trial].robot.joints.len(), classes[trial]));
        let entries_of = |trial: usize| {
            let seeds = seeds::many(trials[trial].seed, Purpose::Episodes, trials[trial].episodes);
            seeds.into_iter().map(move |seed| QueuedEpisode { trial, seed })
        };
        let entries: Vec<QueuedEpisode> = order.into_iter().flat_map(entries_of).collect();

        let (mut results, mut done) = (vec![Vec::new(); trials.len()], 0);
        for equally_long in entries.chunk_by(|a, b| kind(a.trial) == kind(b.trial)) {
            let batches = equally_long.len().div_ceil(self.batch_envs());
            for batch in equally_long.chunks(equally_long.len().div_ceil(batches)) {
                let tick = |share: f64| progress((done as f64 + share * batch.len() as f64) / entries.len() as f64);
                for (entry, episode) in batch.iter().zip(self.episodes(trials, batch, &tick)?) {
                    results[entry.trial].push(episode);
                }
                done += batch.len();
            }
        }
        Ok(results)
    }
}

impl Evaluator for Agent {
    fn run(&self, trials: &[Trial<'_>]) -> Result<Vec<Vec<Episode>>, BoxError> {
        Ok(self.run_reporting(trials, &|_| ())?)
    }
}

impl Tasked for Agent {
    fn goal(&self) -> Goal {
        self.task().goal
    }

    fn payload_kg(&self) -> f64 {
        self.task().payload_kg
    }

    fn top_speed_mps(&self, robot: &Robot) -> f32 {
        self.task().command_limits(robot)[0]
    }
}

fn all_idle(outcomes: &[f32]) -> bool {
    bytemuck::cast_slice::<_, Outcome>(outcomes).iter().all(|it| it.is(Status::Idle))
}

fn episode(sums: &EnvStatistics, meters: &[JointMeter]) -> Episode {
    let steps = sums.steps.max(1) as f32;
    let load = |meter: &JointMeter| JointLoad {
        peak_torque_nm: meter.peak_torque_nm,
        rms_torque_nm: (meter.torque_squared / steps).sqrt(),
        peak_speed_radps: meter.peak_speed_radps,
    };
    Episode {
        total_reward: sums.episode_returns,
        steps: sums.steps,
        fell: sums.falls > 0,
        tracking_error_mps: sums.tracking_error_mps / steps,
        standing_error_mps: sums.standing_error_mps / steps,
        power_w: sums.power_w / steps,
        electrical_power_w: sums.electrical_power_w / steps,
        heat_w: sums.heat_w / steps,
        transport_w: sums.transport_w / steps,
        speed_mps: sums.speed_mps / steps,
        commanded_speed_mps: sums.commanded_speed_mps / steps,
        joint_loads: meters.iter().map(load).collect(),
        saturation: sums.saturation / steps,
    }
}
