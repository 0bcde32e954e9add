//! The list of methods, and their names.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ars::AugmentedRandomSearch;
use crate::bayesian::Bayesian;
use crate::cem::CrossEntropy;
use crate::cma_es::CmaEs;
use crate::differential_evolution::DifferentialEvolution;
use crate::particle_filter::ParticleFilter;
use crate::random::RandomSearch;
use crate::sampler::Sampler;
use crate::swarm::Swarm;
use crate::turbo::Turbo;
use crate::{Optimiser, into_box};

/// A way to search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Uniform samples, 64 at a time.
    Random,
    /// Bayesian optimisation with expected improvement: 10 points, then one at a time.
    Bo,
    /// Bayesian optimisation in a trust region, 64 at a time.
    Turbo,
    /// Covariance matrix adaptation, diagonal above 100 dimensions.
    CmaEs,
    /// A swarm of 32 particles.
    Pso,
    /// The cross-entropy method, 32 at a time.
    Cem,
    /// Differential evolution with 32 members.
    De,
    /// Augmented random search along 16 directions.
    Ars,
    /// A gradient-covariance particle filter, with two swarms of 32.
    GcPfo,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 9] =
        [Self::Random, Self::Bo, Self::Turbo, Self::CmaEs, Self::Pso, Self::Cem, Self::De, Self::Ars, Self::GcPfo];

    /// The name on the command line and in files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Bo => "bo",
            Self::Turbo => "turbo",
            Self::CmaEs => "cma-es",
            Self::Pso => "pso",
            Self::Cem => "cem",
            Self::De => "de",
            Self::Ars => "ars",
            Self::GcPfo => "gc-pfo",
        }
    }

    /// Whether each [`Trial`](crate::Trial) must carry a gradient.
    pub const fn needs_gradients(self) -> bool {
        matches!(self, Self::GcPfo)
    }

    /// Begins a search at `start`, which is moved into the box. The same seed and scores give the same points.
    pub fn optimiser(self, start: &[f32], seed: u64) -> Box<dyn Optimiser> {
        let start: Vec<f32> = start.iter().copied().map(into_box).collect();
        let sampler = Sampler::new(start.len(), seed);
        match self {
            _ if start.is_empty() => Box::new(RandomSearch::new(sampler)),
            Self::Random => Box::new(RandomSearch::new(sampler)),
            Self::Bo => Box::new(Bayesian::new(start, sampler)),
            Self::Turbo => Box::new(Turbo::new(start, sampler)),
            Self::CmaEs => Box::new(CmaEs::new(start, sampler)),
            Self::Pso => Box::new(Swarm::new(start, sampler)),
            Self::Cem => Box::new(CrossEntropy::new(start, sampler)),
            Self::De => Box::new(DifferentialEvolution::new(start, sampler)),
            Self::Ars => Box::new(AugmentedRandomSearch::new(start, sampler)),
            Self::GcPfo => Box::new(ParticleFilter::new(start, sampler)),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
