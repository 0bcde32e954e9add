//! Gives each leg the solids that meet the ground.

pub(super) mod cloud;
mod point;
pub(super) mod sole;

use std::collections::BTreeSet;

use cloud::Ball;
use glam::{DQuat, DVec3};

use super::draft::{Draft, best, note, primitive};
use super::leg::Leg;
use super::limb::{self, Limb};
use super::posture;
use crate::tree::{Form, Solid};
use crate::{Foot, Pose, RobotError, Shape, significant};

/// No further mesh of a foot is read after so many solids, or points.
const MAX_MESHES: usize = 32;
const MAX_POINTS: usize = 2_000_000;

/// How a foot's shapes came about.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    /// The file's own primitives, starting with this one of the [`Outline`].
    Kept(usize),
    Fitted,
    Estimated,
}

/// What is known of a body's surface.
#[derive(Default)]
struct Outline {
    balls: Vec<Ball>,
    /// For each solid, its link.
    links: Vec<usize>,
    /// For each solid, its shape unless it is a mesh.
    shapes: Vec<Option<Shape>>,
    /// A mesh could not be read.
    incomplete: bool,
    /// On meshes that were in other units.
    notes: Vec<String>,
}

impl Outline {
    fn of(draft: &Draft, body: usize, leg_m: f64) -> Self {
        let mut outline = Self::default();
        for (index, (link, solid, body_from_solid)) in draft.solids(body).enumerate() {
            let shape = primitive(solid, body_from_solid);
            outline.links.push(link);
            outline.shapes.push(shape);
            if let Some(shape) = shape {
                let has_volume = DVec3::AXES.iter().all(|&axis| shape.geometry.reach_m(axis) > 0.0);
                outline.balls.extend(cloud::balls(&shape, index).into_iter().filter(|_| has_volume));
                continue;
            }
            let triangles = (index < MAX_MESHES && outline.balls.len() < MAX_POINTS)
                .then(|| draft.inputs.source.triangles(&solid.form))
                .flatten();
            let vertices_m: Vec<_> = triangles.into_iter().flatten().flatten().collect();
            let unit = outline.unit_of(solid, &vertices_m, leg_m);
            let ball =
                |vertex_m| Ball { centre_m: body_from_solid.point(vertex_m * unit), radius_m: 0.0, solid: index };
            let balls: Vec<_> = vertices_m.into_iter().map(ball).collect();
            if balls.is_empty() || balls.iter().any(|ball| ball.reach_m() > 10.0 * leg_m) {
                outline.incomplete = true;
            } else {
                outline.balls.extend(balls);
            }
        }
        outline
    }

    /// What a mesh must be scaled by, if it is so much larger or smaller than the leg that its unit is mistaken.
    fn unit_of(&mut self, solid: &Solid, vertices_m: &[DVec3], leg_m: f64) -> f64 {
        let [low_m, high_m] = [DVec3::min, DVec3::max].map(|pick| vertices_m.iter().copied().reduce(pick));
        let (Form::Mesh { path, .. }, Some((low_m, high_m))) = (&solid.form, low_m.zip(high_m)) else { return 1.0 };
        let length_m = (high_m - low_m).max_element();
        let (unit, cause) = match length_m / leg_m {
            ..0.002 => (1000.0, "in metres already, and scaled as if in millimetres"),
            10.0.. => (0.001, "in millimetres; give it a scale of 0.001"),
            _ => return 1.0,
        };
        self.notes.push(format!("mesh `{path}` is {} m long, so it was taken to be {cause}", significant(length_m)));
        unit
    }
}

