//! One robot of a run, and its folder.

use std::collections::HashMap;
use std::path::Path;

use bodyshop_design::{DesignSpace, Findings};
use bodyshop_record::{Run, Study, read_json};
use bodyshop_robots::{Imported, Robot, RobotError, export};
use itertools::Itertools;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use super::DesignJob;
use crate::{JobError, OutFolder, digest};

/// The folder of a run that holds one folder for each robot.
pub(super) const ROBOTS_FOLDER: &str = "robots";
/// Beside a robot's study: the design vectors of each search, and of the refinement.
pub(super) const ITERATES_FILE: &str = "iterates.safetensors";
const STUDY_FILE: &str = "study.json";

/// A robot that could be read and whose constraints can be met.
pub(super) struct Subject {
    pub imported: Imported,
    pub space: DesignSpace,
    /// Its name, fit for a file.
    pub stem: String,
    /// Relative to the run's folder. It holds a digest of the robot, so an edited file is studied anew.
    pub folder: String,
}

/// The folders that a run already has for its robots, by their stems.
pub(super) fn earlier_folders(out: &Path) -> HashMap<String, Vec<String>> {
    let entries = std::fs::read_dir(out.join(ROBOTS_FOLDER)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok()).sorted();
    names
        .filter_map(|name| Some((name.rsplit_once('-')?.0.to_owned(), format!("{ROBOTS_FOLDER}/{name}"))))
        .into_group_map()
}

/// Whether a stored robot with its payload is this machine, whatever was guessed for it then.
fn is_same_machine(stored: &Robot, robot: &Robot, payload_kg: f64) -> bool {
    let figures = |robot: &Robot| {
        let links = robot.bodies[1..]
            .iter()
            .flat_map(|body| [body.inertial.mass_kg, body.parent_from_body.position_m.length()]);
        let motors = robot.joints.iter().map(|joint| joint.actuator.torque_limit_nm);
        let feet = robot.feet.iter().map(|foot| foot.shapes[0].owner_from_shape.position_m.length());
        links.chain(motors).chain(feet).chain([robot.mass_kg()]).collect::<Vec<f64>>()
    };
    let (old, new) = (figures(stored), figures(&robot.carrying(payload_kg)));
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| (old - new).abs() < 1e-9)
}

impl Subject {
    pub fn new(
        given: &str,
        imported: Result<Imported, RobotError>,
        job: &DesignJob,
        earlier: &HashMap<String, Vec<String>>,
    ) -> Result<Self, String> {
        let imported = imported.map_err(|error| error.to_string())?;
        let space = DesignSpace::new(&imported.robot, &job.constraints.for_file(&imported))
            .map_err(|error| format!("{given}: {error}"))?;
        let file_stem = imported.source.path.as_deref().and_then(Path::file_stem);
        let name = file_stem.map_or(imported.robot.name.as_ref().into(), |stem| stem.to_string_lossy());
        let stem = export::file_stem(&name.chars().take(40).collect::<String>());
        let own = format!("{ROBOTS_FOLDER}/{stem}-{}", digest(&(&imported.robot, &imported.source.text)));
        // The digest of version 1 cannot be worked out again, so its study is found by what it holds.
        let has_its_study = |folder: &&String| {
            let study = read_json::<Study>(&job.out.join(folder).join(STUDY_FILE));
            study.is_ok_and(|it| {
                it.is_of_version_1() && is_same_machine(&it.original, &imported.robot, job.task.payload_kg)
            })
        };
        let namesakes = earlier.get(&stem).filter(|folders| !folders.contains(&own));
        let folder = namesakes.into_iter().flatten().find(has_its_study).cloned().unwrap_or(own);
        Ok(Self { imported, space, stem, folder })
    }

    /// A path or a name that reads it again.
    pub fn source(&self, given: &str) -> String {
        let path = self.imported.source.path.as_deref().and_then(|path| path.canonicalize().ok());
        path.map_or(given.to_owned(), |path| path.display().to_string())
    }

    /// One of its files, relative to the run's folder.
    pub fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.folder)
    }

    pub fn study_file(&self) -> String {
        self.file(STUDY_FILE)
    }

    /// The study that an earlier run of the same job finished.
    pub fn stored_study(&self, out: &OutFolder, payload_kg: f64) -> Option<Study> {
        let mut study: Study = read_json(&out.join(self.study_file())).ok()?;
        if study.is_of_version_1() {
            for robot in [&mut study.original].into_iter().chain(study.redesign.as_mut().map(|it| &mut it.robot)) {
                robot.bodies[0].inertial.mass_kg -= payload_kg;
                robot.task_scale = self.imported.robot.task_scale;
            }
        }
        Some(study)
    }

    /// Writes the study last, since it marks the robot as done.
    pub fn store(&self, out: &OutFolder, findings: &Findings) -> Result<(), JobError> {
        if let Some(searches) = findings.iterates.len().checked_sub(1) {
            let flat: Vec<Vec<f32>> = findings.iterates.iter().map(|course| course.concat()).collect();
            let mut tensors = Vec::new();
            for (index, (values, course)) in flat.iter().zip(&findings.iterates).enumerate() {
                let name = if index < searches { format!("search_{index}") } else { "refinement".into() };
                let view = TensorView::new(
                    Dtype::F32,
                    vec![course.len(), values.len() / course.len()],
                    bytemuck::cast_slice(values),
                );
                tensors.push((name, view.map_err(JobError::failed)?));
            }
            let version = HashMap::from([("version".to_owned(), Run::VERSION.to_string())]);
            out.write(
                &self.file(ITERATES_FILE),
                &safetensors::serialize(tensors, Some(version)).map_err(JobError::failed)?,
            )?;
        }
        out.write(&self.study_file(), &serde_json::to_vec(&findings.study).map_err(JobError::failed)?)
    }
}
