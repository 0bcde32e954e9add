//! Edits XML text in place, leaving every other byte as it is.

use std::ops::Range;

use quick_xml::escape::escape;
use roxmltree::Node;

use super::numbers::same_number;

/// Attributes with their new values.
pub type Attributes = Vec<(&'static str, String)>;

/// Replacements of byte ranges of one text, which must not overlap.
pub struct Splices<'a> {
    text: &'a str,
    edits: Vec<(Range<usize>, String)>,
    /// New children by parent, put in last so that an empty parent is opened only once.
    children: Vec<(Node<'a, 'a>, Vec<String>)>,
}

/// The first child with this tag, which is the one that readers use.
pub fn child<'a>(node: Node<'a, 'a>, tag: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(tag))
}

/// `<tag a="b"/>`.
pub fn element(tag: &str, attributes: &[(&str, String)]) -> String {
    format!("<{tag}{}/>", listed(attributes))
}

/// ` a="b" c="d"`.
pub fn listed(attributes: &[(&str, String)]) -> String {
    attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escape(value))).collect()
}

/// `old` with only the numbers replaced that differ from those of `new`, if both are lists of as many numbers.
fn merged_numbers(old: &str, new: &str) -> Option<String> {
    let (mut merged, mut rest) = (String::new(), old);
    for word in new.split(' ') {
        let written = rest.split_whitespace().next()?;
        let (space, after) = rest.split_once(written)?;
        let same = same_number(written.parse().ok()?, word.parse().ok()?);
        merged.extend([space, if same { written } else { word }]);
        rest = after;
    }
    rest.trim().is_empty().then(|| merged + rest)
}

impl<'a> Splices<'a> {
    /// The ranges of the nodes given later must index `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text, edits: Vec::new(), children: Vec::new() }
    }

    /// Gives attributes new values, adding those that the element lacks.
    pub fn set(&mut self, node: Node, attributes: &[(&str, String)]) {
        let name_end = node.range().start + 1 + node.tag_name().name().len();
        let end = node.attributes().next_back().map_or(name_end, |last| last.range().end);
        for attribute @ (name, value) in attributes {
            self.edits.push(match node.attribute_node(*name).map(|found| found.range_value()) {
                Some(range) => {
                    let merged = merged_numbers(&self.text[range.clone()], value);
                    (range, merged.unwrap_or_else(|| escape(value).into_owned()))
                }
                None => (end..end, listed(std::slice::from_ref(attribute))),
            });
        }
    }

    /// The same for a child of `parent`, which is added if there is none.
    pub fn set_in(&mut self, parent: Node<'a, 'a>, tag: &str, attributes: &[(&str, String)]) {
        match child(parent, tag) {
            _ if attributes.is_empty() => {}
            Some(node) => self.set(node, attributes),
            None => self.add(parent, element(tag, attributes)),
        }
    }

    /// Adds an element as the first child. Calls for one parent must follow each other.
    pub fn add(&mut self, parent: Node<'a, 'a>, element: String) {
        match self.children.last_mut() {
            Some((last, elements)) if *last == parent => elements.push(element),
            _ => self.children.push((parent, vec![element])),
        }
    }

    pub fn finish(mut self) -> String {
        for (parent, elements) in std::mem::take(&mut self.children) {
            let range = parent.range();
            let edit = match parent.children().find(Node::is_element) {
                Some(first) => {
                    let start = first.range().start;
                    let before = &self.text[..start];
                    let indent = &before[before.trim_end().len()..];
                    (start..start, elements.iter().flat_map(|element| [element, indent]).collect())
                }
                None if self.text[..range.end].ends_with("/>") => {
                    (range.end - 2..range.end, format!(">{}</{}>", elements.concat(), parent.tag_name().name()))
                }
                None => {
                    let closing = self.text[..range.end].rfind("</").unwrap_or(range.end);
                    (closing..closing, elements.concat())
                }
            };
            self.edits.push(edit);
        }
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, replacement) in &self.edits {
            text.extend([&self.text[done..range.start], replacement]);
            done = range.end;
        }
        text + &self.text[done..]
    }
}
