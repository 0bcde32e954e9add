//! The learning curves of a training run.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::plot::{Mark, Plot, Series, svg_grid};

/// Longer runs are averaged down to this many points.
const MOST_POINTS: usize = 300;
/// From this many robots on, they are no longer drawn one by one.
const MANY_ROBOTS: usize = 12;

#[derive(Deserialize)]
struct Row {
    steps: f64,
    steps_per_second: Option<f64>,
    value_loss: Option<f64>,
    #[serde(flatten)]
    scores: CurveScores,
    #[serde(default)]
    robots: BTreeMap<String, CurveScores>,
}

#[derive(Deserialize)]
struct CurveScores {
    #[serde(rename = "return")]
    episode_return: Option<f64>,
    fall_rate: Option<f64>,
    tracking_error_mps: Option<f64>,
    standing_error_mps: Option<f64>,
    level: Option<f64>,
}

/// Plots the text of `metrics.jsonl` as one SVG document. A row cut off by a killed job is left out.
pub fn svg(metrics: &str) -> String {
    let rows: Vec<Row> = metrics.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let plot = |title: &str, y_label: &str, series| Plot {
        title: title.into(),
        x_label: "control steps".into(),
        y_label: y_label.into(),
        series,
        ..Plot::default()
    };
    let mut tracking = by_robot(&rows, |scores| scores.tracking_error_mps);
    tracking
        .push(Series { mark: Mark::Dashed, ..averaged("standing still", &rows, |row| row.scores.standing_error_mps) });
    let plots = [
        plot("Return", "of an episode, while exploring", by_robot(&rows, |scores| scores.episode_return)),
        plot("Tracking error", "m/s", tracking),
        plot("Falls", "share of episodes", by_robot(&rows, |scores| scores.fall_rate)),
        plot("Curriculum", "level", by_robot(&rows, |scores| scores.level)),
        plot("Critic", "squared error", vec![averaged("value loss", &rows, |row| row.value_loss)]),
        plot("Speed", "control steps a second", vec![averaged("training", &rows, |row| row.steps_per_second)]),
    ];
    svg_grid(&plots, 2)
}

/// A line for each robot; for many, their mean with a band from the lowest to the highest.
fn by_robot(rows: &[Row], score: fn(&CurveScores) -> Option<f64>) -> Vec<Series> {
    let names: BTreeSet<&String> = rows.iter().flat_map(|row| row.robots.keys()).collect();
    if (1..MANY_ROBOTS).contains(&names.len()) {
        return names.into_iter().map(|name| averaged(name, rows, |row| score(row.robots.get(name)?))).collect();
    }
    let extreme =
        |pick: fn(f64, f64) -> f64| averaged("", rows, |row| row.robots.values().filter_map(score).reduce(pick));
    let mut mean = averaged("mean, and range", rows, |row| score(&row.scores));
    for ((point, lowest), highest) in mean.points.iter_mut().zip(extreme(f64::min).points).zip(extreme(f64::max).points)
    {
        point.interval = Some([lowest.y, highest.y]);
    }
    vec![mean]
}

/// A stretch of rows that has no value gives a point that is not finite, and so is not drawn.
fn averaged(label: &str, rows: &[Row], value: impl Fn(&Row) -> Option<f64>) -> Series {
    let mean = |rows: &[Row]| {
        let values: Vec<f64> = rows.iter().filter_map(&value).collect();
        (rows[rows.len() - 1].steps, values.iter().sum::<f64>() / values.len() as f64)
    };
    Series::line(label, rows.chunks(rows.len().div_ceil(MOST_POINTS).max(1)).map(mean))
}
