//! How a body's shape changed in a redesign, judged by how its joints and feet moved.

use glam::{DMat3, DQuat, DVec3};

use crate::{Geometry, Pose, Robot, Shape};

/// A point nearer to a body's origin than this share of the robot's size says little about how the body stretched.
const SHORTEST_LEVER: f64 = 0.02;
/// Proxies are rough, so they decide a stretch only along axes where no joint or foot does.
const PROXY_WEIGHT: f64 = 0.02;
/// No body stretches or shrinks by more than this, beyond its overall growth.
const MOST_STRETCH: f64 = 4.0;
/// What is fixed within this share of a lengthened segment's end moves with that end, unchanged.
const END_SHARE: f64 = 0.25;
/// Directions that differ by less than this, in radians, are one but for single precision.
const PARALLEL_RAD: f64 = 1e-5;
/// A rod is not turned by less than this.
const UNSEEN_RAD: f64 = 2e-3;

/// A linear map of one body's frame.
pub struct Stretch {
    /// Takes a point of the old body to the new one.
    pub map: DMat3,
    /// The middle one of its three factors, by which round things grow.
    girth: f64,
    /// The joints and soles that are fixed to the body, each with its shift.
    ends_m: Vec<(DVec3, DVec3)>,
    /// The body is as it was, or only longer or shorter in one direction.
    pub keeps_parts: bool,
}

/// The solids of a body's feet, before and after.
pub fn soles(old: &Robot, new: &Robot, body: usize) -> Vec<(Shape, Shape)> {
    let feet = old.feet.iter().zip(&new.feet).filter(|(foot, _)| foot.body == body);
    feet.flat_map(|(old, new)| old.shapes.iter().copied().zip(new.shapes.iter().copied())).collect()
}

impl Stretch {
    pub fn of(old: &Robot, new: &Robot, body: usize) -> Self {
        let children = old.bodies.iter().zip(&new.bodies).filter(|(child, _)| child.parent == Some(body));
        let joints = children.map(|(old, new)| [old, new].map(|child| child.parent_from_body));
        let soles = soles(old, new, body).into_iter().map(|(old, new)| [old, new].map(|sole| sole.owner_from_shape));
        let ends = joints.chain(soles).map(|[old, new]| (old.position_m, new.position_m - old.position_m));
        let ends_m: Vec<_> = ends.collect();
        let proxies_of =
            |body| old.proxies.iter().zip(&new.proxies).filter(move |(it, _)| it.body == body && !it.on_foot);
        // Where nothing else tells, a body grows as its nearest proxy did.
        let nearest = std::iter::successors(Some(body), |&body| old.bodies[body].parent).flat_map(proxies_of).next();
        let overall = nearest.map_or(1.0, |(old, new)| new.radius_m / old.radius_m);
        let lever_m = SHORTEST_LEVER * old.task_size_m;
        if let Some(map) = lengthening(&ends_m, lever_m).filter(|_| overall == 1.0) {
            return Self { map, girth: 1.0, ends_m, keeps_parts: true };
        }

        let proxies = proxies_of(body).map(|(old, new)| (old.centre_m, new.centre_m - old.centre_m, PROXY_WEIGHT));
        let prior_m2 = DVec3::splat(lever_m * lever_m);
        let (mut products_m2, mut squares_m2) = (prior_m2 * overall, prior_m2);
        for (old_m, shift_m, weight) in ends_m.iter().map(|&(old_m, shift_m)| (old_m, shift_m, 1.0)).chain(proxies) {
            products_m2 += old_m * (old_m + shift_m) * weight;
            squares_m2 += old_m * old_m * weight;
        }
        let factors = (products_m2 / squares_m2).map(|it| it.min(overall * MOST_STRETCH).max(overall / MOST_STRETCH));
        let mut sorted = factors.to_array();
        sorted.sort_by(f64::total_cmp);
        Self { map: DMat3::from_diagonal(factors), girth: sorted[1], ends_m, keeps_parts: false }
    }

    /// The shift of the end that a point belongs to, if the body keeps its parts.
    pub fn end_shift_m(&self, point_m: DVec3) -> Option<DVec3> {
        let near = self.ends_m.iter().filter(|(end_m, _)| end_m.distance(point_m) < END_SHARE * end_m.length());
        let nearest = near.min_by(|a, b| a.0.distance(point_m).total_cmp(&b.0.distance(point_m)));
        nearest.map(|&(_, shift_m)| shift_m).filter(|_| self.keeps_parts)
    }

