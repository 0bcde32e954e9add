//! The engine's environments, with rows of `f32` as bytes, which NumPy views without a copy.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use bodyshop_design::{Constraints, DesignSpace, robots_of};
use bodyshop_engine::{EngineError, Environments, Gpu, Group, KernelForm, ObservationLayout, Status, TaskSettings};
use bodyshop_learn::train::overlaid;
use bodyshop_robots::{Robot, nearest, resolve};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;

fn bad_input(problem: impl ToString) -> PyErr {
    PyValueError::new_err(problem.to_string())
}

fn raised(error: EngineError) -> PyErr {
    if error.is_bad_input() { bad_input(error) } else { PyRuntimeError::new_err(error.to_string()) }
}

/// Environments of several robots, in equal runs, each with a design slot of its own.
#[pyclass(frozen)]
pub struct Simulation {
    /// With the seconds that its steps have taken.
    engine: Mutex<(Environments, f64)>,
    robots: Vec<Robot>,
    robot_of_env: Vec<usize>,
    payload_kg: f64,
    layout: ObservationLayout,
    /// JSON: the robots, the rows' layout, and what to tell the user.
    #[pyo3(get)]
    description: String,
}

impl Simulation {
    fn open(names: &[String], envs: usize, task: &str, adapter: Option<&str>) -> PyResult<Self> {
        let task = overlaid(&TaskSettings::default(), serde_json::from_str(task).map_err(bad_input)?);
        let task = task.map_err(bad_input)?;
        let imports = resolve(names).into_iter().map(|(_, imported)| imported.map_err(bad_input));
        let imports = imports.collect::<PyResult<Vec<_>>>()?;
        if imports.is_empty() || envs < imports.len() {
            return Err(bad_input(format!("{} robots need one environment each, and have {envs}", imports.len())));
        }
        let loaded: Vec<Robot> = imports.iter().map(|it| it.robot.carrying(task.payload_kg)).collect();
        let count = |robot: usize| envs / loaded.len() + usize::from(robot < envs % loaded.len());
        let groups: Vec<Group> =
            loaded.iter().enumerate().map(|(at, robot)| Group { robot, envs: count(at), slots: count(at) }).collect();
        let gpu = Gpu::open(adapter).map_err(raised)?;
        let mut environments = Environments::new(&gpu, &groups, &task, KernelForm::Auto).map_err(raised)?;
        let robot_of_env: Vec<usize> = (0..loaded.len()).flat_map(|robot| vec![robot; count(robot)]).collect();
        // Until they differ, a robot's environments share one slot, which stays in the cache.
        let first_slot = |robot: &usize| robot_of_env.partition_point(|earlier| earlier < robot) as u32;
        environments.queue_slots(&robot_of_env.iter().map(first_slot).collect::<Vec<_>>()).map_err(raised)?;

        let layout = environments.layout();
        let of_joints = (0..layout.max_joints).flat_map(|joint| {
            let first = layout.joints_offset() + joint * ObservationLayout::JOINT_VALUES;
            first..first + std::mem::offset_of!(bodyshop_engine::JointObservation, angle_rad) / 4
        });
        let joint_names = |robot: &Robot| robot.joints.iter().map(|joint| joint.name.clone()).collect::<Vec<_>>();
        let description = json!({
            "names": loaded.iter().map(|robot| &robot.name).collect::<Vec<_>>(),
            "joint_names": loaded.iter().map(joint_names).collect::<Vec<_>>(),
            "robot_of_env": robot_of_env,
            "width": layout.width(),
            "joints": layout.max_joints,
            "sensor_columns": (0..ObservationLayout::GYRO).chain(of_joints).collect::<Vec<_>>(),
            "fell": Status::Fell as u8,
            "time_limit": Status::TimeLimit as u8,
            "notes": imports.iter().filter_map(|it| it.profile_report.as_ref()).collect::<Vec<_>>(),
        });
        Ok(Self {
            engine: Mutex::new((environments, 0.0)),
            robots: imports.into_iter().map(|imported| imported.robot).collect(),
            robot_of_env,
            payload_kg: task.payload_kg,
            layout,
            description: description.to_string(),
        })
    }

    /// Does some work on the engine while other Python threads run.
    fn with_engine<T: Send>(
        &self,
        python: Python<'_>,
        work: impl FnOnce(&mut Environments, &mut f64) -> Result<T, EngineError> + Send,
    ) -> PyResult<T> {
        python.detach(|| {
            let (environments, seconds) = &mut *self.engine.lock().expect("a panic has ended the engine");
            work(environments, seconds).map_err(raised)
        })
    }

