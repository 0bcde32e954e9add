//! Says what a profile does to its robot.

use std::collections::BTreeSet;

use toml::Value;

use super::Profile;
use super::basis::Basis;
use super::entries::{Place, agree};
use super::written::listed;
use crate::LinkTree;

fn shown(value: &Value) -> String {
    match value {
        Value::Float(number) => format!("{}", format!("{number:.3e}").parse().unwrap_or(*number)),
        Value::Array(values) => values.iter().map(shown).collect::<Vec<_>>().join(" to "),
        other => other.to_string(),
    }
}

impl Profile {
    /// One line on a profile that came from a file. `set_aside` is from [`Profile::for_file`].
    pub(crate) fn report(&self, tree: &LinkTree, set_aside: Option<String>) -> Option<String> {
        let file = self.file.as_ref()?;
        let (basis, entries) = (Basis::of(tree, self), self.entries());
        let (mut kinds, mut overrides) = (BTreeSet::new(), Vec::new());
        let counts = |(place, value): &(&Place, &Value)| {
            !self.is_guess(place, value) && !["name", "original", "motor_table"].contains(&place.kind())
        };
        for (place, value) in entries.iter().filter(counts) {
            match (basis.value(place), place.kind()) {
                (Some(stated), _) if agree(&stated, value) => {}
                (Some(stated), _) => overrides.push(format!("{place} ({} for {})", shown(value), shown(&stated))),
                (None, "inertials" | "shapes") => overrides.push(place.to_string()),
                (None, kind) => drop(kinds.insert(kind)),
            }
        }
        let sets = (!kinds.is_empty()).then(|| format!("it sets {}", Vec::from_iter(kinds).join(", ")));
        let overrides = match overrides.as_slice() {
            [] => "it overrides no value of the robot file".into(),
            some => format!("it overrides the robot file's {}", listed(some)),
        };
        let phrases: Vec<String> = [sets, Some(overrides), set_aside].into_iter().flatten().collect();
        Some(format!("the profile {file} is in use: {}", phrases.join("; ")))
    }
}
