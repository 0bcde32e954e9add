//! The `physics` and `env` workloads: 25 control steps, each towards the stance plus fresh noise of 0.2 rad.

use std::iter;
use std::time::Instant;

use bodyshop_engine::{
    EngineError, Environments, Gpu, Group, KernelForm, Outcome, Physics, State, Surface, TaskSettings,
};
use bodyshop_robots::{Joint, Robot};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use wgpu::BufferUsages;

use crate::{Measurement, Simulated, Timing, Workload, seconds};

const CONTROL_STEPS: usize = 25;
const SUBSTEPS: usize = 4;
const NOISE_RAD: f64 = 0.2;
/// More than the design of any robot takes on the device.
const DESIGN_BYTES: u64 = 16 << 10;

/// Robots that share one batch equally.
#[derive(Debug, Clone, Copy)]
pub struct BenchScene<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// At least one robot.
    pub robots: &'a [Robot],
    /// Environments in all.
    pub envs: usize,
    /// The form of the kernels.
    pub form: KernelForm,
    /// The ground.
    pub surface: &'a Surface,
}

impl<'a> BenchScene<'a> {
    /// Each environment reads its own copy of the design, as in training, for as long as one buffer holds them.
    pub fn groups(&self) -> Vec<Group<'a>> {
        let count = self.robots.len();
        let most_slots = (self.gpu.device.limits().max_storage_buffer_binding_size / DESIGN_BYTES) as usize / count;
        let group = |(index, robot)| {
            let envs = self.envs / count + usize::from(index < self.envs % count);
            Group { robot, envs, slots: envs.min(most_slots).max(1) }
        };
        self.robots.iter().enumerate().map(group).collect()
    }

    /// One robot takes the form of a long run. Many take that of one episode, or each might wait for a kernel.
    fn form(&self) -> Result<KernelForm, EngineError> {
        let steps = if self.robots.len() == 1 { u64::MAX } else { TaskSettings::default().episode_steps.into() };
        self.form.for_steps(self.gpu, &self.groups(), steps)
    }

    /// Times the bare physics. Every run starts from the stance, at points all over a ground that repeats.
    pub fn physics(&self) -> Result<Measurement, EngineError> {
        let started = Instant::now();
        let mut physics =
            Physics::on(self.gpu, &self.groups(), &vec![self.surface.clone(); self.robots.len()], self.form()?)?;
        physics.step(1)?;
        self.gpu.wait()?;
        let start_seconds = started.elapsed().as_secs_f64();

        let (ground, mut rng) = (self.surface.ground(), Pcg64Mcg::seed_from_u64(0));
        let mut place_m = || ground.period_m.unwrap_or(0.0) * rng.random_range(-0.5..0.5);
        let places: Vec<_> = self.robot_of_each_env().map(|robot| (robot, [place_m(), place_m()])).collect();
        let stances: Vec<_> =
            places.into_par_iter().map(|(robot, at_m)| State::standing_on(robot, &ground, at_m.into())).collect();
        let targets =
            self.inputs(physics.max_joints(), |_, joint, noise_rad| joint.actuator.nominal_rad + noise_rad)?;
        let timing = Timing::of(|| {
            physics.set_states(&stances)?;
            self.time_steps(&targets, |targets| physics.step_with(targets, SUBSTEPS as u32))
        })?;

        let steps = self.envs * CONTROL_STEPS * SUBSTEPS;
        let unconverged: f64 = physics.reports()?.iter().map(|report| f64::from(report.unconverged)).sum();
        let simulated = Simulated {
            forms: distinct(physics.forms()),
            start_seconds,
            device_bytes_per_env: physics.device_bytes() / self.envs as u64,
            final_height_m: mean_height_m(&physics.states()?),
            converged_share: Some(1.0 - unconverged / steps as f64),
        };
        let measurement = Measurement::new(Workload::Physics, self.robots, self.envs, steps, timing);
        Ok(Measurement { simulated: Some(simulated), ..measurement })
    }

    /// Times the task at its full level. Episodes run on from one run to the next, so falls and resets are paid for.
    pub fn env(&self) -> Result<Measurement, EngineError> {
        let started = Instant::now();
        let task = TaskSettings { terrain: self.surface.clone().into(), ..TaskSettings::default() };
        let mut environments = Environments::new(self.gpu, &self.groups(), &task, self.form()?)?;
        environments.stagger();
        let layout = environments.layout();
        let rows = [4 * layout.max_joints, 4 * layout.width(), size_of::<Outcome>()].map(|bytes| self.rows(bytes));
        let [no_actions, observations, outcomes] = rows.each_ref().map(wgpu::Buffer::as_entire_buffer_binding);
        let mut step =
            |actions: wgpu::BufferBinding| environments.step(actions, observations.clone(), outcomes.clone());
        step(no_actions)?;
        self.gpu.wait()?;
        let start_seconds = started.elapsed().as_secs_f64();

        let actions = self.inputs(layout.max_joints, |robot, _, noise_rad| noise_rad / robot.action_scale_rad)?;
        let timing = Timing::of(|| self.time_steps(&actions, &mut step))?;

        let device_bytes = environments.device_bytes() + rows.iter().map(wgpu::Buffer::size).sum::<u64>();
        let simulated = Simulated {
            forms: distinct(environments.forms()),
            start_seconds,
            device_bytes_per_env: device_bytes / self.envs as u64,
            final_height_m: mean_height_m(&environments.poses()?),
            converged_share: None,
        };
        let measurement = Measurement::new(Workload::Env, self.robots, self.envs, self.envs * CONTROL_STEPS, timing);
        Ok(Measurement { simulated: Some(simulated), ..measurement })
    }

    fn time_steps(
        &self,
        inputs: &[wgpu::Buffer],
        mut step: impl FnMut(wgpu::BufferBinding) -> Result<(), EngineError>,
    ) -> Result<f64, EngineError> {
        // Uploads wait in the queue until something is submitted.
        self.gpu.queue.submit([]);
        self.gpu.wait()?;
        seconds(|| {
            inputs.iter().try_for_each(|input| step(input.as_entire_buffer_binding()))?;
            self.gpu.wait()
        })
    }

    fn robot_of_each_env(&self) -> impl Iterator<Item = &'a Robot> + use<'a> {
        self.groups().into_iter().flat_map(|group| iter::repeat_n(group.robot, group.envs))
    }

    /// An `[envs, width]` buffer for each control step, with a value made from noise for each joint.
    fn inputs(
        &self,
        width: usize,
        value: impl Fn(&Robot, &Joint, f64) -> f64 + Sync,
    ) -> Result<Vec<wgpu::Buffer>, EngineError> {
        // Each is staged on the host until the next submission.
        let bytes = 4 * CONTROL_STEPS * self.envs * width;
        self.gpu.check_room(bytes, bytes)?;
        let input = |step| {
            let (mut rng, mut values) = (Pcg64Mcg::seed_from_u64(step as u64), vec![0f32; self.envs * width]);
            for (row, robot) in values.chunks_mut(width).zip(self.robot_of_each_env()) {
                for (entry, joint) in row.iter_mut().zip(&robot.joints) {
                    *entry = value(robot, joint, NOISE_RAD * rng.sample::<f64, _>(StandardNormal)) as f32;
                }
            }
            let buffer = self.rows(4 * width);
            self.gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&values));
            buffer
        };
        let inputs = (0..CONTROL_STEPS).into_par_iter().map(input).collect();
        self.gpu.check().map(|()| inputs)
    }

    fn rows(&self, bytes_each: usize) -> wgpu::Buffer {
        self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("benchmark rows"),
            size: (self.envs * bytes_each) as u64,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }
}

fn distinct(forms: Vec<KernelForm>) -> Vec<KernelForm> {
    [KernelForm::Unrolled, KernelForm::Table].into_iter().filter(|form| forms.contains(form)).collect()
}

fn mean_height_m(states: &[State]) -> f64 {
    states.iter().map(|state| state.position_w_m.z).sum::<f64>() / states.len() as f64
}
