//! The default space's variables: what an engineer would change, by name and in units.
//!
//! Each is linear in the rows that Φ reads. What follows from it nonlinearly, such as mass, is in `phi/parts.rs`.

mod controller;
pub(crate) mod motors;
mod structure;

use bodyshop_robots::{Robot, nearest};
use glam::DMat3;
use serde::Serialize;

use super::Part;
use super::freedom::{Freedom, REACH, narrowed};
use super::legs::Leg;
use super::rest::{BodyRest, FootRest};
use super::row::{self, Effect};
use crate::{ConstraintError, Constraints, Parameter, Quantity};

/// One thing that may change, in all the parts that are alike.
#[derive(Debug, Clone, Serialize)]
pub struct Variable {
    /// As `--vary` takes it.
    pub name: String,
    /// The unit of its values.
    pub unit: &'static str,
    /// The original's.
    pub value: f64,
    /// The least that a design may have.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// Its type.
    #[serde(rename = "type")]
    pub parameter: Parameter,
    /// What it belongs to, in words.
    pub part: String,
    /// What it is of that part.
    pub quantity: &'static str,
    /// The file's names of the links or joints that it changes.
    pub changes: Vec<String>,
    #[serde(skip)]
    scale: Scale,
    /// For each unit of the change, or of its logarithm.
    #[serde(skip)]
    effects: Vec<Effect>,
}

/// How a variable's change is measured.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Scale {
    /// As a difference. One of `beyond` or more is refused.
    Difference { beyond: f64 },
    /// As the logarithm of a ratio.
    Ratio,
}

impl Variable {
    /// A variable in millimetres that moves by `leeway_m` each way. `size_m` is the size of what it changes, and the
    /// effects are for each metre.
    fn length(parameter: Parameter, name: String, [value_m, leeway_m, size_m]: [f64; 3], effects: Vec<Effect>) -> Self {
        Self {
            part: name.replace('_', " "),
            name,
            unit: "mm",
            value: 1e3 * value_m,
            min: 1e3 * (value_m - leeway_m),
            max: 1e3 * (value_m + leeway_m),
            parameter,
            quantity: "length",
            changes: Vec::new(),
            scale: Scale::Difference { beyond: 1e3 * size_m },
            effects: effects.into_iter().map(|effect| Effect { amount: 1e-3 * effect.amount, ..effect }).collect(),
        }
    }

    /// A variable that moves by a factor either way.
    fn ratio(
        parameter: Parameter,
        name: String,
        unit: &'static str,
        [value, factor]: [f64; 2],
        effects: Vec<Effect>,
    ) -> Self {
        let (part, changes, min, max) = ("robot".into(), Vec::new(), value / factor, value * factor);
        Self { name, unit, value, min, max, parameter, part, quantity: "", changes, scale: Scale::Ratio, effects }
    }

    fn change_to(&self, value: f64) -> f64 {
        if self.scale == Scale::Ratio { (value / self.value).ln() } else { value - self.value }
    }

    fn value_after(&self, change: f64) -> f64 {
        if self.scale == Scale::Ratio { self.value * change.exp() } else { self.value + change }
    }

    /// The change at a coordinate of 1.
    fn span(&self) -> f64 {
        self.change_to(self.min).abs().max(self.change_to(self.max).abs()).max(1e-9)
    }

    /// The coordinate of a design that gives it this value.
    pub fn coordinate_of(&self, value: f64) -> f32 {
        (self.change_to(value) / self.span()) as f32
    }

    /// Its value in a design with this coordinate.
    pub fn value_at(&self, coordinate: f32) -> f64 {
        self.value_after(f64::from(coordinate) * self.span())
    }

    /// The nearest value that can be ordered: whole millimetres for hardware, where the range holds any.
    pub(crate) fn rounded(&self, value: f64) -> f64 {
        let [least, most] = [self.min.ceil(), self.max.floor()];
        if self.unit == "mm" && !self.parameter.is_control() && least <= most {
            value.round().clamp(least, most)
        } else {
            value
        }
    }

    /// What it does at a coordinate of 1.
    pub(crate) fn effects(&self) -> impl Iterator<Item = Effect> {
        self.effects.iter().map(|&effect| Effect { amount: effect.amount * self.span(), ..effect })
    }

