//! Symmetric robots that can be written down in arbitrary frames.

use bodyshop_design::{Descriptions, DesignSpace, robots_of};
use bodyshop_robots::motors::{Motor, Provenance};
use bodyshop_robots::{Actuator, Body, Foot, Geometry, Inertial, Joint, Pose, Proxy, Robot, Shape};
use glam::{DMat3, DQuat, DVec3, dvec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub fn rng(seed: u64) -> Pcg64 {
    Pcg64::seed_from_u64(seed)
}

pub fn build(space: &DesignSpace, design: &[f32]) -> Robot {
    robots_of(&[(space, design)]).remove(0)
}

/// The real joints', feet's and general features of one design of a batch.
pub fn features(descriptions: &Descriptions, design: usize) -> Vec<f32> {
    let tokens = [
        (&descriptions.joints, descriptions.joint_counts[design]),
        (&descriptions.feet, descriptions.foot_counts[design]),
    ];
    let tokens = tokens
        .map(|(all, count)| all.clone().narrow(0, design, 1).narrow(1, 0, count).try_into_vec_as::<f32>().unwrap());
    [tokens.concat(), descriptions.general.clone().narrow(0, design, 1).try_into_vec_as().unwrap()].concat()
}

#[track_caller]
pub fn assert_close(left: &[f32], right: &[f32], tolerance: f32) {
    assert_eq!(left.len(), right.len());
    for (index, (left, right)) in left.iter().zip(right).enumerate() {
        assert!((left - right).abs() <= tolerance, "entry {index}: {left} against {right}");
    }
}

fn inertial(mass_kg: f64, com_m: DVec3, side: f64) -> Inertial {
    let product = 1e-4 * side;
    let inertia = DMat3::from_cols_array(&[4e-3, product, 2e-4, product, 5e-3, -product, 2e-4, -product, 3e-3]);
    Inertial { mass_kg, com_m, inertia_kgm2: inertia * mass_kg }
}

/// Adds a chain of links, each an offset from its parent and an axis, and returns its bodies.
fn add_chain(robot: &mut Robot, name: &str, side: f64, links: &[(DVec3, DVec3)]) -> std::ops::Range<usize> {
    let (first, flip) = (robot.bodies.len(), dvec3(1.0, if side < 0.0 { -1.0 } else { 1.0 }, 1.0));
    for (index, &(offset_m, axis)) in links.iter().enumerate() {
        let body = first + index;
        robot.bodies.push(Body {
            name: format!("{name}_link{index}").into(),
            parent: Some(if index == 0 { 0 } else { body - 1 }),
            parent_from_body: Pose::at(offset_m * flip),
            inertial: inertial(1.2 / (1.0 + index as f64), dvec3(0.01, 0.005 * side, -0.04), side),
            mirror: Some(body.wrapping_add_signed(side as isize * links.len() as isize)),
        });
        let turn = if side < 0.0 { -axis * flip } else { axis };
        robot.joints.push(Joint {
            name: format!("{name}_joint{index}").into(),
            axis: turn.normalize(),
            range_rad: if side == 0.0 { [-0.7, 0.7] } else { [-0.3, 1.1] },
            damping_nms: 0.05 * index as f64,
            armature_kgm2: 0.01,
            added_armature_kgm2: 0.0,
            stiffness_nm: 0.02 * index as f64,
            spring_rest_rad: 0.0,
            friction_nm: 0.1 * index as f64,
            held: side == 0.0,
            actuator: Actuator {
                nominal_rad: 0.0,
                kp_nm: 20.0,
                kd_nms: 0.5,
                torque_limit_nm: 24.0,
                speed_limit_radps: 30.0,
            },
            motor: Motor::estimated(24.0, 30.0),
            motor_body: if index == 0 { 0 } else { body - 1 },
        });
    }
    first..robot.bodies.len()
}

fn add_legs(robot: &mut Robot, name: &str, links: &[(DVec3, DVec3)], solids: &[(DVec3, Geometry)]) {
    for (side, suffix) in [(1.0, "l"), (-1.0, "r")] {
        let body = add_chain(robot, &format!("{name}{suffix}"), side, links).end - 1;
        let shape = |&(centre_m, geometry): &(DVec3, Geometry)| Shape {
            owner_from_shape: Pose::at(centre_m * dvec3(1.0, side, 1.0)),
            geometry,
        };
        let mirror = Some(robot.feet.len().wrapping_add_signed(side as isize));
        robot.feet.push(Foot {
            name: format!("{name}{suffix}_foot").into(),
            body,
            shapes: solids.iter().map(shape).collect(),
            mirror,
        });
        robot.proxies.push(Proxy {
            body,
            centre_m: solids[0].0 * dvec3(1.0, side, 1.0),
            radius_m: 0.02,
            on_foot: true,
        });
    }
}

fn trunk(name: &str) -> Robot {
    let inertial = inertial(7.0, dvec3(0.02, 0.0, 0.01), 0.0);
    Robot {
        name: name.into(),
        bodies: vec![Body {
            name: "trunk".into(),
            parent: None,
            parent_from_body: Pose::IDENTITY,
            inertial,
            mirror: Some(0),
        }],
        joints: Vec::new(),
        feet: Vec::new(),
        proxies: vec![Proxy { body: 0, centre_m: dvec3(0.1, 0.0, 0.0), radius_m: 0.06, on_foot: false }],
        imu_position_m: dvec3(-0.02, 0.0, 0.04),
        action_scale_rad: 0.3,
        ground_friction: 1.0,
        clock_scale: 1.0,
        task_size_m: 0.48,
        task_scale: Default::default(),
        root_from_trunk: Pose::IDENTITY,
    }
}

/// Shaped like a Go2: 13 bodies and four sphere feet.
pub fn quadruped() -> Robot {
    let mut robot = trunk("quadruped");
    for (name, x) in [("f", 0.19), ("h", -0.19)] {
        let links =
            [(dvec3(x, 0.05, 0.0), DVec3::X), (dvec3(0.0, 0.09, 0.0), DVec3::Y), (dvec3(-0.15, 0.0, -0.15), DVec3::Y)];
        add_legs(&mut robot, name, &links, &[(dvec3(0.15, 0.0, -0.15), Geometry::Sphere { radius_m: 0.022 })]);
    }
    robot
}

/// Five-joint legs with a slanted axis, feet of several solids, and a waist on the centre line.
pub fn biped() -> Robot {
    let mut robot = trunk("biped");
    let down = |length_m: f64| dvec3(0.02, 0.0, -length_m);
    let links = [
        (dvec3(0.0, 0.08, -0.1), DVec3::Z),
        (down(0.05), dvec3(1.0, 0.2, 0.4)),
        (down(0.05), DVec3::Y),
        (down(0.25), DVec3::Y),
        (down(0.25), DVec3::Y),
    ];
    let solids = [
        (dvec3(0.03, 0.0, -0.04), Geometry::Box { half_size_m: dvec3(0.08, 0.03, 0.01) }),
        (dvec3(-0.05, 0.01, -0.02), Geometry::Capsule { radius_m: 0.01, half_length_m: 0.01 }),
        (dvec3(0.1, -0.01, -0.03), Geometry::Cylinder { radius_m: 0.015, half_length_m: 0.01 }),
    ];
    add_legs(&mut robot, "leg", &links, &solids);
    add_chain(&mut robot, "waist", 0.0, &[(dvec3(0.0, 0.0, 0.1), DVec3::Z), (dvec3(0.01, 0.0, 0.1), DVec3::Y)]);
    robot
}

/// The same physical robot with each link's frame turned, each joint's zero moved and some axes reversed.
pub fn reframed(robot: &Robot, seed: u64) -> Robot {
    let (mut rng, mut robot) = (rng(seed), robot.clone());
    for body in 1..robot.bodies.len() {
        let old_from_new = DQuat::from_scaled_axis(DVec3::from_array(rng.random()) * 4.0 - 2.0);
        let (new_from_old, shift_rad) = (Pose::turned(old_from_new.inverse()), rng.random_range(-1.0..1.0));
        let (joint, own) = (&mut robot.joints[body - 1], &mut robot.bodies[body]);
        own.parent_from_body.rotation *= DQuat::from_axis_angle(joint.axis, -shift_rad) * old_from_new;
        let sign = if rng.random() { 1.0 } else { -1.0 };
        joint.axis = sign * (new_from_old.rotation * joint.axis);
        joint.actuator.nominal_rad = sign * (joint.actuator.nominal_rad + shift_rad);
        joint.range_rad = joint.range_rad.map(|limit| sign * (limit + shift_rad));
        joint.range_rad.sort_by(f64::total_cmp);
        let turn = DMat3::from_quat(new_from_old.rotation);
        own.inertial.com_m = turn * own.inertial.com_m;
        own.inertial.inertia_kgm2 = turn * own.inertial.inertia_kgm2 * turn.transpose();
        for child in robot.bodies.iter_mut().filter(|child| child.parent == Some(body)) {
            child.parent_from_body = new_from_old * child.parent_from_body;
        }
        for shape in robot.feet.iter_mut().filter(|foot| foot.body == body).flat_map(|foot| &mut foot.shapes) {
            shape.owner_from_shape = new_from_old * shape.owner_from_shape;
        }
        robot
            .proxies
            .iter_mut()
            .filter(|proxy| proxy.body == body)
            .for_each(|proxy| proxy.centre_m = turn * proxy.centre_m);
    }
    robot
}

pub fn robots() -> [Robot; 2] {
    [reframed(&quadruped(), 1), reframed(&biped(), 2)]
}

/// The distance from the first leg's second joint to its third.
pub fn thigh_m(robot: &Robot) -> f64 {
    robot.bodies[3].parent_from_body.position_m.length()
}

/// A row of a table: the fixtures' own motor, with another motor constant and mass.
pub fn motor_row(model: &str, constant_factor: f64, mass_factor: f64) -> Motor {
    let own = quadruped().joints.remove(0).motor;
    Motor {
        model: Some(model.into()),
        provenance: Provenance::Stated,
        mass_kg: mass_factor * own.mass_kg,
        motor_constant_nm_per_sqrt_w: constant_factor * own.motor_constant_nm_per_sqrt_w,
        peak_torque_nm: 25.0,
        ..own
    }
}
