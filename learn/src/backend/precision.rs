//! How exactly dense products are computed.

use bodyshop_engine::{EngineError, Gpu};
use burn::tensor::Device;
use wgpu::{CooperativeScalarType, Features};

use super::blocks::sum_parts;
use super::{Compute, Layer, download, kernels, upload};
use crate::LearnError;

/// The trial's inputs and outputs: those of a wide network, and no whole number of tiles.
const TRIAL_SIDES: [usize; 2] = [554, 500];
/// Enough workgroups to fill a card, since a race shows only under load.
const TRIAL_ROWS: usize = 16_390;
const SOFTWARE_TRIAL_ROWS: usize = 150;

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
    /// What a device needs for tensor cores.
    pub(super) const FEATURES: Features =
        Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16).union(Features::SUBGROUP);

    /// Tensor cores, if the adapter has them and runs every kernel with one size of subgroup.
    pub fn tensor_cores(gpu: &Gpu) -> Option<Self> {
        let lanes = gpu.info.subgroup_max_size;
        let usable = gpu.adapter.features().contains(Self::FEATURES)
            && gpu.info.backend == wgpu::Backend::Vulkan
            && gpu.info.subgroup_min_size == lanes
            // Lavapipe offers them at every vector width, and crashes at any but its default.
            && lanes == if gpu.is_software() { 8 } else { 32 };
        let offers = gpu.adapter.cooperative_matrix_properties().into_iter().filter(|offer| {
            (offer.ab_type, offer.cr_type) == (CooperativeScalarType::F16, CooperativeScalarType::F32)
                && [offer.n_size, offer.k_size] == [offer.m_size; 2]
        });
        let side = offers.map(|offer| offer.m_size).max().filter(|_| usable);
        side.map(|side| Self::TensorCores { side, lanes })
    }

    /// Fails unless a product and both of its gradients come out as on the CPU. The operands are small whole numbers,
    /// which no precision rounds.
    pub fn try_on(self, compute: &Compute) -> Result<(), LearnError> {
        let [inputs, outputs] = TRIAL_SIDES;
        let rows = if compute.gpu().is_software() { SOFTWARE_TRIAL_ROWS } else { TRIAL_ROWS };
        let results = |device: &Device| {
            let [input, kernel, gradient] = [[rows, inputs], [inputs, outputs], [rows, outputs]].map(|shape| {
                upload((0..shape[0] * shape[1]).map(|at| (at % 1009 * at % 19) as f32 - 9.0).collect(), shape, device)
            });
            let (kernels, layer) =
                (kernels(&input), Layer { input, kernel, bias: None, elu: false, heads: 1, precision: self });
            let [of_input, of_kernel, _] = kernels.layer_gradients(&layer, None, gradient, [true; 2]);
            let products =
                [Some(kernels.layer(&layer)), of_input, of_kernel.map(|parts| sum_parts(parts, TRIAL_SIDES))];
            products.into_iter().flatten().map(download).collect::<Result<Vec<_>, _>>()
        };
        if results(compute.device())? == results(&Device::flex())? {
            return Ok(());
        }
        let (adapter, finding) = (compute.gpu().info.name.clone(), "its tensor cores failed their trial".into());
        Err(EngineError::WrongResults { adapter, finding }.into())
    }
}
