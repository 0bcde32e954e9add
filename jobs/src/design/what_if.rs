//! The variants of one robot of a finished run, for the explorer.

use std::cell::OnceCell;
use std::path::PathBuf;

use bodyshop_design::{Appraiser, BoxError, Constraints, DesignSpace, Variable, robots_of};
use bodyshop_learn::Agent;
use bodyshop_record::{Change, RobotResult};
use bodyshop_robots::{Format, Imported, Robot, export};
use bodyshop_view::explorer::{Slider, Variants};
use bodyshop_view::{Folder, StudiedRobot};
use itertools::Itertools;

use super::stored::{StoredPolicy, stored_searches};
use crate::digest;

/// In a run's folder, the designs that were saved from the explorer.
const SAVED_FOLDER: &str = "saved";
/// The changes that are named, and the share of its range that a variable must have moved by to count as one.
const MOST_NAMED: usize = 5;
const LEAST_MOVE: f64 = 0.01;

/// One robot, and the space around its result.
pub struct WhatIf<'a> {
    policy: &'a StoredPolicy,
    folder: PathBuf,
    imported: Imported,
    original: DesignSpace,
    exported: DesignSpace,
    searches: Vec<Vec<Robot>>,
    /// Filled when it is first asked, since that takes rollouts.
    appraiser: OnceCell<Appraiser<'a, Agent>>,
}

impl<'a> WhatIf<'a> {
    /// Sliders start from the exported robot, so any motors that it was given stay.
    pub fn new(
        folder: &Folder,
        result: &RobotResult,
        studied: &StudiedRobot,
        policy: &'a StoredPolicy,
    ) -> Result<Self, BoxError> {
        let constraints = Constraints { payload_kg: policy.live.0.task().payload_kg, ..Constraints::default() };
        Ok(Self {
            policy,
            folder: folder.path.clone(),
            imported: studied.imported.clone(),
            original: DesignSpace::new(&studied.study.original, &constraints)?,
            exported: DesignSpace::new(result.exported(&studied.study).1, &constraints)?,
            searches: stored_searches(folder, result, studied).unwrap_or_default(),
            appraiser: OnceCell::new(),
        })
    }
}

impl Variants for WhatIf<'_> {
    fn searches(&self) -> Vec<Vec<Robot>> {
        self.searches.clone()
    }

    fn sliders(&self) -> Vec<Slider> {
        let slider = |(_, it): (usize, &Variable)| {
            let (name, unit, hardware) = (it.name.clone(), it.unit.into(), !it.parameter.is_control());
            Slider { name, unit, value: it.value, min: it.min, max: it.max, hardware }
        };
        self.exported.variables().map(slider).collect()
    }

    fn build(&self, values: &[f64]) -> Robot {
        let mut design = self.exported.origin();
        for ((index, variable), value) in self.exported.variables().zip(values) {
            design[index] = variable.coordinate_of(value.clamp(variable.min, variable.max));
        }
        robots_of(&[(&self.exported, &design)]).remove(0)
    }

    fn differences(&self, robot: &Robot) -> String {
        let Ok(measured) = DesignSpace::new(robot, &Constraints::default()) else { return String::new() };
        let moved = self.original.variables().filter_map(|(_, old)| {
            let new = measured.variables().find(|(_, it)| it.name == old.name)?.1;
            let share = (new.value - old.value).abs() / (old.max - old.min);
            let amount = Change::new("", "", old.unit, [old.value, new.value], false).amount();
            (share > LEAST_MOVE)
                .then(|| (old.parameter.is_control(), share, format!("{} {amount}", old.name.replace('_', " "))))
        });
        let moved = moved.sorted_by(|left, right| left.0.cmp(&right.0).then(right.1.total_cmp(&left.1))).map(|it| it.2);
        let motors =
            robot.joints.iter().zip(self.original.original().joints).filter(|(new, old)| new.motor != old.motor);
        let all = motors.map(|(new, _)| format!("motor {}", new.motor)).unique().chain(moved).collect_vec();
        let more = all.len().checked_sub(MOST_NAMED + 1).map(|more| format!("and {} more", more + 1));
        Some(all.into_iter().take(MOST_NAMED).chain(more).join(", "))
            .filter(|it| !it.is_empty())
            .unwrap_or("as the original".into())
    }

    fn prediction(&self, robot: &Robot) -> Result<String, BoxError> {
        let agent = &self.policy.live.0;
        if self.appraiser.get().is_none() {
            self.appraiser.set(Appraiser::new(agent, agent.search_backend(2), &self.exported.original())?).ok();
        }
        let expected =
            self.appraiser.get().expect("it has just been set").compare([&self.original.original(), robot])?;
        let energy = expected.energy_percent.map_or(String::new(), |percent| format!(", energy {percent:+.1}%"));
        Ok(format!("The critic predicts, against the original: score {:+.1}%{energy}", expected.return_percent))
    }

    fn save(&self, robot: &Robot) -> Result<RobotResult, BoxError> {
        let stem = export::file_stem(&format!("{}_{}", robot.name, digest(robot)));
        let (folder, policy) =
            (self.folder.join(SAVED_FOLDER), self.policy.model.onnx(robot, self.policy.live.0.task()));
        let extras =
            export::Extras { ground: self.policy.live.0.task().terrain.shown().ground(), policy: Some(policy) };
        export::write_with(&self.imported, robot, &folder, &stem, &[Format::Urdf, Format::Mjcf], extras)?;
        let [file, policy] = ["urdf", "policy.onnx"].map(|ending| Some(format!("{SAVED_FOLDER}/{stem}.{ending}")));
        Ok(RobotResult { file, policy, ..RobotResult::default() })
    }
}
