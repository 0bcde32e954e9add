//! The physics against MuJoCo, against conservation laws, and against itself.

use bodyshop_engine::{Case, Cases, GRAVITY_MPS2, Group, KernelForm, Physics, State, self_check, simulate, stands};
use bodyshop_robots::{Body, Foot, Geometry, MAX_FEET, MAX_JOINTS, Pose, Robot, Shape};
use glam::{DQuat, DVec3};

use crate::support::*;

#[test]
fn both_forms_give_mujocos_answers() {
    for form in FORMS {
        let check = self_check(&GPU, form).unwrap();
        assert!(check.cases >= 100 && check.worst_error < 1e-2, "{form:?}: {check:?}");
    }
}

#[test]
fn the_forms_agree_over_a_rollout_of_mixed_robots() {
    let robots = ["quadruped", "humanoid", "hexapod"].map(built_in);
    let groups = robots.each_ref().map(|robot| group(robot, 1));
    let [table, unrolled] =
        FORMS.map(|form| flail(&mut Physics::new(&GPU, &groups, form).unwrap(), &robots.each_ref(), 5, 0.2));
    for (table, unrolled) in table.iter().zip(&unrolled) {
        assert!(largest_difference(table, unrolled) < 5e-3, "{table:?}\n{unrolled:?}");
    }
}

#[test]
fn a_standing_robots_ground_force_is_its_weight() {
    let robots = ["quadruped-large", "biped", "humanoid", "hexapod"].map(built_in);
    let mut physics = Physics::new(&GPU, &robots.each_ref().map(|robot| group(robot, 1)), KernelForm::Table).unwrap();
    physics.hold_trunks(&[false, true, true, false]).unwrap();
    physics.step(1600).unwrap();
    for (robot, report) in robots.iter().zip(physics.reports().unwrap()) {
        let weight_n = robot.mass_kg() * f64::from(GRAVITY_MPS2);
        assert!(report.ground_force_w_n.distance(DVec3::Z * weight_n) < 0.01 * weight_n, "{}: {report:?}", robot.name);
    }
}

fn centre_of_mass_m(robot: &Robot, state: &State) -> DVec3 {
    let world_from_trunk = Pose { position_m: state.position_w_m, rotation: state.world_from_base };
    let moments = (robot.bodies.iter().zip(robot.poses(&state.angles_rad)))
        .map(|(body, pose)| body.inertial.mass_kg * (world_from_trunk * pose).point(body.inertial.com_m));
    moments.sum::<DVec3>() / robot.mass_kg()
}

#[test]
fn flailing_in_the_air_leaves_the_centre_of_mass_in_free_fall() {
    let robot = built_in("humanoid");
    let start = State { position_w_m: DVec3::Z * 5.0, velocity_w_mps: DVec3::X, ..State::standing(&robot) };
    let mut physics = Physics::new(&GPU, &[group(&robot, 1)], KernelForm::Table).unwrap();
    physics.set_states(std::slice::from_ref(&start)).unwrap();
    let end = &flail(&mut physics, &[&robot], 20, 0.5)[0];
    // Velocity is integrated before position, so n steps fall as far as n (n + 1) / 2 would suggest.
    let flight_m = DVec3::new(0.4, 0.0, -f64::from(GRAVITY_MPS2) * 0.4 * 0.405 / 2.0);
    let error_m = centre_of_mass_m(&robot, end) - centre_of_mass_m(&robot, &start) - flight_m;
    assert!(error_m.length() < 3e-3, "{error_m}");
    assert!(end.position_w_m.distance(start.position_w_m + flight_m) > 2.0 * error_m.length());
}

#[test]
fn starting_a_kilometre_away_changes_nothing() {
    let robot = built_in("quadruped");
    let (near, away_m) = (State::standing(&robot), DVec3::new(1000.0, -1000.0, 0.0));
    let mut physics = Physics::new(&GPU, &[group(&robot, 2)], KernelForm::Table).unwrap();
    physics.set_states(&[near.clone(), State { position_w_m: near.position_w_m + away_m, ..near }]).unwrap();
    let mut ends = flail(&mut physics, &[&robot; 2], 25, 0.3);
    ends[1].position_w_m -= away_m;
    assert!(largest_difference(&ends[0], &ends[1]) < 1e-12);
}

