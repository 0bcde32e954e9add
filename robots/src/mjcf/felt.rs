//! The inertia that each joint feels while all others, and the root, are free to give way.

use glam::DVec3;
use nalgebra::DMatrix;

use super::model::Model;
use crate::Inertial;

/// One way to move: the link that leads it, its angular velocity, and the velocity of the root's origin.
struct Motion(usize, DVec3, DVec3);

/// By link, one over its joint's diagonal entry of the inverse mass matrix, in the pose that the file is written in.
/// `None` if that matrix is singular.
pub fn inertias_kgm2(model: &Model) -> Option<Vec<f64>> {
    let links = &model.tree.links;
    let poses = model.poses(|link, _| model.references_rad[link]);
    let own = links.iter().zip(&poses).map(|(link, &pose)| Inertial::sum(link.inertial).moved(pose));
    let mut subtrees: Vec<_> = own.collect();
    // In depth-first order a subtree is a run of links.
    let mut last_below: Vec<_> = (0..links.len()).collect();
    for (index, link) in links.iter().enumerate().skip(1).rev() {
        let parent = link.parent.unwrap_or(0);
        subtrees[parent] = Inertial::sum([subtrees[parent], subtrees[index]]);
        last_below[parent] = last_below[parent].max(last_below[index]);
    }
    let free = DVec3::AXES.into_iter().flat_map(|axis| [Motion(0, axis, DVec3::ZERO), Motion(0, DVec3::ZERO, axis)]);
    let jointed = links.iter().zip(&poses).enumerate().filter_map(|(index, (link, pose))| {
        let joint = link.joint.as_ref()?;
        let axis = pose.rotation * joint.axis;
        Some(if joint.slides {
            Motion(index, DVec3::ZERO, axis)
        } else {
            Motion(index, axis, pose.position_m.cross(axis))
        })
    });
    let motions: Vec<_> = free.chain(jointed).collect();
    let matrix = DMatrix::from_fn(motions.len(), motions.len(), |row, column| {
        let (Motion(upper, upper_spin, upper_slide), Motion(lower, spin, slide)) =
            (&motions[row.min(column)], &motions[row.max(column)]);
        if *lower > last_below[*upper] {
            return 0.0;
        }
        let moved = subtrees[*lower];
        let momentum = (slide + spin.cross(moved.com_m)) * moved.mass_kg;
        let angular = moved.inertia_kgm2 * spin + moved.com_m.cross(momentum);
        let armature = links[*lower].joint.as_ref().filter(|_| row == column).and_then(|joint| joint.armature_kgm2);
        upper_spin.dot(angular) + upper_slide.dot(momentum) + armature.unwrap_or(0.0)
    });
    let mut inertias_kgm2 = vec![0.0; links.len()];
    for (Motion(link, ..), weight) in motions.iter().zip(&matrix.cholesky()?.inverse().diagonal()) {
        inertias_kgm2[*link] = weight.recip();
    }
    Some(inertias_kgm2)
}
