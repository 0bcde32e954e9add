//! The kinds of thing that a design changes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A type of design coordinate, and the physical quantity that it moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Parameter {
    Size,
    Imu,
    Kp,
    Kd,
    ActionScale,
    Mass,
    Inertia,
    Com,
    Position,
    Tilt,
    Axis,
    Limits,
    Damping,
    Armature,
    Stiffness,
    Friction,
    TorqueLimit,
    SpeedLimit,
    Nominal,
    FootSize,
    Clock,
    Length,
    HipSpacing,
    Motor,
}

const NAMES: [(Parameter, &str); 24] = [
    (Parameter::Size, "size"),
    (Parameter::Imu, "imu"),
    (Parameter::Kp, "kp"),
    (Parameter::Kd, "kd"),
    (Parameter::ActionScale, "action_scale"),
    (Parameter::Mass, "mass"),
    (Parameter::Inertia, "inertia"),
    (Parameter::Com, "com"),
    (Parameter::Position, "position"),
    (Parameter::Tilt, "tilt"),
    (Parameter::Axis, "axis"),
    (Parameter::Limits, "limits"),
    (Parameter::Damping, "damping"),
    (Parameter::Armature, "armature"),
    (Parameter::Stiffness, "stiffness"),
    (Parameter::Friction, "friction"),
    (Parameter::TorqueLimit, "torque_limit"),
    (Parameter::SpeedLimit, "speed_limit"),
    (Parameter::Nominal, "nominal"),
    (Parameter::FootSize, "foot_size"),
    (Parameter::Clock, "clock"),
    (Parameter::Length, "length"),
    (Parameter::HipSpacing, "hip_spacing"),
    (Parameter::Motor, "motor"),
];

impl Parameter {
    /// Every type, in the order of the design vector.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&(parameter, _)| parameter)
    }

    /// Gains, stance and the gait clock belong to the controller; the rest is hardware.
    pub fn is_control(self) -> bool {
        matches!(self, Self::Kp | Self::Kd | Self::ActionScale | Self::Nominal | Self::Clock)
    }

    /// Whether the paper's design vector has coordinates of this type. The rest exist only as variables.
    pub(crate) fn is_the_papers(self) -> bool {
        self < Self::Clock
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(NAMES[*self as usize].1)
    }
}

/// One parameter type, or a family of them: `control`, `hardware` or `motors`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Parameters {
    /// Gains, action scale, stance and the gait clock.
    Control,
    /// Everything that is not control.
    Hardware,
    /// The choice of motor, torque and speed limits, armature and dry friction.
    Motors,
    /// A single type.
    One(Parameter),
}

impl Parameters {
    /// Whether the type belongs to this family.
    pub fn contains(self, parameter: Parameter) -> bool {
        use Parameter::{Armature, Friction, Motor, SpeedLimit, TorqueLimit};
        match self {
            Self::Control => parameter.is_control(),
            Self::Hardware => !parameter.is_control(),
            Self::Motors => matches!(parameter, Motor | TorqueLimit | SpeedLimit | Armature | Friction),
            Self::One(one) => one == parameter,
        }
    }
}

impl From<Parameters> for String {
    fn from(parameters: Parameters) -> Self {
        match parameters {
            Parameters::Control => "control".into(),
            Parameters::Hardware => "hardware".into(),
            Parameters::Motors => "motors".into(),
            Parameters::One(parameter) => parameter.to_string(),
        }
    }
}

impl FromStr for Parameters {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = || [Self::Control, Self::Hardware, Self::Motors].into_iter().chain(Parameter::all().map(Self::One));
        let name = text.trim().to_lowercase().replace('-', "_");
        all().find(|&known| String::from(known) == name).ok_or_else(|| {
            let names: Vec<String> = all().map(String::from).collect();
            format!("`{text}` is not a parameter type; choose from {}", names.join(", "))
        })
    }
}

impl TryFrom<String> for Parameters {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
