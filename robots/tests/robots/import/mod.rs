//! From URDF text to a robot that stands.

mod anatomy;
mod forms;
mod fuzz;
mod locks;
mod makers;
mod mass;
mod meshes;
mod profile;
mod refusals;
mod stance;
mod wild;
mod xacro;

use bodyshop_robots::{Imported, Robot, RobotError, import_urdf};
use glam::DVec3;

const BALL: &str = r#"<sphere radius="0.02"/>"#;

/// A link of 1 kg, with `extra` inside it.
fn link(name: &str, com: &str, extra: &str) -> String {
    format!(
        r#"<link name="{name}"><inertial><origin xyz="{com}"/><mass value="1"/>
<inertia ixx="0.004" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.001"/></inertial>{extra}</link>
"#
    )
}

/// A joint named after its child.
fn joint(kind: &str, parent: &str, child: &str, xyz: &str, axis: &str) -> String {
    format!(
        r#"<joint name="{child}_joint" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
<origin xyz="{xyz}"/><axis xyz="{axis}"/><limit lower="-2.5" upper="2.5" effort="40" velocity="20"/></joint>
"#
    )
}

/// A chain of hinges named `{prefix}0`, `{prefix}1` and so on, each given by its offset and axis.
fn chain(parent: &str, prefix: &str, hinges: &[(&str, &str)], end: &str) -> String {
    let part = |(index, (xyz, axis)): (usize, &(&str, &str))| {
        let name = format!("{prefix}{index}");
        let parent = if index == 0 { parent.into() } else { format!("{prefix}{}", index - 1) };
        let extra = if index + 1 == hinges.len() { end } else { "" };
        link(&name, "0.01 0 -0.02", extra) + &joint("revolute", &parent, &name, xyz, axis)
    };
    hinges.iter().enumerate().map(part).collect()
}

fn collision(xyz: &str, geometry: &str) -> String {
    format!(r#"<collision><origin xyz="{xyz}"/><geometry>{geometry}</geometry></collision>"#)
}

fn robot(parts: &str) -> String {
    format!("<robot name=\"test\">\n{}{parts}</robot>", link("trunk", "0 0 0", ""))
}

/// Legs `a`, `b` and so on, in pairs from the front, with names that give nothing away.
fn many_legs(pairs: u8, foot: &str) -> String {
    let leg = |index: u8| {
        let x_m = 0.2 * f64::from(pairs - 1) - 0.4 * f64::from(index / 2);
        let hip = format!("{x_m} {} 0", if index.is_multiple_of(2) { 0.1 } else { -0.1 });
        let hinges = [(hip.as_str(), "1 0 0"), ("0 0 0", "0 1 0"), ("0 0 -0.2", "0 1 0")];
        chain("trunk", &char::from(b'a' + index).to_string(), &hinges, &collision("0 0 -0.2", foot))
    };
    (0..2 * pairs).map(leg).collect()
}

fn quadruped() -> String {
    robot(&many_legs(2, BALL))
}

/// Legs `a` and `b` of six joints, with `foot` inside their last links.
fn two_legs(parent: &str, foot: &str) -> String {
    let leg = |(name, hip)| {
        let hinges = [
            (hip, "0 0 1"),
            ("0 0 0", "1 0 0"),
            ("0 0 0", "0 1 0"),
            ("0 0 -0.3", "0 1 0"),
            ("0 0 -0.3", "0 1 0"),
            ("0 0 0", "1 0 0"),
        ];
        chain(parent, name, &hinges, foot)
    };
    [("a", "0 0.1 -0.1"), ("b", "0 -0.1 -0.1")].map(leg).concat()
}

fn sole() -> String {
    collision("0.03 0 -0.04", r#"<box size="0.2 0.08 0.02"/>"#)
}

fn biped() -> String {
    robot(&two_legs("trunk", &sole()))
}

/// `text` with `parts` added to the robot.
fn with(text: &str, parts: &str) -> String {
    text.replace("</robot>", &format!("{parts}</robot>"))
}

/// `text` with the first `old` replaced, which must be there.
fn edit(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old}");
    text.replacen(old, new, 1)
}

/// `text` with `root` hung from a massless link, turned and moved.
fn mounted(text: &str, root: &str, xyz: &str, rpy: &str) -> String {
    let mount = format!(
        r#"<link name="mount"/><joint name="mount" type="fixed"><parent link="mount"/><child link="{root}"/>
<origin xyz="{xyz}" rpy="{rpy}"/></joint>"#
    );
    with(text, &mount)
}

fn read(text: &str) -> Imported {
    import_urdf("test", text).unwrap()
}

/// A folder that holds the given files.
fn folder_of<T: AsRef<[u8]>>(files: &[(&str, T)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    folder
}

/// Loads the first of some files.
fn load_first<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Result<Imported, RobotError> {
    bodyshop_robots::load(&folder_of(files).path().join(files[0].0))
}

/// The built-in quadruped as a MuJoCo scene.
fn quadruped_scene() -> String {
    let imported = read(&bodyshop_robots::families::preset("quadruped").unwrap());
    bodyshop_robots::export::mjcf(&imported, &imported.robot).unwrap().text
}

fn noted(imported: &Imported, words: &[&str]) -> bool {
    imported.notes.iter().any(|note| words.iter().all(|word| note.contains(word)))
}

#[track_caller]
fn assert_says<T>(result: Result<T, RobotError>, words: &[&str]) {
    let message = result.err().unwrap_or_else(|| panic!("accepted, not refused with {words:?}")).to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// Every foot is on the ground, and every angle clear of the part of its range that the task penalises.
#[track_caller]
fn assert_sound_stance(robot: &Robot) {
    let (poses, height_m) = (robot.poses(&robot.nominal_rad()), robot.standing_height_m());
    for foot in &robot.feet {
        let depth_m = foot.shapes.iter().map(|it| it.extent_m(poses[foot.body], DVec3::NEG_Z)).fold(f64::MIN, f64::max);
        assert!(height_m - depth_m < 2e-3 * height_m, "{}: {} is in the air", robot.name, foot.name);
    }
    for joint in &robot.joints {
        let [lower, upper] = joint.range_rad;
        let place = (joint.actuator.nominal_rad - lower) / (upper - lower);
        assert!((0.05..0.95).contains(&place), "{}: {} is at its limit", robot.name, joint.name);
    }
}

/// The two robots have their joints at the same places in their stances.
#[track_caller]
fn assert_same_stance(a: &Robot, b: &Robot) {
    let places_m = |robot: &Robot| {
        let poses = robot.poses(&robot.nominal_rad());
        poses[1..].iter().map(|pose| pose.position_m - poses[1].position_m).collect::<Vec<_>>()
    };
    assert_eq!(a.joints.len(), b.joints.len(), "{}", a.name);
    for (a_m, b_m) in places_m(a).into_iter().zip(places_m(b)) {
        assert!(a_m.distance(b_m) < 1e-4, "{}: {a_m} is not {b_m}", a.name);
    }
}
