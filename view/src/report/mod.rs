//! `report.html`: one file, with its pictures inside, that opens offline.

mod analysis;
mod design;
mod download;
mod drawing;
mod heat_map;
mod motors;
mod picture;
mod sweep;

pub use analysis::Analysis;
pub use download::Download;
pub use drawing::Drawing;
pub use heat_map::HeatMap;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
pub use picture::Picture;
use rayon::prelude::*;
use serde::Serialize;
pub use sweep::SweepPage;

use crate::plot::Plot;
use crate::web::THEME_CSS;

/// Up to this many robots, every section starts open and has a large picture.
const FEW_ROBOTS: usize = 12;

/// What a run found.
#[derive(Default)]
pub struct Report {
    /// The page's heading.
    pub title: String,
    /// The result, in one plain sentence.
    pub lead: String,
    /// What it was asked, each with its name.
    pub facts: Vec<(&'static str, String)>,
    /// Paragraphs for the foot of the page, which say how the results were got and how far they hold.
    pub method: Vec<String>,
    /// The names of the entries' cells.
    pub columns: Vec<&'static str>,
    /// One for each robot.
    pub entries: Vec<Entry>,
    /// Files about the whole run.
    pub downloads: Vec<Download>,
    /// Plots about the whole run.
    pub plots: Vec<Plot>,
    /// Tables about the whole run.
    pub tables: Vec<Table>,
}

/// One robot's row and section.
#[derive(Default)]
pub struct Entry {
    /// Its short name.
    pub robot: String,
    /// What links to it, which depends on no other robot.
    pub anchor: String,
    /// `improved`, `unchanged` or `failed`.
    pub status: String,
    /// Its result, in one plain sentence.
    pub headline: String,
    /// Why it was not improved, and what else the reader must know.
    pub remarks: Vec<String>,
    /// Its figures in the table of all robots; none if it failed.
    pub cells: Vec<Cell>,
    /// Its files.
    pub downloads: Vec<Download>,
    /// The original and the result.
    pub picture: Option<Picture>,
    /// The same with dimensions.
    pub drawing: Option<Drawing>,
    /// The parts list, the measurements and the like.
    pub tables: Vec<Table>,
    /// The motors' envelopes.
    pub plots: Vec<Plot>,
    /// How the search went.
    pub analysis: Analysis,
    /// Long lists with their titles, which start closed.
    pub lists: Vec<(&'static str, Vec<String>)>,
}

/// A figure, and the number that it sorts by.
#[derive(Debug, Clone, Default, Serialize)]
#[allow(missing_docs)]
pub struct Cell {
    pub text: String,
    pub value: f64,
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
        let entry = |entry: &Entry| {
            let Analysis { plots, tables, heat_maps } = &entry.analysis;
            context! {
                robot => &entry.robot,
                anchor => &entry.anchor,
                status => Serde(&entry.status),
                headline => &entry.headline,
                remarks => Serde(&entry.remarks),
                cells => Serde(&entry.cells),
                downloads => links(&entry.downloads),
                picture => entry.picture.as_ref().map(|picture| &picture.0),
                drawing => entry.drawing.as_ref().map(|drawing| &drawing.0),
                tables => Serde(&entry.tables),
                plots => svgs(&entry.plots),
                analysis => context! {
                    plots => svgs(plots),
                    tables => Serde(tables),
                    heat_maps => heat_maps.iter().filter_map(HeatMap::shaded).collect::<Value>(),
                },
                lists => Serde(&entry.lists),
            }
        };
        let page = context! {
            title => &self.title,
            lead => &self.lead,
            facts => Serde(&self.facts),
            method => Serde(&self.method),
            columns => Serde(&self.columns),
            entries => self.entries.par_iter().map(entry).collect::<Vec<_>>(),
            downloads => links(&self.downloads),
            plots => svgs(&self.plots),
            tables => Serde(&self.tables),
            is_small => self.entries.len() <= FEW_ROBOTS,
            style => Value::from_safe_string([THEME_CSS, include_str!("../../assets/report.css")].concat()),
            script => Value::from_safe_string(include_str!("../../assets/report.js").into()),
        };
        let mut templates = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        templates.set_syntax(syntax.expect("the delimiters are the usual ones"));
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

fn links(downloads: &[Download]) -> Value {
    downloads.iter().map(|download| download.0.clone()).collect()
}
