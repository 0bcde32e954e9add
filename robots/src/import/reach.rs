//! Inverse kinematics of one limb, by damped least squares within bounds.

use glam::DVec3;
use nalgebra::{SMatrix, SVector};

use crate::{Pose, Robot};

const ITERATIONS: usize = 40;
const MOST_AIMS: usize = 3;

type Misses = SVector<f64, { 3 * MOST_AIMS }>;

/// A body, and a point in its frame.
pub(super) type Mark = (usize, DVec3);

/// What the line between two points should be, in the trunk's frame.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    from: Mark,
    to: Mark,
    wanted: DVec3,
    weights: DVec3,
}

impl Aim {
    /// Puts a point at a place.
    pub fn point(mark: Mark, wanted_m: DVec3, weights: DVec3) -> Self {
        Self { from: (0, DVec3::ZERO), to: mark, wanted: wanted_m, weights }
    }

    /// Turns a unit vector of a body's frame.
    pub fn direction(body: usize, own: DVec3, wanted: DVec3, weights: DVec3) -> Self {
        Self { from: (body, DVec3::ZERO), to: (body, own), wanted, weights }
    }

    /// Turns the bone between two points, whose length is the one that it has in `poses`.
    pub fn bone(poses: &[Pose], from: Mark, to: Mark, wanted: DVec3, weights: DVec3) -> Self {
        let length_m = at(poses, from).distance(at(poses, to)).max(1e-6);
        Self { from, to, wanted: wanted * length_m, weights: weights / length_m }
    }

    fn miss(&self, poses: &[Pose]) -> DVec3 {
        (self.wanted - at(poses, self.to) + at(poses, self.from)) * self.weights
    }
}

pub(super) fn at(poses: &[Pose], (body, point_m): Mark) -> DVec3 {
    poses[body].point(point_m)
}

/// A pose of the limb.
#[derive(Clone)]
pub(super) struct Reached {
    pub angles_rad: Vec<f64>,
    /// The sum of the squares of what the aims are missed by.
    pub error: f64,
    pub poses: Vec<Pose>,
}

impl Reached {
    /// The sum of the squares of how far the joints are from other angles.
    pub fn travel(&self, from_rad: &[f64]) -> f64 {
        self.angles_rad.iter().zip(from_rad).map(|(angle, from)| (angle - from).powi(2)).sum()
    }
}

/// The joints that may turn, by their bodies, and the angles that they may take. The others stay in the stance.
pub(super) struct Reach<'a> {
    bodies: &'a [usize],
    bounds_rad: Vec<[f64; 2]>,
}

impl<'a> Reach<'a> {
    pub fn new(bodies: &'a [usize], bounds_rad: impl Fn(usize) -> [f64; 2]) -> Self {
        Self { bodies, bounds_rad: bodies.iter().map(|&body| bounds_rad(body)).collect() }
    }

    /// The joints' angles in the stance so far.
    pub fn nominal_rad(&self, robot: &Robot) -> Vec<f64> {
        self.bodies.iter().map(|&body| robot.joints[body - 1].actuator.nominal_rad).collect()
    }

    pub fn middle_rad(&self) -> Vec<f64> {
        self.bounds_rad.iter().map(|[lower, upper]| lower.midpoint(*upper)).collect()
    }

    /// Makes a pose part of the stance.
    pub fn adopt(&self, robot: &mut Robot, reached: &Reached) {
        for (&body, &angle_rad) in self.bodies.iter().zip(&reached.angles_rad) {
            robot.joints[body - 1].actuator.nominal_rad = angle_rad;
        }
    }

    /// The solution nearest to `angles_rad`, for at most three aims.
    pub fn solve(&self, robot: &Robot, mut angles_rad: Vec<f64>, aims: &[Aim]) -> Reached {
        let mut all_rad = robot.nominal_rad();
        let mut iterations = 0..ITERATIONS;
        loop {
            for ((angle, &[lower, upper]), &body) in angles_rad.iter_mut().zip(&self.bounds_rad).zip(self.bodies) {
                *angle = angle.clamp(lower, upper);
                all_rad[body - 1] = *angle;
            }
            let poses = robot.poses(&all_rad);
            let mut misses = Misses::zeros();
            aims.iter().enumerate().for_each(|(row, aim)| add(&mut misses, row, aim.miss(&poses)));
            let error = misses.norm_squared();
            let unsolved = error > 1e-18 && iterations.next().is_some();
            let steps =
                if unsolved { self.steps(self.columns(robot, &poses, aims), misses, &angles_rad) } else { vec![] };
            let largest = steps.iter().fold(0.0, |largest: f64, step| largest.max(step.abs()));
            if largest < 1e-8 {
                return Reached { angles_rad, error, poses };
            }
            angles_rad.iter_mut().zip(steps).for_each(|(angle, step)| *angle += step * (0.3 / largest).min(1.0));
        }
    }

    /// What each joint's turn does to the aims' lines.
    fn columns(&self, robot: &Robot, poses: &[Pose], aims: &[Aim]) -> Vec<Misses> {
        let mut columns = vec![Misses::zeros(); self.bodies.len()];
        for (row, aim) in aims.iter().enumerate() {
            for (mark, weights) in [(aim.to, aim.weights), (aim.from, -aim.weights)] {
                for column in robot.jacobian(poses, mark.0, at(poses, mark)) {
                    if let Ok(place) = self.bodies.binary_search(&(column.joint + 1)) {
                        add(&mut columns[place], row, column.shift_m * weights);
                    }
                }
            }
        }
        columns
    }

    fn steps(&self, mut columns: Vec<Misses>, misses: Misses, angles_rad: &[f64]) -> Vec<f64> {
        loop {
            let steps = least_squares(&columns, misses);
            let presses = |&place: &usize| {
                let ([lower, upper], angle) = (self.bounds_rad[place], angles_rad[place]);
                (angle <= lower && steps[place] < 0.0) || (angle >= upper && steps[place] > 0.0)
            };
            // A joint that presses on its bound drops out, and the others make up for it.
            match (0..steps.len()).find(presses) {
                Some(place) => columns[place] = Misses::zeros(),
                None => return steps,
            }
        }
    }
}

fn add(rows: &mut Misses, aim: usize, amount: DVec3) {
    (0..3).for_each(|axis| rows[3 * aim + axis] += amount[axis]);
}

fn least_squares(columns: &[Misses], misses: Misses) -> Vec<f64> {
    let damping = SMatrix::identity() * (1e-4 + 0.1 * misses.norm_squared());
    let normal = columns.iter().fold(damping, |sum, column| sum + column * column.transpose());
    let multipliers = normal.cholesky().map_or(Misses::zeros(), |factor| factor.solve(&misses));
    columns.iter().map(|column| column.dot(&multipliers)).collect()
}
