//! A frozen model on a device, and its critic as design searches take it.

use std::ops::Range;
use std::sync::OnceLock;

use bodyshop_design::{BoxError, Critic, Descriptions};
use bodyshop_engine::{ObservationLayout, Outcome, Status, TaskSettings};
use bodyshop_robots::Robot;
use burn::tensor::{Device, Tensor};
use rand::seq::SliceRandom;

use crate::backend::blocks::stack;
use crate::backend::{download, indices, is_cpu, moved_to, upload};
use crate::network::{Bodies, CriticNet, FeatureMap, PolicyNet, Samples, Scaling, Weights};
use crate::seeds::{self, Purpose};
use crate::{Compute, Driver, LearnError, Model};

/// Steps that a bank's episodes run before any state is kept.
const SETTLING_STEPS: usize = 25;
/// States kept from each of a bank's environments, and the steps between them. The visits span several periods of the
/// gait clock.
const BANK_VISITS: usize = 32;
const BANK_GAP: usize = 3;

/// A model, ready to run.
pub struct Agent {
    pub(crate) compute: Compute,
    task: TaskSettings,
    has_energy: bool,
    /// Whether each batch of rollouts is the last on its robots.
    pub(crate) runs_once: bool,
    pub(crate) scaling: Scaling,
    pub(crate) policy: PolicyNet,
    pub(crate) policy_weights: Weights,
    pub(crate) critic: CriticNet,
    /// On the CPU and on the networks' device: the critic runs wherever its descriptions are.
    critic_weights: [Weights; 2],
}

/// Observations of several robots; they hold state and nothing of the design.
pub struct StateBank {
    /// `[robots · states, width]`, on the CPU.
    observations: Tensor<2>,
    /// The same on a GPU, once a search has run there.
    uploaded: OnceLock<Tensor<2>>,
    layout: ObservationLayout,
    states: usize,
}

impl Agent {
    /// Uploads a model, to run on its own task.
    pub fn new(model: &Model, compute: &Compute) -> Self {
        let (policy, critic) = (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape));
        let flat = |values: &[f32], device: &Device| upload(values.to_vec(), [values.len()], device);
        Self {
            policy_weights: policy.layout.weights(&flat(&model.policy, compute.device())).at(compute.precision()),
            // Gradients in the design are too small for tensor cores.
            critic_weights: [&Device::flex(), compute.device()]
                .map(|it| critic.layout.weights(&flat(&model.critic, it))),
            compute: compute.clone(),
            task: model.card.task.clone(),
            runs_once: false,
            has_energy: model.card.shape.extended,
            scaling: model.card.scaling.clone(),
            policy,
            critic,
        }
    }

    /// The same model on another task.
    pub fn with_task(self, task: TaskSettings) -> Self {
        Self { task, ..self }
    }

    /// The same agent, for robots that are rolled out once. It compiles only the kernels that repay it in that run.
    pub fn running_once(self) -> Self {
        Self { runs_once: true, ..self }
    }

    /// The task of its rollouts and state banks.
    pub fn task(&self) -> &TaskSettings {
        &self.task
    }

    fn state_bank(&self, robots: &[&Robot], states: usize, seed: u64) -> Result<StateBank, LearnError> {
        let each = states.div_ceil(BANK_VISITS);
        let seeds = seeds::many(seed, Purpose::Bank, each);
        let robots: Vec<(&Robot, Vec<u64>)> = robots.iter().map(|&robot| (robot, seeds.clone())).collect();
        let mut driver = Driver::new(self, &robots, &TaskSettings { single_episode: false, ..self.task.clone() })?;
        let (mut observations, mut outcomes) = (Vec::new(), Vec::new());
        for step in 1..=SETTLING_STEPS + BANK_VISITS * BANK_GAP {
            let [observation, outcome] = driver.step()?;
            if step > SETTLING_STEPS && (step - SETTLING_STEPS).is_multiple_of(BANK_GAP) {
                observations.push(observation);
                outcomes.push(outcome);
            }
        }
        let outcomes: Vec<Outcome> = bytemuck::pod_collect_to_vec(&download(stack(&outcomes))?);
        let envs = robots.len() * each;
        let rows = (0..robots.len()).flat_map(|robot| {
            let mut rows: Vec<usize> =
                (0..each * BANK_VISITS).map(|at| at / each * envs + robot * each + at % each).collect();
            rows.shuffle(&mut seeds::generator(seed, Purpose::Bank, 0));
            // The critic never learns the value of a fallen state.
            rows.retain(|&row| !outcomes[row].is(Status::Fell));
            rows.into_iter().cycle().take(states)
        });
        let (observations, host) = (stack(&observations), Device::flex());
        let observations =
            upload(download(observations.clone())?, observations.dims(), &host).select(0, indices(rows, &host));
        Ok(StateBank { observations, uploaded: OnceLock::new(), layout: driver.environments.layout(), states })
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
        self.values_and_energies(bank, robot_of_design, states, descriptions).0
    }

    fn has_energy(&self) -> bool {
        self.has_energy
    }

    fn values_and_energies(
        &self,
        bank: &StateBank,
        robot_of_design: &[usize],
        states: Range<usize>,
        descriptions: &Descriptions,
    ) -> (Tensor<2>, Option<Tensor<2>>) {
        let (device, bodies) =
            (&descriptions.general.device().without_autodiff(), Bodies::new(descriptions, &self.scaling));
        let (observations, weights) = match is_cpu(device) {
            true => (&bank.observations, &self.critic_weights[0]),
            false => {
                (bank.uploaded.get_or_init(|| moved_to(device, bank.observations.clone())), &self.critic_weights[1])
            }
        };
        let rows =
            robot_of_design.iter().flat_map(|robot| states.clone().map(move |state| robot * bank.states + state));
        let observations = observations.clone().select(0, indices(rows, device));
        let mut samples = Samples::in_runs(observations, bank.layout, &vec![states.len(); robot_of_design.len()]);
        samples.features =
            FeatureMap::new(bank.layout, &bodies, device).features(samples.features, samples.design.clone());
        let means = self.critic.means(weights, &bodies, &samples);
        let value = |kind| means.clone().narrow(1, kind, 1).reshape([robot_of_design.len(), states.len()]);
        (value(0), self.has_energy.then(|| value(1)))
    }
}
