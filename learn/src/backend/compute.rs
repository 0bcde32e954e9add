//! Joins the engine's device to burn's.
//!
//! On a GPU, burn allocates and the engine's kernels borrow its buffers, so a rollout never leaves the device.
//! On a software adapter the networks run on burn's CPU backend, which is several times faster there.

use std::ops::Range;

use bodyshop_engine::{Environments, Gpu, Outcome};
use burn::tensor::Device;
use burn_wgpu::{AutoCompiler, WgpuSetup};
use cubecl::wgpu::WgpuServer;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gpu::{blank, packed};
use super::{Matrix, Precision, download, upload};
use crate::LearnError;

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
            Backend::Wgpu => {
                let Gpu { instance, adapter, device, queue, info, .. } = gpu.clone();
                let setup = WgpuSetup { instance, adapter, device, queue, backend: info.backend };
                Device::wgpu_options().setup(setup).init().map_err(LearnError::device)?
            }
        };
        // A software adapter only imitates tensor cores, and slowly.
        let offered = if gpu.is_software() { Precision::Exact } else { Precision::fastest(&gpu) };
        let precision =
            if offered != Precision::Exact && offered.works_on(&device) { offered } else { Precision::Exact };
        Ok(Self { gpu, device, backend, precision })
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

    /// The arithmetic of training and of rollouts.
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
        // The tensors outlive the submission, or burn could hand their ranges to another operation.
        let tensors = [&actions, &outputs[0], &outputs[1]].map(packed);
        let borrow = |tensor: &burn_wgpu::CubeTensor| {
            tensor.client.get_resource::<WgpuServer<AutoCompiler>>(tensor.handle.clone()).map_err(LearnError::device)
        };
        let guards = [borrow(&tensors[0])?, borrow(&tensors[1])?, borrow(&tensors[2])?];
        self.device.flush().map_err(LearnError::device)?;
        let [actions, observations, outcomes] = guards.each_ref().map(|guard| {
            let range = guard.resource();
            wgpu::BufferBinding { buffer: &range.buffer, offset: range.offset, size: wgpu::BufferSize::new(range.size) }
        });
        environments.step(actions, observations, outcomes)?;
        Ok(outputs)
    }

    /// Cuts `items` pieces of `rows_each` samples into shards: cache-sized on the CPU, large on a GPU.
    ///
    /// The cut does not depend on the number of cores, so neither do the results.
    pub(crate) fn shards(&self, items: usize, rows_each: usize) -> Vec<Range<usize>> {
        let rows = match self.backend {
            Backend::Cpu => 512,
            Backend::Wgpu => 65_536,
        };
        let count = (items * rows_each).div_ceil(rows).min(items);
        (0..count).map(|shard| shard * items / count..(shard + 1) * items / count).collect()
    }

    /// The shards of a single step, in which each environment is one sample.
    pub(crate) fn row_shards(&self, envs: usize) -> Vec<Range<usize>> {
        // Inference keeps no gradients to merge, so smaller shards cost little and fill more cores.
        self.shards(envs, if self.backend == Backend::Cpu { 4 } else { 1 })
    }

    /// Works through the shards, on all cores for the CPU backend and from this thread for a GPU.
    pub(crate) fn map<S: Sync, T: Send>(&self, shards: &[S], work: impl Fn(&S) -> T + Sync + Send) -> Vec<T> {
        match self.backend {
            Backend::Cpu => shards.par_iter().map(work).collect(),
            Backend::Wgpu => shards.iter().map(work).collect(),
        }
    }
}

impl std::fmt::Display for Compute {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let networks = match (self.backend, self.precision) {
            (Backend::Cpu, _) => "burn's CPU backend",
            (Backend::Wgpu, Precision::Exact) => "burn-wgpu, sharing its buffers",
            (Backend::Wgpu, _) => "burn-wgpu with tensor cores, sharing its buffers",
        };
        write!(formatter, "physics on {}; networks on {networks}", bodyshop_engine::gpu::describe(&self.gpu.info))
    }
}
