//! The original robot in its stance, in the trunk's axes: the constants that Φ starts from.
//!
//! Measuring everything in these axes makes a design independent of the frames that a file happens to use.

use bodyshop_robots::{Foot, Geometry, Joint, Pose, Robot, Shape};
use glam::{DMat3, DQuat, DVec3};

use crate::Parameter;

/// The types of a joint's non-negative values, in the order of [`drive_mut`].
pub(crate) const DRIVE: [Parameter; 8] = [
    Parameter::Kp,
    Parameter::Kd,
    Parameter::TorqueLimit,
    Parameter::SpeedLimit,
    Parameter::Damping,
    Parameter::Armature,
    Parameter::Stiffness,
    Parameter::Friction,
];

/// The place of each value in [`DRIVE`].
pub(crate) mod drive {
    pub const KP: usize = 0;
    pub const KD: usize = 1;
    pub const TORQUE_LIMIT: usize = 2;
    pub const SPEED_LIMIT: usize = 3;
    pub const DAMPING: usize = 4;
    pub const ARMATURE: usize = 5;
    pub const STIFFNESS: usize = 6;
    pub const FRICTION: usize = 7;
}

/// The sign that each component of a vector takes in the mirror.
pub(crate) const REFLECTION: DVec3 = DVec3::new(1.0, -1.0, 1.0);

/// ±1, so that a turn about `own`, times it, is the mirror image of the same turn about `twins`.
pub(crate) fn mirror_sign(own: DVec3, twins: DVec3) -> f64 {
    (-own * REFLECTION).dot(twins).signum()
}

pub(crate) fn drive_mut(joint: &mut Joint) -> [&mut f64; 8] {
    let motor = &mut joint.actuator;
    [
        &mut motor.kp_nm,
        &mut motor.kd_nms,
        &mut motor.torque_limit_nm,
        &mut motor.speed_limit_radps,
        &mut joint.damping_nms,
        &mut joint.armature_kgm2,
        &mut joint.stiffness_nm,
        &mut joint.friction_nm,
    ]
}

/// A body with the joint that turns it. The default is a massless body, which pads a batch.
#[derive(Debug, Clone, Default)]
pub(crate) struct BodyRest {
    pub parent: usize,
    pub trunk_from_body: DQuat,
    /// From the parent's origin.
    pub offset_m: DVec3,
    pub mass_kg: f64,
    /// The part of that which is not motors.
    pub structure_kg: f64,
    /// From the body's origin.
    pub com_m: DVec3,
    pub second_moment_kgm2: [f64; 9],
    pub axis: DVec3,
    /// ±1, so that the axis times it points along the trunk axis nearest to it.
    pub sign: f64,
    /// The trunk axis about which the joint's axis tilts.
    pub axis_pivot: DVec3,
    pub drive: [f64; 8],
    /// The limits, less the nominal angle.
    pub travel_rad: [f64; 2],
    pub held: bool,
    /// Joints between the trunk and this body.
    pub depth: usize,
    pub children: usize,
    /// Bodies that hang from this one; they follow it directly in the order.
    pub descendants: usize,
    /// The first foot on this body.
    pub foot: Option<usize>,
    /// How many of this body and its descendants have a foot.
    pub feet_below: usize,
}

impl BodyRest {
    /// How far the nominal angle may move each way. It and a limit each take under half of the gap between them, so
    /// they never cross.
    pub fn leeway_rad(&self) -> [f64; 2] {
        [self.travel_rad[0].min(0.0) * 0.45, self.travel_rad[1].max(0.0) * 0.45]
    }
}

/// A foot, as the centre and the second moment of its solids.
#[derive(Debug, Clone, Default)]
pub(crate) struct FootRest {
    pub body: usize,
    /// From the body's origin.
    pub centre_m: DVec3,
    /// The second moment of the solids' centres.
    pub spread_m2: [f64; 9],
    /// The solids' own second moments, split by the size coordinate that scales them.
    pub extent_m2: [[f64; 9]; 3],
    /// The share of solids that are not boxes.
    pub roundness: f64,
    pub solids: usize,
    pub depth: usize,
}

impl FootRest {
    /// Whether the size coordinate along this trunk axis changes anything.
    pub fn responds_to(&self, axis: usize) -> bool {
        self.spread_m2[4 * axis] > 1e-12 || self.extent_m2[axis].iter().any(|&value| value != 0.0)
    }
}

/// `∫ r rᵀ dm`. A body is physically possible exactly when this is positive semi-definite.
pub(crate) fn second_moment(inertia: DMat3) -> DMat3 {
    DMat3::IDENTITY * (0.5 * trace(inertia)) - inertia
}

pub(crate) fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

pub(crate) fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// For each of a solid's own axes, the size coordinate that scales it. A radius follows the vertical one.
fn size_axes(shape: &Shape, trunk_from_body: DQuat) -> [usize; 3] {
    // The weights break ties at 45° the same way on the left and on the right.
    let nearest = |axis: DVec3| {
        ((trunk_from_body * shape.owner_from_shape.rotation * axis).abs() * DVec3::new(1.0, 0.99, 1.01)).max_position()
    };
    match shape.geometry {
        Geometry::Sphere { .. } => [2; 3],
        Geometry::Box { .. } => DVec3::AXES.map(nearest),
        Geometry::Capsule { .. } | Geometry::Cylinder { .. } => match nearest(DVec3::Z) {
            2 => [0, 0, 2],
            along => [2, 2, along],
        },
    }
}

