//! The steepest slope and the highest step that a robot gets over.

use bodyshop_engine::{Disturbances, Obstacle, PHYSICS_STEP_S, SUBSTEPS, Surface, TaskSettings};
use bodyshop_robots::Robot;

use crate::seeds::{self, Purpose};
use crate::{Agent, Driver, LearnError};

const EPISODES: usize = 40;
const LEAST_PASSED: usize = 36;
const EPISODE_STEPS: u32 = 500;
/// Sizes are whole multiples of a rung, up to this many.
const RUNGS: u32 = 45;
/// The rung of steps is about this share of the robot's size.
const RISER_SHARE: f64 = 0.02;

impl Agent {
    /// For each robot, the largest size of an obstacle that it passes in 90% of episodes, found by bisection.
    ///
    /// An episode starts facing the obstacle, and commands half of the task's top speed, or its cruising speed, for
    /// 10 s without pushes. It passes if the robot stays up and gets half as far ahead as that would take it.
    pub fn passable(&self, robots: &[&Robot], obstacle: Obstacle, seed: u64) -> Result<Vec<f64>, LearnError> {
        let (largest, _) = obstacle.largest();
        let task = TaskSettings {
            terrain: Surface::Generated(obstacle, largest).into(),
            episode_steps: EPISODE_STEPS,
            single_episode: true,
            disturbances: Disturbances { push_probability: 0.0, ..self.task().disturbances },
            ..self.task().clone()
        };
        let size = |robot: usize, rung: u32| match obstacle {
            Obstacle::Slope => f64::from(rung),
            _ => (f64::from(rung) * (1e3 * RISER_SHARE * robots[robot].task_size_m).round() / 1e3).min(largest),
        };
        let seeds = seeds::many(seed, Purpose::Episodes, EPISODES);
        let mut driver = Driver::new(self, &Vec::from_iter(robots.iter().map(|&robot| (robot, seeds.clone()))), &task)?;
        let speed_mps = |robot: &&Robot| task.cruise_mps().unwrap_or(0.5 * task.command_limits(robot)[0]);
        let commands: Vec<_> = robots.iter().flat_map(|robot| [[speed_mps(robot), 0.0, 0.0]; EPISODES]).collect();
        driver.environments.set_commands(Some(&commands))?;
        driver.environments.start_head_on();

        // For each robot, the highest rung that it has passed and the lowest that it has not.
        let mut brackets = vec![[0, RUNGS + 1]; robots.len()];
        while brackets.iter().any(|[passed, failed]| passed + 1 < *failed) {
            let rungs: Vec<u32> = brackets.iter().map(|&[passed, failed]| u32::midpoint(passed, failed)).collect();
            let level = |robot: usize| [(size(robot, rungs[robot]) / largest) as f32; 3];
            driver
                .environments
                .set_ground_levels(&Vec::from_iter((0..commands.len()).map(|env| level(env / EPISODES))))?;
            driver.environments.reset(&seeds.repeat(robots.len()))?;
            let passes = walk(&mut driver, &commands)?;
            for ((bracket, rung), passes) in brackets.iter_mut().zip(rungs).zip(passes.chunks(EPISODES)) {
                if rung > bracket[0] {
                    bracket[usize::from(passes.iter().filter(|&&passed| passed).count() < LEAST_PASSED)] = rung;
                }
            }
        }
        Ok(brackets.iter().enumerate().map(|(robot, &[passed, _])| size(robot, passed)).collect())
    }
}

/// Runs one episode in each environment, and says which passed.
fn walk(driver: &mut Driver, commands: &[[f32; 3]]) -> Result<Vec<bool>, LearnError> {
    driver.step()?;
    let starts = driver.environments.poses()?;
    (0..EPISODE_STEPS).try_for_each(|_| driver.step().map(drop))?;
    let (ends, sums) = (driver.environments.poses()?, driver.environments.take_statistics()?);
    let seconds = (EPISODE_STEPS * SUBSTEPS) as f32 * PHYSICS_STEP_S;
    let passed = |env: usize| {
        let ahead_m = ends[env].position_w_m.x - starts[env].position_w_m.x;
        sums[env].falls == 0 && ahead_m >= f64::from(0.5 * commands[env][0] * seconds)
    };
    Ok((0..commands.len()).map(passed).collect())
}
