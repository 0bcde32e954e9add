//! Line and scatter plots as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;

const SIZE_PX: (u32, u32) = (620, 330);
const LEGEND_PX: u32 = 165;
const LEGEND_ROWS: usize = 16;
const INK: RGBColor = RGBColor(51, 61, 76);
const RULE: RGBColor = RGBColor(228, 232, 238);
const COLOURS: [RGBColor; 12] = [
    RGBColor(33, 113, 224),
    RGBColor(235, 112, 24),
    RGBColor(18, 153, 112),
    RGBColor(210, 52, 64),
    RGBColor(134, 90, 214),
    RGBColor(140, 98, 66),
    RGBColor(222, 104, 178),
    RGBColor(110, 120, 135),
    RGBColor(170, 165, 24),
    RGBColor(24, 176, 204),
    RGBColor(24, 44, 100),
    RGBColor(130, 196, 90),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// One pair of axes.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct Plot {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub log_x: bool,
    /// If there are any, the x axis has these at 0, 1, 2 and so on, in place of numbers.
    pub categories: Vec<String>,
    pub series: Vec<Series>,
}

/// Points of one colour.
#[derive(Debug, Clone)]
pub struct Series {
    /// The entry in the legend.
    pub label: String,
    /// How the points are drawn.
    pub mark: Mark,
    /// Those that are not finite, or not positive on a logarithmic axis, are left out.
    pub points: Vec<Point>,
}

/// How a series is drawn. An interval is a band around a line, and a bar through a dot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Mark {
    Line,
    Dashed,
    Dots,
    /// Small dots, for many points.
    Specks,
}

/// A value, and the interval around it.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

impl Series {
    /// A line through values that have no intervals.
    pub fn line(label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().map(|(x, y)| Point { x, y, interval: None }).collect();
        Self { label: label.into(), mark: Mark::Line, points }
    }
}

/// One SVG document with the plots in rows.
pub fn svg_grid(plots: &[Plot], columns: usize) -> String {
    let rows = plots.len().div_ceil(columns).max(1);
    let mut svg = String::new();
    let draw = |root: Area| {
        root.fill(&WHITE)?;
        root.split_evenly((rows, columns)).iter().zip(plots).try_for_each(|(area, plot)| plot.draw(area))?;
        root.present()
    };
    let size_px = (SIZE_PX.0 * columns as u32, SIZE_PX.1 * rows as u32);
    draw(SVGBackend::with_string(&mut svg, size_px).into_drawing_area()).expect("a plot is drawn into memory");
    svg
}

impl Plot {
    /// An SVG document, which is also fit to be put inside HTML.
    pub fn svg(&self) -> String {
        svg_grid(std::slice::from_ref(self), 1)
    }

