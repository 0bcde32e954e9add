//! A profile beside a robot file that is then edited.

use std::fs;
use std::path::{Path, PathBuf};

use bodyshop_robots::{Format, Geometry, Imported, Profile, Robot, export, families, import_urdf, load, motors};

fn quadruped() -> Imported {
    import_urdf("quadruped", &families::preset("quadruped").unwrap()).unwrap()
}

fn exported(folder: &Path, robot: &Robot, format: Format) -> PathBuf {
    export::write(&quadruped(), robot, folder, "quadruped", &[format]).unwrap().files.remove(0)
}

fn edit(path: &Path, edits: &[(&str, &str)]) {
    let replace = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "no {old}");
        text.replace(old, new)
    };
    fs::write(path, edits.iter().fold(fs::read_to_string(path).unwrap(), replace)).unwrap();
}

/// The foot at 0.30 m with a radius of 0.04, the knees' effort at 10, and the trunk at 10 kg.
const EDITS: [(&str, &str); 4] = [
    ("0 0 -0.215\" rpy=\"0 0 0\"/>\n  </joint>", "0 0 -0.30\" rpy=\"0 0 0\"/>\n  </joint>"),
    ("radius=\"0.022575\"", "radius=\"0.04\""),
    ("effort=\"41.1284\"", "effort=\"10\""),
    ("value=\"7.11462\"", "value=\"10\""),
];

#[track_caller]
fn assert_has_the_edits(imported: &Imported) {
    let (robot, foot) = (&imported.robot, imported.robot.feet[0].shapes[0]);
    assert_eq!((foot.owner_from_shape.position_m.z, foot.geometry), (-0.3, Geometry::Sphere { radius_m: 0.04 }));
    assert_eq!((robot.joints[2].actuator.torque_limit_nm, robot.bodies[0].inertial.mass_kg), (10.0, 10.0));
    assert!(robot.proxies.iter().filter(|proxy| proxy.on_foot).all(|proxy| proxy.centre_m.z == -0.3));
}

fn report(imported: &Imported) -> &str {
    assert_eq!(imported.profile_report.as_ref(), imported.notes.first());
    imported.profile_report.as_deref().unwrap()
}

#[test]
fn a_profile_repeats_nothing_that_its_file_holds() {
    for (format, also) in [(Format::Urdf, ""), (Format::Mjcf, " kp_nm nominal_rad ground_friction")] {
        let folder = tempfile::tempdir().unwrap();
        let path = exported(folder.path(), &quadruped().robot, format);
        let text = fs::read_to_string(Profile::path_beside(&path)).unwrap();
        for key in format!("torque_limit_nm range_rad damping_nms shapes inertials{also}").split(' ') {
            assert!(!text.contains(key), "{format:?}: {key}");
        }
        assert!(report(&load(&path).unwrap()).contains("overrides no value"));
    }
}

#[test]
fn an_edited_export_is_the_edited_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = exported(folder.path(), &quadruped().robot, Format::Urdf);
    edit(&path, &[("</robot>", "<!-- a remark -->\r\n</robot>"), ("\"0.022575\"", "\" 2.2575e-2\"")]);
    assert!(!report(&load(&path).unwrap()).contains("edited"));
    edit(&path, &[("\" 2.2575e-2\"", "\"0.022575\"")]);
    edit(&path, &EDITS);
    let edited = load(&path).unwrap();
    assert_has_the_edits(&edited);
    assert!(report(&edited).contains("quadruped.profile.toml") && report(&edited).contains("edited"));
    fs::remove_file(Profile::path_beside(&path)).unwrap();
    let alone = load(&path).unwrap();
    assert_eq!((edited.robot, alone.profile_report), (alone.robot, None));
}

