//! The bare physics: set states and motor targets, step, and read the result.

mod cases;
mod self_check;
mod stands;
mod task_check;

use std::mem::offset_of;

use bodyshop_robots::Robot;
use bodyshop_shaders::Program;
use bodyshop_shaders::layout::{Base, GroundState, JointState, NONE, SUBSTEPS, SolverProgress};
use bytemuck::Zeroable;
use glam::{DVec3, Vec3};

pub use cases::{Answer, Case, Cases, MAX_CASE_STEPS, simulate};
pub use self_check::{SelfCheck, self_check, self_check_on_flat};
pub use stands::stands;

use crate::batch::{RobotBatch, check_count, storage_buffer, uniform_buffer};
use crate::{EngineError, Gpu, Group, KernelForm, State, Surface};

/// Every row of a contact point pushes.
const ALL_ROWS: u32 = 0b1111;

/// What the solver did for one environment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SolverReport {
    /// The ground's total force on the robot in the last step.
    pub ground_force_w_n: DVec3,
    /// Newton iterations since the state was set.
    pub iterations: u32,
    /// Steps since then that stopped at the cap on iterations.
    pub unconverged: u32,
}

/// Robots under PD control, with no task.
///
/// Each environment starts as [`State::standing_on`] its ground, with its stance as its targets.
#[derive(Debug)]
pub struct Physics {
    batch: RobotBatch,
    steps_asked: wgpu::Buffer,
    targets: wgpu::Buffer,
    /// On flat ground, horizontal position moves no force, so its large part stays here in `f64`.
    origins_w_m: Vec<DVec3>,
}

impl Physics {
    /// Compiles the kernels and allocates the groups' environments, on flat ground.
    pub fn new(gpu: &Gpu, groups: &[Group], form: KernelForm) -> Result<Self, EngineError> {
        Self::on(gpu, groups, &vec![Surface::Flat; groups.len()], form)
    }

    /// The same with a surface for each group.
    pub fn on(gpu: &Gpu, groups: &[Group], surfaces: &[Surface], form: KernelForm) -> Result<Self, EngineError> {
        check_count("surfaces, one for each group,", surfaces.len(), groups.len())?;
        let uneven = if surfaces.iter().all(|surface| *surface == Surface::Flat) { &[] } else { surfaces };
        let steps_asked = uniform_buffer(gpu, 1);
        let batch =
            RobotBatch::new(gpu, groups, Program::Physics, false, uneven, form, std::slice::from_ref(&steps_asked))?;
        if batch.plan.is_uneven() {
            let on_own = |(_, group, _)| GroundState { plan: group as u32, ..GroundState::zeroed() };
            batch.write_rows(batch.plan.rows.ground as usize, &batch.plan.each_env().map(on_own).collect::<Vec<_>>());
        }
        let max_joints = batch.plan.layout().max_joints;
        let targets = storage_buffer(gpu, "targets", batch.plan.envs * max_joints);
        let start = |slot| SolverProgress { slot, steps_left: NONE, ..SolverProgress::zeroed() };
        batch.write(&batch.plan.first_slots().into_iter().map(start).collect::<Vec<_>>());

        let mut physics = Self { batch, steps_asked, targets, origins_w_m: Vec::new() };
        let standing = |(group, surface): (&Group, &Surface)| {
            let ground = surface.ground();
            std::iter::repeat_n(State::standing_on(group.robot, &ground, ground.start_m), group.envs)
        };
        let states: Vec<_> = groups.iter().zip(surfaces).flat_map(standing).collect();
        physics.set_states(&states)?;
        physics.set_targets(&physics.target_rows(states.iter().map(|state| state.angles_rad.as_slice())))?;
        Ok(physics)
    }

    /// The number of environments.
    pub fn envs(&self) -> usize {
        self.batch.plan.envs
    }

    /// The length of a row of targets.
    pub fn max_joints(&self) -> usize {
        self.batch.plan.layout().max_joints
    }

    /// The form that steps each group; never `Auto`.
    pub fn forms(&self) -> Vec<KernelForm> {
        self.batch.forms()
    }

    /// The device memory in use.
    pub fn device_bytes(&self) -> u64 {
        self.batch.device_bytes() + self.targets.size()
    }

    /// Replaces the designs in some slots, from the next step on. Nothing changes if one is refused.
    pub fn set_designs(&mut self, designs: &[(usize, &Robot)]) -> Result<(), EngineError> {
        self.batch.set_designs(designs)
    }

