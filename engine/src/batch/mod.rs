//! What the bare physics and the task share: groups of robots, their buffers, and the dispatches that step them.
//!
//! A batch that would pass a limit of the device is split into shards, each a run of environments with its own state
//! buffer and its own submission. Nothing outside this module sees them.

mod designs;
mod kernels;
mod layout;
mod shard;
mod state;

use bodyshop_robots::Robot;
use bodyshop_shaders::Program;
use serde::{Deserialize, Serialize};
use wgpu::BufferUsages;

pub(crate) use kernels::KernelCache;
pub(crate) use layout::BatchLayout;
pub use state::State;

use crate::gpu::Commands;
use crate::model::pack_grounds;
use crate::{EngineError, Gpu, Surface, structure_classes};
use kernels::Pipelines;
use shard::StateShard;

/// Queued submissions hold host memory, so a long run waits for the device after this many.
const MAX_QUEUED_REPEATS: u32 = 256;

/// Environments that run designs of one robot.
///
/// Environments and design slots are numbered through the groups in order. Every slot starts as `robot`, and the
/// group's environment `i` starts on its slot `i % slots`.
#[derive(Debug, Clone, Copy)]
pub struct Group<'a> {
    /// The robot whose structure every design of the group has.
    pub robot: &'a Robot,
    /// How many environments.
    pub envs: usize,
    /// How many designs the group holds at once; at least one.
    pub slots: usize,
}

impl<'a> Group<'a> {
    /// Groups with a slot for each robot, in order, and as many environments as each asks for. Neighbours of one
    /// structure share a group, or those with few environments would leave most of a workgroup idle. Write the robots
    /// into their slots afterwards.
    pub fn sharing(robots: &[&'a Robot], envs: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let members: Vec<(usize, usize)> = structure_classes(robots).into_iter().zip(envs).collect();
        let group = |alike: &[(usize, usize)]| Self {
            robot: robots[alike[0].0],
            envs: alike.iter().map(|(_, envs)| envs).sum(),
            slots: alike.len(),
        };
        members.chunk_by(|a, b| a.0 == b.0).map(group).collect()
    }
}

/// How the kernels walk a robot's tree. The forms agree to rounding, but not bit for bit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KernelForm {
    /// Unrolls the topologies that have enough environments to repay it, and uses the table for the rest.
    #[default]
    Auto,
    /// One kernel for all robots, which starts quickly.
    Table,
    /// One kernel for each topology, which runs fastest.
    Unrolled,
}

#[derive(Debug)]
pub(crate) struct RobotBatch {
    pub gpu: Gpu,
    pub plan: BatchLayout,
    kernels: Pipelines,
    designs: wgpu::Buffer,
    shards: Vec<StateShard>,
}

impl RobotBatch {
    /// `uniforms` are the program's own, in the order of their bindings. A `metered` batch keeps each joint's loads.
    /// Without `surfaces` the ground is flat.
    pub fn new(
        gpu: &Gpu,
        groups: &[Group],
        program: Program,
        metered: bool,
        surfaces: &[Surface],
        form: KernelForm,
        uniforms: &[wgpu::Buffer],
    ) -> Result<Self, EngineError> {
        let grounds = pack_grounds(surfaces)?;
        let plan = BatchLayout::new(groups, program, metered, grounds.len() / 4, gpu)?;
        let kernels = Pipelines::compile(gpu, &plan, form, uniforms.len());
        let designs = storage_buffer(gpu, "designs", 4 * plan.design_quads);
        let shared = shard::Shared { gpu, plan: &plan, kernels: &kernels, designs: &designs, uniforms };
        let shards = plan.shards().map(|envs| StateShard::new(&shared, envs)).collect();
        gpu.check()?;
        let batch = Self { gpu: gpu.clone(), plan, kernels, designs, shards };
        batch.write_designs(0, &grounds);
        batch.fill_slots(groups)?;
        Ok(batch)
    }

    /// The form that steps each group; never `Auto`.
    pub fn forms(&self) -> Vec<KernelForm> {
        self.kernels.forms()
    }

    /// Adds `repeats` dispatches over all environments after what `encoder` holds. `rows` are the program's
    /// per-environment buffers. Each dispatch of each shard is a submission, and the last is left for the caller.
    pub fn dispatch(
        &self,
        encoder: &mut Commands,
        rows: &[wgpu::BufferBinding],
        repeats: u32,
    ) -> Result<(), EngineError> {
        for (binding, (name, width)) in rows.iter().zip(self.plan.row_widths()) {
            let given = binding.size.map_or(binding.buffer.size().saturating_sub(binding.offset), u64::from);
            if given < (4 * self.plan.envs * width) as u64 {
                let (envs, found) = (self.plan.envs, given / 4);
                return Err(EngineError::BadInput(format!("{name} need {envs} × {width} values, but have {found}")));
            }
        }
        for (index, shard) in self.shards.iter().enumerate() {
            let bound = shard.bind_rows(&self.gpu, &self.plan, &self.kernels, rows);
            for repeat in 0..repeats {
                if (index, repeat) != (0, 0) {
                    self.submit(std::mem::replace(encoder, self.encoder()))?;
                }
                if (repeat + 1) % MAX_QUEUED_REPEATS == 0 {
                    self.gpu.wait()?;
                }
                shard.encode(&self.gpu, encoder, &bound);
            }
        }
        Ok(())
    }

    pub fn submit(&self, encoder: Commands) -> Result<(), EngineError> {
        self.gpu.submit(encoder).map(drop)
    }

    pub fn encoder(&self) -> Commands {
        self.gpu.commands()
    }

    pub fn device_bytes(&self) -> u64 {
        self.designs.size() + self.shards.iter().map(StateShard::device_bytes).sum::<u64>()
    }
}

/// A zeroed buffer that kernels can bind and the host can read and write.
pub(crate) fn storage_buffer(gpu: &Gpu, label: &str, words: usize) -> wgpu::Buffer {
    buffer(gpu, label, words, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
}

pub(crate) fn uniform_buffer(gpu: &Gpu, words: usize) -> wgpu::Buffer {
    buffer(gpu, "settings", words.next_multiple_of(4), BufferUsages::UNIFORM)
}

fn buffer(gpu: &Gpu, label: &str, words: usize, usage: BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: 4 * words as u64,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Refuses a list that does not have one item for each environment, group or the like.
pub(crate) fn check_count(items: &str, found: usize, needed: usize) -> Result<(), EngineError> {
    if found == needed {
        Ok(())
    } else {
        Err(EngineError::BadInput(format!("{needed} {items} are needed, not {found}")))
    }
}