#[test]
fn an_edited_redesign_keeps_its_controller_task_and_parts_and_takes_the_edits() {
    let mut robot = quadruped().robot;
    let row = motors::builtin().iter().find(|motor| motor.peak_torque_nm == 60.0).unwrap();
    robot.joints.iter_mut().for_each(|joint| joint.actuator.kp_nm = 33.0);
    (robot.clock_scale, robot.task_size_m) = (1.2, 0.6);
    robot.joints[2].motor = row.clone();
    robot.proxies[0].radius_m *= 1.0 + 1e-3;
    // No URDF holds this limit, so the profile does.
    robot.joints[0].actuator.speed_limit_radps = 500.0;
    let folder = tempfile::tempdir().unwrap();
    let path = exported(folder.path(), &robot, Format::Urdf);
    assert_eq!(load(&path).unwrap().robot.joints[0].actuator.speed_limit_radps, 500.0);
    edit(&path, &[EDITS[2], ("velocity=\"500\"", "velocity=\"50\"")]);
    let edited = load(&path).unwrap();
    let (now, said) = (&edited.robot, report(&edited));
    assert_eq!((now.joints[2].actuator.torque_limit_nm, now.joints[0].actuator.speed_limit_radps), (10.0, 50.0));
    assert_eq!((now.joints[5].actuator.kp_nm, now.clock_scale, now.task_size_m), (33.0, 1.2, 0.6));
    assert_eq!((&now.joints[2].motor, &now.proxies), (row, &robot.proxies));
    assert!(said.contains("kp_nm") && said.contains("`speed_limit_radps` of front_left_hip_joint"), "{said}");
}

#[test]
fn what_the_user_typed_holds_and_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut robot = quadruped().robot;
    robot.joints[0].actuator.torque_limit_nm = 20.0;
    let path = exported(folder.path(), &robot, Format::Urdf);
    let (knee, kp) = ("[joints.front_left_shank_joint]\n", format!("kp_nm = {:?}", robot.joints[2].actuator.kp_nm));
    let typed = format!("motors.'*hip_joint' = 'DM-J8009'\n{knee}torque_limit_nm = 30\n");
    let (profile, armature) =
        (Profile::path_beside(&path), format!("\narmature_kgm2 = {:?}", robot.joints[2].armature_kgm2));
    let text =
        fs::read_to_string(&profile).unwrap().replace(&kp, "kp_nm = 44").replace(&armature, "\narmature_kgm2 = 0.02");
    let (motor, limit) = typed.split_once('\n').unwrap();
    let motor = format!("[motors]\n{}\n[motors.", motor.trim_start_matches("motors."));
    fs::write(&profile, text.replacen(knee, limit, 1).replacen("[motors.", &motor, 1)).unwrap();
    edit(&path, &EDITS);
    let edited = load(&path).unwrap();
    let (hip, knee) = (&edited.robot.joints[0], edited.robot.joints[2].actuator);
    assert_eq!((knee.torque_limit_nm, knee.kp_nm), (30.0, 44.0));
    assert_eq!((hip.motor.model.as_deref(), hip.actuator.torque_limit_nm), (Some("DM-J8009"), 40.0));
    let armatures = [hip, &edited.robot.joints[2]].map(|joint| [joint.armature_kgm2, joint.added_armature_kgm2]);
    assert_eq!(armatures, [[0.0158, 0.0], [0.02, 0.0]]);
    assert!(report(&edited).contains("`torque_limit_nm` of front_left_shank_joint (30 for 10)"), "{}", report(&edited));
}

#[test]
fn a_version_1_profile_opens_whole_and_hides_no_edit() {
    let folder = tempfile::tempdir().unwrap();
    let (path, stored) = (folder.path().join("quadruped.urdf"), include_str!("version_1.profile.toml"));
    fs::write(&path, families::preset("quadruped").unwrap()).unwrap();
    fs::write(Profile::path_beside(&path), stored.replace("stiffness_nm = 0.0", "stiffness_nm = 0.5")).unwrap();
    let whole = load(&path).unwrap();
    assert_eq!((whole.robot.joints[2].actuator.kp_nm, whole.robot.joints[2].stiffness_nm), (28.0294109831758, 0.5));
    assert!(!report(&whole).contains("version"), "{}", report(&whole));

    edit(&path, &EDITS);
    let edited = load(&path).unwrap();
    assert_has_the_edits(&edited);
    assert!(report(&edited).contains("`shapes` of front_left_foot") && report(&edited).contains("version = 2"));
    edit(&Profile::path_beside(&path), &[("version = 1", "version = 2")]);
    assert_eq!(load(&path).unwrap().robot.joints[2].actuator.torque_limit_nm, 41.1284);

    // A short one was typed, so it overrides as it always did.
    fs::write(Profile::path_beside(&path), "version = 1\njoints.front_left_shank_joint.torque_limit_nm = 7").unwrap();
    assert_eq!(load(&path).unwrap().robot.joints[2].actuator.torque_limit_nm, 7.0);
}
