//! How exactly dense products are computed.

use bodyshop_engine::Gpu;
use burn::tensor::Device;
use wgpu::{CooperativeScalarType, Features};

use super::{download, kernels, upload};

/// The sides of the trial's matrices: large enough for tensor cores, and no whole number of tiles.
const TRIAL_SIDES: [usize; 3] = [150, 140, 130];

/// The arithmetic of a dense product. Weights, sums and results are always f32.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Precision {
    /// f32 throughout.
    #[default]
    Exact,
    /// Large products round their operands to f16, so gradients must not be tiny: differentiate sums, not means.
    TensorCores {
        /// The side of the square that one instruction multiplies.
        side: u32,
        /// The threads that share such a square.
        lanes: u32,
    },
}

impl Precision {
    /// Tensor cores, if the device has them and runs every kernel with one size of subgroup.
    pub fn fastest(gpu: &Gpu) -> Self {
        let needed = Features::EXPERIMENTAL_COOPERATIVE_MATRIX | Features::SHADER_F16 | Features::SUBGROUP;
        let lanes = gpu.info.subgroup_max_size;
        let usable = gpu.device.features().contains(needed)
            && gpu.info.backend == wgpu::Backend::Vulkan
            && gpu.info.subgroup_min_size == lanes
            // Lavapipe offers them at every vector width, and crashes at any but its default.
            && lanes == if gpu.is_software() { 8 } else { 32 };
        let offers = gpu.adapter.cooperative_matrix_properties().into_iter().filter(|offer| {
            (offer.ab_type, offer.cr_type) == (CooperativeScalarType::F16, CooperativeScalarType::F32)
                && [offer.n_size, offer.k_size] == [offer.m_size; 2]
        });
        let side = offers.map(|offer| offer.m_size).max().filter(|_| usable);
        side.map_or(Self::Exact, |side| Self::TensorCores { side, lanes })
    }

    /// Whether a product and both of its gradients come out right on a device.
    ///
    /// Cooperative matrices are experimental in wgpu, so a driver must show this before it is trusted with training.
    /// The operands are small whole numbers, which no precision rounds.
    pub fn works_on(self, device: &Device) -> bool {
        let [rows, inputs, outputs] = TRIAL_SIDES;
        let results = |device: &Device| {
            let [input, kernel, gradient] = [[rows, inputs], [inputs, outputs], [rows, outputs]].map(|shape| {
                upload((0..shape[0] * shape[1]).map(|at| (at * at % 19) as f32 - 9.0).collect(), shape, device)
            });
            let kernels = kernels(&input);
            [
                kernels.project(&input, &kernel, 1, self),
                kernels.project_input_gradient(&gradient, &kernel, 1, self),
                kernels.project_kernel_gradient(&input, &gradient, 1, self),
            ]
            .map(|result| download(result).ok())
        };
        results(device) == results(&Device::flex())
    }
}
