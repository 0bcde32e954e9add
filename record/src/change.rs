//! One row of a parts list.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One quantity, before and after. Like parts share one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Change {
    /// The parts, in words or by their names.
    pub part: String,
    /// What changed.
    pub quantity: String,
    /// The unit of both values.
    pub unit: String,
    /// The original's value.
    pub before: f64,
    /// The redesign's.
    pub after: f64,
    /// Whether it belongs to the hardware rather than to the controller.
    pub hardware: bool,
    /// The file's names of the links or joints.
    pub names: Vec<String>,
    /// The motor that goes and the one that comes, if it is a swap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motors: Option<[String; 2]>,
}

/// A change of any version. Version 1 has `component` and `control`.
#[derive(Deserialize)]
struct Stored {
    #[serde(alias = "component")]
    part: String,
    quantity: String,
    unit: String,
    before: f64,
    after: f64,
    hardware: Option<bool>,
    #[serde(default)]
    control: bool,
    #[serde(default)]
    names: Vec<String>,
    motors: Option<[String; 2]>,
}

impl From<Stored> for Change {
    fn from(Stored { part, quantity, unit, before, after, hardware, control, names, motors }: Stored) -> Self {
        Self { part, quantity, unit, before, after, hardware: hardware.unwrap_or(!control), names, motors }
    }
}

impl Change {
    /// A change that names no link and swaps no motor.
    pub fn new(part: &str, quantity: &str, unit: &str, [before, after]: [f64; 2], hardware: bool) -> Self {
        let (part, quantity, unit) = (part.into(), quantity.into(), unit.into());
        Self { part, quantity, unit, before, after, hardware, names: Vec::new(), motors: None }
    }

    /// Both values, with enough figures to tell them apart, and any motors: `213 → 230 mm`.
    pub fn amount(&self) -> String {
        let largest = self.before.abs().max(self.after.abs());
        let step = (self.after - self.before).abs().min(largest / 100.0).max(1e-9);
        let least_digits = usize::from(self.unit == "mm" && (self.before.fract() != 0.0 || self.after.fract() != 0.0));
        let digits = ((-step.log10()).ceil().max(0.0) as usize).max(least_digits);
        let [before, after] = [self.before, self.after].map(|value| {
            let text = format!("{value:.digits$}");
            if digits > 0 { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
        });
        let unit = &self.unit;
        match &self.motors {
            Some([old, new]) => format!("{old}, {before} {unit} → {new}, {after} {unit}"),
            None => format!("{before} → {after} {unit}"),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.motors {
            Some(_) => write!(formatter, "{}: {}", self.part, self.amount()),
            None => write!(formatter, "{} {}: {}", self.part, self.quantity, self.amount()),
        }
    }
}
