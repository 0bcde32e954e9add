//! The ONNX policy, run by onnxruntime, against the actions that the engine was given.

use std::process::Command;

use bodyshop_engine::{ObservationLayout, TaskSettings};
use bodyshop_learn::network::Preset;
use bodyshop_learn::{Agent, Backend, Driver, Model};
use bodyshop_robots::Robot;
use glam::{DQuat, DVec3, Vec3};
use rand::RngExt;

use crate::support::*;

const RUN: &str = "
import json, sys, numpy, onnxruntime
obs = numpy.array(json.load(open(sys.argv[2])), dtype=numpy.float32)
print(json.dumps(onnxruntime.InferenceSession(sys.argv[1]).run(['actions'], {'obs': obs})[0].ravel().tolist()))";

/// A row of the engine's observations as the file's `obs`.
fn obs(row: &[f32], layout: ObservationLayout, robot: &Robot) -> Vec<f32> {
    let in_root = |at: usize| (robot.root_from_trunk.rotation.as_quat() * Vec3::from_slice(&row[at..])).to_array();
    let joints = |value: usize| row[layout.joints_offset() + value..].iter().step_by(ObservationLayout::JOINT_VALUES);
    let (gyro, gravity) = (in_root(ObservationLayout::NOISY_GYRO), in_root(ObservationLayout::NOISY_GRAVITY));
    let general = [&gyro, &gravity, &row[ObservationLayout::COMMAND..][..3], &row[ObservationLayout::CLOCK..][..4]];
    general.into_iter().flatten().chain((0..3).flat_map(joints)).copied().collect()
}

#[test]
#[ignore = "needs python3 with onnxruntime"]
fn onnxruntime_gives_the_engines_actions_at_every_size() {
    let shipped = Model::shipped().unwrap();
    let mut models = vec![shipped.clone()];
    for preset in [Preset::Small, Preset::Wide, Preset::Paper] {
        // Untrained, the biases are zero and the readouts nearly so, which would hide a mistake in them.
        let (mut model, mut rng) = (Model::untrained(preset, shipped.card.scaling.clone(), &mut rng(1)), rng(2));
        // Normalised weights ignore their own size, and need more to act at all.
        let noise = if preset == Preset::Paper { 1.0 } else { 0.05 };
        model.policy.iter_mut().for_each(|weight| *weight += rng.random_range(-noise..noise));
        models.push(model);
    }
    // It has held joints and reversed axes, and here a turned root, its own clock and a payload.
    let mut robot = robots(&["humanoid"]).remove(0);
    robot.root_from_trunk.rotation = DQuat::from_scaled_axis(DVec3::new(0.3, -1.2, 0.8));
    robot.clock_scale = 1.15;
    let task = TaskSettings { payload_kg: 3.0, ..TaskSettings::default() };
    let (folder, joints) = (tempfile::tempdir().unwrap(), robot.joints.len());
    let [policy, inputs] = ["policy.onnx", "obs.json"].map(|name| folder.path().join(name));

    for model in models {
        let agent = Agent::new(&model, compute(Backend::Cpu));
        let mut driver = Driver::new(&agent, &[(&robot, vec![1, 2, 3])], &task).unwrap();
        driver.environments.set_commands(Some(&[[0.0; 3], [0.6, 0.0, 0.0], [-0.3, 0.4, -0.7]])).unwrap();
        let layout = driver.environments.layout();
        let mut rows = Vec::new();
        for _ in 0..12 {
            let [observations, _] = driver.step().unwrap();
            rows.extend(values(observations).chunks(layout.width()).map(|row| obs(row, layout, &robot)));
        }
        // Each observation ends with the action that the one before it led to.
        let expected: Vec<f32> = rows[3..].iter().flat_map(|row| &row[row.len() - joints..]).copied().collect();
        std::fs::write(&policy, model.onnx(&robot, &task)).unwrap();
        std::fs::write(&inputs, serde_json::to_string(&rows[..rows.len() - 3]).unwrap()).unwrap();
        let output = Command::new("python3").args(["-c", RUN]).args([&policy, &inputs]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let found: Vec<f32> = serde_json::from_slice(&output.stdout).unwrap();
        let worst = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
        println!("{:?}: {worst:e}", model.card.shape.preset);
        assert!(found.len() == expected.len() && expected.iter().any(|action| action.abs() > 0.1) && worst < 1e-4);
    }
}
