//! Whether a robot can stand.

use bodyshop_robots::{Pose, Robot, RobotClass};
use bodyshop_shaders::layout::PHYSICS_STEP_S;

use crate::{EngineError, Gpu, Group, KernelForm, Physics, State, structure_classes};

const STANDING_TIME_S: f32 = 2.0;
const HEIGHT_TOLERANCE: f64 = 0.15;

/// Whether each robot has a stance without faults and, after 2 s under PD control at it, is within 15% of its standing
/// height and touches the ground with nothing but its feet.
///
/// A biped cannot balance without a policy, so its trunk is kept from turning.
pub fn stands(gpu: &Gpu, robots: &[&Robot]) -> Result<Vec<bool>, EngineError> {
    if robots.is_empty() {
        return Ok(Vec::new());
    }
    let (classes, mut order) = (structure_classes(robots), Vec::from_iter(0..robots.len()));
    order.sort_by_key(|&robot| classes[robot]);
    let sorted: Vec<&Robot> = order.iter().map(|&robot| robots[robot]).collect();
    let states: Vec<State> = sorted.iter().map(|robot| State::standing(robot)).collect();

    let mut physics = Physics::new(gpu, &Group::sharing(&sorted, std::iter::repeat(1)), KernelForm::Table)?;
    physics.set_designs(&sorted.iter().copied().enumerate().collect::<Vec<_>>())?;
    physics.set_states(&states)?;
    physics.set_targets(&physics.target_rows(states.iter().map(|state| state.angles_rad.as_slice())))?;
    physics.hold_trunks(&sorted.iter().map(|robot| robot.class() == RobotClass::Biped).collect::<Vec<_>>())?;
    physics.step((STANDING_TIME_S / PHYSICS_STEP_S).round() as u32)?;

    let mut verdicts = vec![false; robots.len()];
    for (robot, state) in order.into_iter().zip(physics.states()?) {
        verdicts[robot] = is_standing(robots[robot], &state);
    }
    Ok(verdicts)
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
    clear && robot.stance_faults().is_empty() && (state.position_w_m.z - height_m).abs() <= HEIGHT_TOLERANCE * height_m
}
