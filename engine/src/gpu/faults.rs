//! Keeps the first fault of a device, and counts the work that it has really done.
//!
//! Metal drops a command buffer that fails and reports nothing, so every workgroup adds to a counter on the device,
//! and every wait compares that with the workgroups that were submitted.

use std::panic::{AssertUnwindSafe, PanicHookInfo, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Gpu;
use crate::EngineError;

#[derive(Debug, Default)]
pub(super) struct Faults(Mutex<Option<EngineError>>);

impl Faults {
    pub fn of(device: &wgpu::Device) -> Arc<Self> {
        let faults = Arc::<Self>::default();
        faults.listen_to(device);
        faults
    }

    fn kept(&self) -> MutexGuard<'_, Option<EngineError>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps and returns the first fault, which caused any others. A loss alone is reported after the errors that it causes.
    fn keep(&self, fault: EngineError) -> EngineError {
        let mut kept = self.kept();
        kept.take_if(|kept| matches!((kept, &fault), (EngineError::Rejected(_), EngineError::DeviceLost(_))));
        kept.get_or_insert(fault).clone()
    }

    /// Replaces the device's handlers, which panic.
    fn listen_to(self: &Arc<Self>, device: &wgpu::Device) {
        let faults = Arc::clone(self);
        device.on_uncaptured_error(Arc::new(move |error| {
            faults.keep(match error {
                wgpu::Error::OutOfMemory { .. } => EngineError::OutOfMemory,
                other => EngineError::Rejected(other.to_string()),
            });
        }));
        let faults = Arc::clone(self);
        device.set_device_lost_callback(move |reason, message| {
            faults.keep(match message.to_lowercase() {
                // wgpu gives a device up when one of its own allocations fails.
                message if message.contains("memory") => EngineError::OutOfMemory,
                message if message.is_empty() => EngineError::DeviceLost(format!("{reason:?}").to_lowercase()),
                _ => EngineError::DeviceLost(message),
            });
        });
    }
}

/// The workgroups that a device was given, and those that it ran. Both wrap around.
#[derive(Debug)]
pub(crate) struct WorkCount {
    submitted: Mutex<u32>,
    pub(super) done: wgpu::Buffer,
    pub layout: wgpu::BindGroupLayout,
    pub bound: wgpu::BindGroup,
}

impl WorkCount {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let done = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("workgroups done"),
            size: 4,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        let layout = super::bind_group_layout(device, &[wgpu::BufferBindingType::Storage { read_only: false }]);
        let bound = super::bind_group(device, &layout, [done.as_entire_buffer_binding()]);
        Self { submitted: Mutex::new(0), done, layout, bound }
    }
}

/// Commands that have not been submitted yet.
#[derive(Debug)]
pub(crate) struct Commands {
    pub encoder: wgpu::CommandEncoder,
    /// The workgroups that they dispatch.
    pub workgroups: u32,
}

impl std::ops::Deref for Commands {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        &self.encoder
    }
}

impl std::ops::DerefMut for Commands {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.encoder
    }
}

impl Gpu {
    /// Returns the first fault that the device has reported, without waiting for queued work.
    pub fn check(&self) -> Result<(), EngineError> {
        self.faults.kept().clone().map_or(Ok(()), Err)
    }

    /// Keeps a fault that another user of the device has found. Returns the first one, which caused any others.
    pub fn fail(&self, fault: EngineError) -> EngineError {
        self.faults.keep(fault)
    }

    /// Takes the device's handlers back from a library that has installed its own.
    pub fn record_faults(&self) {
        self.faults.listen_to(&self.device);
    }

    /// Runs a call that may wait for the device. wgpu panics if the driver fails during a wait.
    pub fn surviving<T>(&self, call: impl FnOnce() -> T) -> Result<T, EngineError> {
        let outcome = catch_unwind(AssertUnwindSafe(call));
        self.check()?;
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }

    pub(crate) fn commands(&self) -> Commands {
        Commands { encoder: self.device.create_command_encoder(&Default::default()), workgroups: 0 }
    }

    /// Queues commands, and returns the number of workgroups that will have run once they are done.
    pub(crate) fn submit(&self, commands: Commands) -> Result<u32, EngineError> {
        let finished = commands.encoder.finish();
        // Held while submitting, so that the count follows the queue's order.
        let mut submitted = self.work.submitted.lock().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit([finished]);
        *submitted = submitted.wrapping_add(commands.workgroups);
        self.check().map(|()| *submitted)
    }
}

/// Whether a panic is wgpu's report of a failed wait. It comes back as an [`EngineError`] too, so a program's panic hook
/// need not print it.
pub fn is_failed_wait(panic: &PanicHookInfo) -> bool {
    panic.payload_as_str().is_some_and(|message| message.contains("Device::poll"))
}
