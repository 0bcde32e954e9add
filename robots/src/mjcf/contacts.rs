//! Which geoms a model stands on, and with what friction.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::defaults::{Defaults, Styled};
use super::element::Element;
use super::model::Model;
use crate::tree::Form;
use crate::{RobotError, Shape};

const SOLREF: [f64; 2] = [0.02, 1.0];
const SOLIMP: [f64; 5] = [0.9, 0.95, 0.001, 0.5, 2.0];
/// A paired geom that is this share of the robot's reach above the lowest is a hand or a trunk, not a foot.
const FOOT_CLEARANCE: f64 = 1.0 / 3.0;
/// One that is this share above a paired geom further down its limb is a shin.
const SHIN_CLEARANCE: f64 = 0.02;

pub fn read<'a>(root: &'a Element, defaults: &Defaults<'a>, model: &mut Model<'a>) -> Result<(), RobotError> {
    let named = model.geoms.iter().enumerate().filter_map(|(index, geom)| Some((geom.styled.element.name()?, index)));
    let geom_of_name: HashMap<_, _> = named.collect();
    let grounds: HashSet<_> = model.grounds.iter().filter_map(|ground| ground.element.name()).collect();
    let mut paired = Vec::new();
    for pair in root.items("contact").filter(|item| item.tag == "pair") {
        let names = [pair.required("geom1")?, pair.required("geom2")?];
        match names.map(|name| geom_of_name.get(name)) {
            [Some(_), Some(_)] => model.note("the robot's geoms do not push each other", &names.join(" and ")),
            [Some(&geom), None] | [None, Some(&geom)] if names.iter().any(|name| grounds.contains(name)) => {
                model.geoms[geom].collides = true;
                paired.push((geom, defaults.style(pair, None)?));
            }
            _ => {}
        }
    }
    let heights_m = lowest_points_m(model);
    let mut contacts = Vec::new();
    if paired.is_empty() {
        let colliding = (0..model.geoms.len()).filter(|&geom| model.geoms[geom].collides);
        let lowest = colliding.min_by(|&a, &b| heights_m[a].total_cmp(&heights_m[b]));
        contacts = lowest.map(|geom| deciding_geoms(&model.geoms[geom].styled, model)).transpose()?.unwrap_or_default();
        model.tree.ground_friction = frictions(&contacts)?.into_iter().reduce(f64::max);
    } else {
        let feet = feet_among(&paired.iter().map(|(geom, _)| *geom).collect::<Vec<_>>(), &heights_m, model);
        for ((geom, pair), is_foot) in paired.into_iter().zip(feet) {
            let name = model.geoms[geom].styled.element.name().unwrap_or_default();
            if is_foot {
                model.geoms[geom].solid.declared_foot = true;
                contacts.push(pair);
            } else {
                model.note("only feet push on the ground, so other geoms' pairs are left out", name);
            }
        }
        let frictions = frictions(&contacts)?;
        model.tree.ground_friction = frictions.first().copied();
        if frictions.iter().any(|&friction| friction != frictions[0]) {
            model.tree.notes.push("all feet take the friction of the first contact pair".to_owned());
        }
    }
    for contact in &contacts {
        note_differences(contact, model)?;
    }
    Ok(())
}

/// The height of each geom's lowest point in the file's stance, above the root. A mesh counts as its origin.
fn lowest_points_m(model: &Model) -> Vec<f64> {
    let rotation = model.tree.world_from_root.unwrap_or_default().rotation;
    let poses = model.tree.poses(|link, joint| joint.nominal_rad.unwrap_or(model.references_rad[link]));
    let lowest = |geom: &super::geoms::Geom| {
        let world_from_link = crate::Pose::turned(rotation) * poses[geom.link];
        let owner_from_shape = geom.solid.link_from_solid;
        match geom.solid.form {
            Form::Primitive(geometry) => -Shape { owner_from_shape, geometry }.extent_m(world_from_link, DVec3::NEG_Z),
            Form::Mesh { .. } => (world_from_link * owner_from_shape).position_m.z,
        }
    };
    model.geoms.iter().map(lowest).collect()
}

