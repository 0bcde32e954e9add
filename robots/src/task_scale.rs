//! What the task takes from a robot, and the load that it puts on one.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Joint, LegMotion, Robot};

/// A foot must swing back as fast as the ground carried it off, and also lift and reverse. That leaves this share of
/// its top speed for the trunk.
const GAIT_SHARE: f64 = 0.6;
/// A leg that can give less of a shift than this has no joint for that direction.
const LEAST_REACH: f64 = 0.3;
/// No command comes near this, and it keeps the speed of a motor without a limit finite.
const FASTEST_MPS: f64 = 100.0;
/// A payload is a cube as dense as batteries and electronics are.
const PAYLOAD_DENSITY_KGPM3: f64 = 1500.0;

/// With [`Robot::task_size_m`], the measures that a task is scaled to. A redesign keeps its original's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskScale {
    /// The mass without a payload.
    pub mass_kg: f64,
    /// The forward and the sideways speed that the motors allow; zero where the legs have no joint for it.
    pub top_speed_mps: [f64; 2],
}

impl TaskScale {
    /// The measures of a robot that is nobody's redesign.
    pub fn of(robot: &Robot) -> Self {
        let legs = robot.leg_motions();
        let top_speed_mps = [DVec3::X, DVec3::Y].map(|direction| {
            // The middle leg decides, so that one stiff or odd leg does not.
            let mut speeds_mps: Vec<f64> = legs.iter().map(|leg| foot_speed_mps(robot, leg, direction)).collect();
            speeds_mps.sort_by(f64::total_cmp);
            speeds_mps.get(legs.len() / 2).map_or(0.0, |speed_mps| (GAIT_SHARE * speed_mps).min(FASTEST_MPS))
        });
        Self { mass_kg: robot.mass_kg(), top_speed_mps }
    }
}

/// The foot's speed in a direction when the first of its joints reaches its limit, or damping takes all its torque.
fn foot_speed_mps(robot: &Robot, leg: &LegMotion, direction: DVec3) -> f64 {
    if leg.reach(direction) < LEAST_REACH {
        return 0.0;
    }
    let rates = leg.joints.iter().zip(leg.angles_rad(direction, DVec3::ZERO));
    let fastest_radps =
        |joint: &Joint| joint.actuator.speed_limit_radps.min(joint.actuator.torque_limit_nm / joint.damping_nms);
    rates.map(|(&joint, rate)| fastest_radps(&robot.joints[joint]) / rate.abs()).fold(f64::MAX, f64::min)
}

impl Robot {
    /// This robot with a payload at its trunk's centre of mass.
    pub fn carrying(&self, payload_kg: f64) -> Self {
        let mut loaded = self.clone();
        let trunk = &mut loaded.bodies[0].inertial;
        trunk.mass_kg += payload_kg;
        trunk.inertia_kgm2 += DMat3::IDENTITY * payload_inertia_kgm2(payload_kg);
        loaded
    }
}

/// A payload's moment of inertia about any axis through its centre.
pub fn payload_inertia_kgm2(payload_kg: f64) -> f64 {
    payload_kg * (payload_kg / PAYLOAD_DENSITY_KGPM3).powf(2.0 / 3.0) / 6.0
}
