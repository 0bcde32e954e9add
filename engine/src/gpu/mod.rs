//! Finds, opens and reads from the device that the kernels run on.
//!
//! wgpu reports most faults later than the call that caused them. A [`Gpu`] keeps the first one, and every wait or
//! read from then on returns it, so no result that follows a fault is ever handed out.

mod adapters;
mod allocation;
mod cache;
mod drivers;
mod faults;
mod readback;

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::NonNull;
use std::sync::Arc;

pub use adapters::{adapters, describe};
pub use allocation::allocated;
pub use drivers::missing_driver_remedy;
pub(crate) use faults::Commands;
pub use faults::is_failed_wait;
use wgpu::{DeviceType, Features};

use crate::EngineError;
use cache::DiskCache;
use faults::{Faults, WorkCount};

/// What is asked for where the adapter has it; some drivers refuse other features that they offer. burn can be handed
/// the device, and its kernels use subgroups, 64-bit integers and float atomics whenever the adapter has them.
const USED_FEATURES: Features = Features::PIPELINE_CACHE
    .union(Features::SUBGROUP)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_FLOAT32_ATOMIC);

/// How much work a processor takes at once, which sets the default sizes of jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    /// The host's cores.
    Cpu,
    /// A GPU that shares the host's memory, and usually drives its display.
    Integrated,
    /// A card.
    Discrete,
}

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
    pub(crate) work: Arc<WorkCount>,
    pub(crate) kernels: crate::batch::KernelCache,
}

impl Gpu {
    /// Opens an adapter with all of its limits.
    ///
    /// `wanted` is an index into [`adapters`], a part of a name, a PCI address or an NVIDIA UUID.
    /// `None` takes the first of those [`allocated`].
    pub fn open(wanted: Option<&str>) -> Result<Self, EngineError> {
        let adapter = adapters::choose(wanted)?;
        let (features, limits) = (adapter.features() & USED_FEATURES, adapter.limits());
        Self::request(adapter, features, limits)
    }

    /// Opens an adapter with WebGPU's default limits and no optional feature, as the weakest device would offer.
    pub fn open_with_default_limits(wanted: Option<&str>) -> Result<Self, EngineError> {
        Self::request(adapters::choose(wanted)?, Features::empty(), wgpu::Limits::default())
    }

    /// Opens another device on this one's adapter, with more features or other limits. It shares nothing with this one.
    pub fn sibling(&self, more_features: Features, limits: wgpu::Limits) -> Result<Self, EngineError> {
        Self::request(self.adapter.clone(), self.device.features() | more_features, limits)
    }

    /// Frees all that this device and its clones hold, and opens a like one. A device that has run out of memory keeps
    /// that fault, so this is the way to try a smaller job.
    pub fn replaced(&self) -> Result<Self, EngineError> {
        self.device.destroy();
        // Its buffers go once its queue is empty. The wait reports the old fault again.
        self.surviving(|| self.device.poll(wgpu::PollType::wait_indefinitely())).ok();
        self.sibling(Features::empty(), self.device.limits())
    }

    fn request(adapter: wgpu::Adapter, features: Features, limits: wgpu::Limits) -> Result<Self, EngineError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            // SAFETY: this only permits experimental features; a caller that asks for one answers for its use.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let info = adapter.get_info();
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| EngineError::OpenFailed { adapter: info.name.clone(), reason: error.to_string() })?;
        let faults = Faults::of(&device);
        let (cache, work) = (DiskCache::load(&device, &info), Arc::new(WorkCount::new(&device)));
        let (instance, kernels) = (drivers::instance().clone(), Default::default());
        let gpu = Self { instance, adapter, device, queue, info, faults, cache, work, kernels };
        gpu.check().map(|()| gpu)
    }

    /// The kind of processor that the kernels run on.
    pub fn tier(&self) -> Tier {
        match self.info.device_type {
            DeviceType::Cpu => Tier::Cpu,
            DeviceType::DiscreteGpu => Tier::Discrete,
            DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => Tier::Integrated,
        }
    }

    /// Whether the kernels run on the CPU, through a driver such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.tier() == Tier::Cpu
    }

    /// The most that a kernel can read or write through one binding.
    pub fn largest_buffer_bytes(&self) -> usize {
        let limits = self.device.limits();
        // Kernels index with 32 bits, and some drivers count bytes with them.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) as usize
    }

    /// Refuses a job whose memory the system would not grant; all but a card take the device's from the host too.
    ///
    /// Finding that out midway would end the process: Rust aborts, and lavapipe hands out memory that it did not get.
    pub fn check_room(&self, device_bytes: usize, host_bytes: usize) -> Result<(), EngineError> {
        let bytes = host_bytes.saturating_add(if self.tier() == Tier::Discrete { 0 } else { device_bytes });
        let refusal = EngineError::HostMemory { needed_mib: bytes >> 20 };
        let layout = Layout::array::<u8>(bytes.max(1)).map_err(|_| refusal.clone())?;
        // SAFETY: the size is not zero, and the block is returned untouched, with the layout that it was asked for with.
        unsafe {
            let block = NonNull::new(std::hint::black_box(System.alloc(layout))).ok_or(refusal)?;
            System.dealloc(block.as_ptr(), layout);
        }
        Ok(())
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

pub(crate) fn bind_group_layout(device: &wgpu::Device, types: &[wgpu::BufferBindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub(crate) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    buffers: impl IntoIterator<Item = wgpu::BufferBinding<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(buffer) };
    let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
