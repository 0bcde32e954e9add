//! The plot of each experiment.

use bodyshop_design::{Estimate, Method};
use bodyshop_view::plot::{Mark, Plot, Point, Series};
use itertools::Itertools;

use super::Finding;
use super::experiments::{Experiment, Row, UNCHANGED};

/// Where λ = 0 is drawn on the logarithmic axis.
const ZERO_PENALTY_AT: f64 = 0.1;

/// The distinct values of a key, in the order of the rows.
fn distinct(rows: &[Row], key: fn(&Row) -> &str) -> Vec<&str> {
    rows.iter().map(key).unique().collect()
}

fn point(x: f64, y: Estimate) -> Point {
    Point { x, y: y.mean, interval: (y.count > 1).then(|| y.ci95()) }
}

/// One series for each label. The entries that have no place on the x axis are level lines across it.
fn by_label(
    rows: &[Row],
    mark: Mark,
    x: impl Fn(&Row) -> f64,
    y: fn(&Row) -> Estimate,
    is_level: fn(&Row) -> bool,
) -> Vec<Series> {
    let places = || rows.iter().filter(|row| !is_level(row)).map(&x);
    let ends = [places().fold(f64::MAX, f64::min), places().fold(f64::MIN, f64::max)];
    let series = |label: &str| {
        let own: Vec<&Row> = rows.iter().filter(|row| row.label == label).collect();
        let (mark, points) = match is_level(own[0]) {
            true => (Mark::Dashed, ends.map(|x| Point { interval: None, ..point(x, y(own[0])) }).to_vec()),
            false => (mark, own.iter().map(|row| point(x(row), y(row))).collect()),
        };
        Series { label: label.to_owned(), mark, points }
    };
    // Colours follow the order, and a method keeps its colour from plot to plot.
    let order = |label: &&str| (*label != UNCHANGED, *label != Method::Vgds.to_string());
    distinct(rows, |row| &row.label).into_iter().sorted_by_key(order).map(series).collect()
}

pub fn plot(finding: &Finding) -> Plot {
    let rows = &finding.rows[..];
    let (gain, is_unchanged) = (|row: &Row| row.score.gain, |row: &Row| row.label == UNCHANGED);
    let place = |row: &Row, key: fn(&Row) -> &str| {
        distinct(rows, key).iter().position(|it| *it == key(row)).unwrap_or(0) as f64
    };
    let (x_label, series) = match finding.experiment {
        Experiment::Methods => {
            let methods: Vec<&Row> = rows.iter().filter(|row| !is_unchanged(row)).collect();
            let dots = methods
                .iter()
                .zip(0..)
                .map(|(row, x)| point(x.into(), row.score.over_unchanged.unwrap_or(row.score.gain)));
            let level = rows
                .iter()
                .find(|row| is_unchanged(row))
                .map_or(0.0, |row| row.score.over_unchanged.unwrap_or(row.score.gain).mean);
            let unchanged = Series {
                mark: Mark::Dashed,
                ..Series::line(UNCHANGED, [-0.5, methods.len() as f64 - 0.5].map(|x| (x, level)))
            };
            return Plot {
                title: finding.robot.clone(),
                y_label: if level == 0.0 { "gain over the unchanged robot" } else { "gain over random starts" }.into(),
                categories: methods.iter().map(|row| row.label.clone()).collect(),
                series: vec![unchanged, Series { label: "methods".into(), mark: Mark::Dots, points: dots.collect() }],
                ..Plot::default()
            };
        }
        Experiment::Penalty => {
            let x = |row: &Row| f64::from(row.penalty).max(ZERO_PENALTY_AT);
            (format!("λ (zero is drawn at {ZERO_PENALTY_AT})"), by_label(rows, Mark::Line, x, gain, is_unchanged))
        }
        Experiment::Time => {
            let is_level = |row: &Row| row.label == UNCHANGED || row.label == Method::PenaltyOnly.to_string();
            let label = "seconds for more and more designs, after the model's training";
            (label.into(), by_label(rows, Mark::Line, |row| row.seconds, |row| row.score.mean_return, is_level))
        }
        Experiment::Critics => {
            let models: Vec<String> =
                distinct(rows, |row| &row.model).iter().zip(1..).map(|(model, at)| format!("{at} {model}")).collect();
            let x = |row: &Row| 0.9 + place(row, |it| &it.model) + 0.1 * place(row, |it| &it.label);
            (models.join(", "), by_label(rows, Mark::Dots, x, gain, |_| false))
        }
    };
    Plot {
        title: finding.robot.clone(),
        x_label,
        y_label: if finding.experiment == Experiment::Time { "return" } else { "gain over random starts" }.into(),
        log_x: matches!(finding.experiment, Experiment::Penalty | Experiment::Time),
        series,
        ..Plot::default()
    }
}
