//! Tables of motors: the built-in one, and a user's CSV file as a spreadsheet saves it.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use super::cells::Notation;
use super::headings::{Column, Heading, factor, plain};
use super::{Datasheet, Figure, Motor, MotorKind, Provenance};
use crate::RobotError;

/// The largest table that is read.
pub const MAX_TABLE_BYTES: usize = 4 << 20;
/// The most motors in it.
pub const MAX_TABLE_ROWS: usize = 10_000;
/// The headings must be among this many first rows.
const MAX_TITLE_ROWS: usize = 50;
const MAX_NAME_LETTERS: usize = 100;
/// What starts a row that sums up the others.
const SUMS: [&str; 6] = ["total", "totals", "subtotal", "sum", "average", "mean"];

/// Forty actuators that builders buy.
pub fn builtin() -> &'static [Motor] {
    static TABLE: LazyLock<Vec<Motor>> = LazyLock::new(|| {
        parse_table("the built-in table", include_bytes!("../../motors.csv")).expect("the built-in table is valid")
    });
    &TABLE
}

/// Reads a CSV file with a motor in each row. The laws fill in the figures that it lacks.
pub fn read_table(path: &Path) -> Result<Vec<Motor>, RobotError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TABLE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| RobotError::new(path.display(), format!("cannot be read: {error}"), "check the path"))?;
    parse_table(&path.display().to_string(), &bytes)
}

/// As [`read_table`], for the file's bytes. `file` names it in errors.
pub fn parse_table(file: &str, bytes: &[u8]) -> Result<Vec<Motor>, RobotError> {
    if bytes.len() > MAX_TABLE_BYTES {
        let problem = format!("the table is over the limit of {} MiB", MAX_TABLE_BYTES >> 20);
        return Err(RobotError::new(file, problem, "keep only the motors to choose from"));
    }
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let text = encoding.decode(bytes).0;
    let Some(header) = Header::find(&text) else {
        let remedy = "save it as CSV with headings such as `model,peak_torque_nm,mass_kg,no_load_speed_radps`";
        return Err(RobotError::new(file, "no row has a heading for the peak torque", remedy));
    };
    header.motors(&text).map_err(|(problem, remedy)| RobotError::new(file, problem, remedy))
}

type Fault = (String, &'static str);

/// The rows of `text` that are not blank, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, csv::StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    let filled = records.filter(|row| row.iter().any(|cell| !cell.is_empty()));
    filled.map(|row| (row.position().map_or(0, csv::Position::line), row))
}

struct Header {
    delimiter: u8,
    /// How many rows come before it.
    titles: usize,
    cells: csv::StringRecord,
    /// The known columns by their place, the best spelt first.
    columns: Vec<(usize, Heading)>,
}

impl Header {
    /// The early row that, under some delimiter, has the peak torque and the most other known headings.
    fn find(text: &str) -> Option<Self> {
        let under = |delimiter: u8| {
            rows(text, delimiter).take(MAX_TITLE_ROWS).enumerate().map(move |(titles, (_, cells))| {
                let known = cells.iter().enumerate().filter_map(|(place, cell)| Some((place, Heading::read(cell)?)));
                let mut columns: Vec<_> = known.collect();
                columns.sort_by_key(|(_, heading)| heading.rank);
                Self { delimiter, titles, cells, columns }
            })
        };
        let headers = b",;\t|".iter().copied().flat_map(under);
        let with_torque = headers.filter(|header| header.place(Column::Figure(Figure::PeakTorque)).is_some());
        with_torque.min_by_key(|header| std::cmp::Reverse(header.columns.len()))
    }

    fn place(&self, column: Column) -> Option<&(usize, Heading)> {
        self.columns.iter().find(|(_, heading)| heading.column == column)
    }

