//! What a sweep stores.

use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use crate::{Summary, Versus};

/// One design of a sweep, under a controller that was fitted to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SweptDesign {
    /// Each swept variable's name and value; none for the retuned original, which comes first.
    pub values: Vec<(String, f64)>,
    /// The robot.
    pub robot: Robot,
    /// Its rollouts.
    pub rollouts: Summary,
    /// Its paired differences from the retuned original.
    pub versus: Versus,
}

impl SweptDesign {
    /// The name of the list in a sweep's folder.
    pub const FILE: &str = "designs.json";
}

/// Whether each design walks, and no other that walks has both less power and less tracking error.
pub fn on_the_front(designs: &[SweptDesign]) -> Vec<bool> {
    let mut walking: Vec<usize> = (0..designs.len()).filter(|&index| designs[index].rollouts.walks).collect();
    walking.sort_by(|&left, &right| {
        designs[left].rollouts.electrical_power_w.total_cmp(&designs[right].rollouts.electrical_power_w)
    });
    let (mut front, mut least_mps) = (vec![false; designs.len()], f64::INFINITY);
    for index in walking {
        front[index] = designs[index].rollouts.tracking_error_mps < least_mps;
        least_mps = least_mps.min(designs[index].rollouts.tracking_error_mps);
    }
    front
}
