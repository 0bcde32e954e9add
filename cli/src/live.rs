//! The real engine and policy, behind the explorer's traits.

use bodyshop_engine::{State, TaskSettings};
use bodyshop_learn::{Agent, Driver};
use bodyshop_robots::{Pose, Robot};
use bodyshop_view::BoxError;
use bodyshop_view::stage::{Motion, Simulation, Simulator, Velocity};

/// A model on a device.
pub struct Live(pub Agent);

/// No noise, no random pushes and no time limit: only the viewer disturbs a robot.
fn task() -> TaskSettings {
    TaskSettings { episode_steps: 1_000_000_000, ..TaskSettings::calm() }
}

impl Simulator for Live {
    fn start(&self, robots: &[&Robot]) -> Result<Box<dyn Simulation + '_>, BoxError> {
        let seeded: Vec<_> = robots.iter().map(|&robot| (robot, vec![0])).collect();
        let mut walk = Walk { driver: Driver::new(&self.0, &seeded, &task())?, falls: vec![0; robots.len()] };
        walk.reset()?;
        Ok(Box::new(walk))
    }

    fn top_speed_mps(&self, robot: &Robot) -> f64 {
        let task = task();
        f64::from(task.command_limit).min(f64::from(task.command_per_size) * robot.task_size_m)
    }
}

struct Walk<'a> {
    driver: Driver<'a>,
    falls: Vec<usize>,
}

impl Simulation for Walk<'_> {
    fn advance(&mut self, command: Velocity, steps: usize) -> Result<(), BoxError> {
        let commands = vec![command.map(|speed| speed as f32); self.falls.len()];
        self.driver.environments.set_commands(Some(&commands))?;
        for _ in 0..steps {
            self.driver.step()?;
        }
        Ok(())
    }

    fn push(&mut self, [x, y]: [f64; 2]) -> Result<(), BoxError> {
        Ok((0..self.falls.len()).try_for_each(|env| self.driver.environments.push(env, [x as f32, y as f32, 0.0]))?)
    }

    fn reset(&mut self) -> Result<(), BoxError> {
        self.driver.environments.reset(&vec![0; self.falls.len()])?;
        self.falls.fill(0);
        // This step only begins the episode.
        self.advance([0.0; 3], 1)
    }

    fn reshape(&mut self, robots: &[&Robot]) -> Result<(), BoxError> {
        Ok(self.driver.reshape(robots)?)
    }

    fn motions(&mut self) -> Result<Vec<Motion>, BoxError> {
        let statistics = self.driver.environments.take_statistics()?;
        self.falls.iter_mut().zip(statistics).for_each(|(falls, since)| *falls += since.falls as usize);
        let motion = |(state, &falls): (State, &usize)| {
            let velocity_b_mps = state.world_from_base.inverse() * state.velocity_w_mps;
            Motion {
                world_from_trunk: Pose { position_m: state.position_w_m, rotation: state.world_from_base },
                angles_rad: state.angles_rad,
                velocity: [velocity_b_mps.x, velocity_b_mps.y, state.spin_b_radps.z],
                falls,
            }
        };
        Ok(self.driver.environments.poses()?.into_iter().zip(&self.falls).map(motion).collect())
    }
}