const CHANGES: [Change<Robot>; 17] = [
    ("mass", |robot| robot.bodies[2].inertial.mass_kg *= 1.2),
    ("centre of mass", |robot| robot.bodies[2].inertial.com_m.x += 0.01),
    ("inertia", |robot| robot.bodies[0].inertial.inertia_kgm2 *= 1.2),
    ("position", |robot| robot.bodies[2].parent_from_body.position_m.x += 0.01),
    ("tilt", |robot| robot.bodies[2].parent_from_body.rotation *= DQuat::from_rotation_z(0.02)),
    ("axis", |robot| robot.joints[1].axis = DQuat::from_rotation_z(0.1) * robot.joints[1].axis),
    ("lower limit", |robot| robot.joints[0].range_rad[0] = robot.joints[0].actuator.nominal_rad),
    ("upper limit", |robot| robot.joints[0].range_rad[1] = robot.joints[0].actuator.nominal_rad),
    ("damping", |robot| robot.joints[1].damping_nms += 0.1),
    ("armature", |robot| robot.joints[1].armature_kgm2 += 0.001),
    ("stiffness", |robot| robot.joints[2].stiffness_nm += 0.1),
    ("dry friction", |robot| robot.joints[1].friction_nm += 0.1),
    ("P gain", |robot| robot.joints[1].actuator.kp_nm *= 1.2),
    ("D gain", |robot| robot.joints[1].actuator.kd_nms *= 1.2),
    ("torque limit", |robot| robot.joints[1].actuator.torque_limit_nm = 1.0),
    ("foot size", |robot| robot.feet[0].shapes[0].geometry = Geometry::Sphere { radius_m: 0.04 }),
    ("ground friction", |robot| robot.ground_friction *= 0.7),
];

#[test]
fn a_design_in_a_slot_steps_as_that_robot_does_and_every_number_matters() {
    let robot = built_in("quadruped");
    let mut designs = vec![robot.clone(); CHANGES.len() + 1];
    CHANGES.iter().zip(&mut designs).for_each(|((_, change), design)| change(design));
    let count = designs.len();
    let roll_out = |mut physics: Physics| {
        physics.set_states(&vec![State::standing(&robot); count]).unwrap();
        flail(&mut physics, &vec![&robot; count], 25, 0.3)
    };

    let mut slotted = Physics::new(&GPU, &[Group { robot: &robot, envs: count, slots: count }], FORMS[1]).unwrap();
    for _ in 0..2 {
        slotted.set_designs(&designs.iter().enumerate().collect::<Vec<_>>()).unwrap();
    }
    let ends = roll_out(slotted);
    let fresh: Vec<_> = designs.iter().map(|design| group(design, 1)).collect();
    assert_eq!(ends, roll_out(Physics::new(&GPU, &fresh, FORMS[1]).unwrap()));
    for ((name, _), end) in CHANGES.iter().zip(&ends) {
        assert!(largest_difference(end, &ends[count - 1]) > 1e-3, "{name} has no effect");
    }
}

#[test]
fn a_robot_with_weak_motors_or_a_dragging_belly_does_not_stand() {
    let sound = built_in("hexapod");
    let (mut weak, mut dragging) = (sound.clone(), sound.clone());
    weak.joints.iter_mut().for_each(|joint| joint.actuator.torque_limit_nm *= 1e-3);
    dragging.proxies.iter_mut().find(|proxy| proxy.body == 0).unwrap().radius_m = 1.0;
    let found = stands(&GPU, &[&sound, &weak, &dragging, &built_in("point-foot-biped")]).unwrap();
    assert_eq!(found, [true, false, false, true]);
}

