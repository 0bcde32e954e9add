//! How a leg's joints move its foot, at the stance.

use glam::DVec3;
use nalgebra::{Matrix6, Matrix6xX, MatrixXx6, Vector6};

use crate::{Pose, Robot, RobotClass};

/// The damping of the inverse kinematics, as a share of the leg's length.
const DAMPING: f64 = 0.05;

/// One leg in the stance, in the trunk's frame.
#[derive(Debug, Clone)]
pub struct LegMotion {
    /// The joints that move this foot and no other, from the foot upwards.
    pub joints: Vec<usize>,
    /// Where the foot is.
    pub foot_m: DVec3,
    /// From the hip to the foot.
    pub length_m: f64,
    /// The lever that weighs the foot's turning against its travel; zero if it has no sole to keep flat.
    flat_m: f64,
    jacobian: Matrix6xX<f64>,
    inverse: MatrixXx6<f64>,
}

fn twist(shift_m: DVec3, turn_m: DVec3) -> Vector6<f64> {
    Vector6::from_iterator([shift_m, turn_m].iter().flat_map(DVec3::to_array))
}

impl LegMotion {
    fn of(robot: &Robot, poses: &[Pose], foot: usize) -> Self {
        let feet: Vec<_> = robot.feet.iter().map(|foot| foot.body).collect();
        let joints: Vec<_> = robot.own_bodies(&feet, feet[foot]).map(|body| body - 1).collect();
        let foot_m = poses[robot.feet[foot].body].point(robot.feet[foot].shapes[0].owner_from_shape.position_m);
        let length_m = joints.last().map_or(0.0, |hip| foot_m.distance(poses[hip + 1].position_m));
        // Only a biped with ankles has soles to keep flat.
        let flat_m = if robot.class() == RobotClass::Biped && joints.len() > 3 { 0.5 * length_m } else { 0.0 };
        let mut jacobian = Matrix6xX::zeros(joints.len());
        for (mut entries, column) in jacobian.column_iter_mut().zip(robot.jacobian(poses, feet[foot], foot_m)) {
            entries.copy_from(&twist(column.shift_m, column.turn * flat_m));
        }
        let damped = &jacobian * jacobian.transpose() + Matrix6::identity() * (DAMPING * length_m).powi(2);
        let inverse = jacobian.transpose() * damped.try_inverse().unwrap_or_else(Matrix6::zeros);
        Self { joints, foot_m, length_m, flat_m, jacobian, inverse }
    }

    /// The turn of each of [`joints`](Self::joints) that best gives the foot a small shift and turn.
    pub fn angles_rad(&self, shift_m: DVec3, turn_rad: DVec3) -> Vec<f64> {
        (&self.inverse * twist(shift_m, turn_rad * self.flat_m)).iter().copied().collect()
    }

    /// The share of a shift in this direction that the joints can give.
    pub fn reach(&self, direction: DVec3) -> f64 {
        let wanted = twist(direction, DVec3::ZERO);
        (&self.jacobian * (&self.inverse * wanted)).dot(&wanted)
    }
}

impl Robot {
    /// The bodies that carry `foot` and none of the other `feet`, from it upwards. Its own always counts.
    pub(crate) fn own_bodies(&self, feet: &[usize], foot: usize) -> impl Iterator<Item = usize> {
        let shared = move |body| feet.iter().any(|&other| other != foot && self.ancestors(other).any(|it| it == body));
        self.ancestors(foot).take_while(move |&body| body != 0 && (body == foot || !shared(body)))
    }

    /// The leg of each foot.
    pub fn leg_motions(&self) -> Vec<LegMotion> {
        let poses = self.stance();
        (0..self.feet.len()).map(|foot| LegMotion::of(self, &poses, foot)).collect()
    }
}
