//! The paper's trained policies, in our `paper`-sized network and in our engine.

use std::path::{Path, PathBuf};

use bodyshop_design::{Descriptions, FOOT_FEATURES, GENERAL_FEATURES, JOINT_FEATURES};
use bodyshop_engine::{EnvStatistics, Environments, Group, KernelForm, ObservationLayout, Outcome, TaskSettings};
use bodyshop_learn::network::{Bodies, PolicyNet, Preset, Samples, Scaling, Weights};
use bodyshop_learn::{Backend, upload};
use bodyshop_robots::Robot;
use burn::tensor::{Device, Tensor};
use safetensors::SafeTensors;
use serde::Deserialize;

use crate::support::{compute, values};

const ROBOTS: [&str; 5] = ["unitree_go2", "anymal_c", "mit_humanoid", "booster_t1", "golem"];

#[derive(Deserialize)]
struct Record {
    weights: String,
    joints: Vec<String>,
    descriptions: Vec<Vec<f32>>,
    general_static: Vec<f32>,
    nominal: Vec<f64>,
    hold_nominal: Vec<f32>,
    action_scale: f64,
    vectors: Vec<Vector>,
    walks: Vec<Walk>,
}

#[derive(Deserialize)]
struct Vector {
    joint_states: Vec<[f32; 4]>,
    general: Vec<f32>,
    action: Vec<f32>,
}

#[derive(Deserialize)]
struct Walk {
    command: [f32; 3],
    vx_vy_yawrate_height: [f32; 4],
}

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

/// The published arrays in the order of our flat vector.
fn parameters(policy: &PolicyNet, file: &str) -> Vec<f32> {
    let bytes = std::fs::read(shared(&format!("published_policy/{file}"))).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    let array = |name: String| bytemuck::pod_collect_to_vec::<u8, f32>(tensors.tensor(&name).unwrap().data());
    let matrix = |(name, [_, columns]): (&str, [usize; 2])| {
        let (layer, part) = name.strip_prefix("policy.").unwrap().rsplit_once('.').unwrap();
        let (dense, norm) = match layer {
            "joints" => return array("joint_log_softmax_temperature".into()),
            "joints.logits.0" => (0, Some(0)),
            "joints.logits.1" => (1, None),
            "joints.values" => (2, None),
            "core.0" => (3, Some(1)),
            "log_deviation" => (8, None),
            core => (3 + core["core.".len()..].parse::<usize>().unwrap(), None),
        };
        let kernel = array(format!("Dense_{dense}.kernel"));
        match part {
            // Their pooled vector is channel-major and ours is value-major.
            "kernel" if dense == 3 => {
                let theirs = |row: usize| if row < 1024 { row % 256 * 4 + row / 256 } else { row };
                (0..kernel.len()).map(|at| kernel[theirs(at / columns) * columns + at % columns]).collect()
            }
            "kernel" | "state" => kernel,
            "lengths" => (0..columns)
                .map(|column| kernel[column..].iter().step_by(columns).map(|w| w * w).sum::<f32>().sqrt())
                .collect(),
            _ => {
                let norm =
                    norm.into_iter().flat_map(|norm| ["scale", "bias"].map(|part| format!("LayerNorm_{norm}.{part}")));
                std::iter::once(format!("Dense_{dense}.bias")).chain(norm).flat_map(array).collect()
            }
        }
    };
    policy.layout.matrices().flat_map(matrix).collect()
}

struct Published {
    record: Record,
    /// The scene's robot with the record's stance and action scale.
    robot: Robot,
    /// The record's index of each of the robot's joints.
    order: Vec<usize>,
    layout: ObservationLayout,
    policy: PolicyNet,
    weights: Weights,
    bodies: Bodies,
}

impl Published {
    fn load(name: &str) -> Self {
        let record: Record =
            serde_json::from_slice(&std::fs::read(shared(&format!("published_policy/{name}.json"))).unwrap()).unwrap();
        let mut robot = bodyshop_robots::load(&shared(&format!("physics/{name}.xml"))).unwrap().robot;
        let order: Vec<usize> = robot
            .joints
            .iter()
            .map(|joint| record.joints.iter().position(|name| **name == *joint.name).unwrap())
            .collect();
        robot.action_scale_rad = record.action_scale;
        for (joint, &at) in robot.joints.iter_mut().zip(&order) {
            (joint.actuator.nominal_rad, joint.held) = (record.nominal[at], record.hold_nominal[at] > 0.0);
        }
        let (device, policy, joints) = (Device::flex(), PolicyNet::new(&Preset::Paper.shape()), order.len());
        let padded = |row: &[f32], width: usize| [row, &vec![0.0; width - row.len()]].concat();
        let rows = order.iter().flat_map(|&at| padded(&record.descriptions[at], JOINT_FEATURES)).collect();
        let descriptions = Descriptions {
            joints: upload(rows, [1, joints, JOINT_FEATURES], &device),
            feet: Tensor::zeros([1, 1, FOOT_FEATURES], &device),
            general: upload(padded(&record.general_static, GENERAL_FEATURES), [1, GENERAL_FEATURES], &device),
            joint_counts: vec![joints],
            foot_counts: vec![1],
            joint_signs: vec![vec![1.0; joints]],
        };
        let weights =
            policy.layout.weights(&upload(parameters(&policy, &record.weights), [policy.layout.count()], &device));
        let layout = ObservationLayout::flat(joints, robot.feet.len());
        Self { bodies: Bodies::new(&descriptions, &Scaling::identity()), record, robot, order, layout, policy, weights }
    }

