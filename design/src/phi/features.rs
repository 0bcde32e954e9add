//! The second half of Φ: from the redesigned robots to what the networks read.
//!
//! Positions are taken from the centre of mass, in the trunk's axes. The unit of mass is the robot's, `M`; the unit
//! of length, `L`, is the RMS distance of its joints and feet from the centre of mass, which unlike a bounding box
//! is smooth; the unit of acceleration is `g`. A trained model depends on the meaning and order of every feature.

use bodyshop_robots::GRAVITY_MPS2;
use burn::tensor::Tensor;

use super::batch::Batch;
use super::changes::Changes;
use super::field::{Field, FieldExt, constant, stack};
use super::stance::Stance;
use crate::space::rest::drive::{ARMATURE, KP};
use crate::{Descriptions, DesignSpace};

/// The powers of `M`, `L` and `g` in the unit of each drive value.
#[rustfmt::skip]
const DRIVE_UNITS: [f32; 24] = [
    1., 1., 1.,     // kp
    1., 1.5, 0.5,   // kd
    1., 1., 1.,     // torque limit
    0., -0.5, 0.5,  // speed limit
    1., 1.5, 0.5,   // damping
    1., 2., 0.,     // armature
    1., 1., 1.,     // stiffness
    1., 1., 1.,     // dry friction
];
/// Added before the logarithm: about the size below which each drive value stops mattering.
const DRIVE_FLOORS: [f32; 8] = [1e-3, 1e-3, 1e-3, 1e-2, 5e-3, 3e-4, 1e-2, 1e-3];
const MASS_FLOOR: f32 = 1e-3;
const LINK_INERTIA_FLOOR: f32 = 1e-5;
const LIMB_INERTIA_FLOOR: f32 = 3e-4;

fn log_above(value: Field, floor: f32) -> Field {
    (value + floor).log()
}

/// `[features, 1, designs, columns]` as `[designs, columns, features]`.
fn tokens(field: Field) -> Tensor<3> {
    field.squeeze_dim::<3>(1).permute([1, 2, 0])
}

/// Each link's mass, and its first and second moment about the robot's centre.
struct Moments<'a> {
    mass: &'a Field,
    first: &'a Field,
    second: &'a Field,
}

