//! What each environment keeps between dispatches.
//!
//! The state buffer has one row for each word and one column for each environment, so that neighbouring threads read
//! neighbouring words. The records of fixed size come first. The rows of the joints, contact points and feet follow,
//! where [`StateRows`](super::StateRows) says.

use super::RewardTerms;
use crate::Record;
use crate::record::records;

/// A record with fixed rows in the state buffer.
pub trait StoredRecord: Record {
    /// Its first row.
    const ROW: usize;
}

impl StoredRecord for Base {
    const ROW: usize = 0;
}

impl StoredRecord for SolverProgress {
    const ROW: usize = Base::WORDS;
}

// A buffer serves either the bare physics or the task, so their rows may overlap.
impl StoredRecord for Orders {
    const ROW: usize = Base::WORDS;
}

impl StoredRecord for EpisodeState {
    const ROW: usize = Orders::ROW + Orders::WORDS;
}

impl StoredRecord for Statistics {
    const ROW: usize = EpisodeState::ROW + EpisodeState::WORDS;
}

records! {
    /// The floating trunk.
    struct Base {
        /// Its origin.
        position_w_m: [f32; 3],
        /// Its axes, as a quaternion with w last.
        world_from_base: [f32; 4],
        /// The velocity of its origin.
        velocity_w_mps: [f32; 3],
        /// Its angular velocity.
        spin_b_radps: [f32; 3],
    }

    /// A hinge.
    struct JointState {
        /// Angle.
        angle_rad: f32,
        /// Velocity.
        velocity_radps: f32,
        /// The sign of the dry friction torque while the joint slides, and 0 while it sticks.
        slip: f32,
    }

    /// What the task remembers of a joint.
    struct JointMemory {
        /// The motor's target.
        target_rad: f32,
        /// The last action.
        action: f32,
        /// The action before that.
        earlier_action: f32,
    }

    /// What a motor was asked for, since its environment's statistics were last taken.
    struct JointMeter {
        /// The largest torque either way.
        peak_torque_nm: f32,
        /// The sum over control steps of the mean squared torque.
        torque_squared: f32,
        /// The largest speed either way.
        peak_speed_radps: f32,
    }

    /// What the task remembers of a foot.
    struct FootMemory {
        /// Time since it landed; 0 in the air.
        down_s: f32,
        /// Time since it lifted; 0 on the ground.
        up_s: f32,
    }

    /// Settings and results of the bare physics.
    struct SolverProgress {
        /// The design slot.
        slot: u32,
        /// 1 if the trunk may not turn, else 0.
        trunk_held: u32,
        /// Steps that the environment may still take.
        steps_left: u32,
        /// Newton iterations so far.
        iterations: u32,
        /// Steps that stopped at the cap on iterations.
        unconverged: u32,
        /// The ground's total force in the last step.
        ground_force_w_n: [f32; 3],
    }

    /// What the host tells the task.
    struct Orders {
        /// The low half of the seed.
        seed_low: u32,
        /// The high half.
        seed_high: u32,
        /// The design slot that the next episode takes.
        slot: u32,
        /// The curriculum level.
        level: f32,
        /// Steps cut from the first episode.
        head_start: u32,
        /// 1 if `command` replaces the random commands, else 0.
        steered: u32,
        /// Forward, sideways and turning velocity.
        command: [f32; 3],
    }

    /// The episode under way.
    struct EpisodeState {
        /// Counts from 1; 0 before the first.
        number: u32,
        /// Control steps taken.
        step: u32,
        /// The last step's [`Status`](super::Status).
        status: u32,
        /// The design slot.
        slot: u32,
        /// Forward, sideways and turning velocity.
        command: [f32; 3],
        /// The sum of rewards so far.
        reward: f32,
    }

    /// One environment's sums since they were last taken. Steps that only begin an episode are left out.
    struct Statistics {
        /// Control steps.
        steps: u32,
        /// Reward.
        reward: f32,
        /// Each term times its weight, before the curriculum level, the floor at zero and the step's length.
        terms: RewardTerms,
        /// Absolute velocity error, as a mean of the forward and sideways axes.
        tracking_error_mps: f32,
        /// The error that not moving would have had.
        standing_error_mps: f32,
        /// Positive mechanical power of all motors together.
        power_w: f32,
        /// What they draw from the battery, with their heat. A motor that brakes gives nothing back.
        electrical_power_w: f32,
        /// Their heat.
        heat_w: f32,
        /// The weight times the speed in the commanded direction, which a cost of transport divides by.
        transport_w: f32,
        /// The forward speed, counted negative against the command, and as zero without one.
        speed_mps: f32,
        /// The size of the forward command.
        commanded_speed_mps: f32,
        /// The share of motors at their torque limit.
        saturation: f32,
        /// Episodes that ended.
        episodes: u32,
        /// Their whole returns.
        episode_returns: f32,
        /// Their whole lengths.
        episode_steps: u32,
        /// Those that ended in a fall, the poisoned ones included.
        falls: u32,
        /// Those that ended because an action or the state was not finite.
        poisoned: u32,
    }
}
