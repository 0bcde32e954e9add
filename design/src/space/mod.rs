//! The designs that one robot may take under some constraints.
//!
//! A design is a vector in `[-1, 1]^d`, and zero is the robot as its file gives it. Freezing, mirroring and the
//! ordering of limits are linear, so they are a projection of that vector; Φ enforces the rest.

pub(crate) mod coordinates;
pub(crate) mod freedom;
pub(crate) mod rest;

use bodyshop_robots::Robot;
use rand::{Rng, RngExt};

use self::coordinates::{Coordinate, Layout};
use self::freedom::Freedom;
use self::rest::{BodyRest, FootRest};
use crate::{ConstraintError, Constraints};

/// One robot's designs, with the constants that Φ needs for them.
#[derive(Debug, Clone)]
pub struct DesignSpace {
    pub(crate) robot: Robot,
    pub(crate) constraints: Constraints,
    pub(crate) bodies: Vec<BodyRest>,
    pub(crate) feet: Vec<FootRest>,
    pub(crate) freedoms: Vec<Freedom>,
    pub(crate) total_mass_kg: [f64; 2],
    coordinates: Vec<Coordinate>,
}

impl DesignSpace {
    /// Refuses constraints that no design of this robot can meet.
    pub fn new(robot: &Robot, constraints: &Constraints) -> Result<Self, ConstraintError> {
        constraints.check()?;
        let bodies = rest::bodies_at_rest(robot);
        let feet = rest::feet_at_rest(robot, &bodies);
        let freedoms = freedom::resolve(robot, &bodies, constraints)?;
        let total_mass_kg = freedom::total_mass_kg(robot, &freedoms, constraints)?;
        let coordinates =
            Layout { robot, constraints, bodies: &bodies, feet: &feet, freedoms: &freedoms }.coordinates()?;
        Ok(Self {
            robot: robot.clone(),
            constraints: constraints.clone(),
            bodies,
            feet,
            freedoms,
            total_mass_kg,
            coordinates,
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

    /// The robot that designs are compared with: the original, carrying the payload.
    pub fn original(&self) -> Robot {
        let mut robot = self.robot.clone();
        robot.bodies[0].inertial.mass_kg += self.constraints.payload_kg;
        robot
    }

    /// Whether the original itself meets the constraints; it may be over a mass budget or outside a bound.
    pub fn admits_original(&self) -> bool {
        crate::robots_of(&[(self, &vec![0.0; self.dim()])])[0] == self.original()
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
