//! Steps states that are given in MuJoCo's conventions.

use std::collections::HashMap;

use bodyshop_robots::{Inertial, Pose, Robot};
use glam::{DMat3, DQuat, DVec3};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{EngineError, Gpu, Ground, Group, KernelForm, Physics, State, Surface};

/// The most physics steps that one case may take.
pub const MAX_CASE_STEPS: u32 = 200_000;
/// The table form takes fewer steps than this in less time than a driver takes to load an unrolled kernel.
const LEAST_UNROLLED_STEPS: usize = 200_000;

/// States of one robot, each to be stepped under its own constant targets.
#[derive(Debug, Clone, Deserialize)]
pub struct Cases {
    /// Every joint's name, in the order of the joint values in the cases.
    pub joints: Vec<String>,
    /// The cases.
    pub cases: Vec<Case>,
    /// What the robot is on.
    #[serde(default)]
    pub ground: Ground,
}

/// A start and what to do from it. The base is the root link of the robot's file.
#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    /// The base's position, its quaternion with w first, and the joint angles.
    pub qpos: Vec<f64>,
    /// The base's linear velocity in the world's frame, its angular velocity in its own, and the joint velocities.
    pub qvel: Vec<f64>,
    /// The motors' targets.
    pub targets: Vec<f64>,
    /// The number of physics steps.
    #[serde(deserialize_with = "whole_number")]
    pub steps: u32,
}

/// Scripts often write a count as `200.0`.
fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let given = f64::deserialize(deserializer)?;
    let whole = Some(given as u32).filter(|&whole| f64::from(whole) == given);
    whole.ok_or_else(|| D::Error::custom(format!("`steps` is {given}; give a whole number from 0 to {MAX_CASE_STEPS}")))
}

/// Where a case ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// As in [`Case`].
    pub qpos: Vec<f64>,
    /// As in [`Case`].
    pub qvel: Vec<f64>,
}

/// Steps each robot's cases, all in one batch. A case that diverges gives values that are not finite.
pub fn simulate(gpu: &Gpu, jobs: &[(&Robot, &Cases)], form: KernelForm) -> Result<Vec<Vec<Answer>>, EngineError> {
    let columns = jobs.iter().map(|(robot, cases)| cases.check(robot)).collect::<Result<Vec<_>, _>>()?;
    let cases: Vec<_> = (jobs.iter().zip(&columns))
        .flat_map(|((_, given), columns)| given.cases.iter().map(move |case| (case, columns.as_slice())))
        .collect();
    if cases.is_empty() {
        return Ok(vec![Vec::new(); jobs.len()]);
    }
    let robots: Vec<_> = jobs.iter().map(|(robot, _)| based_at_root_link(robot)).collect();
    let groups: Vec<_> =
        robots.iter().zip(jobs).map(|(robot, (_, given))| Group { robot, envs: given.cases.len(), slots: 1 }).collect();
    let targets: Vec<_> = cases.iter().map(|(case, columns)| pick(&case.targets, columns)).collect();

    let steps: usize = cases.iter().map(|(case, _)| case.steps as usize).sum();
    let form = if form == KernelForm::Auto && steps < LEAST_UNROLLED_STEPS { KernelForm::Table } else { form };
    let surfaces: Vec<Surface> = jobs.iter().map(|(_, given)| given.ground.clone().into()).collect();
    let mut physics = Physics::on(gpu, &groups, &surfaces, form)?;
    physics.set_states(&cases.iter().map(|(case, columns)| case.state(columns)).collect::<Vec<_>>())?;
    physics.set_targets(&physics.target_rows(targets.iter().map(Vec::as_slice)))?;
    physics.step_each(&cases.iter().map(|(case, _)| case.steps).collect::<Vec<_>>())?;
    let states = physics.states()?;
    let mut answers = states.iter().zip(&cases).map(|(state, (_, columns))| Answer::of(state, columns));
    Ok(groups.iter().map(|group| answers.by_ref().take(group.envs).collect()).collect())
}