    /// A row's cell in a column; empty if there is none.
    fn cell<'a>(&self, row: &'a csv::StringRecord, column: Column) -> &'a str {
        self.place(column).and_then(|(place, _)| row.get(*place)).unwrap_or_default()
    }

    fn figures(&self) -> Vec<(Figure, usize)> {
        let placed = |(figure, _)| Some((figure, self.place(Column::Figure(figure))?.0));
        Datasheet::default().figures().into_iter().filter_map(placed).collect()
    }

    fn motors(mut self, text: &str) -> Result<Vec<Motor>, Fault> {
        let mut body: Vec<_> = rows(text, self.delimiter).skip(self.titles + 1).take(MAX_TABLE_ROWS + 1).collect();
        if body.len() > MAX_TABLE_ROWS {
            return Err((format!("the table has more than {MAX_TABLE_ROWS} rows"), "keep the motors to choose from"));
        }
        self.refuse_twins()?;
        if body.first().is_some_and(|(_, row)| self.take_units(row)) {
            body.remove(0);
        }
        let figures = self.figures();
        // What has no figure at all is a caption or a footnote.
        let has_figures = |row: &csv::StringRecord| {
            figures.iter().any(|(_, place)| row.get(*place).is_some_and(|cell| !cell.is_empty()))
        };
        let is_total = |row: &csv::StringRecord| {
            row.iter().find(|cell| !cell.is_empty()).is_some_and(|first| SUMS.contains(&plain(first).as_str()))
        };
        body.retain(|(_, row)| *row != self.cells && has_figures(row) && !is_total(row));
        let numbers = body.iter().flat_map(|(_, row)| figures.iter().filter_map(|(_, place)| row.get(*place)));
        let notation = Notation::of(numbers, self.delimiter);

        let (mut motors, mut seen) = (Vec::new(), HashMap::new());
        for (line, row) in &body {
            let at_line = |(problem, remedy): Fault| (format!("line {line}: {problem}"), remedy);
            let motor = self.motor(row, notation).map_err(at_line)?;
            let name = motor.name().unwrap_or_default();
            match *seen.entry(name.clone()).or_insert((motors.len(), line)) {
                (index, _) if index == motors.len() => motors.push(motor),
                (index, _) if motors[index] == motor => {}
                (_, first) => {
                    let problem = format!("`{name}` is also on line {first}, with other figures");
                    return Err(at_line((problem, "give each motor its own name")));
                }
            }
        }
        if motors.is_empty() {
            return Err(("the table has no motor".into(), "give each a row under the headings"));
        }
        Ok(motors)
    }

    /// Two columns under one heading and unit leave it open which is meant.
    fn refuse_twins(&self) -> Result<(), Fault> {
        let twin = |(place, heading): &&(usize, Heading)| {
            self.place(heading.column).is_some_and(|(first, chosen)| {
                first != place && chosen.rank == heading.rank && plain(&chosen.unit) == plain(&heading.unit)
            })
        };
        match self.columns.iter().find(twin) {
            Some((place, _)) => Err((format!("two columns are headed `{}`", &self.cells[*place]), "rename one")),
            None => Ok(()),
        }
    }

    /// Takes the units from a row under the headings, if that is what it holds.
    fn take_units(&mut self, row: &csv::StringRecord) -> bool {
        let is_unit = |(figure, _)| factor(figure, self.cell(row, Column::Figure(figure))).is_some();
        let holds_units = self.figures().into_iter().filter(|(figure, _)| *figure != Figure::GearRatio).any(is_unit);
        for (place, heading) in self.columns.iter_mut().filter(|(_, heading)| holds_units && heading.unit.is_empty()) {
            row.get(*place).unwrap_or_default().clone_into(&mut heading.unit);
        }
        holds_units
    }

    fn motor(&self, row: &csv::StringRecord, notation: Notation) -> Result<Motor, Fault> {
        if row.iter().skip(self.cells.len()).any(|cell| !cell.is_empty()) {
            let problem = format!("there are {} cells under {} headings", row.len(), self.cells.len());
            return Err((problem, "put quotes around cells with commas, or separate the cells with semicolons"));
        }
        let words = |column| {
            let cell = self.cell(row, column).split(|letter: char| letter.is_whitespace() || letter.is_control());
            let spaced = cell.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            (!spaced.is_empty()).then(|| spaced.chars().take(MAX_NAME_LETTERS).collect::<String>())
        };
        let kind = plain(self.cell(row, Column::Kind));
        let kinds = [("brushless", MotorKind::Brushless), ("bldc", MotorKind::Brushless), ("servo", MotorKind::Servo)];
        let mut sheet = Datasheet {
            maker: words(Column::Maker),
            model: Some(words(Column::Model).ok_or(("the motor has no name".to_owned(), "give it one under `model`"))?),
            kind: kinds.into_iter().find(|(word, _)| kind.contains(word)).map(|(_, kind)| kind),
            provenance: match plain(self.cell(row, Column::FirstHand)).as_str() {
                "" => None,
                "yes" | "y" | "true" | "1" | "x" => Some(Provenance::FirstHand),
                _ => Some(Provenance::SecondHand),
            },
            ..Datasheet::default()
        };
        for (figure, value) in sheet.figures() {
            let Some((place, heading)) = self.place(Column::Figure(figure)) else { continue };
            let cell = row.get(*place).unwrap_or_default();
            *value = notation.figure(figure, cell, &heading.unit).map_err(|(problem, remedy)| {
                (format!("`{cell:.40}` under `{:.60}` {problem}", &self.cells[*place]), remedy)
            })?;
        }
        let model = sheet.model.clone().unwrap_or_default();
        sheet.complete().map_err(|(problem, remedy)| (format!("`{model}`: {problem}"), remedy))
    }
}
