//! Rewrites the expressions to which the expander would give another sign than Python does.

use super::stage::is_word;

const KEYWORDS: [&str; 6] = ["if", "else", "and", "or", "not", "in"];

/// `None` if no rewriting is known to be right.
pub(super) fn as_in_python(python: &str) -> Option<String> {
    let floored = with_floored_remainders(python)?;
    if !floored.contains("**") {
        return Some(floored);
    }
    (!floored.replace(' ', "").contains("/-")).then(|| with_signs_as_factors(&floored))
}

/// Python's `a % b` has the sign of `b`, and the expander's that of `a`. It gets `((a) % b + b) % b` right.
fn with_floored_remainders(python: &str) -> Option<String> {
    let (mut out, mut rest) = (String::new(), python);
    let is_quoted = |before: &str| before.matches(['\'', '"']).count() % 2 == 1;
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        rest = after;
        let (divisor, later) = after.split_at(factor_end(after));
        if is_quoted(&out) {
            out.push('%');
        } else if divisor.contains('%') {
            // Each level would triple the text.
            return None;
        } else {
            let dividend = out.split_off(term_start(&out));
            out.push_str(&format!(" (((({dividend}) % ({divisor})) + ({divisor})) % ({divisor}))"));
            rest = later;
        }
    }
    Some(out + rest)
}

/// Whether a sign after this text subtracts or adds, rather than belonging to a number.
fn ends_with_value(text: &str) -> bool {
    let word = last_word(text.trim_end());
    let awaits_exponent = word.starts_with(|it: char| it.is_ascii_digit()) && text.ends_with(['e', 'E']);
    text.trim_end().ends_with([')', ']', '.']) || !(word.is_empty() || awaits_exponent || KEYWORDS.contains(&word))
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

/// Where the product that ends this text starts.
fn term_start(text: &str) -> usize {
    let mut depth = 0;
    let ends_term = |&(at, letter): &(usize, char)| {
        depth += i32::from(")]".contains(letter)) - i32::from("([".contains(letter));
        let is_looser = match letter {
            '+' | '-' => ends_with_value(&text[..at]),
            ' ' => KEYWORDS.contains(&last_word(&text[..at])),
            _ => ",<>=".contains(letter),
        };
        depth < 0 || (depth == 0 && is_looser)
    };
    text.char_indices().rev().find(ends_term).map_or(0, |(at, _)| at + 1)
}

/// Where the signed value or power that starts this text ends.
fn factor_end(text: &str) -> usize {
    let mut depth = 0;
    let ends_factor = |&(at, letter): &(usize, char)| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        let is_power = text[at..].trim_start().starts_with("**") || text[..at].ends_with('*');
        let is_inside = is_word(letter) || ".)]".contains(letter) || is_power;
        depth < 0 || (depth == 0 && !is_inside && ends_with_value(&text[..at]))
    };
    text.char_indices().find(ends_factor).map_or(text.len(), |(at, _)| at)
}

/// In Python `-x**2` is negative, but the expander squares `-x`. It gets `-1*x**2` right.
fn with_signs_as_factors(python: &str) -> String {
    let mut out = String::new();
    for letter in python.chars() {
        let before = out.trim_end();
        let starts_term = before.is_empty() || before.ends_with(['(', '[', ',', '+', '-', '*', '<', '>', '=']);
        let is_factor = letter == '-' && starts_term && !before.ends_with("**");
        out.push(letter);
        out.push_str(if is_factor { "1*" } else { "" });
    }
    out
}
