//! A leg with its foot, as measured on a robot in some pose, and what can be wrong with a stance.

use glam::{DQuat, DVec3};

use super::draft::{best, mean};
use super::feet::{cloud, sole};
use super::limb::{self, Limb};
use super::reach::at;
use crate::{Pose, Robot};

/// A sole may be tilted so far, and a foot or knee lie this share of the leg's length from its twin's mirror image.
const MOST_TILT_RAD: f64 = 0.07;
const MOST_MISMATCH: f64 = 0.05;

/// The limb's tip is the middle of the sole, or the centre of a point foot.
pub(super) struct Leg {
    pub limb: Limb,
    /// `body_from_sole`, whose z is up when the sole is flat; `None` for a point foot.
    pub sole: Option<DQuat>,
    /// From the tip down to the ground.
    pub clearance_m: f64,
}

impl Leg {
    /// One for each foot. A sole is the flat side that faces down most nearly in `poses`.
    pub fn all(robot: &Robot, poses: &[Pose]) -> Vec<Self> {
        let feet: Vec<_> = robot.feet.iter().map(|foot| foot.body).collect();
        let leg = |foot: &crate::Foot| {
            let balls: Vec<_> = foot.shapes.iter().flat_map(|shape| cloud::balls(shape, 0)).collect();
            let middle_m = mean(balls.iter().map(|ball| ball.centre_m));
            let rough = Limb::new(robot, poses, limb::leg_bodies(robot, &feet, foot.body), middle_m);
            let (tip_m, sole, clearance_m) = match best(&balls, |ball| ball.reach_m()) {
                Some(ball) if balls.len() == 1 || rough.is_pointed(feet.len()) => (ball.centre_m, None, ball.radius_m),
                _ => {
                    let axes = sole::axes(&balls, poses[foot.body].rotation.inverse(), 0.0);
                    (sole::centre_m(&balls, axes, rough.length_m), Some(DQuat::from_mat3(&axes)), 0.0)
                }
            };
            Self { limb: Limb::new(robot, poses, rough.bodies, tip_m), sole, clearance_m }
        };
        robot.feet.iter().map(leg).collect()
    }

    /// Each of the leg's joints, with the torque that a unit upward force on the foot has about it.
    pub fn levers_m(&self, robot: &Robot, poses: &[Pose]) -> impl Iterator<Item = (usize, f64)> {
        let columns = robot.jacobian(poses, self.limb.last(), self.limb.end_m(poses));
        columns.take(self.limb.bodies.len()).map(|column| (column.joint, column.shift_m.z))
    }
}

/// The mirror image of a point, in the plane between the hips.
fn image(legs: &[Leg], poses: &[Pose], point_m: DVec3) -> DVec3 {
    point_m.with_y(2.0 * mean(legs.iter().map(|leg| leg.limb.hip_m(poses).y)) - point_m.y)
}

/// For each leg, the like one on the other side; itself if there is none.
pub(super) fn twins(legs: &[Leg], poses: &[Pose]) -> Vec<usize> {
    let twin = |(index, leg): (usize, &Leg)| {
        let image_m = image(legs, poses, leg.limb.hip_m(poses));
        let off_m = |other: usize| legs[other].limb.hip_m(poses).distance(image_m);
        let nearest = best(0..legs.len(), |&other| -off_m(other));
        let alike = |&other: &usize| off_m(other) < 0.15 * leg.limb.length_m && legs[other].limb.resembles(&leg.limb);
        nearest.filter(alike).unwrap_or(index)
    };
    legs.iter().enumerate().map(twin).collect()
}

impl Robot {
    /// Why the stance is none to stand in: soles that are not flat, and like legs that are not mirror images.
    pub fn stance_faults(&self) -> Vec<String> {
        let poses = self.stance();
        let legs = Leg::all(self, &poses);
        let mut faults = Vec::new();
        for ((index, leg), twin) in legs.iter().enumerate().zip(twins(&legs, &poses)) {
            let name = &self.feet[index].name;
            let up = leg.sole.map_or(DVec3::Z, |sole| poses[leg.limb.last()].rotation * sole * DVec3::Z);
            if up.z < MOST_TILT_RAD.cos() {
                faults.push(format!("the sole of `{name}` is not flat but tilted by {:.0}°", up.z.acos().to_degrees()));
            }
            let marks_m = |it: &Limb| [it.end_m(&poses), at(&poses, it.pivot(it.knee))];
            let pairs_m = marks_m(&leg.limb).into_iter().zip(marks_m(&legs[twin].limb));
            let mismatch_m = pairs_m.map(|(own, other)| image(&legs, &poses, own).distance(other)).fold(0.0, f64::max);
            if twin > index && mismatch_m > MOST_MISMATCH * leg.limb.length_m {
                let other = &self.feet[twin].name;
                faults.push(format!("the legs of `{name}` and `{other}` are not symmetric, by {mismatch_m:.3} m"));
            }
        }
        faults
    }
}
