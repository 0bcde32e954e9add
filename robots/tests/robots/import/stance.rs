//! The stance and the controller follow from the machine, and not from how its file describes it.

use bodyshop_robots::{Format, LinkTree, Pose, Profile, export, families, import, load};
use glam::DQuat;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

/// The same machine with other zeros, axis signs and link frames. Only the root keeps its frame.
pub fn redescribed(tree: &LinkTree, most_zero_rad: f64, random: &mut Pcg64) -> LinkTree {
    let mut tree = tree.clone();
    let mut old_from_new = vec![Pose::IDENTITY];
    for link in &mut tree.links[1..] {
        let mut any = |size: f64| DVec3::from([(); 3].map(|()| random.random_range(-size..size)));
        let mut frame = Pose { position_m: any(0.01), rotation: DQuat::from_scaled_axis(any(3.0)) };
        if let Some(joint) = &mut link.joint {
            frame.position_m = frame.position_m.project_onto(joint.axis);
            let zero_rad = random.random_range(-most_zero_rad..most_zero_rad);
            link.parent_from_link = link.parent_from_link * joint.motion(zero_rad);
            let sign = if random.random() { 1.0 } else { -1.0 };
            let ends_rad = joint.range_rad.map(|range| range.map(|end| sign * (end - zero_rad)));
            joint.range_rad = ends_rad.map(|[a, b]| [a.min(b), a.max(b)]);
            joint.axis = frame.rotation.inverse() * joint.axis * sign;
        }
        link.parent_from_link = old_from_new[link.parent.unwrap()].inverse() * link.parent_from_link * frame;
        link.inertial = link.inertial.map(|inertial| inertial.moved(frame.inverse()));
        for solid in link.collisions.iter_mut().chain(&mut link.visuals) {
            solid.link_from_solid = frame.inverse() * solid.link_from_solid;
        }
        old_from_new.push(frame);
    }
    tree
}

/// The largest distance between a body's centres of mass in the two stances.
pub fn stance_difference_m(a: &Robot, b: &Robot) -> f64 {
    let centres_m = |robot: &Robot| {
        Vec::from_iter(robot.bodies.iter().zip(robot.stance()).map(|(body, pose)| pose.point(body.inertial.com_m)))
    };
    centres_m(a).into_iter().zip(centres_m(b)).map(|(a_m, b_m)| a_m.distance(b_m)).fold(0.0, f64::max)
}

#[test]
fn zeros_axis_signs_and_link_frames_do_not_change_the_stance() {
    let presets = families::preset_names().into_iter().map(|name| (name.to_owned(), families::preset(name).unwrap()));
    let random = &mut Pcg64::seed_from_u64(16);
    for (name, text) in presets.chain((0..25).map(|index| families::generate(None, 3, index))) {
        let plain = import_urdf(&name, &text).unwrap();
        assert_eq!(plain.robot.stance_faults(), [""; 0], "{name}");
        for most_zero_rad in [0.1, 0.4, 0.8, 1.6, 3.1] {
            let tree = redescribed(&plain.tree, most_zero_rad, random);
            let robot = import(tree, plain.source.clone(), &Profile::default()).unwrap().robot;
            let difference_m = stance_difference_m(&robot, &plain.robot);
            assert!(difference_m < 1e-4, "{name} with zeros within {most_zero_rad} rad: {difference_m} m");
            for (joint, plain) in robot.joints.iter().zip(&plain.robot.joints).filter(|(joint, _)| !joint.held) {
                assert!((joint.actuator.kp_nm / plain.actuator.kp_nm - 1.0).abs() < 1e-3, "{name}: {}", joint.name);
            }
        }
    }
}

#[test]
fn splayed_legs_stand_flat_even_when_the_shape_of_the_feet_is_unknown() {
    for foot in [sole(), String::new()] {
        let plain = read(&robot(&two_legs("trunk", &foot)));
        let mut tree = plain.tree.clone();
        for (name, splay_rad) in [("a1", 0.35), ("b1", -0.35)] {
            let link = tree.links.iter_mut().find(|link| link.name == name).unwrap();
            let joint = link.joint.as_mut().unwrap();
            link.parent_from_link = link.parent_from_link * joint.motion(splay_rad);
            joint.range_rad = joint.range_rad.map(|range| range.map(|end| end - splay_rad));
        }
        let splayed = import(tree, plain.source.clone(), &Profile::default()).unwrap().robot;
        assert!(stance_difference_m(&splayed, &plain.robot) < 1e-6);
    }
}

