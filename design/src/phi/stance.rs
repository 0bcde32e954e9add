//! Forward kinematics of the redesigned robots in their own stances.

use burn::tensor::Tensor;

use super::batch::Batch;
use super::changes::Changes;
use super::field::{Field, FieldExt, constant};

/// Each body and foot of each design, in the trunk's frame.
pub(crate) struct Stance {
    pub origin_m: Field,
    pub axis: Field,
    pub mass_kg: Field,
    pub com_m: Field,
    pub second_moment_kgm2: Field,
    pub foot_centre_m: Field,
    pub foot_moment_m2: Field,
}

impl Batch<'_> {
    pub(crate) fn stance(&self, changes: &Changes<Field>) -> Stance {
        let (algebra, bodies, feet) = (&self.algebra, &self.bodies, &self.feet);
        let axis = algebra.rotation(&bodies.axis_pivot, &changes.axis_tilt_rad).times(&bodies.axis);
        let turn = algebra
            .rotation(&algebra.x_axis, &changes.tilt_rad)
            .times(&algebra.rotation(&axis, &changes.nominal_shift_rad));

        // `[turn | origin]`, with the turn measured from the original's stance. Each round composes a body's
        // transform with that of an ancestor twice as far up, so a tree of any depth takes log₂ rounds.
        let mut transform = Tensor::cat(vec![turn, bodies.offset_m.clone() + changes.position_shift_m.clone()], 1);
        let origin_column = constant([0.0, 0.0, 0.0, 1.0], 1, &self.device);
        for ancestor in &bodies.ancestors {
            let above = transform.pick(ancestor);
            transform = above.clone().narrow(1, 0, 3).times(&transform) + above * origin_column.clone();
        }
        let split = |transform: Field| (transform.clone().narrow(1, 0, 3), transform.narrow(1, 3, 1));
        let (foot_turn, foot_origin_m) = split(transform.pick(&feet.body));
        let (turn, origin_m) = split(transform);

        let size = &changes.foot_factor;
        let foot_moment_m2 =
            feet.extent_m2.times(&size.clone().square()).with_rows(3) + size.outer(size) * feet.spread_m2.clone();
        Stance {
            axis: turn.times(&axis),
            mass_kg: bodies.mass_kg.clone() * changes.mass_factor.clone() + self.robots.payload_kg.clone(),
            com_m: origin_m.clone() + turn.times(&(bodies.com_m.clone() + changes.com_shift_m.clone())),
            second_moment_kgm2: turn.times(&changes.inertia_map).sandwich(&bodies.second_moment_kgm2)
                * changes.inertia_factor.clone()
                + algebra.identity.clone() * self.robots.payload_moment_kgm2.clone(),
            foot_centre_m: foot_origin_m
                + foot_turn.times(&(feet.centre_m.clone() + changes.strain.pick(&feet.body).times(&feet.centre_m))),
            foot_moment_m2: foot_turn.sandwich(&foot_moment_m2),
            origin_m,
        }
    }
}
