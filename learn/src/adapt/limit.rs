//! Names what keeps a robot from walking.

use std::fmt;

use bodyshop_design::Summary;
use bodyshop_engine::{GRAVITY_MPS2, TaskSettings};
use bodyshop_robots::{Robot, RobotClass, TaskScale};
use glam::DVec3;

/// A motor that needs more of its torque than this to bear the weight has too little left to step with.
const MOST_BEARING_SHARE: f64 = 0.8;
/// Robots that walk have about a fiftieth of their motors at the limit.
const MOST_SATURATION: f64 = 0.15;
/// Tracking falls off before commands reach the motors' top speed.
const MOST_SPEED_SHARE: f64 = 0.8;
/// A humanoid's sole is about a quarter as long as its hips are high.
const LEAST_SOLE_SHARE: f64 = 0.18;
const MOST_FALLS: f64 = 0.2;

/// The likeliest cause, from the robot's figures and from how it failed.
#[derive(Debug, Clone, PartialEq)]
pub enum Limit {
    /// Its motors are too weak.
    Torque {
        /// The joint with the least to spare.
        joint: String,
        /// What that joint needs to bear the weight on half of the legs.
        needed_nm: f64,
        /// What it has.
        limit_nm: f64,
    },
    /// It stays up, and its motors are too slow.
    Speed {
        /// The largest forward command.
        asked_mps: f64,
        /// What the motors allow.
        top_mps: f64,
    },
    /// It is a biped that falls, on short feet.
    FootSize {
        /// The length of a foot.
        length_m: f64,
        /// The length that would be usual.
        usual_m: f64,
    },
    /// Nothing in its build explains it.
    Training,
}

impl Limit {
    /// For a robot, without the payload, that scored so in a task.
    pub fn of(robot: &Robot, task: &TaskSettings, summary: &Summary) -> Self {
        let loaded = robot.carrying(task.payload_kg);
        let weakest = bearing_torques_nm(&loaded).into_iter().map(|(joint, needed_nm)| {
            let joint = &robot.joints[joint];
            (joint, needed_nm, needed_nm / joint.actuator.torque_limit_nm)
        });
        if let Some((joint, needed_nm, share)) = weakest.max_by(|a, b| a.2.total_cmp(&b.2))
            && (share > MOST_BEARING_SHARE || summary.saturation > MOST_SATURATION)
        {
            return Self::Torque { joint: joint.name.to_string(), needed_nm, limit_nm: joint.actuator.torque_limit_nm };
        }
        let (length_m, height_m) = (foot_length_m(robot), robot.standing_height_m());
        let (asked_mps, top_mps) = (f64::from(task.command_limits(robot)[0]), TaskScale::of(robot).top_speed_mps[0]);
        let short_footed = robot.class() == RobotClass::Biped && length_m < LEAST_SOLE_SHARE * height_m;
        if summary.fall_rate > MOST_FALLS && short_footed {
            Self::FootSize { length_m, usual_m: 0.25 * height_m }
        } else if asked_mps > MOST_SPEED_SHARE * top_mps {
            Self::Speed { asked_mps, top_mps }
        } else {
            Self::Training
        }
    }
}

/// Each leg joint, with the torque that it needs in the stance while half of the legs bear the weight.
fn bearing_torques_nm(robot: &Robot) -> Vec<(usize, f64)> {
    let poses = robot.poses(&robot.nominal_rad());
    let load_n = robot.mass_kg() * f64::from(GRAVITY_MPS2) / robot.feet.len().div_ceil(2) as f64;
    let torque_nm = |joint: usize, foot_m: DVec3| {
        let axis = poses[joint + 1].rotation * robot.joints[joint].axis;
        (joint, (load_n * axis.cross(foot_m - poses[joint + 1].position_m).z).abs())
    };
    let legs = robot.leg_motions();
    legs.iter().flat_map(|leg| leg.joints.iter().map(|&joint| torque_nm(joint, leg.foot_m))).collect()
}

fn foot_length_m(robot: &Robot) -> f64 {
    let (poses, foot) = (robot.poses(&robot.nominal_rad()), &robot.feet[0]);
    let reach_m = |way| foot.shapes.iter().map(|shape| shape.extent_m(poses[foot.body], way)).fold(f64::MIN, f64::max);
    reach_m(DVec3::X) + reach_m(DVec3::NEG_X)
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Torque { joint, needed_nm, limit_nm } => write!(
                out,
                "torque limits it: `{joint}` needs {needed_nm:.2} of its {limit_nm:.2} N·m only to bear the weight; \
                 use stronger motors, straighter legs or less mass"
            ),
            Self::Speed { asked_mps, top_mps } => write!(
                out,
                "motor speed limits it: commands reach {asked_mps:.2} m/s, and its motors allow about {top_mps:.2}; \
                 use faster motors or a lower --speed"
            ),
            Self::FootSize { length_m, usual_m } => write!(
                out,
                "foot size limits it: it falls, on feet {:.0} mm long where {:.0} mm would be usual",
                1e3 * length_m,
                1e3 * usual_m
            ),
            Self::Training => write!(
                out,
                "its torque, speed and feet look sufficient; check its stance with `bodyshop render`, or train for longer"
            ),
        }
    }
}
