//! Refuses what no repair can save.

use glam::DVec3;

use super::draft::{Draft, Inputs, best};
use super::limits;
use crate::tree::{Form, Link, MAX_LINKS, MAX_LOOPS, MAX_MOVABLE_JOINTS};
use crate::{MAX_JOINTS, Pose, RobotError, significant};

/// A longer offset or solid is a file in millimetres, or a typing error.
const MAX_LENGTH_M: f64 = 20.0;
const MAX_MASS_KG: f64 = 1e6;
/// Mass over the cube of the diagonal of the box around the joints and masses. Real robots have 5 to 500.
const LEAST_DENSITY_KGPM3: f64 = 0.2;
const MOST_DENSITY_KGPM3: f64 = 4000.0;

/// Checks the file's own numbers, so that later stages need not.
pub(super) fn links(inputs: Inputs) -> Result<(), RobotError> {
    let links = &inputs.tree.links;
    let movable = links.iter().filter(|link| link.joint.is_some()).count();
    if links.len() > MAX_LINKS || movable > MAX_MOVABLE_JOINTS {
        let problem = format!("the robot has more than {MAX_LINKS} links or {MAX_MOVABLE_JOINTS} movable joints");
        return Err(inputs.error(problem, "merge or fix some of them"));
    }
    if inputs.tree.loops.len() > MAX_LOOPS {
        return Err(inputs.error(format!("the robot has more than {MAX_LOOPS} closed loops"), "remove some"));
    }
    if movable == 0 {
        return Err(inputs.error("the robot has no movable joint", "give a legged robot with revolute joints"));
    }
    if let Some((link, (problem, remedy))) = links.iter().find_map(|link| Some((link, fault(link)?))) {
        return Err(inputs.error(format!("link `{}` {problem}", link.name), remedy));
    }
    masses(inputs)?;
    limits::refuse_pinned_degrees(inputs)
}

/// Refuses a robot that is far too light or too heavy for its size.
fn masses(inputs: Inputs) -> Result<(), RobotError> {
    let (tree, mass_kg) = (inputs.tree, inputs.tree.totals().mass_kg);
    if mass_kg == 0.0 {
        return Err(inputs.error("the links have no mass", "give each its mass and inertia in an <inertial>"));
    }
    let centres = tree.links.iter().zip(tree.poses(|_, _| 0.0));
    let centres = centres.filter_map(|(link, pose)| Some((link, pose, link.inertial?)));
    let points_m: Vec<_> = centres
        .clone()
        .flat_map(|(link, pose, it)| {
            [pose.point(it.com_m)].into_iter().chain(link.joint.as_ref().map(|_| pose.position_m))
        })
        .collect();
    let [low_m, high_m] =
        [DVec3::min, DVec3::max].map(|pick| points_m.iter().copied().reduce(pick).unwrap_or_default());
    let size_m = low_m.distance(high_m).max(0.1);
    let heaviest = best(centres, |(.., inertial)| inertial.mass_kg).map_or(("", 0.0), |it| (&it.0.name, it.2.mass_kg));
    let found = format!(
        "the links' masses add up to {} kg, with {} kg in the heaviest, `{}`, on a robot {} m across",
        significant(mass_kg),
        significant(heaviest.1),
        heaviest.0,
        significant(size_m)
    );
    match mass_kg / size_m.powi(3) {
        ..LEAST_DENSITY_KGPM3 => {
            Err(inputs.error(format!("{found}, so they are placeholders"), "give each link its real mass in kilograms"))
        }
        MOST_DENSITY_KGPM3.. => {
            Err(inputs.error(format!("{found}, so they are likely in grams"), "give them in kilograms"))
        }
        _ => Ok(()),
    }
}

fn fault(link: &Link) -> Option<(String, &'static str)> {
    let near = |pose: Pose| pose.position_m.length() < MAX_LENGTH_M && pose.rotation.is_finite();
    let solids_fit = link.collisions.iter().chain(&link.visuals).all(|solid| {
        let small = match &solid.form {
            Form::Primitive(geometry) => DVec3::AXES.iter().all(|&axis| geometry.reach_m(axis) < MAX_LENGTH_M),
            Form::Mesh { scale, .. } => scale.length() < 1e6,
        };
        small && near(solid.link_from_solid)
    });
    if !(near(link.parent_from_link) && solids_fit && link.inertial.is_none_or(|it| near(Pose::at(it.com_m)))) {
        return Some((format!("has an offset or size beyond {MAX_LENGTH_M} m"), "give lengths in metres"));
    }
    if let Some(inertial) = link.inertial {
        if !(0.0..MAX_MASS_KG).contains(&inertial.mass_kg) {
            return Some((format!("has a mass of {:e} kg", inertial.mass_kg), "give its real mass in kilograms"));
        }
        if !inertial.inertia_kgm2.to_cols_array().iter().all(|entry| entry.abs() < 1e12) {
            return Some(("has an inertia beyond 1e12 kg·m²".into(), "give its real inertia"));
        }
    }
    let joint = link.joint.as_ref()?;
    let directed = (1e-9..1e9).contains(&joint.axis.length());
    (!directed).then(|| (format!("hangs from joint `{}`, whose axis has no direction", joint.name), "give a unit axis"))
}

/// Checks the merged robot.
pub(super) fn bodies(draft: &Draft) -> Result<(), RobotError> {
    let count = draft.robot.joints.len();
    if count > MAX_JOINTS {
        let problem = format!("the robot has {count} actuated joints, and the limit is {MAX_JOINTS}");
        return Err(draft.inputs.error(problem, "list some under `locked` in its profile"));
    }
    Ok(())
}

/// Geometry too degenerate to guess from ends here, and not as a NaN in the engine.
pub(super) fn result(draft: &Draft) -> Result<(), RobotError> {
    let robot = &draft.robot;
    let motors = robot.joints.iter().flat_map(|joint| {
        let motor = joint.actuator;
        [motor.nominal_rad, motor.kp_nm, motor.kd_nms, motor.torque_limit_nm, joint.armature_kgm2]
    });
    let height_m = robot.standing_height_m();
    let finite = motors.chain([robot.action_scale_rad, robot.task_size_m, height_m]).all(f64::is_finite);
    if finite && height_m > 0.0 {
        return Ok(());
    }
    let remedy = "set `trunk`, `feet` or the joints' `nominal_rad` in its profile";
    Err(draft.inputs.error("no stance was found that has the trunk above the feet", remedy))
}
