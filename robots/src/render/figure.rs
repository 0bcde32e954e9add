//! What one robot looks like: its meshes where their files exist, and its shapes otherwise.

use glam::{Affine3A, DAffine3, DVec3, Vec3A};

use super::mesh::{Mesh, bounds};
use super::reshape::{FootBox, stretches};
use super::{Scene, skeleton};
use crate::families::parts::Paint;
use crate::tree::{Form, Link, Solid};
use crate::{Geometry, Imported, Pose, Robot, Shape};

/// Mesh detail smaller than this share of the robot is merged away.
const DETAIL: f64 = 1.0 / 220.0;

/// A robot's appearance, which any of its redesigns can wear.
pub struct Figure {
    original: Robot,
    pieces: Vec<Piece>,
    size_m: f64,
}

struct Piece {
    body: usize,
    /// In the body's frame.
    mesh: Mesh,
    srgb: [f32; 3],
    /// The foot that this piece pictures, and grows with.
    foot: Option<usize>,
}

impl Figure {
    /// Reads the robot's mesh files, and makes up limbs for bodies whose files are absent.
    pub fn new(imported: &Imported) -> Self {
        let robot = &imported.robot;
        let poses = robot.poses(&robot.nominal_rad());
        let soles = robot.feet.iter().map(|foot| poses[foot.body].point(FootBox::of(foot).centre_m));
        let [low_m, high_m] =
            bounds(poses.iter().map(|pose| pose.position_m).chain(soles).map(|point| point.as_vec3a()));
        let size_m = f64::from(low_m.distance(high_m)).max(0.02);
        let mut figure = Self { original: robot.clone(), pieces: Vec::new(), size_m };

        let visuals = figure.read(imported, |link| &link.visuals, |_| true);
        let is_whole = |pieces: &[Option<Piece>]| pieces.iter().all(Option::is_some);
        let any_whole = visuals.iter().any(|pieces| !pieces.is_empty() && is_whole(pieces));
        // In a robot with visuals, a body without any is a hidden coupling.
        let sketched: Vec<_> = visuals.iter().map(|pieces| !(any_whole && is_whole(pieces))).collect();
        let collisions = figure.read(imported, |link| &link.collisions, |body| sketched[body]);
        for (body, (visuals, collisions)) in visuals.into_iter().zip(collisions).enumerate() {
            let shapes = collisions.iter().flatten().filter(|piece| piece.foot.is_none());
            let [low_m, high_m] = bounds(shapes.flat_map(|piece| piece.mesh.points_m.iter().copied()));
            // Shapes that could not hold the body's mass even as solid steel are only a token of it.
            let steel_kg = 8000.0 * (high_m - low_m).max(Vec3A::ZERO).as_dvec3().element_product();
            let has_shapes = steel_kg > robot.bodies[body].inertial.mass_kg;
            if sketched[body] {
                figure.sketch(body, has_shapes);
                figure.pieces.extend(collisions.into_iter().flatten().filter(|piece| piece.foot.is_none()));
            }
            if !(sketched[body] && has_shapes) {
                figure.pieces.extend(visuals.into_iter().flatten());
            }
        }
        figure
    }

