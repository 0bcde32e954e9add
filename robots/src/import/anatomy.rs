//! The first look at a robot, with every joint still movable: which limbs are legs, which way it faces, what to lock.

use glam::DVec3;

use super::draft::{Draft, Inputs, best, note};
use super::limb::{self, Limb};
use super::{frame, locks, unsupported};
use crate::tree::LinkJoint;
use crate::{MAX_FEET, Pose, RobotError};

pub(super) struct Anatomy {
    /// For each link, whether its joint is locked.
    pub locked: Vec<bool>,
    pub root_from_trunk: Pose,
    /// A link of each foot's body.
    pub foot_links: Vec<usize>,
}

pub(super) fn survey(inputs: Inputs, notes: &mut Vec<String>) -> Result<Anatomy, RobotError> {
    let links = &inputs.tree.links;
    let listed = |joint: &LinkJoint| joint.locked || inputs.profile.locked.iter().flatten().any(|it| *it == joint.name);
    let is_locked = |joint: &LinkJoint| listed(joint) || unsupported::is_sensor_slider(joint);
    let mut locked: Vec<_> = links.iter().map(|link| link.joint.as_ref().is_some_and(is_locked)).collect();
    let sensors = links.iter().filter_map(|link| link.joint.as_ref()).filter(|it| is_locked(it) && !listed(it));
    note(notes, "sliders that hardly move, as under a contact sensor, were locked", sensors.map(|it| it.name.as_str()));
    let draft = Draft::merge(inputs, &locked, Pose::IDENTITY);
    let (poses, drawn) = (draft.robot.stance(), draft.drawn_poses());

    let stated_feet = stated_feet(&draft)?;
    let candidates = match &stated_feet {
        Some(feet) => {
            limb::legs_to(&draft, &poses, &feet.iter().map(|&link| draft.body_of_link[link]).collect::<Vec<_>>())
        }
        None => limb::paired(&draft, &poses),
    };
    let legs_if = |up| if stated_feet.is_some() { candidates.clone() } else { lowest(&candidates, &drawn, up) };
    let up = frame::up(&draft, &poses, &candidates, legs_if);
    let mut legs = legs_if(up);
    let looped = unsupported::settle(&draft, &legs, stated_feet.is_some(), notes)?;
    if stated_feet.is_none() {
        legs.iter_mut().for_each(|leg| drop_toe(&draft, &drawn, leg, up));
    }
    if legs.is_empty() || (stated_feet.is_none() && are_arms(&draft, &legs)) {
        let remedy = "if it has legs, name each foot in its profile as [[feet]] with link = \"NAME\"";
        return Err(inputs.error("no pair of legs was found", remedy));
    }
    if legs.len() > MAX_FEET {
        let problem = format!("the robot has {} feet, and the limit is {MAX_FEET}", legs.len());
        return Err(inputs.error(problem, "name fewer as [[feet]] in its profile"));
    }
    let mimics = legs.iter().flat_map(|leg| &leg.bodies).map(|&body| draft.file_joint(body - 1));
    let mimics = mimics.filter(|joint| joint.mimics.is_some());
    note(notes, "mimic joints in a leg are driven as joints of their own", mimics.map(|joint| joint.name.as_str()));

    let root_from_trunk = frame::trunk(&draft, &poses, &legs, up, notes);
    for body in locks::choose(&draft, &legs, &looped, notes) {
        locked[draft.links_of_body[body][0]] = true;
    }
    let foot_links = stated_feet.unwrap_or_else(|| legs.iter().map(|leg| draft.links_of_body[leg.last()][0]).collect());
    Ok(Anatomy { locked, root_from_trunk, foot_links })
}

/// The links that the profile, or else the file, calls feet: one for each body.
fn stated_feet(draft: &Draft) -> Result<Option<Vec<usize>>, RobotError> {
    let Inputs { tree, profile, .. } = draft.inputs;
    let mut feet: Vec<usize> = Vec::new();
    let shares_body =
        |feet: &[usize], link: usize| feet.iter().any(|&it| draft.body_of_link[it] == draft.body_of_link[link]);
    if let Some(named) = &profile.feet {
        let names: Vec<_> = tree.links.iter().map(|link| link.name.as_str()).collect();
        for foot in named {
            let link = profile.find("link", &foot.link, &names)?;
            if draft.body_of_link[link] == 0 || shares_body(&feet, link) {
                let problem = format!("foot `{}` is fixed to the trunk or to another foot", foot.link);
                return Err(profile.error(problem, "name one link at the end of each leg"));
            }
            feet.push(link);
        }
    } else {
        for (index, link) in tree.links.iter().enumerate() {
            let declared = link.collisions.iter().any(|solid| solid.declared_foot);
            if declared && draft.body_of_link[index] != 0 && !shares_body(&feet, index) {
                feet.push(index);
            }
        }
    }
    Ok((!feet.is_empty()).then_some(feet))
}

/// The limbs that could reach about as low as any, from about as low a hip.
fn lowest(limbs: &[Limb], poses: &[Pose], up: DVec3) -> Vec<Limb> {
    let hip_m = |limb: &Limb| limb.hip_m(poses).dot(up);
    let reach_m = |limb: &Limb| limb.path_m - hip_m(limb);
    let Some(deepest) = best(limbs, |limb| reach_m(limb)) else { return Vec::new() };
    let reaches = |limb: &&Limb| {
        reach_m(deepest) - reach_m(limb) < 0.3 * deepest.length_m
            && hip_m(limb) - hip_m(deepest) < 0.5 * deepest.length_m
    };
    limbs.iter().filter(reaches).cloned().collect()
}

/// A torso without legs would otherwise stand on its hands.
fn are_arms(draft: &Draft, legs: &[Limb]) -> bool {
    let is_arm = |name: &str| ["wrist", "finger"].iter().any(|word| name.to_lowercase().contains(word));
    legs.len() == 2 && legs[0].bodies.iter().any(|&body| is_arm(&draft.robot.joints[body - 1].name))
}

/// A pitch joint that lies ahead of the ankle, and not below it, is a toe; the foot is then the body before it.
fn drop_toe(draft: &Draft, poses: &[Pose], leg: &mut Limb, up: DVec3) {
    let [.., ankle, toe] = leg.bodies[..] else { return };
    let pitches = |body: usize| draft.robot.axis(poses, body).dot(draft.robot.axis(poses, leg.knee_body())).abs() > 0.8;
    let step_m = poses[toe].position_m - poses[ankle].position_m;
    let ahead_m = step_m.reject_from(up).reject_from(draft.robot.axis(poses, toe)).length();
    let flat = ahead_m > step_m.dot(up).abs() && (0.06..0.3).contains(&(ahead_m / leg.length_m));
    if flat && pitches(toe) && leg.bodies.len() > 4 && leg.bodies.iter().filter(|&&body| pitches(body)).count() > 3 {
        leg.bodies.pop();
        *leg = Limb::new(&draft.robot, poses, leg.bodies.clone(), limb::far_end_m(draft, ankle));
    }
}
