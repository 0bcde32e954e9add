//! The one error of this crate.

/// A robot that cannot be read or written: which file, what is wrong with it, and the way out.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{file}: {problem}; {remedy}")]
pub struct RobotError {
    /// The path or name as the user gave it.
    pub file: String,
    /// The item at fault and what was found.
    pub problem: String,
    /// What to do about it.
    pub remedy: String,
}

impl RobotError {
    /// Builds the error from anything printable.
    pub fn new(file: impl ToString, problem: impl ToString, remedy: impl ToString) -> Self {
        Self { file: file.to_string(), problem: problem.to_string(), remedy: remedy.to_string() }
    }
}

/// The candidate that a misspelt word most likely meant.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes quadratic time, and no real name is this long.
    let head = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    let word = head(word);
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro_winkler(&word, &head(candidate)), candidate));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, candidate)| candidate)
}
