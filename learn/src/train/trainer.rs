//! One iteration after another: a rollout, an update, and fresh designs.

#[cfg(all(test, feature = "mpi"))]
mod two_ranks;
mod update;

use std::collections::HashMap;
use std::time::Instant;

use bodyshop_engine::{Environments, Group, KernelForm, Units};
use bodyshop_robots::Robot;
use burn::tensor::Tensor;
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use self::update::Update;
use super::adam::Adam;
use super::metrics::RobotSums;
use super::pool::Pool;
use super::progress::SHORTEST_SCHEDULE_STEPS;
use super::rollout::TrainingRollout;
use super::{DesignSource, GroundProgress, Metrics, Progress, RandomDesigns, Settings};
use crate::backend::download;
use crate::controller::Controller;
use crate::model::{ModelCard, TrainingRecord};
use crate::network::{CriticNet, ParameterLayout, PolicyNet, Weights};
use crate::seeds::{self, Purpose};
use crate::{Collective, Compute, LearnError, Model};

/// What to train, and where.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The devices.
    pub compute: &'a Compute,
    /// The other ranks, or [`crate::Alone`].
    pub collective: &'a dyn Collective,
    /// The robots, with distinct names and without the payload.
    pub robots: &'a [Robot],
    /// The settings.
    pub settings: &'a Settings,
    /// A model to fine-tune.
    pub from: Option<&'a Model>,
}

impl Job<'_> {
    fn loaded_robots(&self) -> Vec<Robot> {
        self.robots.iter().map(|robot| robot.carrying(self.settings.task.payload_kg)).collect()
    }

    /// This rank's environments, with two design slots each.
    pub(super) fn environments(&self, form: KernelForm) -> Result<Environments, LearnError> {
        self.settings.check()?;
        self.check_size()?;
        let envs = self.settings.envs_each(self.robots.len());
        let loaded = self.loaded_robots();
        let groups: Vec<Group> = loaded.iter().map(|robot| Group { robot, envs, slots: 2 * envs }).collect();
        // A short run takes the form of the whole schedule, so that stopping and going on changes no bit.
        let steps = self.settings.steps.max(SHORTEST_SCHEDULE_STEPS) / (envs * groups.len()) as u64;
        let gpu = self.compute.gpu();
        Ok(Environments::new(gpu, &groups, &self.settings.task, form.for_steps(gpu, &groups, steps)?)?)
    }
}

/// Numbers the robots whose names are taken, so that each has a share and metrics of its own.
pub fn with_distinct_names(mut robots: Vec<Robot>) -> Vec<Robot> {
    let mut seen = HashMap::new();
    for robot in &mut robots {
        let count = *seen.entry(robot.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            robot.name = format!("{} ({count})", robot.name).into();
        }
    }
    robots
}

#[derive(Clone, Copy)]
enum Network {
    Policy,
    Critic,
}

/// A training run in memory.
pub struct Trainer<'a> {
    pub(super) job: Job<'a>,
    /// The card of the model that the run started from.
    pub(super) card: ModelCard,
    pub(super) nets: (PolicyNet, CriticNet),
    /// The policy's optimiser, and the critic's.
    pub(super) optimisers: [Adam; 2],
    pub(super) progress: Progress,
    pub(super) environments: Environments,
    pub(super) observations: Tensor<2>,
    pub(super) pool: Pool,
    /// The number of joints of each environment.
    joints: Vec<usize>,
    envs_each: usize,
    rank_seed: u64,
}

