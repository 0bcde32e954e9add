//! `run.json`: what a run is made with, and whether a folder's earlier run is the same one.

use bodyshop_design::Plan;
use bodyshop_learn::Model;
use bodyshop_record::{RobotResult, Run};
use serde_json::{Value, json};

use super::{DesignJob, EffortLevel, REPORT_FILE};
use crate::{JobError, NamedModel, OutFolder, upgrade_task};

/// The job with one payload, which is the task's. A folder that was begun with the shipped model goes on with its copy
/// of it, whatever is shipped now.
pub(super) fn settled(job: &DesignJob) -> Result<DesignJob, JobError> {
    let (mut job, copy) = (job.clone(), job.out.join(Run::MODEL_FILE));
    job.task.payload_kg = job.task.payload_kg.max(std::mem::take(&mut job.constraints.payload_kg));
    let was_shipped = Run::read(&job.out).is_ok_and(|run| run.model == NamedModel::SHIPPED);
    if job.model.name == NamedModel::SHIPPED && was_shipped && copy.exists() {
        job.model.model = Model::load(&copy)?;
    }
    Ok(job)
}

/// Takes the job's folder and keeps a copy of the model there.
pub(super) fn claim(job: &DesignJob, level: EffortLevel, plan: &Plan) -> Result<OutFolder, JobError> {
    let asked = json!(Run {
        version: Run::VERSION,
        model: job.model.name.clone(),
        model_digest: job.model.model.digest(),
        method: plan.method.to_string(),
        effort: level.pick("quick", "full").into(),
        episodes: plan.effort.verifying_episodes,
        refit_steps: job.refit_steps,
        random_starts: plan.random_starts,
        seed: plan.seed,
        constraints: json!(job.constraints),
        task: json!(job.task),
        task_in_words: job.task.to_string(),
    });
    let align = |stored: &mut Value| {
        if stored["version"] == 1 {
            upgrade_task(stored, &asked);
            // It kept no copy of its model, and each of its studies stands alone.
            if stored["model"] == NamedModel::SHIPPED && asked["model"] == NamedModel::SHIPPED {
                stored["model_digest"] = asked["model_digest"].clone();
            }
        }
        // These only name what the digest and the task already fix.
        for key in ["model", "task_in_words"] {
            stored[key] = asked[key].clone();
        }
    };
    let out =
        OutFolder::claim(&job.out, (Run::FILE, &asked), align, &[RobotResult::FILE, REPORT_FILE, Run::MODEL_FILE])?;
    if !out.join(Run::MODEL_FILE).exists() {
        job.model.model.save(&out.join(Run::MODEL_FILE))?;
    }
    Ok(out)
}
