//! The sizes of a run, before it starts.

use std::fmt;

use bodyshop_engine::KernelForm;

use super::Job;
use crate::LearnError;
use crate::network::{CriticNet, PolicyNet};

/// Copies of the parameters: the weights, Adam's two moments and a gradient.
const PARAMETER_COPIES: usize = 4;

/// What one rank of a run will hold. It prints as TOML comments.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    robots: usize,
    envs_each: usize,
    rollout_samples: usize,
    minibatch_samples: usize,
    iterations: u64,
    parameters: [usize; 2],
    engine_bytes: usize,
    rollout_bytes: usize,
}

impl Job<'_> {
    /// Sizes the run, and checks that its environments fit the device.
    pub fn plan(&self) -> Result<Plan, LearnError> {
        // Every form takes the same memory, and this one compiles once for all robots.
        let (settings, environments) = (self.settings, self.environments(KernelForm::Table)?);
        let (envs_each, shape, layout) =
            (settings.envs_each(self.robots.len()), settings.network.shape(), environments.layout());
        let rollout_samples = self.robots.len() * envs_each * settings.ppo.rollout_steps;
        Ok(Plan {
            robots: self.robots.len(),
            envs_each,
            rollout_samples,
            minibatch_samples: rollout_samples / settings.ppo.minibatches,
            iterations: settings.steps.div_ceil((rollout_samples * self.collective.size()) as u64),
            parameters: [PolicyNet::new(&shape).layout.count(), CriticNet::new(&shape).layout.count()],
            engine_bytes: environments.device_bytes() as usize,
            // The steps and their concatenation exist together for a moment.
            rollout_bytes: 2 * rollout_samples * (layout.width() + layout.max_joints) * size_of::<f32>(),
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            robots,
            envs_each,
            rollout_samples,
            minibatch_samples,
            iterations,
            parameters: [policy, critic],
            ..
        } = self;
        let network_bytes = PARAMETER_COPIES * (policy + critic) * size_of::<f32>();
        let [engine, rollout, networks] =
            [self.engine_bytes, self.rollout_bytes, network_bytes].map(|bytes| bytes.div_ceil(1 << 20));
        writeln!(out, "# robots: {robots}, with {envs_each} environments each on every rank")?;
        writeln!(
            out,
            "# iterations: {iterations}, of {rollout_samples} samples a rank, in minibatches of {minibatch_samples}"
        )?;
        writeln!(out, "# parameters: {policy} in the policy, {critic} in the critic")?;
        writeln!(
            out,
            "# memory on each rank, before activations: engine {engine} MiB, rollout {rollout} MiB, networks {networks} MiB"
        )
    }
}
