//! Profiles override guesses, and pin them.

use bodyshop_robots::{Profile, import, load};

use super::*;

fn with_profile(text: &str, profile: &str) -> Result<Imported, RobotError> {
    let Imported { tree, source, .. } = read(text);
    import(tree, source, &Profile::parse("test.profile.toml", profile)?)
}

#[test]
fn a_profile_beside_the_file_pins_everything() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dog.urdf");
    std::fs::write(&path, quadruped()).unwrap();
    let imported = load(&path).unwrap();
    let mut robot = imported.robot.clone();
    robot.task_size_m *= 1.1;
    robot.joints[4].actuator.kp_nm = 1.0 / 3.0;
    robot.joints[4].held = true;
    robot.feet[1].shapes[0].owner_from_shape.position_m.x = 0.01;
    robot.proxies.pop();
    let text = format!("\u{feff}{}", Profile::of(&imported, &robot).to_toml().replace('\n', "\r\n"));
    std::fs::write(folder.path().join("dog.profile.toml"), text).unwrap();
    let again = load(&path).unwrap();
    assert_eq!(again.robot, robot);
    assert!(noted(&again, &["dog.profile.toml", "sets held, kp_nm, proxies, task_size_m", "`shapes` of b2"]));
    assert!(!noted(&again, &["chosen"]), "{:?}", again.notes);
}

#[test]
fn the_rest_is_worked_out_around_what_is_given() {
    let profile = "locked = ['a0_joint', 'b0_joint']\n[joints.a3_joint]\nnominal_rad = 1\nkp_nm = 77\n[joints.b3_joint]\nnominal_rad = 1";
    let robot = with_profile(&biped(), profile).unwrap().robot;
    assert_eq!(robot.joints.len(), 10);
    assert_eq!((robot.joints[2].actuator.nominal_rad, robot.joints[2].actuator.kp_nm), (1.0, 77.0));
    assert!(robot.poses(&robot.nominal_rad())[5].rotation.angle_between(glam::DQuat::IDENTITY) < 0.01);
    assert_sound_stance(&robot);
}

#[test]
fn feet_heading_and_mirrors_can_be_given() {
    let profile = "trunk = { forward = [-1, 0, 0], up = [0, 0, 1] }\nfeet = [{ link = 'c2' }, { link = 'd2' }]\nmirrors = { a0 = '' }";
    let robot = with_profile(&quadruped(), profile).unwrap().robot;
    assert_eq!(robot.feet.iter().map(|foot| &*foot.name).collect::<Vec<_>>(), ["c2", "d2"]);
    assert!(robot.bodies[1].parent_from_body.position_m.x < 0.0 && robot.joints[0].held);
    assert_eq!([1, 4, 7].map(|body| robot.bodies[body].mirror), [None, None, Some(10)]);
}

#[test]
fn mistakes_are_named_with_the_nearest_word() {
    let cases: &[(&str, &[&str])] = &[
        ("\naction_scale = 0.3", &["test.profile.toml", "line 2", "did you mean `action_scale_rad`"]),
        ("[joints.a0_joint]\nkp = 3", &["`kp`", "did you mean `kp_nm`"]),
        ("[joints.a0_jiont]\nkp_nm = 3", &["did you mean `a0_joint`"]),
        ("locked = ['A2_joint']", &["did you mean `a2_joint`"]),
        ("[[feet]]\nlink = 'trnk'", &["did you mean `trunk`"]),
        ("[[feet]]\nlink = 'trunk'", &["fixed to the trunk"]),
        ("[[feet]]\nlink = 'a2'\nshapes = [{ position_m = [0, 0, 0], solid = { shape = 'sphre' } }]", &["`sphere`"]),
        ("version = 3", &["version 3", "update"]),
        ("checksums = 'none'", &["`checksums`", "delete"]),
        ("task_size_m = nan", &["task_size_m"]),
        ("task_size_m = 0,5", &["line 1"]),
        ("[joints.a0_joint]\nkd_nms = -1", &["kd_nms", "a0_joint"]),
        ("[joints.a0_joint]\nnominal_rad = 45", &["radians"]),
        ("[joints.a0_joint]\nrange_rad = [1, -1]", &["lower"]),
        ("trunk = { forward = [0, 0, 2], up = [0, 0, 1] }", &["different directions"]),
        ("mirrors = { a0 = 'b0', b0 = 'c0' }", &["disagrees"]),
    ];
    for (profile, words) in cases {
        assert_says(with_profile(&quadruped(), profile), words);
    }
    assert_says(with_profile(&quadruped(), &format!("locked = {}", "[".repeat(100_000))), &["test.profile.toml"]);
}
