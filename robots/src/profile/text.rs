//! A profile as TOML text.

use std::path::Path;

use serde::Deserialize;
use toml::de::{DeTable, Deserializer, ValueDeserializer};

use super::{Authorship, Checksums, Profile};
use crate::{RobotError, nearest, xml};

const VERSION: &str = "2";
const MAX_BYTES: usize = 2 << 20;

impl Profile {
    /// Reads a profile file.
    pub fn read(path: &Path) -> Result<Self, RobotError> {
        Self::parse(&path.display().to_string(), &xml::read_text(path)?)
    }

    /// Reads a profile's text. `file` names it in errors.
    pub fn parse(file: &str, text: &str) -> Result<Self, RobotError> {
        if text.len() > MAX_BYTES || text.contains('\0') {
            let problem = format!("the profile is over {} MiB, or is not UTF-8", MAX_BYTES >> 20);
            return Err(RobotError::new(file, problem, "save it as UTF-8 text, with only what you override"));
        }
        let explain = |error| explain(file, text, &error);
        let mut table = DeTable::parse(text).map_err(explain)?;
        let version = table.get_mut().remove("version").map_or(VERSION, |it| text[it.span()].trim_matches('"'));
        let written = match (version, table.get_mut().remove("checksums")) {
            ("1", _) => Authorship::Version1,
            (VERSION, None) => Authorship::Typed,
            (VERSION, Some(sums)) => {
                Authorship::Written(Checksums::deserialize(ValueDeserializer::from(sums)).map_err(explain)?)
            }
            _ => {
                let problem = format!("the profile has version {version:.20}, but this program reads up to {VERSION}");
                return Err(RobotError::new(
                    file,
                    problem,
                    "update bodyshop, or write the profile anew with `inspect`",
                ));
            }
        };
        let profile = Self::deserialize(Deserializer::from(table)).map_err(explain)?;
        Ok(Self { file: Some(file.into()), written, ..profile })
    }

    /// The text of the profile's file.
    pub fn to_toml(&self) -> String {
        let head = match &self.written {
            Authorship::Typed => format!("version = {VERSION}\n"),
            Authorship::Version1 => "version = 1\n".into(),
            Authorship::Written(checksums) => format!(
                "version = {VERSION}\n\
                 # These show which entries you changed, and which an edit of the robot file has outdated.\n\
                 checksums = '''{}'''\n\n",
                checksums.lines()
            ),
        };
        let body = toml::to_string(self).expect("a profile holds only what TOML can");
        format!(
            "# A bodyshop robot profile, read from beside the robot file. Change any entry, or delete it to have it\n\
             # read from the robot file or guessed. Units are SI, and end each key's name.\n{head}{body}"
        )
    }
}

fn explain(file: &str, text: &str, error: &toml::de::Error) -> RobotError {
    let line = 1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
    let message = error.message();
    // serde writes "unknown field `x`, expected one of `a`, `b`".
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown ")
        && let Some(word) = quoted.next()
        && let Some(hint) = nearest(word, quoted.chain(["version"]))
    {
        let kind = if message.starts_with("unknown field") { "key" } else { "value" };
        return RobotError::new(
            file,
            format!("line {line}: unknown {kind} `{word}`"),
            format!("did you mean `{hint}`?"),
        );
    }
    RobotError::new(file, format!("line {line}: {message}"), "correct the entry, or delete it to have it guessed")
}
