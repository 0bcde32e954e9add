//! Stills and animations of robots, with no display.

use std::sync::Arc;

use bodyshop_robots::Imported;
use bodyshop_robots::ground::Ground;
use bodyshop_robots::render::{Animation, Image};
use rayon::prelude::*;

use crate::BoxError;
use crate::stage::{Follower, Motion, STEP_S, Shot, Simulation, Velocity};

const STEPS_PER_FRAME: usize = 2;

/// Some robots in a grid, each followed by its own camera.
pub struct Film<'a> {
    robots: Vec<(&'a Imported, Follower)>,
    ground: Arc<Ground>,
    /// For one robot's tile.
    shot: Shot,
}

impl<'a> Film<'a> {
    /// The rate of an animation.
    pub const FRAMES_PER_SECOND: f64 = 1.0 / (STEPS_PER_FRAME as f64 * STEP_S);

    /// Reads the meshes of at least one robot.
    pub fn new(robots: &[&'a Imported], ground: Ground, shot: Shot) -> Self {
        let ground = Arc::new(ground);
        let robots = robots.par_iter().map(|&imported| (imported, Follower::new(imported, ground.clone()))).collect();
        Self { robots, ground, shot }
    }

    /// The robots at rest in their stances.
    pub fn standing(&self) -> Image {
        self.draw(
            &self
                .robots
                .iter()
                .map(|(imported, _)| Motion::standing(&imported.robot, &self.ground))
                .collect::<Vec<_>>(),
        )
    }

    /// Walks the robots of `simulation` unseen for `after_s`, and then films `frames` frames.
    pub fn walking(
        &mut self,
        simulation: &mut dyn Simulation,
        command: Velocity,
        after_s: f64,
        frames: usize,
    ) -> Result<Animation, BoxError> {
        let mut steps = (after_s / STEP_S).round() as usize;
        let frame = |_| {
            simulation.advance(command, steps)?;
            let motions = simulation.motions()?;
            for ((_, follower), motion) in self.robots.iter_mut().zip(&motions) {
                follower.follow(motion, steps as f64 * STEP_S);
            }
            steps = STEPS_PER_FRAME;
            Ok(self.draw(&motions))
        };
        let frames = (0..frames).map(frame).collect::<Result<_, BoxError>>()?;
        Ok(Animation { frames, frames_per_second: Self::FRAMES_PER_SECOND.round() as u16 })
    }

    fn draw(&self, motions: &[Motion]) -> Image {
        let tile = |((imported, follower), motion): (&(&Imported, Follower), _)| {
            follower.draw(&imported.robot, motion, &self.shot)
        };
        Image::grid(
            &self.robots.par_iter().zip(motions).map(tile).collect::<Vec<_>>(),
            Image::columns_for(motions.len()),
        )
    }
}
