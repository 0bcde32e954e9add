use bodyshop_design::{
    Constraints, DesignSpace, FOOT_FEATURES, GENERAL_FEATURES, JOINT_FEATURES, describe, design_dim, realise,
};
use bodyshop_robots::Robot;
use burn::tensor::Device;
use glam::{DMat3, DVec3, dvec3};

use crate::fixtures::{assert_close, biped, build, features, quadruped, reframed, rng, robots};

fn with_motors() -> Constraints {
    Constraints { motors: bodyshop_robots::motors::builtin().to_vec(), ..Constraints::default() }
}

fn spaces() -> Vec<DesignSpace> {
    let both = |robot| {
        [Constraints::default(), with_motors(), Constraints::paper()].map(|it| DesignSpace::new(robot, &it).unwrap())
    };
    robots().iter().flat_map(both).collect()
}

#[test]
fn a_go2_shaped_robot_has_358_coordinates() {
    assert_eq!(design_dim(&quadruped()), 358);
    assert_eq!(DesignSpace::new(&quadruped(), &Constraints::paper()).unwrap().dim(), 358);
}

#[test]
fn the_zero_design_changes_nothing() {
    for space in spaces() {
        assert_eq!(build(&space, &vec![0.0; space.dim()]), space.original());
    }
}

#[test]
fn describing_a_realised_robot_gives_the_descriptions_of_its_design() {
    let spaces = spaces();
    let designs: Vec<Vec<f32>> = spaces.iter().map(|space| space.sample(&mut rng(3), 1.0)).collect();
    let pairs: Vec<(&DesignSpace, &[f32])> = spaces.iter().zip(designs.iter().map(Vec::as_slice)).collect();
    let (robots, batch) = realise(&pairs, &Device::flex());
    assert_eq!(
        [batch.joints.dims()[2], batch.feet.dims()[2], batch.general.dims()[1]],
        [JOINT_FEATURES, FOOT_FEATURES, GENERAL_FEATURES]
    );
    assert!(!batch.joints.clone().is_finite().bool_not().any().into_scalar::<bool>());
    for (index, robot) in robots.iter().enumerate() {
        // Alone, a robot has no padding.
        assert_close(&features(&describe(&[robot], &Device::flex()), 0), &features(&batch, index), 2e-3);
    }
}

