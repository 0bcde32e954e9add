//! The ways in which makers and their tools write the same robot.

use bodyshop_robots::{Format, export, load, resolve};

use super::*;

#[test]
fn harmless_differences_give_the_same_robot() {
    let clean = quadruped();
    let visual = r#"<visual><geometry><mesh filename="absent.stl"/></geometry></visual>"#;
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("\n<!-- a -- b -->\n<?xml version=\"1.0\"?>\n<!DOCTYPE robot>{clean}\n\0"),
        clean.replace(r#"value="1""#, r#"value=" +1.0E0 ""#).replace("0 0 -0.2", "\t0  0.\n-.2 "),
        clean.replace('"', "'"),
        with(
            &clean,
            r#"<gazebo><sensor:camera drake:x="1"/></gazebo><transmission><joint name="a0_joint"/></transmission>"#,
        ),
        with(&clean, r#"<material><color rgba="1 1"/></material><link name="world"/>"#),
        edit(&clean, "</inertial>", "</inertial><visual><geometry/></visual><contact><friction value='1'/></contact>"),
        edit(&edit(&clean, "</collision>", &format!("</collision>{visual}")), "\"a2\">", &format!("\"a2\">{visual}")),
        edit(&clean, "<mass ", r#"<origin xyz="9 9 9"/><mass "#),
        with(&clean, r#"<joint name="pin" type="fixed"><parent link="world"/><child link="trunk"/></joint>"#),
    ];
    let expected = read(&clean).robot;
    for form in forms {
        assert_eq!(read(&form).robot, expected, "{form}");
    }
}

#[test]
fn a_world_link_and_a_floating_joint_are_looked_through() {
    let expected = read(&quadruped()).robot;
    for kind in ["floating", "fixed", "revolute", "prismatic"] {
        let parts = format!(r#"<link name="world"/>{}"#, joint(kind, "world", "trunk", "0 0 0.6", "0 0 1"));
        let robot = read(&with(&quadruped(), &parts)).robot;
        assert_same_stance(&robot, &expected);
        assert!((robot.standing_height_m() - expected.standing_height_m()).abs() < 1e-9, "{kind}");
    }
}

#[test]
fn missing_and_placeholder_limits_become_plausible_ones() {
    let limit = r#"<limit lower="-2.5" upper="2.5" effort="40" velocity="20"/>"#;
    for placeholder in [
        "",
        "<limit/>",
        r#"<limit lower="0" upper="0" effort="0" velocity="0"/>"#,
        r#"<limit lower="-10" upper="10" effort="1000" velocity="1000"/>"#,
        r#"<limit lower="-inf" upper="inf" effort="inf" velocity="-1"/>"#,
        r#"<limit lower="1" upper="1" effort="1" velocity="1"/>"#,
    ] {
        let imported = read(&quadruped().replace(limit, placeholder));
        assert_sound_stance(&imported.robot);
        for joint in &imported.robot.joints {
            assert!((15.0..40.0).contains(&joint.actuator.torque_limit_nm), "{placeholder}");
            assert!((15.0..40.0).contains(&joint.actuator.speed_limit_radps), "{placeholder}");
            assert!((6.0..7.0).contains(&(joint.range_rad[1] - joint.range_rad[0])), "{placeholder}");
        }
        assert!(["ranges", "torque", "speed"].iter().all(|word| noted(&imported, &[word, "placeholder"])));
    }
    let inverted = read(&edit(&quadruped(), r#"lower="-2.5" upper="2.5""#, r#"lower="1" upper="-1""#));
    assert_eq!(inverted.robot.joints[0].range_rad, [-1.0, 1.0]);
    assert!(noted(&inverted, &["swapped", "a0_joint"]));
}

#[test]
fn a_folder_gives_its_robots_in_order_and_a_bad_one_spoils_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let latin1 = [b"<!-- caf\xe9 -->", quadruped().as_bytes()].concat();
    for (name, bytes) in [("b.URDF", &latin1[..]), ("a.urdf", b"<robot"), ("package.xml", b"<package></package>")] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut robots = resolve(&[folder.path().display().to_string(), "absent.urdf".into()]).into_iter();
    assert_says(robots.next().unwrap().1, &["a.urdf", "broken XML"]);
    let imported = robots.next().unwrap().1.unwrap();
    assert_eq!(&*imported.robot.name, "b");
    assert!(noted(&imported, &["UTF-8"]));
    assert_says(robots.next().unwrap().1, &["absent.urdf", "no such"]);
    assert!(robots.next().is_none());
    assert_says(load(folder.path()), &["cannot be read"]);
}

#[test]
fn a_file_is_read_and_patched_in_its_own_encoding() {
    let encoded = |label: &str, text: &str| match label {
        "UTF-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into_owned(),
    };
    for (label, name) in [("GBK", "左前腿"), ("ISO-8859-1", "Fuß"), ("Shift_JIS", "足"), ("UTF-16", "нога")] {
        let text = format!(r#"<?xml version="1.0" encoding="{label}"?>{}"#, quadruped().replace("a2", name));
        let folder = folder_of(&[("r.urdf", encoded(label, &text))]);
        let imported = load(&folder.path().join("r.urdf")).unwrap();
        assert_eq!(&*imported.robot.feet[0].name, name);
        let mut redesign = imported.robot.clone();
        redesign.joints[0].actuator.torque_limit_nm = 50.0;
        let files =
            export::write(&imported, &redesign, folder.path(), "new", &[Format::Urdf, Format::Mjcf]).unwrap().files;
        assert_eq!(std::fs::read(&files[0]).unwrap(), encoded(label, &edit(&text, r#""40""#, r#""50""#)), "{label}");
        assert!(files.iter().all(|file| &*load(file).unwrap().robot.feet[0].name == name), "{label}");
    }
}

#[test]
fn limits_in_degrees_are_converted_in_a_file_and_refused_in_a_profile() {
    for [lower, upper] in [[-152.0, -20.0], [-90.0, 90.0], [-156.5, 48.2]] {
        let text = edit(&quadruped(), r#"lower="-2.5" upper="2.5""#, &format!(r#"lower="{lower}" upper="{upper}""#));
        let imported = read(&text);
        let [found_lower, found_upper] = imported.robot.joints[0].range_rad.map(f64::to_degrees);
        assert!((found_lower - lower).abs() + (found_upper - upper).abs() < 1e-9);
        assert!(noted(&imported, &["degrees", "a0_joint"]));
    }
    let files = [("r.urdf", quadruped()), ("r.profile.toml", "joints.a2_joint.range_rad = [-156, -48]".into())];
    assert_says(load_first(&files), &["r.profile.toml", "a2_joint", "degrees", "-2.723"]);
    assert!(noted(
        &read(&edit(&quadruped(), r#"<origin xyz="0 0 0"/><axis"#, r#"<origin rpy="0 90 0"/><axis"#)),
        &["degrees", "a1_joint"]
    ));
}

#[test]
fn what_changes_the_physics_is_not_dropped_without_a_note() {
    let twice = read(&edit(&quadruped(), "<axis", r#"<origin xyz="9 9 9"/><axis"#));
    assert!(noted(&twice, &["twice", "<origin> in a0_joint"]));
    assert!(noted(&read(&with(&quadruped(), "<gazebo reference='a2'><mu1>0.3</mu1></gazebo>")), &["left out", "mu1"]));

    let scene = quadruped_scene();
    let with_parts =
        |parts: &str| load_first(&[("r.xml", edit(&scene, "</mujoco>", &format!("{parts}</mujoco>")))]).unwrap();
    assert!(!noted(&with_parts(""), &["left out"]));
    let with_ramp = |geom| with_parts(&format!(r#"<worldbody><geom name="ramp" contype="1" {geom}/></worldbody>"#));
    assert!(noted(&with_ramp(r#"type="box" size="1 1 0.1""#), &["own ground", "task's terrain"]));
    assert!(noted(&with_ramp(r#"type="plane" size="1 1 1" euler="0 0.1 0""#), &["left out", "ramp"]));
    assert!(noted(&with_parts(r#"<default><general delay="0.02" nsample="4"/></default>"#), &["`delay`", "hip_joint"]));
    let spare = r#"<actuator><position name="off" joint="front_left_hip_joint" kp="999" group="2"/></actuator>"#;
    let text = edit(&scene, "<actuator>", &format!(r#"<option actuatorgroupdisable="2"/>{spare}<actuator>"#));
    let imported = load_first(&[("r.xml", text)]).unwrap();
    assert!(noted(&imported, &["actuatorgroupdisable", "off"]) && imported.robot.joints[0].actuator.kp_nm < 100.0);
}

#[test]
fn other_formats_are_named() {
    assert_says(load_first(&[("r.sdf", "<sdf version='1.9'><model/></sdf>")]), &["SDF", "give the URDF"]);
    for (name, bytes) in [("r.usd", "PXR-USDC\0\0"), ("r.txt", "#usda 1.0"), ("r.usdz", "PK\u{3}\u{4}")] {
        assert_says(load_first(&[(name, bytes)]), &["USD", "give the URDF"]);
    }
    let folder = folder_of(&[("model.sdf", "<sdf/>")]);
    assert_says(resolve(&[folder.path().display().to_string()]).remove(0).1, &["model.sdf", "SDF"]);
    let limb = r#"<body><joint/><geom size="1"/></body>"#;
    let fused = format!("<mujoco><worldbody>{}</worldbody></mujoco>", limb.repeat(4));
    assert_says(load_first(&[("r.xml", fused)]), &["trunk's mass is lost", "give the URDF"]);
}
