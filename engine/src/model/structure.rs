//! What all the designs of one robot have in common.

use std::collections::HashMap;

use bodyshop_robots::{Foot, Geometry, MAX_FEET, MAX_JOINTS, MAX_PROXIES, Robot, Shape};
use bodyshop_shaders::Topology;
use bodyshop_shaders::layout::{NONE, ShapeKind};
use rayon::prelude::*;

use crate::EngineError;

/// The most solids that a robot's feet may have together.
pub const MAX_SHAPES: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Structure {
    pub topology: Topology,
    /// For each foot, the foot on the other side, or `NONE`.
    pub twins: Vec<u32>,
}

impl Structure {
    pub fn of(robot: &Robot) -> Result<Self, EngineError> {
        let shapes: Vec<_> =
            shapes_by_body(robot).map(|(index, foot, shape)| (foot.body, index, kind(shape))).collect();
        let counts = [
            ("joints", robot.joints.len(), MAX_JOINTS),
            ("feet", robot.feet.len(), MAX_FEET),
            ("foot shapes", shapes.len(), MAX_SHAPES),
            ("proxy spheres", robot.proxies.len(), MAX_PROXIES),
        ];
        if let Some((parts, count, most)) = counts.into_iter().find(|(_, count, most)| count > most) {
            return Err(refuse(robot, format!("it has {count} {parts}, and at most {most} can be simulated")));
        }
        let bodies = robot.bodies.len();
        if bodies != robot.joints.len() + 1 {
            return Err(refuse(robot, "it needs a trunk, and one joint for each other body"));
        }
        if robot.feet.is_empty() || robot.feet.iter().any(|foot| foot.shapes.is_empty() || foot.body >= bodies) {
            return Err(refuse(robot, "it needs at least one foot, and each foot needs a body and a shape"));
        }
        if robot.proxies.iter().any(|proxy| proxy.body >= bodies) {
            return Err(refuse(robot, "a proxy sphere is on a body that does not exist"));
        }
        let twin = |(index, foot): (usize, &Foot)| {
            foot.mirror.filter(|&twin| twin != index && twin < robot.feet.len()).map_or(NONE, |twin| twin as u32)
        };
        let carriers: Vec<_> = robot.proxies.iter().map(|proxy| proxy.body).collect();
        Ok(Self {
            topology: Topology::new(&depth_first_parents(robot)?, &shapes, &carriers),
            twins: robot.feet.iter().enumerate().map(twin).collect(),
        })
    }

    pub fn joints(&self) -> usize {
        self.topology.bodies.len() - 1
    }
}

/// For each robot, the place of the first one with its structure: the same tree, with feet and proxies on the same
/// bodies. Such robots may take slots of one group.
pub fn structure_classes(robots: &[&Robot]) -> Vec<usize> {
    let structures: Vec<_> = robots.par_iter().map(|robot| Structure::of(robot).ok()).collect();
    let mut firsts = HashMap::new();
    let class =
        |(place, structure): (usize, Option<_>)| structure.map_or(place, |it| *firsts.entry(it).or_insert(place));
    structures.into_iter().enumerate().map(class).collect()
}

pub(super) fn refuse(robot: &Robot, reason: impl std::fmt::Display) -> EngineError {
    EngineError::BadInput(format!("{}: {reason}", robot.name))
}

/// Every foot shape with its foot and that foot's index, in the order in which the kernels meet them.
pub(super) fn shapes_by_body(robot: &Robot) -> impl Iterator<Item = (usize, &Foot, &Shape)> {
    let mut feet: Vec<_> = robot.feet.iter().enumerate().collect();
    feet.sort_by_key(|(_, foot)| foot.body);
    feet.into_iter().flat_map(|(index, foot)| foot.shapes.iter().map(move |shape| (index, foot, shape)))
}

fn kind(shape: &Shape) -> ShapeKind {
    match shape.geometry {
        Geometry::Sphere { .. } => ShapeKind::Sphere,
        Geometry::Capsule { .. } => ShapeKind::Capsule,
        Geometry::Box { .. } => ShapeKind::Box,
        Geometry::Cylinder { .. } => ShapeKind::Cylinder,
    }
}

fn depth_first_parents(robot: &Robot) -> Result<Vec<usize>, EngineError> {
    let mut path = vec![0];
    let mut parents = Vec::new();
    for (index, body) in robot.bodies.iter().enumerate().skip(1) {
        let Some(depth) = path.iter().position(|&ancestor| Some(ancestor) == body.parent) else {
            return Err(refuse(robot, format!("body `{}` is out of depth-first order", body.name)));
        };
        parents.push(path[depth]);
        path.truncate(depth + 1);
        path.push(index);
    }
    Ok(parents)
}
