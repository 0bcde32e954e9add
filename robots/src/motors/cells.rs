//! The numbers in a spreadsheet's cells, with either decimal mark, with thousands grouped, and with units.

use super::Figure;
use super::headings::{factor, plain};

/// The marks that a table's own numbers show to be decimal ones.
#[derive(Debug, Clone, Copy)]
pub(super) struct Notation {
    point: bool,
    comma: bool,
}

/// A cell's number and what follows it.
fn split(cell: &str) -> (String, &str) {
    let cell = cell.trim_start_matches(['\'', '~', '≈', ' ']);
    let in_number = |&(at, letter): &(usize, char)| {
        let exponent = || cell[at + 1..].trim_start_matches(['+', '-']).starts_with(|next: char| next.is_ascii_digit());
        letter.is_ascii_digit()
            || letter.is_whitespace()
            || ".,+-−'’".contains(letter)
            || ("eE".contains(letter) && exponent())
    };
    let end = cell.char_indices().find(|it| !in_number(it)).map_or(cell.len(), |(at, _)| at);
    let grouping = |letter: char| letter.is_whitespace() || "'’".contains(letter);
    let number = cell[..end].trim_end();
    // Only whole thousands are set apart, so `4 6` stays two numbers.
    let grouped = number.split(grouping).skip(1).all(|part| part.bytes().take_while(u8::is_ascii_digit).count() == 3);
    (if grouped { number.replace(grouping, "") } else { number.to_owned() }.replace('−', "-"), &cell[end..])
}

/// The last mark of a number, and whether it could just as well group thousands, as in `1,375`.
fn last_mark(number: &str) -> Option<(char, bool)> {
    let at = number.rfind(['.', ','])?;
    let (whole, rest) = (&number[..at], &number[at + 1..]);
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let in_doubt =
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3 && digits(whole) && digits(rest);
    Some((char::from(number.as_bytes()[at]), in_doubt))
}

impl Notation {
    /// Where no cell tells, a table that commas separate has decimal points.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let mut notation = Self { point: false, comma: false };
        for mark in cells.filter_map(|cell| last_mark(&split(cell).0)) {
            notation.point |= mark == ('.', false);
            notation.comma |= mark == (',', false);
        }
        Self { point: notation.point || (!notation.comma && delimiter == b','), ..notation }
    }

    /// A cell's figure in SI units, `None` if it is left blank; or what is wrong, and the remedy.
    pub fn figure(self, figure: Figure, cell: &str, unit: &str) -> Result<Option<f64>, (&'static str, &'static str)> {
        if !cell.starts_with('#') && ["", "na", "none", "null", "tbd", "unknown"].contains(&plain(cell).as_str()) {
            return Ok(None);
        }
        if let Some((a, b)) = cell.split_once(':').filter(|_| figure == Figure::GearRatio) {
            let (a, b) = (self.number(&split(a).0)?, self.number(&split(b).0)?);
            // A spreadsheet turns `9:1` into the time of day `09:01`, which still reads right.
            return Ok(Some(a.max(b) / a.min(b)));
        }
        let (number, own_unit) = split(cell);
        let value = self.number(&number)?;
        let unit = if own_unit.is_empty() { unit } else { own_unit };
        let factor = match factor(figure, unit) {
            Some(factor) => factor,
            None if !own_unit.is_empty() || !plain(unit).is_empty() => {
                return Err(("is in an unknown unit", "use kg, g, N·m, kgf·cm, rad/s, rpm, kg·m² or N·m/√W"));
            }
            None if figure == Figure::NoLoadSpeed => {
                return Err(("has no unit", "add (rpm) or (rad/s) to the heading"));
            }
            None => 1.0,
        };
        Ok(Some(value * factor))
    }

    fn number(self, number: &str) -> Result<f64, (&'static str, &'static str)> {
        let written = match last_mark(number) {
            None => number.to_owned(),
            Some((mark, in_doubt)) => {
                let (other, decimal) = if mark == '.' { (',', self.point) } else { ('.', self.comma) };
                match (in_doubt, decimal) {
                    (true, false) if self.point || self.comma => number.replace(mark, ""),
                    (true, false) => {
                        return Err(("could be a decimal or thousands", "write it with one digit more or no mark"));
                    }
                    _ => number.replace(other, "").replace(mark, "."),
                }
            }
        };
        written.parse().map_err(|_| ("is not a number", "give one number, or leave the cell empty"))
    }
}
