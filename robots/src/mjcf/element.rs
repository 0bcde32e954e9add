//! The XML of a model with its includes spliced in, and typed access to its attributes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{RobotError, xml};

const MAX_INCLUDES: usize = 128;

struct File {
    name: String,
    text: String,
}

/// An element that remembers where it was written.
pub struct Element {
    pub tag: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
    file: Rc<File>,
    offset: usize,
}

impl Element {
    /// The root of the model whose main file is at `path`, and the real paths of the files that it includes.
    pub fn parse(path: &Path, text: &str) -> Result<(Self, HashSet<PathBuf>), RobotError> {
        let folder = path.parent().unwrap_or(path);
        let mut splicer = Splicer { folder, seen: HashSet::new(), bytes: text.len(), elements: 0 };
        let root = splicer.file(File { name: path.display().to_string(), text: text.to_owned() }, folder, 0)?;
        if root.tag != "mujoco" {
            return Err(root.error("is not a model's root", "give the file whose root is <mujoco>"));
        }
        Ok((root, splicer.seen))
    }

    pub fn text(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.as_str())
    }

    pub fn name(&self) -> Option<&str> {
        self.text("name").filter(|name| !name.is_empty())
    }

    pub fn required(&self, attribute: &str) -> Result<&str, RobotError> {
        self.text(attribute).ok_or_else(|| self.error(format!("has no `{attribute}`"), "add that attribute"))
    }

    /// Between `least` and `most` finite numbers, unless the attribute is absent or blank.
    pub fn numbers(&self, attribute: &str, least: usize, most: usize) -> Result<Option<Vec<f64>>, RobotError> {
        let Some(text) = self.text(attribute).filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        let parse = |word: &str| word.parse::<f64>().ok().filter(|number| number.is_finite());
        match text.split_whitespace().map(parse).collect::<Option<Vec<f64>>>() {
            Some(numbers) if (least..=most).contains(&numbers.len()) => Ok(Some(numbers)),
            Some(_) => {
                let problem = format!("has {attribute}=\"{text:.80}\", which {}", xml::miscount(text, least, most));
                Err(self.error(problem, "correct it"))
            }
            None => {
                let count = if least == most { most.to_string() } else { format!("{least} to {most}") };
                Err(self.error(
                    format!("has {attribute}=\"{text:.80}\""),
                    format!("give {count} finite number(s), with decimal points and spaces between them"),
                ))
            }
        }
    }

    pub fn array<const N: usize>(&self, attribute: &str) -> Result<Option<[f64; N]>, RobotError> {
        Ok(self.numbers(attribute, N, N)?.and_then(|numbers| numbers.try_into().ok()))
    }

    /// The attribute's value, which must be one of `choices`.
    pub fn keyword(&self, attribute: &str, choices: &[&'static str]) -> Result<Option<&'static str>, RobotError> {
        let Some(text) = self.text(attribute) else { return Ok(None) };
        let choice = choices.iter().find(|&&choice| choice == text.trim()).ok_or_else(|| {
            self.error(format!("has {attribute}=\"{text:.80}\""), format!("use one of {}", choices.join(", ")))
        })?;
        Ok(Some(choice))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    /// The contents of every section with this tag: MJCF lets a section repeat.
    pub fn items<'a>(&'a self, section: &'a str) -> impl Iterator<Item = &'a Element> {
        self.all(section).flat_map(|section| &section.children)
    }

    /// An error that names the file, the line and this element; `problem` continues the sentence.
    pub fn error(&self, problem: impl AsRef<str>, remedy: impl ToString) -> RobotError {
        let line = self.file.text[..self.offset].matches('\n').count() + 1;
        let name = self.name().map(|name| format!(" `{name}`")).unwrap_or_default();
        RobotError::new(&self.file.name, format!("<{}>{name} on line {line} {}", self.tag, problem.as_ref()), remedy)
    }
}

/// Follows includes. As in MuJoCo a file may be included once, which rules out cycles and exponential growth.
struct Splicer<'a> {
    folder: &'a Path,
    seen: HashSet<PathBuf>,
    bytes: usize,
    elements: usize,
}

impl Splicer<'_> {
    fn file(&mut self, file: File, folder: &Path, depth: usize) -> Result<Element, RobotError> {
        let file = Rc::new(file);
        let xml = xml::Xml::guard(&file.name, &file.text)?;
        let document = xml.parse()?;
        self.element(document.root_element(), &file, folder, depth)
    }

    fn element(
        &mut self,
        node: roxmltree::Node,
        file: &Rc<File>,
        folder: &Path,
        depth: usize,
    ) -> Result<Element, RobotError> {
        let mut element = Element {
            tag: node.tag_name().name().to_owned(),
            children: Vec::new(),
            attributes: node.attributes().map(|item| (item.name().to_owned(), item.value().to_owned())).collect(),
            file: file.clone(),
            offset: node.range().start,
        };
        self.elements += 1;
        if depth > xml::MAX_DEPTH || self.elements > xml::MAX_NODES {
            let problem =
                format!("lies past {} levels or {} elements, counting includes", xml::MAX_DEPTH, xml::MAX_NODES);
            return Err(element.error(problem, "flatten the model"));
        }
        for node in node.children().filter(roxmltree::Node::is_element) {
            let child = self.element(node, file, folder, depth + 1)?;
            if child.tag == "include" {
                element.children.extend(self.include(&child, folder, depth)?.children);
            } else {
                element.children.push(child);
            }
        }
        Ok(element)
    }

    fn include(&mut self, include: &Element, folder: &Path, depth: usize) -> Result<Element, RobotError> {
        let name = include.required("file")?;
        // MuJoCo looks beside the main file, then beside the including one.
        let path = [self.folder, folder].map(|folder| folder.join(name)).into_iter().find(|path| path.is_file());
        let path = path.ok_or_else(|| {
            include.error(format!("names `{name}`, which is not a file"), "put it beside the model or correct the path")
        })?;
        if !self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            return Err(include.error(format!("includes `{name}` a second time"), "include each file once"));
        }
        let text = xml::read_text(&path)?;
        self.bytes += text.len();
        if self.seen.len() > MAX_INCLUDES || self.bytes > xml::MAX_BYTES {
            let problem = format!("takes the model past {MAX_INCLUDES} files or {} MiB", xml::MAX_BYTES >> 20);
            return Err(include.error(problem, "keep only the robot in the model"));
        }
        self.file(File { name: path.display().to_string(), text }, path.parent().unwrap_or(folder), depth + 1)
    }
}
