//! The sizes of a run, and the memory that it takes, before it starts.

use std::fmt;

use bodyshop_engine::gpu::Tier;
use bodyshop_engine::{KernelForm, ObservationLayout};
use bodyshop_robots::Robot;

use super::{Job, Settings};
use crate::backend::Footprint;
use crate::controller::RecordColumns;
use crate::network::{CriticNet, NetworkShape, PolicyNet};
use crate::{Backend, Compute, LearnError};

/// Copies of the parameters: the weights as a vector and as matrices, the rates, a gradient, and Adam's three vectors
/// before and after a step.
const PARAMETER_COPIES: usize = 9;
/// What burn's allocator holds for each byte in use, as measured.
const ALLOCATED_SHARE: f64 = 1.25;
/// What a device holds before any job: the first blocks of each allocator, and the parts of the weights' gradients.
const FIXED_BYTES: usize = 96 << 20;

/// The memory that default settings leave to the networks. With the engine's, that fits a card of 8 GB.
fn memory_budget(tier: Tier) -> usize {
    if tier == Tier::Discrete { 5 << 30 } else { 2 << 30 }
}

/// What the networks hold on one rank.
#[derive(Debug, Clone, Copy)]
struct Holdings {
    designs: Footprint,
    rollout: Footprint,
    /// The larger of the policy's tables during a rollout and a shard's activations during an update.
    passes: Footprint,
}

impl Holdings {
    fn of(compute: &Compute, robots: &[Robot], settings: &Settings) -> Self {
        let (envs_each, shape, ppo) = (settings.envs_each(robots.len()), settings.network.shape(), &settings.ppo);
        let (envs, states) = (robots.len() * envs_each, ppo.rollout_steps + 1);
        let [joints, feet] = [|robot: &Robot| robot.joints.len(), |robot: &Robot| robot.feet.len()].map(|count| {
            let counts = robots.iter().map(count);
            (counts.clone().sum::<usize>(), counts.fold(1, usize::max))
        });
        let layout =
            ObservationLayout { max_joints: joints.1, max_feet: feet.1, uneven: !settings.task.terrain.is_flat() };
        let design = NetworkShape::design_footprint(joints.0.div_ceil(robots.len()), feet.0.div_ceil(robots.len()));
        let records = envs * states * RecordColumns::of(layout).slot.end;
        let sample = shape.sample_footprint(layout, states);
        let shard_envs =
            compute.shards(envs / ppo.minibatches, ppo.rollout_steps, sample).iter().map(|shard| shard.len()).max();
        let side_by_side = if compute.backend() == Backend::Cpu { rayon::current_num_threads() } else { 1 };
        let activations = sample.times(shard_envs.unwrap_or(1) * states * side_by_side);
        Self {
            // Two slots for each environment, a copy in its minibatch, and fresh designs beside the slots for a moment.
            designs: design.times(3 * envs),
            // The steps, and then the minibatches, exist together with the whole for a moment.
            rollout: Footprint { total: 2 * records, widest: records },
            passes: activations.or(shape.prepared_footprint().times(2 * envs_each * joints.0)),
        }
    }

    fn all(&self) -> Footprint {
        self.designs + self.rollout + self.passes
    }

    /// Whether a GPU can bind its largest tensor.
    fn can_be_bound(&self, compute: &Compute) -> bool {
        compute.backend() == Backend::Cpu
            || self.all().widest * size_of::<f32>() <= compute.gpu().largest_buffer_bytes()
    }
}

fn allocated_bytes(floats: usize) -> usize {
    (ALLOCATED_SHARE * (floats * size_of::<f32>()) as f64) as usize
}

impl Settings {
    /// These settings with their environments halved until they fit the memory that defaults may count on.
    pub fn fitted(self, compute: &Compute, robots: &[Robot]) -> Self {
        let fits = |held: Holdings| {
            held.can_be_bound(compute) && allocated_bytes(held.all().total) <= memory_budget(compute.tier())
        };
        self.halved_until(compute, robots, fits)
    }

