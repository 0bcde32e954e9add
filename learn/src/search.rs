//! What a design search needs besides an [`Agent`](crate::Agent): a size for its passes, and a critic fitted to it.

use bodyshop_design::Constraints;
use bodyshop_engine::TaskSettings;
use bodyshop_robots::Robot;

use crate::train::{DesignMix, Job, RandomDesigns, Settings, Trainer};
use crate::{Alone, Backend, Compute, LearnError, Model};

impl Compute {
    /// The networks' device, with passes that fit a CPU's cache or fill a GPU.
    pub fn search_backend(&self) -> bodyshop_design::Backend {
        let parallel = self.backend() == Backend::Cpu;
        let states_per_pass = if parallel { 512 } else { 65_536 };
        bodyshop_design::Backend { device: self.device().clone(), states_per_pass, parallel }
    }
}

impl Model {
    /// The settings that fit the critic alone, but for their steps and seed.
    pub(crate) fn refit_settings(
        &self,
        compute: &Compute,
        robots: usize,
        constraints: &Constraints,
        task: &TaskSettings,
    ) -> Settings {
        let mut settings = Settings {
            network: self.card.shape.preset,
            task: TaskSettings { single_episode: false, ..task.clone() },
            // The task's payload is the only one.
            designs: DesignMix::within(Constraints { payload_kg: 0.0, ..constraints.clone() }),
            ..Settings::suited_to(compute.backend(), robots)
        };
        settings.ppo.policy_epochs = 0;
        settings.curriculum.start = 1.0;
        settings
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
        let settings = Settings { steps, seed, ..self.refit_settings(compute, robots.len(), constraints, task) };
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
