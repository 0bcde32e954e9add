//! Constraints resolved for one robot: what may move on each body, and how far.

use bodyshop_robots::Robot;

use super::rest::{BodyRest, DRIVE};
use crate::{Bound, ConstraintError, Constraints, Parameter, Quantity, Space, name_matches};

const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// A request that scales masses or motors by more than this is far outside anything that a model has seen.
const REACH: f64 = 3.0;

/// What may change on one body and its joint. The default lets nothing move.
#[derive(Debug, Clone, Default)]
pub(crate) struct Freedom {
    /// One bit for each [`Parameter`].
    free: u32,
    /// Whether the feet and proxies on the link move with the robot's size.
    pub stretches: bool,
    /// The range of each [`Quantity`].
    ranges: [[f64; 2]; 14],
}

impl Freedom {
    pub fn frees(&self, parameter: Parameter) -> bool {
        self.free >> parameter as u32 & 1 == 1
    }

    pub fn range(&self, quantity: Quantity) -> [f64; 2] {
        self.ranges[quantity as usize]
    }

    /// The ranges of the values of [`DRIVE`].
    pub fn drive_ranges(&self) -> [[f64; 2]; 8] {
        std::array::from_fn(|index| self.ranges[index])
    }

    /// The range of the link's mass, finite and positive.
    pub fn mass_range_kg(&self, original_kg: f64) -> [f64; 2] {
        let [min, max] = self.range(Quantity::LinkMassKg);
        if self.frees(Parameter::Mass) {
            [min.max(1e-3 * original_kg), max.min(1e2 * original_kg)]
        } else {
            [original_kg; 2]
        }
    }

    fn freeze(&mut self, parameters: &[Parameter]) {
        parameters.iter().for_each(|&parameter| self.free &= !(1 << parameter as u32));
    }
}

/// The bodies whose link or joint fits one of the patterns, with their twins if changes are mirrored.
fn named(robot: &Robot, patterns: &[String], links: bool, mirror: bool) -> Result<Vec<usize>, ConstraintError> {
    let (kind, names): (&str, Vec<(&str, usize)>) = if links {
        let bodies = robot.bodies.iter().enumerate().map(|(index, body)| (&*body.name, index));
        ("link", bodies.chain(robot.feet.iter().map(|foot| (&*foot.name, foot.body))).collect())
    } else {
        ("joint", robot.joints.iter().enumerate().map(|(index, joint)| (&*joint.name, index + 1)).collect())
    };
    let mut bodies = Vec::new();
    for pattern in patterns {
        let before = bodies.len();
        for &(_, body) in names.iter().filter(|(name, _)| name_matches(pattern, name)) {
            bodies.push(body);
            bodies.extend(robot.bodies[body].mirror.filter(|_| mirror));
        }
        if bodies.len() == before {
            let known: Vec<&str> = names.iter().map(|&(name, _)| name).collect();
            return Err(ConstraintError(format!("no {kind} matches `{pattern}`; choose from {}", known.join(", "))));
        }
    }
    Ok(bodies)
}

pub(crate) fn resolve(
    robot: &Robot,
    rests: &[BodyRest],
    constraints: &Constraints,
) -> Result<Vec<Freedom>, ConstraintError> {
    use Parameter::{Axis, Com, FootSize, Inertia, Limits, Mass, Nominal, Position, Tilt};
    let mirror = constraints.mirrors();
    let free = Parameter::all().filter(|&parameter| constraints.frees(parameter)).map(|it| 1 << it as u32).sum();
    let unfrozen = Freedom { free, stretches: constraints.frees(Position), ranges: [UNBOUNDED; 14] };
    let mut freedoms = vec![unfrozen; robot.bodies.len()];
    for body in named(robot, &constraints.freeze_joints, false, mirror)?.into_iter().chain([0]) {
        freedoms[body].freeze(&[Position, Tilt, Axis, Limits, Nominal]);
        freedoms[body].freeze(&DRIVE);
    }
    for body in named(robot, &constraints.freeze_links, true, mirror)? {
        freedoms[body].freeze(&[Mass, Inertia, Com, FootSize]);
        freedoms[body].stretches = false;
        for (freedom, _) in freedoms.iter_mut().zip(rests).filter(|(_, rest)| rest.parent == body) {
            freedom.freeze(&[Position, Tilt, Axis]);
        }
    }
    for bound in &constraints.bounds {
        let names = if bound.names.is_empty() { &["*".to_owned()][..] } else { &bound.names };
        // A twin's angles may have the other sign, so they are tied through the coordinates instead.
        let is_angle = matches!(bound.quantity, Quantity::NominalRad | Quantity::LowerRad | Quantity::UpperRad);
        for body in named(robot, names, bound.quantity.is_of_link(), mirror && !is_angle)? {
            narrow(&mut freedoms[body], bound, robot, body, &rests[body])?;
        }
    }
    Ok(freedoms)
}

