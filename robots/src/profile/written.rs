//! Tells the entries that bodyshop wrote from those that the user typed, and sets aside those that an edit of the
//! robot file has outdated.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Value;

use super::Profile;
use super::basis::{Basis, Checksum};
use super::entries::{Place, agree, holds};
use super::motors::matches;
use crate::{LinkTree, Source, import};

/// Version 1 wrote 12 keys for each joint. A joint with this many was not typed by hand.
const LEAST_VERSION_1_KEYS: usize = 9;

/// How a profile came to be.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Authorship {
    /// Typed, so that every entry holds.
    #[default]
    Typed,
    /// Version 1 wrote out everything, what the robot file says included, and kept no checksums.
    Version1,
    /// Written by bodyshop, and perhaps edited since.
    Written(Checksums),
}

/// What a profile's entries were, and rested on, when they were written.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Checksums {
    /// Of the robot file.
    file: u32,
    /// By the checksum of an entry: that of the whole file for a guess, and of a part of it for any other.
    entries: BTreeMap<u32, u32>,
}

impl TryFrom<String> for Checksums {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let number = |word: &str| u32::from_str_radix(word, 16).map_err(|_| "`checksums` is damaged");
        let mut words = text.split_whitespace();
        let file = words.next().unwrap_or_default();
        let entry = |word: &str| {
            let (entry, basis) = word.split_once(':').unwrap_or((word, file));
            Ok((number(entry)?, number(basis)?))
        };
        Ok(Self { file: number(file)?, entries: words.map(entry).collect::<Result<_, Self::Error>>()? })
    }
}

impl Checksums {
    pub(super) fn lines(&self) -> String {
        let word = |(entry, basis): (&u32, &u32)| {
            if *basis == self.file { format!("{entry:08x}") } else { format!("{entry:08x}:{basis:08x}") }
        };
        let words: Vec<_> = self.entries.iter().map(word).collect();
        let lines: Vec<_> = words.chunks(13).map(|line| line.join(" ") + "\n").collect();
        format!("{:08x}\n{}", self.file, lines.concat())
    }
}

fn checksum(place: &Place, value: &Value) -> u32 {
    Checksum::default().text(&place.section).text(&place.item).text(&place.key).value(value).finish()
}

/// Whether an entry that the user typed leaves one that bodyshop wrote without a meaning.
fn displaces(typed: &Place, written: &Place) -> bool {
    let by_pattern =
        typed.section == written.section && typed.item.contains('*') && matches(&typed.item, &written.item);
    by_pattern || (typed.item == written.item && typed.key == "armature_kgm2" && written.key == "added_armature_kgm2")
}

impl Profile {
    /// Records that bodyshop wrote these entries for this file. `is_guess` picks those that import would also find.
    pub(super) fn signed(mut self, basis: &Basis, is_guess: impl Fn(&Place, &Value) -> bool) -> Self {
        let sign = |(place, value): (&Place, &Value)| {
            (checksum(place, value), if is_guess(place, value) { basis.whole } else { basis.part(place, value) })
        };
        self.written =
            Authorship::Written(Checksums { file: basis.whole, entries: self.entries().iter().map(sign).collect() });
        self
    }

    /// What an entry rested on, if it is still as bodyshop wrote it.
    fn signature(&self, place: &Place, value: &Value) -> Option<u32> {
        let Authorship::Written(checksums) = &self.written else { return None };
        checksums.entries.get(&checksum(place, value)).copied()
    }

    pub(super) fn is_typed(&self, place: &Place, value: &Value) -> bool {
        self.signature(place, value).is_none()
    }

    /// Whether an entry only repeats what import found by itself.
    pub(super) fn is_guess(&self, place: &Place, value: &Value) -> bool {
        matches!(&self.written, Authorship::Written(it) if self.signature(place, value) == Some(it.file))
    }

