//! The spaces that a redesign derives from the user's: another controller to start from, no hardware, a real motor.

use bodyshop_robots::Robot;

use super::DesignSpace;
use super::freedom::Freedom;
use crate::Parameter;

impl DesignSpace {
    /// The original under the controller that import would guess for it with this payload, as far as that is free.
    /// A model knows such controllers best.
    pub fn teachable(&self, payload_kg: f64) -> Robot {
        let (guessed, mut robot) = (self.robot.carrying(payload_kg).with_guessed_controller(), self.original());
        for ((joint, guess), freedom) in robot.joints.iter_mut().zip(guessed.joints).zip(&self.freedoms[1..]) {
            if freedom.frees(Parameter::Kp) && freedom.frees(Parameter::Kd) {
                *joint = guess;
            }
        }
        if self.constraints.frees(Parameter::ActionScale) {
            robot.action_scale_rad = guessed.action_scale_rad;
        }
        robot
    }

    /// The same coordinates with some hardware ones at zero, and nothing rescaled or clamped to meet a constraint.
    fn holding(&self, is_held: impl Fn(usize) -> bool) -> Self {
        let mut space = Self { total_mass_kg: [0.0, f64::INFINITY], ..self.clone() };
        let hardware = space.coordinates.iter_mut().enumerate().filter(|(_, it)| !it.parameter.is_control());
        hardware.filter(|(index, _)| is_held(*index)).for_each(|(_, it)| it.range = [0.0; 2]);
        space.freedoms.iter_mut().for_each(Freedom::unbound_hardware);
        space.constraints.max_mass_kg = None;
        space
    }

    /// The hardware is exactly the original's, even where the constraints ask for other.
    pub(crate) fn controller_only(&self) -> Self {
        Self { motor_sets: Vec::new(), ..self.holding(|_| true) }
    }

    /// The hardware changes by variables and motors alone.
    pub(crate) fn parts_only(&self) -> Self {
        self.holding(|index| index < self.dim() - self.variables.len())
    }

    /// The same coordinates with the hardware, and `also` some of the controller, held where a design has them.
    pub(crate) fn pinned(&self, design: &[f32], also: &[usize]) -> Self {
        let mut space = self.clone();
        for (index, coordinate) in space.coordinates.iter_mut().enumerate() {
            if !coordinate.parameter.is_control() || also.contains(&index) {
                coordinate.range = [design[index].clamp(coordinate.range[0], coordinate.range[1]); 2];
            }
        }
        space
    }

    /// The same coordinates with one set's motors a row of the table, or the original's, and no longer variable.
    pub(crate) fn with_motor(&self, set: usize, row: Option<usize>) -> Self {
        let (mut space, names) = (self.clone(), self.motor_sets[set].variable_names());
        for (index, _) in self.variables().filter(|(_, variable)| names.contains(&variable.name)) {
            space.coordinates[index].range = [0.0; 2];
        }
        space.motor_sets[set].fitted = row;
        space
    }

    /// Whether the ranges of a set's variables include its original motor.
    pub(crate) fn may_keep_motor(&self, set: usize) -> bool {
        let names = self.motor_sets[set].variable_names();
        self.variables.iter().filter(|it| names.contains(&it.name)).all(|it| (it.min..=it.max).contains(&it.value))
    }

    /// Whether any hardware can differ from the original's.
    pub(crate) fn changes_hardware(&self) -> bool {
        self.coordinates.iter().any(|it| !it.parameter.is_control() && it.range != [0.0; 2]) || {
            let robots = crate::robots_of(&[(self, &self.origin()), (&self.controller_only(), &self.origin())]);
            robots[0] != robots[1]
        }
    }
}
