//! What cannot be simulated is locked outside the legs, and listed in them.

use bodyshop_robots::{Format, Geometry, ReadOptions, export, load};

use super::*;

fn load_locking(text: &str, patterns: &[&str]) -> Result<Imported, RobotError> {
    let options = ReadOptions { lock: patterns.iter().map(|&it| it.into()).collect(), ..ReadOptions::default() };
    options.load(&folder_of(&[("r.urdf", text)]).path().join("r.urdf"))
}

/// The quadruped with a further link under each shank.
fn on_extra_joints(kind: &str, limits: &str, solid: &str) -> String {
    let end = |leg: &str| {
        let joint = joint(kind, &format!("{leg}2"), &format!("{leg}_end"), "0 0 -0.2", "0 1 0");
        link(&format!("{leg}_end"), "0 0 0", solid) + &edit(&joint, r#"lower="-2.5" upper="2.5""#, limits)
    };
    with(&quadruped(), &["a", "b", "c", "d"].map(end).concat())
}

#[test]
fn sensor_sliders_are_locked_and_longer_ones_are_listed() {
    let sensed = read(&on_extra_joints("prismatic", r#"lower="-0.0001" upper="0.0001""#, ""));
    assert_eq!(sensed.robot.joints.len(), 12);
    assert!(noted(&sensed, &["contact sensor", "a_end_joint", "d_end_joint"]));
    let sprung = on_extra_joints("prismatic", r#"lower="0" upper="0.05""#, "");
    assert_says(load_locking(&sprung, &[]), &["prismatic", "a_end_joint, b_end_joint, c_end_joint, d_end_joint"]);
}

#[test]
fn wheels_are_locked_by_the_pattern_that_the_refusal_gives_and_become_feet() {
    let tyre =
        collision("0 0 0", r#"<cylinder radius="0.08" length="0.03"/>"#).replace("xyz", r#"rpy="1.5708 0 0" xyz"#);
    let text = on_extra_joints("continuous", "", &tyre);
    assert_says(load_locking(&text, &[]), &["wheels", "--lock '*_end_joint'"]);
    assert_says(load_locking(&text, &["a_end_joint"]), &["wheels: b_end_joint, c_end_joint, d_end_joint"]);
    let imported = load_locking(&text, &["*_end_joint", "tail*"]).unwrap();
    assert_eq!(imported.robot.feet[0].shapes[0].geometry, Geometry::Sphere { radius_m: 0.08 });
    assert!(noted(&imported, &["--lock", "d_end_joint"]) && noted(&imported, &["'tail*'", "no joint"]));
    let folder = tempfile::tempdir().unwrap();
    let written = export::write(&imported, &imported.robot, folder.path(), "r", &[Format::Urdf]).unwrap();
    assert_same_stance(&load(&written.files[0]).unwrap().robot, &imported.robot);
}

#[test]
fn a_loop_is_locked_outside_the_legs_and_opened_in_them_once_its_rods_are_locked() {
    let closures = |a: &str, b: &str| {
        [
            joint("revolute", a, b, "0 0 0", "0 1 0").replacen(&format!("{b}_joint"), "pin", 1),
            format!("<gazebo><joint name='pin'><parent>{a}</parent><child>{b}</child></joint></gazebo>"),
            format!("<loop_joint name='pin'><link1 link='{a}'/><link2 link='{b}'/></loop_joint>"),
            format!("<mujoco><equality><connect name='pin' body1='{a}' body2='{b}'/></equality></mujoco>"),
        ]
    };
    let neck = chain("trunk", "n", &[("0.3 0 0.1", "0 1 0"), ("0 0 0.3", "0 1 0")], "");
    let strut = chain("trunk", "s", &[("0.25 0 0.1", "0 1 0")], "");
    for closure in closures("s0", "n1") {
        let imported = read(&with(&quadruped(), &format!("{neck}{strut}{closure}")));
        assert_eq!((imported.robot.joints.len(), imported.robot.mass_kg()), (12, 16.0), "{closure}");
        assert!(noted(&imported, &["loops outside the legs", "n0_joint, n1_joint, s0_joint"]), "{closure}");
    }
    let rod = chain("a1", "rod", &[("0.02 0 0", "0 1 0")], "");
    for closure in closures("rod0", "a2") {
        let text = with(&quadruped(), &format!("{rod}{closure}"));
        assert_says(load_locking(&text, &[]), &["closed loop in a leg", "`pin`", "--lock 'rod0_joint'"]);
        let imported = load_locking(&text, &["rod*"]).unwrap();
        assert!(imported.robot.joints.len() == 12 && noted(&imported, &["driven directly", "pin"]), "{closure}");
    }
}

#[test]
fn a_scene_keeps_its_stance_when_a_neck_of_rods_and_balls_is_locked() {
    let scene = quadruped_scene();
    let plain = load_first(&[("r.xml", &scene)]).unwrap().robot;
    let part = |name: &str, kind: &str| {
        let inertial = r#"<inertial pos="0 0 0" mass="0.05" diaginertia="1e-5 1e-5 1e-5"/>"#;
        format!(r#"<body name="{name}" pos="0.2 0 0.1">{inertial}<joint name="{name}" type="{kind}"/></body>"#)
    };
    let (before, rest) = scene.split_once(r#"qpos=""#).unwrap();
    let (root, angles) = rest.split_at(rest.match_indices(' ').nth(6).unwrap().0);
    let text = format!(r#"{before}qpos="{root} 0 1 0 0 0{angles}"#);
    let text = edit(&text, "<freejoint/>", &format!("<freejoint/>{}{}", part("n1", "hinge"), part("n2", "ball")));
    for tie in [
        r#"<equality><connect body1="n1" body2="n2" anchor="0 0 0.03"/></equality>"#,
        r#"<tendon><fixed name="t"><joint joint="n1" coef="1"/></fixed></tendon><actuator><motor tendon="t"/></actuator>"#,
    ] {
        let imported = load_first(&[("r.xml", edit(&text, "</mujoco>", &format!("{tie}</mujoco>")))]).unwrap();
        assert_eq!(imported.robot.nominal_rad(), plain.nominal_rad());
        assert!((imported.robot.mass_kg() - 15.1).abs() < 1e-4 && noted(&imported, &["loops outside the legs", "n1"]));
    }
    let tie = r#"<equality><connect body1="front_left_shank" body2="trunk" anchor="0 0 0"/></equality></mujoco>"#;
    assert_says(load_first(&[("r.xml", edit(&scene, "</mujoco>", tie))]), &["closed loop", "front_left_thigh_joint"]);
}

#[test]
fn a_gear_is_locked_and_the_joint_that_it_turns_is_kept() {
    let neck = chain("trunk", "n", &[("0 0 0.2", "0 0 1"), ("0 0 0.1", "0 1 0"), ("0 0 0.1", "1 0 0")], "");
    let gear = chain("trunk", "g", &[("0.03 0 0.2", "0 0 1")], "");
    let imported = read(&with(&biped(), &(edit(&neck, "<axis", r#"<mimic joint="g0_joint"/><axis"#) + &gear)));
    assert!(noted(&imported, &["gears", "g0_joint"]) && imported.robot.joints.len() == 15);
}
