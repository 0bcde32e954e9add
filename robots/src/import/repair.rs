//! Makes each merged body physically possible, and changes nothing that already is.

use glam::DMat3;
use nalgebra::Matrix3;

use super::draft::{Draft, note};
use super::limb;
use crate::{Format, RobotError};

/// The share of the robot's mass that a massless moving body gets, so that every solver accepts it.
const TOKEN_MASS: f64 = 1e-8;
/// The least radius of gyration, over the robot's reach.
const TOKEN_RADIUS: f64 = 1e-3;

pub(super) fn inertials(draft: &mut Draft) -> Result<(), RobotError> {
    let mut pinned = vec![false; draft.robot.bodies.len()];
    for (name, inertial) in &draft.inputs.profile.inertials {
        let body = draft.body_named(name)?;
        draft.robot.bodies[body].inertial = *inertial;
        pinned[body] = true;
    }
    let spans_m = limb::spans_m(draft);
    let (total_kg, reach_m) = (draft.robot.mass_kg(), spans_m[0].max(1e-3));
    let [mut massless, mut oversized, mut impossible] = [const { Vec::new() }; 3];
    for (index, body) in draft.robot.bodies.iter_mut().enumerate() {
        let (before, inertial) = (body.inertial, &mut body.inertial);
        if inertial.mass_kg < 1e-12 * total_kg {
            inertial.mass_kg = TOKEN_MASS * total_kg;
            massless.push(&*body.name);
        } else if draft.inputs.source.format == Format::Urdf && !pinned[index] {
            // No mass can lie farther out than the robot reaches.
            let gyration_m = (inertial.trace_kgm2() / 2.0 / inertial.mass_kg).sqrt();
            if gyration_m > 1.5 * reach_m && inertial.mass_kg > 1e-3 * total_kg {
                inertial.inertia_kgm2 *= (0.4 * spans_m[index].max(0.25 * reach_m) / gyration_m).powi(2);
                oversized.push(&*body.name);
            }
        }
        if let Some(possible) =
            nearest_possible(inertial.inertia_kgm2, inertial.mass_kg * (TOKEN_RADIUS * reach_m).powi(2))
        {
            inertial.inertia_kgm2 = possible;
            impossible.extend((before.mass_kg == inertial.mass_kg).then_some(&*body.name));
        }
        if pinned[index] || *inertial != before {
            draft.repaired.push(index);
        }
    }
    let mut masses_kg = draft.inputs.tree.links.iter().filter_map(|link| Some(link.inertial?.mass_kg));
    if let Some(first_kg) = masses_kg.next().filter(|&first_kg| masses_kg.all(|mass_kg| mass_kg == first_kg)) {
        draft
            .notes
            .push(format!("every link has a mass of {first_kg} kg, which was taken but looks like a placeholder"));
    }
    let token = format!("moving bodies with no mass were given {:.1e} kg", TOKEN_MASS * total_kg);
    note(&mut draft.notes, &token, massless);
    note(&mut draft.notes, "inertias too large for the whole robot were scaled to their bodies' size", oversized);
    note(&mut draft.notes, "impossible inertias were moved to the nearest possible ones", impossible);
    Ok(())
}

/// The nearest inertia whose moments are positive and obey the triangle inequality; `None` if it already is one.
fn nearest_possible(inertia_kgm2: DMat3, least_kgm2: f64) -> Option<DMat3> {
    let mut eigen = Matrix3::from_column_slice(&inertia_kgm2.to_cols_array()).symmetric_eigen();
    let moments = &mut eigen.eigenvalues;
    if moments.min() > 0.0 && 2.0 * moments.max() - moments.sum() <= 1e-12 * moments.sum() {
        return None;
    }
    moments.apply(|moment| *moment = moment.max(least_kgm2));
    // A hair inside the boundary, so that rounding cannot put it outside again.
    let excess = 2.0 * moments.max() - moments.sum() * (1.0 - 1e-6);
    if excess > 0.0 {
        let largest = moments.imax();
        moments.add_scalar_mut(excess / 3.0);
        moments[largest] -= 2.0 * excess / 3.0;
    }
    Some(DMat3::from_cols_slice(eigen.recompose().as_slice()))
}
