//! Progress and tables.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// The least time between two lines of a log.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// A bar with an ETA on a terminal, and plain lines in a log. Both go to standard error.
pub struct Meter {
    bar: ProgressBar,
    last_line: Option<Instant>,
}

impl Meter {
    /// For work of `total` units, of which `done` were finished before.
    pub fn new(total: u64, done: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  ETA {eta}  {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr())
            .with_style(style)
            .with_position(done);
        bar.reset_eta();
        Self { bar, last_line: None }
    }

    /// Shows how far the work is, and what is going on.
    pub fn show(&mut self, done: u64, message: &str) {
        self.bar.set_position(done);
        self.bar.set_message(message.to_owned());
        if !std::io::stderr().is_terminal() && self.last_line.is_none_or(|last| last.elapsed() >= LINE_INTERVAL) {
            let percent = (100 * done / self.bar.length().unwrap_or(1).max(1)).min(100);
            let eta = self.last_line.map_or(String::new(), |_| format!("ETA {:#}  ", HumanDuration(self.bar.eta())));
            eprintln!("{percent:>3}%  {eta}{message}");
            self.last_line = Some(Instant::now());
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Aligned columns under a header, with no rules.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    comfy_table::Table::new().load_preset(comfy_table::presets::NOTHING).set_header(header).add_rows(rows).trim_fmt()
}
