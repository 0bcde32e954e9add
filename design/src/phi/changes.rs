//! The first half of Φ: from a design to changes in physical quantities, with the constraints met.
//!
//! Vectors are in the trunk's axes at the original's stance. At the zero design every shift is exactly 0 and every
//! factor exactly 1.

use super::batch::Batch;
use super::field::{Field, FieldExt, stack};
use crate::space::coordinates::row;

/// How each design differs from its original.
pub(crate) struct Changes {
    /// The mean of the three size factors.
    pub scale: Field,
    /// Per-axis factors for the points fixed to a link.
    pub stretch: Field,
    pub position_shift_m: Field,
    pub com_shift_m: Field,
    pub mass_factor: Field,
    /// The second moment `S` becomes `inertia_factor · A S Aᵀ`, which keeps it positive semi-definite.
    pub inertia_factor: Field,
    pub inertia_map: Field,
    /// Body tilt, axis tilt, nominal angle, lower limit and upper limit.
    pub angles_rad: Field,
    pub drive_change: Field,
    pub foot_factor: Field,
    pub imu_shift_m: Field,
    pub action_scale_factor: Field,
}

/// The factor where it is free, and 1 where it is frozen.
fn gated(factor: Field, free: &Field) -> Field {
    (factor - 1.0) * free.clone() + 1.0
}

impl Batch<'_> {
    pub(crate) fn changes(&self, amounts: &Field) -> Changes {
        let (bodies, free) = (&self.bodies, &self.free);
        let factor = |first: usize, count: usize| amounts.rows(first, count) + 1.0;
        let growth = amounts.rows(row::SIZE, 3);
        let scale = growth.clone().mean_dim(0) + 1.0;
        let shift = |point: &Field, first: usize, free: &Field| {
            (growth.clone() * point.clone() + amounts.rows(first, 3)) * free.clone()
        };
        let mut position_shift_m = shift(&bodies.offset_m, row::POSITION, &free.position);
        let mut com_shift_m = shift(&bodies.com_m, row::COM, &free.com);

        let mass_alone = factor(row::MASS, 1);
        let volume = scale.clone() * scale.clone() * scale.clone();
        let mass_factor =
            self.meet_mass_budget(gated(volume * factor(row::DENSITY, 1) * mass_alone.clone(), &free.mass));
        let spread = gated((growth.clone() + 1.0) * factor(row::MOMENTS, 3).sqrt(), &free.inertia);
        let inertia_tilt = self.algebra.rotation(&self.algebra.y_axis, &amounts.rows(row::INERTIA_TILT, 1));

        let drive_factor = gated(scale.clone() * factor(row::DRIVE_FACTOR, 8), &free.drive);
        let mut drive = (bodies.drive.clone() + amounts.rows(row::DRIVE_ADDED, 8)) * drive_factor;
        if let Some(bounds) = &self.bounds {
            position_shift_m = position_shift_m.within(&bounds.position_shift_m);
            com_shift_m = com_shift_m.within(&bounds.com_shift_m);
            drive = drive.within(&bounds.drive);
        }

        let scale = scale.trunk();
        let foot_size = factor(row::FOOT_SIZE, 3).narrow(3, 0, self.foot_width);
        Changes {
            stretch: growth.clone() * free.stretch.clone() + 1.0,
            position_shift_m,
            com_shift_m,
            inertia_factor: gated(mass_factor.clone() / mass_alone, &free.inertia),
            mass_factor,
            inertia_map: inertia_tilt * spread.with_rows(1),
            angles_rad: amounts.rows(row::TILT, 5),
            drive_change: drive - bodies.drive.clone(),
            foot_factor: gated(scale.clone() * foot_size, &free.foot_size),
            imu_shift_m: (growth.trunk() * self.robots.imu_m.clone() + amounts.rows(row::IMU, 3).trunk())
                * free.imu.clone(),
            action_scale_factor: gated(scale.clone() * factor(row::ACTION_SCALE, 1).trunk(), &free.action_scale),
            scale,
        }
    }

    /// Rescales the free links so that the total is in range, and each link is too.
    fn meet_mass_budget(&self, factor: Field) -> Field {
        // Each link takes a part of what is missing, in proportion to its share.
        let spread = |factor: Field, missing_kg: Field, share: Field| {
            let total_kg = (share.clone() * self.bodies.mass_kg.clone()).sum_dim(3) + 1e-12;
            factor + share * (missing_kg / total_kg)
        };
        let missing_kg = |factor: &Field| {
            let gained_kg = ((factor.clone() - 1.0) * self.bodies.mass_kg.clone()).sum_dim(3);
            (gained_kg.clone() * self.free.total_mass.clone()).within(&self.robots.mass_change_range_kg) - gained_kg
        };
        let rescaled = spread(factor.clone(), missing_kg(&factor), factor * self.free.mass.clone());
        let Some(bounds) = &self.bounds else { return rescaled };

        // Shares in proportion to the room that is left cannot push any link past its bound.
        let bounded = rescaled.within(&bounds.mass_factor);
        let missing_kg = missing_kg(&bounded);
        let grows = missing_kg.clone().greater_elem(0.0).expand(bounded.dims());
        let end = bounds.mass_factor.rows(0, 1).mask_where(grows, bounds.mass_factor.rows(1, 1));
        let room = (end - bounded.clone()).abs() * self.free.mass.clone();
        // Padding has no range, and must keep a factor that is safe to divide by.
        gated(spread(bounded, missing_kg, room), &self.free.mass)
    }
}

impl Changes {
    /// What the host needs of each body, then of each foot, in the order that `apply` reads it.
    pub fn stacked(&self) -> [Field; 2] {
        let bodies = stack([
            &self.stretch,
            &self.position_shift_m,
            &self.com_shift_m,
            &self.mass_factor,
            &self.inertia_factor,
            &self.inertia_map.flat(),
            &self.angles_rad,
            &self.drive_change,
        ]);
        [bodies, stack([&self.foot_factor, &self.imu_shift_m, &self.action_scale_factor, &self.scale])]
    }
}
