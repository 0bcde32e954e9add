//! Signed values by component and parameter type.

use std::collections::HashMap;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

/// A grid of signed values, shaded from blue through white to orange.
#[derive(Debug, Clone, Default)]
pub struct HeatMap {
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// Row, column and value. Rows and columns are laid out in the order in which they first appear.
    pub cells: Vec<(String, String, f64)>,
}

impl HeatMap {
    /// Shades of each sign; the style sheet has a class for each.
    const SHADES: f64 = 6.0;

    /// The map for the template; `None` if it is all zero.
    pub(super) fn shaded(&self) -> Option<Value> {
        let largest = self.cells.iter().fold(0.0, |largest: f64, cell| largest.max(cell.2.abs()));
        if !largest.is_normal() {
            return None;
        }
        let digits = (1.0 - largest.log10().floor()).clamp(0.0, 8.0) as usize;
        let values: HashMap<_, _> = self.cells.iter().map(|(row, column, value)| ((row, column), *value)).collect();
        let columns: Vec<_> = self.cells.iter().map(|cell| &cell.1).unique().collect();
        let row = |name: &String| {
            let shaded = |value: &f64| context! { value, shade => (value / largest * Self::SHADES).round() as i32 };
            context! { name, cells => columns.iter().map(|&column| values.get(&(name, column)).map(shaded)).collect::<Value>() }
        };
        Some(context! {
            title => &self.title,
            caption => &self.caption,
            columns => Serde(&columns),
            rows => self.cells.iter().map(|cell| &cell.0).unique().map(row).collect::<Value>(),
            largest,
            digits,
        })
    }
}
