//! The workloads that need networks.

use bodyshop_benches::{Measurement, Timing, Workload, seconds};
use bodyshop_design::{Constraints, DesignSpace, Effort, Method, Objective, PAPER_PENALTY, Search, search};
use bodyshop_engine::Gpu;
use bodyshop_learn::train::{DesignSource, Job, RandomDesigns, Settings, Trainer};
use bodyshop_learn::{Agent, Alone, Compute, LearnError};
use bodyshop_robots::Robot;

use crate::options::ModelArgs;

/// Opens burn's device only once a workload needs it.
pub struct Learning<'a> {
    gpu: &'a Gpu,
    model: &'a ModelArgs,
    compute: Option<Compute>,
}

impl<'a> Learning<'a> {
    pub fn new(gpu: &'a Gpu, model: &'a ModelArgs) -> Self {
        Self { gpu, model, compute: None }
    }

    fn compute(&mut self) -> Result<Compute, LearnError> {
        let compute = self.compute.take().map_or_else(|| Compute::open(self.gpu.clone()), Ok)?;
        Ok(self.compute.insert(compute).clone())
    }

    /// Iterations of the real trainer with its default settings, or only their rollouts.
    pub fn training(&mut self, workload: Workload, robots: &[Robot], envs: usize) -> anyhow::Result<Measurement> {
        let compute = self.compute()?;
        let settings = Settings { envs, ..Settings::suited_to(compute.backend(), robots.len()) };
        let from = self.model.model.is_some().then(|| self.model.load()).transpose()?;
        let job = Job { compute: &compute, collective: &Alone, robots, settings: &settings, from: from.as_ref() };
        let mut designs = RandomDesigns::new(robots, &settings.designs)?;
        let mut trainer = Trainer::new(job, &mut designs)?;
        // Designs are drawn once in several iterations, and the rate must pay for that.
        let iterations = if workload == Workload::Rollout { 1 } else { designs.iterations_between_draws() as usize };
        let timing = Timing::of(|| match workload {
            Workload::Rollout => seconds(|| trainer.roll_out(&mut designs)),
            _ => seconds(|| (0..iterations).try_for_each(|_| trainer.iterate(&mut designs).map(drop))),
        })?;
        let envs = robots.len() * settings.envs_each(robots.len());
        Ok(Measurement::new(workload, robots, envs, iterations * envs * settings.ppo.rollout_steps, timing))
    }

    /// Whole searches from the robots themselves, as one batch. The bank is filled beforehand.
    pub fn design(&mut self, robots: &[Robot], designs: usize) -> anyhow::Result<Measurement> {
        let compute = self.compute()?;
        let (agent, backend) = (Agent::new(&self.model.load()?, &compute), compute.search_backend());
        let spaces = robots.iter().map(|robot| DesignSpace::new(robot, &Constraints::default()));
        let spaces = spaces.collect::<Result<Vec<_>, _>>()?;
        let effort = if self.gpu.is_software() { Effort::QUICK } else { Effort::FULL };
        let objective = Objective::new(&agent, &Vec::from_iter(&spaces), effort.bank_states, 0, &backend)
            .map_err(anyhow::Error::from_boxed)?;
        let from_original = |index| {
            let robot = index * robots.len() / designs;
            Search { robot, start: vec![0.0; spaces[robot].dim()], penalty: PAPER_PENALTY }
        };
        let searches: Vec<Search> = (0..designs).map(from_original).collect();
        let timing = Timing::of(|| seconds(|| search(&objective, Method::Vgds, &searches, 0)));
        Ok(Measurement::new(Workload::Design, robots, designs, designs, timing.map_err(anyhow::Error::from_boxed)?))
    }
}
