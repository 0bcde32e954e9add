//! Exported robots, read back.

use std::fs;
use std::path::{Path, PathBuf};

use bodyshop_robots::tree::Form;
use bodyshop_robots::{Format, Geometry, Imported, Inertial, Pose, Robot, export, families, import_urdf, load};
use glam::{DMat3, DQuat, DVec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

fn built_in(name: &str) -> Imported {
    import_urdf(name, &families::preset(name).unwrap()).unwrap()
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Changes every number that a design can, about as far as the design space does.
fn redesigned(original: &Robot, seed: u64) -> Robot {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut draw = |spread: f64| DVec3::from([(); 3].map(|()| rng.random_range(-spread..spread)));
    let size = 1.0 + draw(0.7);
    let mean = size.element_sum() / 3.0;
    let mut robot = original.clone();
    for body in &mut robot.bodies {
        let Inertial { mass_kg, com_m, inertia_kgm2 } = body.inertial;
        let heavier = mean.powi(3) * (1.0 + draw(0.25).x);
        let trace = |matrix: DMat3| DMat3::IDENTITY * (matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z);
        let map = DMat3::from_quat(DQuat::from_scaled_axis(draw(0.2))) * DMat3::from_diagonal(size + draw(0.1));
        let spread = map * (trace(inertia_kgm2) * 0.5 - inertia_kgm2) * map.transpose() * heavier;
        body.inertial = Inertial {
            mass_kg: mass_kg * heavier,
            com_m: com_m * size + draw(0.02),
            inertia_kgm2: trace(spread) - spread,
        };
        if body.parent.is_some() {
            body.parent_from_body.position_m = body.parent_from_body.position_m * size + draw(0.02);
            body.parent_from_body.rotation *= DQuat::from_scaled_axis(draw(0.02));
        }
    }
    for joint in &mut robot.joints {
        joint.axis = (joint.axis + draw(0.1)).normalize();
        joint.range_rad = [joint.range_rad[0] - 0.1 - draw(0.3).x.abs(), joint.range_rad[1] + 0.1 + draw(0.3).x.abs()];
        joint.spring_rest_rad = joint.range_rad[0];
        let motor = &mut joint.actuator;
        motor.nominal_rad += draw(0.1).x;
        let passive =
            [&mut joint.damping_nms, &mut joint.armature_kgm2, &mut joint.stiffness_nm, &mut joint.friction_nm];
        let active = [&mut motor.kp_nm, &mut motor.kd_nms, &mut motor.torque_limit_nm, &mut motor.speed_limit_radps];
        passive.into_iter().chain(active).for_each(|value| *value = *value * (mean + draw(0.2).x) + 0.001);
    }
    for shape in robot.feet.iter_mut().flat_map(|foot| &mut foot.shapes) {
        shape.owner_from_shape.position_m *= size;
        let factors = mean * (1.0 + draw(0.7));
        match &mut shape.geometry {
            Geometry::Box { half_size_m } => *half_size_m *= factors,
            Geometry::Sphere { radius_m }
            | Geometry::Capsule { radius_m, .. }
            | Geometry::Cylinder { radius_m, .. } => *radius_m *= factors.x,
        }
    }
    for proxy in &mut robot.proxies {
        (proxy.centre_m, proxy.radius_m) = (proxy.centre_m * size, proxy.radius_m * mean);
    }
    robot.imu_position_m += draw(0.1);
    robot.action_scale_rad *= mean;
    robot
}

/// Every field is equal; numbers may differ by rounding, and a quaternion by its sign.
fn assert_same(found: &Value, wanted: &Value, at: &str) {
    match (found, wanted) {
        (Value::Object(found), Value::Object(wanted)) => {
            wanted.iter().for_each(|(key, wanted)| assert_same(&found[key], wanted, &format!("{at}.{key}")));
        }
        (Value::Array(_), Value::Array(_)) if at.ends_with(".rotation") => {
            let [found, wanted] =
                [found, wanted].map(|it| DMat3::from_quat(serde_json::from_value(it.clone()).unwrap()));
            assert!(found.abs_diff_eq(wanted, 1e-10), "{at}: {found} is not {wanted}");
        }
        (Value::Array(found), Value::Array(wanted)) => {
            assert_eq!(found.len(), wanted.len(), "{at}");
            found
                .iter()
                .zip(wanted)
                .enumerate()
                .for_each(|(index, (found, wanted))| assert_same(found, wanted, &format!("{at}[{index}]")));
        }
        (Value::Number(found), Value::Number(wanted)) => {
            let [found, wanted] = [found, wanted].map(|number| number.as_f64().unwrap());
            assert!((found - wanted).abs() <= 1e-10 * (1.0 + wanted.abs()), "{at}: {found} is not {wanted}");
        }
        _ => assert_eq!(found, wanted, "{at}"),
    }
}

/// Exports in both formats, checks that each reads back as `robot`, and returns the URDF's reading.
fn round_trip(imported: &Imported, robot: &Robot) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    let written = export::write(imported, robot, folder.path(), "out", &[Format::Mjcf, Format::Urdf]).unwrap();
    let read_back = |path: &PathBuf| {
        let again = load(path).unwrap_or_else(|error| panic!("{}: {error}", robot.name));
        let [found, wanted] = [&again.robot, robot].map(|robot| serde_json::to_value(robot).unwrap());
        assert_same(&found, &wanted, &format!("{} as {:?}: ", robot.name, again.source.format));
        again
    };
    read_back(&written.files[0]);
    read_back(&written.files[1])
}

fn assert_survives(imported: &Imported) {
    let unchanged = round_trip(imported, &imported.robot);
    if imported.source.format == Format::Urdf {
        assert_eq!(export::urdf(imported, &imported.robot).unwrap().text, imported.source.text);
        assert_eq!(unchanged.robot.bodies.len(), imported.robot.bodies.len());
    }
    for seed in 0..3 {
        let robot = redesigned(&imported.robot, seed);
        let again = round_trip(imported, &robot);
        // The profile may pin a body's mass, so the file's own links are added up here.
        for (index, body) in robot.bodies.iter().enumerate() {
            let links = again.tree.links.iter().zip(&again.body_of_link).zip(&again.body_from_link);
            let parts: Vec<_> = links
                .filter(|((_, owner), _)| **owner == index)
                .filter_map(|((link, _), &pose)| Some(link.inertial?.moved(pose)))
                .collect();
            for part in &parts {
                let (moments, _) = part.principal();
                let possible = 2.0 * moments.max_element() <= moments.element_sum() * (1.0 + 1e-9);
                assert!(part.mass_kg > 0.0 && moments.min_element() > 0.0 && possible, "{}: {part:?}", robot.name);
            }
            let [found, wanted] = [Inertial::sum(parts), body.inertial].map(|it| serde_json::to_value(it).unwrap());
            assert_same(&found, &wanted, &format!("{} {}", robot.name, body.name));
        }
    }
}

#[test]
fn built_in_robots_survive() {
    families::preset_names().into_iter().for_each(|name| assert_survives(&built_in(name)));
}

#[test]
fn a_robot_from_mjcf_survives() {
    assert_survives(&load(&in_crate("tests/mujoco/every_form.xml")).unwrap());
}

#[test]
#[ignore = "needs ../shared"]
fn makers_robots_survive() {
    let folders = ["robots/urdf", "physics", "robots/mjcf"]
        .map(|folder| in_crate(&format!("../../shared/{folder}")).display().to_string());
    let robots = bodyshop_robots::resolve(&folders);
    let readable: Vec<_> = robots.into_iter().filter(|(path, _)| !path.contains("mjcf/agility_cassie")).collect();
    assert!(readable.len() >= 50 + 8 + 5);
    readable.into_iter().for_each(|(_, imported)| assert_survives(&imported.unwrap()));
}

/// A built-in robot as a person might keep it, with a camera whose inertia is impossible and whose mesh is at hand.
fn kept_by_hand(folder: &Path) -> Imported {
    let trunk = built_in("quadruped").tree.links[0].name.clone();
    let camera = format!(
        "<!-- <link name='spare'/> für später -->\n<link name='camera &amp; lamp'>\n<inertial><mass value=' 0.10 '/></inertial>\n\
         <visual><geometry><mesh filename='parts/camera.obj'/></geometry></visual>\n\
         <visual><geometry><mesh filename='package://kit/lamp.obj'/></geometry></visual>\n</link>\n\
         <joint name='mount' type='fixed'><parent link='{trunk}'/><child link='camera &amp; lamp'/>\
         <origin xyz='0.1 0 0'/></joint>\n<vendor:tuning gain=\"1.50\">keep</vendor:tuning>\n</robot>"
    );
    let text = families::preset("quadruped").unwrap().replace("</robot>", &camera).replace('\n', "\r\n");
    fs::create_dir_all(folder.join("parts")).unwrap();
    fs::copy(in_crate("tests/mujoco/parts/wedge.obj"), folder.join("parts/camera.obj")).unwrap();
    fs::copy(folder.join("parts/camera.obj"), folder.join("lamp.obj")).unwrap();
    fs::write(folder.join("mine.urdf"), format!("\u{feff}{text}")).unwrap();
    load(&folder.join("mine.urdf")).unwrap()
}

#[test]
fn one_change_rewrites_one_line() {
    let folder = tempfile::tempdir().unwrap();
    let imported = kept_by_hand(folder.path());
    let mut robot = imported.robot.clone();
    robot.joints[4].actuator.torque_limit_nm = 12.25;
    let exported = export::urdf(&imported, &robot).unwrap();
    let lines = imported.source.text.split('\n').zip(exported.text.split('\n'));
    let changed: Vec<_> = lines.filter(|(old, new)| old != new).collect();
    assert!(matches!(changed[..], [(_, new)] if new.contains("effort=\"12.25\"")), "{changed:?}");
    assert!(exported.stale_meshes.is_empty());
}

#[test]
fn a_redesign_keeps_the_users_text_and_finds_its_meshes() {
    let folder = tempfile::tempdir().unwrap();
    let imported = kept_by_hand(&folder.path().join("original"));
    assert_survives(&imported);
    let robot = redesigned(&imported.robot, 7);
    let written = export::write(&imported, &robot, &folder.path().join("out"), "../new", &[Format::Urdf]).unwrap();
    assert_eq!(written.files, [folder.path().join("out/_new.urdf")]);
    let stale: Vec<_> = written.stale_meshes.iter().map(|mesh| mesh.path.as_str()).collect();
    assert_eq!(stale, ["package://kit/lamp.obj", "parts/camera.obj"]);
    let text = fs::read_to_string(&written.files[0]).unwrap();
    let kept = [
        "\u{feff}",
        "<!-- <link name='spare'/> für später -->",
        "<vendor:tuning gain=\"1.50\">keep<",
        "'package://kit/lamp.obj'",
    ];
    for piece in kept.into_iter().chain(["'../original/parts/camera.obj'"]) {
        assert!(text.contains(piece), "{piece} is missing");
    }
    let again = load(&written.files[0]).unwrap();
    let camera = again.tree.links.iter().find(|link| link.name == "camera & lamp").unwrap();
    assert_eq!(camera.visuals.iter().filter_map(|visual| again.mesh(visual)).count(), 2);
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn shapes_and_fixed_links_follow_a_larger_robot() {
    let imported = built_in("quadruped");
    let mut robot = imported.robot.clone();
    robot.bodies.iter_mut().for_each(|body| body.parent_from_body.position_m *= 1.5);
    for shape in robot.feet.iter_mut().flat_map(|foot| &mut foot.shapes) {
        let Geometry::Sphere { radius_m } = &mut shape.geometry else { panic!("the feet are balls") };
        (*radius_m, shape.owner_from_shape.position_m) = (*radius_m * 1.5, shape.owner_from_shape.position_m * 1.5);
    }
    robot.proxies.iter_mut().for_each(|it| (it.centre_m, it.radius_m) = (it.centre_m * 1.5, it.radius_m * 1.5));
    let again = round_trip(&imported, &robot);
    let scaled = |old: Pose, new: Pose| new.position_m.abs_diff_eq(old.position_m * 1.5, 1e-9);
    for (old, new) in imported.tree.links.iter().zip(&again.tree.links) {
        assert!(scaled(old.parent_from_link, new.parent_from_link), "{}", old.name);
        for (before, after) in old.collisions.iter().zip(&new.collisions).chain(old.visuals.iter().zip(&new.visuals)) {
            let (Form::Primitive(small), Form::Primitive(large)) = (&before.form, &after.form) else {
                panic!("a mesh")
            };
            let grew = DVec3::AXES.iter().all(|&axis| (large.reach_m(axis) - 1.5 * small.reach_m(axis)).abs() < 1e-9);
            assert!(grew && scaled(before.link_from_solid, after.link_from_solid), "{}", old.name);
        }
    }
}

/// The words that differ between two texts of one layout.
fn changed_words<'a>(old: &'a str, new: &'a str) -> Vec<(&'a str, &'a str)> {
    let words = |text: &'a str| text.split(|letter: char| letter.is_whitespace() || "\"'".contains(letter));
    assert_eq!(words(old).count(), words(new).count());
    words(old).zip(words(new)).filter(|(old, new)| old != new).collect()
}

#[test]
fn a_longer_shank_changes_only_the_numbers_that_it_implies() {
    let inertial = |z: &str, mass: &str| {
        format!(
            "<inertial><origin xyz='0.00 0.00 {z}' rpy='0.0 0.0 0.0'/><mass value='{mass}'/>\
             <inertia ixx='1.0e-3' ixy='0.0' ixz='0.0' iyy='1.0e-3' iyz='0.0' izz='1.0e-4'/></inertial>"
        )
    };
    let solid = |z: &str, turn: &str, form: &str| {
        format!("<collision><origin xyz='0.0 0.0 {z}' rpy='{turn} 0 0'/><geometry><{form}/></geometry></collision>")
    };
    let leg = |(index, (x, y)): (usize, (f64, f64))| {
        let joint = |kind: &str, parent: &str, child: &str, xyz: &str| {
            format!(
                "<joint name='{child}{index}_joint' type='{kind}'><parent link='{parent}'/><child link='{child}{index}'/>\
                 <origin xyz='{xyz}'/><axis xyz='0 1 0'/><limit lower='-2' upper='2' effort='20' velocity='20'/></joint>"
            )
        };
        let shank = [
            inertial("-0.10", "0.300"),
            solid("-0.100", "0", "box size='0.020 0.030 0.200'"),
            solid("0.0", "1.5708", "cylinder radius='0.030' length='0.040'"),
            "<visual><geometry><mesh filename='shank.dae'/></geometry></visual>".into(),
        ];
        let foot = solid("-0.01", "0", "sphere radius='0.020'")
            + "<visual><geometry><mesh filename='foot.dae'/></geometry></visual>";
        [
            joint("revolute", "trunk", "thigh", &format!("{x} {y} 0")),
            format!("<link name='thigh{index}'>{}</link>", inertial("-0.10", "1.0")),
            joint("revolute", &format!("thigh{index}"), "shank", "0.0 0.0 -0.20"),
            format!("<link name='shank{index}'>{}</link>", shank.concat()),
            joint("fixed", &format!("shank{index}"), "foot", "0.0 0.0 -0.190"),
            format!("<link name='foot{index}'>{}{foot}</link>", inertial("0.00", "0.050")),
        ]
        .join("\n")
    };
    let legs: String = [(0.2, 0.1), (0.2, -0.1), (-0.2, 0.1), (-0.2, -0.1)].into_iter().enumerate().map(leg).collect();
    let text = format!("<robot name='dog'><link name='trunk'>{}</link>{legs}</robot>", inertial("0", "6"));
    let imported = import_urdf("dog", &text).unwrap();

    let mut robot = imported.robot.clone();
    robot.feet[0].shapes[0].owner_from_shape.position_m.z -= 0.02;
    let shank = &mut robot.bodies[2].inertial;
    (shank.mass_kg, shank.com_m.z) = (shank.mass_kg + 0.03, shank.com_m.z * 1.1);
    shank.inertia_kgm2 += DMat3::from_diagonal(DVec3::new(5e-4, 5e-4, 0.0));
    round_trip(&imported, &robot);
    let exported = export::urdf(&imported, &robot).unwrap();
    let changed = changed_words(&text, &exported.text);
    assert_eq!(changed.iter().map(|(old, _)| *old).collect::<Vec<_>>()[..4], ["-0.10", "0.300", "1.0e-3", "1.0e-3"]);
    assert_eq!(changed[4..], [("-0.100", "-0.11"), ("0.200", "0.22"), ("-0.190", "-0.21")]);
    assert_eq!(changed[1].1, "0.33");
    let stale: Vec<_> = exported.stale_meshes.iter().map(ToString::to_string).collect();
    assert_eq!(stale, ["shank.dae: lengthen by 20 mm"]);
}

#[test]
fn nothing_is_replaced_or_half_written() {
    let (folder, imported) = (tempfile::tempdir().unwrap(), built_in("biped"));
    let write = |robot: &Robot| export::write(&imported, robot, folder.path(), "biped", &[Format::Urdf, Format::Mjcf]);
    let in_the_way = folder.path().join("biped.scene.xml");
    fs::write(&in_the_way, "mine").unwrap();
    assert!(write(&imported.robot).unwrap_err().problem.contains("already exists"));
    assert_eq!(fs::read_to_string(&in_the_way).unwrap(), "mine");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    fs::remove_file(in_the_way).unwrap();
    write(&imported.robot).unwrap();
    write(&imported.robot).expect("writing the same files again changes nothing");
    assert!(write(&redesigned(&imported.robot, 0)).is_err());
    assert!(write(&built_in("hexapod").robot).unwrap_err().problem.contains("not a redesign"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}