    /// The chosen solids of each wanted body, with `None` for a mesh that cannot be read.
    fn read(
        &self,
        imported: &Imported,
        solids: impl Fn(&Link) -> &Vec<Solid>,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Vec<Option<Piece>>> {
        let mut pieces: Vec<Vec<_>> = self.original.bodies.iter().map(|_| Vec::new()).collect();
        let links = imported.tree.links.iter().zip(&imported.body_of_link).zip(&imported.body_from_link);
        for ((link, &body), &body_from_link) in links.filter(|((_, body), _)| wanted(**body)) {
            pieces[body].extend(solids(link).iter().map(|solid| {
                let mesh = match solid.form {
                    Form::Primitive(geometry) => Mesh::primitive(geometry),
                    Form::Mesh { .. } => {
                        let triangles = imported.mesh(solid)?;
                        let corners = triangles.iter().map(|triangle| triangle.map(|corner| corner.as_vec3()));
                        Mesh::simplified(corners, (DETAIL * self.size_m) as f32)
                    }
                };
                // Pure black and pure white would hide the form.
                let srgb = solid
                    .rgba
                    .map_or(plain_paint(&solid.form).srgb(), |[r, g, b, _]| [r, g, b].map(|c| c.clamp(0.1, 0.92)));
                Some(self.piece(body, &mesh, body_from_link * solid.link_from_solid, srgb))
            }));
        }
        pieces
    }

    fn sketch(&mut self, body: usize, has_shapes: bool) {
        let parts = skeleton::parts(&self.original, body, has_shapes, self.size_m);
        let soles = self.original.feet.iter().filter(|foot| foot.body == body).flat_map(|foot| &foot.shapes);
        let shapes = parts.iter().map(|part| (part.shape, part.paint)).chain(soles.map(|sole| (*sole, Paint::Rubber)));
        let piece = |(shape, paint): (Shape, Paint)| {
            self.piece(body, &Mesh::primitive(shape.geometry), shape.owner_from_shape, paint.srgb())
        };
        let pieces: Vec<_> = shapes.map(piece).collect();
        self.pieces.extend(pieces);
    }

    fn piece(&self, body: usize, solid: &Mesh, body_from_solid: Pose, srgb: [f32; 3]) -> Piece {
        let mut mesh = Mesh::default();
        mesh.append(solid, placing(body_from_solid, DAffine3::IDENTITY));
        let corners_m = bounds(mesh.points_m.iter().copied());
        let foot = self.original.feet.iter().position(|foot| {
            let FootBox { centre_m, half_size_m } = FootBox::of(foot);
            let reach_m = half_size_m + 0.3 * half_size_m.max_element();
            let is_near = |corner_m: &Vec3A| (corner_m.as_dvec3() - centre_m).abs().cmple(reach_m).all();
            foot.body == body && corners_m.iter().all(is_near)
        });
        Piece { body, mesh, srgb, foot }
    }

    /// The diagonal of the box around the original's joints and feet in its stance.
    pub fn size_m(&self) -> f64 {
        self.size_m
    }

    /// A scene of `robot`, which is the original or one of its redesigns, in its stance at the origin.
    pub fn standing(&self, robot: &Robot) -> Scene {
        self.posed(robot, Pose::at(DVec3::Z * robot.standing_height_m()), &robot.nominal_rad())
    }

    /// A scene of `robot`, which is the original or one of its redesigns, in any pose.
    pub fn posed(&self, robot: &Robot, world_from_trunk: Pose, angles_rad: &[f64]) -> Scene {
        let poses: Vec<_> = robot.poses(angles_rad).into_iter().map(|pose| world_from_trunk * pose).collect();
        let stretches = stretches(&self.original, robot, self.size_m);
        let feet: Vec<_> =
            self.original.feet.iter().zip(&robot.feet).map(|(old, new)| (FootBox::of(old), FootBox::of(new))).collect();
        let mut scene = Scene::new(self.size_m as f32);
        for piece in &self.pieces {
            let stretch = piece.foot.map_or(stretches[piece.body], |foot| feet[foot].0.onto(&feet[foot].1));
            scene.add(&piece.mesh, placing(poses[piece.body], stretch), piece.srgb);
        }
        // A foot that is part of a larger mesh cannot grow on its own, so its new shapes are drawn over that mesh.
        for (index, (foot, (old, new))) in robot.feet.iter().zip(&feet).enumerate() {
            if old != new && self.pieces.iter().all(|piece| piece.foot != Some(index)) {
                for shape in &foot.shapes {
                    let place = placing(poses[foot.body] * shape.owner_from_shape, DAffine3::IDENTITY);
                    scene.add(&Mesh::primitive(shape.geometry), place, Paint::Rubber.srgb());
                }
            }
        }
        scene
    }
}

/// The paint of a solid whose file gives none. A squat cylinder nearly always stands for a motor.
fn plain_paint(form: &Form) -> Paint {
    match form {
        Form::Primitive(Geometry::Cylinder { radius_m, half_length_m }) if half_length_m < radius_m => Paint::Metal,
        _ => Paint::Shell,
    }
}

/// Stretches, then moves.
fn placing(pose: Pose, stretch: DAffine3) -> Affine3A {
    let exact = DAffine3::from_rotation_translation(pose.rotation, pose.position_m) * stretch;
    Affine3A::from_mat3_translation(exact.matrix3.as_mat3(), exact.translation.as_vec3())
}
