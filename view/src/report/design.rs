//! The report of a design run.

use bodyshop_record::{Change, RobotResult, Summary, Verdict};
use bodyshop_robots::{Robot, significant};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;

use super::download::{Download, csv_text};
use super::{Cell, Entry, FEW_ROBOTS, Picture, Report, Table, analysis, drawing, motors};
use crate::folder::{Folder, StudiedRobot};

/// Past this many robots, sections have no plots, so that the page opens quickly.
const PLOTTED_ROBOTS: usize = 50;
/// The policies of this many robots go inside the page, at about 0.6 MB each.
const EMBEDDED_POLICIES: usize = 40;

const COLUMNS: [&str; 7] = ["Gain", "By hardware", "Power", "Tracking error", "Falls", "Mass", "Parts changed"];

/// How figures and verdicts come about, for the foot of the page.
pub(super) const SCORE: &str = "The walking score, or return, adds up a reward for following velocity commands over 20 s, \
    less penalties for effort and rough motion. It is at most 62.";
const METHOD: &str = "Each robot is compared with its original, and with its original under a controller that was tuned with \
    the same effort. All three meet the same commands and pushes, which played no part in choosing them. A gain counts if \
    its 95% interval lies above zero, allowing for chance over the whole run, and hardware changes only if it beats both. \
    Everything is simulated, and holds for this policy and this task.";

/// The constraints that are not the defaults, with the keys of their file.
pub(super) fn constraints_in_words(constraints: &Value) -> String {
    let is_set = |value: &Value| match value {
        Value::Array(list) => !list.is_empty(),
        Value::Object(table) => !table.is_empty(),
        other => !other.is_null() && *other != 0.0 && *other != "default",
    };
    let entries = constraints
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| is_set(value) && (*key != "unlike_legs" || **value == true));
    let clause = |(key, value): (&String, &Value)| match (key.as_str(), value.as_array()) {
        ("motors", Some(rows)) => format!("motors from a table of {}", rows.len()),
        _ => format!("{key} = {value}"),
    };
    Some(entries.map(clause).join("; ")).filter(|text| !text.is_empty()).unwrap_or("none".into())
}

impl Folder {
    /// Reads and draws every robot.
    pub fn report(&self) -> Report {
        let run = &self.run;
        let (title, lead) = match self.results.as_slice() {
            [only] => (format!("Redesign of {}", self.name(only)), only.headline()),
            all => (format!("Redesign of {} robots", all.len()), batch_headline(all)),
        };
        let facts = [
            ("Task", run.task_in_words.clone()),
            ("Constraints", constraints_in_words(&run.constraints)),
            (
                "Run",
                format!(
                    "{} effort, {} episodes, seed {}, method {}, model {}",
                    run.effort, run.episodes, run.seed, run.method, run.model
                ),
            ),
        ];
        Report {
            title,
            lead,
            facts: facts.into_iter().filter(|fact| !fact.1.is_empty()).collect(),
            method: vec![SCORE.into(), METHOD.into()],
            columns: COLUMNS.into(),
            entries: self.results.par_iter().enumerate().map(|(place, result)| self.entry(place, result)).collect(),
            ..Report::default()
        }
    }

    fn entry(&self, place: usize, result: &RobotResult) -> Entry {
        let mut entry = Entry {
            robot: self.name(result).into(),
            anchor: self.anchor(result),
            status: result.status.name().into(),
            headline: result.headline(),
            remarks: result.reason.iter().chain(&result.profile).chain(&result.notes).cloned().collect(),
            cells: cells(result).unwrap_or_default(),
            ..Entry::default()
        };
        if result.study.is_none() {
            return entry;
        }
        let parts = csv_text(
            &["part", "quantity", "unit", "before", "after", "hardware", "old motor", "new motor", "names"],
            result.changes.iter().map(part_row),
        );
        entry.downloads.extend(self.bundle(result, &parts, place < EMBEDDED_POLICIES));
        entry.downloads.push(Download::inside("Parts list (CSV)", "parts.csv", "text/csv", parts.as_bytes()));
        entry.tables = vec![change_table("Changes to the hardware", &result.changes, true), measurements(result)];
        let meshes = result.mesh_changes.iter().map(ToString::to_string).unique().collect_vec();
        entry.lists.push(("Meshes to remodel", if meshes.is_empty() { result.stale_meshes.clone() } else { meshes }));
        match self.studied(result) {
            Ok(studied) => self.with_study(entry, result, studied),
            Err(error) => Entry { remarks: [entry.remarks.clone(), vec![error.to_string()]].concat(), ..entry },
        }
    }

    fn with_study(
        &self,
        mut entry: Entry,
        result: &RobotResult,
        StudiedRobot { study, imported }: StudiedRobot,
    ) -> Entry {
        let (adopted, robot) = result.exported(&study);
        let (place, name) = (adopted as usize, adopted.name());
        let robots: Vec<(&str, &Robot)> =
            [("Original", &study.original)].into_iter().chain((place > 0).then_some((name, robot))).collect();
        entry.picture = Some(Picture::side_by_side(&imported, &robots, self.results.len() <= FEW_ROBOTS));
        entry.drawing = Some(drawing::dimensioned(&robots));
        if study.is_of_version_1() && place > 0 {
            let changes = study.redesign.as_ref().map_or(&[][..], |redesign| &redesign.changes);
            entry.tables[0] = change_table("Largest changes to the hardware", changes, true);
            entry.tables.push(change_table("Largest changes to the controller", changes, false));
        }
        entry.tables.extend([
            link_table(&study.original, robot),
            motors::table(result),
            change_table("Changes to the controller", &result.changes, false),
        ]);
        entry.lists.push(("Guesses and repairs made on import", imported.notes));
        if self.results.len() <= PLOTTED_ROBOTS {
            entry.plots = study.duties.get(place).map(|duty| motors::plots(result, robot, duty)).unwrap_or_default();
            entry.analysis = analysis::of(&study, place == 2);
        }
        entry
    }
}

