//! Chains of joints that leave the spine: legs, arms, necks and tails.

use glam::DVec3;

use super::draft::{Draft, best};
use super::reach::{Mark, at};
use crate::{Geometry, Pose, Robot};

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
    /// For each joint down to the knee, the point of its axis that is nearest to the next, in its body's frame.
    /// Makers put a joint's origin anywhere along that axis.
    pivots_m: Vec<DVec3>,
}

impl Limb {
    /// The limb that ends at `last` and leaves the nearest ancestor that is `on_spine`.
    pub fn ending_at(draft: &Draft, poses: &[Pose], last: usize, on_spine: impl Fn(usize) -> bool) -> Self {
        let above = draft.robot.ancestors(last).skip(1).take_while(|&body| body != 0 && !on_spine(body));
        let mut bodies: Vec<_> = std::iter::once(last).chain(above).collect();
        bodies.reverse();
        Self::new(&draft.robot, poses, bodies, far_end_m(draft, last))
    }

    pub fn new(robot: &Robot, poses: &[Pose], bodies: Vec<usize>, tip_m: DVec3) -> Self {
        let (root_m, end_m) = (poses[bodies[0]].position_m, poses[bodies[bodies.len() - 1]].point(tip_m));
        let nearest_m = |body: usize, point_m: DVec3| {
            poses[body].inverse().point(point_m).project_onto_normalized(robot.joints[body - 1].axis)
        };
        let lever_m = |body: usize, point_m: DVec3| poses[body].point(nearest_m(body, point_m)).distance(point_m);
        let shorter_m = |&place: &usize| lever_m(bodies[place], root_m).min(lever_m(bodies[place], end_m));
        let knee = best(1..bodies.len(), shorter_m).unwrap_or(0);
        let (mut pivots_m, mut hip_m) = (vec![DVec3::ZERO; knee + 1], end_m);
        for (pivot_m, &body) in pivots_m.iter_mut().zip(&bodies).rev() {
            *pivot_m = nearest_m(body, hip_m);
            hip_m = poses[body].point(*pivot_m);
        }
        let knee_m = poses[bodies[knee]].point(pivots_m[knee]);
        let length_m = (hip_m.distance(knee_m) + knee_m.distance(end_m)).max(1e-3);
        let bones_m = bodies.windows(2).map(|pair| poses[pair[0]].position_m.distance(poses[pair[1]].position_m));
        let path_m = bones_m.sum::<f64>() + tip_m.length();
        Self { bodies, tip_m, knee, length_m, path_m, pivots_m }
    }

    /// Where the limb turns at a place in `bodies` no lower than the knee.
    pub fn pivot(&self, place: usize) -> Mark {
        (self.bodies[place], self.pivots_m[place])
    }

    /// The bodies whose joints turn about the same direction as the knee.
    pub fn folding(&self, robot: &Robot, poses: &[Pose]) -> impl Iterator<Item = usize> {
        let knee_axis = robot.axis(poses, self.knee_body());
        self.bodies.iter().copied().filter(move |&body| robot.axis(poses, body).dot(knee_axis).abs() > 0.8)
    }

    /// Whether, as one of so many legs, it ends in a shank and not in a sole.
    pub fn is_pointed(&self, leg_count: usize) -> bool {
        let last_share = self.tip_m.length() / self.length_m;
        match self.bodies.len() {
            ..=4 => leg_count > 2 || last_share > 0.33,
            5 => last_share > 0.45,
            _ => false,
        }
    }

    pub fn last(&self) -> usize {
        self.bodies[self.bodies.len() - 1]
    }

    pub fn knee_body(&self) -> usize {
        self.bodies[self.knee]
    }

    /// The first joint, in the trunk's frame.
    pub fn hip_m(&self, poses: &[Pose]) -> DVec3 {
        at(poses, self.pivot(0))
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

/// For each body, the child that its main chain goes on to: that with the longest way and the most joints.
pub(super) fn main_children(draft: &Draft, spans_m: &[f64]) -> Vec<Option<usize>> {
    let bodies = &draft.robot.bodies;
    let (mut next, mut joints_below) = (vec![None; bodies.len()], vec![0.0; bodies.len()]);
    for body in (0..bodies.len()).rev() {
        let via_m = |child: usize| bodies[child].parent_from_body.position_m.length() + spans_m[child];
        next[body] =
            best(draft.children[body].iter().copied(), |&child| via_m(child) * (1.0 + 0.1 * joints_below[child]));
        joints_below[body] = next[body].map_or(0.0, |child| joints_below[child] + 1.0);
    }
    next
}

/// The limbs that have a look-alike, as legs and arms do.
///
/// The spine is every body that carries such a pair, so legs may hang from a waist. Pairs much shorter than the
/// longest are fingers or linkage rods, and stay part of their limb.
pub(super) fn paired(draft: &Draft, poses: &[Pose]) -> Vec<Limb> {
    let (bodies, spans_m) = (&draft.robot.bodies, spans_m(draft));
    let next = main_children(draft, &spans_m);
    let chain = |root: usize| std::iter::successors(Some(root), |&body| next[body]);
    let skeleton_m =
        |root: usize| chain(root).skip(1).map(|body| bodies[body].parent_from_body.position_m.length()).sum();
    let twists = |root: usize| {
        chain(root)
            .zip(chain(root).skip(1))
            .map(|(a, b)| draft.robot.axis(poses, a).dot(draft.robot.axis(poses, b)).abs())
    };
    let has_twin = |body: usize| {
        let is_twin = |&other: &usize| {
            let same_joints = chain(other).count() == chain(body).count()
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
        draft.robot.ancestors(twin).skip(1).for_each(|body| on_spine[body] = true);
    }
    let roots = twins.into_iter().filter(|&body| !on_spine[body]);
    roots.map(|root| Limb::ending_at(draft, poses, chain(root).last().unwrap_or(root), |body| on_spine[body])).collect()
}

/// The leg that ends at `foot`, from the hip down.
pub(super) fn leg_bodies(robot: &Robot, feet: &[usize], foot: usize) -> Vec<usize> {
    let mut bodies: Vec<_> = robot.own_bodies(feet, foot).collect();
    bodies.reverse();
    bodies
}

/// The legs that end at the given bodies.
pub(super) fn legs_to(draft: &Draft, poses: &[Pose], feet: &[usize]) -> Vec<Limb> {
    let robot = &draft.robot;
    feet.iter().map(|&foot| Limb::new(robot, poses, leg_bodies(robot, feet, foot), far_end_m(draft, foot))).collect()
}

/// Marks the bodies between the feet and the trunk.
pub(super) fn bearing(robot: &Robot, feet: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut bearing = vec![false; robot.bodies.len()];
    feet.into_iter().flat_map(|foot| robot.ancestors(foot)).for_each(|body| bearing[body] = true);
    bearing
}

/// Arms, necks and tails: the unbranched ends that are no part of a leg.
pub(super) fn others(draft: &Draft, poses: &[Pose], legs: &[&Limb]) -> Vec<Limb> {
    let on_leg = |end: usize| draft.robot.ancestors(end).any(|body| legs.iter().any(|leg| leg.bodies[0] == body));
    let ends = (1..poses.len()).filter(|&body| draft.children[body].is_empty() && !on_leg(body));
    ends.map(|end| Limb::ending_at(draft, poses, end, |body| draft.children[body].len() > 1)).collect()
}
