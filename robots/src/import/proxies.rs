//! The few spheres that stand in for the robot's bulk, and its overall size.

use glam::DVec3;

use super::draft::{Draft, best, mean};
use super::leg::Leg;
use super::limb;
use crate::{MAX_PROXIES, Pose, Proxy, RobotError};

/// The task tests every pair at every step.
const MOST_GUESSED: usize = 20;

/// Fills in the proxies and the task's size.
pub(super) fn place(draft: &mut Draft, legs: &[Leg]) -> Result<(), RobotError> {
    let (profile, poses) = (draft.inputs.profile, draft.robot.stance());
    draft.robot.proxies = match &profile.proxies {
        Some(proxies) if proxies.len() > MAX_PROXIES => {
            return Err(profile.error(format!("there are more than {MAX_PROXIES} proxies"), "keep those that matter"));
        }
        Some(proxies) => {
            let convert = |it: &crate::profile::ProxyProfile| {
                Ok(Proxy {
                    body: draft.body_named(&it.body)?,
                    centre_m: it.centre_m,
                    radius_m: it.radius_m,
                    on_foot: it.on_foot,
                })
            };
            proxies.iter().map(convert).collect::<Result<_, RobotError>>()?
        }
        None => {
            let proxies = guess(draft, &poses, legs);
            draft.notes.push(format!("{} proxy spheres were fitted to the trunk and limbs", proxies.len()));
            proxies
        }
    };
    draft.robot.task_size_m = profile.task_size_m.unwrap_or_else(|| size_m(draft, &poses));
    Ok(())
}

fn guess(draft: &Draft, poses: &[Pose], legs: &[Leg]) -> Vec<Proxy> {
    let robot = &draft.robot;
    let leg_m = mean(legs.iter().map(|leg| leg.limb.length_m));
    // A sphere as thick as the body, within the given shares of the leg's length.
    let sphere = |body: usize, centre_m: DVec3, [least, most]: [f64; 2]| {
        let half_m = bulk_m(draft, body).1;
        let thickness_m = (half_m.element_sum() - half_m.max_element()) / 2.0;
        Proxy { body, centre_m, radius_m: thickness_m.clamp(least * leg_m, most * leg_m), on_foot: false }
    };
    let along = |body: usize| {
        let (centre_m, half_m) = bulk_m(draft, body);
        let middle = sphere(body, centre_m, [0.08, 0.25]);
        let offset_m = DVec3::AXES[half_m.max_position()] * (half_m.max_element() - middle.radius_m);
        let ends = [offset_m, -offset_m].map(|offset_m| Proxy { centre_m: centre_m + offset_m, ..middle });
        if offset_m.length() > 0.6 * middle.radius_m { ends.to_vec() } else { vec![middle] }
    };
    let others = limb::others(draft, poses, &legs.iter().map(|leg| &leg.limb).collect::<Vec<_>>());
    let arms: Vec<_> = others.iter().filter(|limb| limb.bodies.len() > 2 && limb.length_m > 0.4 * leg_m).collect();

    // The most telling come first, since the list is cut.
    let mut proxies = along(0);
    for (leg, foot) in legs.iter().zip(&robot.feet) {
        let (low_m, high_m) =
            bounds_m(|direction| foot.shapes.iter().map(move |it| it.extent_m(poses[foot.body], direction)));
        let radius_m =
            if leg.sole.is_some() { ((high_m.y - low_m.y) / 2.0).max(0.04 * leg_m) } else { leg.clearance_m };
        proxies.push(Proxy {
            body: foot.body,
            centre_m: leg.limb.tip_m,
            radius_m: radius_m.max(0.01 * leg_m),
            on_foot: true,
        });
    }
    proxies.extend(legs.iter().map(|leg| sphere(leg.limb.knee_body(), DVec3::ZERO, [0.04, 0.06])));
    let upper = (1..poses.len()).filter(|body| !legs.iter().any(|leg| leg.limb.bodies.contains(body)));
    let torso = best(upper, |&body| robot.bodies[body].inertial.mass_kg);
    let torso = torso.filter(|&body| robot.bodies[body].inertial.mass_kg > 0.1 * robot.mass_kg());
    proxies.extend(torso.into_iter().flat_map(along));
    for limb in others.iter().filter(|limb| Some(limb.last()) != torso) {
        proxies.push(sphere(limb.last(), limb.tip_m * 0.7, [0.04, 0.08]));
    }
    if legs.len() <= 4 {
        proxies.extend(
            legs.iter().map(|leg| sphere(leg.limb.bodies[leg.limb.knee.saturating_sub(1)], DVec3::ZERO, [0.05, 0.1])),
        );
    }
    proxies.extend(arms.iter().map(|arm| sphere(arm.knee_body(), DVec3::ZERO, [0.04, 0.06])));

    // A sphere is only a stand-in, so it must not be what touches the ground as the robot sags.
    let standing_m = robot.standing_height_m();
    for proxy in proxies.iter_mut().filter(|proxy| !proxy.on_foot) {
        proxy.radius_m = proxy.radius_m.min(0.5 * (poses[proxy.body].point(proxy.centre_m).z + standing_m));
    }
    proxies.retain(|proxy| proxy.radius_m >= 0.01 * leg_m);
    proxies.truncate(MOST_GUESSED);
    proxies
}

/// The centre and half size of a body in its own axes: that of its primitives, or of a box with its inertia.
fn bulk_m(draft: &Draft, body: usize) -> (DVec3, DVec3) {
    let inertial = draft.robot.bodies[body].inertial;
    let shapes: Vec<_> = draft.primitives(body).collect();
    if shapes.is_empty() || shapes.len() < draft.solids(body).count() {
        let moments = DVec3::from(DVec3::AXES.map(|axis| axis.dot(inertial.inertia_kgm2 * axis)));
        let squares = (inertial.trace_kgm2() / 2.0 - moments) * 3.0 / inertial.mass_kg;
        return (inertial.com_m, squares.map(|square| square.max(0.0).sqrt()));
    }
    let (low_m, high_m) = bounds_m(|direction| shapes.iter().map(move |it| it.extent_m(Pose::IDENTITY, direction)));
    (low_m.midpoint(high_m), (high_m - low_m) / 2.0)
}

/// The corners of the box around things, given their extents along a direction.
fn bounds_m<I: Iterator<Item = f64>>(extents_m: impl Fn(DVec3) -> I) -> (DVec3, DVec3) {
    let corner =
        |sign: f64| sign * DVec3::from(DVec3::AXES.map(|axis| extents_m(sign * axis).fold(f64::MIN, f64::max)));
    (corner(-1.0), corner(1.0))
}

/// The mean side of the box around the joints, primitives, feet and proxies in the stance.
fn size_m(draft: &Draft, poses: &[Pose]) -> f64 {
    let robot = &draft.robot;
    let mut shapes: Vec<_> =
        (0..poses.len()).flat_map(|body| draft.primitives(body).map(move |it| (body, it))).collect();
    shapes.extend(robot.feet.iter().flat_map(|foot| foot.shapes.iter().map(|&shape| (foot.body, shape))));
    let (low_m, high_m) = bounds_m(|direction| {
        let solids = shapes.iter().map(move |(body, shape)| shape.extent_m(poses[*body], direction));
        let proxies =
            robot.proxies.iter().map(move |it| poses[it.body].point(it.centre_m).dot(direction) + it.radius_m);
        solids.chain(proxies).chain(poses.iter().map(move |pose| pose.position_m.dot(direction)))
    });
    (high_m - low_m).element_sum() / 3.0
}
