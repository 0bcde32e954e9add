//! Reads a finished run back: the model and task of each robot, and the iterates of its searches.

use std::path::Path;

use bodyshop_design::{Constraints, DesignSpace, Parameter, Parameters, Space, robots_of};
use bodyshop_engine::TaskSettings;
use bodyshop_learn::{Agent, Compute, Model};
use bodyshop_record::{RobotResult, Run};
use bodyshop_robots::Robot;
use bodyshop_view::{Folder, StudiedRobot};
use safetensors::SafeTensors;

use super::subject::ITERATES_FILE;
use crate::{JobError, Live, NamedModel};

/// The model that verified a robot, ready to run on the run's task.
pub struct StoredPolicy {
    pub(super) model: Model,
    /// Walks it.
    pub live: Live,
}

impl StoredPolicy {
    /// Reads it from the run's folder, unless another is given `instead`.
    pub fn open(
        folder: &Folder,
        result: &RobotResult,
        instead: Option<&Model>,
        compute: &Compute,
    ) -> Result<Self, JobError> {
        let own = folder.path.join(result.model.as_deref().unwrap_or(Run::MODEL_FILE));
        let model = match instead {
            Some(model) => model.clone(),
            // Version 1 only names its model.
            None => {
                NamedModel::open(Some(if own.exists() { &own } else { Path::new(&folder.run.model) }))
                    .map_err(|error| {
                        JobError::BadInput(format!("the run's model cannot be read ({error}); name it with --model"))
                    })?
                    .model
            }
        };
        let task: Option<TaskSettings> = serde_json::from_value(folder.run.task.clone()).map_err(JobError::failed)?;
        Ok(Self { live: Live(Agent::new(&model, compute).with_task(task.unwrap_or(model.card.task.clone()))), model })
    }
}

/// The constraints that give version 1's default space, in which each of the paper's types moved unless it was held.
fn as_in_version_1(constraints: Constraints) -> Constraints {
    let moved = Parameter::all().filter(|&it| it < Parameter::Clock && constraints.frees(it));
    Constraints { only: moved.map(Parameters::One).collect(), ..constraints }
}

/// Every iterate of each of a robot's candidates; `None` if they are lost.
pub(super) fn stored_searches(
    folder: &Folder,
    result: &RobotResult,
    studied: &StudiedRobot,
) -> Option<Vec<Vec<Robot>>> {
    let (study, redesign) = (&studied.study, studied.study.redesign.as_ref()?);
    let mut constraints: Constraints = serde_json::from_value(folder.run.constraints.clone()).ok()?;
    constraints.payload_kg = folder.run.task["payload_kg"].as_f64().unwrap_or(0.0);
    if study.is_of_version_1() && constraints.space == Space::Default {
        constraints = as_in_version_1(constraints);
    }
    let space =
        DesignSpace::new(redesign.start.as_ref().unwrap_or(&study.original), &constraints.for_file(&studied.imported))
            .ok()?;
    let bytes = std::fs::read(folder.path.join(result.study.as_ref()?).with_file_name(ITERATES_FILE)).ok()?;
    let tensors = SafeTensors::deserialize(&bytes).ok()?;
    let search = |index: usize| {
        let tensor =
            tensors.tensor(&format!("search_{index}")).ok().filter(|it| it.shape().last() == Some(&space.dim()))?;
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(tensor.data());
        Some(robots_of(&values.chunks_exact(space.dim()).map(|design| (&space, design)).collect::<Vec<_>>()))
    };
    (0..redesign.candidates.len()).map(search).collect()
}
