//! The pool of designs that episodes run on.
//!
//! Each environment owns two slots: one in use, and one that its next reset picks up. Between iterations, a slot
//! that an environment has left is drawn anew, so no episode ever sees its robot change.

use bodyshop_design::{Constraints, DesignSpace, realise, robots_of};
use bodyshop_engine::{Environments, TaskSettings};
use bodyshop_robots::Robot;
use burn::tensor::Device;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::DesignMix;
use crate::LearnError;
use crate::network::{Bodies, Scaling};

/// Designs that the feature scaling is fitted to, over all robots.
const SCALING_DESIGNS: usize = 1024;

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

/// The usual source: some designs uniform within the level, and most near the original, where searches end.
pub struct RandomDesigns {
    /// For each robot, its constrained space and then the paper's.
    spaces: Vec<DesignSpace>,
    mix: DesignMix,
}

impl RandomDesigns {
    /// For the robots of a run.
    pub fn new(robots: &[Robot], mix: &DesignMix) -> Result<Self, LearnError> {
        let space = |robot: &Robot, constraints: &Constraints| {
            DesignSpace::new(robot, constraints)
                .map_err(|problem| LearnError::BadInput(format!("{}: {problem}", robot.name)))
        };
        let spaces =
            robots.iter().flat_map(|robot| [space(robot, &mix.constraints), space(robot, &Constraints::paper())]);
        Ok(Self { spaces: spaces.collect::<Result<_, _>>()?, mix: mix.clone() })
    }

    /// The scaling that standardises these designs at the full level.
    pub fn scaling(&mut self, rng: &mut Pcg64Mcg) -> Result<Scaling, LearnError> {
        let robots = self.spaces.len() / 2;
        let count = SCALING_DESIGNS.next_multiple_of(robots);
        let drawn: Vec<_> = (0..count).map(|slot| self.draw(slot % robots, slot, 1.0, rng)).collect();
        Scaling::fit(&realise(&in_spaces(self, &drawn), &Device::flex()).1)
    }
}

impl DesignSource for RandomDesigns {
    fn draw(&mut self, robot: usize, _: usize, level: f32, rng: &mut Pcg64Mcg) -> (usize, Vec<f32>) {
        let space = 2 * robot + usize::from(rng.random_bool(self.mix.paper_share));
        let range = if rng.random_bool(self.mix.uniform_share) { level } else { level * rng.random::<f32>().powi(2) };
        (space, self.spaces[space].sample(rng, range * self.mix.range as f32))
    }

    fn spaces(&self) -> &[DesignSpace] {
        &self.spaces
    }

    fn vary(&self, robot: &mut Robot, level: f32, rng: &mut Pcg64Mcg) {
        let level = f64::from(level);
        let mut amount = |share: f64| if rng.random_bool(share) { level * rng.random_range(-1.0..1.0) } else { 0.0 };
        // The space may have moved the clock already, and the two must not add up.
        let furthest = self.mix.clock_factor.max(robot.clock_scale).max(robot.clock_scale.recip());
        robot.clock_scale =
            (robot.clock_scale * self.mix.clock_factor.powf(amount(0.5))).clamp(furthest.recip(), furthest);
        let stiffening = self.mix.gain_factor.powf(amount(0.25));
        for joint in &mut robot.joints {
            joint.actuator.kp_nm *= stiffening;
            joint.actuator.kd_nms *= stiffening.sqrt();
        }
        *robot = robot.carrying(self.mix.payload_share * amount(0.25).abs() * robot.mass_kg());
    }

    /// Few large rounds cost less than many small ones, and a whole episode lasts about 40 iterations.
    fn iterations_between_draws(&self) -> u64 {
        8
    }
}

fn in_spaces<'a>(source: &'a dyn DesignSource, drawn: &'a [(usize, Vec<f32>)]) -> Vec<(&'a DesignSpace, &'a [f32])> {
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
            self.bodies.replace(&slots, &Bodies::of(&robots.iter().collect::<Vec<_>>(), &self.task, scaling, device));
        }
        Ok(environments.queue_slots(&self.queued)?)
    }
}
