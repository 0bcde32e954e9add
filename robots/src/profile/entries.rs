//! A profile as a flat list of entries, each of which can be compared, signed or dropped alone.

use std::fmt;

use toml::{Table, Value};

use super::Profile;

/// Where an entry is: `joints`, a joint and a key; `feet` and a link; `proxies` alone. Unused parts are empty.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub section: String,
    pub item: String,
    pub key: String,
}

impl Place {
    pub fn new(section: &str, item: &str, key: &str) -> Self {
        Self { section: section.into(), item: item.into(), key: key.into() }
    }

    /// The key that says what kind of entry it is.
    pub fn kind(&self) -> &str {
        if self.key.is_empty() { &self.section } else { &self.key }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.item.is_empty() {
            write!(out, "`{}`", self.kind())
        } else {
            write!(out, "`{}` of {}", self.kind(), self.item)
        }
    }
}

pub(super) type Entries = std::collections::BTreeMap<Place, Value>;

impl Profile {
    /// The profile with only the entries that `keep` accepts.
    pub(super) fn retain(&self, mut keep: impl FnMut(&Place, &Value) -> bool) -> Self {
        let mut table = Table::try_from(self).expect("a profile holds only what TOML can");
        table.retain(|section, value| {
            let mut keep = |item: &str, key: &str, value: &Value| keep(&Place::new(section, item, key), value);
            match (section, value) {
                ("joints", Value::Table(joints)) => joints.retain(|joint, keys| {
                    // A joint that is merely named stays so.
                    let Some(keys) = keys.as_table_mut().filter(|keys| !keys.is_empty()) else { return true };
                    keys.retain(|key, value| keep(joint, key, value));
                    !keys.is_empty()
                }),
                ("motors" | "motor_bodies" | "inertials", Value::Table(items)) => {
                    items.retain(|item, value| keep(item, "", value));
                }
                ("feet", Value::Array(feet)) => {
                    let links: Vec<Value> = feet.iter().map(|foot| foot["link"].clone()).collect();
                    let mut has_shapes = false;
                    for (foot, link) in feet.iter_mut().filter_map(Value::as_table_mut).zip(&links) {
                        foot.retain(|key, value| key == "link" || keep(link.as_str().unwrap_or_default(), key, value));
                        has_shapes |= foot.len() > 1;
                    }
                    return keep("", "", &Value::Array(links)) || has_shapes;
                }
                (_, value) => return keep("", "", value),
            }
            true
        });
        let kept: Self = table.try_into().expect("a profile with fewer entries is one too");
        Self { file: self.file.clone(), written: self.written.clone(), ..kept }
    }

    pub(super) fn entries(&self) -> Entries {
        let mut entries = Entries::new();
        self.retain(|place, value| entries.insert(place.clone(), value.clone()).is_none());
        entries
    }
}

/// Whether two values are the same but for the rounding of an export.
pub(super) fn agree(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => (a - b).abs() <= 2e-11 * a.abs() + 1e-12,
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        (Value::Table(a), Value::Table(b)) => {
            let negated = |quaternion: &Value| {
                let parts = quaternion.as_array().into_iter().flatten().filter_map(Value::as_float);
                Value::from(parts.map(|part| -part).collect::<Vec<_>>())
            };
            let same = |(key, a): (&String, &Value)| {
                b.get(key).is_some_and(|b| agree(a, b) || (key == "rotation_xyzw" && agree(a, &negated(b))))
            };
            a.len() == b.len() && a.iter().all(same)
        }
        _ => a == b,
    }
}

/// Whether `entries` has this value in this place.
pub(super) fn holds(entries: &Entries, place: &Place, value: &Value) -> bool {
    entries.get(place).is_some_and(|held| agree(held, value))
}
