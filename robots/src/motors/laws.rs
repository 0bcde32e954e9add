//! How a motor's figures scale with each other: log-log fits to the built-in table, in SI units at the output.
//!
//! `T` is the peak torque, `N` the gear ratio, `m` the mass and `ω` the no-load speed.

/// `factor · a^exponents[0] · b^exponents[1]`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Law {
    /// The value where both arguments are 1.
    pub factor: f64,
    /// The power of each argument.
    pub exponents: [f64; 2],
    /// One standard deviation of real motors about the law, as a factor.
    pub scatter: f64,
}

impl Law {
    /// The law's value.
    pub fn at(&self, a: f64, b: f64) -> f64 {
        self.factor * a.powf(self.exponents[0]) * b.powf(self.exponents[1])
    }

    /// The `b` at which the law gives `value`.
    pub(super) fn second_argument(&self, a: f64, value: f64) -> f64 {
        (value / self.at(a, 1.0)).powf(self.exponents[1].recip())
    }
}

/// A brushless motor's mass, of `T` and `N`.
pub const MASS: Law = Law { factor: 0.133, exponents: [0.64, -0.30], scatter: 1.14 };
/// A hobby servo's mass, of `T` alone.
pub const SERVO_MASS: Law = Law { factor: 0.0305, exponents: [0.73, 0.0], scatter: 1.08 };
/// A brushless motor's motor constant, of `m` and `N`.
pub const MOTOR_CONSTANT: Law = Law { factor: 0.642, exponents: [0.88, 0.68], scatter: 1.22 };
/// A hobby servo's, of `T` and `ω`. It is that of an ideal motor that stalls at `T`; the scatter rests on two rows.
pub const SERVO_MOTOR_CONSTANT: Law = Law { factor: 1.0, exponents: [0.5, -0.5], scatter: 1.22 };
/// The armature, of `T` and `N`.
pub const ARMATURE: Law = Law { factor: 2.13e-5, exponents: [1.12, 0.95], scatter: 1.38 };
/// A brushless motor's no-load speed, of `m` and `N`.
pub const NO_LOAD_SPEED: Law = Law { factor: 163.0, exponents: [-0.19, -0.79], scatter: 1.34 };
/// The torque that can be held without overheating, of `T` alone.
pub const RATED_TORQUE: Law = Law { factor: 0.34, exponents: [1.0, 0.0], scatter: 1.15 };

/// The gear ratios that the brushless laws were fitted to.
pub const GEAR_RATIOS: [f64; 2] = [6.0, 64.0];
/// The table's median among brushless motors.
pub const USUAL_GEAR_RATIO: f64 = 10.0;
/// The table's geometric mean among servos.
pub const SERVO_GEAR_RATIO: f64 = 270.0;
/// The same of their no-load speeds.
pub const SERVO_SPEED_RADPS: f64 = 6.1;

/// The gear ratio of the brushless motor that has this peak torque and no-load speed, within [`GEAR_RATIOS`].
pub fn gear_ratio(peak_torque_nm: f64, no_load_speed_radps: f64) -> f64 {
    let direct_radps = NO_LOAD_SPEED.at(MASS.at(peak_torque_nm, 1.0), 1.0);
    let exponent = NO_LOAD_SPEED.exponents[0] * MASS.exponents[1] + NO_LOAD_SPEED.exponents[1];
    (no_load_speed_radps / direct_radps).powf(exponent.recip()).clamp(GEAR_RATIOS[0], GEAR_RATIOS[1])
}
