//! Numbers the environments and slots, lays out the buffers, and checks them against the device's limits.

use std::ops::Range;

use bodyshop_shaders::layout::{
    FootMemory, GroundState, GroundSums, JointMemory, JointMeter, JointState, NONE, SolverProgress, StateRows,
    Statistics, StoredRecord,
};
use bodyshop_shaders::{Program, Record};

use super::Group;
use crate::gpu::Tier;
use crate::model::Structure;
use crate::{EngineError, Gpu, ObservationLayout};

/// Shards start on multiples of this, so that their parts of a caller's buffer are aligned for binding.
const SHARD_ALIGNMENT: usize = 64;
/// Bounds one submission, which Windows and macOS kill after about two seconds.
const MAX_SHARD_BODIES: usize = 1 << 21;
/// The weakest integrated GPUs have under a hundredth of a large card's speed.
const MAX_INTEGRATED_SHARD_BODIES: usize = 1 << 16;
/// Slots appear in observations as `f32`, which holds every integer up to this.
const MAX_SLOTS: usize = 1 << 24;

#[derive(Debug)]
pub(crate) struct GroupLayout {
    pub structure: Structure,
    pub envs: Range<usize>,
    pub slots: Range<usize>,
    /// Where its first slot starts in the design buffer, in quads.
    pub designs_at: usize,
}

#[derive(Debug)]
pub(crate) struct BatchLayout {
    pub program: Program,
    pub groups: Vec<GroupLayout>,
    pub envs: usize,
    pub design_quads: usize,
    pub rows: StateRows,
    /// Words of state for each environment.
    pub state_rows: usize,
    /// Environments in a workgroup.
    pub lanes: usize,
    shard_envs: usize,
}

impl BatchLayout {
    /// The design buffer opens with `ground_quads` of ground; with none, the ground is flat.
    pub fn new(
        groups: &[Group],
        program: Program,
        metered: bool,
        ground_quads: usize,
        gpu: &Gpu,
    ) -> Result<Self, EngineError> {
        let (mut envs, mut slots, mut design_quads) = (0usize, 0usize, ground_quads);
        let mut planned = Vec::new();
        for group in groups {
            if group.slots == 0 {
                return Err(EngineError::BadInput(format!("{}: a group needs a design slot", group.robot.name)));
            }
            let structure = Structure::of(group.robot)?;
            let (first_env, first_slot, designs_at) = (envs, slots, design_quads);
            envs = envs.saturating_add(group.envs);
            slots = slots.saturating_add(group.slots);
            design_quads = design_quads.saturating_add(group.slots.saturating_mul(structure.design_quads()));
            planned.push(GroupLayout { structure, envs: first_env..envs, slots: first_slot..slots, designs_at });
        }
        if envs == 0 {
            return Err(EngineError::BadInput("a batch needs at least one environment".into()));
        }
        let (rows, state_rows) = lay_out_rows(&planned, program, metered, ground_quads > 0);
        // One vector of a CPU, or one warp of a GPU. Small workgroups waste least on small groups.
        let lanes = if gpu.is_software() { 16 } else { 32 };
        let mut plan = Self { program, groups: planned, envs, design_quads, rows, state_rows, lanes, shard_envs: 0 };
        plan.fit(gpu, slots)?;
        Ok(plan)
    }

    fn fit(&mut self, gpu: &Gpu, slots: usize) -> Result<(), EngineError> {
        let limits = gpu.device.limits();
        let binding_words = gpu.largest_buffer_bytes() / 4;
        let widest_row = self.row_widths().into_iter().map(|(_, width)| width).fold(1, usize::max);
        // A step on the host reads all rows back through one buffer.
        let all_rows: usize = self.row_widths().into_iter().map(|(_, width)| width).sum();
        let fitting_envs = limits.max_buffer_size.min(1 << 34) as usize / 4 / all_rows;
        if self.envs > fitting_envs {
            let asked = self.envs;
            let message = format!("{asked} environments do not fit this adapter's buffers; at most {fitting_envs} do");
            return Err(EngineError::BadInput(message));
        }
        let fitting_slots = (binding_words / 4 / self.design_quads.div_ceil(slots)).min(MAX_SLOTS);
        if self.design_quads > binding_words / 4 || slots > MAX_SLOTS {
            let message = format!("{slots} design slots do not fit this adapter's buffers; at most {fitting_slots} do");
            return Err(EngineError::BadInput(message));
        }
        // The host builds or reads back a copy of the state, in double precision at most.
        let (state_bytes, other_words) =
            (4 * self.envs * self.state_rows, self.envs * all_rows + 4 * self.design_quads);
        gpu.check_room(state_bytes + 4 * other_words, 3 * state_bytes)?;
        let by_binding = (binding_words / self.state_rows.max(widest_row)).saturating_sub(SHARD_ALIGNMENT);
        let most_bodies = if gpu.tier() == Tier::Integrated { MAX_INTEGRATED_SHARD_BODIES } else { MAX_SHARD_BODIES };
        let by_time = most_bodies / (self.rows.max_joints as usize + 1);
        self.shard_envs = (by_binding.min(by_time) / SHARD_ALIGNMENT).max(1) * SHARD_ALIGNMENT;
        Ok(())
    }

