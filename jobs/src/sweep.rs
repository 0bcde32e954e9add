//! A sweep: a grid of one robot's designs, with a table, a report, and the export of any of them.

use std::path::PathBuf;

use bodyshop_design::{Constraints, DesignSpace, Summary, Swept};
use bodyshop_engine::TaskSettings;
use bodyshop_learn::{Agent, Compute};
use bodyshop_record::{SweptDesign, read_json, versus};
use bodyshop_robots::{Format, Imported, ReadOptions, export};
use bodyshop_view::report::SweepPage;
use serde_json::json;

use crate::{JobError, Listener, NamedModel, OutFolder, REPORT_FILE, digest};

const SETTINGS_FILE: &str = "sweep.json";
/// The table's name in a sweep's folder.
pub const SWEEP_TABLE_FILE: &str = "sweep.csv";
const EXPORTS_FOLDER: &str = "designs";
const VERSION: u32 = 1;

/// What to sweep.
#[derive(Debug, Clone)]
pub struct SweepJob {
    /// A robot's file or name.
    pub robot: String,
    /// How its file is read.
    pub reading: ReadOptions,
    /// The folder for the results.
    pub out: PathBuf,
    /// The model.
    pub model: NamedModel,
    /// The task, whose goal each controller is fitted for.
    pub task: TaskSettings,
    /// Its `vary` gives the grid's variables and their ranges.
    pub constraints: Constraints,
    /// Values of each variable; `None` gives 10 for one or two variables, and fewer for more.
    pub points: Option<usize>,
    /// Whole episodes for each design.
    pub episodes: usize,
    /// The numbers of the designs to export; 0 is the retuned original.
    pub export: Vec<usize>,
    /// The seed of those episodes; every other seed derives from it.
    pub seed: u64,
}

/// What a sweep left in its folder.
#[derive(Debug, Clone)]
pub struct SweepResult {
    /// The retuned original, then the grid.
    pub designs: Vec<SweptDesign>,
    /// The best of them, in one sentence.
    pub headline: String,
    /// The files of the designs that were exported.
    pub files: Vec<PathBuf>,
}

impl SweepJob {
    fn read_robot(&self) -> Result<Imported, JobError> {
        let mut robots = self.reading.resolve(std::slice::from_ref(&self.robot));
        match robots.pop() {
            Some((_, imported)) if robots.is_empty() => imported.map_err(|error| JobError::BadInput(error.to_string())),
            _ => Err(JobError::BadInput(format!("{}: a sweep takes one robot; name its file", self.robot))),
        }
    }

    fn space(&self, imported: &Imported) -> Result<DesignSpace, JobError> {
        let refuse = |problem: &dyn std::fmt::Display| JobError::BadInput(format!("{}: {problem}", self.robot));
        let space =
            DesignSpace::new(&imported.robot, &self.constraints.for_file(imported)).map_err(|it| refuse(&it))?;
        if self.constraints.vary.is_empty() {
            let names: Vec<&str> = space.variables().map(|(_, it)| it.name.as_str()).collect();
            return Err(refuse(&format!(
                "nothing is swept; give --vary NAME=MIN..MAX for some of {}",
                names.join(", ")
            )));
        }
        if !self.constraints.motors.is_empty() && !self.constraints.vary.keys().any(|name| name.contains("_motor_")) {
            return Err(refuse(
                &"motors are given but none is swept; add a range such as --vary knee_motor_torque=20..60",
            ));
        }
        Ok(space)
    }
}