#[test]
fn padding_is_finite_and_changes_no_output() {
    let (mut small, large) = (quadruped(), biped());
    small.bodies.truncate(7);
    small.joints.truncate(6);
    small.feet.truncate(2);
    small.proxies.truncate(3);
    let mixed = describe(&[&large, &small, &quadruped()], &Device::flex());
    assert_close(&features(&describe(&[&small], &Device::flex()), 0), &features(&mixed, 1), 1e-4);
    for tokens in [mixed.joints, mixed.feet] {
        assert!(tokens.try_into_vec_as::<f32>().unwrap().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn frames_zeros_and_axis_signs_change_no_description() {
    for robot in [quadruped(), biped()] {
        let other = reframed(&robot, 5);
        let both = describe(&[&robot, &other], &Device::flex());
        assert_close(&features(&both, 0), &features(&both, 1), 1e-3);
        assert_ne!(both.joint_signs[0], both.joint_signs[1]);
    }
}

#[test]
fn the_order_of_limbs_only_reorders_the_joints() {
    let (robot, mut swapped) = (quadruped(), quadruped());
    for body in [1, 4, 7, 10] {
        swapped.bodies[body].parent_from_body.position_m.x *= -1.0;
    }
    let joints = describe(&[&robot, &swapped], &Device::flex()).joints;
    let half =
        |design, first| joints.clone().narrow(0, design, 1).narrow(1, first, 6).try_into_vec_as::<f32>().unwrap();
    assert_close(&half(0, 0), &half(1, 6), 1e-3);
    assert_close(&half(0, 6), &half(1, 0), 1e-3);
}

fn assert_possible(robot: &Robot) {
    for body in &robot.bodies {
        let inertia = body.inertial.inertia_kgm2;
        let moment = DMat3::IDENTITY * 0.5 * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z) - inertia;
        let minor = moment.x_axis.x * moment.y_axis.y - moment.x_axis.y * moment.y_axis.x;
        assert!(
            body.inertial.mass_kg > 0.0 && moment.x_axis.x > 0.0 && minor > 0.0 && moment.determinant() > 0.0,
            "{body:?}"
        );
    }
    for joint in &robot.joints {
        let motor = joint.actuator;
        assert!(joint.range_rad[0] < motor.nominal_rad && motor.nominal_rad < joint.range_rad[1], "{joint:?}");
        let passive = [joint.damping_nms, joint.armature_kgm2, joint.stiffness_nm, joint.friction_nm];
        assert!(passive.iter().all(|&value| value >= 0.0) && joint.axis.is_normalized(), "{joint:?}");
        assert!(
            [motor.kp_nm, motor.kd_nms, motor.torque_limit_nm, motor.speed_limit_radps]
                .iter()
                .all(|&value| value > 0.0)
        );
    }
}

#[test]
fn every_design_is_physically_possible() {
    let mut rng = rng(7);
    for space in spaces() {
        // A range of 50 lands almost every coordinate on a corner of the box.
        for range in [1.0, 50.0].repeat(20) {
            assert_possible(&build(&space, &space.sample(&mut rng, range)));
        }
    }
}

#[test]
fn mirrored_designs_are_mirror_images_whatever_the_frames() {
    let flip = dvec3(1.0, -1.0, 1.0);
    for original in robots() {
        let everything = toml::from_str("free = ['hardware', 'nominal']").unwrap();
        let space = DesignSpace::new(&original, &everything).unwrap();
        let mut lopsided = DesignSpace::new(&original, &Constraints::paper()).unwrap().sample(&mut rng(11), 1.0);
        lopsided.resize(space.dim(), 0.5);
        let robot = build(&space, &lopsided);
        let poses = robot.poses(&robot.nominal_rad());
        for (index, body) in robot.bodies.iter().enumerate() {
            let twin = body.mirror.unwrap();
            let com = |at: usize| poses[at].point(robot.bodies[at].inertial.com_m);
            let inertia_times = |at: usize, vector: DVec3| {
                poses[at].rotation * (robot.bodies[at].inertial.inertia_kgm2 * (poses[at].rotation.inverse() * vector))
            };
            assert!((com(index) * flip).abs_diff_eq(com(twin), 1e-6), "{}", body.name);
            assert!((inertia_times(index, DVec3::ONE) * flip).abs_diff_eq(inertia_times(twin, flip), 1e-7));
            assert!((body.inertial.mass_kg - robot.bodies[twin].inertial.mass_kg).abs() < 1e-6);
            if index > 0 {
                // Where a point of the link goes at the two limits checks the axis and the limits together.
                let ends = |at: usize, point_m: DVec3| {
                    let joint = &robot.joints[at - 1];
                    let turn = |limit: f64| {
                        glam::DQuat::from_axis_angle(
                            poses[at].rotation * joint.axis,
                            limit - joint.actuator.nominal_rad,
                        )
                    };
                    joint.range_rad.map(|limit| turn(limit) * point_m)
                };
                let (own, twins) = (ends(index, DVec3::ONE), ends(twin, flip));
                assert!(
                    own.iter().all(|end| twins.iter().any(|other| (end * flip).abs_diff_eq(*other, 1e-6))),
                    "{}",
                    body.name
                );
            }
        }
        for foot in &robot.feet {
            let reach = |foot: &bodyshop_robots::Foot, direction| foot.shapes[0].extent_m(poses[foot.body], direction);
            let direction = DVec3::ONE.normalize();
            assert!((reach(foot, direction) - reach(&robot.feet[foot.mirror.unwrap()], direction * flip)).abs() < 1e-6);
        }
    }
}

#[test]
fn size_scales_the_stance_masses_and_motors_as_the_paper_does() {
    let original = reframed(&quadruped(), 4);
    let space = DesignSpace::new(&original, &Constraints::paper()).unwrap();
    let mut design = vec![0.0; space.dim()];
    design[..3].fill(0.625);
    let robot = build(&space, &design);
    let ratios = [
        robot.standing_height_m() / original.standing_height_m(),
        robot.task_size_m / original.task_size_m,
        robot.proxies[1].radius_m / original.proxies[1].radius_m,
        robot.joints[2].actuator.torque_limit_nm / original.joints[2].actuator.torque_limit_nm,
        (robot.mass_kg() / original.mass_kg()).cbrt(),
        (robot.bodies[3].inertial.inertia_kgm2.x_axis.x / original.bodies[3].inertial.inertia_kgm2.x_axis.x).powf(0.2),
    ];
    assert_close(&ratios.map(|ratio| ratio as f32), &[1.5; 6], 1e-5);
}
