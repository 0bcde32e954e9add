//! A dimensioned line drawing of robots in their stances.

use bodyshop_robots::Robot;
use glam::{DVec2, DVec3};
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

/// The side of a drawing, and the room around the robot for its dimensions.
const SIDE: f64 = 300.0;
const MARGIN: f64 = 46.0;
/// Links shorter than this share of their leg get no dimension.
const SHORTEST_LABELLED: f64 = 0.15;

/// Drawings at one scale, for the template.
pub struct Drawing(pub(super) Value);

/// A robot's links as lines, in the trunk's axes with the ground at zero.
struct Skeleton {
    bones_m: Vec<[DVec3; 2]>,
    /// Each leg's joints and then its foot.
    legs_m: Vec<Vec<DVec3>>,
    height_m: f64,
}

impl Skeleton {
    fn of(robot: &Robot) -> Self {
        let (poses, height_m) = (robot.poses(&robot.nominal_rad()), robot.standing_height_m());
        let at_m = |body: usize| poses[body].position_m + DVec3::Z * height_m;
        let leg_m = |leg: bodyshop_robots::LegMotion| {
            leg.joints.iter().rev().map(|joint| at_m(joint + 1)).chain([leg.foot_m + DVec3::Z * height_m]).collect_vec()
        };
        let legs_m = robot.leg_motions().into_iter().map(leg_m).collect_vec();
        let links = robot.bodies.iter().enumerate().filter_map(|(body, it)| Some([at_m(it.parent?), at_m(body)]));
        let last = legs_m.iter().filter_map(|leg| leg.last_chunk().copied());
        Self { bones_m: links.chain(last).collect(), legs_m, height_m }
    }
}

/// Each robot from the side, or from the front if its legs sprawl, with its first leg's links and its hips measured.
pub(super) fn dimensioned(robots: &[(&str, &Robot)]) -> Drawing {
    let skeletons = robots.iter().map(|(_, robot)| Skeleton::of(robot)).collect_vec();
    let spread = |axis: usize| {
        skeletons[0].legs_m.iter().flat_map(|leg| leg.windows(2)).map(|it| (it[1] - it[0])[axis].abs()).sum::<f64>()
    };
    let across = usize::from(spread(1) > 1.5 * spread(0) && spread(1) > 0.6 * spread(2));
    let flat = |point_m: DVec3| DVec2::new(point_m[across], point_m.z);
    let points = || skeletons.iter().flat_map(|it| it.bones_m.iter().flatten()).map(|&point_m| flat(point_m));
    let (least, most) = (points().fold(DVec2::ZERO, DVec2::min), points().fold(DVec2::ZERO, DVec2::max));
    let scale = (SIDE - 2.0 * MARGIN) / (most - least).max_element().max(1e-6);
    let height = (most.y - least.y) * scale + 1.6 * MARGIN;
    let place = |point_m: DVec3| {
        let point = flat(point_m) - DVec2::new((least.x + most.x) / 2.0, most.y);
        DVec2::new(SIDE / 2.0 + point.x * scale, MARGIN - point.y * scale).round()
    };
    let mm = |length_m: f64| format!("{:.0}", 1e3 * length_m);
    let view = |((name, _), skeleton): (&(&str, &Robot), &Skeleton)| {
        let leg = skeleton
            .legs_m
            .iter()
            .max_by(|left, right| left[0][across].total_cmp(&right[0][across]))
            .map_or(&[][..], Vec::as_slice);
        let leg_m: f64 = leg.windows(2).map(|it| it[0].distance(it[1])).sum();
        let shows = |it: &&[DVec3]| flat(it[0]).distance(flat(it[1])) >= SHORTEST_LABELLED * leg_m;
        let label =
            |it: &[DVec3]| context! { at => Serde(place((it[0] + it[1]) / 2.0)), text => mm(it[0].distance(it[1])) };
        let hips_m =
            skeleton.legs_m.iter().map(|leg| leg[0]).minmax_by(|left, right| left[across].total_cmp(&right[across]));
        let hips_m = hips_m.into_option().filter(|(rear, front)| (front - rear)[across] > SHORTEST_LABELLED * leg_m);
        context! {
            name => *name,
            bones => Serde(skeleton.bones_m.iter().map(|bone| bone.map(place)).collect_vec()),
            leg => Serde(leg.iter().map(|&point_m| place(point_m)).collect_vec()),
            labels => leg.windows(2).filter(shows).map(label).collect_vec(),
            hips => hips_m.map(|(rear, front)| context! { from => place(rear).x, to => place(front).x, text => mm((front - rear)[across]) }),
            trunk => context! { y => place(DVec3::Z * skeleton.height_m).y, text => mm(skeleton.height_m) },
        }
    };
    Drawing(context! {
        title => if across == 0 { "Side view, in mm" } else { "Front view, in mm" },
        size => [SIDE, height.round()],
        ground => place(DVec3::ZERO).y,
        views => robots.iter().zip(&skeletons).map(view).collect_vec(),
    })
}
