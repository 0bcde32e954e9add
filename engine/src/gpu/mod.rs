//! Finds, opens and reads from the device that the kernels run on.
//!
//! wgpu reports most faults later than the call that caused them. A [`Gpu`] keeps the first one, and every wait or
//! read from then on returns it, so no result that follows a fault is ever handed out.

mod adapters;
mod allocation;
mod cache;
mod drivers;
mod readback;

use std::sync::{Arc, OnceLock};

pub use adapters::{adapters, describe};
pub use allocation::allocated;
pub use drivers::missing_driver_remedy;

use crate::EngineError;
use cache::DiskCache;

/// An open device. Clones share it.
#[derive(Debug, Clone)]
pub struct Gpu {
    /// The process's one wgpu instance.
    pub instance: wgpu::Instance,
    /// The adapter that the device was opened on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// The adapter's name, driver, back end and PCI address.
    pub info: wgpu::AdapterInfo,
    faults: Arc<Faults>,
    cache: Option<DiskCache>,
    pub(crate) kernels: crate::batch::KernelCache,
}

impl Gpu {
    /// Opens an adapter with all of its limits and features.
    ///
    /// `wanted` is an index into [`adapters`], a part of a name, a PCI address or an NVIDIA UUID.
    /// `None` takes the first of those [`allocated`].
    pub fn open(wanted: Option<&str>) -> Result<Self, EngineError> {
        let adapter = adapters::choose(wanted)?;
        // burn can be handed this device. It picks kernels by what the adapter offers, so the device must have it all.
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features().difference(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            // SAFETY: this only permits the experimental features, and no kernel of ours uses one.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        Self::request(adapter, &descriptor)
    }

    /// Opens an adapter with WebGPU's default limits and no optional feature, as the weakest device would offer.
    pub fn open_with_default_limits(wanted: Option<&str>) -> Result<Self, EngineError> {
        Self::request(adapters::choose(wanted)?, &wgpu::DeviceDescriptor::default())
    }

    fn request(adapter: wgpu::Adapter, descriptor: &wgpu::DeviceDescriptor) -> Result<Self, EngineError> {
        let info = adapter.get_info();
        let (device, queue) = pollster::block_on(adapter.request_device(descriptor))
            .map_err(|error| EngineError::OpenFailed { adapter: info.name.clone(), reason: error.to_string() })?;
        let faults = record_faults(&device);
        let cache = DiskCache::load(&device, &info);
        Ok(Self {
            instance: drivers::instance().clone(),
            adapter,
            device,
            queue,
            info,
            faults,
            cache,
            kernels: Default::default(),
        })
    }

    /// Whether the kernels run on the CPU, through a driver such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the first fault that the device has reported, without waiting for queued work.
    pub fn check(&self) -> Result<(), EngineError> {
        // A loss is reported after the errors that it causes.
        self.faults.loss.get().or(self.faults.first_error.get()).cloned().map_or(Ok(()), Err)
    }

    /// The cache to create pipelines with, on the back ends that have one.
    pub fn pipeline_cache(&self) -> Option<&wgpu::PipelineCache> {
        self.cache.as_ref().map(|cache| &cache.pipelines)
    }

    /// Stores the pipelines compiled so far for the next start. If that fails, the next start compiles them again.
    pub fn save_pipeline_cache(&self) {
        if let Some(cache) = &self.cache {
            cache.save().ok();
        }
    }
}

#[derive(Debug, Default)]
struct Faults {
    loss: OnceLock<EngineError>,
    first_error: OnceLock<EngineError>,
}

/// Replaces wgpu's handlers, which panic.
fn record_faults(device: &wgpu::Device) -> Arc<Faults> {
    let faults = Arc::new(Faults::default());
    let on_error = Arc::clone(&faults);
    device.on_uncaptured_error(Arc::new(move |error| {
        on_error.first_error.get_or_init(|| match error {
            wgpu::Error::OutOfMemory { .. } => EngineError::OutOfMemory,
            other => EngineError::Rejected(other.to_string()),
        });
    }));
    let on_loss = Arc::clone(&faults);
    device.set_device_lost_callback(move |reason, message| {
        on_loss.loss.get_or_init(|| EngineError::DeviceLost(format!("{reason:?} {message}").trim().to_owned()));
    });
    faults
}