impl Batch<'_> {
    pub(crate) fn features(&self, changes: &Changes<Field>) -> Descriptions {
        let (algebra, bodies, feet, robots) = (&self.algebra, &self.bodies, &self.feet, &self.robots);
        let stance = self.stance(changes);
        let mass_kg = stance.mass_kg.clone().sum_dim(3);
        let mass = stance.mass_kg.clone() / mass_kg.clone();
        let centre_m = (stance.com_m.clone() * mass.clone()).sum_dim(3);
        let squares =
            |points_m: &Field, real: &Field| ((points_m.clone() - centre_m.clone()).square() * real.clone()).sum_dim(3);
        let spread_m2 = (squares(&stance.origin_m, &bodies.is_joint) + squares(&stance.foot_centre_m, &feet.is_foot))
            / (robots.joint_count.clone() + robots.foot_count.clone());
        let size_m2 = spread_m2.clone().sum_dim(0) + 1e-8;
        let size_m = size_m2.clone().sqrt();
        let place = |point_m: Field| (point_m - centre_m.clone()) / size_m.clone();
        let (log_mass, log_size) = (mass_kg.clone().log(), size_m.clone().log());
        let scales = stack([&log_mass, &log_size]);

        let Stance { origin_m, axis, com_m, second_moment_kgm2, foot_centre_m, foot_moment_m2, .. } = stance;
        let (origin, com, foot_centre) = (place(origin_m), place(com_m), place(foot_centre_m));
        let moment = second_moment_kgm2 / (mass_kg * size_m2.clone());
        let moment_about_centre = moment.clone() + com.outer(&com) * mass.clone();
        let (diagonal, products) = self.shape_of(&moment, LINK_INERTIA_FLOOR);
        let link_inertia = log_above(algebra.moments_of_inertia(&diagonal), LINK_INERTIA_FLOOR);
        let link = stack([&log_above(mass.clone(), MASS_FLOOR), &link_inertia]);

        let log_gravity = constant([GRAVITY_MPS2.ln() as f32], 1, &self.device);
        let drive_units = constant(DRIVE_UNITS, 8, &self.device).times(&stack([&scales, &log_gravity])).exp();
        let drive = (bodies.drive.clone() + changes.drive_change.clone()) / drive_units;
        let travel_rad =
            bodies.travel_rad.clone() + changes.limit_shifts_rad.clone() - changes.nominal_shift_rad.clone();
        let action_scale = log_above(robots.action_scale_rad.clone() * changes.action_scale_factor.clone(), 1e-3);
        let links = Moments { mass: &mass, first: &(com.clone() * mass.clone()), second: &moment_about_centre };
        let axis = axis * bodies.sign.clone();
        let travel_rad = travel_rad.clone() + travel_rad.mean_dim(0) * (bodies.sign.clone() - 1.0);
        let limb = self.limb_features(&links, &foot_centre, &origin, &axis, &drive.rows(ARMATURE, 1));
        let drive = (drive + constant(DRIVE_FLOORS, 8, &self.device)).log();
        let sides = (spread_m2 + size_m2.clone() * 1e-2).log() * 0.5;
        let (log_joints, log_feet) = (robots.joint_count.clone().log(), robots.foot_count.clone().log());
        let joints = stack([
            &origin,
            &axis,
            &link,
            &(com.clone() - origin.clone()),
            &(travel_rad * 0.5).tanh(),
            &drive,
            &action_scale,
            &log_mass,
            &sides,
            &bodies.role,
            &limb,
            &products,
            &log_feet,
        ]);

        let (foot_diagonal, foot_products) = self.shape_of(&(foot_moment_m2 / size_m2.clone()), 1e-4);
        let foot_tokens = stack([
            &foot_centre,
            &log_above(foot_diagonal, 1e-4),
            &foot_products,
            &feet.kind,
            &link.pick(&feet.body),
            &(com.pick(&feet.body) - foot_centre.clone()),
            &scales,
        ]);

        let whole_inertia = algebra.moments_of_inertia(&algebra.diagonal(&moment_about_centre.sum_dim(3)));
        let gains = (drive.rows(KP, 2) * bodies.is_joint.clone()).sum_dim(3) / robots.joint_count.clone();
        let general = stack([
            &gains,
            &action_scale,
            &log_mass,
            &sides,
            &link.trunk(),
            &com.trunk(),
            &log_size,
            &((foot_centre * feet.is_foot.clone()).sum_dim(3) / robots.foot_count.clone()),
            &products.trunk(),
            &log_above(whole_inertia, LINK_INERTIA_FLOOR),
            &place(robots.imu_m.clone() + changes.imu_shift_m.clone()),
            &log_joints,
            &log_feet,
        ]);
        let signs = |space: &&DesignSpace| space.bodies[1..].iter().map(|body| body.sign as f32).collect();
        Descriptions {
            joints: tokens(joints.narrow(3, 1, self.width - 1)),
            feet: tokens(foot_tokens),
            general: tokens(general).squeeze_dim(1),
            joint_signs: self.spaces.iter().map(signs).collect(),
            joint_counts: self.spaces.iter().map(|space| space.robot.joints.len()).collect(),
            foot_counts: self.spaces.iter().map(|space| space.feet.len()).collect(),
        }
    }

    /// A second moment's diagonal, and its other entries over its trace, which show how it is turned.
    fn shape_of(&self, moment: &Field, floor: f32) -> (Field, Field) {
        let diagonal = self.algebra.diagonal(moment);
        let products = self.algebra.off_diagonal(moment) / (diagonal.clone().sum_dim(0) + floor);
        (diagonal, products)
    }

    /// What each joint moves: the limb's mass, inertia about the axis and centre of mass, then the lever to its
    /// feet and their velocity for a unit turn.
    fn limb_features(
        &self,
        links: &Moments<'_>,
        foot_centre: &Field,
        origin: &Field,
        axis: &Field,
        armature: &Field,
    ) -> Field {
        let bodies = &self.bodies;
        // In depth-first order a limb is a run of bodies, so its sums are differences of running sums.
        let over_limb = |own: &Field| {
            let own = own.clone() * bodies.is_joint.clone();
            let running = own.clone().cumsum(3);
            running.pick(&bodies.last_descendant) - running + own
        };
        let own_foot = foot_centre.pick(&bodies.foot) * bodies.has_foot.clone();
        let [mass, first_moment, second_moment, feet] =
            [links.mass, links.first, links.second, &own_foot].map(over_limb);

        let lever_moment = first_moment.clone() - origin.clone() * mass.clone();
        let about_joint = second_moment - (first_moment + lever_moment.clone()).outer(origin);
        let across_axis = self.algebra.identity.clone() - axis.outer(axis);
        let inertia = (about_joint * across_axis).flat().sum_dim(0) + armature.clone();
        let lever = (feet * bodies.inverse_feet_below.clone() - origin.clone()) * bodies.has_feet_below.clone();
        // Padding takes differences of unrelated sums, which may be negative.
        let mass = mass * bodies.is_joint.clone() + MASS_FLOOR;
        stack([
            &mass.clone().log(),
            &log_above(inertia * bodies.is_joint.clone(), LIMB_INERTIA_FLOOR),
            &(lever_moment * bodies.is_joint.clone() / mass),
            &lever,
            &self.algebra.cross_matrix(axis).times(&lever),
        ])
    }
}
