//! What the user allows a redesign to change, in physical units.

use serde::{Deserialize, Serialize};

use crate::{Parameter, Parameters};

/// The starting point for [`Constraints`]: it decides every field that is left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// Mass, motors and commands stay the original's, changes are mirrored, and size moves by at most 15%.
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
    /// The total mass of the links, exactly.
    pub mass_kg: Option<f64>,
    /// The total mass of the links, at most.
    pub max_mass_kg: Option<f64>,
    /// A point mass at the trunk's centre of mass, carried by the original and by every design.
    pub payload_kg: f64,
    /// The largest relative change in size along each axis.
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

    /// Whether this type may change at all.
    pub fn frees(&self, parameter: Parameter) -> bool {
        let listed = |list: &[Parameters]| list.iter().any(|family| family.contains(parameter));
        let asked_for =
            listed(&self.free) || self.only.iter().any(|&it| it != Parameters::Hardware && it.contains(parameter));
        // The task measures velocity at the IMU, so moving that would raise the score of a robot that walks no better.
        let held_by_default = Parameters::Motors.contains(parameter) || parameter == Parameter::Imu;
        let held = self.space == Space::Default && held_by_default && !asked_for;
        !held && !listed(&self.freeze) && (self.only.is_empty() || listed(&self.only) || asked_for)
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

impl Bound {
    /// The least and greatest value. A shift with only a `max` is bounded both ways.
    pub(crate) fn range(&self) -> [f64; 2] {
        let max = self.max.unwrap_or(f64::INFINITY);
        let is_shift = matches!(self.quantity, Quantity::PositionShiftM | Quantity::ComShiftM);
        [self.min.unwrap_or(if is_shift { -max } else { f64::NEG_INFINITY }), max]
    }
}

/// Whether `name` fits a pattern in which `*` stands for any text.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
