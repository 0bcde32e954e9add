//! The paper's four experiments on one robot.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use bodyshop_design::{BoxError, Contest, DesignSpace, Entry, Method, PAPER_PENALTY, Rules, Score};
use bodyshop_engine::TaskSettings;
use bodyshop_jobs::{OutFolder, digest};
use bodyshop_learn::codesign::Codesign;
use bodyshop_learn::train::{Job, MODEL_FILE, RunFolder, Settings};
use bodyshop_learn::{Agent, Alone, Compute, Model};
use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

/// The label of the robot as its file gives it.
pub const UNCHANGED: &str = "unchanged robot";
const PENALTIES: [f32; 7] = [0.0, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0];
/// Designs turn over once an episode, so the baselines that learn from them train on short ones.
const CODESIGN_EPISODE_STEPS: u32 = 250;

/// One of the paper's experiments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Experiment {
    /// Every method from the same random starts
    Methods,
    /// Return against total time as the number of designs grows
    Time,
    /// A sweep of λ, the pull towards the original
    Penalty,
    /// Critics trained on the robot, on its class without it, and on all robots
    Critics,
}

/// One entry's result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    /// The method.
    pub label: String,
    /// The model whose critic searched and whose policy scored.
    pub model: String,
    pub penalty: f32,
    pub designs: usize,
    /// The wall time for all its designs.
    pub seconds: f64,
    #[serde(flatten)]
    pub score: Score,
}

/// What the experiments need besides the robot.
pub struct Lab<'a> {
    pub compute: &'a Compute,
    pub model: &'a Model,
    pub task: &'a TaskSettings,
    pub rules: Rules,
    /// Other models to compare, by label.
    pub critics: &'a [(String, Model)],
    /// The robots that new critics train on, and for how many steps each; no training if zero.
    pub population: &'a [Robot],
    pub train_steps: u64,
    pub codesign_steps: u64,
    pub codesign_starts: usize,
    /// Whether the co-design baselines start from `model` rather than from nothing.
    pub warm_start: bool,
    pub out: &'a OutFolder,
    pub progress: &'a RefCell<dyn FnMut(&str) + 'a>,
}

/// A method, its λ, and the number of designs.
type Heat = (Method, f32, usize);

