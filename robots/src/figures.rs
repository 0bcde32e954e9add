//! Numbers for people to read.

/// A number to three significant figures, or to the unit if it is larger, without trailing zeros.
pub fn significant(value: f64) -> String {
    let decimals = if value.is_normal() { (2.0 - value.abs().log10().floor()).max(0.0) as usize } else { 0 };
    if decimals > 7 {
        return format!("{value:.2e}");
    }
    let text = format!("{value:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}
