//! Rewrites one xacro file as strict XML in which all that can grow or read a file goes through the host.
//!
//! The host is called as `$(host REQUEST)`. Where no value is wanted, that is the condition of an empty `<xacro:if>`.

use std::collections::BTreeSet;
use std::fmt::Write;

use quick_xml::escape::escape;
use roxmltree::Node;

use super::signs;
use crate::RobotError;
use crate::xml::{self, Xml};

pub(super) const USE_XACRO: &str = "expand the file with `xacro robot.urdf.xacro -o robot.urdf` and give that";
const MAX_EXPRESSION_BYTES: usize = 2000;
/// Python that can run on, or make a text of any size.
const UNBOUNDED: [&str; 6] = ["lambda", "center", "ljust", "rjust", "zfill", "expandtabs"];
/// Stands for the colon of a prefix other than xacro's, since makers do not declare them.
const COLON: &str = "__colon__";

/// Undoes staging in the expander's output.
pub(super) fn restore(text: &str) -> String {
    text.replace(COLON, ":").replace("file://package://", "package://").replace("$(host value ", "(")
}

/// `number` names the file to the host. Calls of the macros in `left_out` are dropped.
pub(super) fn stage(file: &str, text: &str, number: usize, left_out: &BTreeSet<String>) -> Result<String, RobotError> {
    let xml = Xml::guard(file, text)?;
    let document = xml.parse()?;
    let mut stager = Stager { text, number, left_out, out: String::new(), tables: Vec::new(), table_count: 0 };
    stager.element(document.root_element()).map_err(|(node, problem)| {
        RobotError::new(file, format!("line {}: {problem}", xml::line(node)), format!("correct it, or {USE_XACRO}"))
    })?;
    Ok(stager.out)
}

struct Stager<'a> {
    text: &'a str,
    number: usize,
    left_out: &'a BTreeSet<String>,
    out: String,
    /// The properties that hold the paths of the YAML files which the present element loads.
    tables: Vec<String>,
    table_count: usize,
}

