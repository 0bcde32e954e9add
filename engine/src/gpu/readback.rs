//! Waits for the device and copies buffers to the host.

use std::sync::mpsc;
use std::time::Duration;

use bytemuck::Pod;

use super::{Commands, Gpu};
use crate::EngineError;

/// Long enough for a software driver, which compiles its kernels on the queue.
const PATIENCE: Duration = Duration::from_secs(600);

impl Gpu {
    /// Blocks until all submitted work is done, and returns any fault that it raised.
    pub fn wait(&self) -> Result<(), EngineError> {
        self.finish(self.commands(), None)
    }

    /// Copies a whole buffer, which needs `COPY_SRC`, to the host once all submitted work is done.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, EngineError> {
        self.read_range(buffer, 0, buffer.size() as usize / size_of::<T>())
    }

    /// Like [`Gpu::read`], for `count` values from `offset_bytes` on. Both ends must be multiples of four bytes.
    pub fn read_range<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        offset_bytes: u64,
        count: usize,
    ) -> Result<Vec<T>, EngineError> {
        self.read_ranges(&[(buffer, offset_bytes, count)])
    }

    /// Like [`Gpu::read_range`] for several ranges, one after another, with a single wait.
    pub fn read_ranges<T: Pod>(&self, ranges: &[(&wgpu::Buffer, u64, usize)]) -> Result<Vec<T>, EngineError> {
        let mut values = vec![T::zeroed(); ranges.iter().map(|(_, _, count)| count).sum()];
        if values.is_empty() {
            return self.wait().map(|()| values);
        }
        let (staging, mut commands, mut end) = (self.staging_buffer(size_of_val(&*values) as u64), self.commands(), 0);
        for &(buffer, offset_bytes, count) in ranges {
            let size = (count * size_of::<T>()) as u64;
            commands.copy_buffer_to_buffer(buffer, offset_bytes, &staging, end, size);
            end += size;
        }
        self.read_after(commands, &staging, |bytes| bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes))?;
        Ok(values)
    }

    /// A buffer that the device can copy into and [`Gpu::read_after`] can read.
    pub(crate) fn staging_buffer(&self, size: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Submits commands, waits for all submitted work, and lends the contents of a staging buffer.
    pub(crate) fn read_after(
        &self,
        commands: Commands,
        staging: &wgpu::Buffer,
        read: impl FnOnce(&[u8]),
    ) -> Result<(), EngineError> {
        self.finish(commands, Some(staging))?;
        read(&staging.get_mapped_range(..).map_err(|cause| self.lost(cause))?);
        staging.unmap();
        Ok(())
    }

    /// Submits commands, waits, and checks that no work is missing. It leaves `staging` mapped.
    fn finish(&self, mut commands: Commands, staging: Option<&wgpu::Buffer>) -> Result<(), EngineError> {
        let done = self.staging_buffer(4);
        commands.copy_buffer_to_buffer(&self.work.done, 0, &done, 0, 4);
        // A fault is returned after the wait, which may find its cause.
        let submitted = self.submit(commands).ok();
        let (sender, mapped) = mpsc::channel();
        for buffer in staging.into_iter().chain([&done]) {
            let sender = sender.clone();
            buffer.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        }
        let until_idle = wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
        if let Err(loss @ EngineError::DeviceLost(_)) = self.check() {
            return Err(loss);
        }
        self.surviving(|| self.device.poll(until_idle))?.map_err(|cause| self.lost(cause))?;
        for _ in 0..=usize::from(staging.is_some()) {
            // Another thread's poll may have taken the callback and not yet run it.
            mapped.recv_timeout(PATIENCE).map_err(|cause| self.lost(cause))?.map_err(|cause| self.lost(cause))?;
        }
        let done: u32 = bytemuck::pod_read_unaligned(&done.get_mapped_range(..).map_err(|cause| self.lost(cause))?);
        if Some(done) == submitted { Ok(()) } else { Err(self.fail(EngineError::WorkLost)) }
    }

    fn lost(&self, cause: impl ToString) -> EngineError {
        self.fail(EngineError::DeviceLost(cause.to_string()))
    }
}
