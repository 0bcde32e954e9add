//! What a design search needs besides an [`Agent`]: a size for its passes, and a critic fitted to it.

use bodyshop_design::{Constraints, SearchBackend};
use bodyshop_engine::TaskSettings;
use bodyshop_engine::gpu::Tier;
use bodyshop_robots::Robot;
use burn::tensor::Device;

use crate::train::{DesignMix, Job, RandomDesigns, Settings, Trainer};
use crate::{Agent, Alone, Compute, LearnError, Model};

/// A search runs on a card from this many designs times parameters of the critic. Below it the host is done before a
/// card has compiled Φ's hundreds of kernels.
const LEAST_WORK_FOR_A_CARD: usize = 1 << 28;

impl Compute {
    /// The CPU, with passes that fit its cache. [`Agent::search_backend`] knows when a search repays a GPU.
    pub fn search_backend(&self) -> SearchBackend {
        SearchBackend { device: Device::flex(), states_per_pass: 512, parallel: true }
    }
}

impl Agent {
    /// Where to search this many designs at once, with passes that fit a CPU's cache or fill a card.
    pub fn search_backend(&self, designs: usize) -> SearchBackend {
        if self.compute.tier() != Tier::Discrete || designs * self.critic.layout.count() < LEAST_WORK_FOR_A_CARD {
            return self.compute.search_backend();
        }
        SearchBackend { device: self.compute.device().clone(), states_per_pass: 16_384, parallel: false }
    }
}

impl Model {
    /// The settings that fit the critic alone, but for their steps and seed.
    pub(crate) fn refit_settings(
        &self,
        compute: &Compute,
        robots: &[Robot],
        constraints: &Constraints,
        task: &TaskSettings,
    ) -> Settings {
        let mut settings = Settings {
            network: self.card.shape.preset,
            task: TaskSettings { single_episode: false, ..task.clone() },
            // The task's payload is the only one.
            designs: DesignMix::within(Constraints { payload_kg: 0.0, ..constraints.clone() }),
            ..Settings::suited_to(compute.tier(), robots.len())
        };
        settings.ppo.policy_epochs = 0;
        settings.curriculum.start = 1.0;
        settings.fitted(compute, robots)
    }

    /// This model with its policy frozen and its critic trained on random designs of some robots, at the full level.
    pub fn refitted(
        &self,
        compute: &Compute,
        robots: &[Robot],
        constraints: &Constraints,
        task: &TaskSettings,
        steps: u64,
        seed: u64,
    ) -> Result<Self, LearnError> {
        let settings = Settings { steps, seed, ..self.refit_settings(compute, robots, constraints, task) };
        let mut designs = RandomDesigns::new(robots, &settings.designs)?;
        let mut trainer = Trainer::new(
            Job { compute, collective: &Alone, robots, settings: &settings, from: Some(self) },
            &mut designs,
        )?;
        while trainer.progress().steps < steps {
            trainer.iterate(&mut designs)?;
        }
        trainer.model()
    }
}
