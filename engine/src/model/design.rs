//! Packs one design's numbers, with everything that derives from them, for the design buffer.

use bodyshop_robots::{Geometry, Inertial, Joint, Pose, Proxy, Robot, Shape};
use bodyshop_shaders::Record;
use bodyshop_shaders::layout::{JointDesign, MassDesign, ProxyDesign, RobotDesign, ShapeDesign};
use glam::{DMat3, DQuat, DVec3};

use super::structure::{Structure, refuse, shapes_by_body};
use crate::EngineError;
use crate::task::task_scale;

/// Observations divide by the standing height.
const MIN_STANDING_HEIGHT_M: f64 = 1e-3;
/// The friction pyramid's softness is proportional to the square of the friction, so f32 cannot take much less.
const MIN_GROUND_FRICTION: f64 = 0.01;

impl Structure {
    /// The size of one design, in quads of four words.
    pub fn design_quads(&self) -> usize {
        RobotDesign::QUADS
            + self.topology.bodies.len() * MassDesign::QUADS
            + self.joints() * JointDesign::QUADS
            + self.topology.shapes.len() * ShapeDesign::QUADS
            + self.topology.proxies() as usize * ProxyDesign::QUADS
    }

    /// The words of a design, which must have this structure.
    pub fn pack(&self, design: &Robot) -> Result<Vec<u32>, EngineError> {
        if Self::of(design)? != *self {
            return Err(refuse(design, "a design needs the tree, feet and proxies of its slot's robot"));
        }
        check_numbers(design)?;
        // The solver weighs constraints by the mobility with all joints at zero, as MuJoCo does.
        let weights = design.mobility(&design.poses(&vec![0.0; design.joints.len()])).ok_or_else(|| {
            refuse(design, "some motion has no inertia; give every link a mass, or its joint an armature")
        })?;
        // The kernels turn every hinge about z, so each body's frame is turned to match.
        let hinge_turns = design.joints.iter().map(|joint| DQuat::from_rotation_arc(joint.axis.normalize(), DVec3::Z));
        let turned_from_body: Vec<_> = [DQuat::IDENTITY].into_iter().chain(hinge_turns).map(Pose::turned).collect();

        let mut words = Vec::with_capacity(4 * self.design_quads());
        append(&mut words, robot_design(design));
        for (body, turn) in design.bodies.iter().zip(&turned_from_body) {
            append(&mut words, mass_design(&body.inertial, turn));
        }
        for (index, (joint, body)) in design.joints.iter().zip(&design.bodies[1..]).enumerate() {
            let parent_turn = turned_from_body[body.parent.unwrap_or(0)];
            let parent_from_body = parent_turn * body.parent_from_body * turned_from_body[index + 1].inverse();
            append(&mut words, joint_design(joint, parent_from_body, weights.inverse_inertias[index]));
        }
        for (_, foot, shape) in shapes_by_body(design) {
            let inverse_mass = weights.inverse_masses[foot.body];
            append(&mut words, shape_design(shape, turned_from_body[foot.body], inverse_mass, foot.shapes.len()));
        }
        let mut proxies = design.proxies.clone();
        proxies.sort_by_key(|proxy| proxy.body);
        for (proxy, rivals) in proxies.iter().zip(rivals(design, &proxies)) {
            append(&mut words, proxy_design(proxy, turned_from_body[proxy.body], rivals));
        }
        Ok(words)
    }
}

pub(super) fn append<R: Record>(words: &mut Vec<u32>, record: R) {
    words.extend_from_slice(bytemuck::cast_slice(&[record]));
    words.resize(words.len().next_multiple_of(4), 0);
}

fn check_numbers(design: &Robot) -> Result<(), EngineError> {
    let finite = |value: f64| (value as f32).is_finite();
    for body in &design.bodies {
        let (Inertial { mass_kg, com_m, inertia_kgm2 }, pose) = (body.inertial, body.parent_from_body);
        let placed = pose.position_m.is_finite() && pose.rotation.is_finite();
        if !(placed && finite(mass_kg) && mass_kg >= 0.0 && com_m.is_finite() && inertia_kgm2.is_finite()) {
            return Err(refuse(design, format!("body `{}` needs a finite pose, mass and inertia", body.name)));
        }
    }
    for joint in &design.joints {
        let (motor, [lower, upper]) = (joint.actuator, joint.range_rad);
        let passive = [joint.damping_nms, joint.armature_kgm2, joint.stiffness_nm, joint.friction_nm, upper - lower];
        let sound = passive.into_iter().chain([motor.kp_nm, motor.kd_nms]).all(|value| finite(value) && value >= 0.0)
            && motor.torque_limit_nm >= 0.0
            && motor.speed_limit_radps >= 0.0
            && finite(motor.nominal_rad)
            && finite(joint.spring_rest_rad)
            && joint.axis.try_normalize().is_some();
        if !sound {
            let needs = "an axis, ordered limits, and gains, damping and friction that are finite and not negative";
            return Err(refuse(design, format!("joint `{}` needs {needs}", joint.name)));
        }
        let figures = [joint.motor.motor_constant_nm_per_sqrt_w, joint.motor.no_load_speed_radps];
        if !figures.iter().all(|figure| (1e-15..1e7).contains(figure)) {
            let remedy = "give it one with a motor constant and a speed, or call `Robot::estimate_motors`";
            return Err(refuse(design, format!("joint `{}` has no motor; {remedy}", joint.name)));
        }
    }
    if !(finite(design.ground_friction) && design.ground_friction >= MIN_GROUND_FRICTION) {
        let found = design.ground_friction;
        return Err(refuse(
            design,
            format!("the ground's friction is {found}; make it at least {MIN_GROUND_FRICTION}"),
        ));
    }
    let task =
        [design.action_scale_rad, design.task_size_m, design.standing_height_m(), design.imu_position_m.length()];
    let proxies = design.proxies.iter().map(|proxy| proxy.centre_m.length() + proxy.radius_m);
    let soles = shapes_by_body(design).map(|(.., shape)| shape.extent_m(Pose::IDENTITY, DVec3::Z));
    if !task.into_iter().chain(proxies).chain(soles).all(finite) {
        return Err(refuse(design, "the action scale, task size, IMU position, feet and proxies must be finite"));
    }
    if !(design.task_size_m > 0.0 && finite(design.clock_scale) && design.clock_scale > 0.0) {
        return Err(refuse(design, "the task size and the clock scale must be above zero"));
    }
    Ok(())
}

