//! The paper's protocol for comparing searches: each starts from the same random designs, and rollouts score it.

use std::time::Instant;

use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use crate::redesign::draft;
use crate::redesign::seeds::Stream;
use crate::{
    BoxError, Critic, DesignSpace, EPISODE_STEPS, Estimate, Evaluator, Method, Objective, Search, SearchBackend,
    Summary, Trial, search,
};

/// The terms that every entry competes under.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// Random starts.
    pub starts: usize,
    /// Whole episodes that score each design.
    pub episodes: usize,
    /// States in the bank.
    pub bank_states: usize,
    /// Seeds the starts, the searches and the episodes.
    pub seed: u64,
}

/// What one contestant made of the first starts.
#[derive(Debug, Clone)]
pub struct Entry {
    /// One robot for each start.
    pub robots: Vec<Robot>,
    /// The wall time that it took for all of them.
    pub seconds: f64,
}

/// How an entry did. Its uncertainty is over the starts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The mean return.
    #[serde(rename = "return")]
    pub mean_return: Estimate,
    /// The gain over the starts.
    pub gain: Estimate,
    /// The gain over the first entry, which is the unchanged robot, on the same episodes.
    pub over_unchanged: Option<Estimate>,
}

fn build(space: &DesignSpace, designs: &[impl AsRef<[f32]>]) -> Vec<Robot> {
    draft::build(designs.iter().map(|design| (space, design.as_ref())))
}

impl Rules {
    /// The first `count` random starts.
    pub fn random_starts(&self, space: &DesignSpace, count: usize) -> Vec<Vec<f32>> {
        let mut rng = Stream::Starts.rng(self.seed);
        (0..count).map(|_| space.sample(&mut rng, 1.0)).collect()
    }

    /// The mean return of each entry's robots. Those of one start share their episodes.
    fn returns(
        &self,
        evaluator: &impl Evaluator,
        space: &DesignSpace,
        entries: &[&Entry],
    ) -> Result<Vec<Vec<f64>>, BoxError> {
        let extra_kg = (space.constraints.payload_kg - evaluator.payload_kg()).max(0.0);
        let seeded = entries.iter().flat_map(|entry| entry.robots.iter().take(self.starts).zip(0..));
        let loaded: Vec<(Robot, u64)> =
            seeded.map(|(robot, start)| (robot.carrying(extra_kg), self.seed.wrapping_add(start))).collect();
        let trials = loaded.iter().map(|(robot, seed)| Trial {
            robot,
            episodes: self.episodes,
            steps: EPISODE_STEPS,
            seed: *seed,
            forward_mps: None,
        });
        let mut returns =
            evaluator.run(&trials.collect::<Vec<_>>())?.into_iter().map(|episodes| Summary::of(&episodes).mean_return);
        Ok(entries.iter().map(|entry| returns.by_ref().take(entry.robots.len().min(self.starts)).collect()).collect())
    }

    /// The return of one design of the space, on the episodes of start number `start`.
    pub fn return_of(
        &self,
        evaluator: &impl Evaluator,
        space: &DesignSpace,
        design: &[f32],
        start: usize,
    ) -> Result<f64, BoxError> {
        let rules = Self { seed: self.seed.wrapping_add(start as u64), ..*self };
        Ok(rules.returns(evaluator, space, &[&Entry { robots: build(space, &[design]), seconds: 0.0 }])?[0][0])
    }
}

/// One robot and one model, under some rules.
pub struct Contest<'a, M: Critic> {
    model: &'a M,
    objective: Objective<'a, M>,
    rules: Rules,
}

impl<'a, M: Critic + Evaluator> Contest<'a, M> {
    /// Fills the bank.
    pub fn new(
        model: &'a M,
        backend: &'a SearchBackend,
        space: &'a DesignSpace,
        rules: Rules,
    ) -> Result<Self, BoxError> {
        Ok(Self {
            model,
            objective: Objective::new(model, &[space], rules.bank_states, Stream::Bank.seed(rules.seed), backend)?,
            rules,
        })
    }

    /// The robot as its file gives it, for every start.
    pub fn unchanged(&self) -> Entry {
        Entry { robots: vec![self.objective.space(0).original(); self.rules.starts], seconds: 0.0 }
    }

    /// Searches from the first `count` starts, as one batch.
    pub fn search(&self, method: Method, penalty: f32, count: usize) -> Result<Entry, BoxError> {
        let (space, began) = (self.objective.space(0), Instant::now());
        let starts = self.rules.random_starts(space, count);
        let searches: Vec<Search> = starts.into_iter().map(|start| Search { robot: 0, start, penalty }).collect();
        let trajectories = search(&self.objective, method, &searches, Stream::Search.seed(self.rules.seed))?;
        let robots = build(space, &trajectories.iter().map(|trajectory| trajectory.result()).collect::<Vec<_>>());
        Ok(Entry { robots, seconds: began.elapsed().as_secs_f64() })
    }

    /// Rolls the entries out beside the starts, as one batch; the first is the unchanged robot.
    /// Designs past the rules' number of starts are left out.
    pub fn score(&self, entries: &[Entry]) -> Result<Vec<Score>, BoxError> {
        let space = self.objective.space(0);
        let starts = Entry { robots: build(space, &self.rules.random_starts(space, self.rules.starts)), seconds: 0.0 };
        let returns =
            self.rules.returns(self.model, space, &[&starts].into_iter().chain(entries).collect::<Vec<_>>())?;
        let score = |after: &Vec<f64>| Score {
            over_unchanged: Some(Score::of(&returns[1], after).gain),
            ..Score::of(&returns[0], after)
        };
        Ok(returns[1..].iter().map(score).collect())
    }
}

impl Score {
    /// From the returns of the starts and of what was made of them.
    pub fn of(starts: &[f64], results: &[f64]) -> Self {
        let gain = Estimate::of(starts.iter().zip(results).map(|(start, result)| result - start));
        Self { mean_return: Estimate::of(results.iter().copied()), gain, over_unchanged: None }
    }
}