impl Stager<'_> {
    fn element<'a, 'b>(&mut self, node: Node<'a, 'b>) -> Result<(), (Node<'a, 'b>, String)> {
        let directive = node.tag_name().name().strip_prefix("xacro_");
        if directive.is_some_and(|name| self.left_out.contains(name)) {
            return Ok(());
        }
        let tag = match directive {
            Some(name) => format!("xacro:{name}"),
            None => self.name(node.range().start + 1, node.tag_name().name()),
        };
        let mut opening = format!("<{tag}");
        if node.parent_element().is_none() {
            opening.push_str(r#" xmlns:xacro="http://www.ros.org/wiki/xacro""#);
        }
        for attribute in node.attributes().filter(|it| it.name() != "xmlns_xacro") {
            let measured = !matches!((directive, attribute.name()), (Some("if" | "unless"), _) | (Some("macro"), _));
            let mut value = self.substitutions(attribute.value(), measured).map_err(|problem| (node, problem))?;
            if (directive, attribute.name()) == (Some("include"), "filename") {
                value = format!("$(host include {} {value})", self.number);
            } else if (directive, attribute.name()) == (Some("macro"), "name") {
                value = value.trim_start_matches("xacro:").into();
            }
            let _ = write!(opening, " {}=\"{}\"", self.name(attribute.range().start, attribute.name()), escape(value));
        }
        self.out.extend(self.tables.drain(..));
        if directive == Some("insert_block") {
            self.ask("insert");
        }
        let _ = write!(self.out, "{opening}>");

        let (bytes, holds_elements) = (node.range().len(), node.first_element_child().is_some());
        let [before, after] = match directive {
            Some("macro") => [Some(format!("enter {bytes}")), Some("leave".into())],
            Some("property") if holds_elements => [Some(format!("enter {bytes}")), Some("leave".into())],
            None | Some("if" | "unless" | "property" | "arg" | "include" | "insert_block") => [None, None],
            Some(_) => ["open".into(), format!("close {bytes}")].map(|request| holds_elements.then_some(request)),
        };
        before.inspect(|request| self.ask(request));
        for child in node.children() {
            if child.is_element() {
                self.element(child)?;
            } else if let Some(text) = child.text().map(str::trim) {
                let text = self.substitutions(text, true).map_err(|problem| (child, problem))?;
                self.out.extend(self.tables.drain(..));
                self.out.push_str(&escape(text));
            }
        }
        after.inspect(|request| self.ask(request));
        let _ = write!(self.out, "</{tag}>");
        Ok(())
    }

    fn ask(&mut self, request: &str) {
        let _ = write!(self.out, r#"<xacro:if value="$(host {request})"/>"#);
    }

    /// A name as it is written at `start`, where the parser saw `eased`.
    fn name(&self, start: usize, eased: &str) -> String {
        self.text[start..start + eased.len()].replace(':', COLON)
    }

    /// A text with its `${…}` and `$(…)` checked and, if `measured`, handed through the host.
    fn substitutions(&mut self, mut text: &str, measured: bool) -> Result<String, String> {
        let mut out = String::new();
        while let Some(start) = text.find('$') {
            let (plain, rest) = text.split_at(start);
            out.push_str(plain);
            let length = match rest.as_bytes().get(1) {
                Some(b'{') => rest.find('}').map(|end| end + 1),
                Some(b'(') => closing(&rest[1..]).map(|end| end + 2),
                Some(b'$') => Some(2),
                _ => Some(1),
            };
            let (token, after) = rest.split_at(length.ok_or_else(|| format!("`{rest:.80}` is not closed"))?);
            text = after;
            let python = token.strip_prefix("${").or(token.strip_prefix("$(eval ")).map(|it| &it[..it.len() - 1]);
            let token = match python {
                Some(python) => {
                    let parts =
                        joined_texts(python).into_iter().map(|part| Ok(format!("${{{}}}", self.expression(part)?)));
                    parts.collect::<Result<_, String>>()?
                }
                None => token.to_owned(),
            };
            out.push_str(&if measured && token.len() > 2 { format!("$(host value {token})") } else { token });
        }
        Ok(out + text)
    }

    fn expression(&mut self, python: &str) -> Result<String, String> {
        let words = python.split(['\'', '"']).step_by(2).flat_map(|code| code.split(|it| !is_word(it)));
        let called = |word: &&str| *word == "lambda" || python.contains(&format!(".{word}("));
        if let Some(word) = words.filter(|word| UNBOUNDED.contains(word)).find(called) {
            return Err(format!("`{word}` in `${{{python:.80}}}` is code, which is not run"));
        }
        if python.len() > MAX_EXPRESSION_BYTES {
            return Err(format!("an expression is longer than {MAX_EXPRESSION_BYTES} bytes"));
        }
        let mut pieces = python.split("load_yaml(");
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = closing(&format!("({piece}")).ok_or_else(|| format!("`{python:.80}` is not closed"))? - 1;
            self.table_count += 1;
            let name = format!("yaml_{}_{}", self.number, self.table_count);
            let path = escape(format!("$(host yaml {} ${{{}}})", self.number, &piece[..end])).into_owned();
            self.tables.push(format!(r#"<xacro:property name="{name}" value="{path}"/>"#));
            let _ = write!(out, "load_yaml({name}{}", &piece[end..]);
        }
        signs::as_in_python(&out)
            .ok_or_else(|| format!("the sign of `${{{python:.80}}}` might not come out as in Python"))
    }
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Where the parenthesis that opens `text` is closed.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })
}

/// The terms of a sum of texts, which the expander can only write side by side; of any other expression, itself.
fn joined_texts(python: &str) -> Vec<&str> {
    let is_quoted = |term: &&str| {
        term.starts_with(['\'', '"']) && term.matches(&term[..1]).count() == 2 && term.ends_with(&term[..1])
    };
    let is_plain = |term: &&str| {
        term.strip_prefix("str(").and_then(|it| it.strip_suffix(')')).unwrap_or(term).chars().all(is_word)
    };
    let terms: Vec<_> = python.split('+').map(str::trim).collect();
    if terms.iter().any(is_quoted) && terms.iter().all(|term| is_quoted(term) || is_plain(term)) {
        terms
    } else {
        vec![python]
    }
}
