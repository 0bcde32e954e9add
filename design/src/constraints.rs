//! What the user allows a redesign to change, in physical units.

pub use bodyshop_robots::profile::matches as name_matches;
use std::collections::BTreeMap;

use bodyshop_robots::Imported;
use bodyshop_robots::motors::Motor;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{Parameter, Parameters};

/// The starting point for [`Constraints`]: it decides every field that is left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// Parts that can be built: lengths, spacings, feet, the trunk's balance and the controller. Mass follows.
    #[default]
    Default,
    /// The paper's space: everything is free, and size moves by up to 80%.
    Paper,
}

/// Limits that every design of a space meets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Constraints {
    /// Decides the fields that are left out.
    pub space: Space,
    /// Whether left and right change alike.
    pub mirror: Option<bool>,
    /// Whether front and rear legs may differ.
    pub unlike_legs: bool,
    /// The motors to choose from; if there are none, the original's stay.
    pub motors: Vec<Motor>,
    /// The least and greatest value of variables, by name and in their units. Given any, no other part changes shape.
    pub vary: BTreeMap<String, [f64; 2]>,
    /// The total mass of the links, exactly.
    pub mass_kg: Option<f64>,
    /// The total mass of the links, at most.
    pub max_mass_kg: Option<f64>,
    /// The load that the original and every design carry, if it is more than the task's. It is no part of a design.
    pub payload_kg: f64,
    /// The largest relative change of a length, and of the size along each axis.
    pub max_size_change: Option<f64>,
    /// If not empty, only these types change.
    pub only: Vec<Parameters>,
    /// Types that change although the space holds them.
    pub free: Vec<Parameters>,
    /// Types that stay the original's.
    pub freeze: Vec<Parameters>,
    /// Links whose mass properties, feet and joint mounts stay the original's. `*` matches any text.
    pub freeze_links: Vec<String>,
    /// Joints whose mount, axis, limits, motor, gains and stance stay the original's. `*` matches any text.
    pub freeze_joints: Vec<String>,
    /// Ranges for single quantities.
    pub bounds: Vec<Bound>,
    /// The fixed joints that names may also stand for; see [`Constraints::for_file`].
    #[serde(skip)]
    pub fixed_joints: Vec<FixedJoint>,
}

/// A joint of the file that does not turn, and so is a point of a body.
#[derive(Debug, Clone, PartialEq)]
pub struct FixedJoint {
    /// Its name in the file.
    pub name: String,
    /// The body that it lies in.
    pub body: usize,
    /// Its place in that body's frame.
    pub position_m: DVec3,
}

/// A range for one quantity of some links or joints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    /// What is bounded.
    pub quantity: Quantity,
    /// The links or joints; all of them if empty. `*` matches any text.
    #[serde(default)]
    pub names: Vec<String>,
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
}

/// A quantity that can be bounded. Shifts are from the original, along each of the trunk's axes in the stance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Quantity {
    KpNm,
    KdNms,
    TorqueLimitNm,
    SpeedLimitRadps,
    DampingNms,
    ArmatureKgm2,
    StiffnessNm,
    FrictionNm,
    NominalRad,
    LowerRad,
    UpperRad,
    PositionShiftM,
    LinkMassKg,
    ComShiftM,
}

impl Quantity {
    /// Whether a bound on it names links rather than joints.
    pub fn is_of_link(self) -> bool {
        matches!(self, Self::LinkMassKg | Self::ComShiftM)
    }
}

/// A request that no design can meet, with the reason and the way out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConstraintError(pub String);

impl Constraints {
    /// The paper's design space.
    pub fn paper() -> Self {
        Self { space: Space::Paper, ..Self::default() }
    }

    /// Whether left and right change alike.
    pub fn mirrors(&self) -> bool {
        self.mirror.unwrap_or(self.space == Space::Default)
    }

    pub(crate) fn size_change(&self) -> f64 {
        self.max_size_change.unwrap_or(if self.space == Space::Paper { 0.8 } else { 0.15 })
    }

    pub(crate) fn length_change(&self) -> f64 {
        self.max_size_change.unwrap_or(0.2)
    }

    fn freezes(&self, parameter: Parameter) -> bool {
        use Parameter as P;
        let moved_by_it: &[Parameter] = match parameter {
            P::Length | P::HipSpacing => &[P::Position, P::Size],
            P::Motor => &[P::TorqueLimit, P::SpeedLimit, P::Armature],
            _ => &[],
        };
        moved_by_it.iter().chain([&parameter]).any(|&it| listed(&self.freeze, it))
    }

    /// Whether the type is named in `free`, or in `only` by more than the side of the robot that it belongs to.
    fn asks_for(&self, parameter: Parameter) -> bool {
        if Parameters::Motors.contains(parameter) && (parameter == Parameter::Motor || !self.motors.is_empty()) {
            return parameter == Parameter::Motor && !self.motors.is_empty();
        }
        let names =
            |it: &Parameters| !matches!(it, Parameters::Hardware | Parameters::Control) && it.contains(parameter);
        listed(&self.free, parameter) || self.only.iter().any(names)
    }

