//! The table and the report of a sweep.

use bodyshop_record::{Summary, SweptDesign, on_the_front};
use bodyshop_robots::significant;
use itertools::Itertools;
use serde_json::Value;

use super::design::{SCORE, constraints_in_words};
use super::download::{Download, csv_text};
use super::{Report, Table};
use crate::plot::{Mark, Plot, Point, Series};

/// The most curves in one plot.
const MOST_CURVES: usize = 6;

type PlottedFigure = (&'static str, &'static str, fn(&Summary) -> f64);
const PLOTTED: [PlottedFigure; 3] = [
    ("electrical_power_w", "electrical power, W", |it| it.electrical_power_w),
    ("tracking_error_mps", "tracking error, m/s", |it| it.tracking_error_mps),
    ("return", "walking score", |it| it.mean_return),
];

/// A finished sweep of one robot.
pub struct SweepPage<'a> {
    /// The robot's name.
    pub robot: &'a str,
    /// The task in one line.
    pub task: &'a str,
    /// The constraints, with the keys of their file.
    pub constraints: &'a Value,
    /// The unit and the original's value of each swept variable.
    pub variables: &'a [(String, f64)],
    /// The retuned original, then the grid.
    pub designs: &'a [SweptDesign],
}

impl SweepPage<'_> {
    fn names(&self) -> Vec<&str> {
        self.designs.last().map_or(Vec::new(), |design| design.values.iter().map(|value| value.0.as_str()).collect())
    }

    /// One row for each design of the grid.
    pub fn csv(&self) -> String {
        let figures = [
            "mass_kg",
            "return",
            "electrical_power_w",
            "heat_w",
            "cost_of_transport",
            "speed_mps",
            "tracking_error_mps",
            "fall_rate",
            "walks",
            "on_front",
        ];
        let changes =
            PLOTTED.iter().flat_map(|(key, ..)| ["low", "high"].map(|end| format!("{key}_change_{end}"))).collect_vec();
        let header = [
            vec!["design"],
            self.names(),
            figures.into(),
            changes.iter().map(String::as_str).collect(),
            vec!["motors"],
        ]
        .concat();
        let row = |((number, design), on_front): ((usize, &SweptDesign), bool)| {
            let (it, number) = (&design.rollouts, [number.to_string()]);
            let figures = [
                Some(design.robot.mass_kg()),
                Some(it.mean_return),
                Some(it.electrical_power_w),
                Some(it.heat_w),
                it.cost_of_transport,
                Some(it.speed_mps),
                Some(it.tracking_error_mps),
                Some(it.fall_rate),
            ];
            let shown = |value: Option<f64>| value.map_or(String::new(), |value| (value as f32).to_string());
            let changes =
                PLOTTED.iter().flat_map(|(key, ..)| [0, 1].map(|end| design.versus.get(*key).map(|it| it[end])));
            let motors = design.robot.joints.iter().filter_map(|joint| joint.motor.name()).unique().join("; ");
            let numbers = design.values.iter().map(|value| Some(value.1)).chain(figures).map(shown);
            number
                .into_iter()
                .chain(numbers)
                .chain([it.walks, on_front].map(|it| it.to_string()))
                .chain(changes.map(shown))
                .chain([motors])
                .collect()
        };
        csv_text(&header, self.designs.iter().enumerate().zip(on_the_front(self.designs)).skip(1).map(row))
    }

    /// A figure against one variable, with a curve for each of some settings of the others.
    fn curves(&self, variable: usize, (key, label, figure): PlottedFigure) -> Plot {
        let others = |design: &SweptDesign| {
            let values = design.values.iter().enumerate().filter(|(index, _)| *index != variable);
            values.map(|(_, (name, value))| format!("{name} {}", significant(*value))).join(", ")
        };
        let labels = self.designs[1..].iter().map(others).unique().collect_vec();
        let point = |design: &SweptDesign| {
            let y = figure(&design.rollouts);
            let interval = design.versus.get(key).map(|[low, high]| [y - (high - low) / 2.0, y + (high - low) / 2.0]);
            Point { x: design.values[variable].1, y, interval }
        };
        let curve = |label: &String| Series {
            label: if label.is_empty() { "designs".into() } else { label.clone() },
            mark: Mark::Line,
            points: self.designs[1..].iter().filter(|design| others(design) == *label).map(point).collect(),
        };
        let (unit, value) = &self.variables[variable];
        let original = Series {
            mark: Mark::Dots,
            ..Series::line("retuned original", [(*value, figure(&self.designs[0].rollouts))])
        };
        let series =
            labels.iter().step_by(labels.len().div_ceil(MOST_CURVES).max(1)).map(curve).chain([original]).collect();
        let name = self.names()[variable];
        Plot {
            title: format!("{label} against {name}"),
            x_label: format!("{name}, {unit}"),
            y_label: label.into(),
            series,
            ..Plot::default()
        }
    }

    /// The curves, the front of energy against tracking, and the designs on it.
    pub fn report(&self) -> Report {
        let is_on_front = on_the_front(self.designs);
        let place = |design: &SweptDesign| (design.rollouts.tracking_error_mps, design.rollouts.electrical_power_w);
        let front = self.designs.iter().enumerate().filter(|(index, _)| is_on_front[*index]);
        let front = front.sorted_by(|left, right| place(left.1).1.total_cmp(&place(right.1).1)).collect_vec();
        let walking = self.designs.iter().filter(|design| design.rollouts.walks);
        let trade_off = Plot {
            title: "Energy against tracking".into(),
            x_label: "tracking error, m/s".into(),
            y_label: "electrical power, W".into(),
            series: vec![
                Series { mark: Mark::Specks, ..Series::line("designs that walk", walking.map(place)) },
                Series::line("the front", front.iter().map(|it| place(it.1))),
                Series { mark: Mark::Dots, ..Series::line("retuned original", [place(&self.designs[0])]) },
            ],
            ..Plot::default()
        };
        let in_words = |design: &SweptDesign| match &design.values[..] {
            [] => "the retuned original".into(),
            values => values
                .iter()
                .zip(self.variables)
                .map(|((name, value), (unit, _))| format!("{name} {} {unit}", significant(*value)))
                .join(", "),
        };
        let row = |&(number, design): &(usize, &SweptDesign)| {
            let it = &design.rollouts;
            let figures = [
                it.electrical_power_w,
                it.tracking_error_mps,
                it.mean_return,
                100.0 * it.fall_rate,
                design.robot.mass_kg(),
            ];
            [format!("{number}: {}", in_words(design))].into_iter().chain(figures.map(significant)).collect()
        };
        let header = ["design", "power, W", "error, m/s", "score", "falls, %", "mass, kg"];
        let lead = front.first().map_or("No design walks".into(), |(_, design)| {
            let [own, original] = [*design, &self.designs[0]].map(|it| significant(it.rollouts.electrical_power_w));
            format!("Least power: {}, at {own} W against the retuned original's {original} W", in_words(design))
        });
        let curves = (0..self.variables.len()).flat_map(|variable| PLOTTED.map(|figure| self.curves(variable, figure)));
        Report {
            title: format!("Sweep of {}: {} designs", self.robot, self.designs.len() - 1),
            lead,
            facts: vec![("Task", self.task.into()), ("Constraints", constraints_in_words(self.constraints))],
            method: vec![
                "Each design has a controller that was fitted to it, and all meet the same commands and pushes. Bands are the 95% \
                 intervals of a design's difference from the retuned original. To export a design, repeat the command with \
                 --export and its number.".into(),
                SCORE.into(),
            ],
            downloads: vec![Download::inside("Every design (CSV)", "sweep.csv", "text/csv", self.csv().as_bytes())],
            plots: [trade_off].into_iter().chain(curves).collect(),
            tables: vec![Table::new("Designs that no other beats in both power and tracking", &header, 1, front.iter().map(row))],
            ..Report::default()
        }
    }
}