/// Which of the geoms that are paired with the ground are feet. Models for getting up pair hands and knees too.
fn feet_among(paired: &[usize], heights_m: &[f64], model: &Model) -> Vec<bool> {
    let links = &model.tree.links;
    let mut reaches_m = vec![0.0; links.len()];
    for (index, link) in links.iter().enumerate().skip(1) {
        reaches_m[index] = reaches_m[link.parent.unwrap_or(0)] + link.parent_from_link.position_m.length();
    }
    let (mut reach_m, mut on_link_m) = (0f64, vec![f64::INFINITY; links.len()]);
    for &index in paired {
        let geom = &model.geoms[index];
        reach_m = reach_m.max(reaches_m[geom.link] + geom.solid.link_from_solid.position_m.length());
        on_link_m[geom.link] = on_link_m[geom.link].min(heights_m[index]);
    }
    let mut beyond_m = vec![f64::INFINITY; links.len()];
    for (index, link) in links.iter().enumerate().skip(1).rev() {
        let parent = link.parent.unwrap_or(0);
        beyond_m[parent] = beyond_m[parent].min(beyond_m[index]).min(on_link_m[index]);
    }
    let ground_m = beyond_m[0].min(on_link_m[0]);
    let is_foot = |link: usize| {
        on_link_m[link] <= (ground_m + FOOT_CLEARANCE * reach_m).min(beyond_m[link] + SHIN_CLEARANCE * reach_m)
    };
    paired.iter().map(|&geom| is_foot(model.geoms[geom].link)).collect()
}

/// Of a foot and the ground, those whose parameters MuJoCo uses: the one with priority, or both.
fn deciding_geoms<'a>(foot: &Styled<'a>, model: &Model<'a>) -> Result<Vec<Styled<'a>>, RobotError> {
    let priority = foot.number("priority", 0.0)?;
    let Some(ground) = model.grounds.first() else {
        return Ok(if priority > 0.0 { vec![foot.clone()] } else { Vec::new() });
    };
    Ok(match priority.total_cmp(&ground.number("priority", 0.0)?) {
        std::cmp::Ordering::Greater => vec![foot.clone()],
        std::cmp::Ordering::Less => vec![ground.clone()],
        std::cmp::Ordering::Equal => vec![foot.clone(), ground.clone()],
    })
}

fn frictions(contacts: &[Styled]) -> Result<Vec<f64>, RobotError> {
    contacts.iter().map(|contact| Ok(contact.overlaid("friction", [1.0; 5])?[0])).collect()
}

fn note_differences(contact: &Styled, model: &mut Model) -> Result<(), RobotError> {
    let [along, across, ..] = contact.overlaid("friction", [1.0; 5])?;
    let differences = [
        ("condim", contact.number("condim", 3.0)? != 3.0),
        ("solref", contact.overlaid("solref", SOLREF)? != SOLREF),
        ("solimp", contact.overlaid("solimp", SOLIMP)? != SOLIMP),
        ("margin", contact.number("margin", 0.0)? != 0.0),
        ("friction that depends on direction", contact.element.tag == "pair" && along != across),
    ];
    for (what, _) in differences.into_iter().filter(|(_, differs)| *differs) {
        model.note("feet use MuJoCo's default contact in place of the file's", what);
    }
    Ok(())
}

/// Whether a joint's limit or dry friction is softer or stiffer than MuJoCo's default.
pub fn has_custom_solver(joint: &Styled) -> Result<bool, RobotError> {
    Ok(joint.overlaid("solreflimit", SOLREF)? != SOLREF
        || joint.overlaid("solreffriction", SOLREF)? != SOLREF
        || joint.overlaid("solimplimit", SOLIMP)? != SOLIMP
        || joint.overlaid("solimpfriction", SOLIMP)? != SOLIMP
        || joint.number("margin", 0.0)? != 0.0)
}
