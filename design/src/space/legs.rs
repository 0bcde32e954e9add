//! A robot's legs as an engineer names them, and which of their parts are alike.

use bodyshop_robots::{LegMotion, Robot, RobotClass};
use glam::DVec3;

use super::rest::{BodyRest, FootRest};
use crate::Constraints;

/// A link shorter than this share of its leg is a bracket between two joints.
const SHORTEST_SEGMENT: f64 = 0.15;
/// The last link that has this share of its leg is the shank.
const SHORTEST_SHANK: f64 = 0.22;
const MOST_ANKLE_JOINTS: usize = 3;
/// A segment runs along one of its link's own axes if it is within about 10° of it.
const ALONG_AN_AXIS: f64 = 0.985;
/// Sizes this close are one part, drawn twice.
const ALIKE: f64 = 0.01;

/// One leg, from the hip down.
#[derive(Debug, Clone)]
pub(crate) struct Leg {
    pub foot: usize,
    pub links: Vec<LegLink>,
    pub motion: LegMotion,
    /// The first joint, from the middle of all legs' first joints.
    pub hip_m: DVec3,
    /// Whether it ends in a sole that an ankle keeps flat.
    pub has_sole: bool,
    row: String,
    /// The first of this leg and its twin.
    pair: usize,
}

/// One link of a leg, with the joint that turns it.
#[derive(Debug, Clone)]
pub(crate) struct LegLink {
    pub body: usize,
    /// Such as `hip_roll` or `knee`.
    pub joint_role: String,
    /// Such as `thigh`; `None` for a bracket.
    pub segment_role: Option<String>,
    /// To the next joint or to the foot.
    pub reach_m: DVec3,
    /// The unit direction that it is long in.
    pub along: DVec3,
}

impl LegLink {
    pub fn length_m(&self) -> f64 {
        self.reach_m.dot(self.along)
    }
}

/// The direction in which a link is made longer. An offset along its own joint's axis is clearance, not length.
fn lengthwise(rest: &BodyRest, reach_m: DVec3) -> DVec3 {
    let across_m = reach_m.reject_from_normalized(rest.axis);
    let along = if across_m.length() > 0.7 * reach_m.length() { across_m } else { reach_m }.normalize_or_zero();
    let mut own_axes = DVec3::AXES.into_iter().map(|axis| rest.trunk_from_body * axis);
    own_axes.find(|axis| axis.dot(along).abs() > ALONG_AN_AXIS).map_or(along, |axis| axis * axis.dot(along).signum())
}

/// Numbers the names that occur more than once.
fn make_distinct<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut names: Vec<&mut String> = names.collect();
    let plain: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    for (index, name) in names.iter_mut().enumerate() {
        let count = |among: &[String]| among.iter().filter(|other| **other == plain[index]).count();
        if count(&plain) > 1 {
            **name += &format!("_{}", count(&plain[..=index]));
        }
    }
}

fn links_of(motion: &LegMotion, bodies: &[BodyRest], foot: &FootRest, has_sole: bool) -> Vec<LegLink> {
    let chain: Vec<usize> = motion.joints.iter().rev().map(|joint| joint + 1).collect();
    let reach_m = |index: usize| chain.get(index + 1).map_or(foot.centre_m, |&next| bodies[next].offset_m);
    let total_m: f64 = (0..chain.len()).map(|index| reach_m(index).length()).sum();
    let share =
        |index: usize| if has_sole && index + 1 == chain.len() { 0.0 } else { reach_m(index).length() / total_m };
    // A long bracket at the hip is no shank, however short the rest is.
    let first_knee = chain.len().saturating_sub(MOST_ANKLE_JOINTS + 1).max(1);
    let last_with = |least: f64| (first_knee..chain.len()).rfind(|&index| share(index) >= least);
    let shank = last_with(SHORTEST_SHANK).or(last_with(SHORTEST_SEGMENT)).unwrap_or(chain.len() - 1);
    let thigh = (0..shank).rfind(|&index| share(index) >= SHORTEST_SEGMENT);
    let link = |(index, &body): (usize, &usize)| {
        let turn = ["roll", "pitch", "yaw"][bodies[body].axis.abs().max_position()];
        let (joint_role, segment) = match index {
            _ if index == shank => ("knee".into(), "shank"),
            _ if index > shank => (format!("ankle_{turn}"), "ankle_link"),
            _ => (format!("hip_{turn}"), if Some(index) == thigh { "thigh" } else { "hip_link" }),
        };
        let segment_role = (share(index) >= SHORTEST_SEGMENT).then(|| segment.to_owned());
        LegLink {
            body,
            joint_role,
            segment_role,
            reach_m: reach_m(index),
            along: lengthwise(&bodies[body], reach_m(index)),
        }
    };
    let mut links: Vec<LegLink> = chain.iter().enumerate().map(link).collect();
    make_distinct(links.iter_mut().map(|link| &mut link.joint_role));
    make_distinct(links.iter_mut().filter_map(|link| link.segment_role.as_mut()));
    links
}

