//! The ways in which makers and their tools write the same robot.

use bodyshop_robots::{load, resolve};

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
