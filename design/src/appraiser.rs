//! What the critic expects of any variant of one robot, quickly enough to follow a slider.

use bodyshop_robots::Robot;

use crate::{BoxError, Critic, SearchBackend, describe};

const STATES: usize = 256;

/// A critic, with states of one robot.
pub struct Appraiser<'a, C: Critic> {
    critic: &'a C,
    bank: C::Bank,
    backend: SearchBackend,
}

/// The change that the critic expects, in percent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Appraisal {
    /// Of the return.
    pub return_percent: f64,
    /// Of electrical energy, if the critic has learnt it.
    pub energy_percent: Option<f64>,
}

impl<'a, C: Critic> Appraiser<'a, C> {
    /// Collects states of a robot that walks.
    pub fn new(critic: &'a C, backend: SearchBackend, robot: &Robot) -> Result<Self, BoxError> {
        Ok(Self { critic, bank: critic.bank(&[robot], STATES, 0)?, backend })
    }

    /// From one variant to another. Both come unloaded.
    pub fn compare(&self, variants: [&Robot; 2]) -> Result<Appraisal, BoxError> {
        let loaded = variants.map(|robot| robot.carrying(self.critic.payload_kg()));
        let descriptions = describe(&loaded.each_ref(), &self.backend.device);
        let (values, energies) = self.critic.values_and_energies(&self.bank, &[0, 0], 0..STATES, &descriptions);
        let percent = |all: burn::tensor::Tensor<2>| {
            let means = all.mean_dim(1).try_into_vec_as::<f32>()?;
            Ok::<_, BoxError>(f64::from(100.0 * (means[1] - means[0]) / means[0].abs().max(1e-3)))
        };
        Ok(Appraisal { return_percent: percent(values)?, energy_percent: energies.map(percent).transpose()? })
    }
}
