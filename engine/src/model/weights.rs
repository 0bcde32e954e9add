//! The solver's weights, which MuJoCo calls `dof_invweight0` and `body_invweight0`.
//!
//! Both are entries of the inverse mass matrix with all joint angles zero. An inward and an outward pass of the
//! articulated-body algorithm give them in linear time.

use bodyshop_robots::{Inertial, Pose, Robot};
use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

pub(super) struct SolverWeights {
    /// For each joint, its acceleration under a unit torque.
    pub inverse_inertias: Vec<f64>,
    /// For each body, the acceleration of its centre of mass under a unit force there, as a mean of three axes.
    pub inverse_masses: Vec<f64>,
}

impl SolverWeights {
    /// `None` if some motion of the robot has no inertia.
    pub fn of(robot: &Robot) -> Option<Self> {
        let poses = robot.poses(&vec![0.0; robot.joints.len()]);
        let parent_of = |body: usize| robot.bodies[body].parent.unwrap_or(0);
        let mut inertias: Vec<_> =
            robot.bodies.iter().zip(&poses).map(|(body, pose)| spatial_inertia(&body.inertial, pose)).collect();

        let mut pivots = Vec::new();
        for (index, joint) in robot.joints.iter().enumerate().rev() {
            let body = index + 1;
            let direction = poses[body].rotation * joint.axis;
            let axis = spatial(direction, poses[body].position_m.cross(direction));
            let wrench = inertias[body] * axis;
            let inertia = Some(axis.dot(&wrench) + joint.armature_kgm2).filter(|&inertia| inertia > 0.0)?;
            let felt = inertias[body] - wrench * (wrench / inertia).transpose();
            inertias[parent_of(body)] += felt;
            pivots.push((axis, wrench / inertia, inertia));
        }

        let mut mobilities = vec![inertias[0].cholesky()?.inverse()];
        let mut inverse_inertias = Vec::new();
        for (index, (axis, response, inertia)) in pivots.into_iter().rev().enumerate() {
            let parent = mobilities[parent_of(index + 1)];
            let recoil = parent * response;
            let inverse_inertia = inertia.recip() + response.dot(&recoil);
            mobilities.push(parent + axis * (axis * inverse_inertia - recoil).transpose() - recoil * axis.transpose());
            inverse_inertias.push(inverse_inertia);
        }

        let inverse_mass = |body: usize| {
            let wrenches = unit_forces_at(poses[body].point(robot.bodies[body].inertial.com_m));
            wrenches.iter().map(|wrench| wrench.dot(&(mobilities[body] * wrench))).sum::<f64>() / 3.0
        };
        Some(Self { inverse_inertias, inverse_masses: (0..poses.len()).map(inverse_mass).collect() })
    }
}

fn spatial(angular: DVec3, linear: DVec3) -> Vector6<f64> {
    Vector6::new(angular.x, angular.y, angular.z, linear.x, linear.y, linear.z)
}

fn unit_forces_at(point_m: DVec3) -> [Vector6<f64>; 3] {
    DVec3::AXES.map(|force| spatial(point_m.cross(force), force))
}

fn spatial_inertia(inertial: &Inertial, pose: &Pose) -> Matrix6<f64> {
    let axes = DMat3::from_quat(pose.rotation);
    let central = (axes * inertial.inertia_kgm2 * axes.transpose()).to_cols_array_2d();
    let rotational = Matrix6::from_fn(|row, column| if row < 3 && column < 3 { central[column][row] } else { 0.0 });
    let wrenches = unit_forces_at(pose.point(inertial.com_m));
    wrenches.iter().fold(rotational, |sum, wrench| sum + wrench * (wrench * inertial.mass_kg).transpose())
}
