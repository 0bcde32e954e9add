//! The whole redesign of a batch of robots: retune, search, refine, simplify, then verify.
//!
//! The critic only proposes. Rollouts make every choice, and the verdict rests on episodes that made none. The
//! original's controller gets as much effort as the redesign's, so that hardware is credited only with its own gain.

mod changes;
pub(crate) mod draft;
pub(crate) mod effort;
mod groups;
mod project;
mod refiner;
pub(crate) mod seeds;
mod stages;
pub(crate) mod sweep;
mod workshop;
mod yardstick;

use bodyshop_record::Study;
pub use bodyshop_record::improvements;
use bodyshop_robots::Robot;

use self::effort::Effort;
use self::project::Project;
use self::workshop::Workshop;
use crate::{BoxError, Critic, DesignSpace, Evaluator, Method, SearchBackend};

/// How to redesign.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The search through the critic.
    pub method: Method,
    /// The rollout budget.
    pub effort: Effort,
    /// If not zero, searches start from this many uniformly random designs instead of from the robot.
    pub random_starts: usize,
    /// The seed of the verifying episodes; every other seed derives from it.
    pub seed: u64,
}

/// What a redesign found for one robot.
#[derive(Debug, Clone)]
pub struct Findings {
    /// The result, its verification and its analysis.
    pub study: Study,
    /// Every iterate of each search, in the order of the study's candidates, then those of the refinement.
    pub iterates: Vec<Vec<Vec<f32>>>,
}

/// Hears the stage, and the share of the work that is done.
pub type OnProgress<'a> = &'a dyn Fn(&str, f64);

/// Redesigns every robot that the model can walk, for the goal of the model's task.
pub fn redesign<M: Critic + Evaluator>(
    model: &M,
    backend: &SearchBackend,
    spaces: &[&DesignSpace],
    plan: &Plan,
    progress: OnProgress<'_>,
) -> Result<Vec<Findings>, BoxError> {
    Proposals::new(model, backend, spaces, plan, progress)?.verify(model, backend, progress)
}

/// Redesigns whose hardware is settled. A policy may be trained on them before they are verified.
pub struct Proposals {
    projects: Vec<Project>,
    plan: Plan,
}

impl Proposals {
    /// Retunes and redesigns every robot that the model can walk.
    pub fn new<M: Critic + Evaluator>(
        model: &M,
        backend: &SearchBackend,
        spaces: &[&DesignSpace],
        plan: &Plan,
        progress: OnProgress<'_>,
    ) -> Result<Self, BoxError> {
        let projects = spaces.iter().map(|space| Project::new(space, model));
        let mut projects = projects.collect::<Result<Vec<_>, _>>()?;
        Workshop { model, backend, plan }.run(stages::PROPOSING, &mut projects, progress)?;
        Ok(Self { projects, plan: plan.clone() })
    }

    /// For each robot that walks, the original, the retuned original and the redesign. A policy that has been trained
    /// equally on them favours none. An original that does not walk has its best start in its place.
    pub fn rivals(&self) -> Vec<Robot> {
        let walking = self.projects.iter().filter(|project| project.walks);
        walking
            .flat_map(|project| [project.reference.clone(), project.retuned.robot(), project.redesign.robot()])
            .collect()
    }

    /// Fits both controllers to this model once more, and measures all three robots on fresh episodes.
    pub fn verify<M: Critic + Evaluator>(
        mut self,
        model: &M,
        backend: &SearchBackend,
        progress: OnProgress<'_>,
    ) -> Result<Vec<Findings>, BoxError> {
        Workshop { model, backend, plan: &self.plan }.run(stages::VERIFYING, &mut self.projects, progress)?;
        Ok(self.projects.into_iter().map(|project| project.findings.expect("the last stage concludes")).collect())
    }
}