fn narrow(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}

fn robot_design(design: &Robot) -> RobotDesign {
    let scale = task_scale(design);
    RobotDesign {
        imu_position_b_m: narrow(design.imu_position_m),
        action_scale_rad: design.action_scale_rad as f32,
        ground_friction: design.ground_friction as f32,
        task_size_m: design.task_size_m as f32,
        standing_height_m: design.standing_height_m().max(MIN_STANDING_HEIGHT_M) as f32,
        mass_kg: design.mass_kg() as f32,
        top_speed_mps: scale.top_speed_mps.map(|speed| speed as f32),
        task_mass_kg: scale.mass_kg as f32,
        clock_scale: design.clock_scale as f32,
    }
}

fn mass_design(inertial: &Inertial, turn: &Pose) -> MassDesign {
    let axes = DMat3::from_quat(turn.rotation);
    let inertia = (axes * inertial.inertia_kgm2 * axes.transpose()).as_mat3();
    MassDesign {
        com_l_m: narrow(turn.point(inertial.com_m)),
        mass_kg: inertial.mass_kg as f32,
        moments_kgm2: [inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z],
        products_kgm2: [inertia.y_axis.z, inertia.z_axis.x, inertia.x_axis.y],
    }
}

fn joint_design(joint: &Joint, parent_from_body: Pose, inverse_inertia: f64) -> JointDesign {
    let (motor, stall_nm) = (joint.actuator, joint.motor.stall_torque_nm());
    JointDesign {
        parent_from_body: parent_from_body.rotation.normalize().as_quat().to_array(),
        position_m: narrow(parent_from_body.position_m),
        inverse_inertia: inverse_inertia as f32,
        range_rad: joint.range_rad.map(|limit| limit as f32),
        damping_nms: joint.damping_nms as f32,
        armature_kgm2: joint.armature_kgm2 as f32,
        stiffness_nm: joint.stiffness_nm as f32,
        spring_rest_rad: joint.spring_rest_rad as f32,
        friction_nm: joint.friction_nm as f32,
        kp_nm: motor.kp_nm as f32,
        kd_nms: motor.kd_nms as f32,
        torque_limit_nm: (motor.torque_limit_nm as f32).min(f32::MAX),
        stall_torque_nm: stall_nm.map_or(f32::MAX, |stall_nm| stall_nm as f32),
        back_emf_nms: stall_nm.map_or(0.0, |stall_nm| stall_nm / joint.motor.no_load_speed_radps) as f32,
        heat_w_per_nm2: joint.motor.motor_constant_nm_per_sqrt_w.powi(-2) as f32,
        nominal_rad: motor.nominal_rad as f32,
        speed_limit_radps: (motor.speed_limit_radps as f32).min(f32::MAX),
        held: f32::from(joint.held),
    }
}

fn shape_design(shape: &Shape, turn: Pose, inverse_mass: f64, shapes_in_foot: usize) -> ShapeDesign {
    let pose = turn * shape.owner_from_shape;
    let size_m = match shape.geometry {
        Geometry::Sphere { radius_m } => DVec3::splat(radius_m),
        Geometry::Box { half_size_m } => half_size_m,
        Geometry::Capsule { radius_m, half_length_m } | Geometry::Cylinder { radius_m, half_length_m } => {
            DVec3::new(radius_m, radius_m, half_length_m)
        }
    };
    ShapeDesign {
        body_from_shape: pose.rotation.normalize().as_quat().to_array(),
        position_l_m: narrow(pose.position_m),
        inverse_mass: inverse_mass as f32,
        size_m: narrow(size_m),
        share: (shapes_in_foot as f32).recip(),
    }
}

fn proxy_design(proxy: &Proxy, turn: Pose, rivals: u64) -> ProxyDesign {
    ProxyDesign {
        centre_l_m: narrow(turn.point(proxy.centre_m)),
        radius_m: proxy.radius_m as f32,
        on_foot: proxy.on_foot.into(),
        rivals_low: rivals as u32,
        rivals_high: (rivals >> 32) as u32,
    }
}

/// For each proxy, a bit for each earlier one on another body that is clear of it in the stance.
fn rivals(design: &Robot, proxies: &[Proxy]) -> Vec<u64> {
    let poses = design.poses(&design.nominal_rad());
    let placed: Vec<_> = proxies.iter().map(|proxy| (proxy, poses[proxy.body].point(proxy.centre_m))).collect();
    let clear = |a: usize, b: usize| {
        let ((a, a_centre_m), (b, b_centre_m)) = (placed[a], placed[b]);
        a.body != b.body && a_centre_m.distance(b_centre_m) > a.radius_m + b.radius_m
    };
    (0..placed.len()).map(|own| (0..own).map(|other| u64::from(clear(own, other)) << other).sum()).collect()
}
