//! Constraints from flags and from a TOML file.

use std::path::{Path, PathBuf};

use bodyshop_design::{Bound, Constraints, Parameters, Space};
use bodyshop_engine::TaskSettings;
use bodyshop_robots::motors;
use serde::de::DeserializeOwned;

use crate::exit::BadInput;
use crate::input_file;
use crate::task_args::TaskArgs;

const MAX_FILE_MIB: u64 = 1;

/// What a redesign may change.
#[derive(clap::Args)]
#[command(next_help_heading = "Constraints")]
pub struct ConstraintArgs {
    /// A TOML file of constraints; flags win over it, and lists add to it
    #[arg(long, value_name = "FILE")]
    constraints: Option<PathBuf>,
    /// `default` changes parts that can be built; `paper` changes every number on its own
    #[arg(long, value_parser = word::<Space>)]
    space: Option<Space>,
    /// A variable's range in its unit, such as shank=180..260; `inspect` lists them. No other part then changes shape (may be repeated)
    #[arg(long, value_name = "NAME=MIN..MAX", value_parser = variation)]
    vary: Vec<(String, [f64; 2])>,
    /// Choose each set of like joints' motor from a CSV file, or from the built-in table
    #[arg(long, value_name = "FILE|builtin")]
    motors: Option<PathBuf>,
    /// Let front and rear legs differ
    #[arg(long)]
    unlike_legs: bool,
    /// The total mass, exactly; links are rescaled to it
    #[arg(long, value_name = "KG", conflicts_with = "max_mass", allow_negative_numbers = true)]
    mass: Option<f64>,
    /// A mass budget: the total mass, at most
    #[arg(long, value_name = "KG", alias = "mass-budget", allow_negative_numbers = true)]
    max_mass: Option<f64>,
    /// The largest change of a length, such as 0.1 for 10%
    #[arg(long, value_name = "FRACTION", allow_negative_numbers = true)]
    max_size_change: Option<f64>,
    /// Change left and right alike [default, except in the paper's space]
    #[arg(long, conflicts_with = "no_mirror")]
    mirror: bool,
    /// Let left and right differ
    #[arg(long)]
    no_mirror: bool,
    /// Change only these types: control, hardware, or single ones such as length,mass,com
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    only: Vec<Parameters>,
    /// Also change these types, each link or joint on its own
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

/// Splits `SUBJECT=MIN..MAX`, where an end that is left out is `None`.
fn range<'a>(text: &'a str, form: &str) -> Result<(&'a str, [Option<f64>; 2]), String> {
    let (subject, range) = text.rsplit_once('=').ok_or(form)?;
    let (min, max) = range.split_once("..").ok_or(form)?;
    let end = |text: &str| match text.trim() {
        "" => Ok(None),
        number => number.parse().map(Some).map_err(|_| format!("`{number}` is not a number; {form}")),
    };
    Ok((subject.trim(), [end(min)?, end(max)?]))
}

fn bound(text: &str) -> Result<Bound, String> {
    let (subject, [min, max]) = range(text, "write QUANTITY[:NAMES]=MIN..MAX, where either end may be left out")?;
    let (quantity, names) = subject.split_once(':').unwrap_or((subject, "*"));
    Ok(Bound { quantity: word(quantity)?, names: names.split(',').map(|name| name.trim().into()).collect(), min, max })
}

fn variation(text: &str) -> Result<(String, [f64; 2]), String> {
    let form = "write NAME=MIN..MAX without a unit, such as shank=180..260";
    let (name, [min, max]) = range(text, form)?;
    Ok((name.to_lowercase().replace(['-', ' '], "_"), min.zip(max).ok_or(form)?.into()))
}

impl ConstraintArgs {
    /// The constraints and the task. A payload in the constraints' file is the task's, unless its own flags give one.
    pub fn with_task(
        &self,
        space: Space,
        task: &TaskArgs,
        own: &TaskSettings,
    ) -> Result<(Constraints, TaskSettings), BadInput> {
        let mut constraints = self.load(space)?;
        let payload_kg = Some(std::mem::take(&mut constraints.payload_kg)).filter(|&kg| kg > 0.0);
        Ok((constraints, task.task(&TaskSettings { payload_kg: payload_kg.unwrap_or(own.payload_kg), ..own.clone() })?))
    }

    /// The file's constraints with the flags on top. `space` applies if neither is given.
    fn load(&self, space: Space) -> Result<Constraints, BadInput> {
        let mut all = match &self.constraints {
            Some(path) => input_file::parse(path, MAX_FILE_MIB, |text| Ok(toml::from_str(text)?))?,
            None => Constraints { space, ..Constraints::default() },
        };
        all.space = self.space.unwrap_or(all.space);
        if self.mass.or(self.max_mass).is_some() {
            (all.mass_kg, all.max_mass_kg) = (self.mass, self.max_mass);
        }
        all.unlike_legs |= self.unlike_legs;
        all.vary.extend(self.vary.iter().cloned());
        match self.motors.as_deref() {
            Some(path) if path == Path::new("builtin") && !path.exists() => all.motors = motors::builtin().to_vec(),
            Some(path) => all.motors = motors::read_table(path).map_err(|problem| BadInput(problem.to_string()))?,
            None => {}
        }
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
