//! Lends burn's buffers to the engine, and reads them back through it, so that both report faults the same way.
//!
//! Each of our kernels adds one to a counter on the device, and each read compares that with the launches that were
//! asked for. cubecl queues each thread's work apart, so each thread has its own counter.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use bodyshop_engine::{EngineError, Gpu};
use burn::tensor::Device;
use burn_cubecl::CubeDevice;
use burn_wgpu::{AutoCompiler, CubeTensor, WgpuSetup};
use cubecl::server::{Handle, ServerError};
use cubecl::wgpu::WgpuServer;

use super::packed;
use crate::LearnError;
use crate::backend::Matrix;

/// The engine's device behind each of burn's.
static LINKED: LazyLock<RwLock<HashMap<CubeDevice, Arc<Gpu>>>> = LazyLock::new(Default::default);

thread_local! {
    /// For each device, this thread's counter and the number of its launches.
    static LAUNCHES: RefCell<HashMap<CubeDevice, (Handle, u32)>> = RefCell::default();
}

/// Makes a burn device that runs on the engine's.
pub fn share(gpu: &Gpu) -> Result<Device, LearnError> {
    let Gpu { instance, adapter, device, queue, info, .. } = gpu.clone();
    let setup = WgpuSetup { instance, adapter, device, queue, backend: info.backend };
    let device = Device::wgpu_options().setup(setup).init().map_err(LearnError::device)?;
    // cubecl has just installed handlers that panic.
    gpu.record_faults();
    let key = packed(&Matrix::empty([1, 1], &device)).device;
    LINKED.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::new(gpu.clone()));
    Ok(device)
}

/// The engine's side of a tensor's device, if [`share`] made that.
pub fn gpu_of(like: &CubeTensor) -> Option<Arc<Gpu>> {
    LINKED.read().unwrap_or_else(PoisonError::into_inner).get(&like.device).cloned()
}

/// The counter, after `more` launches are expected to add to it, and the total that it should reach.
fn launches(like: &CubeTensor, more: u32) -> (Handle, u32) {
    LAUNCHES.with_borrow_mut(|launches| {
        let entry = launches.entry(like.device.clone()).or_insert_with(|| (like.client.create_from_slice(&[0; 4]), 0));
        entry.1 = entry.1.wrapping_add(more);
        entry.clone()
    })
}

/// The counter that one launch must add one to.
pub fn count_launch(like: &CubeTensor) -> Handle {
    launches(like, 1).0
}

/// Submits burn's queued work, and lends the buffer ranges behind some handles. Their tensors must outlive `work`, or
/// burn could hand the ranges to another operation.
pub fn lend<const N: usize, T>(
    like: &CubeTensor,
    handles: [&Handle; N],
    work: impl FnOnce(&Gpu, [wgpu::BufferBinding; N]) -> Result<T, EngineError>,
) -> Result<T, LearnError> {
    let gpu = gpu_of(like).ok_or_else(|| LearnError::device("a tensor is on a device that no `Compute` opened"))?;
    let client = &like.client;
    let borrowed = gpu.surviving(|| {
        client.check(handles)?;
        let guards = handles.map(|handle| client.get_resource::<WgpuServer<AutoCompiler>>(handle.clone()));
        client.flush()?;
        guards.into_iter().collect::<Result<Vec<_>, _>>()
    })?;
    let guards = borrowed.map_err(|problem| gpu.fail(fault_of(&problem)))?;
    let ranges = std::array::from_fn(|at| {
        let range = guards[at].resource();
        wgpu::BufferBinding { buffer: &range.buffer, offset: range.offset, size: wgpu::BufferSize::new(range.size) }
    });
    Ok(work(&gpu, ranges)?)
}

fn fault_of(problem: &ServerError) -> EngineError {
    let text = problem.to_string();
    // A tensor beyond the adapter's largest buffer has the same remedy.
    if text.contains("can't allocate") { EngineError::OutOfMemory } else { EngineError::Rejected(text) }
}

/// Waits for a packed tensor's `count` values, and fails if any launch before has not run.
pub fn read(tensor: &CubeTensor, count: usize) -> Result<Vec<f32>, LearnError> {
    let (counter, launched) = launches(tensor, 0);
    lend(tensor, [&tensor.handle, &counter], |gpu, [values, done]| {
        let mut words: Vec<u32> =
            gpu.read_ranges(&[(values.buffer, values.offset, count), (done.buffer, done.offset, 1)])?;
        match words.pop() {
            Some(done) if done == launched => Ok(bytemuck::cast_vec(words)),
            _ => Err(gpu.fail(EngineError::WorkLost)),
        }
    })
}
