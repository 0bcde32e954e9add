//! The training that a design run does by itself. Its models are kept in the run's folder.

use bodyshop_design::Constraints;
use bodyshop_engine::gpu::Tier;
use bodyshop_learn::{Adaptation, Adapted, Alone, Budget, Compute, Model};
use bodyshop_record::read_json;
use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use super::studies::Studio;
use super::subject::Subject;
use crate::{JobError, OutFolder, digest};

const MODELS_FOLDER: &str = "models";
const SCHOOLING_FILE: &str = "training.json";
/// On a CPU: the most steps that teach one robot to walk, and those added for each further robot, by effort.
const ADAPTING_STEPS: [[u64; 2]; 2] = [[20_000_000, 200_000], [24_000_000, 2_000_000]];
const REFIT_STEPS: u64 = 1_000_000;
/// The steps for each robot that a verifying policy compares.
const EQUAL_STEPS: u64 = 1_000_000;
/// The original, the retuned robot and the redesign.
const RIVALS_EACH: u64 = 3;
/// The learners that a note names.
const MOST_NAMED: usize = 5;

/// What came of teaching a robot to walk. It is stored, so that a resumed run does not teach it again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Schooling {
    /// Relative to the run's folder.
    pub model: String,
    /// What limits the robot, if it did not learn.
    pub obstacle: Option<String>,
}

impl Schooling {
    pub fn stored(out: &OutFolder, subject: &Subject) -> Option<Self> {
        read_json::<Self>(&out.join(subject.file(SCHOOLING_FILE))).ok().filter(|it| out.join(&it.model).exists())
    }
}

/// A GPU takes this many times the steps of a CPU, since its batches are as much larger.
fn scale(compute: &Compute) -> u64 {
    match compute.tier() {
        Tier::Cpu => 1,
        Tier::Integrated => 2,
        Tier::Discrete => 8,
    }
}

impl Studio<'_> {
    /// The constraints that hold for any robot: names differ from one to the next, and only narrow the space.
    fn shared_constraints(&self) -> Constraints {
        let Constraints { space, mirror, free, motors, .. } = self.job.constraints.clone();
        Constraints { space, mirror, free, motors, ..Constraints::default() }
    }

    /// Trains in a folder named after the robots, which resumes, and keeps only the model.
    fn train(
        &self,
        compute: &Compute,
        model: &Model,
        robots: &[Robot],
        (kind, phase): (&str, &str),
        (budget, refit_steps): (Budget, u64),
    ) -> Result<(String, Adapted), JobError> {
        let name = format!("{MODELS_FOLDER}/{kind}-{}", digest(&(robots, model.digest())));
        let (constraints, task, seed) = (&self.shared_constraints(), &self.job.task, self.plan.seed);
        let adaptation =
            Adaptation { compute, collective: &Alone, robots, task, constraints, budget, refit_steps, seed };
        let adapted = adaptation.run(model, &self.out.join(&name), &|| self.listener.stops(), &mut |now| {
            let message = match budget {
                Budget::UntilWalking(_) => format!("at most; {phase}: {} of {} walk well", now.walking, now.robots),
                Budget::Exactly(_) => phase.to_owned(),
            };
            self.listener.progress(phase, now.steps as f64 / now.most_steps as f64, &message);
        })?;
        let (file, adapted) = (format!("{name}.safetensors"), adapted.ok_or(JobError::Stopped)?);
        adapted.model.save(&self.out.join(&file))?;
        Ok((file, adapted))
    }

    /// The checkpoints are of no use once everything that they led to is stored.
    fn forget_checkpoints(&self, model_file: &str) -> Result<(), JobError> {
        std::fs::remove_dir_all(self.out.join(model_file).with_extension("")).map_err(JobError::failed)
    }

    /// Fine-tunes the given model on some robots, each with its controller and the reason why it needs training.
    pub fn adapt(&self, compute: &Compute, learners: &[(&Subject, Robot, String)]) -> Result<Vec<Schooling>, JobError> {
        for (subject, _, why) in learners.iter().take(MOST_NAMED) {
            self.listener.note(&format!(
                "{}: {why}, so the model is fine-tuned first (--no-adapt turns this off)",
                subject.stem
            ));
        }
        if learners.len() > MOST_NAMED {
            self.listener.note(&format!("{} more robots share that training", learners.len() - MOST_NAMED));
        }
        let robots: Vec<Robot> = learners.iter().map(|learner| learner.1.clone()).collect();
        let [first, further] = self.level.pick(ADAPTING_STEPS[0], ADAPTING_STEPS[1]);
        let steps = scale(compute) * (first + further * (robots.len() as u64 - 1));
        let budget = (Budget::UntilWalking(steps), scale(compute) * REFIT_STEPS);
        let (file, adapted) =
            self.train(compute, &self.job.model.model, &robots, ("adapted", "teaching robots to walk"), budget)?;
        let mut schoolings = Vec::new();
        for ((subject, ..), limit) in learners.iter().zip(&adapted.limits) {
            let obstacle = limit
                .as_ref()
                .map(|limit| format!("after {:.0} million steps of training, {limit}", adapted.steps as f64 / 1e6));
            let schooling = Schooling { model: file.clone(), obstacle };
            self.out.write_json(&subject.file(SCHOOLING_FILE), &schooling)?;
            schoolings.push(schooling);
        }
        self.forget_checkpoints(&file)?;
        Ok(schoolings)
    }

    /// A policy that has had the same training on each of the robots that it is to compare, and its file.
    pub fn train_equally(
        &self,
        compute: &Compute,
        model: &Model,
        rivals: &[Robot],
    ) -> Result<(String, Model), JobError> {
        // Many robots fill a GPU's batches by themselves.
        let budget = (Budget::Exactly(EQUAL_STEPS * (rivals.len() as u64).max(scale(compute) * RIVALS_EACH)), 0);
        let (file, adapted) = self.train(
            compute,
            model,
            rivals,
            ("verifying", "training the policy equally on all three robots"),
            budget,
        )?;
        self.forget_checkpoints(&file)?;
        Ok((file, adapted.model))
    }

    pub fn refit(&self, compute: &Compute, model: &Model, robots: &[Robot]) -> Result<Model, JobError> {
        let steps = self.job.refit_steps * robots.len() as u64;
        Ok(model.refitted(compute, robots, &self.shared_constraints(), &self.job.task, steps, self.plan.seed)?)
    }
}
