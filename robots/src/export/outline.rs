//! Writes new, indented XML.

use super::splice::{element, listed};

/// A document that grows from the top down.
#[derive(Default)]
pub struct Outline {
    text: String,
    open: Vec<&'static str>,
}

impl Outline {
    /// Starts an element that will hold others.
    pub fn open(&mut self, tag: &'static str, attributes: &[(&str, String)]) {
        self.line(&format!("<{tag}{}>", listed(attributes)));
        self.open.push(tag);
    }

    /// Ends the innermost open element.
    pub fn close(&mut self) {
        if let Some(tag) = self.open.pop() {
            self.line(&format!("</{tag}>"));
        }
    }

    pub fn leaf(&mut self, tag: &str, attributes: &[(&str, String)]) {
        self.line(&element(tag, attributes));
    }

    /// Adds markup that holds none of the user's text.
    pub fn line(&mut self, markup: &str) {
        self.text.extend([&"  ".repeat(self.open.len()), markup, "\n"]);
    }

    pub fn finish(mut self) -> String {
        while !self.open.is_empty() {
            self.close();
        }
        self.text
    }
}