impl Cases {
    /// Returns, for each of the robot's joints, its place in the cases.
    fn check(&self, robot: &Robot) -> Result<Vec<usize>, EngineError> {
        let refuse = |problem: String| {
            let names: Vec<_> = robot.joints.iter().map(|joint| &*joint.name).collect();
            let remedy = format!("list each joint of {} once: {}", robot.name, names.join(", "));
            EngineError::BadInput(format!("`joints` {problem}; {remedy}"))
        };
        let mut places = HashMap::new();
        for (place, name) in self.joints.iter().enumerate() {
            if !robot.joints.iter().any(|joint| *joint.name == *name) {
                return Err(refuse(format!("names `{name}`, which is not a driven joint")));
            }
            if places.insert(name.as_str(), place).is_some() {
                return Err(refuse(format!("names `{name}` twice")));
            }
        }
        let column = |name: &str| places.get(name).copied().ok_or_else(|| refuse(format!("leaves out `{name}`")));
        let columns = robot.joints.iter().map(|joint| column(&joint.name)).collect::<Result<Vec<_>, _>>()?;
        for (index, case) in self.cases.iter().enumerate() {
            case.check(columns.len()).map_err(|problem| EngineError::BadInput(format!("cases[{index}]: {problem}")))?;
        }
        Ok(columns)
    }
}

impl Case {
    fn check(&self, joints: usize) -> Result<(), String> {
        for (name, values, of_base) in [("qpos", &self.qpos, 7), ("qvel", &self.qvel, 6), ("targets", &self.targets, 0)]
        {
            if values.len() != of_base + joints {
                let found = values.len();
                return Err(format!(
                    "`{name}` has {found} values; give {of_base} for the base and {joints} for the joints"
                ));
            }
            if let Some(value) = values.iter().find(|&&value| !(value as f32).is_finite()) {
                return Err(format!("`{name}` holds {value:e}, which is beyond single precision"));
            }
        }
        if self.qpos[3..7].iter().all(|value| value.abs() < 1e-12) {
            return Err("the quaternion in `qpos` is zero; an upright base is 1, 0, 0, 0".into());
        }
        if self.steps > MAX_CASE_STEPS {
            return Err(format!("`steps` is {}; at most {MAX_CASE_STEPS} are taken", self.steps));
        }
        Ok(())
    }

    fn state(&self, columns: &[usize]) -> State {
        let Self { qpos, qvel, .. } = self;
        State {
            position_w_m: DVec3::from_slice(qpos),
            world_from_base: DQuat::from_xyzw(qpos[4], qpos[5], qpos[6], qpos[3]),
            velocity_w_mps: DVec3::from_slice(qvel),
            spin_b_radps: DVec3::from_slice(&qvel[3..]),
            angles_rad: pick(&qpos[7..], columns),
            velocities_radps: pick(&qvel[6..], columns),
        }
    }
}

impl Answer {
    fn of(state: &State, columns: &[usize]) -> Self {
        let place = |by_joint: &[f64]| {
            let mut values = vec![0.0; columns.len()];
            columns.iter().zip(by_joint).for_each(|(&column, &value)| values[column] = value);
            values
        };
        let [x, y, z, w] = state.world_from_base.to_array();
        let base_velocity = [state.velocity_w_mps.to_array(), state.spin_b_radps.to_array()];
        Self {
            qpos: [&state.position_w_m.to_array()[..], &[w, x, y, z], &place(&state.angles_rad)].concat(),
            qvel: [base_velocity.as_flattened(), &place(&state.velocities_radps)].concat(),
        }
    }
}

fn pick(values: &[f64], columns: &[usize]) -> Vec<f64> {
    columns.iter().map(|&column| values[column]).collect()
}

/// The same robot with its trunk's frame moved to the file's root link, where MuJoCo puts the free joint.
fn based_at_root_link(robot: &Robot) -> Robot {
    let root_from_trunk = robot.root_from_trunk;
    let axes = DMat3::from_quat(root_from_trunk.rotation);
    let mut moved = Robot { root_from_trunk: Pose::IDENTITY, ..robot.clone() };
    for body in &mut moved.bodies {
        let Inertial { com_m, inertia_kgm2, .. } = &mut body.inertial;
        match body.parent {
            None => (*com_m, *inertia_kgm2) = (root_from_trunk.point(*com_m), axes * *inertia_kgm2 * axes.transpose()),
            Some(0) => body.parent_from_body = root_from_trunk * body.parent_from_body,
            Some(_) => {}
        }
    }
    for shape in moved.feet.iter_mut().filter(|foot| foot.body == 0).flat_map(|foot| &mut foot.shapes) {
        shape.owner_from_shape = root_from_trunk * shape.owner_from_shape;
    }
    moved
}
