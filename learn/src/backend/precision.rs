//! How exactly dense products are computed.

use bodyshop_engine::Gpu;
use wgpu::{CooperativeScalarType, Features};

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
}