    fn shown<'a>(&self, series: &'a Series) -> impl Iterator<Item = &'a Point> + Clone + use<'a> {
        let lowest_x = if self.log_x { 0.0 } else { f64::MIN };
        series.points.iter().filter(move |point| point.x > lowest_x && (point.x + point.y).is_finite())
    }

    fn draw(&self, area: &Area) -> Drawn {
        area.draw_text(&printable(&self.title, 66), &text(20).style(FontStyle::Bold).color(&INK), (14, 10))?;
        let (axes, legend) = area.split_horizontally(SIZE_PX.0 - LEGEND_PX);
        self.draw_legend(&legend)?;
        let points = || self.series.iter().flat_map(|series| self.shown(series));
        let y =
            span(points().flat_map(|point| point.bounds().unwrap_or([point.y; 2]).into_iter().chain([point.y])), 0.06);
        if self.log_x {
            let decades = span(points().map(|point| point.x.log10()), 0.03);
            self.draw_axes(&axes, (10f64.powf(decades.start)..10f64.powf(decades.end)).log_scale(), y)
        } else if !self.categories.is_empty() {
            self.draw_axes(&axes, -0.5..self.categories.len() as f64 - 0.5, y)
        } else {
            self.draw_axes(&axes, span(points().map(|point| point.x), 0.02), y)
        }
    }

    fn draw_axes<X>(&self, area: &Area, x: X, y: Range<f64>) -> Drawn
    where
        X: AsRangedCoord<Value = f64>,
        X::CoordDescType: ValueFormatter<f64>,
    {
        let (mut builder, bottom) = (ChartBuilder::on(area), y.start);
        builder
            .margin(8)
            .margin_top(38)
            .x_label_area_size(if self.categories.is_empty() { 42 } else { 100 })
            .y_label_area_size(58);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(RULE).axis_style(RULE).label_style(text(16).color(&INK));
        mesh.x_labels(if self.categories.is_empty() { 7 } else { 0 }).x_label_formatter(&tick).x_desc(&self.x_label);
        mesh.y_labels(6).y_label_formatter(&tick).y_desc(&self.y_label).draw()?;
        for (place, category) in self.categories.iter().enumerate() {
            let label =
                Text::new(printable(category, 16), (6, 6), text(15).transform(FontTransform::Rotate90).color(&INK));
            chart.plotting_area().draw(&(EmptyElement::at((place as f64, bottom)) + label))?;
        }
        for (series, colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let line = self.shown(series).map(|point| (point.x, point.y));
            let intervals = self.shown(series).filter_map(|point| Some((point.x, point.bounds()?)));
            let stroke = colour.stroke_width(2);
            if matches!(series.mark, Mark::Dots | Mark::Specks) || line.clone().count() == 1 {
                chart.draw_series(intervals.map(|(x, ends)| PathElement::new(ends.map(|y| (x, y)), stroke)))?;
                chart.draw_series(line.map(|point| {
                    Circle::new(point, if series.mark == Mark::Specks { 2 } else { 4 }, colour.filled())
                }))?;
                continue;
            }
            let (mut band, upper): (Vec<_>, Vec<_>) = intervals.map(|(x, [low, high])| ((x, low), (x, high))).unzip();
            band.extend(upper.into_iter().rev());
            chart.draw_series([Polygon::new(band, colour.mix(0.14))])?;
            match series.mark {
                Mark::Dashed => chart.draw_series(DashedLineSeries::new(line, 6, 4, stroke))?,
                _ => chart.draw_series(LineSeries::new(line, stroke))?,
            };
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area) -> Drawn {
        for (row, (series, colour)) in self.series.iter().zip(COLOURS.iter().cycle()).take(LEGEND_ROWS).enumerate() {
            let y = 46 + 17 * row as i32;
            match series.mark {
                Mark::Dots | Mark::Specks => area.draw(&Circle::new((9, y), 4, colour.filled()))?,
                Mark::Line => area.draw(&PathElement::new([(0, y), (18, y)], colour.stroke_width(3)))?,
                Mark::Dashed => area.draw(&DashedPathElement::new([(0, y), (18, y)], 6, 4, colour.stroke_width(2)))?,
            }
            area.draw_text(&printable(&series.label, 22), &text(16).color(&INK), (24, y - 5))?;
        }
        Ok(())
    }
}

impl Point {
    fn bounds(&self) -> Option<[f64; 2]> {
        self.interval.filter(|[low, high]| (low + high).is_finite())
    }
}

fn text(size_px: u32) -> FontDesc<'static> {
    ("sans-serif", size_px).into_font()
}

/// Cuts a label to length and drops control characters, which XML cannot hold.
fn printable(label: &str, longest: usize) -> String {
    let mut characters = label.chars().filter(|character| !character.is_control());
    let kept: String = characters.by_ref().take(longest).collect();
    kept + if characters.next().is_some() { "…" } else { "" }
}

/// A range around some values, wider by `margin` of itself at each end, and never empty.
fn span(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let (low, high) =
        values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let pad = if high - low > 1e-9 * high.abs() { margin * (high - low) } else { (0.1 * high.abs()).max(0.5) };
    low - pad..high + pad
}

fn tick(value: &f64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| value.abs() >= *unit).unwrap_or((1.0, ""));
    // Adding zero turns −0 into 0.
    format!("{}{suffix}", (value / unit * 1e6).round() / 1e6 + 0.0)
}