    fn set_range(&mut self, [min, max]: [f64; 2]) -> Result<(), ConstraintError> {
        let [least, most] = match self.scale {
            Scale::Difference { beyond } => [self.value - beyond * (1.0 - 1.0 / REACH), self.value + beyond],
            Scale::Ratio => [self.value / REACH.powi(2), self.value * REACH.powi(2)],
        };
        let Self { name, value, unit, .. } = &self;
        if min < least || max > most {
            return Err(ConstraintError(format!(
                "`{name}` is {value:.4} {unit}, and {min} to {max} is too far from that; \
                 give a range in {unit} within {least:.4} to {most:.4}"
            )));
        }
        (self.min, self.max) = (min, max);
        Ok(())
    }
}

/// What variables are made from.
pub(crate) struct VariableSource<'a> {
    pub robot: &'a Robot,
    pub constraints: &'a Constraints,
    pub bodies: &'a [BodyRest],
    pub feet: &'a [FootRest],
    pub freedoms: &'a [Freedom],
    pub legs: &'a [Leg],
}

impl VariableSource<'_> {
    /// The variables that the constraints leave, with their ranges.
    pub fn variables(&self) -> Result<Vec<Variable>, ConstraintError> {
        let mut all: Vec<Variable> = [self.structure(), self.motors(), self.controller()].concat();
        all.retain(|variable| self.constraints.varies(variable.parameter));
        let vary = &self.constraints.vary;
        for (name, &range) in vary {
            let Some(index) = all.iter().position(|variable| variable.name == *name) else {
                let names: Vec<&str> = all.iter().map(|variable| variable.name.as_str()).collect();
                let hint =
                    nearest(name, names.iter().copied()).map_or(String::new(), |it| format!(" (did you mean `{it}`?)"));
                return Err(ConstraintError(format!(
                    "`{name}` is not a variable that is free{hint}; choose from {}",
                    names.join(", ")
                )));
            };
            all[index].set_range(range)?;
        }
        // Giving motors asks for them, unless the ranges say which.
        let picks_motors = all.iter().any(|it| it.parameter == Parameter::Motor && vary.contains_key(&it.name));
        all.retain(|it| {
            let stays = it.parameter.is_control() || it.parameter == Parameter::Motor && !picks_motors;
            stays || vary.is_empty() || vary.contains_key(&it.name)
        });
        for variable in &mut all {
            let wanted = [variable.min, variable.max].map(|end| variable.change_to(end));
            let allowed = self.within_bounds(&variable.effects, wanted);
            if allowed[0] > allowed[1] {
                let name = &variable.name;
                return Err(ConstraintError(format!(
                    "the range of `{name}` breaks a bound or moves a frozen joint; widen either"
                )));
            }
            if allowed != wanted {
                [variable.min, variable.max] = allowed.map(|change| variable.value_after(change));
            }
        }
        all.retain(|variable| variable.min != variable.value || variable.max != variable.value);
        Ok(all)
    }

    /// The changes in a range that break no bound which the original meets.
    fn within_bounds(&self, effects: &[Effect], mut range: [f64; 2]) -> [f64; 2] {
        let mut narrow = |slope: f64, bound: [f64; 2]| {
            if (bound[0]..=bound[1]).contains(&0.0) {
                range = narrowed(range, 1e3 * slope, bound.map(|end| 1e3 * end));
            }
        };
        for (index, &Effect { row, part, amount }) in effects.iter().enumerate() {
            let Part::Body(body) = part else { continue };
            let (rest, freedom) = (&self.bodies[body], &self.freedoms[body]);
            if row::POSITION.index_of(row).is_some() {
                narrow(amount, freedom.range(Quantity::PositionShiftM));
            } else if row::COM.index_of(row).is_some() {
                narrow(amount, freedom.range(Quantity::ComShiftM));
            } else if row == row::STRUCTURE.first {
                // The load on a longer link adds up to two thirds as much again.
                narrow(
                    amount * rest.structure_kg * 5.0 / 3.0,
                    freedom.range(Quantity::LinkMassKg).map(|kg| kg - rest.mass_kg),
                );
            } else if row == row::STRAIN.first {
                let strain = DMat3::from_cols_array(&std::array::from_fn(|entry| effects[index + entry].amount));
                for &(point_m, bound) in &freedom.bounded_points {
                    (strain * point_m).to_array().into_iter().for_each(|slope| narrow(slope, bound));
                }
            }
        }
        range
    }

    fn link_names(&self, bodies: impl IntoIterator<Item = usize>) -> Vec<String> {
        bodies.into_iter().map(|body| self.robot.bodies[body].name.to_string()).collect()
    }

    fn joint_names(&self, bodies: impl IntoIterator<Item = usize>) -> Vec<String> {
        bodies.into_iter().map(|body| self.robot.joints[body - 1].name.to_string()).collect()
    }
}