    /// The profile as it applies to the file today, and a phrase on what that leaves out.
    pub(crate) fn for_file(&self, tree: &LinkTree, source: &Source) -> (Self, Option<String>) {
        match &self.written {
            Authorship::Typed => (self.clone(), None),
            Authorship::Version1 => self.version_1_for_file(tree, source),
            Authorship::Written(checksums) => {
                let (basis, entries) = (Basis::of(tree, self), self.entries());
                let typed = entries.iter().filter(|(place, value)| self.is_typed(place, value));
                let typed: Vec<_> = typed.map(|(place, _)| place).collect();
                let mut outdated = Vec::new();
                let profile = self.retain(|place, value| {
                    let Some(then) = self.signature(place, value) else { return true };
                    let stands = then == basis.whole || then == basis.part(place, value);
                    outdated.extend((!stands && then != checksums.file).then(|| place.clone()));
                    stands && !typed.iter().any(|typed| displaces(typed, place))
                });
                let dropped = if outdated.is_empty() { String::new() } else { format!(" and {}", listed(&outdated)) };
                let phrase = format!("the robot file was edited since, so its guesses{dropped} were worked out anew");
                (profile, (checksums.file != basis.whole).then_some(phrase))
            }
        }
    }

    /// Without checksums, an entry that disagrees with what the file states is taken for the older of the two.
    fn version_1_for_file(&self, tree: &LinkTree, source: &Source) -> (Self, Option<String>) {
        let entries = self.entries();
        let keys = |joint: &String| entries.keys().filter(|it| it.section == "joints" && it.item == *joint).count();
        let full: Vec<&String> = self.joints.keys().filter(|joint| keys(joint) >= LEAST_VERSION_1_KEYS).collect();
        if full.is_empty() {
            return (self.clone(), None);
        }
        let is_structure = |place: &Place| ["locked", "trunk", "feet"].contains(&place.kind());
        let structure = Self { written: Authorship::Typed, ..self.retain(|place, _| is_structure(place)) };
        let Ok(unaided) = import(tree.clone(), source.clone(), &structure) else { return (self.clone(), None) };
        let (found, basis) = (Self::complete(&unaided, &unaided.robot).entries(), Basis::of(tree, self));
        let is_edited = |place: &Place, value: &Value| {
            let Some(now) = found.get(place).filter(|now| !agree(now, value)) else { return false };
            match place.kind() {
                // A redesign's foot cannot be told from an edited one where the shape is fitted, unless it only moved.
                "shapes" => basis.has_primitives(&place.item, now) || agree(&now[0]["solid"], &value[0]["solid"]),
                "inertials" => {
                    let repaired = unaided.repaired.iter().any(|&body| *unaided.robot.bodies[body].name == place.item);
                    !repaired || !agree(&now["mass_kg"], &value["mass_kg"])
                }
                _ => {
                    let believed = basis.value(place).is_some_and(|stated| holds(&found, place, &stated));
                    // A URDF has no springs, so theirs are no edit.
                    let can_state = source.format == crate::Format::Mjcf
                        || !["stiffness_nm", "spring_rest_rad"].contains(&place.kind());
                    believed && can_state && (place.item.is_empty() || full.contains(&&place.item))
                }
            }
        };
        let edited: Vec<Place> =
            entries.iter().filter(|(at, it)| is_edited(at, it)).map(|(at, _)| at.clone()).collect();
        let feet_moved = edited.iter().any(|place| place.section == "feet");
        let profile = self.retain(|place, _| !(edited.contains(place) || (feet_moved && place.section == "proxies")));
        let guesses = profile.retain(|place, value| !place.section.starts_with("motor") && holds(&found, place, value));
        let profile = Self { written: guesses.signed(&basis, |_, _| true).written, ..profile };
        let phrase = format!(
            "the robot file was taken over its {}; to have the profile win, set `version = 2` in it",
            listed(&edited)
        );
        (profile, (!edited.is_empty()).then_some(phrase))
    }
}

/// The first few, and a count of the rest.
pub(super) fn listed(items: &[impl ToString]) -> String {
    const MOST: usize = 6;
    let first: Vec<String> = items.iter().take(MOST).map(ToString::to_string).collect();
    let rest = items.len() - first.len();
    if rest == 0 { first.join(", ") } else { format!("{} and {rest} more", first.join(", ")) }
}
