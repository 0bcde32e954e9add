//! The rows of the tensor that Φ reads, which has a column for each body or foot.
//!
//! Vectors are in the trunk's axes at the original's stance. Every row is zero for the original.

use super::{Part, rest::DRIVE};

macro_rules! rows {
    ($first:expr;) => {
        /// How many rows there are.
        pub const COUNT: usize = $first;
    };
    ($first:expr; $(#[$doc:meta])* $name:ident: $count:expr, $($later:tt)*) => {
        $(#[$doc])*
        pub const $name: Rows = Rows { first: $first, count: $count };
        rows!($name.first + $name.count; $($later)*);
    };
}

/// The consecutive rows of one quantity.
#[derive(Debug, Clone, Copy)]
pub struct Rows {
    pub first: usize,
    pub count: usize,
}

impl Rows {
    pub const fn at(self, index: usize) -> usize {
        self.first + index
    }

    /// The index of a row among these.
    pub fn index_of(self, row: usize) -> Option<usize> {
        row.checked_sub(self.first).filter(|&index| index < self.count)
    }

    pub const fn one(self, index: usize) -> Self {
        Self { first: self.at(index), count: 1 }
    }
}

rows! { 0;
    SIZE: 3,
    IMU: 3,
    ACTION_SCALE: 1,
    DENSITY: 1,
    MASS: 1,
    MOMENTS: 3,
    COM: 3,
    POSITION: 3,
    INERTIA_TILT: 1,
    TILT: 1,
    AXIS_TILT: 1,
    NOMINAL: 1,
    LIMITS: 2,
    DRIVE_FACTOR: DRIVE.len(),
    DRIVE_ADDED: DRIVE.len(),
    FOOT_SIZE: 3,
    /// The matrix, by rows, that gives the shift of a point fixed to a link.
    STRAIN: 9,
    /// The relative growth of what a link weighs without its motors.
    STRUCTURE: 1,
    LOG_KP: 1,
    LOG_KD: 1,
    LOG_ACTION_SCALE: 1,
    LOG_CLOCK: 1,
    LOG_MOTOR_TORQUE: 1,
    LOG_MOTOR_SPEED: 1,
    LOG_MOTOR_MASS: 1,
    LOG_MOTOR_ARMATURE: 1,
    LOG_MOTOR_CONSTANT: 1,
    LOG_GEAR_RATIO: 1,
}

/// An amount in one row, for one body or foot or for the whole robot.
#[derive(Debug, Clone, Copy)]
pub struct Effect {
    pub row: usize,
    pub part: Part,
    pub amount: f64,
}

impl Effect {
    /// One effect for each of a quantity's rows.
    pub fn each<const N: usize>(rows: Rows, part: Part, amounts: [f64; N]) -> [Self; N] {
        std::array::from_fn(|index| Self { row: rows.at(index), part, amount: amounts[index] })
    }
}
