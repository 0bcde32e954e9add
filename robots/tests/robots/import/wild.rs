//! Robots as hobbyists, students and small makers publish them, and files that have one of their traits each.

use std::path::{Path, PathBuf};

use bodyshop_robots::{Geometry, Profile, ReadOptions, import, load, load_with};
use rand::SeedableRng;

use super::stance::{redescribed, stance_difference_m};
use super::*;

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

/// The masses are MuJoCo's for MJCF, and sums of what Python's `xacro` gives for the rest.
#[test]
#[ignore = "needs ../shared"]
fn wild_robots_have_their_masses_and_sound_stances() {
    let options = ReadOptions { lock: vec!["*_foot_joint".into()], ..ReadOptions::default() };
    for (file, mass_kg) in [
        ("fusion_biped/Robot_description/urdf/Robot.urdf", 1.8795834),
        ("mini_pupper_2/mini_pupper_description/urdf/mini_pupper_2/mini_pupper_description.urdf.xacro", 0.3537098),
        ("spot_mini_mini/spot.urdf", 2.96),
        ("mors/mors.urdf", 7.38),
        ("anymal_kinova/anymal-kinova.urdf", 35.693337),
        ("solo8/robots/solo.urdf", 2.177849),
        ("go2w/go2w_description.urdf", 19.523),
        ("anybotics_anymal_b/scene.xml", 33.330552),
        ("berkeley_humanoid/scene.xml", 16.056765),
        ("fourier_n1/scene.xml", 39.727),
        ("unitree_a1/scene.xml", 12.453),
        ("unitree_go1/scene.xml", 12.743448),
        ("toddlerbot_2xc/scene.xml", 3.4536299),
    ] {
        let path = shared("wild").join(file);
        let robot = if file.starts_with("go2w") { options.load(&path) } else { load(&path) }.unwrap().robot;
        assert!((robot.mass_kg() / mass_kg - 1.0).abs() < 1e-6, "{file}: {}", robot.mass_kg());
        assert_eq!(robot.stance_faults(), [""; 0], "{file}");
        assert!(robot.feet.iter().all(|foot| foot.mirror.is_some()) && robot.feet.len() <= 4, "{file}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn makers_robots_stand_alike_however_they_are_described() {
    let random = &mut rand_pcg::Pcg64::seed_from_u64(16);
    let mut unlike = Vec::new();
    for (_, plain) in bodyshop_robots::resolve(&[shared("robots/urdf").display().to_string()]) {
        let plain = plain.unwrap();
        // Without limits or the feet's shapes, the drawing is all that there is to go by.
        if !noted(&plain, &["half a turn"]) && !noted(&plain, &["shape estimated"]) {
            let robot = import(redescribed(&plain.tree, 0.4, random), plain.source, &Profile::default()).unwrap().robot;
            let feet_m = |it: &Robot| Vec::from_iter(it.leg_motions().into_iter().map(|leg| leg.foot_m));
            let pairs_m = feet_m(&robot).into_iter().zip(feet_m(&plain.robot));
            // A hand is taken to end at its last frame, and those were moved by up to a centimetre along each axis.
            let differences_m =
                [pairs_m.map(|(a, b)| a.distance(b)).fold(0.0, f64::max), stance_difference_m(&robot, &plain.robot)];
            unlike.extend((differences_m[0] > 0.002 || differences_m[1] > 0.03).then_some((robot.name, differences_m)));
        }
    }
    assert_eq!(unlike, []);
}

#[test]
#[ignore = "needs ../shared"]
fn each_case_gets_its_right_answer() {
    let case = |file: &str| load(&shared("cases").join(file));
    let same = case("splayed-zero/same.urdf").unwrap().robot;
    assert!((same.stance()[6].position_m.y - same.stance()[12].position_m.y - 0.23).abs() < 0.005);
    for file in ["splayed-zero/r.urdf", "splayed-zero/small.urdf"] {
        assert!(stance_difference_m(&case(file).unwrap().robot, &same) < 1e-6, "{file}");
    }
    let locked_neck = load_with(&shared("cases/loop-in-neck/r.xml"), &Profile::default());
    for (imported, mass_kg, words) in [
        (case("slow-speed-limit/r.urdf"), 15.0, &["no leg can step", "was taken", "speed_limit_radps"][..]),
        (case("xacro-include/r.urdf"), 15.0, &["absent", "materials.xacro"]),
        (case("loop-in-neck/r.xml"), 15.1, &["loops outside the legs", "n1"]),
        (locked_neck, 15.1, &["loops outside the legs", "n1"]),
        (case("tiny-slider/r.urdf"), 15.0, &["locked", "front_left_foot_joint", "rear_right_foot_joint"]),
        (case("degree-limits/r.urdf"), 15.0, &["degrees"]),
        (case("declared-encoding/gbk.urdf"), 15.0, &[]),
        (case("declared-encoding/latin1.urdf"), 15.0, &[]),
        (case("declared-encoding/utf16.urdf"), 15.0, &[]),
    ] {
        let imported = imported.unwrap();
        assert!(noted(&imported, words) && !noted(&imported, &["U+FFFD"]), "{words:?}: {:?}", imported.notes);
        assert!((imported.robot.mass_kg() - mass_kg).abs() < 1e-3 && imported.robot.joints.len() == 12, "{words:?}");
    }
    assert_says(case("placeholder-mass/r.urdf"), &["masses", "placeholders"]);
    assert_says(case("trunk-in-world/r.xml"), &["trunk's mass is lost", "give the URDF"]);
    assert_says(case("four-number-axis/r.urdf"), &["four numbers"]);
    assert!((case("mesh-name-case/r.urdf").unwrap().robot.standing_height_m() - 0.6944).abs() < 1e-4);
    assert!(noted(&case("mesh-in-mm/r.urdf").unwrap(), &["237 m long"]));
    let fitted = case("fitted-sphere/r.xml").unwrap().robot.feet[0].shapes[0].geometry;
    assert!(matches!(fitted, Geometry::Sphere { radius_m } if (radius_m - 0.0230).abs() < 5e-5), "{fitted:?}");
}
