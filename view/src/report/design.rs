//! The report of a design run.

use bodyshop_record::{
    Change, CoordinateGroup, Estimate, Lift, Redesign, RobotResult, Stage, Summary, Verdict, Waypoint,
};
use rayon::prelude::*;

use super::{Entry, FEW_ROBOTS, Figures, HeatMap, Picture, Report, Table};
use crate::folder::{Folder, StudiedRobot};
use crate::plot::{Mark, Plot, Point, Series};

const MOST_ROWS: usize = 8;

impl Folder {
    /// Reads and draws every robot.
    pub fn report(&self) -> Report {
        let run = &self.run;
        let title = match self.results.as_slice() {
            [only] => format!("Redesign of {}", self.name(only)),
            all => format!("Redesign of {} robots", all.len()),
        };
        let method = vec![
            "The gain is the redesign's return less the original's, over paired episodes that played no part in choosing it. \
             A robot is improved if its gain is above zero with the false discovery rate held at 5% over the run; \
             otherwise its original is returned. Gains hold for this policy, tracking velocity commands on flat ground."
                .into(),
            format!("Method {}, {} effort, seed {}, model {}.", run.method, run.effort, run.seed, run.model),
        ];
        let entries = self.results.par_iter().map(|result| self.entry(result)).collect();
        Report { title, method, entries, ..Report::default() }
    }

    fn entry(&self, result: &RobotResult) -> Entry {
        let mut entry = Entry {
            robot: self.name(result).into(),
            status: result.status.name().into(),
            remarks: result.reason.iter().chain(&result.profile).chain(&result.notes).cloned().collect(),
            file: result.file.clone(),
            figures: figures(result),
            ..Entry::default()
        };
        if !result.stale_meshes.is_empty() {
            let meshes = result.stale_meshes.join(", ");
            entry
                .remarks
                .push(format!("These meshes keep their old size, although their links have changed: {meshes}"));
        }
        if result.study.is_none() {
            return entry;
        }
        let StudiedRobot { study, imported } = match self.studied(result) {
            Ok(studied) => studied,
            Err(error) => {
                entry.remarks.push(error.to_string());
                return entry;
            }
        };
        let is_improved = result.status == Verdict::Improved && result.reason.is_none();
        let mut robots = vec![("Original", &study.original)];
        let mut rollouts = vec![("original", &study.rollouts)];
        rollouts.extend(study.retuned.iter().map(|retuned| ("retuned", &retuned.rollouts)));
        if let Some(redesign) = &study.redesign {
            robots.push((if is_improved { "Redesign" } else { "Best candidate" }, &redesign.robot));
            rollouts.push((if is_improved { "redesign" } else { "candidate" }, &redesign.rollouts));
            if !is_improved {
                entry.remarks.push(
                    "What follows describes the best candidate. The exported file has the original's hardware.".into(),
                );
            }
        }
        entry.picture = Some(Picture::side_by_side(&imported, &robots, self.results.len() <= FEW_ROBOTS));
        entry.tables.push(rollout_table(&rollouts, study.redesign.as_ref()));
        if let Some(redesign) = &study.redesign {
            entry.plots.push(search_plot(&redesign.path));
            entry.tables.extend([
                change_table("Changes to the hardware", &redesign.changes, true),
                change_table("Changes to the controller", &redesign.changes, false),
                solo_table(&redesign.groups),
                lift_table(&redesign.lifts),
            ]);
            let update = "Signed RMS of the design's coordinates; ±1 is the edge of the design space.";
            let gradient = "Signed RMS of the critic's gradient at the original.";
            entry.heat_maps = vec![
                heat_map("What changed", update, &redesign.groups, |group| group.update),
                heat_map("What the critic asked for", gradient, &redesign.groups, |group| group.gradient),
            ];
        }
        Entry { notes: imported.notes, ..entry }
    }
}

fn figures(result: &RobotResult) -> Option<Figures> {
    Some(Figures {
        original_return: result.original_return?,
        redesign_return: result.mean_return?,
        gain_ci95: result.gain_ci95?,
        original_mass_kg: result.original_mass_kg?,
        mass_kg: result.mass_kg?,
    })
}

