//! Runs a frozen policy in the engine, one control step at a time.

use bodyshop_engine::{Environments, Group, KernelForm, TaskSettings};
use bodyshop_robots::Robot;
use burn::tensor::Tensor;

use crate::network::{Bodies, Prepared, Senses};
use crate::{Agent, LearnError};

/// Environments under a model's policy, which takes its mean action.
pub struct Driver<'a> {
    /// The simulation: steer it, push it and read its poses and statistics here.
    pub environments: Environments,
    agent: &'a Agent,
    task: TaskSettings,
    bodies: Bodies,
    prepared: Prepared,
    senses: Senses,
    actions: Tensor<2>,
}

impl<'a> Driver<'a> {
    /// Gives each robot one environment for each of its seeds, numbered through the robots in order. Each is
    /// loaded with the payload of `task`.
    pub fn new(agent: &'a Agent, robots: &[(&Robot, Vec<u64>)], task: &TaskSettings) -> Result<Self, LearnError> {
        let device = agent.compute.device();
        let loaded: Vec<Robot> = robots.iter().map(|(robot, _)| robot.carrying(task.payload_kg)).collect();
        let designs: Vec<&Robot> = loaded.iter().collect();
        let groups = Group::sharing(&designs, robots.iter().map(|(_, seeds)| seeds.len()));
        let mut environments = Environments::new(agent.compute.gpu(), &groups, task, KernelForm::Auto)?;
        let seeds: Vec<u64> = robots.iter().flat_map(|(_, seeds)| seeds).copied().collect();
        let slots: Vec<u32> = (0..).zip(robots).flat_map(|(slot, (_, seeds))| vec![slot; seeds.len()]).collect();
        environments.set_designs(&designs.iter().copied().enumerate().collect::<Vec<_>>())?;
        environments.queue_slots(&slots)?;
        environments.reset(&seeds)?;
        let bodies = Bodies::of(&designs, task, &agent.scaling, device);
        let layout = environments.layout();
        Ok(Self {
            prepared: agent.policy.prepare(&agent.policy_weights, &bodies),
            senses: Senses::new(layout, &bodies, device),
            actions: Tensor::zeros([seeds.len(), layout.max_joints], device),
            environments,
            agent,
            task: task.clone(),
            bodies,
        })
    }

    /// Gives the robots of [`Driver::new`] other numbers, in the middle of their episodes.
    pub fn reshape(&mut self, robots: &[&Robot]) -> Result<(), LearnError> {
        let Agent { compute, scaling, policy, policy_weights, .. } = self.agent;
        let loaded: Vec<Robot> = robots.iter().map(|robot| robot.carrying(self.task.payload_kg)).collect();
        let robots: Vec<&Robot> = loaded.iter().collect();
        self.environments.set_designs(&robots.iter().copied().enumerate().collect::<Vec<_>>())?;
        self.bodies = Bodies::of(&robots, &self.task, scaling, compute.device());
        self.prepared = policy.prepare(policy_weights, &self.bodies);
        Ok(())
    }

    /// Advances by one control step, and returns the `[envs, width]` observations and `[envs, 2]` outcomes.
    pub fn step(&mut self) -> Result<[Tensor<2>; 2], LearnError> {
        let Agent { compute, policy, policy_weights, .. } = self.agent;
        let [observations, outcomes] = compute.step(&mut self.environments, self.actions.clone())?;
        let (prepared, bodies, senses) = (&self.prepared, &self.bodies, &self.senses);
        let actions = compute.map(&compute.row_shards(observations.dims()[0]), |envs| {
            let samples = senses.read(observations.clone().narrow(0, envs.start, envs.len()));
            senses.actions(policy.act(policy_weights, prepared, bodies, &samples).mean, &samples)
        });
        self.actions = Tensor::cat(actions, 0);
        Ok([observations, outcomes])
    }
}
