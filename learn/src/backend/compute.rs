//! Joins the engine's device to burn's.
//!
//! On a GPU, burn allocates and the engine's kernels borrow its buffers, so a rollout never leaves the device.
//! On a software adapter the networks run on burn's CPU backend, which is several times faster there.

use std::ops::Range;

use bodyshop_engine::gpu::Tier;
use bodyshop_engine::{EngineError, Environments, Gpu, Outcome};
use burn::tensor::Device;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gpu::{blank, link, packed};
use super::{Footprint, Matrix, Precision, download, upload};
use crate::LearnError;

const CPU_SHARD_ROWS: usize = 512;
/// The activations of one shard. On an integrated GPU this also keeps a submission far below the two seconds after which
/// Windows resets it.
const CARD_SHARD_BYTES: usize = 3 << 29;
const INTEGRATED_SHARD_BYTES: usize = 1 << 27;
/// For a policy whose step is not one kernel, as the paper's is not.
const CARD_STEP_ROWS: usize = 4096;

/// Where the networks run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    /// burn's CPU backend; observations and actions are copied each step.
    Cpu,
    /// burn-wgpu on the engine's own device and buffers.
    Wgpu,
}

/// An adapter for the physics, and a burn device for the networks.
#[derive(Clone)]
pub struct Compute {
    gpu: Gpu,
    device: Device,
    backend: Backend,
    precision: Precision,
}

impl Compute {
    /// Runs the networks wherever suits this adapter.
    pub fn open(gpu: Gpu) -> Result<Self, LearnError> {
        let backend = if gpu.is_software() { Backend::Cpu } else { Backend::Wgpu };
        Self::with_backend(gpu, backend)
    }

    /// Runs the networks on a given backend.
    pub fn with_backend(gpu: Gpu, backend: Backend) -> Result<Self, LearnError> {
        let device = match backend {
            Backend::Cpu => Device::flex(),
            Backend::Wgpu => link::share(&gpu)?,
        };
        Ok(Self { gpu, device, backend, precision: Precision::Exact })
    }

    /// Opens the adapter anew, with large products of training on its tensor cores. Fails unless they pass a trial.
    ///
    /// This is never the default: wgpu calls them experimental, and does not order the workgroup memory that feeds them.
    pub fn with_tensor_cores(gpu: &Gpu) -> Result<Self, LearnError> {
        let precision = Precision::tensor_cores(gpu).ok_or_else(|| {
            let needed = "16-bit cooperative matrices with subgroups of 32, as NVIDIA's Vulkan driver has";
            LearnError::BadInput(format!("{} has no usable tensor cores; they need {needed}", gpu.info.name))
        })?;
        let compute = Self::with_backend(gpu.sibling(Precision::FEATURES, gpu.device.limits())?, Backend::Wgpu)?;
        precision.try_on(&compute)?;
        Ok(Self { precision, ..compute })
    }

    /// What to go on with after a failed call: the same devices, or fresh ones if memory ran out. In that case all that
    /// was made on these is gone, agents and trainers included. Any other fault of the device is returned, and is final.
    pub fn recovered(&self) -> Result<Self, LearnError> {
        match self.gpu.wait() {
            Ok(()) => Ok(self.clone()),
            Err(EngineError::OutOfMemory) => {
                Ok(Self { precision: self.precision, ..Self::with_backend(self.gpu.replaced()?, self.backend)? })
            }
            Err(fault) => Err(fault.into()),
        }
    }

    /// The kind of processor that the networks run on.
    pub fn tier(&self) -> Tier {
        if self.backend == Backend::Cpu { Tier::Cpu } else { self.gpu.tier() }
    }

    /// The adapter that the physics runs on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The device that tensors are made on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Where the networks run.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The same in words.
    pub fn networks_place(&self) -> &'static str {
        match (self.backend, self.precision) {
            (Backend::Cpu, _) => "burn's CPU backend",
            (Backend::Wgpu, Precision::Exact) => "burn-wgpu",
            (Backend::Wgpu, _) => "burn-wgpu with tensor cores",
        }
    }

    /// The arithmetic of training.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Steps every environment: `[envs, joints]` actions give `[envs, width]` observations and `[envs, 2]` outcomes.
    pub(crate) fn step(&self, environments: &mut Environments, actions: Matrix) -> Result<[Matrix; 2], LearnError> {
        let envs = actions.dims()[0];
        let shapes = [[envs, environments.layout().width()], [envs, 2]];
        if self.backend == Backend::Cpu {
            let (mut observations, mut outcomes) = (vec![0.0; envs * shapes[0][1]], vec![Outcome::default(); envs]);
            environments.step_host(&download(actions)?, &mut observations, &mut outcomes)?;
            let outcomes = bytemuck::cast_slice(&outcomes).to_vec();
            return Ok([upload(observations, shapes[0], &self.device), upload(outcomes, shapes[1], &self.device)]);
        }
        // Fresh outputs each step: autodiff keeps aliases, so a tensor must never be rewritten.
        let outputs = shapes.map(|shape| blank(&actions, shape));
        let tensors = [&actions, &outputs[0], &outputs[1]].map(packed);
        let handles = tensors.each_ref().map(|tensor| &tensor.handle);
        link::lend(&tensors[0], handles, |_, [actions, observations, outcomes]| {
            environments.step(actions, observations, outcomes)
        })?;
        Ok(outputs)
    }

    /// Cuts the environments of a minibatch into shards: cache-sized on the CPU, and on a GPU as large as its memory
    /// allows. Each has a sample for every step, and one after the last.
    ///
    /// The cut does not depend on the number of cores, so neither do the results.
    pub(crate) fn shards(&self, envs: usize, steps: usize, sample: Footprint) -> Vec<Range<usize>> {
        if self.backend == Backend::Cpu {
            return even_ranges(envs, (envs * steps).div_ceil(CPU_SHARD_ROWS));
        }
        let most_bytes = if self.tier() == Tier::Discrete { CARD_SHARD_BYTES } else { INTEGRATED_SHARD_BYTES };
        let env = sample.times(size_of::<f32>() * (steps + 1));
        let most_envs = (most_bytes / env.total).min(self.gpu.largest_buffer_bytes() / env.widest);
        even_ranges(envs, envs.div_ceil(most_envs.max(1)))
    }

    /// The shards of a single step, in which each environment is one sample.
    pub(crate) fn row_shards(&self, envs: usize) -> Vec<Range<usize>> {
        // Inference keeps no gradients to merge, so smaller shards cost little and fill more cores.
        let rows = if self.tier() == Tier::Discrete { CARD_STEP_ROWS } else { CPU_SHARD_ROWS / 4 };
        even_ranges(envs, envs.div_ceil(rows))
    }

    /// Works through the shards, on all cores for the CPU backend and from this thread for a GPU.
    pub(crate) fn map<S: Sync, T: Send>(&self, shards: &[S], work: impl Fn(&S) -> T + Sync + Send) -> Vec<T> {
        match self.backend {
            Backend::Cpu => shards.par_iter().map(work).collect(),
            Backend::Wgpu => shards.iter().map(work).collect(),
        }
    }
}

fn even_ranges(items: usize, count: usize) -> Vec<Range<usize>> {
    let count = count.min(items);
    (0..count).map(|range| range * items / count..(range + 1) * items / count).collect()
}

impl std::fmt::Display for Compute {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let physics = bodyshop_engine::gpu::describe(&self.gpu.info);
        write!(formatter, "physics on {physics}; networks on {}", self.networks_place())
    }
}
