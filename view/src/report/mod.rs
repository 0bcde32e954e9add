//! `report.html`: one file, with its pictures inside, that opens offline.

mod design;
mod heat_map;
mod picture;

pub use heat_map::HeatMap;
use minijinja::{Environment, Value, context};
pub use picture::Picture;
use rayon::prelude::*;
use serde::Serialize;

use crate::plot::Plot;
use crate::web::{THEME_CSS, href};

/// Up to this many robots, every section starts open and has a large picture.
const FEW_ROBOTS: usize = 12;

/// What a run found.
#[derive(Default)]
pub struct Report {
    /// The page's heading.
    pub title: String,
    /// Paragraphs that say how the results were got, and how far they hold.
    pub method: Vec<String>,
    /// One for each robot.
    pub entries: Vec<Entry>,
    /// Plots about the whole run.
    pub plots: Vec<Plot>,
    /// Tables about the whole run.
    pub tables: Vec<Table>,
}

/// One robot's row and section.
#[derive(Default)]
pub struct Entry {
    /// The name or path as the user gave it.
    pub robot: String,
    /// `improved`, `unchanged` or `failed`.
    pub status: String,
    /// Why it was not improved, and what else the reader must know first.
    pub remarks: Vec<String>,
    /// The exported file, relative to the report.
    pub file: Option<String>,
    /// What rollouts measured.
    pub figures: Option<Figures>,
    /// The original and its redesign.
    pub picture: Option<Picture>,
    /// The search's course.
    pub plots: Vec<Plot>,
    /// Rollout measures, the largest changes and the like.
    pub tables: Vec<Table>,
    /// Components against parameter types.
    pub heat_maps: Vec<HeatMap>,
    /// The guesses and repairs made on import.
    pub notes: Vec<String>,
}

/// The columns of the table of all robots.
#[derive(Debug, Clone, Copy, Serialize)]
#[allow(missing_docs)]
pub struct Figures {
    pub original_return: f64,
    pub redesign_return: f64,
    pub gain_ci95: [f64; 2],
    pub original_mass_kg: f64,
    pub mass_kg: f64,
}

/// Plain text in columns. One without rows is left out.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The name of each column.
    pub header: Vec<String>,
    /// How many of the first columns hold words. The rest are numbers, and are set to the right.
    pub text_columns: usize,
    /// The cells.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table whose first `text_columns` columns hold words.
    pub fn new(title: &str, header: &[&str], text_columns: usize, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let header = header.iter().map(|&name| name.into()).collect();
        Self { title: title.into(), header, text_columns, rows: rows.into_iter().collect() }
    }
}

impl Report {
    /// The whole page.
    pub fn html(&self) -> String {
        let is_small = self.entries.len() <= FEW_ROBOTS;
        let gains = self.entries.iter().filter_map(|entry| entry.figures).flat_map(|figures| figures.gain_ci95);
        let (lowest, highest) =
            gains.filter(|gain| gain.is_finite()).fold((0f64, 1e-9f64), |(a, b), x| (a.min(x), b.max(x)));
        let entry = |entry: &Entry| {
            context! {
                robot => entry.robot,
                status => entry.status,
                remarks => entry.remarks,
                file => entry.file,
                href => entry.file.as_deref().map(href),
                figures => entry.figures,
                picture => entry.picture.as_ref().map(|picture| &picture.0),
                plots => svgs(&entry.plots),
                tables => entry.tables,
                heat_maps => entry.heat_maps.iter().filter_map(HeatMap::shaded).collect::<Value>(),
                notes => entry.notes,
            }
        };
        let page = context! {
            title => self.title,
            method => self.method,
            entries => self.entries.par_iter().map(entry).collect::<Vec<_>>(),
            plots => svgs(&self.plots),
            tables => self.tables,
            is_small,
            gain_axis => context! { lowest, span => highest - lowest },
            style => Value::from_safe_string([THEME_CSS, include_str!("../../assets/report.css")].concat()),
            script => Value::from_safe_string(include_str!("../../assets/report.js").into()),
        };
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        templates.add_filter("fixed", |value: f64, digits: usize| format!("{value:.digits$}"));
        templates.add_filter("signed", |value: f64, digits: usize| format!("{value:+.digits$}").replace('-', "−"));
        // The name's ending turns HTML escaping on.
        let html = templates.render_named_str("report.html", include_str!("../../assets/report.html"), page);
        html.expect("the report's template is valid")
    }
}

fn svgs(plots: &[Plot]) -> Value {
    plots.iter().map(|plot| Value::from_safe_string(plot.svg())).collect()
}
