//! Searches that maximise `J(f) = mean value − λ |f|² / d` through a frozen critic, many at once.

mod objective;
mod population;
mod vgds;

use std::fmt;
use std::str::FromStr;

pub use self::objective::{Objective, Scorer, SearchBackend, Slope};
use crate::{BoxError, Critic};

/// Iterations of every method.
pub const ITERATIONS: usize = 50;
/// The paper's λ.
pub const PAPER_PENALTY: f32 = 100.0;
/// Scoring on the whole bank costs more than many steps, so only every fifth iterate competes to be the result.
const SCORE_EVERY: usize = 5;

/// A way to maximise the objective.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Value-gradient design search: Adam on the gradient through Φ and the critic.
    Vgds,
    /// VGDS with the critic zeroed, which shows how much of a gain is the penalty's.
    PenaltyOnly,
    /// One of the paper's baselines.
    Population(bodyshop_optimise::Method),
}

impl Method {
    /// Particle swarm optimisation.
    pub const PARTICLE_SWARM: Self = Self::Population(bodyshop_optimise::Method::Pso);

    /// Every method, VGDS first.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Vgds, Self::PenaltyOnly].into_iter().chain(bodyshop_optimise::Method::ALL.map(Self::Population))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Vgds => "vgds",
            Self::PenaltyOnly => "penalty-only",
            Self::Population(method) => method.name(),
        })
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let letters = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        Self::all().find(|method| letters(&method.to_string()) == letters(name)).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(|method| method.to_string()).collect();
            format!("`{name}` is not a method; choose from {}", names.join(", "))
        })
    }
}

/// One search to run.
#[derive(Debug, Clone)]
pub struct Search {
    /// Which of the objective's robots.
    pub robot: usize,
    /// The first iterate.
    pub start: Vec<f32>,
    /// λ.
    pub penalty: f32,
}

impl Search {
    /// The penalty term is minus this times `|f|²`.
    fn weight(&self) -> f32 {
        self.penalty / self.start.len() as f32
    }

    fn objective(&self, value: f32, design: &[f32]) -> f32 {
        value - self.weight() * design.iter().map(|entry| entry * entry).sum::<f32>()
    }

    /// Turns the critic's gradient into the objective's.
    fn penalise(&self, gradient: &mut [f32], design: &[f32]) {
        gradient.iter_mut().zip(design).for_each(|(slope, entry)| *slope -= 2.0 * self.weight() * entry);
    }
}

/// The course of one search.
#[derive(Debug, Clone)]
pub struct Trajectory {
    /// The start, then one design for each iteration.
    pub iterates: Vec<Vec<f32>>,
    /// The iterate that scored best on the whole bank.
    pub best: usize,
    /// Its objective there.
    pub objective: f32,
}

impl Trajectory {
    /// The design that the search returns.
    pub fn result(&self) -> &[f32] {
        &self.iterates[self.best]
    }
}

/// Runs all the searches as one batch.
pub fn search<C: Critic>(
    objective: &Objective<'_, C>,
    method: Method,
    searches: &[Search],
    seed: u64,
) -> Result<Vec<Trajectory>, BoxError> {
    let scorer = objective.scorer(&searches.iter().map(|search| search.robot).collect::<Vec<_>>());
    let courses = match method {
        Method::Vgds => vgds::climb(objective, Some(&scorer), searches)?,
        Method::PenaltyOnly => vgds::climb(objective, None, searches)?,
        Method::Population(method) => population::evolve(objective, method, searches, seed)?,
    };
    let mut trajectories: Vec<Trajectory> =
        courses.into_iter().map(|iterates| Trajectory { iterates, best: 0, objective: f32::NEG_INFINITY }).collect();
    for step in (0..=ITERATIONS).step_by(SCORE_EVERY) {
        let designs: Vec<&[f32]> = trajectories.iter().map(|trajectory| &trajectory.iterates[step][..]).collect();
        let values = match method {
            Method::PenaltyOnly => vec![0.0; designs.len()],
            _ => scorer.values(&designs, objective.whole_bank())?,
        };
        for ((trajectory, search), value) in trajectories.iter_mut().zip(searches).zip(values) {
            let score = search.objective(value, &trajectory.iterates[step]);
            if score > trajectory.objective {
                (trajectory.best, trajectory.objective) = (step, score);
            }
        }
    }
    Ok(trajectories)
}
