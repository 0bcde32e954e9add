//! Actuators, as the gains and torque limits of the joints that they drive.

use super::couplings;
use super::defaults::{Defaults, Styled};
use super::element::Element;
use super::model::Model;
use crate::tree::MAX_LOOPS;
use crate::{PHYSICS_STEP_S, RobotError};

const REMEDY: &str = "drive each hinge with a <position>, <motor> or affine <general> actuator";

/// MuJoCo's general law, `force = gain · ctrl + bias[0] + bias[1] · length + bias[2] · velocity`.
struct Law {
    gain: f64,
    /// A positive last value is a damping ratio.
    bias: [f64; 3],
    has_bias: bool,
    filtered: bool,
}

impl Law {
    /// Each layer's tag is a shortcut that sets some of the law and leaves the rest as inherited.
    fn read(actuator: &Styled) -> Result<Self, RobotError> {
        let mut law = Self { gain: 1.0, bias: [0.0; 3], has_bias: false, filtered: false };
        for element in actuator.layers.iter().rev() {
            let layer = Styled::bare(element);
            match element.tag.as_str() {
                "motor" => law = Self { gain: 1.0, has_bias: false, filtered: false, ..law },
                "position" => {
                    let kp = layer.number("kp", law.gain)?;
                    let damping = layer.number("dampratio", -layer.number("kv", -law.bias[2])?)?;
                    let filtered = layer.number("timeconst", f64::from(law.filtered))? > 0.0;
                    law = Self { gain: kp, bias: [law.bias[0], -kp, damping], has_bias: true, filtered };
                }
                "velocity" => {
                    let kv = layer.number("kv", law.gain)?;
                    law = Self { gain: kv, bias: [0.0, 0.0, -kv], has_bias: true, filtered: false };
                }
                // With a position for input, its controller is a PD in units of torque.
                "dcmotor" if layer.text("input") == Some("pos") => {
                    let [kp, _, kd, ..] = layer.overlaid("controller", [0.0; 6])?;
                    law = Self { gain: kp, bias: [0.0, -kp, -kd], has_bias: true, filtered: false };
                }
                "general" => {
                    layer.keyword("gaintype", &["fixed"])?;
                    law.gain = element.numbers("gainprm", 1, 10)?.map_or(law.gain, |given| given[0]);
                    for (bias, given) in law.bias.iter_mut().zip(element.numbers("biasprm", 1, 10)?.unwrap_or_default())
                    {
                        *bias = given;
                    }
                    law.has_bias =
                        layer.keyword("biastype", &["none", "affine"])?.map_or(law.has_bias, |t| t != "none");
                    let dynamics = layer.keyword("dyntype", &["none", "filter", "filterexact"])?;
                    law.filtered = dynamics.map_or(law.filtered, |kind| kind != "none");
                }
                _ => return Err(element.error("is a kind of actuator that cannot be simulated", REMEDY)),
            }
        }
        Ok(law)
    }

    fn is_servo(&self) -> bool {
        self.has_bias && self.bias[1] < 0.0
    }
}

pub fn read<'a>(
    root: &'a Element,
    defaults: &Defaults<'a>,
    steps_as_ours: bool,
    model: &mut Model,
) -> Result<(), RobotError> {
    let mut driven = vec![false; model.tree.links.len()];
    let (mut actuators, mut damping_ratios, mut dampers) = (Vec::new(), Vec::new(), Vec::new());
    let options = Styled::merged(root, root.all("option"));
    let disabled = options.source("actuatorgroupdisable").numbers("actuatorgroupdisable", 1, 31)?.unwrap_or_default();
    for element in root.items("actuator") {
        let (actuator, own_name) = (defaults.style(element, None)?, element.name().unwrap_or("unnamed"));
        if disabled.contains(&actuator.number("group", 0.0)?) {
            model.note("actuators that `actuatorgroupdisable` turns off are left out", own_name);
            continue;
        }
        let is_tendon = |name: &&str| root.items("tendon").any(|tendon| tendon.name() == Some(name));
        if let Some(tendon) = element.text("tendon").filter(|_| model.tree.loops.len() <= MAX_LOOPS).filter(is_tendon) {
            couplings::tie_tendons(root, own_name, &[tendon], model);
            continue;
        }
        let Some(name) = element.text("joint").or(element.text("jointinparent")) else {
            return Err(element.error("drives something other than a joint, which cannot be simulated", REMEDY));
        };
        let Some(&link) = model.link_of_joint.get(name) else {
            return Err(element.error(format!("drives `{name}`, which is not a hinge or slide of the robot"), REMEDY));
        };
        actuators.push((Law::read(&actuator)?, actuator, name, link));
    }
    // Files often pair a servo with a motor, or with a velocity actuator that stands for its damping.
    actuators.sort_by_key(|(law, ..)| !law.is_servo());
    for (law, actuator, name, link) in actuators {
        if !std::mem::replace(&mut driven[link], true) {
            let ratio = drive(&law, &actuator, name, link, model)?;
            damping_ratios.extend(ratio.map(|ratio| (actuator.element, link, ratio)));
        } else if law.has_bias && !law.is_servo() {
            dampers.push((link, -law.bias[2] * gear(&actuator)?.powi(2)));
        } else {
            model.note("joints with several actuators take the gains and limit of the first servo", name);
        }
    }
    let effective_kgm2 = effective_inertias_kgm2(model);
    for (element, link, ratio) in damping_ratios {
        let singular =
            || element.error("has a damping ratio, but a moving body has no inertia", "give it one, or set `kv`");
        let inertia_kgm2 = effective_kgm2.as_ref().ok_or_else(singular)?[link];
        if let Some(joint) = &mut model.tree.links[link].joint {
            joint.kd_nms = joint.kp_nm.map(|kp| 2.0 * ratio * (kp * inertia_kgm2).sqrt());
        }
    }
    for (link, added_nms) in dampers {
        if let Some(joint) = &mut model.tree.links[link].joint {
            joint.kd_nms = joint.kd_nms.map(|kd_nms| kd_nms + added_nms);
        }
    }
    if let Some(effective_kgm2) = effective_kgm2.filter(|_| !steps_as_ours) {
        steady(model, &effective_kgm2);
    }
    let undriven = model.tree.links.iter_mut().zip(driven).filter(|(_, driven)| !driven);
    let passive = undriven.filter_map(|(link, _)| link.joint.as_mut()).map(|joint| {
        // The motor that it gets needs a rotor, or its gains would have to be next to nothing.
        joint.armature_kgm2 = joint.armature_kgm2.filter(|&armature_kgm2| armature_kgm2 > 0.0);
        joint.name.clone()
    });
    for name in passive.collect::<Vec<_>>() {
        model.note("joints with no actuator are driven or locked like any other", &name);
    }
    Ok(())
}

