//! One robot on its way through the stages.

use bodyshop_record::{Candidate, CoordinateGroup, Episode, JointLoad, Lift, Summary, Waypoint};
use bodyshop_robots::Robot;
use bodyshop_robots::motors::{MotorKind, laws};

use super::Findings;
use super::draft::{Draft, Modification};
use super::refiner::Refiner;
use super::yardstick::Yardstick;
use crate::{ConstraintError, Constraints, DesignSpace, Tasked, Trajectory};

/// Everything that the stages know about one robot.
pub(crate) struct Project {
    /// The robot as given, under the user's constraints and with the whole payload.
    pub given: DesignSpace,
    /// The part of the payload that the model's task does not add itself.
    pub extra_payload_kg: f64,
    /// Whether some controller comes close enough to walking for the stages to go on.
    pub walks: bool,
    /// The spaces of the file's controller and of our own guess, each with the controller to retune from.
    pub starts: Vec<Draft>,
    /// What nothing may be worse than: the original, or the best start if the original does not walk.
    pub reference: Robot,
    /// What the reference asks of each joint, and the power that it draws.
    pub reference_loads: Vec<JointLoad>,
    pub reference_power_w: f64,
    pub yardstick: Yardstick,
    /// The original's hardware under the best controller so far.
    pub retuned: Draft,
    /// The best design so far, with the same coordinates.
    pub redesign: Draft,
    /// Whether the redesign's hardware may differ from the original's, or at the end does.
    pub changes_hardware: bool,
    /// What a share of the guarded figure is worth, as a share of the goal's.
    pub price: f64,
    /// While they are refined: the retuned robot, then the redesign.
    pub refiners: Vec<Refiner>,
    /// The redesign's changes to the hardware, the most valuable first.
    pub ranked: Vec<Modification>,
    pub history: History,
    pub findings: Option<Findings>,
}

/// How the redesign was reached.
#[derive(Default)]
pub(crate) struct History {
    pub searches: Vec<Trajectory>,
    pub candidates: Vec<Candidate>,
    /// The best search from each random start.
    pub best_of_start: Vec<usize>,
    /// The chosen search's iterates up to its result.
    pub searched: Vec<Vec<f32>>,
    /// That result, then the design after each round of the refinement.
    pub refined: Vec<Vec<f32>>,
    /// That result in its space, in which no motor has been chosen yet.
    pub search_result: Option<Draft>,
    /// The critic's gradient at the original and at the search's result.
    pub gradients: [Vec<f32>; 2],
    pub path: Vec<Waypoint>,
    pub groups: Vec<CoordinateGroup>,
    pub lifts: Vec<Lift>,
}

impl Project {
    pub fn new(space: &DesignSpace, task: &impl Tasked) -> Result<Self, ConstraintError> {
        let payload_kg = space.constraints.payload_kg.max(task.payload_kg());
        let given = DesignSpace::new(&space.robot, &Constraints { payload_kg, ..space.constraints.clone() })?;
        Ok(Self {
            extra_payload_kg: payload_kg - task.payload_kg(),
            walks: true,
            starts: Vec::new(),
            reference: given.original(),
            reference_loads: Vec::new(),
            reference_power_w: 1.0,
            yardstick: Yardstick::new(task.goal()),
            retuned: Draft::origin(given.controller_only()),
            redesign: Draft::origin(given.clone()),
            changes_hardware: given.changes_hardware(),
            price: 0.0,
            refiners: Vec::new(),
            ranked: Vec::new(),
            history: History::default(),
            findings: None,
            given,
        })
    }

    /// A project that only fits the controller of another design, and keeps it no worse than it starts.
    pub fn refitting(&self, draft: Draft) -> Self {
        Self {
            given: self.given.controller_only(),
            starts: Vec::new(),
            reference: draft.robot(),
            retuned: draft.clone(),
            redesign: draft,
            refiners: Vec::new(),
            ranked: Vec::new(),
            reference_loads: Vec::new(),
            history: History { gradients: self.history.gradients.clone(), ..History::default() },
            findings: None,
            ..*self
        }
    }

    /// The original under our own guess of a controller for its load.
    pub fn guessed(&self) -> Robot {
        self.given.teachable(self.given.constraints.payload_kg)
    }

    /// Takes the reference's whole episodes as the measure of everything else.
    pub fn calibrate(&mut self, reference: &[Episode]) {
        let summary = Summary::of(reference);
        self.yardstick.calibrate(&summary);
        (self.reference_loads, self.reference_power_w) = (summary.joint_loads, summary.electrical_power_w.max(1e-9));
    }

    /// Whether a motor that is only an estimate may be swapped for a real one.
    pub fn doubts_estimates(&self) -> bool {
        let mut swappable = self.given.motor_sets.iter().flat_map(|set| &set.bodies);
        swappable.any(|body| self.given.robot.joints[body - 1].motor.is_estimated())
    }

    /// The robot if the original's estimated motors are really better by the laws' scatter: cooler where they stay,
    /// and lighter, so that less is saved where they go.
    pub fn doubting(&self, mut robot: Robot) -> Robot {
        let estimated = self.given.robot.joints.iter().enumerate().filter(|(_, joint)| joint.motor.is_estimated());
        for (index, original) in estimated {
            let (mass, constant) = match original.motor.kind {
                MotorKind::Brushless => (laws::MASS, laws::MOTOR_CONSTANT),
                MotorKind::Servo => (laws::SERVO_MASS, laws::SERVO_MOTOR_CONSTANT),
            };
            let motor = &mut robot.joints[index].motor;
            if motor.is_estimated() {
                motor.motor_constant_nm_per_sqrt_w *= constant.scatter;
            } else {
                robot.bodies[original.motor_body].inertial.mass_kg +=
                    original.motor.mass_kg * (1.0 - mass.scatter.recip());
            }
        }
        robot
    }
}
