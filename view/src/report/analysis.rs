//! How a search went, for readers who want to know how far to trust it.

use bodyshop_record::{CoordinateGroup, Estimate, Lift, Stage, Study, Waypoint};

use super::{HeatMap, Table};
use crate::plot::{Mark, Plot, Point, Series};

/// The closed part of a robot's section.
#[derive(Default)]
pub struct Analysis {
    /// The search's course.
    pub plots: Vec<Plot>,
    /// What each change that was tried is worth, and the like.
    pub tables: Vec<Table>,
    /// Components against parameter types.
    pub heat_maps: Vec<HeatMap>,
}

/// `adopted` says whether the study's redesign was exported.
pub(super) fn of(study: &Study, adopted: bool) -> Analysis {
    let Some(redesign) = &study.redesign else { return Analysis::default() };
    let unit = if study.is_of_version_1() { "" } else { ", %" };
    let correlation = redesign.rank_correlation.map(|correlation| format!("{correlation:.2}"));
    let facts = [
        ("gain in score of the best design", Some(with_interval(&redesign.gain))),
        ("gain in score from the critic alone", Some(with_interval(&redesign.search_gain))),
        ("critic's rank correlation with rollouts", correlation),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some(vec![name.into(), fact?]));
    let rejected =
        redesign.changes.iter().filter(|change| change.hardware && !adopted).map(|change| vec![change.to_string()]);
    let update = "Signed RMS of the design's coordinates; ±1 is the edge of the design space.";
    let gradient = "Signed RMS of the critic's gradient at the original.";
    Analysis {
        plots: vec![search_plot(&redesign.path, unit)],
        tables: vec![
            Table::new("The search", &["", ""], 1, facts),
            Table::new("The best hardware found, which was not exported", &["change"], 1, rejected),
            worth_table(&redesign.groups, unit),
            lift_table(&redesign.lifts),
        ],
        heat_maps: vec![
            heat_map("What changed", update, &redesign.groups, |group| group.update),
            heat_map("What the critic asked for", gradient, &redesign.groups, |group| group.gradient),
        ],
    }
}

fn search_plot(path: &[Waypoint], unit: &str) -> Plot {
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
        y_label: format!("gain over the original{unit}"),
        series: series.into_iter().flatten().collect(),
        ..Plot::default()
    }
}

fn worth_table(groups: &[CoordinateGroup], unit: &str) -> Table {
    let mut tried: Vec<_> =
        groups.iter().filter_map(|group| Some((group, group.loss_without.or(group.gain_alone)?))).collect();
    tried.sort_by(|first, second| second.1.mean.total_cmp(&first.1.mean));
    let row = |(group, gain): &(&CoordinateGroup, Estimate)| {
        vec![group.component.clone(), words(&group.parameter), with_interval(gain)]
    };
    Table::new("What each change is worth", &["part", "parameter", &format!("gain{unit}")], 2, tried.iter().map(row))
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