/// Scales a foot's solids about `centre_m`, a point in its body's frame, by a factor along each trunk axis.
pub(crate) fn resize_foot(foot: &mut Foot, centre_m: DVec3, trunk_from_body: DQuat, factors: DVec3) {
    for shape in &mut foot.shapes {
        let own = DVec3::from(size_axes(shape, trunk_from_body).map(|axis| factors[axis]));
        let position_m = &mut shape.owner_from_shape.position_m;
        *position_m += trunk_from_body.inverse() * ((factors - 1.0) * (trunk_from_body * (*position_m - centre_m)));
        match &mut shape.geometry {
            Geometry::Sphere { radius_m } => *radius_m *= own.x,
            Geometry::Box { half_size_m } => *half_size_m *= own,
            Geometry::Capsule { radius_m, half_length_m } | Geometry::Cylinder { radius_m, half_length_m } => {
                *radius_m *= own.x;
                *half_length_m *= own.z;
            }
        }
    }
}

/// The side of a foot's bounding box along a trunk axis.
pub(crate) fn foot_side_m(foot: &Foot, trunk_from_body: DQuat, axis: DVec3) -> f64 {
    let pose = Pose::turned(trunk_from_body);
    let reach_m = |direction| foot.shapes.iter().map(|shape| shape.extent_m(pose, direction)).fold(f64::MIN, f64::max);
    reach_m(axis) + reach_m(-axis)
}

pub(crate) fn bodies_at_rest(robot: &Robot) -> Vec<BodyRest> {
    let poses = robot.poses(&robot.nominal_rad());
    let mut rests: Vec<BodyRest> = Vec::with_capacity(poses.len());
    for (index, (body, pose)) in robot.bodies.iter().zip(&poses).enumerate() {
        let (parent, turn) = (body.parent.unwrap_or(0), DMat3::from_quat(pose.rotation));
        let foot = robot.feet.iter().position(|foot| foot.body == index);
        let mut rest = BodyRest {
            parent,
            trunk_from_body: pose.rotation,
            offset_m: pose.position_m - poses[parent].position_m,
            mass_kg: body.inertial.mass_kg,
            structure_kg: (body.inertial.mass_kg - robot.motors_kg(index)).max(0.0),
            com_m: pose.rotation * body.inertial.com_m,
            second_moment_kgm2: (turn * second_moment(body.inertial.inertia_kgm2) * turn.transpose()).to_cols_array(),
            foot,
            feet_below: usize::from(foot.is_some()),
            ..BodyRest::default()
        };
        if index > 0 {
            let mut joint = robot.joints[index - 1].clone();
            rest.axis = pose.rotation * joint.axis;
            // Unequal weights keep axes at 45° away from the border between two choices.
            rest.sign = rest.axis[(rest.axis.abs() * DVec3::new(1.0, 1.3, 0.8)).max_position()].signum();
            let own_pivot = if rest.axis.x.abs() > 0.8 { DVec3::Y } else { DVec3::X };
            rest.axis_pivot = body.mirror.and_then(|twin| rests.get(twin)).map_or(own_pivot, |twin| twin.axis_pivot);
            rest.travel_rad = joint.range_rad.map(|limit| limit - joint.actuator.nominal_rad);
            rest.held = joint.held;
            rest.drive = drive_mut(&mut joint).map(|value| *value);
            rest.depth = rests[parent].depth + 1;
        }
        rests.push(rest);
    }
    for index in (1..rests.len()).rev() {
        let BodyRest { parent, descendants, feet_below, .. } = rests[index];
        rests[parent].children += 1;
        rests[parent].descendants += descendants + 1;
        rests[parent].feet_below += feet_below;
    }
    rests
}

pub(crate) fn feet_at_rest(robot: &Robot, bodies: &[BodyRest]) -> Vec<FootRest> {
    let rest = |foot: &Foot| {
        let BodyRest { trunk_from_body, depth, .. } = bodies[foot.body];
        let share = 1.0 / foot.shapes.len() as f64;
        let place = |shape: &Shape| trunk_from_body * shape.owner_from_shape.position_m;
        let centre_m = foot.shapes.iter().map(place).sum::<DVec3>() * share;
        let spread: DMat3 = foot.shapes.iter().map(|shape| outer(place(shape) - centre_m) * share).sum();
        let mut extent = [DMat3::ZERO; 3];
        for shape in &foot.shapes {
            let axes = size_axes(shape, trunk_from_body);
            let mut add = |coordinate: usize, half_m: DVec3| {
                extent[coordinate] += outer(trunk_from_body * shape.owner_from_shape.rotation * half_m) * share;
            };
            let half_m = match shape.geometry {
                Geometry::Sphere { radius_m } => DVec3::splat(radius_m),
                Geometry::Box { half_size_m } => half_size_m,
                Geometry::Cylinder { radius_m, half_length_m } => DVec3::new(radius_m, radius_m, half_length_m),
                Geometry::Capsule { radius_m, half_length_m } => {
                    add(axes[0], DVec3::Z * radius_m);
                    DVec3::new(radius_m, radius_m, half_length_m)
                }
            };
            (0..3).for_each(|axis| add(axes[axis], DVec3::AXES[axis] * half_m[axis]));
        }
        let round = foot.shapes.iter().filter(|shape| !matches!(shape.geometry, Geometry::Box { .. })).count();
        FootRest {
            body: foot.body,
            centre_m,
            spread_m2: spread.to_cols_array(),
            extent_m2: extent.map(|moment| moment.to_cols_array()),
            roundness: round as f64 * share,
            solids: foot.shapes.len(),
            depth,
        }
    };
    robot.feet.iter().map(rest).collect()
}
