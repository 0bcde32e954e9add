//! Default classes, and elements seen through them.

use std::collections::HashMap;

use super::element::Element;
use crate::RobotError;

/// Every kind of actuator writes to the same defaults.
const ACTUATORS: [&str; 4] = ["general", "motor", "position", "velocity"];
const MAIN: &str = "main";
const MAX_LAYERS: usize = 32;

/// The default classes of a model.
pub struct Defaults<'a> {
    classes: HashMap<&'a str, Class<'a>>,
}

#[derive(Default)]
struct Class<'a> {
    parent: Option<&'a str>,
    elements: HashMap<&'a str, Vec<&'a Element>>,
}

impl<'a> Defaults<'a> {
    pub fn read(root: &'a Element) -> Result<Self, RobotError> {
        let mut defaults = Self { classes: HashMap::from([(MAIN, Class::default())]) };
        let mut pending: Vec<_> = root.all("default").map(|section| (section, None)).collect();
        pending.reverse();
        while let Some((section, parent)) = pending.pop() {
            let name = if parent.is_some() { section.required("class")? } else { MAIN };
            if parent.is_some() && defaults.classes.contains_key(name) {
                return Err(section.error(format!("repeats the class `{name}`"), "give each class its own name"));
            }
            let class = defaults.classes.entry(name).or_insert_with(|| Class { parent, ..Class::default() });
            for child in &section.children {
                if child.tag == "default" {
                    pending.push((child, Some(name)));
                } else {
                    class.elements.entry(kind(child)).or_default().push(child);
                }
            }
        }
        Ok(defaults)
    }

    /// `element` under its own class, or else under the `childclass` that it inherits.
    pub fn style(&self, element: &'a Element, inherited: Option<&str>) -> Result<Styled<'a>, RobotError> {
        self.style_as(element, kind(element), inherited)
    }

    /// The same, for an element whose defaults go by another tag.
    pub fn style_as(
        &self,
        element: &'a Element,
        kind: &str,
        inherited: Option<&str>,
    ) -> Result<Styled<'a>, RobotError> {
        let mut layers = vec![element];
        let mut next = Some(element.text("class").or(inherited).unwrap_or(MAIN));
        while let Some(name) = next {
            let class = self.classes.get(name).ok_or_else(|| {
                element.error(format!("uses the class `{name}`, which no <default> declares"), "declare it")
            })?;
            layers.extend(class.elements.get(kind).into_iter().flatten().rev());
            if layers.len() > MAX_LAYERS {
                return Err(element.error(format!("inherits from over {MAX_LAYERS} defaults"), "flatten its classes"));
            }
            next = class.parent;
        }
        Ok(Styled { element, layers })
    }
}

fn kind(element: &Element) -> &str {
    if ACTUATORS.contains(&element.tag.as_str()) { "general" } else { &element.tag }
}

/// An element with the defaults that apply to it.
#[derive(Clone)]
pub struct Styled<'a> {
    pub element: &'a Element,
    /// The element first and the most general default last.
    pub layers: Vec<&'a Element>,
}

impl<'a> Styled<'a> {
    /// An element that takes no defaults.
    pub fn bare(element: &'a Element) -> Self {
        Self { element, layers: vec![element] }
    }

    /// Repeated sections as one, the later overriding the earlier.
    pub fn merged(root: &'a Element, sections: impl Iterator<Item = &'a Element>) -> Self {
        let mut layers: Vec<_> = sections.collect();
        layers.reverse();
        Self { element: root, layers }
    }

    /// The layer that decides an attribute.
    pub fn source(&self, attribute: &str) -> &'a Element {
        self.layers.iter().find(|layer| layer.text(attribute).is_some()).unwrap_or(&self.element)
    }

    pub fn text(&self, attribute: &str) -> Option<&'a str> {
        self.source(attribute).text(attribute)
    }

    pub fn keyword(&self, attribute: &str, choices: &[&'static str]) -> Result<Option<&'static str>, RobotError> {
        self.source(attribute).keyword(attribute, choices)
    }

    pub fn array<const N: usize>(&self, attribute: &str) -> Result<Option<[f64; N]>, RobotError> {
        self.source(attribute).array(attribute)
    }

    pub fn number(&self, attribute: &str, default: f64) -> Result<f64, RobotError> {
        Ok(self.array(attribute)?.map_or(default, |[number]| number))
    }

    /// An array of which each layer may give only the first few values.
    pub fn overlaid<const N: usize>(&self, attribute: &str, mut values: [f64; N]) -> Result<[f64; N], RobotError> {
        for layer in self.layers.iter().rev() {
            let given = layer.numbers(attribute, 1, N)?.unwrap_or_default();
            values[..given.len()].copy_from_slice(&given);
        }
        Ok(values)
    }

    /// A range that is in force: its `flag` says so, or says nothing and the range is not empty.
    pub fn limits(&self, flag: &str, range: &str) -> Result<Option<[f64; 2]>, RobotError> {
        let [low, high] = self.array(range)?.unwrap_or_default();
        match self.keyword(flag, &["auto", "true", "false"])? {
            Some("false") => Ok(None),
            Some("auto") | None if low == 0.0 && high == 0.0 => Ok(None),
            _ if low < high => Ok(Some([low, high])),
            _ => Err(self.element.error(format!("has the empty {range} {low} to {high}"), "put the lower limit first")),
        }
    }
}