fn narrow(
    freedom: &mut Freedom,
    bound: &Bound,
    robot: &Robot,
    body: usize,
    rest: &BodyRest,
) -> Result<(), ConstraintError> {
    let joint = || &robot.joints[body - 1];
    let scaled = |value: f64| [value / REACH, value * REACH];
    let (parameter, original, reach) = match bound.quantity {
        Quantity::LinkMassKg => (Parameter::Mass, rest.mass_kg, scaled(rest.mass_kg)),
        Quantity::ComShiftM => (Parameter::Com, 0.0, [0.0; 2]),
        Quantity::PositionShiftM => (Parameter::Position, 0.0, [0.0; 2]),
        Quantity::NominalRad => (Parameter::Nominal, joint().actuator.nominal_rad, UNBOUNDED),
        Quantity::LowerRad => (Parameter::Limits, joint().range_rad[0], UNBOUNDED),
        Quantity::UpperRad => (Parameter::Limits, joint().range_rad[1], UNBOUNDED),
        drive => {
            let (index, value) = (drive as usize, rest.drive[drive as usize]);
            (DRIVE[index], value, if index < 4 { scaled(value) } else { [0.0, f64::INFINITY] })
        }
    };
    let is_free = freedom.frees(parameter);
    let range = &mut freedom.ranges[bound.quantity as usize];
    *range = [range[0].max(bound.range()[0]), range[1].min(bound.range()[1])];
    let [min, max] = *range;
    let problem = if min > max {
        "its bounds contradict each other; drop one"
    } else if !is_free && !(min..=max).contains(&original) {
        "it is frozen; free it or widen the bound"
    } else if min > reach[1] || max < reach[0] {
        "that is beyond the design space; widen the bound"
    } else {
        return Ok(());
    };
    let name = if bound.quantity.is_of_link() { &robot.bodies[body].name } else { &joint().name };
    Err(ConstraintError(format!(
        "the {parameter} of `{name}` is {original} and must lie from {min} to {max}, but {problem}"
    )))
}

/// The range of the links' total mass.
pub(crate) fn total_mass_kg(
    robot: &Robot,
    freedoms: &[Freedom],
    constraints: &Constraints,
) -> Result<[f64; 2], ConstraintError> {
    let original = robot.mass_kg();
    let range = match (constraints.mass_kg, constraints.max_mass_kg, constraints.space) {
        (Some(exact), ..) => [exact; 2],
        (_, Some(most), _) => [0.0, most],
        (.., Space::Paper) => [0.0, f64::INFINITY],
        (.., Space::Default) => [original; 2],
    };
    let (mut least, mut most) = (0.0, 0.0);
    for (body, freedom) in robot.bodies.iter().zip(freedoms) {
        let mass = body.inertial.mass_kg;
        let [min, max] = freedom.mass_range_kg(mass);
        least += min.max(mass / REACH);
        most += max.min(mass * REACH);
    }
    if range[1] < least || range[0] > most {
        return Err(ConstraintError(format!(
            "a total mass of {} kg is out of reach: the links weigh {original:.3} kg, and can weigh from {least:.3} to \
             {most:.3} kg with what is frozen and bounded; change the budget or free more links",
            range[1]
        )));
    }
    Ok(range)
}