fn search_plot(path: &[Waypoint]) -> Plot {
    let predicted = path.iter().map(|waypoint| (waypoint.step as f64, f64::from(waypoint.value_gain)));
    let measured = |label: &str, stage: Stage| {
        let point = |Waypoint { step, probe_gain, .. }: &Waypoint| Point {
            x: *step as f64,
            y: probe_gain.mean,
            interval: Some(probe_gain.ci95()),
        };
        let points: Vec<_> = path.iter().filter(|waypoint| waypoint.stage == stage).map(point).collect();
        (!points.is_empty()).then(|| Series { label: label.into(), mark: Mark::Dots, points })
    };
    let series = [
        Some(Series::line("critic's value", predicted)),
        measured("rollouts, search", Stage::Search),
        measured("rollouts, refining", Stage::Refinement),
    ];
    Plot {
        title: "Predicted and measured along the search".into(),
        x_label: "iteration".into(),
        y_label: "gain over the original".into(),
        series: series.into_iter().flatten().collect(),
        ..Plot::default()
    }
}

fn rollout_table(sides: &[(&str, &Summary)], redesign: Option<&Redesign>) -> Table {
    let row = |name: &str, cell: fn(&Summary) -> String| {
        [name.into()].into_iter().chain(sides.iter().map(|(_, summary)| cell(summary))).collect()
    };
    let mut rows: Vec<Vec<String>> = vec![
        row("return", |summary| format!("{:.2}", summary.mean_return)),
        row("falls", |summary| format!("{:.1}%", 100.0 * summary.fall_rate)),
        row("tracking error", |summary| format!("{:.3} m/s", summary.tracking_error_mps)),
        row("mechanical power", |summary| format!("{} W", significant(summary.power_w))),
        row("electrical power", |summary| format!("{} W", significant(summary.electrical_power_w))),
        row("joints at their torque limit", |summary| format!("{:.2}%", 100.0 * summary.saturation)),
    ];
    if let Some(redesign) = redesign {
        let correlation = redesign.rank_correlation.map(|correlation| format!("{correlation:.2}"));
        let facts = [
            ("gain", Some(with_interval(&redesign.gain))),
            ("gain from the critic alone", Some(with_interval(&redesign.search_gain))),
            ("critic's rank correlation with rollouts", correlation),
        ];
        rows.extend(facts.into_iter().filter_map(|(name, fact)| {
            Some([vec![name.into()], vec![String::new(); sides.len() - 1], vec![fact?]].concat())
        }));
    }
    let header: Vec<_> = [""].into_iter().chain(sides.iter().map(|side| side.0)).collect();
    Table::new(&format!("Measured over {} episodes", sides[0].1.episodes), &header, 1, rows)
}

fn change_table(title: &str, changes: &[Change], hardware: bool) -> Table {
    let row = |change: &Change| vec![change.part.clone(), change.quantity.clone(), change.amount()];
    Table::new(title, &["part", "quantity", "change"], 2, changes.iter().filter(|it| it.hardware == hardware).map(row))
}

fn solo_table(groups: &[CoordinateGroup]) -> Table {
    let mut tried: Vec<_> =
        groups.iter().filter_map(|group| Some((group, group.loss_without.or(group.gain_alone)?))).collect();
    tried.sort_by(|first, second| second.1.mean.total_cmp(&first.1.mean));
    let row = |(group, gain): &(&CoordinateGroup, Estimate)| {
        vec![group.component.clone(), words(&group.parameter), with_interval(gain)]
    };
    Table::new("What each change is worth", &["part", "parameter", "gain"], 2, tried.iter().take(MOST_ROWS).map(row))
}

fn lift_table(lifts: &[Lift]) -> Table {
    let row = |(start, lift): (usize, &Lift)| {
        let [low, high] = lift.gain_ci95;
        let returns = [lift.start_return, lift.mean_return].map(|value| format!("{value:.2}"));
        [(start + 1).to_string()].into_iter().chain(returns).chain([format!("{low:+.2} to {high:+.2}")]).collect()
    };
    Table::new(
        "From random starts",
        &["start", "its return", "after the search", "gain"],
        1,
        lifts.iter().enumerate().map(row),
    )
}

/// The whole robot comes first, and then its parts by name.
fn heat_map(title: &str, caption: &str, groups: &[CoordinateGroup], value: fn(&CoordinateGroup) -> f32) -> HeatMap {
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|group| (group.component != "robot", &group.component, group.control, &group.parameter));
    let cells = groups.iter().map(|group| (group.component.clone(), words(&group.parameter), f64::from(value(group))));
    HeatMap { title: title.into(), caption: caption.into(), cells: cells.collect() }
}

fn words(identifier: &str) -> String {
    identifier.replace('_', " ")
}

fn with_interval(estimate: &Estimate) -> String {
    format!("{:+.2} ± {:.2}", estimate.mean, estimate.ci95()[1] - estimate.mean)
}

/// About three significant digits, with no exponent.
fn significant(value: f64) -> String {
    let digits = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", digits.clamp(0.0, 7.0) as usize)
}
