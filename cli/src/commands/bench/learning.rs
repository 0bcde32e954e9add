//! The workloads that need networks.

use bodyshop_benches::{Measurement, Timing, Workload, seconds};
use bodyshop_design::{Constraints, DesignSpace, Effort, Method, Objective, PAPER_PENALTY, Search, search};
use bodyshop_engine::Gpu;
use bodyshop_learn::train::{DesignSource, Job, RandomDesigns, Settings, Trainer};
use bodyshop_learn::{Agent, Alone, Compute, LearnError, Model};
use bodyshop_robots::Robot;

use crate::options::{ModelArgs, NetworkArgs};

/// Opens burn's device only once a workload needs it.
pub struct Learning<'a> {
    gpu: &'a Gpu,
    networks: &'a NetworkArgs,
    model: &'a ModelArgs,
    compute: Option<Compute>,
}

impl<'a> Learning<'a> {
    pub fn new(gpu: &'a Gpu, networks: &'a NetworkArgs, model: &'a ModelArgs) -> Self {
        Self { gpu, networks, model, compute: None }
    }

    fn compute(&mut self) -> Result<Compute, LearnError> {
        let compute = self.compute.take().map_or_else(|| self.networks.compute(self.gpu.clone()), Ok)?;
        Ok(self.compute.insert(compute).clone())
    }

    /// Where the networks ran, if any did.
    pub fn place(&self) -> Option<&'static str> {
        self.compute.as_ref().map(Compute::networks_place)
    }

    /// The adapter's default settings, with the networks of `--model` if that is given.
    fn settings(&mut self, robots: usize) -> Result<(Settings, Option<Model>), LearnError> {
        let settings = Settings::suited_to(self.compute()?.tier(), robots);
        let from = self.model.model.is_some().then(|| self.model.load()).transpose()?;
        Ok((Settings { network: from.as_ref().map_or(settings.network, |it| it.card.shape.preset), ..settings }, from))
    }

    /// What shapes a workload besides its robots and its batch.
    pub fn details(&mut self, workload: Workload) -> Result<String, LearnError> {
        if workload == Workload::Design {
            return Ok(format!("{:?}", self.model.load()?.card.shape.preset));
        }
        let (Settings { network, ppo, .. }, _) = self.settings(1)?;
        let passes = (workload == Workload::Train).then_some((ppo.policy_epochs, ppo.critic_epochs, ppo.minibatches));
        Ok(format!("{network:?} {} {passes:?}", ppo.rollout_steps))
    }

    /// Iterations of the real trainer with its default settings, or only their rollouts.
    pub fn training(&mut self, workload: Workload, robots: &[Robot], envs: usize) -> anyhow::Result<Measurement> {
        let (compute, (settings, from)) = (self.compute()?, self.settings(robots.len())?);
        let settings = Settings { envs, ..settings };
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
        let agent = Agent::new(&self.model.load()?, &compute);
        let backend = agent.search_backend(designs);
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
