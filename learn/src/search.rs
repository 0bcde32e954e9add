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
        let mut settings = Settings {
            steps,
            seed,
            task: TaskSettings { single_episode: false, ..task.clone() },
            network: self.card.shape.preset,
            ..Settings::suited_to(compute.backend(), robots.len())
        };
        settings.ppo.policy_epochs = 0;
        settings.curriculum.start = 1.0;
        settings.designs = DesignMix {
            paper_share: 0.0,
            constraints: constraints.clone(),
            uniform_share: 0.5,
            clock_factor: 1.0,
            ..settings.designs
        };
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
