//! RL co-design baselines: each trains a policy and changes one robot's design as it goes.
//!
//! They are adaptations to this PPO and design space, not the authors' code; each module says what it keeps.

mod feacrl;
mod gaussian;
#[cfg(test)]
mod known_optimum;
mod schaff;
mod transform2act;

use std::fmt;

use bodyshop_design::{BoxError, Critic, DesignSpace, Objective};
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use self::feacrl::Feacrl;
use self::schaff::Schaff;
use self::transform2act::Transform2Act;
use crate::seeds::{self, Purpose};
use crate::train::{DesignSource, Job, RandomDesigns, Trainer};
use crate::{Agent, Model};

/// How often a design is revised in one run.
const REVISIONS: u64 = 24;
/// The share of a run that trains on the first designs, since an untrained policy says nothing about them.
const WARM_UP_SHARE: f64 = 0.2;
const BANK_STATES: usize = 256;

/// A way to learn a design together with its policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codesign {
    /// Schaff et al. (2019): shifts a distribution of designs towards high returns.
    Schaff,
    /// Luck et al. (2019): chooses the next design by a particle swarm on the current critic.
    Feacrl,
    /// Yuan et al. (2022): the design is the episode's first action.
    Transform2Act,
}

impl Codesign {
    /// Every baseline.
    pub const ALL: [Self; 3] = [Self::Schaff, Self::Feacrl, Self::Transform2Act];

    /// Trains on the job's one robot from a start design. Returns the final design and the policy trained for it.
    pub fn run(self, job: Job<'_>, space: &DesignSpace, start: &[f32]) -> Result<(Vec<f32>, Model), BoxError> {
        match self {
            Self::Schaff => train(job, space, Schaff::new(space, start)),
            Self::Feacrl => train(job, space, Feacrl::new(space, start)),
            Self::Transform2Act => train(job, space, Transform2Act::new(space, start)),
        }
    }
}

impl fmt::Display for Codesign {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Schaff => "schaff",
            Self::Feacrl => "feacrl",
            Self::Transform2Act => "transform2act",
        })
    }
}

/// The part of a baseline that handles designs.
trait Designer {
    /// The design of a new episode in a slot.
    fn draw(&mut self, slot: usize, rng: &mut Pcg64Mcg) -> Vec<f32>;

    /// Hears the return of that episode.
    fn scored(&mut self, _slot: usize, _total_reward: f32) {}

    /// Learns from what it has heard, or from the critic as it now stands.
    fn revise(&mut self, critic: &Objective<'_, impl Critic>, seed: u64) -> Result<(), BoxError>;

    /// Its answer.
    fn best(&self) -> Vec<f32>;
}

struct DesignerSource<'a, D> {
    space: &'a DesignSpace,
    designer: D,
}

impl<D: Designer> DesignSource for DesignerSource<'_, D> {
    fn draw(&mut self, _: usize, slot: usize, _: f32, rng: &mut Pcg64Mcg) -> (usize, Vec<f32>) {
        (0, self.designer.draw(slot, rng))
    }

    fn spaces(&self) -> &[DesignSpace] {
        std::slice::from_ref(self.space)
    }

    fn scored(&mut self, slot: usize, total_reward: f32) {
        self.designer.scored(slot, total_reward);
    }
}

fn train(job: Job<'_>, space: &DesignSpace, designer: impl Designer) -> Result<(Vec<f32>, Model), BoxError> {
    let mut trainer = Trainer::new(job, &mut RandomDesigns::new(job.robots, &job.settings.designs)?)?;
    let (mut source, backend) = (DesignerSource { space, designer }, job.compute.search_backend());
    let mut rng = seeds::generator(job.settings.seed, Purpose::Bank, 0);
    let mut next_revision = (WARM_UP_SHARE * job.settings.steps as f64) as u64;
    while trainer.progress().steps < job.settings.steps {
        if trainer.progress().steps >= next_revision {
            let agent = Agent::new(&trainer.model()?, job.compute);
            source
                .designer
                .revise(&Objective::new(&agent, &[space], BANK_STATES, rng.next_u64(), &backend)?, rng.next_u64())?;
            next_revision = trainer.progress().steps + job.settings.steps / REVISIONS;
        }
        trainer.iterate(&mut source)?;
    }
    Ok((source.designer.best(), trainer.model()?))
}