/// By link, the inertia that its joint meets while all others give way, in the pose that the file is written in.
fn effective_inertias_kgm2(model: &Model) -> Option<Vec<f64>> {
    let mobility = model.tree.mobility(&model.tree.poses(|link, _| model.references_rad[link]))?;
    Some(std::iter::once(0.0).chain(mobility.inverse_inertias).map(f64::recip).collect())
}

fn gear(actuator: &Styled) -> Result<f64, RobotError> {
    Ok(actuator.overlaid("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?[0])
}

/// Gives a joint its actuator's numbers, and returns the damping ratio if that is how the file sets `kd`.
fn drive(law: &Law, actuator: &Styled, name: &str, link: usize, model: &mut Model) -> Result<Option<f64>, RobotError> {
    let gear = gear(actuator)?;
    let servo = law.is_servo();
    let controls = actuator.limits("ctrllimited", "ctrlrange")?;
    let of_controls = controls.filter(|_| !servo && !law.has_bias).map(|range| range.map(|end| end * law.gain));
    let [saturation_nm, ..] = actuator.overlaid("saturation", [0.0; 3])?;
    let saturation = (saturation_nm > 0.0).then_some([-saturation_nm, saturation_nm]);
    let forces = [actuator.limits("forcelimited", "forcerange")?, of_controls, saturation];
    let limits = forces.into_iter().flatten().map(|range| model.symmetric(range, name) * gear.abs());
    let limit_nm = limits.reduce(f64::min);
    if actuator.number("delay", 0.0)? > 0.0 {
        model.note("actuators act at once, without their `delay`", name);
    }
    if law.filtered {
        model.note("actuators act at once, without their filter", name);
    }
    if servo && (law.bias[0] != 0.0 || law.gain != -law.bias[1] || gear != 1.0) {
        model.note("targets are joint angles, whatever the scale of the actuator's control", name);
    }
    if servo && (controls.is_some() || actuator.number("inheritrange", 0.0)? > 0.0) {
        model.note("targets are not clamped to the actuator's ctrlrange", name);
    }
    let Some(joint) = &mut model.tree.links[link].joint else { return Ok(None) };
    let squared = gear * gear;
    joint.torque_limit_nm = joint.torque_limit_nm.into_iter().chain(limit_nm).reduce(f64::min);
    *joint.armature_kgm2.get_or_insert(0.0) += squared * actuator.number("armature", 0.0)?;
    *joint.damping_nms.get_or_insert(0.0) += squared * actuator.overlaid("damping", [0.0; 3])?[0];
    if !servo {
        return Ok(None);
    }
    joint.kp_nm = Some(-law.bias[1] * squared);
    joint.kd_nms = Some(law.bias[2].abs() * squared);
    Ok((law.bias[2] > 0.0).then_some(law.bias[2]))
}

/// Gains that were tuned for implicit damping or a shorter step can be unstable in ours. Implicit damping acts as added
/// armature, so a joint gets enough of that for twice the limit of stability.
fn steady(model: &mut Model, effective_kgm2: &[f64]) {
    for (link, effective_kgm2) in effective_kgm2.iter().enumerate() {
        let Some(joint) = model.tree.links[link].joint.as_mut().filter(|joint| !joint.slides) else { continue };
        let [kp, spring, kd, damping] =
            [joint.kp_nm, joint.stiffness_nm, joint.kd_nms, joint.damping_nms].map(Option::unwrap_or_default);
        let lacking_kgm2 = (kd + damping + (kp + spring) * PHYSICS_STEP_S / 2.0) * PHYSICS_STEP_S - effective_kgm2;
        if lacking_kgm2 > 0.0 {
            *joint.armature_kgm2.get_or_insert(0.0) += lacking_kgm2;
            joint.added_armature_kgm2 = lacking_kgm2;
            let name = joint.name.clone();
            model.note("armature was added to keep the file's gains stable in explicit steps of 5 ms", &name);
        }
    }
}
