//! The variables of the structure: leg segments, the hips' spacing, feet, and where the trunk's mass sits.

use bodyshop_robots::Geometry;
use glam::{DMat3, DVec3};

use super::{Variable, VariableSource};
use crate::space::legs::{Leg, LegLink, alike};
use crate::space::rest::{foot_side_m, outer, resize_foot};
use crate::space::row::{self, Effect};
use crate::{Parameter, Part};

/// The share of a trunk's mass, motors aside, that is frame and grows with it. The rest is battery and electronics.
const FRAME_SHARE: f64 = 1.0 / 3.0;
/// The relative change of a foot's size, and the share of its link's structure that a sole is.
const FOOT_CHANGE: f64 = 0.3;
const SOLE_SHARE: f64 = 0.7;
const RUBBER_KGPM3: f64 = 1100.0;
/// How far the trunk's centre of mass moves, as a share of the robot's size: 2 cm on a Unitree Go2.
const BALANCE_CHANGE: f64 = 0.042;

impl VariableSource<'_> {
    pub(super) fn structure(&self) -> Vec<Variable> {
        let spacings = [(1, "hip_width", "left to right"), (0, "hip_length", "front to rear")];
        let spacings = spacings.into_iter().filter_map(|(axis, name, quantity)| self.hip_spacing(axis, name, quantity));
        self.segments().chain(spacings).chain(self.foot_sizes()).chain(self.balance()).collect()
    }

    fn children(&self, body: usize) -> impl Iterator<Item = usize> {
        (1..self.bodies.len()).filter(move |&child| self.bodies[child].parent == body)
    }

    fn segments(&self) -> impl Iterator<Item = Variable> {
        let sets = alike(self.legs, self.constraints, |leg| {
            leg.links.iter().filter_map(|link| Some((link.segment_role.clone()?, link.length_m(), link))).collect()
        });
        let is_free = |link: &&LegLink| {
            self.freedoms[link.body].frees(Parameter::Length)
                && self.children(link.body).all(|child| self.freedoms[child].frees(Parameter::Position))
        };
        sets.into_iter().filter(move |set| set.members.iter().all(is_free)).map(|set| {
            let effects = set.members.iter().flat_map(|link| self.lengthening(link)).collect();
            let sizes_m = [set.size, self.constraints.length_change() * set.size, set.size];
            let changes = self.link_names(set.members.iter().map(|link| link.body));
            Variable { changes, ..Variable::length(Parameter::Length, set.name, sizes_m, effects) }
        })
    }

    /// A link stretches along itself. The material that it gains lies halfway along, wherever its motors are.
    fn lengthening(&self, link: &LegLink) -> Vec<Effect> {
        let (rest, part, per_m) = (&self.bodies[link.body], Part::Body(link.body), 1.0 / link.length_m());
        let strain = outer(link.along) * per_m;
        let mut effects = Vec::from(Effect::each(row::STRAIN, part, strain.to_cols_array()));
        effects.extend(Effect::each(row::STRUCTURE, part, [per_m]));
        if self.freedoms[link.body].frees(Parameter::Com) {
            let to_middle_m = (0.5 * link.reach_m - rest.com_m).project_onto_normalized(link.along);
            let shift = strain * rest.com_m + to_middle_m * (per_m * rest.structure_kg / rest.mass_kg);
            effects.extend(Effect::each(row::COM, part, shift.to_array()));
        }
        for child in self.children(link.body) {
            effects.extend(Effect::each(
                row::POSITION,
                Part::Body(child),
                (strain * self.bodies[child].offset_m).to_array(),
            ));
        }
        effects
    }

    /// The outermost hips move apart along a trunk axis, and the frame between them grows.
    fn hip_spacing(&self, axis: usize, name: &str, quantity: &'static str) -> Option<Variable> {
        let places_m = || self.legs.iter().map(|leg| leg.hip_m[axis]);
        let spacing_m = places_m().fold(0.0, f64::max) - places_m().fold(0.0, f64::min);
        let moved: Vec<&Leg> = self.legs.iter().filter(|leg| leg.hip_m[axis].abs() > 0.15 * spacing_m).collect();
        let hips: Vec<usize> = moved.iter().map(|leg| leg.links[0].body).collect();
        if spacing_m < 0.05 * self.robot.task_size_m
            || !hips.iter().all(|&hip| self.freedoms[hip].frees(Parameter::Position))
        {
            return None;
        }
        let direction = DVec3::AXES[axis];
        let apart = |(leg, &hip): (&&Leg, &usize)| {
            Effect::each(row::POSITION, Part::Body(hip), (direction * 0.5 * leg.hip_m[axis].signum()).to_array())
        };
        let mut effects: Vec<Effect> = moved.iter().zip(&hips).flat_map(apart).collect();
        let mut frames: Vec<usize> = hips.iter().map(|&hip| self.bodies[hip].parent).collect();
        frames.sort_unstable();
        frames.dedup();
        for frame in frames {
            let rest = &self.bodies[frame];
            let moment_kgm2 = direction.dot(DMat3::from_cols_array(&rest.second_moment_kgm2) * direction);
            let per_m = 1.0 / spacing_m.max((12.0 * moment_kgm2 / rest.mass_kg).sqrt());
            effects.extend(Effect::each(row::STRAIN, Part::Body(frame), (outer(direction) * per_m).to_cols_array()));
            effects.extend(Effect::each(row::STRUCTURE, Part::Body(frame), [FRAME_SHARE * per_m]));
        }
        let sizes_m = [spacing_m, self.constraints.length_change() * spacing_m, spacing_m];
        let variable = Variable::length(Parameter::HipSpacing, name.into(), sizes_m, effects);
        Some(Variable { part: "hip spacing".into(), quantity, changes: self.joint_names(hips), ..variable })
    }

    /// A ball's radius, or a sole's length and width.
    fn foot_sizes(&self) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (axis, quantity) in ["length", "width", "radius"].into_iter().enumerate() {
            let sets = alike(self.legs, self.constraints, |leg| {
                Vec::from_iter(
                    self.foot_size(leg, axis).map(|(size_m, effects)| ("foot".into(), size_m, (leg.foot, effects))),
                )
            });
            for set in sets {
                let feet = || set.members.iter().map(|&(foot, _)| &self.robot.feet[foot]);
                if feet().all(|foot| self.freedoms[foot.body].frees(Parameter::FootSize)) {
                    let effects = set.members.iter().flat_map(|(_, effects)| *effects).collect();
                    let sizes_m = [set.size, FOOT_CHANGE * set.size, set.size];
                    variables.push(Variable {
                        part: set.name.replace('_', " "),
                        quantity,
                        changes: feet().map(|foot| foot.name.to_string()).collect(),
                        ..Variable::length(Parameter::FootSize, format!("{}_{quantity}", set.name), sizes_m, effects)
                    });
                }
            }
        }
        variables
    }

    /// A foot's size along a trunk axis, and what a metre more does to it and to its link.
    fn foot_size(&self, leg: &Leg, axis: usize) -> Option<(f64, [Effect; 2])> {
        let (foot, rest) = (&self.robot.feet[leg.foot], &self.bodies[self.feet[leg.foot].body]);
        let (size_m, m_per_factor, mass_share) = match (&foot.shapes[..], axis) {
            ([ball], 2) if let Geometry::Sphere { radius_m } = ball.geometry => {
                let ball_kg = RUBBER_KGPM3 * 4.0 / 3.0 * std::f64::consts::PI * radius_m.powi(3);
                (radius_m, radius_m, 3.0 * (ball_kg / rest.structure_kg.max(1e-9)).min(0.2))
            }
            (_, 0 | 1) if leg.has_sole => {
                let (direction, mut larger) = (DVec3::AXES[axis], foot.clone());
                resize_foot(&mut larger, DVec3::ZERO, rest.trunk_from_body, 1.0 + direction);
                let [side_m, doubled_m] =
                    [foot, &larger].map(|foot| foot_side_m(foot, rest.trunk_from_body, direction));
                (side_m, doubled_m - side_m, SOLE_SHARE)
            }
            _ => return None,
        };
        // A sole that is one rod lengthwise has no width of its own.
        (m_per_factor > 0.7 * size_m).then(|| {
            let grows = Effect { row: row::FOOT_SIZE.at(axis), part: Part::Foot(leg.foot), amount: 1.0 / m_per_factor };
            (
                size_m,
                [grows, Effect { row: row::STRUCTURE.first, part: Part::Body(foot.body), amount: mass_share / size_m }],
            )
        })
    }

    /// Where the battery goes: the centre of mass of the heaviest link on the centre line.
    fn balance(&self) -> Vec<Variable> {
        let central = (1..self.bodies.len()).filter(|&body| self.robot.bodies[body].mirror == Some(body));
        let trunk = central
            .fold(0, |best, body| if self.bodies[body].mass_kg > self.bodies[best].mass_kg { body } else { best });
        let variable = |(axis, name, quantity): (usize, &str, &'static str)| {
            let size_m = self.robot.task_size_m;
            let effect = Effect { row: row::COM.at(axis), part: Part::Body(trunk), amount: 1.0 };
            let sizes_m = [self.bodies[trunk].com_m[axis], BALANCE_CHANGE * size_m, 0.5 * size_m];
            let variable = Variable::length(Parameter::Com, name.into(), sizes_m, vec![effect]);
            Variable { part: "trunk".into(), quantity, changes: self.link_names([trunk]), ..variable }
        };
        let axes = [(0, "trunk_mass_forward", "centre of mass, forward"), (2, "trunk_mass_up", "centre of mass, up")];
        axes.into_iter().filter(|_| self.freedoms[trunk].frees(Parameter::Com)).map(variable).collect()
    }
}