pub(crate) fn legs(robot: &Robot, bodies: &[BodyRest], feet: &[FootRest]) -> Vec<Leg> {
    let poses = robot.poses(&robot.nominal_rad());
    let leg = |(foot, motion): (usize, LegMotion)| {
        let hip_m = poses[motion.joints.last()? + 1].position_m;
        let has_sole = robot.class() == RobotClass::Biped && motion.joints.len() > 3 && feet[foot].responds_to(0);
        let (links, pair) =
            (links_of(&motion, bodies, &feet[foot], has_sole), robot.feet[foot].mirror.unwrap_or(foot).min(foot));
        Some(Leg { foot, links, motion, hip_m, has_sole, row: String::new(), pair })
    };
    let mut legs: Vec<Leg> = robot.leg_motions().into_iter().enumerate().filter_map(leg).collect();
    let middle_m = legs.iter().map(|leg| leg.hip_m).sum::<DVec3>() / legs.len().max(1) as f64;
    let mut rows: Vec<(f64, usize)> =
        legs.iter().filter(|leg| leg.pair == leg.foot).map(|leg| (leg.hip_m.x, leg.pair)).collect();
    rows.sort_by(|left, right| right.0.total_cmp(&left.0));
    for leg in &mut legs {
        leg.hip_m -= middle_m;
        leg.row = match (rows.iter().position(|row| row.1 == leg.pair).unwrap_or(0), rows.len()) {
            (_, 1) => String::new(),
            (0, _) => "front".into(),
            (row, count) if row + 1 == count => "rear".into(),
            (_, 3) => "middle".into(),
            (row, _) => format!("row{}", row + 1),
        };
    }
    legs
}

/// Parts that stay alike, under one name.
pub(crate) struct Alike<T> {
    pub name: String,
    /// Of the first member.
    pub size: f64,
    pub members: Vec<T>,
}

/// Sorts the legs' parts into sets of the same role and size. `parts` gives each of a leg's with its role and size.
pub(crate) fn alike<'a, T>(
    legs: &'a [Leg],
    constraints: &Constraints,
    parts: impl Fn(&'a Leg) -> Vec<(String, f64, T)>,
) -> Vec<Alike<T>> {
    let mut sets: Vec<(Alike<T>, Vec<&Leg>)> = Vec::new();
    for leg in legs {
        for (role, size, part) in parts(leg) {
            let fits = |(set, owners): &&mut (Alike<T>, Vec<&Leg>)| {
                let is_twin = owners.iter().any(|owner| owner.pair == leg.pair);
                let is_like = !constraints.unlike_legs && (set.size - size).abs() <= ALIKE * size;
                constraints.mirrors() && set.name == role && (is_twin || is_like)
            };
            match sets.iter_mut().find(fits) {
                Some((set, owners)) => {
                    set.members.push(part);
                    owners.push(leg);
                }
                None => sets.push((Alike { name: role, size, members: vec![part] }, vec![leg])),
            }
        }
    }
    let named = |(set, owners): (Alike<T>, Vec<&Leg>)| {
        let mut words: Vec<&str> = Vec::new();
        if owners.len() < legs.len() {
            owners.iter().for_each(|leg| {
                words.extend((!leg.row.is_empty() && !words.contains(&&*leg.row)).then_some(&*leg.row))
            });
            words.extend((owners.len() == 1).then(|| if owners[0].motion.foot_m.y > 0.0 { "left" } else { "right" }));
        }
        words.push(&set.name);
        Alike { name: words.join("_"), ..set }
    };
    let mut sets: Vec<Alike<T>> = sets.into_iter().map(named).collect();
    make_distinct(sets.iter_mut().map(|set| &mut set.name));
    sets
}

/// The bodies that like joints turn.
pub(crate) fn like_joints(robot: &Robot, legs: &[Leg], constraints: &Constraints) -> Vec<Alike<usize>> {
    let joint = |link: &LegLink| (link.joint_role.clone(), robot.joints[link.body - 1].motor.peak_torque_nm, link.body);
    alike(legs, constraints, |leg| leg.links.iter().map(joint).collect())
}
