//! Motors as parts: their figures, the laws that fill in what is not stated, and tables of real ones.
//!
//! A motor is the whole actuator with its gears, and every figure is at its output.

mod cells;
mod headings;
pub mod laws;
mod mount;
mod sheet;
mod table;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use mount::mount;
pub use sheet::Datasheet;
pub use table::{MAX_TABLE_BYTES, MAX_TABLE_ROWS, builtin, parse_table, read_table};

/// One actuator. The default is unknown, and [`crate::Robot::estimate_motors`] replaces it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    /// Who makes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maker: Option<Arc<str>>,
    /// Its part number. Every row of a table has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Arc<str>>,
    /// Which laws it follows.
    pub kind: MotorKind,
    /// Mass.
    pub mass_kg: f64,
    /// The most that it gives for a moment; a servo's stall torque.
    pub peak_torque_nm: f64,
    /// The RMS torque that it can give without overheating.
    pub rated_torque_nm: f64,
    /// The speed at which it has no torque left.
    pub no_load_speed_radps: f64,
    /// Turns of the rotor for one of the output.
    pub gear_ratio: f64,
    /// Reflected rotor inertia.
    pub armature_kgm2: f64,
    /// `Km`: a torque `τ` heats the motor by `(τ / Km)²` watts.
    pub motor_constant_nm_per_sqrt_w: f64,
    /// Where the figures come from.
    pub provenance: Provenance,
    /// The figures that a stated motor's data left out, and the laws filled in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from_laws: Vec<Figure>,
}

/// The families of motors that scale differently.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MotorKind {
    /// A brushless motor with few gears, whose driver caps the current.
    #[default]
    Brushless,
    /// A small, highly geared hobby servo, whose peak torque is its stall torque.
    Servo,
}

/// Where a motor's figures come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// The laws, given only a joint's limits.
    #[default]
    Estimated,
    /// The user.
    Stated,
    /// The motor's maker.
    FirstHand,
    /// A reseller or a survey.
    SecondHand,
}

/// The numbers of a [`Motor`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Figure {
    Mass,
    PeakTorque,
    RatedTorque,
    NoLoadSpeed,
    GearRatio,
    Armature,
    MotorConstant,
}

impl Figure {
    /// The name of its field, which is also its key in a profile and its heading in a table.
    pub fn key(self) -> &'static str {
        match self {
            Self::Mass => "mass_kg",
            Self::PeakTorque => "peak_torque_nm",
            Self::RatedTorque => "rated_torque_nm",
            Self::NoLoadSpeed => "no_load_speed_radps",
            Self::GearRatio => "gear_ratio",
            Self::Armature => "armature_kgm2",
            Self::MotorConstant => "motor_constant_nm_per_sqrt_w",
        }
    }
}

/// No servo of the table is stronger or faster than these, and no brushless motor is both weaker and slower.
const MOST_SERVO_TORQUE_NM: f64 = 12.0;
const MOST_SERVO_SPEED_RADPS: f64 = 12.0;
/// The table has no brushless motor this weak.
const LEAST_BRUSHLESS_TORQUE_NM: f64 = 2.0;

impl MotorKind {
    /// The kind that a motor with these figures most likely is.
    pub fn likely(peak_torque_nm: f64, speed_radps: Option<f64>) -> Self {
        let slow = speed_radps.is_some_and(|speed_radps| speed_radps <= MOST_SERVO_SPEED_RADPS);
        let servo = peak_torque_nm < LEAST_BRUSHLESS_TORQUE_NM || (slow && peak_torque_nm <= MOST_SERVO_TORQUE_NM);
        if servo { Self::Servo } else { Self::Brushless }
    }
}

impl Motor {
    /// The usual motor for a joint with these limits. [`crate::Robot::estimate_motors`] also fits it into a robot.
    pub fn estimated(torque_limit_nm: f64, speed_limit_radps: f64) -> Self {
        let (torque_nm, speed_radps) = (torque_limit_nm.clamp(1e-6, 1e6), speed_limit_radps.clamp(0.1, 1e3));
        let kind = MotorKind::likely(torque_nm, Some(speed_radps));
        let most_radps = if kind == MotorKind::Servo { MOST_SERVO_SPEED_RADPS } else { f64::MAX };
        Self::by_laws(kind, torque_nm, speed_radps.min(most_radps))
    }

    /// The estimated motor that the laws give for a peak torque and a no-load speed.
    pub fn by_laws(kind: MotorKind, peak_torque_nm: f64, no_load_speed_radps: f64) -> Self {
        let sheet = Datasheet {
            kind: Some(kind),
            no_load_speed_radps: Some(no_load_speed_radps),
            provenance: Some(Provenance::Estimated),
            ..Datasheet::default()
        };
        sheet.filled(peak_torque_nm)
    }

    /// The maker and the model, if it has them.
    pub fn name(&self) -> Option<String> {
        let words: Vec<&str> = self.maker.iter().chain(&self.model).map(|word| &**word).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }

    /// Whether nothing is known of it but a joint's limits.
    pub fn is_estimated(&self) -> bool {
        self.provenance == Provenance::Estimated
    }

    /// Whether it is the default, which has no figures.
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// Whether this figure was given, and not worked out.
    pub fn states(&self, figure: Figure) -> bool {
        !self.is_estimated() && !self.from_laws.contains(&figure)
    }

    /// What the supply's voltage would give at rest, if the no-load speed is stated. The torque at a speed `ω` is at
    /// most `stall · (1 − ω / no-load speed)`.
    pub fn stall_torque_nm(&self) -> Option<f64> {
        let unlimited_nm = match self.kind {
            MotorKind::Brushless => self.motor_constant_nm_per_sqrt_w.powi(2) * self.no_load_speed_radps,
            MotorKind::Servo => 0.0,
        };
        self.states(Figure::NoLoadSpeed).then_some(unlimited_nm.max(self.peak_torque_nm))
    }
}

/// Its name, with how far its figures can be trusted.
impl fmt::Display for Motor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.kind == MotorKind::Servo { "servo" } else { "brushless" };
        let name = self.name().unwrap_or_else(|| format!("{:.3} kg {kind}", self.mass_kg));
        let caveat = match self.provenance {
            Provenance::Estimated => " (estimated)",
            Provenance::SecondHand => " (second-hand figures)",
            Provenance::Stated | Provenance::FirstHand => "",
        };
        write!(out, "{name}{caveat}")
    }
}
