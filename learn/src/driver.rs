//! Runs a frozen policy in the engine, one control step at a time.

use bodyshop_engine::{Environments, Group, KernelForm, ObservationLayout, TaskSettings};
use bodyshop_robots::Robot;
use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::controller::Controller;
use crate::network::Bodies;
use crate::{Agent, LearnError};

/// Environments under a model's policy, which takes its mean action.
pub struct Driver<'a> {
    /// The simulation: steer it, push it and read its poses and statistics here.
    pub environments: Environments,
    agent: &'a Agent,
    task: TaskSettings,
    controller: Controller<'a>,
    actions: Tensor<2>,
}

impl<'a> Driver<'a> {
    /// Gives each robot one environment for each of its seeds, numbered through the robots in order. Each is
    /// loaded with the payload of `task`.
    pub fn new(agent: &'a Agent, robots: &[(&Robot, Vec<u64>)], task: &TaskSettings) -> Result<Self, LearnError> {
        let device = agent.compute.device();
        let loaded: Vec<Robot> = robots.par_iter().map(|(robot, _)| robot.carrying(task.payload_kg)).collect();
        let designs: Vec<&Robot> = loaded.iter().collect();
        let groups = Group::sharing(&designs, robots.iter().map(|(_, seeds)| seeds.len()));
        let gpu = agent.compute.gpu();
        let steps = if agent.runs_once { task.episode_steps.into() } else { u64::MAX };
        let form = KernelForm::Auto.for_steps(gpu, &groups, steps)?;
        let mut environments = Environments::new(gpu, &groups, task, form)?;
        let seeds: Vec<u64> = robots.iter().flat_map(|(_, seeds)| seeds).copied().collect();
        let slots: Vec<u32> = (0..).zip(robots).flat_map(|(slot, (_, seeds))| vec![slot; seeds.len()]).collect();
        environments.set_designs(&designs.iter().copied().enumerate().collect::<Vec<_>>())?;
        environments.queue_slots(&slots)?;
        environments.reset(&seeds)?;
        let layout = environments.layout();
        Ok(Self {
            controller: controller(agent, &designs, task, layout),
            actions: Tensor::zeros([seeds.len(), layout.max_joints], device),
            environments,
            agent,
            task: task.clone(),
        })
    }

    /// Gives the robots of [`Driver::new`] other numbers, in the middle of their episodes.
    pub fn reshape(&mut self, robots: &[&Robot]) -> Result<(), LearnError> {
        let loaded: Vec<Robot> = robots.iter().map(|robot| robot.carrying(self.task.payload_kg)).collect();
        let robots: Vec<&Robot> = loaded.iter().collect();
        self.environments.set_designs(&robots.iter().copied().enumerate().collect::<Vec<_>>())?;
        self.controller = controller(self.agent, &robots, &self.task, self.environments.layout());
        Ok(())
    }

    /// Advances by one control step, and returns the `[envs, width]` observations and `[envs, 2]` outcomes.
    pub fn step(&mut self) -> Result<[Tensor<2>; 2], LearnError> {
        let [observations, outcomes] = self.agent.compute.step(&mut self.environments, self.actions.clone())?;
        self.actions = self.controller.command(&observations);
        Ok([observations, outcomes])
    }
}

fn controller<'a>(
    agent: &'a Agent,
    robots: &[&Robot],
    task: &TaskSettings,
    layout: ObservationLayout,
) -> Controller<'a> {
    let Agent { compute, scaling, policy, policy_weights, .. } = agent;
    Controller::new(
        compute,
        policy,
        policy_weights.clone(),
        Bodies::of(robots, task, scaling, compute.device()),
        layout,
    )
}