    /// Whether this type may change at all.
    pub fn frees(&self, parameter: Parameter) -> bool {
        let held = match self.space {
            // The task measures velocity at the IMU, so moving that would raise the score of a robot that walks no better.
            Space::Default => Parameters::Motors.contains(parameter) || parameter == Parameter::Imu,
            Space::Paper => !parameter.is_the_papers(),
        };
        let asked_for = self.asks_for(parameter) && (self.space == Space::Default || !held);
        !self.freezes(parameter) && (asked_for || !held && (self.only.is_empty() || listed(&self.only, parameter)))
    }

    /// Whether the paper's coordinates of this type move, each on its own.
    pub(crate) fn releases(&self, parameter: Parameter) -> bool {
        parameter.is_the_papers() && self.frees(parameter) && (self.space == Space::Paper || self.asks_for(parameter))
    }

    /// Whether the variables of this type move. Released coordinates that move the same things replace them.
    pub(crate) fn varies(&self, parameter: Parameter) -> bool {
        let places = matches!(parameter, Parameter::Length | Parameter::HipSpacing);
        let replaced = places && (self.releases(Parameter::Position) || self.releases(Parameter::Size));
        self.frees(parameter) && !self.releases(parameter) && !replaced
    }

    /// Whether quantities of this type may end up changed, if only by following a part.
    pub(crate) fn lets_move(&self, parameter: Parameter) -> bool {
        use Parameter as P;
        let leaders: &[Parameter] = match parameter {
            P::Mass | P::Inertia | P::Com | P::Position => &[P::Length, P::HipSpacing, P::Motor],
            P::TorqueLimit | P::SpeedLimit | P::Armature => &[P::Motor],
            _ => &[],
        };
        self.frees(parameter) || !self.freezes(parameter) && leaders.iter().any(|&leader| self.frees(leader))
    }

    /// These constraints for one file, whose fixed joints and the links behind them can then be named too.
    pub fn for_file(&self, imported: &Imported) -> Self {
        let links = || imported.tree.links.iter().zip(&imported.body_of_link);
        let bodies_of = |pattern: &String| {
            let matching = links().filter(|(link, _)| name_matches(pattern, &link.name));
            let bodies: Vec<String> = matching.map(|(_, &body)| imported.robot.bodies[body].name.to_string()).collect();
            if bodies.is_empty() { vec![pattern.clone()] } else { bodies }
        };
        let fixed_joints = links().zip(&imported.body_from_link).filter_map(|((link, &body), pose)| {
            let name = link.fixed_joint.as_ref().or(link.joint.as_ref().map(|joint| &joint.name))?;
            let is_fixed = imported.body_of_link[link.parent?] == body;
            is_fixed.then(|| FixedJoint { name: name.clone(), body, position_m: pose.position_m })
        });
        Self {
            freeze_links: self.freeze_links.iter().flat_map(bodies_of).collect(),
            fixed_joints: fixed_joints.collect(),
            ..self.clone()
        }
    }

    /// Refuses what is wrong whatever the robot.
    pub fn check(&self) -> Result<(), ConstraintError> {
        let require = |holds: bool, message: String| if holds { Ok(()) } else { Err(ConstraintError(message)) };
        for (name, mass) in [("mass_kg", self.mass_kg), ("max_mass_kg", self.max_mass_kg)] {
            let Some(mass) = mass else { continue };
            require(mass > 0.0 && mass.is_finite(), format!("{name} is {mass}; give a positive number of kilograms"))?;
        }
        let both = self.mass_kg.is_some() && self.max_mass_kg.is_some();
        require(!both, "both mass_kg and max_mass_kg are given; keep one".into())?;
        let payload = self.payload_kg;
        require((0.0..1e6).contains(&payload), format!("payload_kg is {payload}; give zero or more kilograms"))?;
        let size = self.size_change();
        require((0.0..=0.8).contains(&size), format!("max_size_change is {size}; give a fraction from 0 to 0.8"))?;
        let has_parts = self.space == Space::Default || (self.motors.is_empty() && self.vary.is_empty());
        require(has_parts, "the paper's space has no variables or motors to choose; use the default space".into())?;
        let swaps = self.motors.is_empty() || self.frees(Parameter::Motor);
        require(swaps, "motors are given to choose from, but they are frozen; drop one of the two".into())?;
        for (name, [min, max]) in &self.vary {
            let ordered = min.is_finite() && max.is_finite() && min <= max;
            require(ordered, format!("`{name}` varies from {min} to {max}; give two numbers, the smaller first"))?;
        }
        let any_free = Parameter::all().any(|parameter| self.frees(parameter));
        require(any_free, "every parameter type is frozen, so there is nothing to redesign; free one".into())?;
        for bound in &self.bounds {
            let [min, max] = bound.range();
            let given = bound.min.is_some() || bound.max.is_some();
            require(
                given && min <= max,
                format!("a bound runs from {min} to {max}; give a min, a max, or min <= max"),
            )?;
        }
        Ok(())
    }
}

fn listed(list: &[Parameters], parameter: Parameter) -> bool {
    list.iter().any(|family| family.contains(parameter))
}

impl Bound {
    /// The least and greatest value. A shift with only a `max` is bounded both ways.
    pub(crate) fn range(&self) -> [f64; 2] {
        let max = self.max.unwrap_or(f64::INFINITY);
        let is_shift = matches!(self.quantity, Quantity::PositionShiftM | Quantity::ComShiftM);
        [self.min.unwrap_or(if is_shift { -max } else { f64::NEG_INFINITY }), max]
    }
}
