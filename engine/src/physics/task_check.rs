//! Compares the task's kernel with the bare physics, which [`self_check`](super::self_check) compares with MuJoCo.

use std::iter;

use bodyshop_robots::{families, import_urdf};
use glam::DVec3;

use crate::{
    EngineError, Environments, Gpu, Group, KernelForm, ObservationLayout, Outcome, Physics, SUBSTEPS, State, Status,
    TaskSettings,
};

/// More than one workgroup, and no whole number of them.
const ENVS: usize = 40;
const STEPS: usize = 5;
/// Small enough for a target to arrive within one step.
const LARGEST_OFFSET_RAD: f64 = 0.03;
/// In metres and radians.
const TOLERANCE: f64 = 1e-3;
/// Where a joint's true angle lies among its observed values.
const ANGLE: usize = std::mem::offset_of!(crate::JointObservation, angle_rad) / 4;

impl Environments {
    /// Steps the built-in quadruped through the task and through the bare physics, under the same targets. It fails unless
    /// the motion and the observed angles agree and every step earns a reward, and otherwise gives the largest difference.
    pub fn self_check(gpu: &Gpu, form: KernelForm) -> Result<f64, EngineError> {
        let urdf = families::preset("quadruped").expect("it is built in");
        let robot = import_urdf("quadruped", &urdf).expect("built-in robots are valid").robot;
        let (groups, joints) = ([Group { robot: &robot, envs: ENVS, slots: 1 }], robot.joints.len());
        let offsets_rad = (0..ENVS * joints).map(|at| LARGEST_OFFSET_RAD * (at as f64).sin());
        let actions: Vec<f32> = offsets_rad.clone().map(|offset| (offset / robot.action_scale_rad) as f32).collect();
        let stance_rad = robot.nominal_rad();
        let targets = offsets_rad.zip(stance_rad.iter().cycle()).map(|(offset, nominal)| (nominal + offset) as f32);

        let mut task = Self::new(gpu, &groups, &TaskSettings::calm(), form)?;
        let layout = task.layout();
        let (mut observations, mut outcomes) = (vec![0.0; ENVS * layout.width()], [Outcome::default(); ENVS]);
        task.step_host(&actions, &mut observations, &mut outcomes)?;
        let mut physics = Physics::new(gpu, &groups, KernelForm::Table)?;
        physics.set_states(&task.poses()?)?;
        physics.set_targets(&targets.collect::<Vec<_>>())?;
        physics.step(STEPS as u32 * SUBSTEPS)?;
        for _ in 0..STEPS {
            task.step_host(&actions, &mut observations, &mut outcomes)?;
        }

        let mut differences = Vec::new();
        for ((found, expected), row) in
            iter::zip(task.poses()?, physics.states()?).zip(observations.chunks(layout.width()))
        {
            let observed = row[layout.joints_offset()..].chunks(ObservationLayout::JOINT_VALUES).zip(&stance_rad);
            let observed = observed.map(|(joint, nominal)| f64::from(joint[ANGLE]) + nominal);
            let angles =
                iter::zip(found.angles_rad.iter().copied().chain(observed), expected.angles_rad.iter().cycle());
            differences.extend(angles.map(|(found, expected)| (found - expected).abs()));
            differences.push(nose_w_m(&found).distance(nose_w_m(&expected)));
        }
        // This order puts NaN last.
        let worst = differences.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
        let rewarded = outcomes.iter().filter(|it| it.is(Status::Running) && it.reward.is_finite() && it.reward > 0.0);
        match rewarded.count() {
            ENVS if worst <= TOLERANCE => Ok(worst),
            rewarded => Err(EngineError::WrongResults {
                adapter: gpu.info.name.clone(),
                finding: format!(
                    "the task is {worst:.1e} from the physics, and rewards {rewarded} of {ENVS} standing robots"
                ),
            }),
        }
    }
}

/// A point that moves with both the trunk's position and its orientation.
fn nose_w_m(state: &State) -> DVec3 {
    state.position_w_m + state.world_from_base * DVec3::ONE
}
