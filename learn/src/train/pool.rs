//! The pool of designs that episodes run on.
//!
//! Each environment owns two slots: one in use, and one that its next reset picks up. Between iterations, a slot
//! that an environment has left is drawn anew, so no episode ever sees its robot change.

use bodyshop_design::{DesignSpace, robots_of};
use bodyshop_engine::{Environments, TaskSettings};
use bodyshop_robots::Robot;
use burn::tensor::Device;
use rand_pcg::Pcg64Mcg;

use crate::LearnError;
use crate::network::{Bodies, Scaling};

/// Chooses the design of each new episode.
pub trait DesignSource {
    /// The coordinates of a design of robot number `robot` for a slot, and which of [`Self::spaces`] they are in.
    fn draw(&mut self, robot: usize, slot: usize, level: f32, rng: &mut Pcg64Mcg) -> (usize, Vec<f32>);

    /// The spaces that designs are drawn from.
    fn spaces(&self) -> &[DesignSpace];

    /// Changes what a design space leaves alone.
    fn vary(&self, _robot: &mut Robot, _level: f32, _rng: &mut Pcg64Mcg) {}

    /// Iterations from one round of draws to the next. An episode that starts in between may repeat its design.
    fn iterations_between_draws(&self) -> u64 {
        1
    }

    /// Hears the return of an episode that ran on a slot, before that slot is drawn again.
    fn scored(&mut self, _slot: usize, _total_reward: f32) {}
}

pub(super) fn in_spaces<'a>(
    source: &'a dyn DesignSource,
    drawn: &'a [(usize, Vec<f32>)],
) -> Vec<(&'a DesignSpace, &'a [f32])> {
    drawn.iter().map(|(space, design)| (&source.spaces()[*space], design.as_slice())).collect()
}

/// The networks' view of every slot, and the slot that each environment takes next.
pub struct Pool {
    pub bodies: Bodies,
    pub queued: Vec<u32>,
    envs_each: usize,
    task: TaskSettings,
}

impl Pool {
    /// Every slot as its loaded original, and each environment's first slot queued.
    pub fn new(robots: &[Robot], envs_each: usize, task: &TaskSettings, scaling: &Scaling, device: &Device) -> Self {
        let originals = Bodies::of(&robots.iter().collect::<Vec<_>>(), task, scaling, device);
        let robot_of_slot: Vec<usize> = (0..2 * robots.len() * envs_each).map(|slot| slot / (2 * envs_each)).collect();
        let queued = (0..robots.len() * envs_each).map(|env| (env + env / envs_each * envs_each) as u32).collect();
        Self { bodies: originals.select(&robot_of_slot), queued, envs_each, task: task.clone() }
    }

    /// Draws a design for each environment that has taken its queued slot, and queues that instead.
    pub fn refill(
        &mut self,
        environments: &mut Environments,
        source: &mut dyn DesignSource,
        levels: &[f32],
        scaling: &Scaling,
        rng: &mut Pcg64Mcg,
        device: &Device,
    ) -> Result<(), LearnError> {
        let (mut slots, mut drawn) = (Vec::new(), Vec::new());
        for (env, (queued, in_use)) in self.queued.iter_mut().zip(environments.slots_in_use()?).enumerate() {
            if *queued == in_use {
                let robot = env / self.envs_each;
                let first = env + robot * self.envs_each;
                let free = if in_use as usize == first { first + self.envs_each } else { first };
                *queued = free as u32;
                slots.push(free);
                drawn.push(source.draw(robot, free, levels[robot], rng));
            }
        }
        if !slots.is_empty() {
            let mut robots = robots_of(&in_spaces(source, &drawn));
            for (robot, slot) in robots.iter_mut().zip(&slots) {
                source.vary(robot, levels[slot / (2 * self.envs_each)], rng);
                *robot = robot.carrying(self.task.payload_kg);
            }
            environments.set_designs(&slots.iter().copied().zip(&robots).collect::<Vec<_>>())?;
            self.bodies.replace(&slots, Bodies::of(&robots.iter().collect::<Vec<_>>(), &self.task, scaling, device));
        }
        Ok(environments.queue_slots(&self.queued)?)
    }
}
