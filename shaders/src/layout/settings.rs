//! The uniform buffers. Their records hold only scalars, so WGSL lays them out as Rust does.

use serde::{Deserialize, Serialize};

use crate::Record;
use crate::record::records;

records! {
    /// Where a batch keeps the parts whose number depends on its robots.
    struct StateRows {
        /// The most joints of any robot, which is the length of a row of actions or targets.
        max_joints: u32,
        /// The most feet of any robot.
        max_feet: u32,
        /// The first row of the [`JointState`](super::JointState)s.
        joints: u32,
        /// The first row of the contact points' active sets, one word each.
        contacts: u32,
        /// The first row of the [`JointMemory`](super::JointMemory)s.
        joint_memories: u32,
        /// The first row of the [`FootMemory`](super::FootMemory)s.
        foot_memories: u32,
        /// The first row of the [`JointMeter`](super::JointMeter)s, or [`NONE`](super::NONE) if none are kept.
        joint_meters: u32,
        /// The first row of the [`GroundState`](super::GroundState), on uneven ground.
        ground: u32,
        /// That of the [`GroundSums`](super::GroundSums).
        ground_sums: u32,
    }

    /// How much noise the policy's observations carry at level 1. Each is the half width of a uniform draw.
    #[derive(Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Noise {
        /// On joint angles.
        angle_rad: f32,
        /// On joint velocities.
        velocity_radps: f32,
        /// On the gyro.
        gyro_radps: f32,
        /// On gravity's direction.
        gravity: f32,
    }

    /// How the world and the start vary at level 1. Unless it says otherwise, each is the half width of a uniform draw.
    #[derive(Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Disturbances {
        /// The chance of a push in each step, at every level.
        push_probability: f32,
        /// The largest horizontal push. It and the start velocity scale as the robot's commands do.
        push_mps: f32,
        /// In absolute units they shrink below this mass instead, with its square root.
        push_full_mass_kg: f32,
        /// The longest delay of an action, as a share of a control step.
        action_delay: f32,
        /// The error in each joint's zero.
        joint_offset_rad: f32,
        /// Ground friction, as a share of the robot's own.
        friction: f32,
        /// The contacts' time constant, as a share of 0.02 s.
        softness: f32,
        /// Each component of gravity.
        gravity_mps2: f32,
        /// Joint angles at the start.
        start_angle_rad: f32,
        /// Roll and pitch at the start.
        start_tilt_rad: f32,
        /// Each horizontal component of the trunk's velocity at the start.
        start_velocity_mps: f32,
        /// The angular velocity of the trunk and of each joint at the start.
        start_spin_radps: f32,
    }

    /// How episodes run and end, and how commands are drawn.
    struct TaskRules {
        /// The time limit in control steps.
        episode_steps: u32,
        /// 1 if an environment goes idle after its first episode, else 0.
        single_episode: u32,
        /// The share of the standing height below which a robot has fallen.
        fall_height: f32,
        /// The cosine of the tilt past which it has fallen.
        fall_tilt_cosine: f32,
        /// The period of the gait clock.
        clock_period_s: f32,
        /// The largest command for any robot.
        command_limit: f32,
        /// The largest command per metre of the robot's size.
        command_per_size: f32,
        /// The chance of a new command in each step.
        command_probability: f32,
        /// The share of commands that are all zero.
        standing_share: f32,
        /// The squared error at which a tracking term falls to 1/e.
        tracking_width: f32,
        /// The air time asked of a foot, per metre of the robot's size.
        air_time_per_size_s: f32,
        /// The share of each tracking term that falls in a straight line.
        linear_tracking: f32,
        /// 1 if the task is scaled to each robot, and 0 if it is in absolute units.
        scaled: u32,
        /// The top forward command; 0 for each robot's usual one.
        speed_mps: f32,
        /// 1 if forward commands reach as far as sprints do, else 0.
        hurried: u32,
        /// The share of commands that are sprints straight ahead.
        sprint_share: f32,
        /// The weight of a reward for feet that swing higher than the ground's steps or stones.
        high_step_weight: f32,
    }

    /// One number for each term of the reward; the default holds the weights. Joint and foot terms are means.
    #[derive(Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct RewardTerms {
        /// Reward for following the forward and sideways command.
        tracking_xy: f32,
        /// Reward for following the turning command.
        tracking_yaw: f32,
        /// Reward for not having fallen.
        alive: f32,
        /// Vertical speed, squared. This and all later terms are penalties.
        vertical_speed: f32,
        /// The trunk's acceleration, squared, as a mean of three axes.
        trunk_acceleration: f32,
        /// Roll and pitch rates, squared.
        tilt_rate: f32,
        /// Roll and pitch angles, squared.
        tilt: f32,
        /// The trunk's distance from its standing height, squared.
        height: f32,
        /// Held joints' distance from nominal, squared.
        held_joints: f32,
        /// Angle beyond 90% of the range.
        joint_limit: f32,
        /// Speed beyond 90% of the limit.
        speed_limit: f32,
        /// Joint velocity, squared.
        joint_velocity: f32,
        /// Joint acceleration, squared.
        joint_acceleration: f32,
        /// Motor torque, squared.
        torque: f32,
        /// Positive motor power.
        power: f32,
        /// The action's change, squared.
        action_change: f32,
        /// The action's second difference, squared.
        action_curvature: f32,
        /// The number of proxies in the ground, and of overlapping pairs that are clear in the stance.
        overlap: f32,
        /// For a foot in contact, air time short of the target.
        air_time: f32,
        /// Left and right feet both in the air.
        both_airborne: f32,
        /// For a foot in contact, horizontal speed, squared.
        foot_slip: f32,
        /// A foot's downward speed, squared.
        foot_descent: f32,
    }
}

impl Default for Noise {
    fn default() -> Self {
        Self { angle_rad: 0.03, velocity_radps: 1.5, gyro_radps: 0.2, gravity: 0.05 }
    }
}

impl Default for Disturbances {
    fn default() -> Self {
        Self {
            push_probability: 0.002,
            push_mps: 1.0,
            push_full_mass_kg: 15.0,
            action_delay: 1.0,
            joint_offset_rad: 0.02,
            friction: 0.4,
            softness: 0.25,
            gravity_mps2: 0.25,
            start_angle_rad: 0.1,
            start_tilt_rad: 0.05,
            start_velocity_mps: 0.3,
            start_spin_radps: 0.3,
        }
    }
}

impl Default for RewardTerms {
    fn default() -> Self {
        Self {
            tracking_xy: 2.0,
            tracking_yaw: 1.0,
            alive: 0.05,
            vertical_speed: 2.0,
            trunk_acceleration: 1e-4,
            tilt_rate: 0.05,
            tilt: 10.0,
            height: 30.0,
            held_joints: 20.0,
            joint_limit: 40.0,
            speed_limit: 5.0,
            joint_velocity: 4e-4,
            joint_acceleration: 5e-6,
            torque: 4e-4,
            power: 4e-4,
            action_change: 3.0,
            action_curvature: 0.1,
            overlap: 2.0,
            air_time: 3.0,
            both_airborne: 1.0,
            foot_slip: 0.1,
            foot_descent: 0.2,
        }
    }
}

impl RewardTerms {
    /// Every term with its name.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f32)> {
        let values: [f32; Self::WORDS] = bytemuck::cast(*self);
        Self::TYPE.fields().iter().map(|(name, _)| *name).zip(values)
    }
}
