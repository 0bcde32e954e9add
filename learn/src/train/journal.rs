//! The record of a run's iterations: `metrics.jsonl`, and the same rows for TensorBoard.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::tensorboard::EventWriter;
use super::{Metrics, Progress};
use crate::LearnError;

/// The name of the metrics in a run's folder.
pub const METRICS_FILE: &str = "metrics.jsonl";

pub struct Journal {
    folder: PathBuf,
    rows: File,
    events: EventWriter,
}

impl Journal {
    /// Opens both for appending, without the rows that came after the checkpoint.
    pub fn resume(folder: &Path, progress: &Progress) -> Result<Self, LearnError> {
        let path = folder.join(METRICS_FILE);
        let rows = metrics_through(&path, progress.iteration).map_err(LearnError::file(&path))?;
        let events = EventWriter::create(folder, progress.steps).map_err(LearnError::file(folder))?;
        Ok(Self { folder: folder.to_owned(), rows, events })
    }

    pub fn append(&mut self, metrics: &Metrics) -> Result<(), LearnError> {
        let line = serde_json::to_string(metrics).expect("metrics are plain data") + "\n";
        self.rows.write_all(line.as_bytes()).map_err(LearnError::file(&self.folder.join(METRICS_FILE)))?;
        let row = serde_json::to_value(metrics).expect("metrics are plain data");
        self.events.write(metrics.steps, &row).map_err(LearnError::file(&self.folder))
    }

    /// Puts the rows on disk, so that no checkpoint is ever ahead of them.
    pub fn sync(&self) -> Result<(), LearnError> {
        self.rows.sync_all().map_err(LearnError::file(&self.folder.join(METRICS_FILE)))
    }
}

fn metrics_through(path: &Path, iteration: u64) -> std::io::Result<File> {
    #[derive(Deserialize)]
    struct JournalRow {
        iteration: u64,
    }
    // Windows cannot shorten a file that is open for appending.
    let mut file = OpenOptions::new().create(true).read(true).write(true).truncate(false).open(path)?;
    let (mut reader, mut line, mut kept) = (BufReader::new(&file), Vec::new(), 0);
    while reader.read_until(b'\n', &mut line)? > 0
        && line.ends_with(b"\n")
        && serde_json::from_slice::<JournalRow>(&line).is_ok_and(|row| row.iteration <= iteration)
    {
        kept += line.len() as u64;
        line.clear();
    }
    file.set_len(kept)?;
    file.seek(SeekFrom::End(0))?;
    Ok(file)
}
