//! Tells whether two measurements timed the same work.

use bodyshop_robots::Robot;
use sha2::{Digest, Sha256};

use crate::Workload;

/// Raise this when a workload comes to do other work, which makes saved rates incomparable.
const REVISION: u32 = 1;

impl Workload {
    /// Sixteen hexadecimal digits of a hash of the batch, the robots and `details`: all else that shapes the work.
    pub fn hash(self, robots: &[Robot], envs: usize, details: &str) -> String {
        let robots: Vec<String> = robots.iter().map(outline).collect();
        let digest = Sha256::digest(format!("{REVISION} {} {envs} {details} {robots:?}", self.name()));
        hex::encode(&digest[..8])
    }
}

/// What decides a robot's cost, to four digits: the last bits of an import differ from system to system.
fn outline(robot: &Robot) -> String {
    let bodies = robot.bodies.iter().map(|body| format!("{:?} {:.3e};", body.parent, body.inertial.mass_kg));
    let joints =
        robot.joints.iter().map(|joint| format!("{:.3e} {:.3e};", joint.actuator.kp_nm, joint.actuator.kd_nms));
    let feet = robot.feet.iter().map(|foot| format!("{} {};", foot.body, foot.shapes.len()));
    bodies
        .chain(joints)
        .chain(feet)
        .chain([format!("{} {:.3e}", robot.proxies.len(), robot.standing_height_m())])
        .collect()
}