impl Lab<'_> {
    pub fn run(&self, experiment: Experiment, space: &DesignSpace) -> Result<Vec<Row>, BoxError> {
        let starts = self.rules.starts;
        let at_paper_penalty = |method| (method, PAPER_PENALTY, starts);
        let pair = [Method::Vgds, Method::PenaltyOnly];
        match experiment {
            Experiment::Methods => {
                self.contest("given", self.model, space, Method::all().map(at_paper_penalty).collect())
            }
            Experiment::Penalty => {
                let heats = pair.into_iter().flat_map(|method| PENALTIES.map(|penalty| (method, penalty, starts)));
                self.contest("given", self.model, space, heats.collect())
            }
            Experiment::Time => {
                let counts: &[usize] =
                    if self.compute.gpu().is_software() { &[1, 4, 16, 64] } else { &[1, 8, 64, 512] };
                let heats = counts.iter().map(|&count| (Method::Vgds, PAPER_PENALTY, count));
                // The entry that is not timed comes first, and warms the device up.
                let heats = [at_paper_penalty(Method::PenaltyOnly)].into_iter().chain(heats);
                let mut rows = self.contest("given", self.model, space, heats.collect())?;
                for method in Codesign::ALL.into_iter().filter(|_| self.codesign_steps > 0) {
                    rows.extend(self.codesign(method, space)?);
                }
                Ok(rows)
            }
            Experiment::Critics => {
                let (trained, mut rows) = (self.train_critics(&space.original())?, Vec::new());
                let others = self.critics.iter().chain(&trained).map(|(label, model)| (label.as_str(), model));
                for (label, model) in [("given", self.model)].into_iter().chain(others) {
                    rows.extend(self.contest(label, model, space, pair.map(at_paper_penalty).to_vec())?);
                }
                Ok(rows)
            }
        }
    }

    fn agent(&self, model: &Model) -> Agent {
        Agent::new(model, self.compute).with_task(self.task.clone())
    }

    fn contest(
        &self,
        model_label: &str,
        model: &Model,
        space: &DesignSpace,
        heats: Vec<Heat>,
    ) -> Result<Vec<Row>, BoxError> {
        let (agent, backend) = (self.agent(model), self.compute.search_backend());
        let contest = Contest::new(&agent, &backend, space, self.rules)?;
        let (mut entries, mut labels) = (vec![contest.unchanged()], vec![(UNCHANGED.to_owned(), 0.0)]);
        for (method, penalty, count) in heats {
            self.progress.borrow_mut()(&format!("searching with {method}"));
            entries.push(contest.search(method, penalty, count)?);
            labels.push((method.to_string(), penalty));
        }
        self.progress.borrow_mut()("rolling out");
        let row = |((entry, (label, penalty)), score): ((&Entry, _), _)| Row {
            label,
            model: model_label.to_owned(),
            penalty,
            designs: entry.robots.len(),
            seconds: entry.seconds,
            score,
        };
        Ok(entries.iter().zip(labels).zip(contest.score(&entries)?).map(row).collect())
    }

    fn settings(&self, steps: u64, robots: usize) -> Settings {
        Settings {
            steps,
            seed: self.rules.seed,
            task: self.task.clone(),
            ..Settings::suited_to(self.compute.tier(), robots)
        }
    }

    /// Trains anew from each start. A result is scored under its own policy, and its start under the given model's.
    fn codesign(&self, method: Codesign, space: &DesignSpace) -> Result<Vec<Row>, BoxError> {
        let (robots, given) = ([space.original()], self.agent(self.model));
        let mut settings = self.settings(self.codesign_steps, 1);
        settings.task.episode_steps = CODESIGN_EPISODE_STEPS;
        if self.warm_start {
            (settings.network, settings.curriculum.start) = (self.model.card.shape.preset, 1.0);
        }
        let job = Job {
            compute: self.compute,
            collective: &Alone,
            robots: &robots,
            settings: &settings,
            from: self.warm_start.then_some(self.model),
        };
        let (mut before, mut after, mut seconds, mut rows) = (Vec::new(), Vec::new(), 0.0, Vec::new());
        for (index, start) in self.rules.random_starts(space, self.codesign_starts).iter().enumerate() {
            self.progress.borrow_mut()(&format!("training {method} from start {}", index + 1));
            let began = Instant::now();
            let (design, model) = method.run(job, space, start)?;
            seconds += began.elapsed().as_secs_f64();
            before.push(self.rules.return_of(&given, space, start, index)?);
            after.push(self.rules.return_of(&self.agent(&model), space, &design, index)?);
            let score = Score::of(&before, &after);
            rows.push(Row {
                label: method.to_string(),
                model: "its own".into(),
                penalty: 0.0,
                designs: index + 1,
                seconds,
                score,
            });
        }
        Ok(rows)
    }

    /// Each model has a training folder named after its robots, so that it is shared and can resume.
    fn train_critics(&self, robot: &Robot) -> Result<Vec<(String, Model)>, BoxError> {
        let class = self.population.iter().filter(|other| other.class() == robot.class() && other.name != robot.name);
        let sets = [
            ("the robot", vec![robot.clone()]),
            ("its class without it", class.cloned().collect()),
            ("all robots", self.population.to_vec()),
        ];
        let mut models = Vec::new();
        for (label, robots) in sets.into_iter().filter(|(_, robots)| self.train_steps > 0 && !robots.is_empty()) {
            let (settings, folder) = (
                self.settings(self.train_steps, robots.len()),
                self.out.join(super::MODELS_FOLDER).join(digest(&robots)),
            );
            let job =
                Job { compute: self.compute, collective: &Alone, robots: &robots, settings: &settings, from: None };
            RunFolder::open(job, &folder)?.train(Duration::from_secs(120), &|| false, &mut |metrics| {
                self.progress.borrow_mut()(&format!(
                    "training on {label}: {} of {} steps",
                    metrics.steps, settings.steps
                ));
            })?;
            models.push((label.to_owned(), Model::load(&folder.join(MODEL_FILE))?));
        }
        Ok(models)
    }
}
