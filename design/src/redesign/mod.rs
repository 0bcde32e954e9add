//! The whole redesign of a batch of robots: search through the critic, choose and refine by rollouts, then verify.
//!
//! The critic only proposes. Rollouts make every choice, and the verdict rests on episodes that made none.

mod analysis;
pub(crate) mod effort;
mod refine;
pub(crate) mod rollouts;
pub(crate) mod seeds;
mod stages;

use bodyshop_record::{Study, discoveries};

use self::effort::{Effort, Episodes};
use self::rollouts::roll_out;
use self::stages::Stages;
use crate::{Backend, BoxError, Critic, DesignSpace, Evaluator, Method, Summary};

/// The false discovery rate over a batch.
const FALSE_DISCOVERY_RATE: f64 = 0.05;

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

/// Redesigns every robot that the model can walk. `progress` hears the stage and the share of the work that is done.
pub fn redesign<M: Critic + Evaluator>(
    model: &M,
    backend: &Backend,
    spaces: &[&DesignSpace],
    plan: &Plan,
    progress: &dyn Fn(&str, f64),
) -> Result<Vec<Findings>, BoxError> {
    progress("rolling out originals", 0.0);
    let originals: Vec<_> = spaces.iter().map(|space| vec![space.original()]).collect();
    let episodes = roll_out(model, &originals, Episodes::whole(plan.effort.verifying_episodes), |_| plan.seed)?;
    let summaries: Vec<Summary> = episodes.iter().map(|episodes| Summary::of(&episodes[0])).collect();

    let walkers = || (0..spaces.len()).filter(|&robot| summaries[robot].walks);
    let walking: Vec<&DesignSpace> = walkers().map(|robot| spaces[robot]).collect();
    let baselines: Vec<_> = walkers().map(|robot| &episodes[robot][0][..]).collect();
    let redesigns = match walking.is_empty() {
        true => Vec::new(),
        false => Stages::new(model, backend, &walking, plan, progress)?.run(&baselines)?,
    };
    let mut redesigns = redesigns.into_iter();
    let findings = |(space, &rollouts): (&&DesignSpace, &Summary)| {
        let (redesign, iterates) = if rollouts.walks { redesigns.next() } else { None }.unzip();
        Findings {
            study: Study { original: space.original(), rollouts, redesign },
            iterates: iterates.unwrap_or_default(),
        }
    };
    Ok(spaces.iter().zip(&summaries).map(findings).collect())
}

/// Which of a batch's gains count as improvements, given each one's chance of arising from noise.
///
/// The one-sided tests run at half the rate, so an improvement's 95% interval always lies above zero.
pub fn improvements(gains: &[crate::Estimate]) -> Vec<bool> {
    discoveries(&gains.iter().map(crate::Estimate::p_above_zero).collect::<Vec<_>>(), FALSE_DISCOVERY_RATE / 2.0)
}
