//! Steps the task for a learner whose tensors are on the host.

use super::{Environments, Outcome};
use crate::EngineError;
use crate::batch::{check_count, storage_buffer};

#[derive(Debug, Clone)]
pub(super) struct HostBuffers {
    actions: wgpu::Buffer,
    observations: wgpu::Buffer,
    outcomes: wgpu::Buffer,
}

impl HostBuffers {
    pub fn device_bytes(&self) -> u64 {
        self.actions.size() + self.observations.size() + self.outcomes.size()
    }
}

impl Environments {
    /// Like [`Environments::step`] for slices on the host. It waits for the result.
    pub fn step_host(
        &mut self,
        actions: &[f32],
        observations: &mut [f32],
        outcomes: &mut [Outcome],
    ) -> Result<(), EngineError> {
        let (envs, layout, gpu) = (self.envs(), self.layout(), self.batch.gpu.clone());
        check_count("actions", actions.len(), envs * layout.max_joints)?;
        check_count("observation values", observations.len(), envs * layout.width())?;
        check_count("outcomes", outcomes.len(), envs)?;
        let buffers = self.host.get_or_insert_with(|| HostBuffers {
            actions: storage_buffer(&gpu, "actions", actions.len()),
            observations: storage_buffer(&gpu, "observations", observations.len()),
            outcomes: storage_buffer(&gpu, "outcomes", 2 * envs),
        });
        let buffers = buffers.clone();
        gpu.queue.write_buffer(&buffers.actions, 0, bytemuck::cast_slice(actions));
        self.step(
            buffers.actions.as_entire_buffer_binding(),
            buffers.observations.as_entire_buffer_binding(),
            buffers.outcomes.as_entire_buffer_binding(),
        )?;
        observations.copy_from_slice(&gpu.read(&buffers.observations)?);
        outcomes.copy_from_slice(&gpu.read(&buffers.outcomes)?);
        Ok(())
    }
}
