//! Critics and evaluators with known answers.

use std::ops::Range;
use std::sync::Mutex;

use bodyshop_design::{BoxError, Critic, Descriptions, Episode, Evaluator, JointLoad, SearchBackend, Tasked, Trial};
use bodyshop_robots::{Goal, Robot};
use burn::tensor::{Device, Tensor, TensorData};
use rand::RngExt;

use crate::fixtures::rng;

/// The place of the logarithm of the action scale among the general features.
const ACTION_SCALE_FEATURE: usize = 2;

pub fn backend(states_per_pass: usize) -> SearchBackend {
    SearchBackend { device: Device::flex(), states_per_pass, parallel: true }
}

/// A critic whose value reads every feature of every real joint and foot, through fixed random weights.
pub struct ReadsEverything;

fn weighted_sum(tokens: &Tensor<3>, counts: &[usize]) -> Tensor<2> {
    let [designs, width, features] = tokens.dims();
    let weight = |at: usize| {
        let is_real = at / features % width < counts[at / features / width];
        if is_real { rng((at % (width * features)) as u64).random_range(-1.0..1.0f32) } else { 0.0 }
    };
    let weights = TensorData::new((0..designs * width * features).map(weight).collect(), tokens.dims());
    (tokens.clone() * Tensor::from_data(weights, &Device::flex())).reshape([designs, width * features]).sum_dim(1)
}

impl Tasked for ReadsEverything {
    fn goal(&self) -> Goal {
        Goal::Walking
    }

    fn payload_kg(&self) -> f64 {
        0.0
    }

    fn top_speed_mps(&self, _: &Robot) -> f32 {
        1.0
    }
}

impl Critic for ReadsEverything {
    type Bank = ();

    fn bank(&self, _: &[&Robot], _: usize, _: u64) -> Result<(), BoxError> {
        Ok(())
    }

    fn values(&self, _: &(), robots: &[usize], states: Range<usize>, of: &Descriptions) -> Tensor<2> {
        let general = weighted_sum(&of.general.clone().unsqueeze_dim(1), &vec![1; robots.len()]);
        let sum = weighted_sum(&of.joints, &of.joint_counts) + weighted_sum(&of.feet, &of.foot_counts) + general;
        (sum * 0.1).expand([robots.len(), states.len()])
    }
}

/// Best at an action scale of 0.36, where it is 1.66 above the original's.
pub fn likes_larger_actions(robot: &Robot) -> f64 {
    40.0 - 50.0 * (robot.action_scale_rad / 0.36).ln().powi(2)
}

type Call = (u64, Option<f32>);

/// A critic that likes one action scale, beside rollouts that score robots by a function and add noise.
pub struct Analytic {
    pub liked_action_scale: f32,
    pub true_return: fn(&Robot) -> f64,
    /// Changes the rest of an episode, given its robot and any fixed command.
    pub rest: fn(&Robot, Option<f32>, &mut Episode),
    pub goal: Goal,
    /// The half-width of the noise that pairing does not cancel.
    pub noise: f32,
    /// The seed and command of every trial of every call.
    pub calls: Mutex<Vec<Vec<Call>>>,
}

impl Analytic {
    pub fn new(liked_action_scale: f32, true_return: fn(&Robot) -> f64) -> Self {
        Self {
            liked_action_scale,
            true_return,
            rest: |_, _, _| (),
            goal: Goal::Walking,
            noise: 1.0,
            calls: Mutex::default(),
        }
    }
}

impl Tasked for Analytic {
    fn goal(&self) -> Goal {
        self.goal
    }

    fn payload_kg(&self) -> f64 {
        0.0
    }

    fn top_speed_mps(&self, _: &Robot) -> f32 {
        2.0
    }
}

impl Critic for Analytic {
    type Bank = ();

    fn bank(&self, _: &[&Robot], _: usize, _: u64) -> Result<(), BoxError> {
        Ok(())
    }

    fn values(&self, _: &(), robots: &[usize], states: Range<usize>, of: &Descriptions) -> Tensor<2> {
        let error = of.general.clone().narrow(1, ACTION_SCALE_FEATURE, 1) - self.liked_action_scale.ln();
        (error.square() * -50.0 + 40.0).expand([robots.len(), states.len()])
    }
}

impl Evaluator for Analytic {
    fn run(&self, trials: &[Trial<'_>]) -> Result<Vec<Vec<Episode>>, BoxError> {
        self.calls.lock().unwrap().push(trials.iter().map(|trial| (trial.seed, trial.forward_mps)).collect());
        let of_trial = |trial: &Trial<'_>| {
            let robot = trial.robot;
            let fingerprint =
                (robot.action_scale_rad + robot.bodies[1].inertial.mass_kg + robot.standing_height_m()).to_bits();
            let (mut shared, mut own) = (rng(trial.seed), rng(trial.seed ^ fingerprint));
            let mean = (self.true_return)(robot) as f32;
            let episode = |_| {
                let mut episode = Episode {
                    total_reward: (mean + shared.random_range(-8.0..8.0) + self.noise * own.random_range(-1.0..1.0))
                        * trial.steps as f32
                        / 1e3,
                    steps: trial.steps as u32,
                    fell: mean < 0.0,
                    tracking_error_mps: 0.1,
                    standing_error_mps: 0.45,
                    electrical_power_w: 100.0 + self.noise * own.random_range(-1.0..1.0),
                    joint_loads: vec![JointLoad::default(); robot.joints.len()],
                    ..Episode::default()
                };
                (self.rest)(robot, trial.forward_mps, &mut episode);
                episode
            };
            (0..trial.episodes).map(episode).collect()
        };
        Ok(trials.iter().map(of_trial).collect())
    }
}