/// Fills in the robot's feet, one for each of `foot_links`, and leaves it in its neutral posture.
pub(super) fn place(draft: &mut Draft, foot_links: &[usize]) -> Result<Vec<Leg>, RobotError> {
    let bodies: Vec<_> = foot_links.iter().map(|&link| draft.body_of_link[link]).collect();
    if let Some(foot) = bodies.iter().position(|&body| body == 0) {
        let name = &draft.inputs.tree.links[foot_links[foot]].name;
        return Err(draft.inputs.error(format!("foot `{name}` is locked to the trunk"), "give each leg a hinge"));
    }
    posture::neutral(draft, &bodies);
    let poses = draft.robot.stance();
    let links = &draft.inputs.tree.links;
    let (mut fits, mut remarks) = (Vec::new(), BTreeSet::new());
    for (index, limb) in limb::legs_to(draft, &poses, &bodies).into_iter().enumerate() {
        let (body, pointed) = (limb.last(), limb.is_pointed(bodies.len()));
        let (mut link, mut shapes) = (foot_links[index], stated_shapes(draft, index, body));
        if shapes.is_empty() {
            let outline = Outline::of(draft, body, limb.length_m);
            let (about_level, drawn_level) = (poses[body].rotation.inverse(), level_as_drawn(draft, &poses, &limb));
            let fit;
            (shapes, fit) = if pointed {
                let blind_tip_m = drawn_level * DVec3::NEG_Z * limb.length_m;
                let (sphere, fit) =
                    point::fit(&outline, &limb, blind_tip_m, about_level * draft.robot.axis(&poses, limb.knee_body()));
                (vec![sphere], fit)
            } else {
                let blind_level = if posture::is_stated(draft, &limb) { about_level } else { drawn_level };
                sole::fit(draft, &outline, &limb, about_level, blind_level)
            };
            if draft.inputs.profile.feet.is_none() {
                link = carrier(draft, &outline, fit, pointed).unwrap_or(link);
            }
            remarks.extend(outline.notes);
            fits.push((fit, links[link].name.as_str()));
        }
        draft.robot.feet.push(Foot { name: links[link].name.as_str().into(), body, shapes, mirror: None });
    }
    draft.notes.extend(remarks);
    let named = |wanted: fn(Fit) -> bool| fits.iter().filter(move |(fit, _)| wanted(*fit)).map(|&(_, name)| name);
    note(&mut draft.notes, "feet were found, with the file's own shapes", named(|fit| matches!(fit, Fit::Kept(_))));
    note(
        &mut draft.notes,
        "feet were found, and a sphere or box fitted to their solids",
        named(|fit| fit == Fit::Fitted),
    );
    let estimated = "feet were found, and their shape estimated because the mesh is absent or unreadable";
    note(&mut draft.notes, estimated, named(|fit| fit == Fit::Estimated));
    Ok(Leg::all(&draft.robot, &poses))
}

/// The shapes that the profile, or else the file, gives a foot.
fn stated_shapes(draft: &Draft, foot: usize, body: usize) -> Vec<Shape> {
    let pinned = draft.inputs.profile.feet.as_ref().map(|feet| &feet[foot].shapes).filter(|shapes| !shapes.is_empty());
    if let Some(shapes) = pinned {
        return shapes.iter().map(Shape::from).collect();
    }
    let declared = draft.solids(body).filter(|(_, solid, _)| solid.declared_foot);
    declared.filter_map(|(_, solid, pose)| primitive(solid, pose)).collect()
}

/// The link to name a foot after: the one whose shape was kept, else the outermost of a shank or the heaviest of a sole.
fn carrier(draft: &Draft, outline: &Outline, fit: Fit, pointed: bool) -> Option<usize> {
    if let Fit::Kept(solid) = fit {
        return Some(outline.links[solid]);
    }
    best(outline.links.iter().copied(), |&link| {
        let (mass_kg, com_m) =
            draft.inputs.tree.links[link].inertial.map_or((0.0, DVec3::ZERO), |it| (it.mass_kg, it.com_m));
        if pointed { draft.body_from_link[link].point(com_m).length() } else { mass_kg }
    })
}

/// `body_from_level` for a foot of unknown shape, where only the drawing can tell: the foot is taken to be level as
/// drawn, but for a splay of the whole leg.
fn level_as_drawn(draft: &Draft, poses: &[Pose], leg: &Limb) -> DQuat {
    let drawn = draft.zero_poses();
    let [splayed, straight] = [&drawn[..], poses].map(|poses| draft.robot.axis(poses, leg.knee_body()));
    (DQuat::from_rotation_arc(splayed, straight) * drawn[leg.last()].rotation).inverse()
}
