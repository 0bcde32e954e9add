//! A row of observations: a [`GeneralObservation`], a [`FootObservation`] for each foot, and a [`JointObservation`]
//! for each joint. Vectors are in the trunk's frame.

use crate::record::records;

records! {
    /// What belongs to the robot as a whole.
    struct GeneralObservation {
        /// Angular velocity, with noise.
        noisy_gyro_radps: [f32; 3],
        /// Forward, sideways and turning velocity.
        command: [f32; 3],
        /// The sines, then the cosines, of the gait clock's two phases.
        clock: [f32; 4],
        /// Gravity's direction, with noise.
        noisy_gravity: [f32; 3],
        /// True angular velocity.
        gyro_radps: [f32; 3],
        /// Gravity's true direction.
        gravity: [f32; 3],
        /// The IMU's velocity.
        velocity_mps: [f32; 3],
        /// The trunk's height over the design's standing height, minus 1.
        height: f32,
        /// The curriculum level.
        level: f32,
        /// The episode's design slot.
        slot: f32,
        /// The logarithm of the task's time scale for this robot.
        log_time_scale: f32,
        /// The logarithm of the robot's clock scale.
        log_clock_scale: f32,
        /// The step's electrical power over the original's `M g √(g L)`.
        power: f32,
    }

    /// One foot.
    struct FootObservation {
        /// 1 on the ground, else 0.
        contact: f32,
        /// Time since it landed.
        down_s: f32,
        /// Time since it lifted.
        up_s: f32,
    }

    /// One joint.
    struct JointObservation {
        /// Angle from nominal, with noise.
        noisy_angle_rad: f32,
        /// Velocity, with noise.
        noisy_velocity_radps: f32,
        /// The last action.
        action: f32,
        /// 1 if it is asked to stay at its nominal angle, else 0.
        held: f32,
        /// True angle from nominal.
        angle_rad: f32,
        /// True velocity.
        velocity_radps: f32,
    }
}
