//! Moves rows of the state buffers to and from the host, where each environment's words lie together.

use bodyshop_robots::Robot;
use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{Base, JointState, StoredRecord};
use bytemuck::Pod;
use glam::{DQuat, DVec2, DVec3, Quat, Vec3};

use super::RobotBatch;
use crate::{EngineError, Ground};

/// Where a robot is and how it moves.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// The trunk's origin.
    pub position_w_m: DVec3,
    /// The trunk's axes.
    pub world_from_base: DQuat,
    /// The velocity of the trunk's origin.
    pub velocity_w_mps: DVec3,
    /// The trunk's angular velocity.
    pub spin_b_radps: DVec3,
    /// Joint angles, in the order of the robot's joints.
    pub angles_rad: Vec<f64>,
    /// Joint velocities.
    pub velocities_radps: Vec<f64>,
}

impl State {
    /// Upright and at rest in the stance, with the lowest foot on the ground.
    pub fn standing(robot: &Robot) -> Self {
        Self {
            position_w_m: DVec3::Z * robot.standing_height_m(),
            world_from_base: DQuat::IDENTITY,
            velocity_w_mps: DVec3::ZERO,
            spin_b_radps: DVec3::ZERO,
            angles_rad: robot.nominal_rad(),
            velocities_radps: vec![0.0; robot.joints.len()],
        }
    }

    /// The same at a point of any ground.
    pub fn standing_on(robot: &Robot, ground: &Ground, point_m: DVec2) -> Self {
        let pose = ground.standing_pose(robot, point_m);
        Self { position_w_m: pose.position_m, world_from_base: pose.rotation, ..Self::standing(robot) }
    }
}

impl RobotBatch {
    /// Writes the same number of values for each environment into the rows from `first_row` on.
    pub fn write_rows<T: Pod>(&self, first_row: usize, values: &[T]) {
        let words: &[u32] = bytemuck::cast_slice(values);
        let rows = words.len() / self.plan.envs;
        for shard in &self.shards {
            let mut block = vec![0; rows * shard.stride];
            for (column, env) in shard.envs.clone().enumerate() {
                for row in 0..rows {
                    block[row * shard.stride + column] = words[env * rows + row];
                }
            }
            let offset = 4 * (first_row * shard.stride) as u64;
            self.gpu.queue.write_buffer(&shard.state, offset, bytemuck::cast_slice(&block));
        }
    }

    /// Reads `count` values for each environment from the rows from `first_row` on.
    pub fn read_rows<T: Pod>(&self, first_row: usize, count: usize) -> Result<Vec<T>, EngineError> {
        let mut values = vec![T::zeroed(); count * self.plan.envs];
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut values);
        let rows = count * size_of::<T>() / 4;
        for shard in &self.shards {
            let offset = 4 * (first_row * shard.stride) as u64;
            let block: Vec<u32> = self.gpu.read_range(&shard.state, offset, rows * shard.stride)?;
            for (column, env) in shard.envs.clone().enumerate() {
                for row in 0..rows {
                    words[env * rows + row] = block[row * shard.stride + column];
                }
            }
        }
        Ok(values)
    }

    pub fn write<R: StoredRecord>(&self, records: &[R]) {
        self.write_rows(R::ROW, records);
    }

    /// Writes one field of every environment's record, given the field's `offset_of!`.
    pub fn write_field<R: StoredRecord>(&self, offset_bytes: usize, values: &[impl Record]) {
        self.write_rows(R::ROW + offset_bytes / 4, values);
    }

    pub fn read<R: StoredRecord>(&self) -> Result<Vec<R>, EngineError> {
        self.read_rows(R::ROW, 1)
    }

    pub fn clear<R: StoredRecord>(&self) -> Result<(), EngineError> {
        self.clear_rows(R::ROW..R::ROW + R::WORDS)
    }

    pub fn clear_rows(&self, rows: std::ops::Range<usize>) -> Result<(), EngineError> {
        let mut encoder = self.encoder();
        for shard in self.shards.iter().filter(|_| !rows.is_empty()) {
            let row_bytes = 4 * shard.stride as u64;
            encoder.clear_buffer(&shard.state, rows.start as u64 * row_bytes, Some(rows.len() as u64 * row_bytes));
        }
        self.submit(encoder)
    }

    pub fn states(&self) -> Result<Vec<State>, EngineError> {
        let max_joints = self.plan.rows.max_joints as usize;
        let bases = self.read::<Base>()?;
        let joints = self.read_rows::<JointState>(self.plan.rows.joints as usize, max_joints)?;
        let widen = |vector: [f32; 3]| Vec3::from(vector).as_dvec3();
        let states = self.plan.each_env().map(|(env, _, group)| {
            let (base, joints) = (bases[env], &joints[env * max_joints..][..group.structure.joints()]);
            State {
                position_w_m: widen(base.position_w_m),
                world_from_base: Quat::from_array(base.world_from_base).as_dquat(),
                velocity_w_mps: widen(base.velocity_w_mps),
                spin_b_radps: widen(base.spin_b_radps),
                angles_rad: joints.iter().map(|joint| joint.angle_rad.into()).collect(),
                velocities_radps: joints.iter().map(|joint| joint.velocity_radps.into()).collect(),
            }
        });
        Ok(states.collect())
    }
}
