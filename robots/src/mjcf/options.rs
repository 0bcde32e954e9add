//! The options of a model that we simulate differently.

use super::defaults::Styled;
use super::element::Element;
use crate::{GRAVITY_MPS2, PHYSICS_STEP_S, RobotError};

/// How a model's `<option>` settings compare with our engine's.
pub struct Options {
    /// The step's length and the integrator are the same.
    pub steps_as_ours: bool,
    /// What differs.
    pub note: Option<String>,
}

pub fn read(root: &Element) -> Result<Options, RobotError> {
    let options = Styled::merged(root, root.all("option"));
    let flags = Styled::merged(root, root.items("option"));
    let differs = |name, ours| options.text(name).is_some_and(|theirs| theirs != ours);
    let switched =
        ["constraint", "equality", "frictionloss", "limit", "contact", "spring", "damper", "gravity", "actuation"];
    let found = [
        (options.number("timestep", 0.002)? != PHYSICS_STEP_S, "a step of 5 ms"),
        (differs("integrator", "Euler") || flags.text("eulerdamp") != Some("disable"), "explicit Euler integration"),
        (differs("cone", "pyramidal"), "pyramidal friction cones"),
        (options.number("impratio", 1.0)? != 1.0, "an impratio of 1"),
        (options.number("noslip_iterations", 0.0)? > 0.0, "no no-slip pass"),
        (options.array("gravity")?.is_some_and(|gravity| gravity != [0.0, 0.0, -GRAVITY_MPS2]), "gravity of 9.81 m/s²"),
        (options.number("density", 0.0)? > 0.0 || options.number("viscosity", 0.0)? > 0.0, "no air resistance"),
        (flags.text("override") == Some("enable"), "no contact override"),
        (root.all("compiler").any(|it| it.text("fitaabb") == Some("true")), "no `fitaabb`"),
        (switched.iter().any(|name| flags.text(name) == Some("disable")), "no force disabled"),
    ];
    let steps_as_ours = !found[0].0 && !found[1].0;
    let ours: Vec<_> = found.into_iter().filter_map(|(differs, ours)| differs.then_some(ours)).collect();
    let note = format!("unlike the file's options, the simulation uses {}", ours.join(", "));
    Ok(Options { steps_as_ours, note: (!ours.is_empty()).then_some(note) })
}