#[test]
fn a_lopsided_stance_and_tilted_soles_are_named() {
    let plain = read(&biped());
    let with_angle = |joint: &str| {
        let profile = Profile::parse("p", &format!("joints.{joint}.nominal_rad = 0.3")).unwrap();
        import(plain.tree.clone(), plain.source.clone(), &profile).unwrap()
    };
    let tilted = with_angle("a5_joint = { nominal_rad = 0.4 }\njoints.a1_joint");
    assert!(noted(&tilted, &["error in the stance", "sole of `a5`", "not flat"]), "{:?}", tilted.notes);
    assert!(noted(&with_angle("a1_joint"), &["error in the stance", "`a5` and `b5`", "not symmetric"]));
    assert!(!noted(&plain, &["error"]));
}

#[test]
fn a_speed_limit_at_which_no_leg_can_step_is_replaced_unless_the_profile_gives_it() {
    let slow = read(&quadruped().replace(r#"velocity="20""#, r#"velocity="0.7""#));
    let speed_radps = slow.robot.joints[0].actuator.speed_limit_radps;
    let taken = format!("{speed_radps:.1} rad/s was taken");
    assert!(speed_radps > 10.0 && noted(&slow, &["no leg can step", "0.7 rad/s", &taken, "speed_limit_radps"]));
    let profile = Profile::parse("p", "joints.a0_joint.speed_limit_radps = 0.7").unwrap();
    let kept = import(slow.tree, slow.source, &profile).unwrap();
    assert_eq!(kept.robot.joints[0].actuator.speed_limit_radps, 0.7);
    assert!(noted(&kept, &["no leg can step", "kept", "a0_joint"]));
}

#[test]
fn the_guessed_controller_is_imports_own_and_follows_the_mass() {
    for name in families::preset_names() {
        let robot = read(&families::preset(name).unwrap()).robot;
        assert_eq!(robot.with_guessed_controller(), robot, "{name}");
        let mut loaded = robot.clone();
        loaded.bodies[0].inertial.mass_kg += 0.3 * robot.mass_kg();
        loaded.joints.iter_mut().for_each(|joint| joint.actuator.torque_limit_nm *= 2.0);
        let knee = robot.joints.iter().position(|joint| !joint.held).unwrap() + 1;
        let [before, after] = [robot, loaded.with_guessed_controller()].map(|robot| robot.joints[knee].clone());
        assert!(after.actuator.kp_nm > 1.2 * before.actuator.kp_nm && after.armature_kgm2 > before.armature_kgm2);
    }
}

#[test]
fn a_servo_is_simulated_as_written_until_its_controller_is_replaced() {
    let mut servo = read(&families::preset("quadruped").unwrap());
    let own = servo.robot.clone();
    for joint in &mut servo.robot.joints {
        (joint.actuator.kp_nm, joint.actuator.kd_nms, joint.damping_nms) = (100.0, 0.0, 2.0);
        joint.armature_kgm2 = 0.0;
    }
    let implicit = edit(&export::mjcf(&servo, &servo.robot).unwrap().text, r#"eulerdamp="disable""#, "");
    let imported = load_first(&[("r.xml", implicit)]).unwrap();
    let knee = &imported.robot.joints[2];
    assert_eq!((knee.actuator.kp_nm, knee.actuator.kd_nms, knee.damping_nms), (100.0, 0.0, 2.0));
    assert!(knee.armature_kgm2 > 0.009 && knee.added_armature_kgm2 == knee.armature_kgm2);

    let folder = tempfile::tempdir().unwrap();
    let written = export::write(&imported, &imported.robot, folder.path(), "r", &[Format::Urdf, Format::Mjcf]).unwrap();
    for robot in written.files.iter().map(|file| load(file).unwrap().robot).chain([imported.robot.clone()]) {
        let tuned = &robot.with_guessed_controller().joints[2];
        assert!((tuned.actuator.kp_nm / own.joints[2].actuator.kp_nm - 1.0).abs() < 1e-6);
        assert!(tuned.actuator.kd_nms > 0.0 && tuned.damping_nms == 0.0);
        assert!((tuned.armature_kgm2 / own.joints[2].armature_kgm2 - 1.0).abs() < 0.1);
    }
}
