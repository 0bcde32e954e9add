//! How readily a floating robot gives way: the diagonal of its inverse mass matrix.
//!
//! An inward and an outward pass of the articulated-body algorithm give it in linear time. MuJoCo calls the results
//! `dof_invweight0` and `body_invweight0`.

use glam::DVec3;
use nalgebra::{Matrix6, Vector6};

use crate::{Inertial, LinkTree, Pose, Robot};

/// Accelerations under unit loads, with the trunk and all other joints free.
#[derive(Debug, Clone)]
pub struct Mobility {
    /// For each body or link after the first, its joint's acceleration under a unit torque; zero if it has no joint.
    pub inverse_inertias: Vec<f64>,
    /// For each body or link, the acceleration of its centre of mass under a unit force there, as a mean of three axes.
    pub inverse_masses: Vec<f64>,
}

/// A body or link, in the root's frame.
struct Part {
    parent: usize,
    inertial: Inertial,
    /// The joint's twist and armature.
    joint: Option<(Vector6<f64>, f64)>,
}

impl Robot {
    /// The mobility in the given poses; `None` if some motion has no inertia.
    pub fn mobility(&self, poses: &[Pose]) -> Option<Mobility> {
        let parts = self.bodies.iter().zip(poses).enumerate().map(|(index, (body, &pose))| {
            let joint = index.checked_sub(1).map(|joint| &self.joints[joint]);
            let joint = joint.map(|joint| (hinge(pose, joint.axis), joint.armature_kgm2));
            Part { parent: body.parent.unwrap_or(0), inertial: body.inertial.moved(pose), joint }
        });
        Mobility::of(&parts.collect::<Vec<_>>())
    }
}

impl LinkTree {
    /// As [`Robot::mobility`].
    pub(crate) fn mobility(&self, poses: &[Pose]) -> Option<Mobility> {
        let parts = self.links.iter().zip(poses).map(|(link, &pose)| {
            let joint = link.joint.as_ref().map(|joint| {
                let slide = spatial(DVec3::ZERO, pose.rotation * joint.axis);
                (if joint.slides { slide } else { hinge(pose, joint.axis) }, joint.armature_kgm2.unwrap_or(0.0))
            });
            Part { parent: link.parent.unwrap_or(0), inertial: Inertial::sum(link.inertial).moved(pose), joint }
        });
        Mobility::of(&parts.collect::<Vec<_>>())
    }
}

impl Mobility {
    fn of(parts: &[Part]) -> Option<Self> {
        let mut inertias: Vec<_> = parts.iter().map(|part| spatial_inertia(&part.inertial)).collect();
        let mut pivots = Vec::new();
        for (index, part) in parts.iter().enumerate().skip(1).rev() {
            // A fixed link is one whose armature is infinite.
            let (twist, armature) = part.joint.unwrap_or((Vector6::zeros(), f64::INFINITY));
            let wrench = inertias[index] * twist;
            let inertia = Some(twist.dot(&wrench) + armature).filter(|&inertia| inertia > 0.0)?;
            let passed_on = inertias[index] - wrench * (wrench / inertia).transpose();
            inertias[part.parent] += passed_on;
            pivots.push((part.parent, twist, wrench / inertia, inertia));
        }

        let mut mobilities = vec![inertias[0].cholesky()?.inverse()];
        let mut inverse_inertias = Vec::new();
        for (parent, twist, response, inertia) in pivots.into_iter().rev() {
            let above = mobilities[parent];
            let recoil = above * response;
            let inverse = inertia.recip() + response.dot(&recoil);
            mobilities.push(above + twist * (twist * inverse - recoil).transpose() - recoil * twist.transpose());
            inverse_inertias.push(inverse);
        }

        let inverse_mass = |(part, mobility): (&Part, &Matrix6<f64>)| {
            unit_forces_at(part.inertial.com_m).iter().map(|wrench| wrench.dot(&(mobility * wrench))).sum::<f64>() / 3.0
        };
        Some(Self { inverse_inertias, inverse_masses: parts.iter().zip(&mobilities).map(inverse_mass).collect() })
    }
}

fn spatial(angular: DVec3, linear: DVec3) -> Vector6<f64> {
    Vector6::new(angular.x, angular.y, angular.z, linear.x, linear.y, linear.z)
}

fn hinge(pose: Pose, axis: DVec3) -> Vector6<f64> {
    let direction = pose.rotation * axis;
    spatial(direction, pose.position_m.cross(direction))
}

fn unit_forces_at(point_m: DVec3) -> [Vector6<f64>; 3] {
    DVec3::AXES.map(|force| spatial(point_m.cross(force), force))
}

fn spatial_inertia(inertial: &Inertial) -> Matrix6<f64> {
    let central = inertial.inertia_kgm2.to_cols_array_2d();
    let rotational = Matrix6::from_fn(|row, column| if row < 3 && column < 3 { central[column][row] } else { 0.0 });
    let wrenches = unit_forces_at(inertial.com_m);
    wrenches.iter().fold(rotational, |sum, wrench| sum + wrench * (wrench * inertial.mass_kg).transpose())
}
