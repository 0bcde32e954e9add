//! The task: track a commanded velocity, with observations, rewards and resets all on the device.

mod host;
mod observation;
mod scales;
mod settings;
mod snapshot;
mod terrain;

use std::mem::offset_of;
use std::ops::Range;

use bodyshop_robots::Robot;
use bodyshop_shaders::Program;
use bodyshop_shaders::layout::{Base, EpisodeState, JointMeter, Orders, Statistics, StoredRecord};
use bytemuck::Zeroable;
use glam::Vec3;

pub use observation::{ObservationLayout, Outcome};
pub(crate) use scales::task_scale;
pub use settings::{TaskSettings, Units};

use crate::batch::{RobotBatch, check_count, uniform_buffer};
use crate::{EngineError, Gpu, Group, KernelForm, State};
use host::HostBuffers;

/// Many environments, of one robot or of many, that step together.
///
/// A step that ends an episode returns the observation of its last state. The step after it ignores its action, begins
/// the next episode and returns that one's first observation, so a time limit can bootstrap from a real state.
#[derive(Debug)]
pub struct Environments {
    batch: RobotBatch,
    settings: TaskSettings,
    uniforms: [wgpu::Buffer; 4],
    host: Option<HostBuffers>,
}

impl Environments {
    /// Compiles the kernels and allocates the groups' environments, at level 1 and each with its index as its seed.
    /// The first step begins every episode. Robots are simulated as given: add a payload with [`Robot::carrying`].
    pub fn new(gpu: &Gpu, groups: &[Group], settings: &TaskSettings, form: KernelForm) -> Result<Self, EngineError> {
        settings.check()?;
        let uniforms = settings.uniforms().map(|bytes| uniform_buffer(gpu, bytes.len() / 4));
        let batch = RobotBatch::new(
            gpu,
            groups,
            Program::Task,
            settings.single_episode,
            settings.terrain.surfaces(),
            form,
            &uniforms,
        )?;
        let mut environments = Self { batch, settings: settings.clone(), uniforms, host: None };
        environments.set_settings(settings)?;
        environments.set_levels(&vec![1.0; groups.len()])?;
        environments.set_ground_levels(&vec![[1.0; 3]; environments.envs()])?;
        environments.queue_slots(&environments.batch.plan.first_slots())?;
        environments.reset(&(0..environments.envs() as u64).collect::<Vec<_>>())?;
        Ok(environments)
    }

    /// The number of environments.
    pub fn envs(&self) -> usize {
        self.batch.plan.envs
    }

    /// The shape of a row of observations and of actions.
    pub fn layout(&self) -> ObservationLayout {
        self.batch.plan.layout()
    }

    /// The form that steps each group; never `Auto`.
    pub fn forms(&self) -> Vec<KernelForm> {
        self.batch.forms()
    }

    /// The device memory in use, without the buffers that callers lend to [`Environments::step`].
    pub fn device_bytes(&self) -> u64 {
        self.batch.device_bytes() + self.host.as_ref().map_or(0, HostBuffers::device_bytes)
    }

    /// Changes the task from the next step on. The terrain must stay the same.
    pub fn set_settings(&mut self, settings: &TaskSettings) -> Result<(), EngineError> {
        settings.check()?;
        if settings.terrain != self.settings.terrain {
            return Err(EngineError::BadInput("a batch keeps its terrain; make a new one for another".into()));
        }
        for (buffer, bytes) in self.uniforms.iter().zip(settings.uniforms()) {
            self.batch.gpu.queue.write_buffer(buffer, 0, &bytes);
        }
        self.settings = settings.clone();
        Ok(())
    }

    /// Replaces the designs in some slots. Nothing changes if one is refused.
    ///
    /// An episode on such a slot changes body at once, so replace only those outside [`Environments::slots_in_use`].
    pub fn set_designs(&mut self, designs: &[(usize, &Robot)]) -> Result<(), EngineError> {
        self.batch.set_designs(designs)
    }

    /// Sets, for each environment, the slot that its later episodes take.
    pub fn queue_slots(&mut self, slots: &[u32]) -> Result<(), EngineError> {
        self.batch.check_slots(slots)?;
        self.batch.write_field::<Orders>(offset_of!(Orders, slot), slots);
        Ok(())
    }

    /// Waits for the queued steps, and returns the slot of each environment's episode.
    pub fn slots_in_use(&self) -> Result<Vec<u32>, EngineError> {
        self.batch.read_rows(EpisodeState::ROW + offset_of!(EpisodeState, slot) / 4, 1)
    }

