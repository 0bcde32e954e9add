//! Reads the stored iterates of a run's searches back as robots.

use std::path::Path;

use bodyshop_design::{DesignSpace, robots_of};
use bodyshop_record::Outcome;
use bodyshop_robots::Robot;
use bodyshop_view::{Folder, Subject};
use safetensors::SafeTensors;

use super::constraints::for_robot;
use super::subject::ITERATES_FILE;

/// Every iterate of each of a robot's candidates; `None` if they are lost, or the original's file has changed.
pub fn stored_searches(folder: &Folder, outcome: &Outcome, subject: &Subject) -> Option<Vec<Vec<Robot>>> {
    let constraints = serde_json::from_value(folder.run.constraints.clone()).ok()?;
    let space = DesignSpace::new(&subject.imported.robot, &for_robot(&constraints, &subject.imported)).ok();
    let space = space.filter(|space| space.original() == subject.study.original)?;
    let path = Path::new(outcome.study.as_ref()?).with_file_name(ITERATES_FILE);
    let bytes = std::fs::read(folder.path.join(path)).ok()?;
    let tensors = SafeTensors::deserialize(&bytes).ok()?;
    let search = |index: usize| {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(tensors.tensor(&format!("search_{index}")).ok()?.data());
        Some(robots_of(&values.chunks_exact(space.dim()).map(|design| (&space, design)).collect::<Vec<_>>()))
    };
    (0..subject.study.redesign.as_ref()?.candidates.len()).map(search).collect()
}
