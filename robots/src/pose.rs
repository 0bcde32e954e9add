//! Rigid transforms.

use std::ops::Mul;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A rigid transform, named `a_from_b` where it takes points in frame `b` to frame `a`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The origin of `b` in `a`.
    pub position_m: DVec3,
    /// The axes of `b` in `a`.
    pub rotation: DQuat,
}

impl Pose {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { position_m: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// A pure translation.
    pub fn at(position_m: DVec3) -> Self {
        Self { position_m, ..Self::IDENTITY }
    }

    /// A pure rotation.
    pub fn turned(rotation: DQuat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// Takes a point in `b` to `a`.
    pub fn point(&self, point_m: DVec3) -> DVec3 {
        self.position_m + self.rotation * point_m
    }

    /// `b_from_a`.
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position_m: -(rotation * self.position_m), rotation }
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position_m: self.point(inner.position_m), rotation: self.rotation * inner.rotation }
    }
}