impl<'a> Trainer<'a> {
    /// Builds the environments and the networks. `designs` sets the feature scaling of a new model.
    pub fn new(job: Job<'a>, designs: &mut RandomDesigns) -> Result<Self, LearnError> {
        let Job { compute, collective, robots, settings, from } = job;
        let mut environments = job.environments(KernelForm::Auto)?;
        let (device, envs_each) = (compute.device(), settings.envs_each(robots.len()));
        let uneven = !settings.task.terrain.is_flat();
        let model = match from {
            Some(model) if settings.task.units == Units::Scaled || uneven => model.extended(uneven),
            Some(model) => model.clone(),
            None => {
                let scaling = designs.scaling(&mut seeds::generator(settings.seed, Purpose::Scaling, 0))?;
                Model::untrained(settings.network, scaling, &mut seeds::generator(settings.seed, Purpose::Weights, 0))
                    .extended(uneven)
            }
        };
        let levels = robots.iter().map(|robot| model.card.level_of(&robot.name).max(settings.curriculum.start as f32));
        let ground = |robot: &Robot| GroundProgress::new(settings, model.card.ground_of(&robot.name));
        let grounds = robots.iter().filter(|_| uneven).map(ground).collect();
        let progress = Progress::new(settings, levels.collect(), grounds, from.is_some());
        let joints: Vec<usize> =
            robots.iter().flat_map(|robot| std::iter::repeat_n(robot.joints.len(), envs_each)).collect();
        let rank_seed = seeds::generator(settings.seed, Purpose::Rank, collective.rank() as u64).next_u64();
        progress.set_levels(&mut environments)?;
        environments.reset(&seeds::many(rank_seed, Purpose::Environments, joints.len()))?;
        environments.stagger();
        let no_actions = Tensor::zeros([joints.len(), environments.layout().max_joints], device);
        let [observations, _] = compute.step(&mut environments, no_actions)?;
        Ok(Self {
            nets: (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape)),
            optimisers: [&model.policy, &model.critic].map(|parameters| Adam::new(parameters, device)),
            pool: Pool::new(&job.loaded_robots(), envs_each, &settings.task, &model.card.scaling, device),
            card: model.card,
            job,
            progress,
            environments,
            observations,
            joints,
            envs_each,
            rank_seed,
        })
    }

    /// How far the run has come.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The networks as they stand.
    pub fn model(&self) -> Result<Model, LearnError> {
        let [policy, critic] = self.optimisers.each_ref().map(|optimiser| download(optimiser.parameters.clone()));
        let (policy, critic, mut card) = (policy?, critic?, self.card.clone());
        if !policy.iter().chain(&critic).all(|value| value.is_finite()) {
            return Err(LearnError::Diverged(self.progress.iteration));
        }
        card.task = self.job.settings.task.clone();
        card.training.push(TrainingRecord {
            robots: self.job.robots.iter().map(|robot| robot.name.to_string()).collect(),
            levels: self.progress.levels.clone(),
            grounds: self.ground_sizes(),
            designs: self.job.settings.designs.clone(),
            task: card.task.clone(),
            critic_only: self.job.settings.ppo.policy_epochs == 0,
            steps: self.progress.steps,
            seed: self.job.settings.seed,
            adapter: self.job.compute.gpu().info.name.clone(),
        });
        Ok(Model { card, policy, critic })
    }

    /// Draws fresh designs and collects one rollout, without learning from it. Gives the steps taken.
    pub fn roll_out(&mut self, designs: &mut dyn DesignSource) -> Result<usize, LearnError> {
        Ok(self.collect(designs, &mut self.generator())?.outcomes.len())
    }

    /// Runs one iteration.
    pub fn iterate(&mut self, designs: &mut dyn DesignSource) -> Result<Metrics, LearnError> {
        let (started, mut rng) = (Instant::now(), self.generator());
        let mut rollout = self.collect(designs, &mut rng)?;
        rollout
            .charge_falls(|env| self.job.settings.ppo.fall_penalty as f32 * self.progress.levels[env / self.envs_each]);
        let rollout_seconds = started.elapsed().as_secs_f64();
        let (first_slots, samples) = (rollout.slots[..rollout.envs].to_vec(), rollout.outcomes.len());
        let Update { mut losses, exchange_seconds } = self.update(rollout, &mut rng)?;
        let Job { collective, settings, robots, .. } = self.job;
        collective.average(&mut losses);
        let [policy_loss, kl, entropy, value_loss] = losses;
        if !losses.iter().all(|loss| loss.is_finite()) {
            return Err(LearnError::Diverged(self.progress.iteration + 1));
        }
        let statistics = self.environments.take_statistics()?;
        for (env, statistics) in statistics.iter().enumerate().filter(|(_, statistics)| statistics.episodes == 1) {
            designs.scored(first_slots[env], statistics.episode_returns);
        }
        let on_ground = self.environments.take_ground_sums()?;
        let robot_sums = |robot: usize| {
            let envs = robot * self.envs_each..(robot + 1) * self.envs_each;
            RobotSums::total(envs.map(|env| RobotSums::of(&statistics[env], on_ground.get(env))))
        };
        let mut sums: Vec<RobotSums> = (0..robots.len()).map(robot_sums).collect();
        collective.average(bytemuck::cast_slice_mut(&mut sums));
        let (steps, policy_rate) = ((samples * collective.size()) as u64, self.progress.policy_rate);
        self.progress.advance(settings, steps, kl, &sums);
        let (levels, all) = (&self.progress.levels, RobotSums::total(sums.iter().copied()));
        let grounds = self.ground_sizes();
        let mean_size =
            |obstacle: usize| grounds.iter().map(|sizes| sizes[obstacle]).sum::<f64>() / grounds.len() as f64;
        let mean_ground = (!grounds.is_empty()).then(|| std::array::from_fn(mean_size));
        let mean_joints = self.joints.iter().sum::<usize>() as f32 / self.joints.len() as f32;
        let iteration_seconds = started.elapsed().as_secs_f64();
        Ok(Metrics {
            iteration: self.progress.iteration,
            steps: self.progress.steps,
            steps_per_second: steps as f64 / iteration_seconds,
            iteration_seconds,
            rollout_seconds,
            all_reduce_seconds: exchange_seconds,
            scores: all.scores(levels.iter().sum::<f32>() / levels.len() as f32, mean_ground),
            policy_loss,
            value_loss,
            kl,
            action_deviation: (settings.ppo.policy_epochs > 0).then(|| (entropy / mean_joints).exp()),
            policy_rate,
            poisoned: all.poisoned * collective.size() as f32,
            reward_terms: all.terms.named().map(|(name, sum)| (name.to_string(), sum / all.steps.max(1.0))).collect(),
            robots: robots
                .iter()
                .zip(&sums)
                .enumerate()
                .map(|(at, (robot, sums))| (robot.name.to_string(), sums.scores(levels[at], grounds.get(at).copied())))
                .collect(),
        })
    }

    fn ground_sizes(&self) -> Vec<[f64; 3]> {
        self.progress.grounds.iter().map(|ground| ground.sizes(self.job.settings)).collect()
    }

    fn generator(&self) -> Pcg64Mcg {
        seeds::generator(self.rank_seed, Purpose::Iteration, self.progress.iteration)
    }

    fn collect(&mut self, designs: &mut dyn DesignSource, rng: &mut Pcg64Mcg) -> Result<TrainingRollout, LearnError> {
        let (Job { compute, settings, .. }, levels) = (self.job, &self.progress.levels);
        self.progress.set_levels(&mut self.environments)?;
        if self.progress.iteration.is_multiple_of(designs.iterations_between_draws()) {
            self.pool.refill(&mut self.environments, designs, levels, &self.card.scaling, rng, compute.device())?;
        }
        let (weights, bodies) = (self.weights(Network::Policy), self.pool.bodies.clone());
        let controller = Controller::new(compute, &self.nets.0, weights, bodies, self.environments.layout());
        TrainingRollout::collect(
            compute,
            &mut self.environments,
            &mut self.observations,
            &controller,
            settings.ppo.rollout_steps,
            rng,
        )
    }

    fn layout(&self, network: Network) -> &ParameterLayout {
        [&self.nets.0.layout, &self.nets.1.layout][network as usize]
    }

    fn weights(&self, network: Network) -> Weights {
        self.layout(network).weights(&self.optimisers[network as usize].parameters).at(self.job.compute.precision())
    }
}
