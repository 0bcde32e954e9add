//! A frozen model on a device: the critic and the evaluator that design searches take.

use std::ops::Range;

use bodyshop_design::{BoxError, Critic, Descriptions, Episode, Evaluator, Trial};
use bodyshop_engine::{EnvStatistics, ObservationLayout, Outcome, Status, TaskSettings, structure_classes};
use bodyshop_robots::Robot;
use burn::tensor::Tensor;
use rand::seq::SliceRandom;

use crate::backend::{download, indices, upload};
use crate::network::{Bodies, CriticNet, PolicyNet, Samples, Scaling, Senses, Weights};
use crate::seeds::{self, Purpose};
use crate::{Backend, Compute, Driver, LearnError, Model};

/// Steps that a bank's episodes run before any state is kept.
const SETTLING_STEPS: usize = 25;
/// States kept from each of a bank's environments, and the steps between them. The gait clock's 25 steps share no
/// factor with the gap, so every phase is seen.
const BANK_VISITS: usize = 32;
const BANK_GAP: usize = 3;

/// A model, ready to run.
pub struct Agent {
    pub(crate) compute: Compute,
    pub(crate) scaling: Scaling,
    pub(crate) policy: PolicyNet,
    pub(crate) policy_weights: Weights,
    critic: CriticNet,
    critic_weights: Weights,
}

/// Observations of several robots; they hold state and nothing of the design.
pub struct StateBank {
    /// `[robots · states, width]`.
    observations: Tensor<2>,
    layout: ObservationLayout,
    states: usize,
}

impl Agent {
    /// Uploads a model.
    pub fn new(model: &Model, compute: &Compute) -> Self {
        let (policy, critic) = (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape));
        let flat = |values: &[f32]| upload(values.to_vec(), [values.len()], compute.device());
        Self {
            policy_weights: policy.layout.weights(&flat(&model.policy)).at(compute.precision()),
            // Gradients in the design are too small for tensor cores.
            critic_weights: critic.layout.weights(&flat(&model.critic)),
            compute: compute.clone(),
            scaling: model.card.scaling.clone(),
            policy,
            critic,
        }
    }

    /// The most environments in one batch. More would not be faster, and memory stays flat however long the list.
    fn batch_envs(&self) -> usize {
        match self.compute.backend() {
            Backend::Cpu => 4096,
            Backend::Wgpu => 131_072,
        }
    }

    /// One episode of `steps` steps for each seed of each robot.
    fn episodes(&self, robots: &[(&Robot, Vec<u64>)], steps: usize) -> Result<Vec<Episode>, LearnError> {
        let task = TaskSettings { episode_steps: steps as u32, single_episode: true, ..TaskSettings::default() };
        let mut driver = Driver::new(self, robots, &task)?;
        for _ in 0..=steps {
            driver.step()?;
        }
        Ok(driver.environments.take_statistics()?.iter().map(episode).collect())
    }

    fn state_bank(&self, robots: &[&Robot], states: usize, seed: u64) -> Result<StateBank, LearnError> {
        let each = states.div_ceil(BANK_VISITS);
        let seeds = seeds::many(seed, Purpose::Bank, each);
        let robots: Vec<(&Robot, Vec<u64>)> = robots.iter().map(|&robot| (robot, seeds.clone())).collect();
        let mut driver = Driver::new(self, &robots, &TaskSettings::default())?;
        let (mut observations, mut outcomes) = (Vec::new(), Vec::new());
        for step in 1..=SETTLING_STEPS + BANK_VISITS * BANK_GAP {
            let [observation, outcome] = driver.step()?;
            if step > SETTLING_STEPS && (step - SETTLING_STEPS).is_multiple_of(BANK_GAP) {
                observations.push(observation);
                outcomes.push(outcome);
            }
        }
        let outcomes: Vec<Outcome> = bytemuck::pod_collect_to_vec(&download(Tensor::cat(outcomes, 0))?);
        let envs = robots.len() * each;
        let rows = (0..robots.len()).flat_map(|robot| {
            let mut rows: Vec<usize> =
                (0..each * BANK_VISITS).map(|at| at / each * envs + robot * each + at % each).collect();
            rows.shuffle(&mut seeds::generator(seed, Purpose::Bank, 0));
            // The critic never learns the value of a fallen state.
            rows.retain(|&row| !outcomes[row].is(Status::Fell));
            rows.into_iter().cycle().take(states)
        });
        let observations = Tensor::cat(observations, 0).select(0, indices(rows, self.compute.device()));
        Ok(StateBank { observations, layout: driver.environments.layout(), states })
    }
}