/// A trunk on 32 stiff legs of up to four joints, each ending in two boxes: every limit at once.
fn millipede() -> Robot {
    let model = built_in("quadruped");
    let mut robot = Robot { joints: Vec::new(), feet: Vec::new(), proxies: Vec::new(), ..model.clone() };
    robot.bodies.truncate(1);
    for joint in 0..MAX_JOINTS {
        let (leg, parent) = (joint / 4, if joint % 4 == 0 { 0 } else { joint });
        let hip_m = DQuat::from_rotation_z(leg as f64 * std::f64::consts::TAU / 32.0) * DVec3::X * 0.5;
        let parent_from_body = Pose::at(if parent == 0 { hip_m } else { DVec3::Z * -0.02 });
        robot.bodies.push(Body { parent: Some(parent), parent_from_body, ..model.bodies[1].clone() });
        robot.joints.push(model.joints[0].clone());
        robot.joints[joint].actuator.nominal_rad = 0.0;
    }
    for body in (1..=MAX_FEET).map(|leg| (4 * leg).min(MAX_JOINTS)) {
        let geometry = Geometry::Box { half_size_m: DVec3::splat(0.02) };
        let shapes = [-0.02, 0.02].map(|x| Shape { owner_from_shape: Pose::at(DVec3::X * x), geometry }).to_vec();
        robot.feet.push(Foot { name: "foot".into(), body, shapes, mirror: None });
    }
    robot
}

#[test]
#[ignore = "takes many minutes to compile on Mesa 22; .ci/run runs it"]
fn the_largest_robot_is_carried_by_the_ground() {
    let robot = millipede();
    let mut physics = Physics::new(&GPU, &[group(&robot, 16)], KernelForm::Auto).unwrap();
    assert_eq!(physics.forms(), [KernelForm::Table]);
    physics.step(100).unwrap();
    let force_n = physics.reports().unwrap()[0].ground_force_w_n.z;
    assert_close("the ground's force", force_n, robot.mass_kg() * f64::from(GRAVITY_MPS2), 0.01);
}

fn cases_of(robot: &Robot, steps: &[u32]) -> Cases {
    let joints = robot.joints.len();
    let case = |&steps| Case {
        qpos: [vec![0.0, 0.0, robot.standing_height_m(), 1.0, 0.0, 0.0, 0.0], robot.nominal_rad()].concat(),
        qvel: random_values(0, 6 + joints, 1.0).into_iter().map(f64::from).collect(),
        targets: random_values(1, joints, 0.5).into_iter().map(f64::from).collect(),
        steps,
    };
    let names = robot.joints.iter().map(|joint| joint.name.to_string());
    Cases { joints: names.collect(), cases: steps.iter().map(case).collect(), ground: Default::default() }
}

#[test]
fn cases_take_their_own_steps_and_their_own_joint_order() {
    let robot = built_in("quadruped");
    let run = |cases: &Cases| simulate(&GPU, &[(&robot, cases)], KernelForm::Table).unwrap().concat();
    let together = run(&cases_of(&robot, &[7, 0, 10]));
    assert_eq!(together[0], run(&cases_of(&robot, &[7]))[0]);
    assert_eq!(together[1].qvel, cases_of(&robot, &[0]).cases[0].qvel);
    assert_ne!(together[0], together[2]);

    let mut reversed = cases_of(&robot, &[7]);
    let Case { qpos, qvel, targets, .. } = &mut reversed.cases[0];
    [&mut qpos[7..], &mut qvel[6..], targets].into_iter().for_each(|values| values.reverse());
    reversed.joints.reverse();
    let mut answer = run(&reversed).remove(0);
    answer.qpos[7..].reverse();
    answer.qvel[6..].reverse();
    assert_eq!(answer, together[0]);
}

#[test]
fn faulty_cases_are_refused_by_name() {
    let robot = built_in("quadruped");
    let faults: [Change<Cases>; 7] = [
        ("names `tail`", |given| given.joints[0] = "tail".into()),
        ("twice", |given| given.joints[0] = given.joints[1].clone()),
        ("leaves out", |given| given.joints.truncate(11)),
        ("cases[1]: `qvel` has 3 values", |given| given.cases[1].qvel.truncate(3)),
        ("cases[0]: the quaternion", |given| given.cases[0].qpos[3] = 0.0),
        ("beyond single precision", |given| given.cases[0].targets[0] = 1e60),
        ("`steps` is", |given| given.cases[0].steps = u32::MAX),
    ];
    for (words, fault) in faults {
        let mut cases = cases_of(&robot, &[1, 1]);
        fault(&mut cases);
        assert_refused(simulate(&GPU, &[(&robot, &cases)], KernelForm::Table), words);
    }
}