    /// The largest change in a distance between the body's origin and its ends, along the way that they moved.
    pub fn longer_m(&self) -> f64 {
        let points_m = || self.ends_m.iter().map(|&(end_m, _)| end_m).chain([DVec3::ZERO]);
        let spans_m = points_m().flat_map(|a_m| points_m().map(move |b_m| a_m - b_m));
        let change_m = |span_m: DVec3| {
            let gained_m = self.map * span_m - span_m;
            gained_m.length().copysign(gained_m.dot(span_m))
        };
        spans_m.map(change_m).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }

    /// A maker's right angles are a little off, which must not rewrite every number of a lengthened part.
    fn settled_m(&self, old_m: f64, new_m: f64) -> f64 {
        if self.keeps_parts { old_m + ((new_m - old_m) * 1e5).round() / 1e5 } else { new_m }
    }

    /// A point of the old body, on the new one.
    pub fn point_m(&self, old_m: DVec3) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.settled_m(old_m[axis], (self.map * old_m)[axis])))
    }

    /// A primitive of the old body, on the new one.
    pub fn shape(&self, shape: Shape) -> Shape {
        let Pose { position_m, rotation } = shape.owner_from_shape;
        let axes = DVec3::AXES.map(|axis| rotation * axis);
        let along = DVec3::from(axes.map(|axis| (self.map * axis).length()));
        let changed = |old_m, new_m| self.settled_m(old_m, new_m);
        let each = |old_m: DVec3, new_m: DVec3| DVec3::from([0, 1, 2].map(|axis| changed(old_m[axis], new_m[axis])));
        let geometry = match shape.geometry {
            Geometry::Sphere { radius_m } => Geometry::Sphere { radius_m: radius_m * self.girth },
            Geometry::Box { half_size_m } => Geometry::Box { half_size_m: each(half_size_m, half_size_m * along) },
            Geometry::Capsule { radius_m, half_length_m } => Geometry::Capsule {
                radius_m: radius_m * self.girth,
                half_length_m: changed(half_length_m, half_length_m * along.z),
            },
            Geometry::Cylinder { radius_m, half_length_m } => Geometry::Cylinder {
                radius_m: radius_m * self.girth,
                half_length_m: changed(half_length_m, half_length_m * along.z),
            },
        };
        // A rod that lies aslant keeps pointing at what it pointed at.
        let turn = DQuat::from_rotation_arc(axes[2], (self.map * axes[2]).normalize());
        let is_rod = match shape.geometry {
            Geometry::Capsule { radius_m, half_length_m } | Geometry::Cylinder { radius_m, half_length_m } => {
                half_length_m > radius_m
            }
            _ => false,
        };
        let rotation = if is_rod && turn.xyz().length() > UNSEEN_RAD / 2.0 { turn * rotation } else { rotation };
        Shape { owner_from_shape: Pose { position_m: self.point_m(position_m), rotation }, geometry }
    }
}

/// The stretch along the one direction in which all ends moved, if there is one.
fn lengthening(ends_m: &[(DVec3, DVec3)], lever_m: f64) -> Option<DMat3> {
    let moved = || ends_m.iter().filter(|(_, shift_m)| *shift_m != DVec3::ZERO);
    let Some((_, first_m)) = moved().next() else { return Some(DMat3::IDENTITY) };
    let direction = first_m.normalize();
    let parallel = moved().all(|(_, shift_m)| shift_m.normalize().cross(direction).length() < PARALLEL_RAD);
    let products_m2: f64 = moved().map(|(end_m, shift_m)| end_m.dot(direction) * shift_m.dot(direction)).sum();
    let squares_m2: f64 = moved().map(|(end_m, _)| end_m.dot(direction).powi(2)).sum();
    let gain = products_m2 / squares_m2;
    let sound = squares_m2 > lever_m * lever_m && (MOST_STRETCH.recip()..MOST_STRETCH).contains(&(1.0 + gain));
    let outer = DMat3::from_cols(direction * direction.x, direction * direction.y, direction * direction.z);
    (parallel && sound).then(|| DMat3::IDENTITY + outer * gain)
}
