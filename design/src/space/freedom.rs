//! Constraints resolved for one robot: what may move on each body, and how far.

use bodyshop_robots::Robot;
use glam::DVec3;

use super::rest::{BodyRest, DRIVE, FootRest, REFLECTION, drive, mirror_sign};
use crate::{Bound, ConstraintError, Constraints, Parameter, Quantity, Space, name_matches};

pub(crate) const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// A request that scales masses or motors by more than this is far outside anything that a model has seen.
pub(crate) const REACH: f64 = 3.0;

/// What may change on one body and its joint. The default lets nothing move.
#[derive(Debug, Clone, Default)]
pub(crate) struct Freedom {
    /// One bit for each [`Parameter`].
    free: u32,
    /// Whether the feet and proxies on the link move with the robot's size.
    pub stretches: bool,
    /// The range of each [`Quantity`].
    ranges: [[f64; 2]; 14],
    /// How far the stance angle may move.
    pub nominal_shift_rad: [f64; 2],
    /// Feet and fixed joints on the link, from its origin, with the range of their shift along each axis.
    pub bounded_points: Vec<(DVec3, [f64; 2])>,
}

/// The part of a range in which a value, times `slope`, stays within `bound`.
pub(crate) fn narrowed(range: [f64; 2], slope: f64, bound: [f64; 2]) -> [f64; 2] {
    if slope.abs() < 1e-9 {
        return range;
    }
    let [min, max] = if slope > 0.0 { bound } else { [bound[1], bound[0]] }.map(|end| end / slope);
    [range[0].max(min), range[1].min(max)]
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

    /// The range of the link's relative growth along a trunk axis.
    pub fn growth_range(&self, axis: usize) -> [f64; 2] {
        self.bounded_points.iter().fold(UNBOUNDED, |range, &(point_m, bound)| narrowed(range, point_m[axis], bound))
    }

    /// Drops the bounds on hardware, which the original need not meet.
    pub fn unbound_hardware(&mut self) {
        for (index, range) in self.ranges.iter_mut().enumerate() {
            if ![Quantity::KpNm, Quantity::KdNms, Quantity::NominalRad].iter().any(|&it| it as usize == index) {
                *range = UNBOUNDED;
            }
        }
    }

    fn freeze(&mut self, parameters: &[Parameter]) {
        parameters.iter().for_each(|&parameter| self.free &= !(1 << parameter as u32));
    }
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Named {
    /// A link, or the joint that turns it.
    Body(usize),
    /// A foot or a fixed joint, from the origin of its body.
    Point(usize, DVec3),
}

/// The names that constraints may use.
struct Names<'a> {
    robot: &'a Robot,
    links: Vec<(&'a str, Named)>,
    joints: Vec<(&'a str, Named)>,
    /// The joints, and everything else that has a position on a link.
    mounts: Vec<(&'a str, Named)>,
}

impl<'a> Names<'a> {
    fn new(robot: &'a Robot, rests: &[BodyRest], feet: &[FootRest], constraints: &'a Constraints) -> Self {
        let bodies = robot.bodies.iter().enumerate().map(|(index, body)| (&*body.name, Named::Body(index)));
        let links = bodies.chain(robot.feet.iter().map(|foot| (&*foot.name, Named::Body(foot.body)))).collect();
        let joints: Vec<_> =
            robot.joints.iter().zip(1..).map(|(joint, body)| (&*joint.name, Named::Body(body))).collect();
        let feet =
            robot.feet.iter().zip(feet).map(|(foot, rest)| (&*foot.name, Named::Point(foot.body, rest.centre_m)));
        let fixed = constraints.fixed_joints.iter().map(|joint| {
            (joint.name.as_str(), Named::Point(joint.body, rests[joint.body].trunk_from_body * joint.position_m))
        });
        Self { robot, links, mounts: joints.iter().copied().chain(fixed).chain(feet).collect(), joints }
    }

    /// Everything among `names` that fits one of the patterns, with its twin if changes are mirrored.
    fn find(
        &self,
        kind: &str,
        names: &[(&str, Named)],
        patterns: &[String],
        mirror: bool,
    ) -> Result<Vec<Named>, ConstraintError> {
        let twin = |named: Named| match named {
            Named::Body(body) => self.robot.bodies[body].mirror.map(Named::Body),
            Named::Point(body, at_m) => {
                self.robot.bodies[body].mirror.map(|twin| Named::Point(twin, at_m * REFLECTION))
            }
        };
        let mut found = Vec::new();
        for pattern in patterns {
            let before = found.len();
            for &(_, named) in names.iter().filter(|(name, _)| name_matches(pattern, name)) {
                found.push(named);
                found.extend(twin(named).filter(|_| mirror));
            }
            if found.len() == before {
                let known: Vec<&str> = names.iter().map(|&(name, _)| name).collect();
                return Err(ConstraintError(format!(
                    "no {kind} matches `{pattern}`; choose from {}",
                    known.join(", ")
                )));
            }
        }
        Ok(found)
    }
}

pub(crate) fn resolve(
    robot: &Robot,
    rests: &[BodyRest],
    feet: &[FootRest],
    constraints: &Constraints,
) -> Result<Vec<Freedom>, ConstraintError> {
    use Parameter::{Axis, Com, FootSize, Inertia, Length, Limits, Mass, Motor, Nominal, Position, Tilt};
    let (names, mirror) = (Names::new(robot, rests, feet, constraints), constraints.mirrors());
    let free = Parameter::all().filter(|&parameter| constraints.lets_move(parameter)).map(|it| 1 << it as u32).sum();
    let unfrozen =
        Freedom { free, stretches: constraints.frees(Position), ranges: [UNBOUNDED; 14], ..Freedom::default() };
    let mut freedoms = vec![unfrozen; robot.bodies.len()];
    for named in
        names.find("joint", &names.mounts, &constraints.freeze_joints, mirror)?.into_iter().chain([Named::Body(0)])
    {
        match named {
            Named::Body(body) => {
                freedoms[body].freeze(&[Position, Tilt, Axis, Limits, Nominal, Motor]);
                freedoms[body].freeze(&DRIVE);
            }
            Named::Point(body, at_m) => freedoms[body].bounded_points.push((at_m, [0.0; 2])),
        }
    }
    for Named::Body(body) | Named::Point(body, _) in
        names.find("link", &names.links, &constraints.freeze_links, mirror)?
    {
        freedoms[body].freeze(&[Mass, Inertia, Com, FootSize, Length]);
        freedoms[body].stretches = false;
        for (freedom, _) in freedoms.iter_mut().zip(rests).filter(|(_, rest)| rest.parent == body) {
            freedom.freeze(&[Position, Tilt, Axis]);
        }
    }
    for bound in &constraints.bounds {
        let patterns = if bound.names.is_empty() { &["*".to_owned()][..] } else { &bound.names };
        let (kind, among) = match bound.quantity {
            Quantity::PositionShiftM => ("joint", &names.mounts),
            quantity if quantity.is_of_link() => ("link", &names.links),
            _ => ("joint", &names.joints),
        };
        // A twin's angles may have the other sign, so their shifts are tied instead.
        let is_angle = matches!(bound.quantity, Quantity::NominalRad | Quantity::LowerRad | Quantity::UpperRad);
        for named in names.find(kind, among, patterns, mirror && !is_angle)? {
            match named {
                Named::Body(body) => narrow(&mut freedoms[body], bound, robot, body, &rests[body])?,
                Named::Point(body, at_m) => freedoms[body].bounded_points.push((at_m, bound.range())),
            }
        }
    }
    settle_stance(&mut freedoms, robot, rests, mirror)?;
    Ok(freedoms)
}

/// Works out how far each stance angle may move.
fn settle_stance(
    freedoms: &mut [Freedom],
    robot: &Robot,
    rests: &[BodyRest],
    mirror: bool,
) -> Result<(), ConstraintError> {
    let bounded_rad = |body: usize| {
        freedoms[body].range(Quantity::NominalRad).map(|end| end - robot.joints[body - 1].actuator.nominal_rad)
    };
    let shift_rad = |body: usize| {
        let own = narrowed(rests[body].leeway_rad(), 1.0, bounded_rad(body));
        let twin = robot.bodies[body].mirror.filter(|&twin| mirror && twin != body);
        twin.map_or(own, |twin| narrowed(own, mirror_sign(rests[body].axis, rests[twin].axis), bounded_rad(twin)))
    };
    for (body, [min, max]) in (1..).zip((1..rests.len()).map(shift_rad).collect::<Vec<_>>()) {
        if min > max {
            return Err(beyond_the_space(Parameter::Nominal, &robot.joints[body - 1].name));
        }
        freedoms[body].nominal_shift_rad = [min, max];
    }
    Ok(())
}

pub(crate) fn beyond_the_space(parameter: Parameter, joint: &str) -> ConstraintError {
    ConstraintError(format!(
        "the bound on the {parameter} of `{joint}` is beyond the design space or contradicts its mirror image; widen it"
    ))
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
            (DRIVE[index], value, if index <= drive::SPEED_LIMIT { scaled(value) } else { [0.0, f64::INFINITY] })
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

/// The range that the links are rescaled into.
///
/// Parts weigh what they weigh, so there is none unless masses are released or the original misses the budget.
/// Otherwise a search could add a motor and have every link lightened for it.
pub(crate) fn total_mass_kg(
    robot: &Robot,
    freedoms: &[Freedom],
    constraints: &Constraints,
) -> Result<[f64; 2], ConstraintError> {
    let original = robot.mass_kg();
    let released = constraints.releases(Parameter::Mass) || constraints.releases(Parameter::Size);
    let range = match (constraints.mass_kg, constraints.max_mass_kg, constraints.space) {
        (Some(exact), ..) => [exact; 2],
        (_, Some(most), _) if released || original > most => [0.0, most],
        (_, None, Space::Default) if released => [original; 2],
        _ => return Ok([0.0, f64::INFINITY]),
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
