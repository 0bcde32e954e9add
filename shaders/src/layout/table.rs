//! What a workgroup needs to find its environments and to walk its robot's tree.

use serde::Serialize;

use crate::record::records;

/// Marks a missing index.
pub const NONE: u32 = u32::MAX;

/// The solids that a foot can be made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ShapeKind {
    Sphere = 0,
    Capsule = 1,
    Box = 2,
    Cylinder = 3,
}

impl ShapeKind {
    /// The most points at which the solid can touch a plane.
    pub fn contacts(self) -> u32 {
        match self {
            Self::Sphere => 1,
            Self::Capsule => 2,
            Self::Box | Self::Cylinder => 4,
        }
    }
}

records! {
    /// The work of one workgroup: neighbouring environments of one robot.
    struct Tile {
        /// Its first environment, counted within the state buffer.
        first_env: u32,
        /// How many environments it has.
        envs: u32,
        /// Words between one row of the state buffer and the next.
        stride: u32,
        /// Where the robot's [`BodyNode`]s start in the table, in words.
        bodies_at: u32,
        /// Where its [`ShapeNode`]s start.
        shapes_at: u32,
        /// Where the index of each foot's twin starts.
        twins_at: u32,
        /// The robot's bodies.
        bodies: u32,
        /// Its foot shapes.
        shapes: u32,
        /// Its contact points.
        contacts: u32,
        /// Its feet.
        feet: u32,
        /// Its proxies.
        proxies: u32,
        /// Its first design slot.
        first_slot: u32,
        /// Where that slot starts in the design buffer, in quads.
        designs_at: u32,
        /// The size of a slot, in quads.
        design_quads: u32,
    }

    /// A body's place in a depth-first walk. A fork is a body with several children; its level counts the forks above.
    #[derive(Serialize, Eq, Hash)]
    struct BodyNode {
        /// The level of the parent, if that is not the body just before; else [`NONE`].
        resumes: u32,
        /// The body's own level if it is a fork; else [`NONE`].
        forks: u32,
        /// Its first foot shape.
        first_shape: u32,
        /// One past its last foot shape.
        end_shape: u32,
        /// Its first contact point.
        first_contact: u32,
        /// One past its last contact point.
        end_contact: u32,
        /// Its first proxy.
        first_proxy: u32,
        /// One past its last proxy.
        end_proxy: u32,
    }

    /// A foot shape's place in the robot.
    #[derive(Serialize, Eq, Hash)]
    struct ShapeNode {
        /// A [`ShapeKind`].
        kind: u32,
        /// The foot that it belongs to.
        foot: u32,
        /// Its first contact point.
        first_contact: u32,
        /// One past its last contact point.
        end_contact: u32,
    }
}
