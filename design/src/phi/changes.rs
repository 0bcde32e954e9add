//! The first half of Φ: from a design to changes in physical quantities, with the constraints met.
//!
//! Vectors are in the trunk's axes at the original's stance. At the zero design every shift is exactly 0 and every
//! factor exactly 1.

use super::batch::Batch;
use super::field::{Field, FieldExt};
use super::parts::MotorFactors;
use crate::space::row;

/// How each design differs from its original: as fields on the device, or as tables on the host.
pub(crate) struct Changes<T> {
    /// The mean of the three size factors.
    pub scale: T,
    /// The relative growth of a link along each axis, by the robot's size.
    pub growth: T,
    /// The matrix that gives the shift of a point fixed to a link: that growth, and the link's own.
    pub strain: T,
    pub position_shift_m: T,
    pub com_shift_m: T,
    pub mass_factor: T,
    /// The second moment `S` becomes `inertia_factor · A S Aᵀ`, which keeps it positive semi-definite.
    pub inertia_factor: T,
    pub inertia_map: T,
    pub tilt_rad: T,
    pub axis_tilt_rad: T,
    pub nominal_shift_rad: T,
    pub limit_shifts_rad: T,
    pub drive_change: T,
    pub motor: MotorFactors<T>,
    pub foot_factor: T,
    pub imu_shift_m: T,
    pub action_scale_factor: T,
    pub clock_factor: T,
}

impl<T> Changes<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Changes<U> {
        let motor = &self.motor;
        Changes {
            scale: convert(&self.scale),
            growth: convert(&self.growth),
            strain: convert(&self.strain),
            position_shift_m: convert(&self.position_shift_m),
            com_shift_m: convert(&self.com_shift_m),
            mass_factor: convert(&self.mass_factor),
            inertia_factor: convert(&self.inertia_factor),
            inertia_map: convert(&self.inertia_map),
            tilt_rad: convert(&self.tilt_rad),
            axis_tilt_rad: convert(&self.axis_tilt_rad),
            nominal_shift_rad: convert(&self.nominal_shift_rad),
            limit_shifts_rad: convert(&self.limit_shifts_rad),
            drive_change: convert(&self.drive_change),
            motor: MotorFactors {
                torque: convert(&motor.torque),
                speed: convert(&motor.speed),
                mass: convert(&motor.mass),
                armature: convert(&motor.armature),
                constant: convert(&motor.constant),
                gear_ratio: convert(&motor.gear_ratio),
            },
            foot_factor: convert(&self.foot_factor),
            imu_shift_m: convert(&self.imu_shift_m),
            action_scale_factor: convert(&self.action_scale_factor),
            clock_factor: convert(&self.clock_factor),
        }
    }
}

/// The factor where it is free, and 1 where it is frozen.
fn gated(factor: Field, free: &Field) -> Field {
    (factor - 1.0) * free.clone() + 1.0
}

impl Batch<'_> {
    pub(crate) fn changes(&self, amounts: &Field) -> Changes<Field> {
        let (algebra, bodies, free) = (&self.algebra, &self.bodies, &self.free);
        let factor = |rows| amounts.named(rows) + 1.0;
        let size_change = amounts.named(row::SIZE);
        let scale = size_change.clone().mean_dim(0) + 1.0;
        let shift = |point: &Field, rows, free: &Field| {
            size_change.clone() * point.clone() * free.clone() + amounts.named(rows)
        };
        let mut position_shift_m = shift(&bodies.offset_m, row::POSITION, &free.position);
        let mut com_shift_m = shift(&bodies.com_m, row::COM, &free.com);
        let mut growth = size_change.clone() * free.stretch.clone();

        let (mass_alone, volume) = (factor(row::MASS), scale.clone() * scale.clone() * scale.clone());
        let mut mass_factor = gated(volume * factor(row::DENSITY) * mass_alone.clone(), &free.mass);
        let spread = gated((size_change.clone() + 1.0) * factor(row::MOMENTS).sqrt(), &free.inertia);
        let mut inertia_map =
            algebra.rotation(&algebra.y_axis, &amounts.named(row::INERTIA_TILT)) * spread.with_rows(1);
        let drive_factor = gated(scale.clone() * factor(row::DRIVE_FACTOR), &free.drive);
        let mut drive = (bodies.drive.clone() + amounts.named(row::DRIVE_ADDED)) * drive_factor;

        let (motor, own_strain) = (MotorFactors::of(amounts), amounts.named(row::STRAIN).with_rows(3));
        if let Some(parts) = &self.parts {
            let followers = parts.follow(amounts, &motor);
            mass_factor = mass_factor * (followers.mass_gain + 1.0);
            inertia_map = inertia_map.times(&(own_strain.clone() * free.inertia.clone() + algebra.identity.clone()));
            drive = (drive * followers.drive_factor + followers.drive_added).clamp_min(0.0);
        }
        if let Some(bounds) = &self.bounds {
            position_shift_m = position_shift_m.within(&bounds.position_shift_m);
            com_shift_m = com_shift_m.within(&bounds.com_shift_m);
            growth = growth.within(&bounds.growth);
            drive = drive.within(&bounds.drive);
        }

        let (mass_factor, scale) = (self.meet_mass_budget(mass_factor), scale.trunk());
        let foot_size = factor(row::FOOT_SIZE).narrow(3, 0, self.foot_width);
        let action_scale = gated(scale.clone() * factor(row::ACTION_SCALE).trunk(), &free.action_scale);
        Changes {
            strain: growth.clone() * algebra.identity.clone() + own_strain,
            growth,
            position_shift_m,
            com_shift_m,
            inertia_factor: gated(mass_factor.clone() / mass_alone, &free.inertia),
            mass_factor,
            inertia_map,
            tilt_rad: amounts.named(row::TILT),
            axis_tilt_rad: amounts.named(row::AXIS_TILT),
            nominal_shift_rad: amounts.named(row::NOMINAL).within(&bodies.nominal_shift_rad),
            limit_shifts_rad: amounts.named(row::LIMITS),
            drive_change: drive - bodies.drive.clone(),
            motor,
            foot_factor: gated(scale.clone() * foot_size, &free.foot_size),
            imu_shift_m: (size_change.trunk() * self.robots.imu_m.clone() + amounts.named(row::IMU).trunk())
                * free.imu.clone(),
            action_scale_factor: action_scale * amounts.named(row::LOG_ACTION_SCALE).trunk().exp(),
            clock_factor: amounts.named(row::LOG_CLOCK).trunk().exp(),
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
