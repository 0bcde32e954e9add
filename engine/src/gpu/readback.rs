//! Waits for the device and copies buffers to the host.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use bytemuck::Pod;

use super::Gpu;
use crate::EngineError;

/// Long enough for a software driver, which compiles its kernels on the queue.
const PATIENCE: Duration = Duration::from_secs(600);

impl Gpu {
    /// Blocks until all submitted work is done, and returns any fault that it raised.
    pub fn wait(&self) -> Result<(), EngineError> {
        if let Some(loss) = self.faults.loss.get() {
            return Err(loss.clone());
        }
        let until_idle = wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
        // wgpu panics if the driver reports the loss of the device during the wait itself.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(until_idle)));
        self.check()?;
        match polled {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => Err(EngineError::DeviceLost(error.to_string())),
            Err(_) => Err(EngineError::DeviceLost("the driver failed during a wait".into())),
        }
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
        if count == 0 {
            return self.wait().map(|()| Vec::new());
        }
        let size = (count * size_of::<T>()) as u64;
        let staging = self.staging_buffer(size);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, offset_bytes, &staging, 0, size);
        self.queue.submit([encoder.finish()]);

        let mut values = vec![T::zeroed(); count];
        self.with_mapped(&staging, |bytes| bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes))?;
        Ok(values)
    }

    /// A buffer that the device can copy into and [`Gpu::with_mapped`] can read.
    pub(crate) fn staging_buffer(&self, size: u64) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Waits for all submitted work, and lends the contents of a staging buffer.
    pub(crate) fn with_mapped(&self, staging: &wgpu::Buffer, read: impl FnOnce(&[u8])) -> Result<(), EngineError> {
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        self.wait()?;
        // Another thread's poll may have taken the callback and not yet run it.
        mapped.recv_timeout(PATIENCE).map_err(lost)?.map_err(lost)?;
        read(&staging.get_mapped_range(..).map_err(lost)?);
        staging.unmap();
        Ok(())
    }
}

fn lost(cause: impl ToString) -> EngineError {
    EngineError::DeviceLost(cause.to_string())
}