/// Measures the grid, unless the folder already holds it, and writes the table, the report and any exports.
pub fn sweep(job: &SweepJob, compute: &Compute, listener: &dyn Listener) -> Result<SweepResult, JobError> {
    let imported = job.read_robot()?;
    let (space, model) = (job.space(&imported)?, &job.model.model);
    let points = job.points.unwrap_or([10, 10, 5, 3][job.constraints.vary.len().min(4) - 1]);
    let grid = space.grid(points).map_err(|problem| JobError::BadInput(problem.0))?;
    if let Some(number) = job.export.iter().find(|&&number| number > grid.len()) {
        return Err(JobError::BadInput(format!(
            "there is no design {number} to export; give one from 0 to {}",
            grid.len()
        )));
    }
    let train = format!(
        "fine-tune it with `bodyshop train ROBOT --from {} --out tuned` and the same task flags, then add `--model tuned`",
        NamedModel::SHIPPED
    );
    if let Some(why) = model.card.untrained(&job.task, &imported.robot) {
        listener.note(&format!("warning: {why}; {train}"));
    }
    let constraints = json!(job.constraints);
    let settings = json!({
        "version": VERSION,
        "robot_digest": digest(&imported.robot),
        "model_digest": model.digest(),
        "task": job.task,
        "constraints": constraints,
        "points": points,
        "episodes": job.episodes,
        "seed": job.seed,
    });
    let out = OutFolder::claim(
        &job.out,
        (SETTINGS_FILE, &settings),
        |_| (),
        &[SweptDesign::FILE, SWEEP_TABLE_FILE, REPORT_FILE],
    )?;
    imported.profile_report.iter().for_each(|report| listener.note(&format!("note: {report}")));
    listener.note(&format!("task: {}", job.task));

    let designs: Vec<SweptDesign> = if out.join(SweptDesign::FILE).exists() {
        read_json(&out.join(SweptDesign::FILE))
            .map_err(|error| JobError::BadInput(format!("{error}; give another --out")))?
    } else {
        let agent = Agent::new(model, compute).with_task(job.task.clone());
        let progress = |stage: &str, share: f64| listener.progress("sweeping", share, stage);
        let swept = bodyshop_design::sweep(
            &agent,
            &agent.search_backend(1),
            (&space, &grid),
            (job.episodes, job.seed),
            &progress,
        );
        let cannot_walk = || JobError::failed(format!("{}: the model cannot walk it; {train}", job.robot));
        let swept = swept.map_err(JobError::Failed)?.ok_or_else(cannot_walk)?;
        let design = |Swept { settings, robot, episodes }: &Swept| SweptDesign {
            values: settings.iter().map(|setting| (setting.variable.clone(), setting.value)).collect(),
            robot: robot.clone(),
            rollouts: Summary::of(episodes),
            versus: versus(episodes, &swept[0].episodes),
        };
        let designs = swept.iter().map(design).collect();
        out.write(SweptDesign::FILE, &serde_json::to_vec(&designs).map_err(JobError::failed)?)?;
        designs
    };

    let swept = space.variables().filter(|(_, it)| job.constraints.vary.contains_key(&it.name));
    let variables: Vec<(String, f64)> = swept.map(|(_, it)| (it.unit.to_owned(), it.value)).collect();
    let page = SweepPage {
        robot: &imported.robot.name,
        task: &job.task.to_string(),
        constraints: &constraints,
        variables: &variables,
        designs: &designs,
    };
    let report = page.report();
    out.write(SWEEP_TABLE_FILE, page.csv().as_bytes())?;
    out.write(REPORT_FILE, report.html().as_bytes())?;
    let mut files = Vec::new();
    for &number in &job.export {
        let (robot, formats) = (&designs[number].robot, [Format::Urdf, Format::Mjcf]);
        let (stem, policy) = (format!("{}_{number}", robot.name), model.onnx(robot, &job.task));
        let extras = export::Extras { ground: job.task.terrain.shown().ground(), policy: Some(policy) };
        let written = export::write_with(&imported, robot, &out.join(EXPORTS_FOLDER), &stem, &formats, extras);
        files.extend(written.map_err(|error| JobError::BadInput(error.to_string()))?.files);
    }
    Ok(SweepResult { designs, headline: report.lead, files })
}
