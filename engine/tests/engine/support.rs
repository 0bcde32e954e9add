//! Robots, a device and rollouts for the tests.

use std::sync::LazyLock;

use bodyshop_engine::{Environments, Gpu, Group, KernelForm, Outcome, Physics, State, TaskSettings};
use bodyshop_robots::{Robot, families, import_urdf};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// Has only WebGPU's default limits, so every test also shows that they are enough.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_with_default_limits(None).unwrap());

pub const FORMS: [KernelForm; 2] = [KernelForm::Table, KernelForm::Unrolled];

/// A named change to a value.
pub type Change<T> = (&'static str, fn(&mut T));

pub fn built_in(name: &str) -> Robot {
    import_urdf(name, &families::preset(name).unwrap()).unwrap().robot
}

pub fn group(robot: &Robot, envs: usize) -> Group<'_> {
    Group { robot, envs, slots: 1 }
}

/// Uniform within `±size`.
pub fn random_values(seed: u64, count: usize, size: f32) -> Vec<f32> {
    let mut rng = Pcg64::seed_from_u64(seed);
    (0..count).map(|_| rng.random_range(-size..=size)).collect()
}

/// Every number of a state, for comparisons.
pub fn flatten(state: &State) -> Vec<f64> {
    let base = [state.position_w_m, state.velocity_w_mps, state.spin_b_radps].map(|vector| vector.to_array());
    [base.as_flattened(), &state.world_from_base.to_array(), &state.angles_rad, &state.velocities_radps].concat()
}

pub fn largest_difference(a: &State, b: &State) -> f64 {
    flatten(a).iter().zip(flatten(b)).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

/// Steps under random targets that are the same for every environment and do not depend on the batch.
pub fn flail(physics: &mut Physics, stances: &[&Robot], control_steps: u64, size_rad: f32) -> Vec<State> {
    for step in 0..control_steps {
        let targets = |robot: &&Robot| -> Vec<f64> {
            let offsets = random_values(step, robot.joints.len(), size_rad);
            robot.nominal_rad().iter().zip(offsets).map(|(nominal, offset)| nominal + f64::from(offset)).collect()
        };
        let targets: Vec<_> = stances.iter().map(targets).collect();
        physics.set_targets(&physics.target_rows(targets.iter().map(Vec::as_slice))).unwrap();
        physics.step(4).unwrap();
    }
    physics.states().unwrap()
}

/// Environments with the results of their last step.
pub struct Run {
    pub environments: Environments,
    pub observations: Vec<f32>,
    pub outcomes: Vec<Outcome>,
}

impl Run {
    pub fn new(groups: &[Group], settings: &TaskSettings, form: KernelForm) -> Self {
        Self::on(&GPU, groups, settings, form)
    }

    pub fn on(gpu: &Gpu, groups: &[Group], settings: &TaskSettings, form: KernelForm) -> Self {
        let environments = Environments::new(gpu, groups, settings, form).unwrap();
        let observations = vec![f32::NAN; environments.envs() * environments.layout().width()];
        Self { outcomes: vec![Outcome::default(); environments.envs()], observations, environments }
    }

    pub fn step(&mut self, actions: &[f32]) {
        self.environments.step_host(actions, &mut self.observations, &mut self.outcomes).unwrap();
    }

    /// Random actions that are the same for every environment and do not depend on the batch.
    pub fn actions(&self, seed: u64, size: f32) -> Vec<f32> {
        random_values(seed, self.environments.layout().max_joints, size).repeat(self.environments.envs())
    }

    pub fn wander(&mut self, steps: std::ops::Range<u64>, size: f32) {
        steps.for_each(|step| self.step(&self.actions(step, size)));
    }

    pub fn row(&self, env: usize) -> &[f32] {
        let width = self.environments.layout().width();
        &self.observations[env * width..][..width]
    }

    pub fn foot(&self, env: usize, foot: usize) -> [f32; 3] {
        *self.row(env)[self.environments.layout().feet_offset() + 3 * foot..].first_chunk().unwrap()
    }

    pub fn joint(&self, env: usize, joint: usize) -> [f32; 6] {
        *self.row(env)[self.environments.layout().joints_offset() + 6 * joint..].first_chunk().unwrap()
    }
}

#[track_caller]
pub fn assert_close(what: &str, found: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found - expected).abs() <= tolerance * expected.abs().max(1.0), "{what} is {found}, not {expected}");
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, bodyshop_engine::EngineError>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains(words), "{error}");
}
