//! Exact sums of mass properties.

use glam::{DMat3, DVec3};
use serde::Serialize;

use crate::{Inertial, LinkTree, Pose};

impl Inertial {
    /// The same body, described in frame `a` where `self` is in frame `b`.
    pub fn moved(&self, a_from_b: Pose) -> Self {
        let rotation = DMat3::from_quat(a_from_b.rotation);
        Self {
            mass_kg: self.mass_kg,
            com_m: a_from_b.point(self.com_m),
            inertia_kgm2: rotation * self.inertia_kgm2 * rotation.transpose(),
        }
    }

    /// The inertia about a point of the same frame.
    pub fn inertia_about_kgm2(&self, point_m: DVec3) -> DMat3 {
        let lever = self.com_m - point_m;
        let outer = DMat3::from_cols(lever * lever.x, lever * lever.y, lever * lever.z);
        self.inertia_kgm2 + (DMat3::IDENTITY * lever.length_squared() - outer) * self.mass_kg
    }

    /// The sum of the three principal moments.
    pub fn trace_kgm2(&self) -> f64 {
        self.inertia_kgm2.x_axis.x + self.inertia_kgm2.y_axis.y + self.inertia_kgm2.z_axis.z
    }

    /// The principal moments, and their axes as columns.
    pub fn principal(&self) -> (DVec3, DMat3) {
        let eigen = nalgebra::Matrix3::from_column_slice(&self.inertia_kgm2.to_cols_array()).symmetric_eigen();
        (DVec3::from_slice(eigen.eigenvalues.as_slice()), DMat3::from_cols_slice(eigen.eigenvectors.as_slice()))
    }

    /// Parts given in one frame, as one rigid body.
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let nothing = Self { mass_kg: 0.0, com_m: DVec3::ZERO, inertia_kgm2: DMat3::ZERO };
        let join = |a: Self, b: Self| {
            let mass_kg = a.mass_kg + b.mass_kg;
            let com_m = if mass_kg == 0.0 { a.com_m } else { a.com_m.lerp(b.com_m, b.mass_kg / mass_kg) };
            Self { mass_kg, com_m, inertia_kgm2: a.inertia_about_kgm2(com_m) + b.inertia_about_kgm2(com_m) }
        };
        parts.into_iter().reduce(join).unwrap_or(nothing)
    }
}

/// The whole robot as its file gives it: all joints at zero, in the root link's frame, nothing repaired.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Totals {
    /// Mass.
    pub mass_kg: f64,
    /// Centre of mass.
    pub com_m: DVec3,
    /// Trace of the inertia about the centre of mass.
    pub inertia_trace_kgm2: f64,
}

impl LinkTree {
    /// Sums the links.
    pub fn totals(&self) -> Totals {
        let poses = self.poses(|_, _| 0.0);
        let whole =
            Inertial::sum(self.links.iter().zip(poses).filter_map(|(link, pose)| Some(link.inertial?.moved(pose))));
        Totals { mass_kg: whole.mass_kg, com_m: whole.com_m, inertia_trace_kgm2: whole.trace_kgm2() }
    }
}
