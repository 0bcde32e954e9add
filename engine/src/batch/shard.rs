//! A run of environments that fits one state buffer, and the dispatches that step it.

use std::num::NonZeroU64;
use std::ops::Range;

use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{StateRows, Tile};

use super::kernels::Pipelines;
use super::layout::GroupLayout;
use super::{BatchLayout, storage_buffer, uniform_buffer};
use crate::Gpu;
use crate::gpu::{Commands, bind_group};

/// Words in a cache line.
const LINE_WORDS: usize = 16;

/// What every shard of a batch is built from.
pub(super) struct Shared<'a> {
    pub gpu: &'a Gpu,
    pub plan: &'a BatchLayout,
    pub kernels: &'a Pipelines,
    pub designs: &'a wgpu::Buffer,
    pub uniforms: &'a [wgpu::Buffer],
}

#[derive(Debug)]
pub(super) struct StateShard {
    pub envs: Range<usize>,
    /// Words between one row of `state` and the next.
    pub stride: usize,
    pub state: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
}

#[derive(Debug)]
struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bound: wgpu::BindGroup,
    workgroups: u32,
    table_bytes: u64,
}

impl StateShard {
    pub fn new(shared: &Shared, envs: Range<usize>) -> Self {
        let Shared { gpu, plan, .. } = *shared;
        // An odd number of lines, so that an environment's rows do not compete for one cache set.
        let stride = (envs.len().div_ceil(LINE_WORDS) | 1) * LINE_WORDS;
        let state = storage_buffer(gpu, "state", stride * plan.state_rows);
        let rows = uniform_buffer(gpu, StateRows::WORDS);
        gpu.queue.write_buffer(&rows, 0, bytemuck::bytes_of(&plan.rows));

        let mut shard = Self { envs, stride, state, dispatches: Vec::new() };
        let most_workgroups = gpu.device.limits().max_compute_workgroups_per_dimension as usize;
        for (pipeline, groups) in &shared.kernels.pipelines {
            let runs: Vec<_> = groups.iter().flat_map(|&group| shard.runs(&plan.groups[group], plan.lanes)).collect();
            for runs in runs.chunks(most_workgroups) {
                let words = shard.table(runs);
                let table = storage_buffer(gpu, "table", words.len());
                gpu.queue.write_buffer(&table, 0, bytemuck::cast_slice(&words));
                let buffers = [&rows, &table, shared.designs, &shard.state].into_iter().chain(shared.uniforms);
                let bound = bind_group(
                    &gpu.device,
                    &shared.kernels.fixed_layout,
                    buffers.map(|b| b.as_entire_buffer_binding()),
                );
                let (pipeline, workgroups) = (pipeline.clone(), runs.len() as u32);
                shard.dispatches.push(Dispatch { pipeline, bound, workgroups, table_bytes: table.size() });
            }
        }
        shard
    }

    /// The group's environments in this shard, a workgroup at a time.
    fn runs<'a>(&self, group: &'a GroupLayout, lanes: usize) -> Vec<(&'a GroupLayout, Range<usize>)> {
        let (first, end) = (group.envs.start.max(self.envs.start), group.envs.end.min(self.envs.end));
        (first..end).step_by(lanes).map(|start| (group, start..end.min(start + lanes))).collect()
    }

    /// A tile for each run, and then the topology of each group among them.
    fn table(&self, runs: &[(&GroupLayout, Range<usize>)]) -> Vec<u32> {
        let mut table = vec![0; runs.len() * Tile::WORDS];
        let mut tiles = Vec::new();
        for runs in runs.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let group = runs[0].0;
            let (structure, topology) = (&group.structure, &group.structure.topology);
            let mut append = |words: &[u32]| {
                table.extend_from_slice(words);
                (table.len() - words.len()) as u32
            };
            let tile = Tile {
                first_env: 0,
                envs: 0,
                stride: self.stride as u32,
                bodies_at: append(bytemuck::cast_slice(&topology.bodies)),
                shapes_at: append(bytemuck::cast_slice(&topology.shapes)),
                twins_at: append(&structure.twins),
                bodies: topology.bodies.len() as u32,
                shapes: topology.shapes.len() as u32,
                contacts: topology.contacts(),
                feet: topology.feet(),
                proxies: topology.proxies(),
                first_slot: group.slots.start as u32,
                designs_at: group.designs_at as u32,
                design_quads: structure.design_quads() as u32,
            };
            for (_, envs) in runs {
                tiles.push(Tile { first_env: (envs.start - self.envs.start) as u32, envs: envs.len() as u32, ..tile });
            }
        }
        table[..runs.len() * Tile::WORDS].copy_from_slice(bytemuck::cast_slice(&tiles));
        table
    }

    /// Binds this shard's part of each per-environment buffer.
    pub fn bind_rows(
        &self,
        gpu: &Gpu,
        plan: &BatchLayout,
        kernels: &Pipelines,
        rows: &[wgpu::BufferBinding],
    ) -> wgpu::BindGroup {
        let parts = rows.iter().zip(plan.row_widths()).map(|(whole, (_, width))| wgpu::BufferBinding {
            buffer: whole.buffer,
            offset: whole.offset + (4 * width * self.envs.start) as u64,
            size: NonZeroU64::new((4 * width * self.envs.len()) as u64),
        });
        bind_group(&gpu.device, &kernels.rows_layout, parts)
    }

    pub fn encode(&self, gpu: &Gpu, commands: &mut Commands, rows: &wgpu::BindGroup) {
        let mut pass = commands.encoder.begin_compute_pass(&Default::default());
        for dispatch in &self.dispatches {
            pass.set_pipeline(&dispatch.pipeline);
            for (index, group) in (0..).zip([&dispatch.bound, rows, &gpu.work.bound]) {
                pass.set_bind_group(index, group, &[]);
            }
            pass.dispatch_workgroups(dispatch.workgroups, 1, 1);
            commands.workgroups += dispatch.workgroups;
        }
    }

    pub fn device_bytes(&self) -> u64 {
        self.state.size() + self.dispatches.iter().map(|dispatch| dispatch.table_bytes).sum::<u64>()
    }
}
