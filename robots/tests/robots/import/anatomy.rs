//! Legs, feet, heading, stance and gains, from shape alone.

use bodyshop_robots::{Geometry, Inertial, families};

use super::*;

fn feet(robot: &Robot) -> Vec<&str> {
    robot.feet.iter().map(|foot| &*foot.name).collect()
}

#[test]
fn a_biped_stands_with_bent_knees_and_flat_soles_under_its_centre_of_mass() {
    let robot = read(&biped()).robot;
    assert_sound_stance(&robot);
    let poses = robot.poses(&robot.nominal_rad());
    let com_m = Inertial::sum(robot.bodies.iter().zip(&poses).map(|(body, &pose)| body.inertial.moved(pose))).com_m;
    for foot in &robot.feet {
        let sole = poses[foot.body] * foot.shapes[0].owner_from_shape;
        assert!(sole.rotation.angle_between(glam::DQuat::IDENTITY) < 1e-5);
        assert!((sole.position_m.x - com_m.x).abs() < 1e-3);
    }
    assert!((0.5..1.0).contains(&robot.joints[3].actuator.nominal_rad));
    assert_eq!(robot.feet.iter().map(|foot| foot.mirror).collect::<Vec<_>>(), [Some(1), Some(0)]);
    assert!((1..=6).all(|body| robot.bodies[body].mirror == Some(body + 6)));
}

#[test]
fn the_stance_is_the_same_however_the_file_is_turned() {
    let turns = ["1.5707963 0 0", "0 -1.5707963 0", "3.1415927 0 0", "0 0 1.5707963", "0 0 3.1415927", "0.5 0.9 -2"];
    for name in families::preset_names() {
        let text = families::preset(name).unwrap();
        let upright = read(&text);
        for rpy in turns {
            let turned = read(&mounted(&text, &upright.tree.links[0].name, "0 0 0", rpy));
            assert!(noted(&turned, &["face"]), "{name} {rpy}");
            assert_same_stance(&turned.robot, &upright.robot);
        }
    }
}

#[test]
fn arms_are_held_and_lowered_while_fingers_and_toes_are_locked() {
    let limbs = |(side, y): (&str, f64)| {
        let [shoulder, along] = [format!("0 {} 0.3", 0.2 * y), format!("0 {} 0", 0.2 * y)];
        let arm = [(&*shoulder, "1 0 0"), ("0 0 0", "0 1 0"), (&*along, "0 0 1"), (&*along, "0 0 1")];
        let digit = |name| chain(&format!("{side}m3"), &format!("{side}{name}"), &[("0.02 0 0", "0 1 0"); 2], "");
        let toe = chain(&format!("{side}5"), &format!("{side}t"), &[("0.12 0 -0.04", "0 1 0")], "");
        chain("trunk", &format!("{side}m"), &arm, "") + &digit("x") + &digit("y") + &toe
    };
    let waist = chain("trunk", "w", &[("0 0 -0.1", "0 0 1")], "");
    let imported = read(&robot(&(waist + &two_legs("w0", &sole()) + &limbs(("a", 1.0)) + &limbs(("b", -1.0)))));
    let robot = &imported.robot;
    assert_eq!(feet(robot), ["a5", "b5"]);
    let held: Vec<_> = robot.joints.iter().filter(|joint| joint.held).map(|joint| &joint.name[..3]).collect();
    assert_eq!(held, ["w0_", "am0", "am1", "am2", "am3", "bm0", "bm1", "bm2", "bm3"]);
    assert_eq!(robot.joints.len(), 21);
    assert!(noted(&imported, &["fingers", "ax0_joint", "by1_joint"]) && noted(&imported, &["toes", "at0_joint"]));
    let hand = robot.bodies.iter().position(|body| &*body.name == "am3").unwrap();
    assert!(robot.poses(&robot.nominal_rad())[hand].position_m.z < 0.0);
}

#[test]
fn an_arm_on_a_quadruped_is_no_leg_and_a_sensor_mount_is_locked() {
    let arm = chain("trunk", "m", &[("0.1 0 0.1", "0 0 1"), ("0 0 0.3", "0 1 0"), ("0 0 0.4", "0 1 0")], "");
    let mast = chain("trunk", "p", &[("-0.1 0 0.1", "0 0 1"), ("0 0 0.05", "0 1 0")], "");
    let imported = read(&with(&quadruped(), &(arm + &mast)));
    assert_eq!(feet(&imported.robot), ["a2", "b2", "c2", "d2"]);
    assert_eq!(imported.robot.joints.iter().filter(|joint| joint.held).count(), 3);
    assert!(noted(&imported, &["sensor mounts", "p0_joint", "p1_joint"]));
}

#[test]
fn a_mimic_joint_in_a_leg_is_driven() {
    let imported = read(&edit(&quadruped(), "<axis", r#"<mimic joint="b0_joint"/><axis"#));
    assert_eq!(imported.robot.joints.len(), 12);
    assert!(noted(&imported, &["mimic", "a0_joint"]));
}

#[test]
fn spheres_under_a_sole_are_kept_and_rails_become_a_box() {
    let corners = ["0.1 0.03 -0.04", "0.1 -0.03 -0.04", "-0.05 0.03 -0.04", "-0.05 -0.03 -0.04"];
    let studded = read(&robot(&two_legs("trunk", &corners.map(|xyz| collision(xyz, BALL)).concat()))).robot;
    assert_eq!(studded.feet[0].shapes.len(), 4);
    let rail =
        |xyz| collision(xyz, r#"<cylinder radius="0.01" length="0.2"/>"#).replace("xyz", r#"rpy="0 1.5707963 0" xyz"#);
    let railed = read(&robot(&two_legs("trunk", &(rail("0 0.03 -0.04") + &rail("0 -0.03 -0.04"))))).robot;
    let Geometry::Box { half_size_m } = railed.feet[0].shapes[0].geometry else { panic!("not a box") };
    assert!(half_size_m.truncate().abs_diff_eq(glam::DVec2::new(0.1, 0.04), 1e-6));
}

#[test]
fn a_robot_of_eight_feet_seventy_joints_and_six_hundred_links_is_read() {
    let tail = chain("trunk", "tail", &[("-0.02 0 0.01", "0 0 1"); 46], "");
    let frame = |index: usize| {
        let parent = if index == 0 { "trunk".into() } else { format!("frame{}", index - 1) };
        format!(r#"<link name="frame{index}"/>"#) + &joint("fixed", &parent, &format!("frame{index}"), "0 0 0", "1 0 0")
    };
    let imported = read(&robot(&(many_legs(4, BALL) + &tail + &(0..529).map(frame).collect::<String>())));
    assert_eq!((imported.tree.links.len(), imported.robot.joints.len(), imported.robot.feet.len()), (600, 70, 8));
    assert!(imported.robot.proxies.len() <= 20);
    assert_sound_stance(&imported.robot);
}

#[test]
fn generated_robots_get_sound_stances_and_stable_gains() {
    for index in 0..50 {
        let (name, text) = families::generate(None, 11, index);
        let robot = import_urdf(&name, &text).unwrap().robot;
        assert_sound_stance(&robot);
        assert!(robot.feet.iter().all(|foot| foot.mirror.is_some()), "{name}");
        for joint in &robot.joints {
            let (motor, step_s) = (joint.actuator, 0.005);
            let least_kgm2 = (motor.kd_nms + joint.damping_nms) * step_s / 2.0 + motor.kp_nm * step_s * step_s / 4.0;
            assert!(joint.armature_kgm2 > 2.0 * least_kgm2, "{name}: {}", joint.name);
        }
    }
}
