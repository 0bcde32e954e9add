//! The gate that every XML file passes before a parser builds a tree from it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;
use roxmltree::{Document, Node};

use crate::{RobotError, Source};

/// The largest robot file or profile that is read.
pub const MAX_BYTES: usize = 16 << 20;
pub(crate) const MAX_DEPTH: usize = 160;
pub(crate) const MAX_NODES: usize = 400_000;
const MAX_ATTRIBUTES: usize = 100;

/// Reads a text file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Result<String, RobotError> {
    Ok(read_encoded(path)?.0)
}

/// As [`read_text`], with the encoding: that of the byte order mark, which stays in the text, else that of the XML
/// declaration, else UTF-8. Bytes that do not fit it, as in old comments, become U+FFFD.
pub(crate) fn read_encoded(path: &Path) -> Result<(String, &'static Encoding), RobotError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| RobotError::new(path.display(), format!("cannot be read: {error}"), "check the path"))?;
    check_size(&path.display().to_string(), bytes.len())?;
    let encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(declared(&bytes)).unwrap_or(UTF_8);
    Ok((encoding.decode_without_bom_handling(&bytes).0.into_owned(), encoding))
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes.trim_ascii_start()).read_event() else {
        return None;
    };
    // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}

impl Source {
    /// The bytes of a text in this file's encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            it if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            it if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            it => it.encode(text).0.into_owned(),
        }
    }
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

/// Says how many numbers a text has, and how many it should have.
pub(crate) fn miscount(text: &str, least: usize, most: usize) -> String {
    const WORDS: [&str; 8] = ["no", "one", "two", "three", "four", "five", "six", "seven"];
    let word = |count: usize| WORDS.get(count).map_or(count.to_string(), |word| (*word).to_owned());
    let count = text.split_whitespace().count();
    let wanted = if least == most { word(most) } else { format!("{} to {}", word(least), word(most)) };
    format!("has {} number{} and must have {wanted}", word(count), if count == 1 { "" } else { "s" })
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
            return Err(RobotError::new(
                file,
                "the file is binary, or UTF-16 without its mark",
                "save the robot as UTF-8 text",
            ));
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
