//! The designs that one robot may take under some constraints.
//!
//! A design is a vector in `[-1, 1]^d`, and zero is the robot as its file gives it. The paper's coordinates come
//! first, and then one for each [`Variable`]. Freezing, mirroring and the ordering of limits are linear, so they are a
//! projection of that vector; Φ enforces the rest.

pub(crate) mod coordinates;
pub(crate) mod freedom;
pub(crate) mod legs;
pub(crate) mod rest;
pub(crate) mod row;
mod starts;
pub(crate) mod variables;

use bodyshop_robots::Robot;
use rand::{Rng, RngExt};

use self::coordinates::{Coordinate, Layout, Part};
use self::freedom::Freedom;
use self::rest::{BodyRest, FootRest};
use self::row::Effect;
use self::variables::motors::MotorSet;
use self::variables::{Variable, VariableSource};
use crate::{ConstraintError, Constraints, Space};

/// One robot's designs, with the constants that Φ needs for them.
#[derive(Debug, Clone)]
pub struct DesignSpace {
    pub(crate) robot: Robot,
    pub(crate) constraints: Constraints,
    pub(crate) bodies: Vec<BodyRest>,
    pub(crate) feet: Vec<FootRest>,
    pub(crate) freedoms: Vec<Freedom>,
    pub(crate) total_mass_kg: [f64; 2],
    pub(crate) motor_sets: Vec<MotorSet>,
    /// What each coordinate does at 1, by its index.
    pub(crate) effects: Vec<(usize, Effect)>,
    coordinates: Vec<Coordinate>,
    variables: Vec<Variable>,
}

impl DesignSpace {
    /// Refuses constraints that no design of this robot can meet.
    pub fn new(robot: &Robot, constraints: &Constraints) -> Result<Self, ConstraintError> {
        constraints.check()?;
        let bodies = rest::bodies_at_rest(robot);
        let feet = rest::feet_at_rest(robot, &bodies);
        let freedoms = freedom::resolve(robot, &bodies, &feet, constraints)?;
        let total_mass_kg = freedom::total_mass_kg(robot, &freedoms, constraints)?;
        let layout = Layout { robot, constraints, bodies: &bodies, feet: &feet, freedoms: &freedoms };
        let (mut coordinates, effects): (Vec<_>, Vec<_>) = layout.coordinates()?.into_iter().unzip();
        let mut effects: Vec<_> = effects.into_iter().enumerate().collect();
        effects.retain(|&(index, _)| coordinates[index].range != [0.0; 2]);

        let (mut variables, mut motor_sets) = (Vec::new(), Vec::new());
        if constraints.space == Space::Default {
            let legs = legs::legs(robot, &bodies, &feet);
            let anatomy =
                VariableSource { robot, constraints, bodies: &bodies, feet: &feet, freedoms: &freedoms, legs: &legs };
            (variables, motor_sets) = (anatomy.variables()?, anatomy.motor_sets());
            motor_sets.retain(|set| variables.iter().any(|variable| set.variable_names().contains(&variable.name)));
        }
        for variable in &variables {
            let (index, range) =
                (coordinates.len(), [variable.min, variable.max].map(|end| variable.coordinate_of(end)));
            coordinates.push(Coordinate {
                parameter: variable.parameter,
                part: Part::Robot,
                range,
                twin: (index, 1.0),
            });
            effects.extend(variable.effects().map(|effect| (index, effect)));
        }
        let (robot, constraints) = (robot.clone(), constraints.clone());
        Ok(Self {
            robot,
            constraints,
            bodies,
            feet,
            freedoms,
            total_mass_kg,
            motor_sets,
            effects,
            coordinates,
            variables,
        })
    }

    /// The number of coordinates, frozen and mirrored ones included.
    pub fn dim(&self) -> usize {
        self.coordinates.len()
    }

    /// What each coordinate moves.
    pub fn coordinates(&self) -> &[Coordinate] {
        &self.coordinates
    }

    /// Each variable, with the index of its coordinate.
    pub fn variables(&self) -> impl Iterator<Item = (usize, &Variable)> {
        (self.dim() - self.variables.len()..).zip(&self.variables)
    }

    /// The joints of the legs in sets that have one role and one motor, each with a name such as `knee`.
    pub fn like_joints(&self) -> Vec<(String, Vec<usize>)> {
        let sets =
            legs::like_joints(&self.robot, &legs::legs(&self.robot, &self.bodies, &self.feet), &self.constraints);
        sets.into_iter().map(|set| (set.name, set.members.iter().map(|body| body - 1).collect())).collect()
    }

    /// The robot that designs are compared with.
    pub fn original(&self) -> Robot {
        self.robot.clone()
    }

    /// The design nearest to the original.
    pub fn origin(&self) -> Vec<f32> {
        self.project(&vec![0.0; self.dim()])
    }

    /// Whether the original itself meets the constraints; it may be over a mass budget or outside a bound.
    pub fn admits_original(&self) -> bool {
        crate::robots_of(&[(self, &self.origin())])[0] == self.robot
    }

    /// By how much a robot of this space is over the mass budget, as a share of it.
    pub(crate) fn excess_mass(&self, robot: &Robot) -> f64 {
        self.constraints.max_mass_kg.map_or(0.0, |most_kg| (robot.mass_kg() / most_kg - 1.0 - 1e-12).max(0.0))
    }

    /// The coordinates that can move independently: the free ones, less the second of each mirrored pair.
    pub fn independent(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.dim()).filter(|&index| self.coordinates[index].is_free() && self.coordinates[index].twin.0 >= index)
    }

    /// How many coordinates move when this independent one does.
    pub(crate) fn multiplicity(&self, index: usize) -> f32 {
        if self.coordinates[index].twin.0 == index { 1.0 } else { 2.0 }
    }

    /// The design whose [`independent`](Self::independent) coordinates have these values.
    pub fn expand(&self, independent: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let mut design = vec![0.0; self.dim()];
        for (index, value) in self.independent().zip(independent) {
            let (twin, sign) = self.coordinates[index].twin;
            design[twin] = sign * value;
            design[index] = value;
        }
        self.project(&design)
    }

    /// A design whose independent coordinates are uniform within `±range`.
    pub fn sample(&self, rng: &mut impl Rng, range: f32) -> Vec<f32> {
        self.expand(std::iter::repeat_with(|| range * rng.random_range(-1.0..=1.0f32)))
    }

    /// The nearest design that is mirrored and within range.
    pub fn project(&self, design: &[f32]) -> Vec<f32> {
        assert_eq!(design.len(), self.dim(), "a design of another robot");
        let nearest = |(coordinate, value): (&Coordinate, &f32)| {
            let (twin, sign) = coordinate.twin;
            (0.5 * (value + sign * design[twin])).max(coordinate.range[0]).min(coordinate.range[1])
        };
        self.coordinates.iter().zip(design).map(nearest).collect()
    }

    /// The part of a direction that keeps a design mirrored and its frozen coordinates still.
    pub fn tangent(&self, direction: &[f32]) -> Vec<f32> {
        let along = |(coordinate, value): (&Coordinate, &f32)| {
            let (twin, sign) = coordinate.twin;
            if coordinate.is_free() { 0.5 * (value + sign * direction[twin]) } else { 0.0 }
        };
        self.coordinates.iter().zip(direction).map(along).collect()
    }
}
