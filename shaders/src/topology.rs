//! The part of a robot that shapes a kernel's control flow.

use serde::Serialize;

use crate::layout::{BodyNode, NONE, ShapeKind, ShapeNode};

/// A tree of bodies, the kinds of its foot shapes, and the bodies that carry proxies. Robots with equal topologies
/// share an unrolled kernel.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Topology {
    /// The bodies, depth first.
    pub bodies: Vec<BodyNode>,
    /// The foot shapes, by body.
    pub shapes: Vec<ShapeNode>,
}

impl Topology {
    /// Takes the parent of each body after the trunk, in depth-first order; the `(body, foot, kind)` of each foot
    /// shape; and the body of each proxy. Shapes and proxies are numbered by body, and otherwise as given.
    pub fn new(parents: &[usize], shapes: &[(usize, usize, ShapeKind)], proxies: &[usize]) -> Self {
        let proxies_before = |body: usize| proxies.iter().filter(|&&carrier| carrier < body).count() as u32;
        let is_fork = |body: usize| parents.iter().filter(|&&parent| parent == body).count() > 1;
        let mut topology = Self { bodies: Vec::new(), shapes: Vec::new() };
        let mut levels = Vec::new();
        for body in 0..=parents.len() {
            let parent = body.checked_sub(1).map(|joint| parents[joint]);
            levels.push(parent.map_or(0, |parent| levels[parent] + u32::from(is_fork(parent))));
            let (first_shape, first_contact) = (topology.shapes.len() as u32, topology.contacts());
            for &(_, foot, kind) in shapes.iter().filter(|shape| shape.0 == body) {
                let first_contact = topology.contacts();
                let end_contact = first_contact + kind.contacts();
                topology.shapes.push(ShapeNode { kind: kind as u32, foot: foot as u32, first_contact, end_contact });
            }
            topology.bodies.push(BodyNode {
                resumes: parent.filter(|parent| parent + 1 != body).map_or(NONE, |parent| levels[parent]),
                forks: if is_fork(body) { levels[body] } else { NONE },
                first_shape,
                end_shape: topology.shapes.len() as u32,
                first_contact,
                end_contact: topology.contacts(),
                first_proxy: proxies_before(body),
                end_proxy: proxies_before(body + 1),
            });
        }
        topology
    }

    /// The number of contact points.
    pub fn contacts(&self) -> u32 {
        self.shapes.last().map_or(0, |shape| shape.end_contact)
    }

    /// The number of proxies.
    pub fn proxies(&self) -> u32 {
        self.bodies.last().map_or(0, |body| body.end_proxy)
    }

    /// The number of feet.
    pub fn feet(&self) -> u32 {
        self.shapes.iter().map(|shape| shape.foot + 1).max().unwrap_or(0)
    }

    /// The deepest nesting of forks.
    pub fn fork_levels(&self) -> u32 {
        self.bodies.iter().filter(|body| body.forks != NONE).map(|body| body.forks + 1).max().unwrap_or(0)
    }
}