fn batch_headline(results: &[RobotResult]) -> String {
    let improved = || results.iter().filter(|result| result.status == Verdict::Improved);
    let gains =
        improved().filter_map(RobotResult::gains_percent).map(|gains| gains[0]).sorted_by(f64::total_cmp).collect_vec();
    let rebuilt = improved().filter(|result| result.reason.is_none()).count();
    gains.get(gains.len() / 2).map_or("No robot was improved".into(), |median| {
        format!(
            "{} improved, by a median of {median:.0}%: {rebuilt} with new parts, {} by retuning alone",
            gains.len(),
            gains.len() - rebuilt
        )
    })
}

fn cells(result: &RobotResult) -> Option<Vec<Cell>> {
    let (before, after, [gain, hardware]) =
        (result.original_rollouts.as_ref()?, result.rollouts.as_ref()?, result.gains_percent()?);
    let percent = |value: f64| Cell { text: if value == 0.0 { String::new() } else { format!("{value:+.1}%") }, value };
    let pair = |before: f64, after: f64, unit: &str| {
        let [old, new] = [before, after].map(significant);
        Cell { text: if old == new { format!("{new}{unit}") } else { format!("{old} → {new}{unit}") }, value: after }
    };
    let changed = result.hardware_changes().count();
    Some(vec![
        percent(gain),
        percent(hardware),
        // Version 1 measured no heat.
        if after.electrical_power_w > 0.0 {
            pair(before.electrical_power_w, after.electrical_power_w, " W")
        } else {
            Cell::default()
        },
        pair(before.tracking_error_mps, after.tracking_error_mps, " m/s"),
        pair((100.0 * before.fall_rate).round(), (100.0 * after.fall_rate).round(), "%"),
        pair(result.original_mass_kg?, result.mass_kg?, " kg"),
        Cell { text: if changed > 0 { changed.to_string() } else { String::new() }, value: changed as f64 },
    ])
}

fn part_row(change: &Change) -> Vec<String> {
    let [old, new] = change.motors.clone().unwrap_or_default();
    let Change { part, quantity, unit, before, after, hardware, names, .. } = change.clone();
    vec![part, quantity, unit, before.to_string(), after.to_string(), hardware.to_string(), old, new, names.join(" ")]
}

fn change_table(title: &str, changes: &[Change], hardware: bool) -> Table {
    let row = |change: &Change| {
        let difference = change.after - change.before;
        let by = if change.motors.is_some() {
            String::new()
        } else {
            format!("{}{}", if difference > 0.0 { "+" } else { "" }, significant(difference))
        };
        vec![change.part.clone(), change.quantity.clone(), change.amount(), by]
    };
    Table::new(
        title,
        &["part", "quantity", "before → after", "by"],
        3,
        changes.iter().filter(|it| it.hardware == hardware).map(row),
    )
}

/// What follows from the changes. Links that change alike share a row.
fn link_table(original: &Robot, robot: &Robot) -> Table {
    let masses = original
        .bodies
        .iter()
        .zip(&robot.bodies)
        .map(|(old, new)| ([old, new].map(|it| significant(it.inertial.mass_kg)), &*old.name));
    let mut rows: Vec<([String; 2], Vec<&str>)> = Vec::new();
    for (masses, name) in masses.filter(|([old, new], _)| old != new) {
        match rows.iter_mut().find(|row| row.0 == masses) {
            Some(row) => row.1.push(name),
            None => rows.push((masses, vec![name])),
        }
    }
    let row = |([old, new], names): ([String; 2], Vec<&str>)| vec![names.join(", "), format!("{old} → {new} kg")];
    Table::new("What the links then weigh", &["links", "mass, with motors"], 1, rows.into_iter().map(row))
}

/// Every figure of the three robots, so that each trade-off shows.
fn measurements(result: &RobotResult) -> Table {
    let redesign = result.rollouts.as_ref().filter(|_| result.status == Verdict::Improved && result.reason.is_none());
    let sides = [
        ("original", result.original_rollouts.as_ref()),
        ("retuned", result.retuned_rollouts.as_ref()),
        ("redesign", redesign),
    ];
    let sides: Vec<(usize, &str, &Summary)> =
        sides.into_iter().enumerate().filter_map(|(at, (name, it))| Some((at, name, it?))).collect();
    let rows = result.figures().into_iter().map(|(name, values)| {
        [name.to_owned()].into_iter().chain(sides.iter().map(|side| significant(values[side.0]))).collect()
    });
    let intervals = [
        ("gain over the original, %", [None, result.controller_gain_percent_ci95, result.gain_percent_ci95]),
        ("gain over the retuned, %", [None, None, result.hardware_gain_percent_ci95]),
        ("gain in score", [None, None, result.gain_ci95.filter(|_| result.goal.is_none())]),
    ];
    let interval = |it: Option<[f64; 2]>| it.map_or(String::new(), |[low, high]| format!("{low:+.1} to {high:+.1}"));
    let intervals = intervals.into_iter().filter(|(_, all)| sides.iter().any(|side| all[side.0].is_some()));
    let intervals = intervals.map(|(name, all)| {
        [name.to_owned()].into_iter().chain(sides.iter().map(|side| interval(all[side.0]))).collect()
    });
    let header: Vec<&str> = [""].into_iter().chain(sides.iter().map(|side| side.1)).collect();
    let episodes = sides.first().map_or(0, |side| side.2.episodes);
    Table::new(&format!("Measured over {episodes} walks of 20 s"), &header, 1, rows.chain(intervals))
}
