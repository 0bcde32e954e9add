//! Saves and restores everything that the task keeps on the device.
//!
//! A snapshot is 32-bit words: a tag, a version, a checksum of the batch's shape, the designs, each environment's
//! state, and a checksum of all that. It does not depend on the adapter or the kernel form.

use super::Environments;
use crate::EngineError;

const TAG: u32 = u32::from_le_bytes(*b"BSEV");
const VERSION: u32 = 2;

impl Environments {
    /// Waits for the queued steps, and returns all state, designs, levels, seeds and statistics. Settings are left out.
    pub fn snapshot(&self) -> Result<Vec<u8>, EngineError> {
        let state = self.batch.read_rows(0, self.batch.plan.state_rows)?;
        let (header, designs) = ([TAG, VERSION, self.shape_checksum()], self.batch.read_designs()?);
        let sum = [checksum(&[&header, &designs, &state])];
        Ok([&header[..], &designs, &state, &sum].map(bytemuck::cast_slice::<u32, u8>).concat())
    }

    /// Goes back to a snapshot of the same groups. On the same adapter and kernel form, every later bit repeats.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), EngineError> {
        let refuse = |reason: &str| Err(EngineError::BadInput(format!("the environments' snapshot {reason}")));
        let words: Vec<u32> = snapshot.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
        let [TAG, version, shape, ref contents @ .., stored_checksum] = words[..] else {
            return refuse("is not one");
        };
        if version != VERSION {
            return refuse(&format!("has version {version}, and this build reads version {VERSION}"));
        }
        if stored_checksum != checksum(&[&words[..words.len() - 1]]) {
            return refuse("is damaged; use an earlier one");
        }
        let plan = &self.batch.plan;
        if shape != self.shape_checksum() || contents.len() != 4 * plan.design_quads + plan.envs * plan.state_rows {
            return refuse("is of other robots, or of other numbers of environments or slots");
        }
        let (designs, state) = contents.split_at(4 * plan.design_quads);
        self.batch.write_designs(0, designs);
        self.batch.write_rows(0, state);
        self.batch.gpu.check()
    }

    fn shape_checksum(&self) -> u32 {
        let mut words = Vec::new();
        for group in &self.batch.plan.groups {
            words.extend([group.envs.len(), group.slots.len()].map(|count| count as u32));
            words.extend_from_slice(bytemuck::cast_slice(&group.structure.topology.bodies));
            words.extend_from_slice(bytemuck::cast_slice(&group.structure.topology.shapes));
        }
        checksum(&[&words])
    }
}

fn checksum(parts: &[&[u32]]) -> u32 {
    parts.iter().fold(0, |sum, words| crc32c::crc32c_append(sum, bytemuck::cast_slice(words)))
}
