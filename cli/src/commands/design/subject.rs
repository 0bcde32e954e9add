//! One robot of a run, and its files.

use std::collections::HashMap;
use std::path::Path;

use bodyshop_design::{Constraints, DesignSpace, Findings};
use bodyshop_record::{Outcome, Status, Study, read_json};
use bodyshop_robots::{Format, Imported, Robot, RobotError, export};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use sha2::{Digest, Sha256};

use super::constraints::for_robot;
use crate::out_folder::OutFolder;

/// The folder of a run that holds one folder for each robot.
pub const ROBOTS_FOLDER: &str = "robots";

/// Beside a robot's study: the design vectors of each search, and of the refinement.
pub const ITERATES_FILE: &str = "iterates.safetensors";

/// A robot that could be read and whose constraints can be met.
pub struct Subject {
    pub imported: Imported,
    pub space: DesignSpace,
    /// Its name, fit for a file.
    stem: String,
    /// Relative to the run's folder. It holds a digest of the robot, so an edited file is studied anew.
    pub folder: String,
}

/// A short digest of anything that can be written as JSON.
pub fn digest(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("plain data");
    Sha256::digest(json)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Subject {
    pub fn new(given: &str, imported: Result<Imported, RobotError>, constraints: &Constraints) -> Result<Self, String> {
        let imported = imported.map_err(|error| error.to_string())?;
        let space = DesignSpace::new(&imported.robot, &for_robot(constraints, &imported))
            .map_err(|error| format!("{given}: {error}"))?;
        let name = imported
            .source
            .path
            .as_deref()
            .and_then(Path::file_stem)
            .map_or(imported.robot.name.as_ref().into(), |stem| stem.to_string_lossy());
        let stem = export::file_stem(&name.chars().take(40).collect::<String>());
        let folder = format!("{ROBOTS_FOLDER}/{stem}-{}", digest(&(&imported.robot, &imported.source.text)));
        Ok(Self { imported, space, stem, folder })
    }

    fn study_file(&self) -> String {
        format!("{}/study.json", self.folder)
    }

    /// The study that an earlier run of the same command finished.
    pub fn stored_study(&self, out: &OutFolder) -> Option<Study> {
        read_json(&out.join(self.study_file())).ok()
    }

    /// Writes the study last, since it marks the robot as done.
    pub fn store(&self, out: &OutFolder, findings: &Findings) -> anyhow::Result<()> {
        if let Some(searches) = findings.iterates.len().checked_sub(1) {
            let flat: Vec<Vec<f32>> = findings.iterates.iter().map(|course| course.concat()).collect();
            let mut tensors = Vec::new();
            for (index, values) in flat.iter().enumerate() {
                let name = if index < searches { format!("search_{index}") } else { "refinement".into() };
                let shape = vec![values.len() / self.space.dim(), self.space.dim()];
                tensors.push((name, TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values))?));
            }
            let version = HashMap::from([("version".to_owned(), bodyshop_record::Run::VERSION.to_string())]);
            out.write(&format!("{}/{ITERATES_FILE}", self.folder), &safetensors::serialize(tensors, Some(version))?)?;
        }
        out.write(&self.study_file(), &serde_json::to_vec(&findings.study)?)
    }

    /// Writes a URDF, an MJCF and their profiles, and gives the URDF's path in the run's folder and its stale meshes.
    fn export(&self, out: &OutFolder, robot: &Robot, suffix: &str) -> Result<(String, Vec<String>), RobotError> {
        let stem = format!("{}_{suffix}", self.stem);
        let written =
            export::write(&self.imported, robot, &out.join(&self.folder), &stem, &[Format::Urdf, Format::Mjcf])?;
        Ok((format!("{}/{stem}.urdf", self.folder), written.stale_meshes.into_iter().map(|mesh| mesh.path).collect()))
    }

    /// Exports the redesign if it is an improvement, and the original if not. `tune` is the command that fine-tunes.
    pub fn conclude(
        &self,
        out: &OutFolder,
        given: &str,
        study: &Study,
        improved: bool,
        tune: &str,
    ) -> Result<Outcome, RobotError> {
        let adopted = study.redesign.as_ref().filter(|_| improved);
        let (robot, rollouts) =
            adopted.map_or((&study.original, study.rollouts), |redesign| (&redesign.robot, redesign.rollouts));
        let reason = match &study.redesign {
            Some(_) if improved => None,
            None => Some(format!(
                "the model cannot walk it (tracking error {:.2} m/s against {:.2} standing still, {:.0}% of episodes fall); \
                 fine-tune with `{tune}`, then add `--model tuned` and a new --out",
                rollouts.tracking_error_mps,
                rollouts.standing_error_mps,
                100.0 * rollouts.fall_rate
            )),
            Some(redesign) => {
                let [low, high] = redesign.gain.ci95();
                let doubt = if low > 0.0 {
                    "which could be chance in a batch this large"
                } else {
                    "which is not clearly above zero"
                };
                let mut reason =
                    format!("the best design gained {:+.2} ({low:+.2} to {high:+.2}), {doubt}", redesign.gain.mean);
                if !self.space.admits_original() {
                    let (file, _) = self.export(out, &redesign.robot, "constrained")?;
                    reason +=
                        &format!("; the original breaks the constraints, and that design, which meets them, is {file}");
                }
                Some(reason)
            }
        };
        let (file, stale_meshes) = self.export(out, robot, if improved { "redesign" } else { "original" })?;
        let source = self.imported.source.path.as_deref().and_then(|path| path.canonicalize().ok());
        Ok(Outcome {
            source: source.map_or(given.to_owned(), |path| path.display().to_string()),
            status: if improved { Status::Improved } else { Status::Unchanged },
            reason,
            file: Some(file),
            stale_meshes,
            study: Some(self.study_file()),
            original_return: Some(study.rollouts.mean_return),
            mean_return: Some(rollouts.mean_return),
            gain_ci95: Some(adopted.map_or([0.0; 2], |redesign| redesign.gain.ci95())),
            original_mass_kg: Some(study.original.mass_kg()),
            mass_kg: Some(robot.mass_kg()),
            original_rollouts: Some(study.rollouts),
            rollouts: Some(rollouts),
            search_gain: study.redesign.as_ref().map(|redesign| redesign.search_gain.mean),
            random_starts: study.redesign.as_ref().map(|redesign| redesign.lifts.clone()).unwrap_or_default(),
            ..Outcome::failed(given, "")
        })
    }
}
