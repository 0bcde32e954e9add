//! Chooses a kernel for each group, and compiles each kernel once for the device.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use bodyshop_shaders::{Capacity, Kernel, Topology};
use rayon::prelude::*;
use wgpu::BufferBindingType::{Storage, Uniform};

use super::{BatchLayout, Group, KernelForm};
use crate::gpu::bind_group_layout;
use crate::model::Structure;
use crate::{EngineError, Gpu};

/// On a software adapter, `Auto` unrolls a topology with this many environments: one workgroup repays the compilation.
const MIN_UNROLLED_ENVS_SOFTWARE: usize = 16;
/// On a GPU, it unrolls a batch's only topology from this many environments.
const MIN_UNROLLED_ENVS_ALONE: usize = 256;
/// Dispatches run one after another, so among other topologies one must fill a GPU to be worth its own.
const MIN_UNROLLED_ENVS_MIXED: usize = 16_384;

/// Compilation time grows faster than the number of bodies.
const MAX_AUTO_UNROLLED_BODIES: usize = 64;

/// What each form costs on one kind of adapter, in seconds.
struct FormCosts {
    table_compile_s: f64,
    /// For each body to the power 1.5.
    unrolled_compile_s: f64,
    /// What the table adds to a control step of one body.
    table_extra_step_s: f64,
    /// Fewer environments take as long as these.
    busy_envs: usize,
}

/// As measured on lavapipe with two cores, and as estimated from a prototype on an H100.
const SOFTWARE_COSTS: FormCosts =
    FormCosts { table_compile_s: 3.7, unrolled_compile_s: 0.03, table_extra_step_s: 0.42e-6, busy_envs: 1 };
const GPU_COSTS: FormCosts =
    FormCosts { table_compile_s: 1.0, unrolled_compile_s: 0.09, table_extra_step_s: 2e-9, busy_envs: 8192 };
/// A later run finds most of that compiling cached, so the table must win the first run clearly.
const CLEAR_WIN: f64 = 0.7;

impl KernelForm {
    /// This form, for groups that take this many control steps and are then done with. `Auto` becomes the table if
    /// unrolling would take clearly longer than it saves. Nothing that is timed plays a part.
    pub fn for_steps(self, gpu: &Gpu, groups: &[Group], steps: u64) -> Result<Self, EngineError> {
        let mut envs: HashMap<Topology, usize> = HashMap::new();
        for group in groups {
            *envs.entry(Structure::of(group.robot)?.topology).or_default() += group.envs;
        }
        let costs = if gpu.is_software() { SOFTWARE_COSTS } else { GPU_COSTS };
        let (mut unrolling_s, mut extra_s, mut table_s) = (0.0, 0.0, costs.table_compile_s);
        for (topology, &own) in &envs {
            let bodies = topology.bodies.len();
            if Self::Auto.unrolls(topology, own, envs.len(), gpu.is_software()) {
                unrolling_s += costs.unrolled_compile_s * (bodies as f64).powf(1.5);
                extra_s += costs.table_extra_step_s * (bodies * own.max(costs.busy_envs)) as f64 * steps as f64;
            } else {
                // `Auto` compiles the table too.
                table_s = 0.0;
            }
        }
        Ok(if self == Self::Auto && table_s + extra_s < CLEAR_WIN * unrolling_s { Self::Table } else { self })
    }

    /// Whether a topology with this many environments gets a kernel of its own, in a batch of so many topologies.
    fn unrolls(self, topology: &Topology, envs: usize, topologies: usize, software: bool) -> bool {
        let least_envs = match topologies {
            _ if software => MIN_UNROLLED_ENVS_SOFTWARE,
            1 => MIN_UNROLLED_ENVS_ALONE,
            _ => MIN_UNROLLED_ENVS_MIXED,
        };
        match self {
            Self::Auto => envs >= least_envs && topology.bodies.len() <= MAX_AUTO_UNROLLED_BODIES,
            form => form == Self::Unrolled,
        }
    }
}

/// The pipelines that a device has compiled. Clones share them.
#[derive(Debug, Clone, Default)]
pub(crate) struct KernelCache(Arc<Mutex<HashMap<Kernel, wgpu::ComputePipeline>>>);