fn episode(sums: &EnvStatistics) -> Episode {
    let steps = sums.steps.max(1) as f32;
    Episode {
        total_reward: sums.episode_returns,
        steps: sums.steps,
        fell: sums.falls > 0,
        tracking_error_mps: sums.tracking_error_mps / steps,
        standing_error_mps: sums.standing_error_mps / steps,
        power_w: sums.power_w / steps,
        saturation: sums.saturation / steps,
    }
}

impl Evaluator for Agent {
    fn run(&self, trials: &[Trial<'_>]) -> Result<Vec<Vec<Episode>>, BoxError> {
        let mut pieces: Vec<(usize, Vec<u64>)> = Vec::new();
        for (index, trial) in trials.iter().enumerate() {
            let seeds = seeds::many(trial.seed, Purpose::Episodes, trial.episodes);
            pieces.extend(seeds.chunks(self.batch_envs()).map(|seeds| (index, seeds.to_vec())));
        }
        // Robots of a similar size share a batch, so that few rows carry padding, and those of one structure a group.
        let classes = structure_classes(&trials.iter().map(|trial| trial.robot).collect::<Vec<_>>());
        pieces.sort_by_key(|&(index, _)| (trials[index].steps, trials[index].robot.joints.len(), classes[index]));
        let mut results = vec![Vec::new(); trials.len()];
        let mut rest = pieces.as_slice();
        while let Some((first, _)) = rest.first() {
            let (steps, mut envs) = (trials[*first].steps, 0);
            let fits = |(index, seeds): &&(usize, Vec<u64>)| {
                envs += seeds.len();
                trials[*index].steps == steps && envs <= self.batch_envs()
            };
            let (batch, later) = rest.split_at(rest.iter().take_while(fits).count());
            let robots: Vec<_> = batch.iter().map(|(index, seeds)| (trials[*index].robot, seeds.clone())).collect();
            let mut episodes = self.episodes(&robots, steps)?.into_iter();
            for (index, seeds) in batch {
                results[*index].extend(episodes.by_ref().take(seeds.len()));
            }
            rest = later;
        }
        Ok(results)
    }
}

impl Critic for Agent {
    type Bank = StateBank;

    fn bank(&self, robots: &[&Robot], states: usize, seed: u64) -> Result<StateBank, BoxError> {
        Ok(self.state_bank(robots, states, seed)?)
    }

    fn values(
        &self,
        bank: &StateBank,
        robot_of_design: &[usize],
        states: Range<usize>,
        descriptions: &Descriptions,
    ) -> Tensor<2> {
        let (device, bodies) = (self.compute.device(), Bodies::new(descriptions, &self.scaling));
        let rows =
            robot_of_design.iter().flat_map(|robot| states.clone().map(move |state| robot * bank.states + state));
        let observations = bank.observations.clone().select(0, indices(rows, device));
        let mut samples = Samples::in_runs(observations, bank.layout, &vec![states.len(); robot_of_design.len()]);
        samples.features = Senses::new(bank.layout, &bodies, device).features(samples.features, samples.design.clone());
        let heads = self.critic.values(&self.critic_weights, &bodies, &samples);
        heads.mean_dim(1).reshape([robot_of_design.len(), states.len()])
    }
}
