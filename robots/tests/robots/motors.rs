//! Motors: the laws against the table, estimates, users' tables, and profiles.

use std::fs;

use bodyshop_robots::motors::{self, Figure, Motor, MotorKind, Provenance, laws, parse_table};
use bodyshop_robots::{Format, Imported, Robot, RobotError, export, families, import_urdf, load};

fn built_in(name: &str) -> Imported {
    import_urdf(name, &families::preset(name).unwrap()).unwrap()
}

fn row(model: &str) -> &'static Motor {
    motors::builtin().iter().find(|motor| motor.model.as_deref() == Some(model)).unwrap()
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, RobotError>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn the_laws_fit_the_table_as_well_as_they_say() {
    type Sample = fn(&Motor) -> [f64; 3];
    let (brushless, servo) = (MotorKind::Brushless, MotorKind::Servo);
    let cases: [(laws::Law, MotorKind, Figure, Sample); 7] = [
        (laws::MASS, brushless, Figure::GearRatio, |it| [it.mass_kg, it.peak_torque_nm, it.gear_ratio]),
        (laws::SERVO_MASS, servo, Figure::Mass, |it| [it.mass_kg, it.peak_torque_nm, 1.0]),
        (laws::MOTOR_CONSTANT, brushless, Figure::MotorConstant, |it| {
            [it.motor_constant_nm_per_sqrt_w, it.mass_kg, it.gear_ratio]
        }),
        (laws::SERVO_MOTOR_CONSTANT, servo, Figure::MotorConstant, |it| {
            [it.motor_constant_nm_per_sqrt_w, it.peak_torque_nm, it.no_load_speed_radps]
        }),
        (laws::ARMATURE, brushless, Figure::Armature, |it| [it.armature_kgm2, it.peak_torque_nm, it.gear_ratio]),
        (laws::NO_LOAD_SPEED, brushless, Figure::GearRatio, |it| [it.no_load_speed_radps, it.mass_kg, it.gear_ratio]),
        (laws::RATED_TORQUE, brushless, Figure::RatedTorque, |it| [it.rated_torque_nm, it.peak_torque_nm, 1.0]),
    ];
    assert_eq!(motors::builtin().len(), 40);
    for (law, kind, needed, sample) in cases {
        // The series elastic drive is of another build, and was left out of the fits.
        let fitted = |it: &&Motor| it.kind == kind && it.states(needed) && *it != row("ANYdrive");
        let has_speed = |it: &&Motor| law == laws::SERVO_MASS || it.states(Figure::NoLoadSpeed);
        let rows = motors::builtin().iter().filter(fitted).filter(has_speed);
        let errors: Vec<f64> = rows.map(sample).map(|[value, a, b]| (value / law.at(a, b)).ln()).collect();
        let spread = (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt();
        assert!((0.6..1.2).contains(&(spread / law.scatter.ln())), "{law:?}: {}", spread.exp());
    }
}

#[test]
fn a_real_motor_is_recognised_from_its_limits() {
    for real in motors::builtin().iter().filter(|it| it.states(Figure::NoLoadSpeed) && *it != row("ANYdrive")) {
        let guess = Motor::estimated(real.peak_torque_nm, real.no_load_speed_radps);
        assert_eq!((guess.kind, guess.stall_torque_nm()), (real.kind, None), "{real}");
        assert!((0.6..1.6).contains(&(guess.mass_kg / real.mass_kg)), "{real}: {guess:?}");
    }
    assert_eq!(row("AK70-10").to_string(), "CubeMars AK70-10 (second-hand figures)");
    assert_eq!(row("AK70-10").from_laws, [Figure::MotorConstant]);
}

#[test]
fn estimates_fit_their_links_and_are_alike_on_both_sides() {
    for name in ["quadruped", "quadruped-large", "biped", "humanoid", "hexapod", "point-foot-biped"] {
        let original = built_in(name).robot;
        for limit_nm in [None, Some(0.0), Some(1000.0), Some(f64::INFINITY)] {
            let mut robot = original.without_estimated_motors();
            for joint in &mut robot.joints {
                joint.actuator.torque_limit_nm = limit_nm.unwrap_or(joint.actuator.torque_limit_nm);
            }
            robot.estimate_motors();
            for (index, body) in robot.bodies.iter().enumerate() {
                assert!(robot.motors_kg(index) < 0.9 * body.inertial.mass_kg, "{name} {limit_nm:?} {}", body.name);
            }
            for (index, joint) in robot.joints.iter().enumerate() {
                let twin = &robot.joints[robot.bodies[index + 1].mirror.unwrap() - 1];
                assert!((joint.motor.mass_kg / twin.motor.mass_kg - 1.0).abs() < 1e-9, "{name} {}", joint.name);
                assert_eq!(robot.bodies[joint.motor_body].mirror, Some(twin.motor_body));
                assert!(joint.motor.motor_constant_nm_per_sqrt_w > 0.0 && joint.motor.peak_torque_nm < 999.0);
            }
        }
    }
}

#[test]
fn a_record_without_motors_gets_estimates_and_one_with_them_keeps_them() {
    let mut robot = built_in("quadruped").robot;
    let old = serde_json::to_string(&robot.without_estimated_motors()).unwrap();
    assert!(!old.contains("motor"));
    assert_eq!(serde_json::from_str::<Robot>(&old).unwrap(), robot);
    assert!(serde_json::from_str::<Robot>(&old.replacen("\"parent\":0", "\"parent\":7", 1)).is_err());
    robot.bodies[2].inertial.mass_kg *= 0.1;
    robot.joints[0].fit(row("RS02"));
    assert_eq!(serde_json::from_str::<Robot>(&serde_json::to_string(&robot).unwrap()).unwrap(), robot);
}

const CLEAN: &str = "maker,model,mass_kg,peak_torque_nm,no_load_speed_radps,gear_ratio
Müller,M 1,0.38,17,31.41592653589793,7.75
Müller,M 2,1.375,120,,10
";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = parse_table("shop.csv", CLEAN.as_bytes()).unwrap();
    assert_eq!((clean[1].name().unwrap().as_str(), clean[1].mass_kg), ("Müller M 2", 1.375));
    assert_eq!((clean[0].provenance, clean[0].stall_torque_nm().is_some()), (Provenance::Stated, true));
    assert_eq!(clean[1].stall_torque_nm(), None);
    let german = "Our shop;;\r\n\r\nMaker;Model;Price;Mass [kg];Peak torque (N·m);No-load speed (rpm);Ratio\r\n\
                  Müller;M 1;99;0,38;17;300;7,75:1\r\n;;;;;;\r\nMüller;M 2;1.200,50;1,375;120;n/a;10\r\nTotal;;;1,755;137;;\r\nAs of May\r\n";
    let units = "Brand\tName\tWeight\tMax. torque\tSpeed\tReduction\n\t\tg\tNm\trpm\t\n\
                 Müller\t M  1\t380\t1700 Ncm\t300\t1:7.75\nMüller\tM 2\t1,375.0\t120\t-\t10\n";
    let utf16 = "\u{feff}".encode_utf16().chain(units.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin = german.chars().map(|letter| letter as u8).collect();
    for bytes in [format!("\u{feff}{german}").into_bytes(), latin, units.into(), utf16] {
        let read = parse_table("shop.csv", &bytes).unwrap();
        assert_eq!(format!("{read:.9?}"), format!("{clean:.9?}"));
    }
}

#[test]
fn a_faulty_table_is_refused_with_its_line() {
    let cases: &[(&str, &[&str])] = &[
        ("model,mass_kg\nA,1", &["shop.csv", "peak torque"]),
        ("model,peak_torque_nm\n", &["no motor"]),
        ("model,peak_torque_nm,mass_kg\nA,17,0,38", &["line 2", "4 cells", "semicolons"]),
        ("model,peak_torque_nm,mass\nA,17,380", &["line 2", "380 kg", "units"]),
        ("model,peak_torque_nm,speed\nA,17,300", &["`300`", "rpm"]),
        ("model,Peak torque (hp)\nA,17", &["hp", "unknown unit"]),
        ("model;peak_torque_nm;mass_kg\nA;120;1,375", &["`1,375`", "thousands"]),
        ("model,peak_torque_nm\nA,17\nB,12-15", &["line 3", "not a number"]),
        ("model,peak_torque_nm,mass_kg\nA,17,#REF!", &["#REF!"]),
        ("model,peak_torque_nm\nA,-17", &["-17", "above zero"]),
        ("model,peak_torque_nm,mass_kg\nA,,0.3", &["`A`", "peak torque"]),
        ("model,peak_torque_nm,rated_torque_nm\nA,6,17", &["swapped"]),
        ("model,peak_torque_nm\nA,17\nA,18", &["line 3", "also on line 2"]),
        ("model,peak_torque_nm,peak_torque_nm\nA,17,18", &["two columns"]),
        ("peak_torque_nm\n17", &["no name"]),
    ];
    for (text, words) in cases {
        assert_says(parse_table("shop.csv", text.as_bytes()), words);
    }
    let long = format!("model,peak_torque_nm\n{}", "A,17\n".repeat(motors::MAX_TABLE_ROWS + 1));
    assert_says(parse_table("shop.csv", long.as_bytes()), &["10000 rows"]);
    assert_says(parse_table("shop.csv", &vec![b','; motors::MAX_TABLE_BYTES + 1]), &["4 MiB"]);
}

fn with_profile(profile: &str) -> Result<Imported, RobotError> {
    let folder = tempfile::tempdir().unwrap();
    let urdf = families::preset("quadruped").unwrap();
    for (name, text) in [("dog.urdf", urdf.as_str()), ("dog.profile.toml", profile), ("shop.csv", CLEAN)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    load(&folder.path().join("dog.urdf"))
}

#[test]
fn a_profile_names_a_row_or_gives_the_figures() {
    let plain = built_in("quadruped").robot;
    let [first, second, third] = [0, 1, 2].map(|joint| &plain.joints[joint].name);
    let profile = format!(
        "motor_table = 'shop.csv'\nmotor_bodies = {{ {third} = 'trunk' }}\n[joints.{second}]\ntorque_limit_nm = 12\n\
         [motors]\n'*' = 'damiao DM-J8009'\n{second} = 'M 1'\n{third} = {{ peak_torque_nm = 30, mass_kg = 0.5 }}"
    );
    let joints = with_profile(&profile).unwrap().robot.joints;
    let mut fitted = joints[0].clone();
    fitted.fit(row("DM-J8009"));
    assert_eq!(joints[0], fitted);
    assert_eq!((joints[1].motor.mass_kg, joints[1].actuator.torque_limit_nm), (0.38, 12.0));
    assert_eq!((joints[2].motor.mass_kg, joints[2].actuator.torque_limit_nm, joints[2].motor_body), (0.5, 30.0, 0));
    assert_eq!(joints[2].actuator.speed_limit_radps, plain.joints[2].actuator.speed_limit_radps);

    assert_says(with_profile(&format!("motors.{first} = 'RS2'")), &["`RS2`", "did you mean `RS0"]);
    assert_says(with_profile("motors.'*elbow' = 'RS02'"), &["no movable joint `*elbow`"]);
    assert_says(with_profile(&format!("motors.{first} = {{ mass = 1 }}")), &["did you mean `mass_kg`"]);
    assert_says(with_profile(&format!("motors.{first} = {{ mass_kg = 1 }}")), &[first, "peak torque"]);
}

#[test]
fn an_export_keeps_swapped_and_estimated_motors() {
    let imported = built_in("quadruped");
    let mut robot = imported.robot.clone();
    robot.joints[2].fit(row("AK70-10"));
    robot.joints[1].actuator.torque_limit_nm *= 1.5;
    let folder = tempfile::tempdir().unwrap();
    for file in export::write(&imported, &robot, folder.path(), "dog", &[Format::Urdf, Format::Mjcf]).unwrap().files {
        let motors = |robot: &Robot| Vec::from_iter(robot.joints.iter().map(|it| (it.motor.clone(), it.motor_body)));
        assert_eq!(motors(&load(&file).unwrap().robot), motors(&robot));
    }
}