    /// Sets every environment's state. The solver forgets the steps before.
    pub fn set_states(&mut self, states: &[State]) -> Result<(), EngineError> {
        check_count("states", states.len(), self.envs())?;
        let (rows, max_joints) = (self.batch.plan.rows, self.max_joints());
        let mut joints = vec![JointState::zeroed(); states.len() * max_joints];
        for (env, _, group) in self.batch.plan.each_env() {
            let State { angles_rad, velocities_radps, .. } = &states[env];
            check_count("joint angles", angles_rad.len(), group.structure.joints())?;
            check_count("joint velocities", velocities_radps.len(), group.structure.joints())?;
            for (joint, (&angle, &velocity)) in angles_rad.iter().zip(velocities_radps).enumerate() {
                let slip = if velocity == 0.0 { 0.0 } else { -velocity.signum() as f32 };
                joints[env * max_joints + joint] =
                    JointState { angle_rad: angle as f32, velocity_radps: velocity as f32, slip };
            }
        }
        let origin_w_m =
            |state: &State| if self.batch.plan.is_uneven() { DVec3::ZERO } else { state.position_w_m.with_z(0.0) };
        let base = |state: &State| Base {
            position_w_m: (state.position_w_m - origin_w_m(state)).as_vec3().to_array(),
            world_from_base: state.world_from_base.normalize().as_quat().to_array(),
            velocity_w_mps: state.velocity_w_mps.as_vec3().to_array(),
            spin_b_radps: state.spin_b_radps.as_vec3().to_array(),
        };
        self.origins_w_m = states.iter().map(origin_w_m).collect();
        self.batch.write(&states.iter().map(base).collect::<Vec<_>>());
        self.batch.write_rows(rows.joints as usize, &joints);
        let contacts = (rows.joint_memories - rows.contacts) as usize;
        self.batch.write_rows(rows.contacts as usize, &vec![ALL_ROWS; states.len() * contacts]);
        for count in [offset_of!(SolverProgress, iterations), offset_of!(SolverProgress, unconverged)] {
            self.batch.write_field::<SolverProgress>(count, &vec![0u32; states.len()]);
        }
        Ok(())
    }

    /// Pads each environment's angles to a row of targets.
    pub fn target_rows<'a>(&self, angles_rad: impl IntoIterator<Item = &'a [f64]>) -> Vec<f32> {
        let row =
            |angles: &'a [f64]| angles.iter().map(|&a| a as f32).chain(std::iter::repeat(0.0)).take(self.max_joints());
        angles_rad.into_iter().flat_map(row).collect()
    }

    /// Sets the motors' targets, as `[envs, max_joints]`.
    pub fn set_targets(&mut self, targets_rad: &[f32]) -> Result<(), EngineError> {
        check_count("targets", targets_rad.len(), self.envs() * self.max_joints())?;
        self.batch.gpu.queue.write_buffer(&self.targets, 0, bytemuck::cast_slice(targets_rad));
        Ok(())
    }

    /// Stops the marked environments' trunks from changing their angular velocity. They may still move.
    pub fn hold_trunks(&mut self, held: &[bool]) -> Result<(), EngineError> {
        check_count("flags", held.len(), self.envs())?;
        let flags: Vec<u32> = held.iter().map(|&held| held.into()).collect();
        self.batch.write_field::<SolverProgress>(offset_of!(SolverProgress, trunk_held), &flags);
        Ok(())
    }

    /// Queues physics steps of 5 ms under the targets last set. It waits only if there are a thousand or more.
    pub fn step(&mut self, steps: u32) -> Result<(), EngineError> {
        let targets = self.targets.clone();
        self.step_with(targets.as_entire_buffer_binding(), steps)
    }

    /// Like [`Physics::step`], under `[envs, max_joints]` targets that are already on the device.
    pub fn step_with(&mut self, targets_rad: wgpu::BufferBinding, steps: u32) -> Result<(), EngineError> {
        for (steps_each, dispatches) in [(SUBSTEPS, steps / SUBSTEPS), (steps % SUBSTEPS, 1)] {
            if steps_each * dispatches > 0 {
                self.batch.gpu.queue.write_buffer(&self.steps_asked, 0, bytemuck::bytes_of(&steps_each));
                let mut encoder = self.batch.encoder();
                self.batch.dispatch(&mut encoder, std::slice::from_ref(&targets_rad), dispatches)?;
                self.batch.submit(encoder)?;
            }
        }
        Ok(())
    }

    /// Like [`Physics::step`], with a number of steps for each environment.
    pub fn step_each(&mut self, steps: &[u32]) -> Result<(), EngineError> {
        check_count("step counts", steps.len(), self.envs())?;
        let field = offset_of!(SolverProgress, steps_left);
        self.batch.write_field::<SolverProgress>(field, steps);
        self.step(steps.iter().copied().fold(0, u32::max))?;
        self.batch.write_field::<SolverProgress>(field, &vec![NONE; steps.len()]);
        Ok(())
    }

    /// Waits for the queued steps, and reads every environment's state.
    pub fn states(&self) -> Result<Vec<State>, EngineError> {
        let mut states = self.batch.states()?;
        for (state, origin_w_m) in states.iter_mut().zip(&self.origins_w_m) {
            state.position_w_m += origin_w_m;
        }
        Ok(states)
    }

    /// Waits for the queued steps, and reads what the solver did in every environment.
    pub fn reports(&self) -> Result<Vec<SolverReport>, EngineError> {
        let report = |SolverProgress { ground_force_w_n, iterations, unconverged, .. }| SolverReport {
            ground_force_w_n: Vec3::from(ground_force_w_n).as_dvec3(),
            iterations,
            unconverged,
        };
        Ok(self.batch.read::<SolverProgress>()?.into_iter().map(report).collect())
    }
}