    fn designed(&self, designs: &[BTreeMap<String, f64>]) -> PyResult<Vec<Robot>> {
        if designs.len() != self.robot_of_env.len() {
            return Err(bad_input(format!("{} designs are needed, not {}", self.robot_of_env.len(), designs.len())));
        }
        let spaces = self.robots.iter().map(|robot| DesignSpace::new(robot, &Constraints::default()));
        let spaces = spaces.collect::<Result<Vec<_>, _>>().map_err(bad_input)?;
        let mut vectors = Vec::new();
        for (values, &robot) in designs.iter().zip(&self.robot_of_env) {
            let vector = vector(&spaces[robot], values);
            vectors.push(vector.map_err(|problem| bad_input(format!("{}: {problem}", self.robots[robot].name)))?);
        }
        let designs = self.robot_of_env.iter().zip(&vectors).map(|(&robot, vector)| (&spaces[robot], &vector[..]));
        Ok(robots_of(&designs.collect::<Vec<_>>()).iter().map(|robot| robot.carrying(self.payload_kg)).collect())
    }
}

/// The design with these values of its variables, and the original's for the rest.
fn vector(space: &DesignSpace, values: &BTreeMap<String, f64>) -> Result<Vec<f32>, String> {
    let mut design = space.origin();
    for (name, &value) in values {
        let (place, variable) = space.variables().find(|(_, it)| it.name == *name).ok_or_else(|| {
            let hint = nearest(name, space.variables().map(|(_, it)| it.name.as_str())).unwrap_or_default();
            format!("there is no variable `{name}`; did you mean `{hint}`?")
        })?;
        if !(variable.min..=variable.max).contains(&value) {
            let (min, max, unit) = (variable.min, variable.max, variable.unit);
            return Err(format!("`{name}` is {value}; make it between {min:.4} and {max:.4} {unit}"));
        }
        design[place] = variable.coordinate_of(value);
    }
    Ok(design)
}

#[pymethods]
impl Simulation {
    /// `task` is JSON with any of the task's settings.
    #[new]
    fn new(python: Python<'_>, robots: Vec<String>, envs: usize, task: &str, adapter: Option<&str>) -> PyResult<Self> {
        python.detach(|| Self::open(&robots, envs, task, adapter))
    }

    /// The next step begins every episode.
    fn reset(&self, python: Python<'_>, seeds: Vec<u64>) -> PyResult<()> {
        self.with_engine(python, |environments, _| environments.reset(&seeds))
    }

    /// Returns the observations and then the outcomes.
    fn step<'py>(&self, python: Python<'py>, actions: &[u8]) -> PyResult<Bound<'py, PyByteArray>> {
        let (envs, actions) = (self.robot_of_env.len(), bytemuck::pod_collect_to_vec(actions));
        PyByteArray::new_with(python, 4 * envs * (self.layout.width() + 2), |bytes| {
            let (observations, outcomes) =
                bytemuck::cast_slice_mut::<_, f32>(bytes).split_at_mut(envs * self.layout.width());
            self.with_engine(python, |environments, seconds| {
                let started = Instant::now();
                let result = environments.step_host(&actions, observations, bytemuck::cast_slice_mut(outcomes));
                *seconds += started.elapsed().as_secs_f64();
                result
            })
        })
    }

    /// The time that all steps have spent in the engine's own call.
    fn engine_seconds(&self, python: Python<'_>) -> PyResult<f64> {
        self.with_engine(python, |_, seconds| Ok(*seconds))
    }

    fn set_level(&self, python: Python<'_>, level: f32) -> PyResult<()> {
        self.with_engine(python, |environments, _| environments.set_levels(&vec![level; self.robots.len()]))
    }

    fn set_commands(&self, python: Python<'_>, commands: Option<Vec<[f32; 3]>>) -> PyResult<()> {
        self.with_engine(python, |environments, _| environments.set_commands(commands.as_deref()))
    }

    /// Gives each environment a design, by the values of its variables. Reset afterwards.
    fn set_designs(&self, python: Python<'_>, designs: Vec<BTreeMap<String, f64>>) -> PyResult<()> {
        let robots = python.detach(|| self.designed(&designs))?;
        self.with_engine(python, |environments, _| {
            environments.set_designs(&robots.iter().enumerate().collect::<Vec<_>>())?;
            environments.queue_slots(&(0..robots.len() as u32).collect::<Vec<_>>())
        })
    }
}
