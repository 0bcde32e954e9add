//! `bodyshop eval`.

use std::fs;

use serde_json::Value;

use crate::robots::run;
use crate::tiny_run::stderr_of;

#[test]
fn energy_and_loads_add_up_for_the_motors_that_a_profile_names() {
    let folder = tempfile::tempdir().unwrap();
    stderr_of(&run(folder.path(), "export quadruped --format urdf --out ."), 0);
    fs::write(folder.path().join("quadruped.profile.toml"), "motors.'*' = 'RS06'").unwrap();
    let output = run(folder.path(), "eval quadruped.urdf --goal energy --speed 0.5 --payload 1 --episodes 16 --json");
    let messages = stderr_of(&output, 0);
    assert!(messages.contains("quadruped.profile.toml is in use") && messages.contains("(36 for 25.31)"), "{messages}");

    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let [power_w, heat_w, cost, speed_mps] =
        ["electrical_power_w", "heat_w", "cost_of_transport", "speed_mps"].map(|key| rows[0][key].as_f64().unwrap());
    let joints = rows[0]["joints"].as_array().unwrap();
    assert!(
        joints.len() == 12 && joints.iter().all(|it| it["motor"] == "RobStride RS06" && it["rated_torque_nm"] == 11.0)
    );
    // The motor constant is 1.87, and the robot weighs 15 kg.
    let from_joints_w: f64 = joints.iter().map(|it| (it["rms_torque_nm"].as_f64().unwrap() / 1.87).powi(2)).sum();
    assert!((from_joints_w / heat_w - 1.0).abs() < 1e-3 && power_w > heat_w, "{}", rows[0]);
    assert!((cost * 16.0 * 9.81 * speed_mps / power_w - 1.0).abs() < 1e-3 && (0.2..0.6).contains(&speed_mps));
}