#[derive(Debug)]
pub(super) struct Pipelines {
    /// For the buffers that stay the same from step to step.
    pub fixed_layout: wgpu::BindGroupLayout,
    /// For the per-environment rows that a step is given.
    pub rows_layout: wgpu::BindGroupLayout,
    /// Each pipeline, with the groups that it steps.
    pub pipelines: Vec<(wgpu::ComputePipeline, Vec<usize>)>,
    unrolled: Vec<bool>,
}

impl Pipelines {
    pub fn compile(gpu: &Gpu, plan: &BatchLayout, form: KernelForm, uniforms: usize) -> Self {
        let mut fixed =
            vec![Uniform, Storage { read_only: true }, Storage { read_only: true }, Storage { read_only: false }];
        fixed.extend(vec![Uniform; uniforms]);
        let fixed_layout = bind_group_layout(&gpu.device, &fixed);
        // A caller's tensors may be ranges of one buffer, which cannot be bound both for reading and for writing.
        let rows_layout = bind_group_layout(&gpu.device, &vec![Storage { read_only: false }; plan.row_widths().len()]);
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&fixed_layout), Some(&rows_layout), Some(&gpu.work.layout)],
            ..Default::default()
        });

        let unrolled = choose_unrolled(plan, form, gpu.is_software());
        let wanted = kernels_for(plan, &unrolled, gpu.is_software());
        let known = || gpu.kernels.0.lock().unwrap_or_else(PoisonError::into_inner);
        let missing: Vec<_> = wanted.iter().map(|(kernel, _)| kernel).filter(|k| !known().contains_key(k)).collect();
        let compiled: Vec<_> = missing.into_par_iter().map(|k| (k.clone(), create_pipeline(gpu, k, &layout))).collect();
        if !compiled.is_empty() {
            gpu.save_pipeline_cache();
        }
        known().extend(compiled);
        let pipelines = wanted.into_iter().map(|(kernel, groups)| (known()[&kernel].clone(), groups)).collect();
        Self { fixed_layout, rows_layout, pipelines, unrolled }
    }

    pub fn forms(&self) -> Vec<KernelForm> {
        self.unrolled.iter().map(|&unrolled| if unrolled { KernelForm::Unrolled } else { KernelForm::Table }).collect()
    }
}

fn choose_unrolled(plan: &BatchLayout, form: KernelForm, software: bool) -> Vec<bool> {
    let mut envs: HashMap<&Topology, usize> = HashMap::new();
    for group in &plan.groups {
        *envs.entry(&group.structure.topology).or_default() += group.envs.len();
    }
    let unrolls = |topology: &Topology| form.unrolls(topology, envs[topology], envs.len(), software);
    plan.groups.iter().map(|group| unrolls(&group.structure.topology)).collect()
}

/// Each distinct kernel, with the groups that it steps.
fn kernels_for(plan: &BatchLayout, unrolled: &[bool], software: bool) -> Vec<(Kernel, Vec<usize>)> {
    let mut shared: Vec<(Option<&Topology>, Vec<usize>)> = Vec::new();
    for (index, group) in plan.groups.iter().enumerate().filter(|(_, group)| !group.envs.is_empty()) {
        let topology = unrolled[index].then_some(&group.structure.topology);
        match shared.iter_mut().find(|(other, _)| *other == topology) {
            Some((_, groups)) => groups.push(index),
            None => shared.push((topology, vec![index])),
        }
    }
    let kernel = |(topology, groups): (Option<&Topology>, Vec<usize>)| {
        let topologies: Vec<_> = groups.iter().map(|&group| &plan.groups[group].structure.topology).collect();
        let kernel = Kernel {
            program: plan.program,
            unrolled: topology.cloned(),
            capacity: Capacity::for_topologies(&topologies),
            lanes: plan.lanes as u32,
            preload: software && topology.is_some(),
            uneven: plan.is_uneven(),
        };
        (kernel, groups)
    };
    shared.into_iter().map(kernel).collect()
}

fn create_pipeline(gpu: &Gpu, kernel: &Kernel, layout: &wgpu::PipelineLayout) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(kernel.source().into()) };
    // SAFETY: every loop has a fixed bound, and every index comes from tables, slots and buffer sizes that the host
    // has checked. Only a cell of the ground's grid depends on a simulated value, and that is clamped.
    let module = unsafe { gpu.device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("bodyshop"),
        layout: Some(layout),
        module: &module,
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: gpu.pipeline_cache(),
    })
}
