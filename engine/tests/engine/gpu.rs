//! Opening a device, reading from it, and its faults.

use bodyshop_engine::{EngineError, Gpu};
use wgpu::util::DeviceExt;

fn buffer(gpu: &Gpu, values: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(values);
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

#[test]
fn a_buffer_reads_back_whole_and_in_part() {
    let gpu = Gpu::open_with_default_limits(None).unwrap();
    assert_eq!(gpu.device.limits().max_storage_buffers_per_shader_stage, 8);
    let buffer = buffer(&gpu, &[3, 1, 4, 1, 5], wgpu::BufferUsages::COPY_SRC);
    assert_eq!(gpu.read::<u32>(&buffer).unwrap(), [3, 1, 4, 1, 5]);
    assert_eq!(gpu.read_range::<u32>(&buffer, 8, 2).unwrap(), [4, 1]);
    assert!(gpu.read_range::<u32>(&buffer, 0, 0).unwrap().is_empty());
}

#[test]
fn a_rejected_call_is_an_error_that_every_clone_keeps() {
    let gpu = Gpu::open(None).unwrap();
    let unreadable = buffer(&gpu, &[1], wgpu::BufferUsages::STORAGE);
    assert!(matches!(gpu.read::<u32>(&unreadable), Err(EngineError::Rejected(_))));
    assert!(matches!(gpu.clone().wait(), Err(EngineError::Rejected(_))));
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = Gpu::open(None).unwrap();
    let buffer = buffer(&gpu, &[1], wgpu::BufferUsages::COPY_SRC);
    gpu.device.destroy();
    let outcome = gpu.read::<u32>(&buffer);
    assert!(matches!(outcome, Err(EngineError::DeviceLost(_))), "{outcome:?}");
}

#[test]
fn a_device_that_ran_out_of_memory_gives_way_to_one_that_works() {
    let full = Gpu::open(None).unwrap();
    full.fail(EngineError::OutOfMemory);
    let fresh = full.replaced().unwrap();
    assert_eq!(fresh.read::<u32>(&buffer(&fresh, &[7], wgpu::BufferUsages::COPY_SRC)).unwrap(), [7]);
    assert!(matches!(full.wait(), Err(EngineError::OutOfMemory)));
}

#[test]
fn a_device_has_no_feature_that_goes_unused() {
    use wgpu::Features;
    let used = Features::PIPELINE_CACHE | Features::SUBGROUP | Features::SHADER_INT64 | Features::SHADER_FLOAT32_ATOMIC;
    assert_eq!(Gpu::open(None).unwrap().device.features().difference(used), Features::empty());
}

#[test]
fn an_unknown_adapter_is_bad_input_and_lists_the_known() {
    let error = Gpu::open(Some("no such card")).unwrap_err();
    assert!(error.is_bad_input());
    assert!(error.to_string().contains(&bodyshop_engine::gpu::adapters()[0].name));
}
