//! Chains of joints that leave the spine: legs, arms, necks and tails.

use glam::DVec3;

use super::draft::{Draft, best};
use crate::{Geometry, Pose};

/// One chain, from the spine outwards.
#[derive(Clone)]
pub(super) struct Limb {
    /// Never empty, and never holds the trunk.
    pub bodies: Vec<usize>,
    /// Where it ends, in the last body's frame.
    pub tip_m: DVec3,
    /// The place in `bodies` of the joint that halves it best.
    pub knee: usize,
    /// From the first joint to the knee, and on to the tip.
    pub length_m: f64,
    /// From joint to joint and on to the tip, which is the same however the limb is folded.
    pub path_m: f64,
}

impl Limb {
    /// The limb that ends at `last` and leaves the nearest ancestor that is `on_spine`.
    pub fn ending_at(draft: &Draft, poses: &[Pose], last: usize, on_spine: impl Fn(usize) -> bool) -> Self {
        let above = draft.ancestors(last).skip(1).take_while(|&body| body != 0 && !on_spine(body));
        let mut bodies: Vec<_> = std::iter::once(last).chain(above).collect();
        bodies.reverse();
        Self::new(poses, bodies, far_end_m(draft, last))
    }

    pub fn new(poses: &[Pose], bodies: Vec<usize>, tip_m: DVec3) -> Self {
        let (hip_m, end_m) = (poses[bodies[0]].position_m, poses[bodies[bodies.len() - 1]].point(tip_m));
        let halves_m = |place: usize| [hip_m, end_m].map(|point| point.distance(poses[bodies[place]].position_m));
        let knee = best(1..bodies.len(), |&place| halves_m(place).into_iter().fold(f64::MAX, f64::min)).unwrap_or(0);
        let length_m = halves_m(knee).iter().sum::<f64>().max(1e-3);
        let bones_m = bodies.windows(2).map(|pair| poses[pair[0]].position_m.distance(poses[pair[1]].position_m));
        let path_m = bones_m.sum::<f64>() + tip_m.length();
        Self { bodies, tip_m, knee, length_m, path_m }
    }

    pub fn last(&self) -> usize {
        self.bodies[self.bodies.len() - 1]
    }

    pub fn knee_body(&self) -> usize {
        self.bodies[self.knee]
    }

    /// The first joint, in the trunk's frame.
    pub fn hip_m(&self, poses: &[Pose]) -> DVec3 {
        poses[self.bodies[0]].position_m
    }

    /// The tip, in the trunk's frame.
    pub fn end_m(&self, poses: &[Pose]) -> DVec3 {
        poses[self.last()].point(self.tip_m)
    }

    pub fn resembles(&self, other: &Self) -> bool {
        self.bodies.len() == other.bodies.len() && alike(self.path_m, other.path_m)
    }
}

fn alike(a_m: f64, b_m: f64) -> bool {
    (a_m - b_m).abs() <= 0.15 * a_m.max(b_m) + 1e-6
}

/// Where a body ends, in its own frame, as far as its frames, primitives and masses tell.
pub(super) fn far_end_m(draft: &Draft, body: usize) -> DVec3 {
    let farthest = |points: Vec<DVec3>| best(points, |point| point.length()).unwrap_or_default();
    let mut marks = Vec::new();
    for (_, link, pose) in draft.links(body).skip(1) {
        marks.extend([pose.position_m, pose.point(link.inertial.map_or(DVec3::ZERO, |inertial| inertial.com_m))]);
    }
    let mut spheres = Vec::new();
    for shape in draft.primitives(body) {
        let centre_m = shape.owner_from_shape.position_m;
        let outward = centre_m.normalize_or_zero();
        match shape.geometry {
            Geometry::Sphere { .. } => spheres.push(centre_m),
            _ => marks.push(outward * shape.extent_m(Pose::IDENTITY, outward)),
        }
    }
    let (mark_m, sphere_m, com_m) = (farthest(marks), farthest(spheres), draft.robot.bodies[body].inertial.com_m);
    if sphere_m.length() > 0.8 * mark_m.length().max(com_m.length()) {
        sphere_m
    } else if mark_m.length() > 1.25 * com_m.length() {
        mark_m
    } else {
        com_m * 1.8
    }
}

