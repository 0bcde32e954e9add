//! Writes designs into their slots.

use bodyshop_robots::Robot;
use rayon::prelude::*;

use super::{Group, RobotBatch, check_count};
use crate::EngineError;

impl RobotBatch {
    pub(super) fn fill_slots(&self, groups: &[Group]) -> Result<(), EngineError> {
        for (group, plan) in groups.iter().zip(&self.plan.groups) {
            self.write_designs(4 * plan.designs_at, &plan.structure.pack(group.robot)?.repeat(group.slots));
        }
        Ok(())
    }

    /// Changes nothing unless every design is accepted.
    pub fn set_designs(&self, designs: &[(usize, &Robot)]) -> Result<(), EngineError> {
        let pack = |&(slot, design): &(usize, &Robot)| {
            let groups = &self.plan.groups;
            let group = groups.get(groups.partition_point(|group| group.slots.end <= slot));
            let group = group.ok_or_else(|| EngineError::BadInput(format!("there is no design slot {slot}")))?;
            let words = group.structure.pack(design)?;
            Ok((4 * group.designs_at + (slot - group.slots.start) * words.len(), words))
        };
        let packed = designs.par_iter().map(pack).collect::<Result<Vec<_>, EngineError>>()?;
        for neighbours in packed.chunk_by(|(at, words), (next_at, _)| at + words.len() == *next_at) {
            let words: Vec<_> = neighbours.iter().map(|(_, words)| words.as_slice()).collect();
            self.write_designs(neighbours[0].0, &words.concat());
        }
        self.gpu.check()
    }

    pub fn write_designs(&self, first_word: usize, words: &[u32]) {
        self.gpu.queue.write_buffer(&self.designs, 4 * first_word as u64, bytemuck::cast_slice(words));
    }

    pub fn read_designs(&self) -> Result<Vec<u32>, EngineError> {
        self.gpu.read(&self.designs)
    }

    /// Refuses a slot that is not one of its environment's group.
    pub fn check_slots(&self, slots: &[u32]) -> Result<(), EngineError> {
        check_count("slots, one for each environment,", slots.len(), self.plan.envs)?;
        match self.plan.each_env().find(|(env, _, group)| !group.slots.contains(&(slots[*env] as usize))) {
            Some((env, _, group)) => Err(EngineError::BadInput(format!(
                "environment {env} cannot take slot {}; its group has the slots {:?}",
                slots[env], group.slots
            ))),
            None => Ok(()),
        }
    }
}
