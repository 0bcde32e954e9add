//! The MJCF reader, against what MuJoCo makes of the same files.

use std::fs;
use std::path::{Path, PathBuf};

use bodyshop_robots::tree::Form;
use bodyshop_robots::{Geometry, LinkTree, Pose, RobotError, mjcf};
use glam::{DMat3, DQuat, DVec3};
use rand::seq::{IndexedMutRandom, IndexedRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mujoco/every_form.xml")
}

fn read(path: &Path) -> Result<LinkTree, RobotError> {
    mjcf::read(path, &fs::read_to_string(path).unwrap())
}

/// A trunk with `inside` in it, and `sections` after the world.
fn small(inside: &str, sections: &str) -> Result<LinkTree, RobotError> {
    let trunk = format!(r#"<body name="trunk"><freejoint/><geom size="0.1"/>{inside}</body>"#);
    mjcf::read(Path::new("small.xml"), &format!("<mujoco><worldbody>{trunk}</worldbody>{sections}</mujoco>"))
}

#[track_caller]
fn assert_near(ours: &[f64], theirs: &Value, item: &Value) {
    let theirs: Vec<f64> = match theirs {
        Value::Array(numbers) => numbers.iter().filter_map(Value::as_f64).collect(),
        number => number.as_f64().into_iter().collect(),
    };
    // MuJoCo keeps meshes in f32 and finds principal axes by iteration.
    let near = |(ours, theirs): (&f64, &f64)| (ours - theirs).abs() <= 2e-7 * (1.0 + theirs.abs());
    assert!(
        ours.len() >= theirs.len().min(1) && ours.iter().zip(&theirs).all(near),
        "{ours:?} is not {theirs:?} in {item}"
    );
}

/// Compares with the answers that `tests/mujoco/record.py` wrote beside the model.
fn assert_read_as_recorded(path: &Path) {
    let tree = read(path).unwrap();
    let recorded: Value = serde_json::from_str(&fs::read_to_string(path.with_extension("json")).unwrap()).unwrap();
    let mut poses = vec![tree.world_from_root.unwrap()];
    for link in &tree.links[1..] {
        let turn =
            link.joint.as_ref().map(|joint| DQuat::from_axis_angle(joint.axis, joint.nominal_rad.unwrap_or(0.0)));
        poses.push(poses[link.parent.unwrap()] * link.parent_from_link * Pose::turned(turn.unwrap_or_default()));
    }
    let placed = || tree.links.iter().zip(poses.iter().copied());
    for body in recorded["bodies"].as_array().unwrap() {
        let (link, pose) = placed().find(|(link, _)| body["name"] == link.name).unwrap();
        let inertial = bodyshop_robots::Inertial::sum(link.inertial).moved(pose);
        assert_near(&[inertial.mass_kg], &body["mass_kg"], body);
        assert_near(&inertial.com_m.to_array(), &body["com_m"], body);
        assert_near(&inertial.inertia_kgm2.to_cols_array(), &body["inertia_kgm2"], body);
    }
    let joints: Vec<_> = placed().filter_map(|(link, pose)| Some((link.joint.as_ref()?, pose))).collect();
    assert_eq!(joints.len(), recorded["joints"].as_array().unwrap().len());
    for ((joint, pose), theirs) in joints.into_iter().zip(recorded["joints"].as_array().unwrap()) {
        assert_eq!(theirs["name"], joint.name);
        assert_near(&pose.position_m.to_array(), &theirs["anchor_m"], theirs);
        assert_near(&(pose.rotation * joint.axis).to_array(), &theirs["axis"], theirs);
        assert_eq!(joint.range_rad.is_none(), theirs["range_rad"].is_null());
        assert_near(&joint.range_rad.unwrap_or_default(), &theirs["range_rad"], theirs);
        let passive =
            [joint.damping_nms, joint.armature_kgm2, joint.stiffness_nm, joint.spring_rest_rad, joint.friction_nm];
        assert_near(&passive.map(Option::unwrap), &theirs["passive"], theirs);
        for (index, ours) in [joint.kp_nm, joint.kd_nms, joint.torque_limit_nm].into_iter().enumerate() {
            assert_eq!(ours.is_none(), theirs["motor"][index].is_null(), "{theirs}");
            assert_near(ours.as_slice(), &theirs["motor"][index], theirs);
        }
    }
    for geom in recorded["geoms"].as_array().unwrap() {
        let mut solids = placed()
            .flat_map(|(link, pose)| link.collisions.iter().chain(&link.visuals).map(move |solid| (solid, pose)));
        let (solid, pose) = solids.find(|(solid, _)| solid.name.as_deref() == geom["name"].as_str()).unwrap();
        let pose = pose * solid.link_from_solid;
        assert_near(&pose.position_m.to_array(), &geom["position_m"], geom);
        assert_near(&DMat3::from_quat(pose.rotation).to_cols_array(), &geom["axes"], geom);
        let size_m = match solid.form {
            Form::Primitive(Geometry::Sphere { radius_m }) => vec![radius_m],
            Form::Primitive(Geometry::Box { half_size_m }) => half_size_m.to_array().to_vec(),
            Form::Primitive(
                Geometry::Capsule { radius_m, half_length_m } | Geometry::Cylinder { radius_m, half_length_m },
            ) => vec![radius_m, half_length_m],
            Form::Mesh { .. } => panic!("{geom} is a primitive"),
        };
        assert_near(&size_m, &geom["size_m"], geom);
    }
}

#[test]
fn every_form_reads_as_in_mujoco() {
    assert_read_as_recorded(&fixture());
}

#[test]
fn pairs_declare_the_feet_and_their_friction() {
    let tree = read(&fixture()).unwrap();
    let feet = tree.links.iter().flat_map(|link| &link.collisions).filter(|solid| solid.declared_foot);
    assert_eq!(feet.filter_map(|solid| solid.name.as_deref()).collect::<Vec<_>>(), ["left_sole", "right_sole"]);
    assert_eq!(tree.ground_friction, Some(0.7));
    assert!(tree.imu_position_m.unwrap().abs_diff_eq(DVec3::new(-0.09, -0.02, 0.02), 1e-12));
    for item in ["left out: left_shin, pelvis", "left out: ball", "an impratio of 1", "control: right_hip"] {
        assert!(tree.notes.iter().any(|note| note.contains(item)), "no `{item}` in {:#?}", tree.notes);
    }
}

#[test]
fn gains_tuned_for_implicit_damping_get_armature() {
    let leg = r#"<body><joint name="hip"/><geom size="0.02"/></body>"#;
    let armature_kgm2 = |options: &str| {
        let tree = small(leg, &format!(r#"{options}<actuator><position joint="hip" kp="80" kv="4"/></actuator>"#));
        tree.unwrap().links[1].joint.as_ref().unwrap().armature_kgm2.unwrap()
    };
    assert_eq!(armature_kgm2(r#"<option timestep="0.005"><flag eulerdamp="disable"/></option>"#), 0.0);
    assert!((armature_kgm2(r#"<option integrator="implicitfast"/>"#) - 0.021).abs() < 1e-4);
}

/// MuJoCo settles this joint at its `ref` plus the constant, which is in radians whatever the compiler's unit.
#[test]
fn a_joint_that_an_equality_holds_is_fixed_there() {
    let neck = r#"<body pos="0 0 1"><joint name="neck" ref="30"/><geom size="0.1"/></body>"#;
    let tree = small(neck, r#"<equality><joint joint1="neck" polycoef="0.4 1 0 0 0"/></equality>"#).unwrap();
    assert!(tree.links[1].joint.is_none());
    assert!(tree.links[1].parent_from_link.rotation.abs_diff_eq(DQuat::from_rotation_z(0.4), 1e-12));
}

#[test]
fn a_short_keyframe_is_filled_up_from_the_written_pose() {
    let leg = r#"<body><joint name="hip" ref="30"/><geom size="0.1"/></body>"#;
    let tree = small(leg, r#"<keyframe><key qpos="0 0 1"/></keyframe>"#).unwrap();
    assert_eq!(tree.world_from_root, Some(Pose::at(DVec3::Z)));
    assert!((tree.links[1].joint.as_ref().unwrap().nominal_rad.unwrap() - 30f64.to_radians()).abs() < 1e-12);
}

#[test]
fn compiler_bounds_and_scales_mass() {
    let light = r#"<body><inertial pos="0 0 0" mass="0.001" diaginertia="1 2 9"/></body>"#;
    let tree = small(light, r#"<compiler boundmass="0.5" boundinertia="3" balanceinertia="true"/>"#).unwrap();
    let inertial = tree.links[1].inertial.unwrap();
    assert_eq!(inertial.mass_kg, 0.5);
    assert!(inertial.inertia_kgm2.abs_diff_eq(DMat3::IDENTITY * 5.0, 1e-12));
    let tree = small(r#"<body><geom size="0.1"/></body>"#, r#"<compiler settotalmass="14"/>"#).unwrap();
    assert!((tree.links[1].inertial.unwrap().mass_kg - 7.0).abs() < 1e-12);
}

#[test]
fn what_cannot_be_simulated_is_refused_by_name() {
    let leg = r#"<body name="leg"><joint name="hip"/><geom size="0.1"/></body>"#;
    let mesh = r#"<asset><mesh file="absent.stl"/></asset>"#;
    for (inside, sections, named) in [
        (r#"<body><joint name="socket" type="free"/></body>"#, "", "`socket`"),
        (leg, r#"<actuator><motor name="winch" tendon="rope"/></actuator>"#, "`winch`"),
        (leg, r#"<actuator><muscle name="calf" joint="hip"/></actuator>"#, "`calf`"),
        (leg, r#"<actuator><motor joint="hpi"/></actuator>"#, "`hpi`"),
        (leg, r#"<keyframe><key name="home" qpos="0 0 1 1 0 0 0 0 0"/></keyframe>"#, "`home`"),
        (r#"<replicate count="4"/>"#, "", "<replicate>"),
        (r#"<geom class="absent"/>"#, "", "`absent`"),
        (r#"<geom size="0,1"/>"#, "", "0,1"),
        (r#"<geom size="nan"/>"#, "", "nan"),
        (r#"<geom size="1" quat="0 0 0 0"/>"#, "", "`quat`"),
        (r#"<geom type="mesh" mesh="absent"/>"#, mesh, "absent.stl"),
    ] {
        let message = small(inside, sections).unwrap_err().to_string();
        assert!(message.starts_with("small.xml") && message.contains(named), "{message}");
    }
}

#[test]
fn includes_may_not_loop_or_run_on() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: usize, next: usize| {
        let path = folder.path().join(format!("{name}.xml"));
        fs::write(&path, format!(r#"<mujoco><include file="{next}.xml"/></mujoco>"#)).unwrap();
        path
    };
    assert!(read(&write(0, 0)).unwrap_err().problem.contains("a second time"));
    assert!(read(&write(0, 1)).unwrap_err().problem.contains("not a file"));
    for name in 1..130 {
        write(name, name + 1);
    }
    assert!(read(&write(0, 1)).unwrap_err().problem.contains("128 files"));
}

#[test]
fn mangled_values_give_an_error_or_a_robot_that_exports() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    let files = ["every_form.xml", "parts/defaults.xml", "parts/right_leg.xml", "parts/wedge.obj"];
    let texts = files.map(|file| fs::read_to_string(fixture().with_file_name(file)).unwrap());
    let words = ["", "0", "-1", "1e308", "1e-320", "-1e9", "floor", "knee", "slide", "free", "mesh", "1 2 3", "0 0 0"];
    let mut rng = Pcg64::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..600 {
        let mangled = rng.random_range(0..3);
        for (index, (file, text)) in files.iter().zip(&texts).enumerate() {
            let mut pieces: Vec<String> = text.split('"').map(str::to_owned).collect();
            if index == mangled {
                let value = 2 * rng.random_range(0..pieces.len() / 2) + 1;
                let mut parts: Vec<_> = pieces[value].split(' ').collect();
                *parts.choose_mut(&mut rng).unwrap() = words.choose(&mut rng).unwrap();
                pieces[value] = parts.join(" ");
            }
            fs::write(folder.path().join(file), pieces.join("\"")).unwrap();
        }
        if let Ok(imported) = bodyshop_robots::load(&folder.path().join(files[0])) {
            let scene = bodyshop_robots::export::mjcf(&imported, &imported.robot).unwrap().text;
            assert!(!scene.contains("NaN") && !scene.contains("inf "), "{scene}");
            accepted += 1;
        }
    }
    assert!((100..500).contains(&accepted), "{accepted}");
}

#[test]
#[ignore = "needs ../shared"]
fn makers_models_load_without_their_meshes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/robots/mjcf");
    let mut robots =
        bodyshop_robots::resolve(&[folder.display().to_string()]).into_iter().map(|(_, imported)| imported);
    let cassie = robots.next().unwrap().unwrap_err().to_string();
    assert!(cassie.contains("closed loop") && cassie.contains("left-plantar-rod"), "{cassie}");
    let found: Vec<_> = robots
        .map(|it| it.unwrap().robot)
        .map(|it| (it.joints.len(), it.feet.len(), (it.mass_kg() * 1e3).round()))
        .collect();
    // ANYmal C, T1, G1, Go2 and H1, with MuJoCo's masses in grams.
    assert_eq!(found, [(12, 4, 44965.0), (23, 2, 31614.0), (29, 2, 33341.0), (12, 4, 15206.0), (19, 2, 51437.0)]);
}
