//! Writes the metrics as TensorBoard events.
//!
//! A file is a sequence of TFRecords, each holding one `tensorflow.Event`. Only the fields written are declared here.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use prost::Message;
use serde_json::Value;

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(uint64, tag = "2")]
    step: u64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<EventSummary>,
    #[prost(message, optional, tag = "7")]
    session_log: Option<SessionLog>,
}

#[derive(Message)]
struct EventSummary {
    #[prost(message, repeated, tag = "1")]
    scalars: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}

#[derive(Message)]
struct SessionLog {
    #[prost(int32, tag = "1")]
    status: i32,
}

/// Makes TensorBoard forget what it has read from the event's step on.
const SESSION_START: SessionLog = SessionLog { status: 1 };

/// The event file of one start of a run.
pub struct EventWriter(File);

impl EventWriter {
    /// Begins a file in `folder`. What earlier files hold beyond `resumed_step` was lost with their job, and is voided.
    pub fn create(folder: &Path, resumed_step: u64) -> io::Result<Self> {
        // TensorBoard reads the files in the order of their names.
        let started = now();
        let name = format!("events.out.tfevents.{}.{:09}.bodyshop", started.as_secs(), started.subsec_nanos());
        let mut writer = Self(File::create_new(folder.join(name))?);
        writer.append(Event { file_version: Some("brain.Event:2".into()), ..Event::default() })?;
        writer.append(Event { step: resumed_step + 1, session_log: Some(SESSION_START), ..Event::default() })?;
        Ok(writer)
    }

    /// Writes every number of a row, tagged by its path: `robots/go2/return`, or `run/return` at the top level.
    pub fn write(&mut self, step: u64, row: &Value) -> io::Result<()> {
        let mut scalars = Vec::new();
        for (key, value) in row.as_object().into_iter().flatten() {
            collect(if value.is_object() { key.clone() } else { format!("run/{key}") }, value, &mut scalars);
        }
        self.append(Event { step, summary: Some(EventSummary { scalars }), ..Event::default() })
    }

    fn append(&mut self, event: Event) -> io::Result<()> {
        let data = Event { wall_time: now().as_secs_f64(), ..event }.encode_to_vec();
        let length = (data.len() as u64).to_le_bytes();
        self.0.write_all(&[&length[..], &masked_checksum(&length), &data, &masked_checksum(&data)].concat())
    }
}

fn collect(tag: String, value: &Value, scalars: &mut Vec<Scalar>) {
    if let Some(table) = value.as_object() {
        table.iter().for_each(|(key, value)| collect(format!("{tag}/{key}"), value, scalars));
    } else if let Some(number) = value.as_f64() {
        scalars.push(Scalar { tag, value: Some(number as f32) });
    }
}

fn masked_checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
