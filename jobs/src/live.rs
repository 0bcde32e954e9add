//! The real engine and policy, behind the explorer's traits.

use bodyshop_engine::{Ground, State, TaskSettings};
use bodyshop_learn::{Agent, Driver};
use bodyshop_robots::{Pose, Robot};
use bodyshop_view::BoxError;
use bodyshop_view::stage::{Motion, Simulation, Simulator, Velocity};
use glam::{DQuat, DVec3};

/// A model on a device.
pub struct Live(pub Agent);

/// No noise, no random pushes and no time limit: only the viewer disturbs a robot.
fn undisturbed(task: &TaskSettings) -> TaskSettings {
    let TaskSettings { noise, disturbances, .. } = TaskSettings::calm();
    TaskSettings {
        episode_steps: 1_000_000_000,
        single_episode: false,
        terrain: task.terrain.shown().into(),
        noise,
        disturbances,
        ..task.clone()
    }
}

impl Simulator for Live {
    fn start(&self, robots: &[&Robot]) -> Result<Box<dyn Simulation + '_>, BoxError> {
        let seeded: Vec<_> = robots.iter().map(|&robot| (robot, vec![0])).collect();
        let mut walk = Walk {
            driver: Driver::new(&self.0, &seeded, &undisturbed(self.0.task()))?,
            walkers: vec![Walker::default(); robots.len()],
        };
        walk.driver.environments.start_head_on();
        walk.reset()?;
        Ok(Box::new(walk))
    }

    fn top_speed_mps(&self, robot: &Robot) -> f64 {
        self.0.task().command_limits(robot)[0].into()
    }

    fn ground(&self) -> Ground {
        self.0.task().terrain.shown().ground()
    }
}

struct Walk<'a> {
    driver: Driver<'a>,
    walkers: Vec<Walker>,
}

#[derive(Clone, Default)]
struct Walker {
    falls: usize,
    /// The mean electrical power of its last advance.
    power_w: f64,
    /// Undoes the random heading that an episode starts with; `None` until the next step has begun the episode.
    stage_from_world: Option<DQuat>,
}

impl Simulation for Walk<'_> {
    fn advance(&mut self, command: Velocity, steps: usize) -> Result<(), BoxError> {
        let commands = vec![command.map(|speed| speed as f32); self.walkers.len()];
        self.driver.environments.set_commands(Some(&commands))?;
        self.walkers.iter_mut().filter(|_| steps > 0).for_each(|walker| walker.power_w = 0.0);
        // One step more than asked for begins the episode of a robot that fell in the last, or has just been reset.
        for step in 0..=steps {
            if step == steps && self.walkers.iter().all(|walker| walker.stage_from_world.is_some()) {
                break;
            }
            self.driver.step()?;
            let environments = &mut self.driver.environments;
            for (env, statistics) in environments.take_statistics()?.iter().enumerate() {
                let walker = &mut self.walkers[env];
                walker.power_w += f64::from(statistics.electrical_power_w) / steps.max(1) as f64;
                if statistics.episodes > 0 {
                    *walker = Walker { falls: walker.falls + 1, ..Walker::default() };
                } else if walker.stage_from_world.is_none() {
                    let start = environments.poses()?[env].world_from_base;
                    // Uneven ground is not turned with the robot, which starts head on instead.
                    let uneven = environments.layout().uneven;
                    walker.stage_from_world = Some(if uneven { DQuat::IDENTITY } else { start.inverse() });
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, [x, y]: [f64; 2]) -> Result<(), BoxError> {
        for (env, walker) in self.walkers.iter().enumerate() {
            let velocity_w_mps = walker.stage_from_world.unwrap_or_default().inverse() * DVec3::new(x, y, 0.0);
            self.driver.environments.push(env, velocity_w_mps.as_vec3().into())?;
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<(), BoxError> {
        self.driver.environments.reset(&vec![0; self.walkers.len()])?;
        self.walkers.fill(Walker::default());
        self.advance([0.0; 3], 0)
    }

    fn reshape(&mut self, robots: &[&Robot]) -> Result<(), BoxError> {
        Ok(self.driver.reshape(robots)?)
    }

    fn motions(&mut self) -> Result<Vec<Motion>, BoxError> {
        let motion = |(state, walker): (State, &Walker)| {
            let velocity_b_mps = state.world_from_base.inverse() * state.velocity_w_mps;
            let world_from_trunk = Pose { position_m: state.position_w_m, rotation: state.world_from_base };
            Motion {
                world_from_trunk: Pose::turned(walker.stage_from_world.unwrap_or_default()) * world_from_trunk,
                angles_rad: state.angles_rad,
                velocity: [velocity_b_mps.x, velocity_b_mps.y, state.spin_b_radps.z],
                power_w: walker.power_w,
                falls: walker.falls,
            }
        };
        Ok(self.driver.environments.poses()?.into_iter().zip(&self.walkers).map(motion).collect())
    }
}