/// For each body, the longest way from its joint through the joints below it to an end.
pub(super) fn spans_m(draft: &Draft) -> Vec<f64> {
    let bodies = &draft.robot.bodies;
    let mut spans_m = vec![0.0; bodies.len()];
    for body in (0..bodies.len()).rev() {
        let via = |&child: &usize| bodies[child].parent_from_body.position_m.length() + spans_m[child];
        let longest_m = draft.children[body].iter().map(via).reduce(f64::max);
        spans_m[body] = longest_m.unwrap_or_else(|| far_end_m(draft, body).length());
    }
    spans_m
}

/// The limbs that have a look-alike, as legs and arms do.
///
/// The spine is every body that carries such a pair, so legs may hang from a waist. Pairs much shorter than the
/// longest are fingers or linkage rods, and stay part of their limb.
pub(super) fn paired(draft: &Draft, poses: &[Pose]) -> Vec<Limb> {
    let (bodies, spans_m) = (&draft.robot.bodies, spans_m(draft));
    // Each body's main chain goes on to the child with the longest way and the most joints.
    let (mut next, mut joints_below) = (vec![None; bodies.len()], vec![0.0; bodies.len()]);
    for body in (0..bodies.len()).rev() {
        let via_m = |child: usize| bodies[child].parent_from_body.position_m.length() + spans_m[child];
        next[body] =
            best(draft.children[body].iter().copied(), |&child| via_m(child) * (1.0 + 0.1 * joints_below[child]));
        joints_below[body] = next[body].map_or(0.0, |child| joints_below[child] + 1.0);
    }
    let chain = |root: usize| std::iter::successors(Some(root), |&body| next[body]);
    let skeleton_m =
        |root: usize| chain(root).skip(1).map(|body| bodies[body].parent_from_body.position_m.length()).sum();
    let twists = |root: usize| {
        chain(root).zip(chain(root).skip(1)).map(|(a, b)| draft.axis(poses, a).dot(draft.axis(poses, b)).abs())
    };
    let has_twin = |body: usize| {
        let is_twin = |&other: &usize| {
            let same_joints = joints_below[other] == joints_below[body]
                && twists(body).zip(twists(other)).all(|(a, b)| (a - b).abs() < 0.3);
            other != body && same_joints && alike(skeleton_m(body), skeleton_m(other))
        };
        draft.children[bodies[body].parent.unwrap_or(0)].iter().any(is_twin)
    };
    let twins: Vec<_> = (1..bodies.len()).filter(|&body| has_twin(body)).collect();
    let longest_m = twins.iter().map(|&body| spans_m[body]).fold(0.0, f64::max);
    let twins: Vec<_> = twins.into_iter().filter(|&body| spans_m[body] >= 0.5 * longest_m).collect();
    let mut on_spine = vec![false; bodies.len()];
    for &twin in &twins {
        draft.ancestors(twin).skip(1).for_each(|body| on_spine[body] = true);
    }
    let roots = twins.into_iter().filter(|&body| !on_spine[body]);
    roots.map(|root| Limb::ending_at(draft, poses, chain(root).last().unwrap_or(root), |body| on_spine[body])).collect()
}

/// The legs that end at the given bodies. The spine is every body with feet under two of its children.
pub(super) fn legs_to(draft: &Draft, poses: &[Pose], feet: &[usize]) -> Vec<Limb> {
    let bearing = bearing(draft, feet.iter().copied());
    let on_spine = |body: usize| draft.children[body].iter().filter(|&&child| bearing[child]).count() > 1;
    feet.iter().map(|&foot| Limb::ending_at(draft, poses, foot, on_spine)).collect()
}

/// Marks the bodies between the feet and the trunk.
pub(super) fn bearing(draft: &Draft, feet: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut bearing = vec![false; draft.robot.bodies.len()];
    feet.into_iter().flat_map(|foot| draft.ancestors(foot)).for_each(|body| bearing[body] = true);
    bearing
}

/// Arms, necks and tails: the unbranched ends that are no part of a leg.
pub(super) fn others(draft: &Draft, poses: &[Pose], legs: &[&Limb]) -> Vec<Limb> {
    let on_leg = |end: usize| draft.ancestors(end).any(|body| legs.iter().any(|leg| leg.bodies[0] == body));
    let ends = (1..poses.len()).filter(|&body| draft.children[body].is_empty() && !on_leg(body));
    ends.map(|end| Limb::ending_at(draft, poses, end, |body| draft.children[body].len() > 1)).collect()
}