    /// The environments of each shard.
    pub fn shards(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.envs).step_by(self.shard_envs).map(|first| first..self.envs.min(first + self.shard_envs))
    }

    pub fn is_uneven(&self) -> bool {
        self.rows.ground != NONE
    }

    pub fn layout(&self) -> ObservationLayout {
        let (max_joints, max_feet) = (self.rows.max_joints as usize, self.rows.max_feet as usize);
        ObservationLayout { max_joints, max_feet, uneven: self.is_uneven() }
    }

    /// Whether some robot has fewer joints or feet than a row has room for.
    pub fn is_padded(&self) -> bool {
        let ObservationLayout { max_joints, max_feet, .. } = self.layout();
        self.groups.iter().any(|group| group.structure.joints() < max_joints || group.structure.twins.len() < max_feet)
    }

    /// The name and the words per environment of each buffer that a step binds.
    pub fn row_widths(&self) -> Vec<(&'static str, usize)> {
        let layout = self.layout();
        match self.program {
            Program::Physics => vec![("targets", layout.max_joints)],
            Program::Task => vec![("actions", layout.max_joints), ("observations", layout.width()), ("outcomes", 2)],
        }
    }

    /// Every environment, with its group's index and its group.
    pub fn each_env(&self) -> impl Iterator<Item = (usize, usize, &GroupLayout)> {
        let groups = self.groups.iter().enumerate();
        groups.flat_map(|(index, group)| group.envs.clone().map(move |env| (env, index, group)))
    }

    /// The slot that each environment starts on.
    pub fn first_slots(&self) -> Vec<u32> {
        let slot = |(env, _, group): (usize, _, &GroupLayout)| {
            (group.slots.start + (env - group.envs.start) % group.slots.len()) as u32
        };
        self.each_env().map(slot).collect()
    }
}

fn lay_out_rows(groups: &[GroupLayout], program: Program, metered: bool, uneven: bool) -> (StateRows, usize) {
    let most = |count: fn(&Structure) -> usize| groups.iter().map(|group| count(&group.structure)).fold(1, usize::max);
    let (max_joints, max_feet) = (most(Structure::joints), most(|structure| structure.twins.len()));
    let joints = match program {
        Program::Physics => SolverProgress::ROW + SolverProgress::WORDS,
        Program::Task => Statistics::ROW + Statistics::WORDS,
    };
    let contacts = joints + max_joints * JointState::WORDS;
    let joint_memories = contacts + most(|structure| structure.topology.contacts() as usize);
    let foot_memories = joint_memories + max_joints * JointMemory::WORDS;
    let end = match program {
        Program::Physics => joint_memories,
        Program::Task => foot_memories + max_feet * FootMemory::WORDS,
    };
    let optional = |kept: bool, end: usize, words: usize| if kept { (end as u32, end + words) } else { (NONE, end) };
    let (ground, end) = optional(uneven, end, GroundState::WORDS);
    let (ground_sums, end) = optional(uneven && program == Program::Task, end, GroundSums::WORDS);
    let (joint_meters, end) = optional(metered, end, max_joints * JointMeter::WORDS);
    let [max_joints, max_feet, joints, contacts, joint_memories, foot_memories] =
        [max_joints, max_feet, joints, contacts, joint_memories, foot_memories].map(|value| value as u32);
    (
        StateRows {
            max_joints,
            max_feet,
            joints,
            contacts,
            joint_memories,
            foot_memories,
            joint_meters,
            ground,
            ground_sums,
        },
        end,
    )
}