    /// The mean actions for rows that are already in the paper's scales.
    fn act(&self, rows: Vec<f32>) -> Vec<f32> {
        let count = rows.len() / self.layout.width();
        let samples =
            Samples::in_runs(upload(rows, [count, self.layout.width()], &Device::flex()), self.layout, &[count]);
        values(
            self.policy
                .act(&self.weights, &self.policy.prepare(&self.weights, &self.bodies), &self.bodies, &samples)
                .mean(),
        )
    }

    /// Follows the policy, showing each step's observations to `watch`.
    fn drive(
        &self,
        environments: &mut Environments,
        envs: usize,
        steps: usize,
        mut watch: impl FnMut(usize, &[f32]),
    ) -> Vec<EnvStatistics> {
        let (mut actions, mut outcomes) = (vec![0.0; envs * self.order.len()], vec![Outcome::default(); envs]);
        environments.reset(&(0..envs as u64).collect::<Vec<_>>()).unwrap();
        for step in 0..=steps {
            let mut rows = vec![0.0; envs * self.layout.width()];
            environments.step_host(&actions, &mut rows, &mut outcomes).unwrap();
            watch(step, &rows);
            for row in rows.chunks_mut(self.layout.width()) {
                row[..3].iter_mut().for_each(|gyro| *gyro /= 50.0);
                for (state, joint) in row[self.layout.joints_offset()..].chunks_mut(6).zip(&self.robot.joints) {
                    let scaled = [state[0] / 6.5, state[1] / 180.0, state[2] / 10.0, f32::from(joint.held)];
                    state[..4].copy_from_slice(&scaled);
                }
            }
            actions = self.act(rows);
        }
        environments.take_statistics().unwrap()
    }

    fn environments(&self, robot: &Robot, envs: usize) -> Environments {
        let task = TaskSettings { single_episode: true, ..TaskSettings::absolute() };
        Environments::new(compute(Backend::Cpu).gpu(), &[Group { robot, envs, slots: 1 }], &task, KernelForm::Table)
            .unwrap()
    }
}

#[test]
#[ignore = "needs ../shared"]
fn published_policies_give_their_recorded_actions() {
    for name in ROBOTS {
        let published = Published::load(name);
        assert!(!published.record.vectors.is_empty());
        for vector in &published.record.vectors {
            let mut row = vec![0.0; published.layout.width()];
            row[..13].copy_from_slice(&vector.general[..13]);
            for (state, &at) in row[published.layout.joints_offset()..].chunks_mut(6).zip(&published.order) {
                state[..4].copy_from_slice(&vector.joint_states[at]);
            }
            for (found, &at) in published.act(row).into_iter().zip(&published.order) {
                assert!(
                    (found - vector.action[at]).abs() <= 1e-4,
                    "{name}, joint {at}: {found}, not {}",
                    vector.action[at]
                );
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn published_policies_walk_as_they_do_in_mujoco() {
    for name in ROBOTS {
        let published = Published::load(name);
        let (walks, mut robot) = (&published.record.walks, published.robot.clone());
        robot.joints.iter_mut().for_each(|joint| joint.actuator.speed_limit_radps = 1e4);
        robot.imu_position_m = Default::default();
        // Level 0 has no noise and no disturbances.
        let mut environments = published.environments(&robot, walks.len());
        environments.set_levels(&[0.0]).unwrap();
        environments.set_commands(Some(&walks.iter().map(|walk| walk.command).collect::<Vec<_>>())).unwrap();
        let mut means = vec![[0.0; 3]; walks.len()];
        published.drive(&mut environments, walks.len(), 300, |step, rows| {
            for (mean, row) in means.iter_mut().zip(rows.chunks(published.layout.width())).filter(|_| step > 100) {
                *mean = [mean[0] + row[19] / 200.0, mean[1] + row[20] / 200.0, mean[2] + row[15] / 200.0];
            }
        });
        for (mean, walk) in means.iter().zip(walks) {
            let misses: [f32; 3] = std::array::from_fn(|axis| (mean[axis] - walk.vx_vy_yawrate_height[axis]).abs());
            println!("{name} {:?}: off by {misses:.3?}", walk.command);
            assert!(misses[0] <= 0.05 && misses[1] <= 0.05 && misses[2] <= 0.1, "{name} {:?}: {mean:?}", walk.command);
        }
    }
}

/// Also prints the returns that our own training is compared with. `EPISODES` sets how many are run.
#[test]
#[ignore = "needs ../shared"]
fn published_policies_score_well_in_our_task() {
    let episodes = std::env::var("EPISODES").map_or(8, |count| count.parse().unwrap());
    for (name, least) in [("unitree_go2", 35.0), ("mit_humanoid", 25.0)] {
        let published = Published::load(name);
        let mut environments = published.environments(&published.robot, episodes);
        let statistics = published.drive(&mut environments, episodes, 1000, |_, _| {});
        let score = bodyshop_design::Estimate::of(statistics.iter().map(|env| f64::from(env.episode_returns)));
        println!("{name}: return {:.2}, 95% interval {:.2?}", score.mean, score.ci95());
        assert!(score.mean > least, "{name}: {}", score.mean);
    }
}
