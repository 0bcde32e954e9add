//! The built-in robots, through the ordinary import.

use bodyshop_robots::families::{self, Family, GeneratedSet};
use bodyshop_robots::{Geometry, Robot, import_urdf, resolve};
use glam::DVec3;

fn generated(family: Option<Family>, seed: u64, index: usize) -> Robot {
    let (name, urdf) = families::generate(family, seed, index);
    let imported = import_urdf(&name, &urdf).unwrap();
    let written_kg = imported.tree.totals().mass_kg;
    assert!((imported.robot.mass_kg() / written_kg - 1.0).abs() < 1e-9, "{name} needed mass added");
    imported.robot
}

#[test]
fn presets_have_their_joints_and_feet() {
    let expected = [
        ("quadruped", 15.0, 12, 4, true),
        ("quadruped-small", 3.0, 12, 4, true),
        ("quadruped-large", 55.0, 12, 4, true),
        ("point-foot-biped", 12.0, 6, 2, true),
        ("biped", 20.0, 12, 2, false),
        ("humanoid", 35.0, 19, 2, false),
        ("humanoid-large", 65.0, 21, 2, false),
        ("hexapod", 12.0, 18, 6, true),
    ];
    assert_eq!(families::preset_names(), expected.map(|preset| preset.0));
    for (name, mass_kg, joints, feet, on_balls) in expected {
        let robot = resolve(&[name.into()]).remove(0).1.unwrap().robot;
        assert!((robot.mass_kg() - mass_kg).abs() < 1e-3, "{name}");
        assert_eq!((robot.joints.len(), robot.feet.len()), (joints, feet), "{name}");
        let is_ball = |geometry| matches!(geometry, Geometry::Sphere { .. });
        assert!(robot.feet.iter().all(|foot| is_ball(foot.shapes[0].geometry) == on_balls), "{name}");
    }
}

#[test]
fn generated_robots_are_symmetric_and_stand_on_every_foot() {
    for index in 0..100 {
        let robot = generated(None, 3, index);
        let (name, height_m) = (&robot.name, robot.standing_height_m());
        assert!((0.2..=150.0).contains(&robot.mass_kg()), "{name}");
        assert!(robot.bodies.iter().all(|body| body.mirror.is_some()), "{name} is lopsided");
        assert!(robot.feet.iter().all(|foot| foot.name.ends_with("_foot")), "{name} stands on something else");
        let poses = robot.poses(&robot.nominal_rad());
        for foot in &robot.feet {
            let depth_m = foot.shapes[0].extent_m(poses[foot.body], DVec3::NEG_Z);
            assert!(depth_m > 0.98 * height_m, "{name}: {} is in the air", foot.name);
        }
    }
}

#[test]
fn a_seed_and_an_index_fix_a_robot() {
    let urdf = |seed, index| families::generate(Some(Family::Hexapod), seed, index).1;
    assert_eq!(urdf(1, 2), urdf(1, 2));
    let mass_kg = |seed, index| generated(Some(Family::Hexapod), seed, index).mass_kg();
    assert!(mass_kg(1, 2) != mass_kg(2, 1) && mass_kg(1, 2) != mass_kg(1, 3) && mass_kg(1, 2) != mass_kg(2, 2));
}

#[test]
fn generated_sets_resolve_or_say_what_is_wrong() {
    let names: Vec<_> =
        resolve(&["generated:biped:2:7".into()]).into_iter().map(|robot| robot.1.unwrap().robot.name).collect();
    assert_eq!(names, ["biped-s7-0000".into(), "biped-s7-0001".into()]);
    for (given, cause) in [
        ("generated:dog:2", "no such family"),
        ("generated:any", "generated:FAMILY:COUNT"),
        ("generated:any:0", "count `0`"),
        ("generated:any:99999999", "count `99999999`"),
        ("generated:any:2:-1", "seed `-1`"),
    ] {
        let message = GeneratedSet::parse(given).unwrap().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_generated_robots_own_name_gives_it_again() {
    let (name, urdf) = families::generate(Some(Family::PointFootBiped), 12, 34);
    assert_eq!(resolve(&[name]).remove(0).1.unwrap().source.text, urdf);
}

#[test]
fn generated_quadrupeds_span_what_hobbyists_build() {
    let robots: Vec<Robot> = (0..60).map(|index| generated(Some(Family::Quadruped), 5, index)).collect();
    let some = |what: &str, has: fn(&Robot) -> bool| assert!(robots.iter().any(has), "none has {what}");
    some("under half a kilogram", |robot| robot.mass_kg() < 0.5);
    some("eight joints", |robot| robot.joints.len() == 8 && robot.task_scale.top_speed_mps[1] == 0.0);
    some("an arm", |robot| robot.joints.iter().filter(|joint| joint.held).count() == 4);
    some("slow servos", |robot| robot.joints[0].actuator.speed_limit_radps < 6.0);
    some("heavy damping", |robot| robot.joints[0].damping_nms > robot.joints[0].actuator.kd_nms);
}
