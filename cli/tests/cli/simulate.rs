//! `bodyshop simulate`, and the engine on the bodies that the design space makes.

use std::path::Path;
use std::process::Command;

use bodyshop_design::{Constraints, DesignSpace, robots_of};
use bodyshop_engine::{GRAVITY_MPS2, Gpu, Group, KernelForm, Physics};
use bodyshop_robots::{Robot, resolve};
use serde_json::{Value, json};

use crate::tiny_run::{BODYSHOP, stderr_of};

fn built_in(name: &str) -> Robot {
    resolve(&[name.into()]).remove(0).1.unwrap().robot
}

#[test]
fn a_dropped_robot_falls_freely_and_faulty_input_is_named() {
    let (robot, folder) = (built_in("quadruped"), tempfile::tempdir().unwrap());
    let path = folder.path().join("cases.json");
    let simulate = |text: String| {
        std::fs::write(&path, text).unwrap();
        Command::new(BODYSHOP).args(["simulate", "quadruped", "--input"]).arg(&path).output().unwrap()
    };
    let names: Vec<_> = robot.joints.iter().map(|joint| &*joint.name).collect();
    let qpos = [vec![0.0, 0.0, 9.0, 1.0, 0.0, 0.0, 0.0], robot.nominal_rad()].concat();
    let case = json!({"qpos": qpos, "qvel": vec![0; 18], "targets": robot.nominal_rad(), "steps": 50.0});
    let mut input = json!({"joints": names, "cases": [case]});

    let output = simulate(format!("\u{feff}{input}"));
    stderr_of(&output, 0);
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!((answer["cases"][0]["qvel"][2].as_f64().unwrap() + 0.25 * 9.81).abs() < 1e-3, "{answer}");

    input["cases"][0]["targets"] = json!([0]);
    assert!(stderr_of(&simulate(input.to_string()), 2).contains("cases.json: cases[0]: `targets` has 1 values"));
    input["cases"][0]["steps"] = json!(0.5);
    assert!(stderr_of(&simulate(input.to_string()), 2).contains("give a whole number"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_scenes_give_mujocos_answers() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/tools/check_physics.py");
    let output = Command::new("python3").arg(script).arg(BODYSHOP).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

/// All coordinates at one end, all at the other, and six scattered mixtures.
fn corners(robot: &Robot) -> Vec<Robot> {
    let space = DesignSpace::new(robot, &Constraints::default()).unwrap();
    let corner = |number: i32| {
        let side = |index: i32| if number < 2 { number as f32 - 0.5 } else { ((number * index * index) as f32).sin() };
        space.expand((1..).map(|index| side(index).signum()))
    };
    let designs: Vec<_> = (0..8).map(corner).collect();
    robots_of(&designs.iter().map(|design| (&space, design.as_slice())).collect::<Vec<_>>())
}

/// The corners of the paper's space are left out: none of them stays up without a policy.
#[test]
fn the_ground_carries_the_weight_at_the_corners_of_the_design_space() {
    let designs = ["quadruped", "hexapod"].map(|name| corners(&built_in(name))).concat();
    let groups: Vec<_> = designs.iter().map(|robot| Group { robot, envs: 1, slots: 1 }).collect();
    let mut physics = Physics::new(&Gpu::open(None).unwrap(), &groups, KernelForm::Table).unwrap();
    physics.step(2000).unwrap();
    let mut standing = 0;
    for ((design, state), report) in designs.iter().zip(physics.states().unwrap()).zip(physics.reports().unwrap()) {
        if state.position_w_m.z > 0.5 * design.standing_height_m() {
            let share = report.ground_force_w_n.z / (design.mass_kg() * f64::from(GRAVITY_MPS2));
            assert!((share - 1.0).abs() < 0.01, "the ground carries {share} of {}", design.name);
            standing += 1;
        }
    }
    assert!(standing >= designs.len() / 2, "only {standing} stand");
}
