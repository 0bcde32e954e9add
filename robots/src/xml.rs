//! The gate that every XML file passes before a parser builds a tree from it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use quick_xml::events::Event;
use roxmltree::{Document, Node};

use crate::RobotError;

/// The largest robot file or profile that is read.
pub const MAX_BYTES: usize = 16 << 20;
pub(crate) const MAX_DEPTH: usize = 160;
pub(crate) const MAX_NODES: usize = 400_000;
const MAX_ATTRIBUTES: usize = 100;

/// Reads a file of at most [`MAX_BYTES`]. Bytes that are not UTF-8, as in old comments, become U+FFFD.
pub fn read_text(path: &Path) -> Result<String, RobotError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| RobotError::new(path.display(), format!("cannot be read: {error}"), "check the path"))?;
    check_size(&path.display().to_string(), bytes.len())?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn check_size(file: &str, bytes: usize) -> Result<(), RobotError> {
    if bytes > MAX_BYTES {
        let problem = format!("the file is over the limit of {} MiB", MAX_BYTES >> 20);
        return Err(RobotError::new(
            file,
            problem,
            "check that it is a robot file, and keep meshes in their own files",
        ));
    }
    Ok(())
}

/// The line on which a node starts. It scans the text, so it is for error messages only.
pub fn line(node: Node) -> u32 {
    node.document().text_pos_at(node.range().start).row
}

/// XML of safe size and depth, eased to what robot tools accept.
///
/// Comments, declarations and instructions are blanked, and the colon in a name becomes `_`, since makers' files use
/// prefixes that they never declare. No byte moves, so a node's range indexes the original text.
pub struct Xml {
    file: String,
    text: String,
}

impl Xml {
    /// Checks `text` in one streaming pass. `file` names it in errors.
    pub fn guard(file: &str, text: &str) -> Result<Self, RobotError> {
        check_size(file, text.len())?;
        let text = text.trim_end_matches(|end: char| end == '\0' || end.is_whitespace());
        if text.contains('\0') {
            return Err(RobotError::new(file, "the file is binary or UTF-16", "save the robot as UTF-8 text"));
        }
        let mut bytes = text.as_bytes().to_vec();
        let body = text.trim_start_matches('\u{feff}');
        let offset = text.len() - body.len();
        bytes[..offset].fill(b' ');
        let refuse = |position: usize, problem: String, remedy: &str| {
            let line = 1 + text.bytes().take(position).filter(|&byte| byte == b'\n').count();
            Err(RobotError::new(file, format!("line {line}: {problem}"), remedy))
        };
        let mut reader = quick_xml::Reader::from_str(body);
        let mut depth = 0;
        for _ in 0..MAX_NODES {
            let start = offset + reader.buffer_position() as usize;
            let event = reader.read_event();
            let span = start..offset + reader.buffer_position() as usize;
            match event {
                Err(error) => return refuse(start, format!("broken XML: {error}"), "correct the file there"),
                Ok(Event::Eof) => return Ok(Self { file: file.into(), text: String::from_utf8_lossy(&bytes).into() }),
                Ok(Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_)) => {
                    bytes[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
                }
                Ok(tag @ (Event::Start(_) | Event::Empty(_) | Event::End(_))) => {
                    depth += usize::from(matches!(tag, Event::Start(_)));
                    depth -= usize::from(matches!(tag, Event::End(_)));
                    if depth > MAX_DEPTH {
                        return refuse(start, format!("elements nest more than {MAX_DEPTH} deep"), "flatten the file");
                    }
                    if drop_prefixes(&mut bytes[span]) > MAX_ATTRIBUTES {
                        let problem = format!("an element has more than {MAX_ATTRIBUTES} attributes");
                        return refuse(start, problem, "remove those that are not needed");
                    }
                }
                Ok(_) => {}
            }
        }
        Err(RobotError::new(
            file,
            format!("the file has more than {MAX_NODES} XML nodes"),
            "remove what is not the robot",
        ))
    }

    /// Builds the tree.
    pub fn parse(&self) -> Result<Document<'_>, RobotError> {
        Document::parse(&self.text).map_err(|error| {
            RobotError::new(&self.file, format!("broken XML: {error}"), "check that it is a complete URDF or MJCF file")
        })
    }
}

/// Turns the colons in a tag's names into underscores, and counts its attributes.
fn drop_prefixes(tag: &mut [u8]) -> usize {
    let (mut quote, mut attributes) = (None, 0);
    for byte in tag {
        match (quote, *byte) {
            (Some(open), close) if open == close => quote = None,
            (None, open @ (b'"' | b'\'')) => quote = Some(open),
            (None, b':') => *byte = b'_',
            (None, b'=') => attributes += 1,
            _ => {}
        }
    }
    attributes
}
