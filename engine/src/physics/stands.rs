//! Whether a robot can stand.

use bodyshop_robots::{Pose, Robot, RobotClass};
use bodyshop_shaders::layout::PHYSICS_STEP_S;

use crate::{EngineError, Gpu, Group, KernelForm, Physics, State};

const STANDING_TIME_S: f32 = 2.0;
const HEIGHT_TOLERANCE: f64 = 0.15;

/// Whether each robot, after 2 s under PD control at its stance, is within 15% of its standing height and touches the
/// ground with nothing but its feet. A biped cannot balance without a policy, so its trunk is kept from turning.
pub fn stands(gpu: &Gpu, robots: &[&Robot]) -> Result<Vec<bool>, EngineError> {
    if robots.is_empty() {
        return Ok(Vec::new());
    }
    let groups: Vec<_> = robots.iter().map(|&robot| Group { robot, envs: 1, slots: 1 }).collect();
    let mut physics = Physics::new(gpu, &groups, KernelForm::Table)?;
    physics.hold_trunks(&robots.iter().map(|robot| robot.class() == RobotClass::Biped).collect::<Vec<_>>())?;
    physics.step((STANDING_TIME_S / PHYSICS_STEP_S).round() as u32)?;
    Ok(robots.iter().zip(physics.states()?).map(|(robot, state)| is_standing(robot, &state)).collect())
}

fn is_standing(robot: &Robot, state: &State) -> bool {
    let world_from_trunk = Pose { position_m: state.position_w_m, rotation: state.world_from_base };
    let poses = robot.poses(&state.angles_rad);
    let clear = robot
        .proxies
        .iter()
        .filter(|proxy| !proxy.on_foot)
        .all(|proxy| (world_from_trunk * poses[proxy.body]).point(proxy.centre_m).z > proxy.radius_m);
    let height_m = robot.standing_height_m();
    clear && (state.position_w_m.z - height_m).abs() <= HEIGHT_TOLERANCE * height_m
}
