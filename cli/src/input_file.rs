//! A text file that the user named.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::exit::BadInput;

/// Reads UTF-8 text of at most `most_mib` and parses it. Any error names the file.
pub fn parse<T>(path: &Path, most_mib: u64, parse: impl FnOnce(&str) -> anyhow::Result<T>) -> Result<T, BadInput> {
    let read = || {
        let mut text = String::new();
        let bytes = File::open(path)?.take((most_mib << 20) + 1).read_to_string(&mut text)?;
        anyhow::ensure!(bytes as u64 <= most_mib << 20, "the file is over the limit of {most_mib} MiB");
        parse(text.trim_start_matches('\u{feff}'))
    };
    read().map_err(|error| BadInput(format!("{}: {error:#}", path.display()).trim_end().to_owned()))
}
