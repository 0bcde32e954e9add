//! What the host decides and learns about the ground. On flat ground there is nothing to decide or learn.

use std::mem::offset_of;

use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{GroundState, GroundSums};

use super::Environments;
use crate::EngineError;
use crate::batch::check_count;

impl Environments {
    /// Sets for each environment the share of their full size, from 0 to 1, that slopes, roughness and steps have in
    /// its later episodes. A new batch is at 1.
    pub fn set_ground_levels(&mut self, levels: &[[f32; 3]]) -> Result<(), EngineError> {
        check_count("ground levels, one for each environment,", levels.len(), self.envs())?;
        if let Some(level) = levels.as_flattened().iter().find(|level| !(0.0..=1.0).contains(*level)) {
            return Err(EngineError::BadInput(format!("a ground level must be between 0 and 1, not {level}")));
        }
        self.write_ground(offset_of!(GroundState, next_levels), levels);
        Ok(())
    }

    /// On uneven ground, starts later episodes facing along x, which is up the slope or the stairs, and no longer at random.
    pub fn start_head_on(&mut self) {
        self.write_ground(offset_of!(GroundState, head_on), &vec![1u32; self.envs()]);
    }

    /// Waits for the queued steps, and returns each environment's sums by obstacle since the last call or reset.
    pub fn take_ground_sums(&mut self) -> Result<Vec<GroundSums>, EngineError> {
        let rows = self.ground_sum_rows();
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let sums = self.batch.read_rows(rows.start, 1)?;
        self.batch.clear_rows(rows)?;
        Ok(sums)
    }

    pub(super) fn ground_sum_rows(&self) -> std::ops::Range<usize> {
        let first = self.batch.plan.rows.ground_sums as usize;
        if self.batch.plan.is_uneven() { first..first + GroundSums::WORDS } else { 0..0 }
    }

    fn write_ground(&self, offset_bytes: usize, values: &[impl Record]) {
        if self.batch.plan.is_uneven() {
            self.batch.write_rows(self.batch.plan.rows.ground as usize + offset_bytes / 4, values);
        }
    }
}
