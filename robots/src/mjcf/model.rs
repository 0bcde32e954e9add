//! The robot as far as it has been read, with what the later sections of its file refer to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::DVec3;

use super::defaults::Styled;
use super::geoms::Geom;
use crate::LinkTree;
use crate::tree::Link;

const NAMES_IN_A_NOTE: usize = 6;

/// A named point on a link.
pub struct Site<'a> {
    pub name: &'a str,
    pub link: usize,
    pub position_m: DVec3,
}

#[derive(Default)]
pub struct Model<'a> {
    pub tree: LinkTree,
    pub geoms: Vec<Geom<'a>>,
    /// The geoms that are fixed to the world.
    pub grounds: Vec<Styled<'a>>,
    pub sites: Vec<Site<'a>>,
    pub link_of_joint: HashMap<String, usize>,
    /// For each link, the joint's angle in the pose that the file is written in.
    pub references_rad: Vec<f64>,
    /// The links whose joints an equality fixes, each with its angle.
    pub held_still: Vec<(usize, f64)>,
    /// Whether the root has a free joint.
    pub floats: bool,
    /// The values of a keyframe's `qpos` that come before the robot's.
    pub qpos_before: usize,
    pub qpos_count: usize,
    remarks: BTreeMap<&'static str, BTreeSet<String>>,
}

impl Model<'_> {
    /// Adds `item` to the note that begins with `remark`.
    pub fn note(&mut self, remark: &'static str, item: &str) {
        self.remarks.entry(remark).or_default().insert(item.to_owned());
    }

    /// The larger range about zero that fits in a joint's range of force.
    pub fn symmetric(&mut self, [low, high]: [f64; 2], joint: &str) -> f64 {
        if low != -high {
            self.note("torque limits that differ by direction take the smaller", joint);
        }
        low.abs().min(high.abs())
    }

    /// Fixes the joints that are held still, hands the geoms to their links and writes the notes out.
    pub fn finish(mut self) -> LinkTree {
        for (link, angle_rad) in self.held_still {
            let link = &mut self.tree.links[link];
            if let Some(joint) = link.joint.take() {
                link.parent_from_link = link.parent_from_link * joint.motion(angle_rad);
            }
        }
        for geom in self.geoms {
            let link = &mut self.tree.links[geom.link];
            if geom.collides { &mut link.collisions } else { &mut link.visuals }.push(geom.solid);
        }
        for (remark, items) in self.remarks {
            let shown: Vec<_> = items.iter().take(NAMES_IN_A_NOTE).map(String::as_str).collect();
            let rest = items.len() - shown.len();
            let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
            self.tree.notes.push(format!("{remark}: {}{rest}", shown.join(", ")));
        }
        self.tree
    }

    pub fn push(&mut self, link: Link, reference_rad: f64) -> usize {
        self.tree.links.push(link);
        self.references_rad.push(reference_rad);
        self.tree.links.len() - 1
    }
}
