//! What a table's row or a profile says about a motor, and the whole motor that follows from it.

use serde::{Deserialize, Serialize};

use super::laws::{self, GEAR_RATIOS};
use super::{Figure, Motor, MotorKind, Provenance};

/// A mass this many times the law's, or as many times less, is in another unit.
const IMPLAUSIBLE: f64 = 30.0;

/// The fields are those of [`Motor`]. Only the peak torque is needed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Datasheet {
    pub maker: Option<String>,
    pub model: Option<String>,
    pub kind: Option<MotorKind>,
    pub mass_kg: Option<f64>,
    pub peak_torque_nm: Option<f64>,
    pub rated_torque_nm: Option<f64>,
    pub no_load_speed_radps: Option<f64>,
    pub gear_ratio: Option<f64>,
    pub armature_kgm2: Option<f64>,
    pub motor_constant_nm_per_sqrt_w: Option<f64>,
    pub provenance: Option<Provenance>,
    /// Figures that are given here, but came from the laws.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from_laws: Vec<Figure>,
}

impl From<&Motor> for Datasheet {
    fn from(motor: &Motor) -> Self {
        Self {
            maker: motor.maker.as_deref().map(str::to_owned),
            model: motor.model.as_deref().map(str::to_owned),
            kind: Some(motor.kind),
            mass_kg: Some(motor.mass_kg),
            peak_torque_nm: Some(motor.peak_torque_nm),
            rated_torque_nm: Some(motor.rated_torque_nm),
            no_load_speed_radps: Some(motor.no_load_speed_radps),
            gear_ratio: Some(motor.gear_ratio),
            armature_kgm2: Some(motor.armature_kgm2),
            motor_constant_nm_per_sqrt_w: Some(motor.motor_constant_nm_per_sqrt_w),
            provenance: Some(motor.provenance),
            from_laws: motor.from_laws.clone(),
        }
    }
}

impl Datasheet {
    pub(super) fn figures(&mut self) -> [(Figure, &mut Option<f64>); 7] {
        [
            (Figure::Mass, &mut self.mass_kg),
            (Figure::PeakTorque, &mut self.peak_torque_nm),
            (Figure::RatedTorque, &mut self.rated_torque_nm),
            (Figure::NoLoadSpeed, &mut self.no_load_speed_radps),
            (Figure::GearRatio, &mut self.gear_ratio),
            (Figure::Armature, &mut self.armature_kgm2),
            (Figure::MotorConstant, &mut self.motor_constant_nm_per_sqrt_w),
        ]
    }

    /// The motor, with the laws' figures where none are given; or what is wrong, and the remedy.
    pub(crate) fn complete(mut self) -> Result<Motor, (String, &'static str)> {
        for (figure, value) in self.figures() {
            if let Some(value) = value.filter(|value| !(1e-15..1e7).contains(value)) {
                return Err((format!("`{}` is {value}", figure.key()), "give a number above zero, or leave it out"));
            }
        }
        let peak_nm = self.peak_torque_nm.ok_or(("it has no `peak_torque_nm`".to_owned(), "give its peak torque"))?;
        let usual_kg = Self { mass_kg: None, ..self.clone() }.filled(peak_nm).mass_kg;
        let motor = self.filled(peak_nm);
        if motor.states(Figure::Mass) && (motor.mass_kg / usual_kg).ln().abs() > IMPLAUSIBLE.ln() {
            let problem = format!("it weighs {} kg, and motors of {peak_nm} N·m about {usual_kg:.2} kg", motor.mass_kg);
            return Err((problem, "check the units of its mass and torque"));
        }
        if motor.rated_torque_nm > peak_nm {
            let problem = format!("its rated torque of {} N·m is over its peak of {peak_nm}", motor.rated_torque_nm);
            return Err((problem, "check whether the two are swapped"));
        }
        Ok(motor)
    }

    pub(super) fn filled(mut self, peak_torque_nm: f64) -> Motor {
        self.peak_torque_nm = Some(peak_torque_nm);
        let provenance = self.provenance.unwrap_or(Provenance::Stated);
        let known = std::mem::take(&mut self.from_laws);
        let missing = self.figures().into_iter().filter(|(figure, value)| value.is_none() || known.contains(figure));
        let from_laws = missing.map(|(figure, _)| figure).filter(|_| provenance != Provenance::Estimated).collect();

        let kind = self.kind.unwrap_or_else(|| MotorKind::likely(peak_torque_nm, self.no_load_speed_radps));
        let servo = kind == MotorKind::Servo;
        let gear_ratio = self.gear_ratio.unwrap_or_else(|| match (self.no_load_speed_radps, self.mass_kg) {
            _ if servo => laws::SERVO_GEAR_RATIO,
            (Some(speed_radps), _) => laws::gear_ratio(peak_torque_nm, speed_radps),
            (None, Some(mass_kg)) => {
                laws::MASS.second_argument(peak_torque_nm, mass_kg).clamp(GEAR_RATIOS[0], GEAR_RATIOS[1])
            }
            (None, None) => laws::USUAL_GEAR_RATIO,
        });
        let mass_law = if servo { laws::SERVO_MASS } else { laws::MASS };
        let mass_kg = self.mass_kg.unwrap_or_else(|| mass_law.at(peak_torque_nm, gear_ratio));
        let usual_radps = if servo { laws::SERVO_SPEED_RADPS } else { laws::NO_LOAD_SPEED.at(mass_kg, gear_ratio) };
        let no_load_speed_radps = self.no_load_speed_radps.unwrap_or(usual_radps);
        let usual_constant = if servo {
            laws::SERVO_MOTOR_CONSTANT.at(peak_torque_nm, no_load_speed_radps)
        } else {
            laws::MOTOR_CONSTANT.at(mass_kg, gear_ratio)
        };
        Motor {
            maker: self.maker.map(Into::into),
            model: self.model.map(Into::into),
            kind,
            mass_kg,
            peak_torque_nm,
            rated_torque_nm: self.rated_torque_nm.unwrap_or_else(|| laws::RATED_TORQUE.at(peak_torque_nm, 1.0)),
            no_load_speed_radps,
            gear_ratio,
            armature_kgm2: self.armature_kgm2.unwrap_or_else(|| laws::ARMATURE.at(peak_torque_nm, gear_ratio)),
            motor_constant_nm_per_sqrt_w: self.motor_constant_nm_per_sqrt_w.unwrap_or(usual_constant),
            provenance,
            from_laws,
        }
    }
}
