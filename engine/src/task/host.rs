//! Steps the task for a learner whose tensors are on the host.

use super::{Environments, Outcome};
use crate::EngineError;
use crate::batch::{check_count, storage_buffer};

#[derive(Debug)]
pub(super) struct HostBuffers {
    actions: wgpu::Buffer,
    observations: wgpu::Buffer,
    outcomes: wgpu::Buffer,
    /// The observations, then the outcomes.
    staging: wgpu::Buffer,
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
        let (envs, layout, gpu) = (self.envs(), self.layout(), &self.batch.gpu);
        check_count("actions", actions.len(), envs * layout.max_joints)?;
        check_count("observation values", observations.len(), envs * layout.width())?;
        check_count("outcomes", outcomes.len(), envs)?;
        let buffers = self.host.get_or_insert_with(|| HostBuffers {
            actions: storage_buffer(gpu, "actions", actions.len()),
            observations: storage_buffer(gpu, "observations", observations.len()),
            outcomes: storage_buffer(gpu, "outcomes", 2 * envs),
            staging: gpu.staging_buffer((size_of_val(observations) + size_of_val(outcomes)) as u64),
        });
        gpu.queue.write_buffer(&buffers.actions, 0, bytemuck::cast_slice(actions));
        let mut encoder = self.batch.encoder();
        // The padding of this buffer is never written, so only the rows of idle environments need clearing.
        if self.settings.single_episode {
            encoder.clear_buffer(&buffers.observations, 0, None);
        }
        let rows = [&buffers.actions, &buffers.observations, &buffers.outcomes];
        self.batch.dispatch(&mut encoder, &rows.map(wgpu::Buffer::as_entire_buffer_binding), 1)?;
        let outcomes_at = buffers.observations.size();
        encoder.copy_buffer_to_buffer(&buffers.observations, 0, &buffers.staging, 0, outcomes_at);
        encoder.copy_buffer_to_buffer(&buffers.outcomes, 0, &buffers.staging, outcomes_at, buffers.outcomes.size());
        gpu.read_after(encoder, &buffers.staging, |bytes| {
            let (observed, happened) = bytes.split_at(outcomes_at as usize);
            bytemuck::cast_slice_mut(observations).copy_from_slice(observed);
            bytemuck::cast_slice_mut(outcomes).copy_from_slice(happened);
        })
    }
}
