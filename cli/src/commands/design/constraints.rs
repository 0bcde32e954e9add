//! Constraints from flags and from a TOML file.

use std::path::PathBuf;

use bodyshop_design::{Bound, Constraints, Parameters, Space, name_matches};
use bodyshop_robots::Imported;
use serde::de::DeserializeOwned;

use crate::exit::BadInput;
use crate::input_file;

const MAX_FILE_MIB: u64 = 1;

/// What a redesign may change.
#[derive(clap::Args)]
#[command(next_help_heading = "Constraints")]
pub struct ConstraintArgs {
    /// A TOML file of constraints; flags win over it, and lists add to it
    #[arg(long, value_name = "FILE")]
    constraints: Option<PathBuf>,
    /// `default` keeps mass, motors and symmetry and moves size by at most 15%; `paper` frees them
    #[arg(long, value_parser = word::<Space>)]
    space: Option<Space>,
    /// The total mass, exactly [default: the original's]
    #[arg(long, value_name = "KG", conflicts_with = "max_mass", allow_negative_numbers = true)]
    mass: Option<f64>,
    /// A mass budget: the total mass, at most
    #[arg(long, value_name = "KG", alias = "mass-budget", allow_negative_numbers = true)]
    max_mass: Option<f64>,
    /// A load at the trunk's centre of mass, carried by the original and the redesign
    #[arg(long, value_name = "KG", allow_negative_numbers = true)]
    payload: Option<f64>,
    /// The largest change in size along each axis, such as 0.1 for 10%
    #[arg(long, value_name = "FRACTION", allow_negative_numbers = true)]
    max_size_change: Option<f64>,
    /// Change left and right alike [default, except in the paper's space]
    #[arg(long, conflicts_with = "no_mirror")]
    mirror: bool,
    /// Let left and right differ
    #[arg(long)]
    no_mirror: bool,
    /// Change only these types: control, hardware, motors, or single ones such as mass,com,foot_size
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    only: Vec<Parameters>,
    /// Also change these types, such as motors
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    free: Vec<Parameters>,
    /// Keep these types as they are
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    freeze: Vec<Parameters>,
    /// Keep these links as they are; * matches any text
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    freeze_link: Vec<String>,
    /// Keep these joints as they are; * matches any text
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    freeze_joint: Vec<String>,
    /// Bound a quantity, such as 'link_mass_kg:*_calf=0.1..0.3' or position_shift_m=..0.005 (may be repeated)
    #[arg(long, value_name = "QUANTITY[:NAMES]=MIN..MAX", value_parser = bound)]
    bound: Vec<Bound>,
}

/// Reads a word as the TOML file would.
fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.trim().into()).map_err(|problem| problem.to_string())
}

fn bound(text: &str) -> Result<Bound, String> {
    let form = "write QUANTITY[:NAMES]=MIN..MAX, where either end may be left out";
    let (subject, range) = text.rsplit_once('=').ok_or(form)?;
    let (min, max) = range.split_once("..").ok_or(form)?;
    let (quantity, names) = subject.split_once(':').unwrap_or((subject, "*"));
    let end = |text: &str| match text.trim() {
        "" => Ok(None),
        number => number.parse().map(Some).map_err(|_| format!("`{number}` is not a number; {form}")),
    };
    Ok(Bound {
        quantity: word(quantity)?,
        names: names.split(',').map(|name| name.trim().into()).collect(),
        min: end(min)?,
        max: end(max)?,
    })
}

impl ConstraintArgs {
    /// The file's constraints with the flags on top. `space` applies if neither is given.
    pub fn load(&self, space: Space) -> Result<Constraints, BadInput> {
        let mut all = match &self.constraints {
            Some(path) => input_file::parse(path, MAX_FILE_MIB, |text| Ok(toml::from_str(text)?))?,
            None => Constraints { space, ..Constraints::default() },
        };
        all.space = self.space.unwrap_or(all.space);
        if self.mass.or(self.max_mass).is_some() {
            (all.mass_kg, all.max_mass_kg) = (self.mass, self.max_mass);
        }
        all.payload_kg = self.payload.unwrap_or(all.payload_kg);
        all.max_size_change = self.max_size_change.or(all.max_size_change);
        all.mirror = (self.mirror || self.no_mirror).then_some(self.mirror).or(all.mirror);
        all.only.extend(&self.only);
        all.free.extend(&self.free);
        all.freeze.extend(&self.freeze);
        all.freeze_links.extend(self.freeze_link.iter().map(|name| name.trim().to_owned()));
        all.freeze_joints.extend(self.freeze_joint.iter().map(|name| name.trim().to_owned()));
        all.bounds.extend_from_slice(&self.bound);
        all.check().map_err(|problem| BadInput(problem.0))?;
        Ok(all)
    }
}

/// The constraints for one robot: freezing a link that is fixed to another freezes the body that they make up.
pub fn for_robot(constraints: &Constraints, imported: &Imported) -> Constraints {
    let bodies_of = |pattern: &String| {
        let links = imported
            .tree
            .links
            .iter()
            .zip(&imported.body_of_link)
            .filter(|(link, _)| name_matches(pattern, &link.name));
        let bodies: Vec<String> = links.map(|(_, &body)| imported.robot.bodies[body].name.to_string()).collect();
        if bodies.is_empty() { vec![pattern.clone()] } else { bodies }
    };
    Constraints { freeze_links: constraints.freeze_links.iter().flat_map(bodies_of).collect(), ..constraints.clone() }
}

#[cfg(test)]
mod tests {
    use bodyshop_design::Quantity;

    use super::*;

    #[test]
    fn bounds_are_read_with_either_end_left_out() {
        let names = vec!["*_calf".into(), "base".into()];
        assert_eq!(
            bound("link_mass_kg:*_calf, base=0.1.."),
            Ok(Bound { quantity: Quantity::LinkMassKg, names, min: Some(0.1), max: None })
        );
        assert_eq!(bound("nominal_rad=-1..-0.5").map(|bound| (bound.min, bound.max)), Ok((Some(-1.0), Some(-0.5))));
        assert!(bound("kp_nm=1,5..2").is_err_and(|problem| problem.contains("`1,5` is not a number")));
        assert!(bound("kp=1..2").is_err_and(|problem| problem.contains("kp_nm")));
    }
}