    fn halved_until(mut self, compute: &Compute, robots: &[Robot], fits: impl Fn(Holdings) -> bool) -> Self {
        while self.envs > robots.len() && !fits(Holdings::of(compute, robots, &self)) {
            self.envs /= 2;
        }
        self
    }
}

/// What one rank of a run will hold. It prints as TOML comments.
#[derive(Debug, Clone, Copy)]
pub struct RunSizes {
    robots: usize,
    envs_each: usize,
    rollout_samples: usize,
    minibatch_samples: usize,
    iterations: u64,
    parameters: [usize; 2],
    engine_bytes: usize,
    held: Holdings,
}

impl Job<'_> {
    /// Refuses a run whose tensors this device or this host cannot hold.
    pub(super) fn check_size(&self) -> Result<(), LearnError> {
        let Self { compute, robots, settings, .. } = *self;
        let held = Holdings::of(compute, robots, settings);
        if !held.can_be_bound(compute) {
            let fitting = settings.clone().halved_until(compute, robots, |held| held.can_be_bound(compute)).envs;
            return Err(LearnError::BadInput(format!(
                "{} environments need a tensor of {} MiB, and this adapter's largest buffer is {} MiB; {fitting} fit",
                settings.envs,
                (held.all().widest * size_of::<f32>()) >> 20,
                compute.gpu().largest_buffer_bytes() >> 20
            )));
        }
        let bytes = held.all().total * size_of::<f32>();
        let [on_device, on_host] = if compute.backend() == Backend::Cpu { [0, bytes] } else { [bytes, 0] };
        Ok(compute.gpu().check_room(on_device, on_host)?)
    }

    /// Sizes the run, and checks that it fits the device.
    pub fn plan(&self) -> Result<RunSizes, LearnError> {
        // Every form takes the same memory, and this one compiles once for all robots.
        let (settings, environments) = (self.settings, self.environments(KernelForm::Table)?);
        let (envs_each, shape) = (settings.envs_each(self.robots.len()), settings.network.shape());
        let rollout_samples = settings.iteration_steps(self.robots.len());
        Ok(RunSizes {
            robots: self.robots.len(),
            envs_each,
            rollout_samples,
            minibatch_samples: rollout_samples / settings.ppo.minibatches,
            iterations: settings.steps.div_ceil((rollout_samples * self.collective.size()) as u64),
            parameters: [PolicyNet::new(&shape).layout.count(), CriticNet::new(&shape).layout.count()],
            // A checkpoint reads it all back through a second copy.
            engine_bytes: 2 * environments.device_bytes() as usize,
            held: Holdings::of(self.compute, self.robots, settings),
        })
    }
}

impl fmt::Display for RunSizes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { robots, envs_each, rollout_samples, minibatch_samples, iterations, parameters, held, .. } = self;
        let [policy, critic] = parameters;
        let floats = [held.designs.total, held.rollout.total, held.passes.total, PARAMETER_COPIES * (policy + critic)];
        let [designs, rollout, passes, networks] = floats.map(allocated_bytes);
        let parts = [self.engine_bytes, designs, rollout, passes, networks + FIXED_BYTES].map(|bytes| bytes >> 20);
        let (total, [engine, designs, rollout, passes, rest]) = (parts.iter().sum::<usize>(), parts);
        writeln!(out, "# robots: {robots}, with {envs_each} environments each on every rank")?;
        writeln!(
            out,
            "# iterations: {iterations}, of {rollout_samples} samples a rank, in minibatches of {minibatch_samples}"
        )?;
        writeln!(out, "# parameters: {policy} in the policy, {critic} in the critic")?;
        writeln!(
            out,
            "# memory on each rank: {total} MiB (engine {engine}, designs {designs}, rollout {rollout}, \
             activations {passes}, parameters and the rest {rest})"
        )
    }
}