    /// Sets each group's curriculum level, from 0 to 1. It scales noise, disturbances and all rewards but tracking.
    pub fn set_levels(&mut self, levels: &[f32]) -> Result<(), EngineError> {
        check_count("levels, one for each group,", levels.len(), self.batch.plan.groups.len())?;
        if let Some(level) = levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
            return Err(EngineError::BadInput(format!("a curriculum level must be between 0 and 1, not {level}")));
        }
        let by_env: Vec<_> = self.batch.plan.each_env().map(|(_, group, _)| levels[group]).collect();
        self.batch.write_field::<Orders>(offset_of!(Orders, level), &by_env);
        Ok(())
    }

    /// Fixes each environment's forward, sideways and turning command, from the next observation on. After `None`
    /// they are drawn at random again, each when its next draw is due.
    pub fn set_commands(&mut self, commands: Option<&[[f32; 3]]>) -> Result<(), EngineError> {
        if let Some(commands) = commands {
            check_count("commands", commands.len(), self.envs())?;
            if !commands.as_flattened().iter().all(|value| value.is_finite()) {
                return Err(EngineError::BadInput("commands must be finite".into()));
            }
            self.batch.write_field::<Orders>(offset_of!(Orders, command), commands);
        }
        self.batch
            .write_field::<Orders>(offset_of!(Orders, steered), &vec![u32::from(commands.is_some()); self.envs()]);
        Ok(())
    }

    /// Gives each environment a seed and clears the statistics. The next step begins every episode, on its queued slot.
    ///
    /// Commands, noise and pushes depend only on the seed, the episode's number and the step, so environments with
    /// equal seeds are paired whatever their designs.
    pub fn reset(&mut self, seeds: &[u64]) -> Result<(), EngineError> {
        check_count("seeds", seeds.len(), self.envs())?;
        let mut orders = self.batch.read::<Orders>()?;
        for (orders, &seed) in orders.iter_mut().zip(seeds) {
            *orders = Orders { seed_low: seed as u32, seed_high: (seed >> 32) as u32, head_start: 0, ..*orders };
        }
        self.batch.write(&orders);
        self.batch.write(
            &orders
                .iter()
                .map(|&Orders { slot, .. }| EpisodeState { slot, ..EpisodeState::zeroed() })
                .collect::<Vec<_>>(),
        );
        self.batch.clear_rows(self.meter_rows())?;
        if self.batch.plan.is_uneven() {
            self.batch.clear_rows(self.ground_sum_rows())?;
        }
        self.batch.clear::<Statistics>()
    }

    /// Shortens the first episodes after a [`Environments::reset`], so that each group's time limits are spread evenly.
    pub fn stagger(&mut self) {
        let steps = self.settings.episode_steps as usize;
        let head_starts: Vec<_> = (self.batch.plan.each_env())
            .map(|(env, _, group)| ((env - group.envs.start) * steps / group.envs.len()) as u32)
            .collect();
        self.batch.write_field::<Orders>(offset_of!(Orders, head_start), &head_starts);
    }

    /// Queues one control step of 20 ms, and does not wait for it.
    ///
    /// `actions` are `[envs, max_joints]` and are clamped to ±10, `observations` are `[envs, width]`, and `outcomes`
    /// are `[envs]` of [`Outcome`]. All are bound for reading and writing. The observations' buffer needs `COPY_DST`.
    pub fn step(
        &mut self,
        actions: wgpu::BufferBinding,
        observations: wgpu::BufferBinding,
        outcomes: wgpu::BufferBinding,
    ) -> Result<(), EngineError> {
        let mut encoder = self.batch.encoder();
        // The kernel writes every value but the padding and the rows of idle environments.
        if self.batch.plan.is_padded() || self.settings.single_episode {
            let bytes = 4 * self.envs() * self.layout().width();
            encoder.clear_buffer(observations.buffer, observations.offset, Some(bytes as u64));
        }
        self.batch.dispatch(&mut encoder, &[actions, observations, outcomes], 1)?;
        self.batch.submit(encoder)
    }

    /// Waits for the queued steps, and returns each environment's sums since the last call or reset.
    pub fn take_statistics(&mut self) -> Result<Vec<Statistics>, EngineError> {
        let statistics = self.batch.read()?;
        self.batch.clear::<Statistics>()?;
        Ok(statistics)
    }

    /// The same for what each motor was asked for, as `[envs, max_joints]`. These take memory and time, so only a batch
    /// that was made with `single_episode` keeps them; any other returns none.
    pub fn take_joint_meters(&mut self) -> Result<Vec<JointMeter>, EngineError> {
        let rows = self.meter_rows();
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let meters = self.batch.read_rows(rows.start, self.layout().max_joints)?;
        self.batch.clear_rows(rows)?;
        Ok(meters)
    }

    /// The meters end the state, if it has them.
    fn meter_rows(&self) -> Range<usize> {
        let plan = &self.batch.plan;
        plan.state_rows.min(plan.rows.joint_meters as usize)..plan.state_rows
    }

    /// Waits for the queued steps, and returns where each robot is and how it moves.
    pub fn poses(&self) -> Result<Vec<State>, EngineError> {
        self.batch.states()
    }

    /// Adds to the velocity of one environment's trunk. It waits for the queued steps.
    pub fn push(&mut self, env: usize, velocity_w_mps: [f32; 3]) -> Result<(), EngineError> {
        let mut bases = self.batch.read::<Base>()?;
        let base = bases.get_mut(env).ok_or_else(|| EngineError::BadInput(format!("there is no environment {env}")))?;
        base.velocity_w_mps = (Vec3::from(base.velocity_w_mps) + Vec3::from(velocity_w_mps)).into();
        self.batch.write(&bases);
        Ok(())
    }
}
