//! Progress and tables.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use bodyshop_jobs::Listener;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// The least time between two lines of a log.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// A bar with an ETA on a terminal, and plain lines in a log. Both go to standard error.
pub struct Meter {
    bar: ProgressBar,
    done_before: u64,
    last_line: Option<Instant>,
}

impl Meter {
    /// For work of `total` units, of which `done` were finished before.
    pub fn new(total: u64, done: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr())
            .with_style(style)
            .with_position(done);
        Self { bar, done_before: done, last_line: None }
    }

    /// Shows how far the work is, and what is going on.
    pub fn show(&mut self, done: u64, message: &str) {
        let (total, gained) = (self.bar.length().unwrap_or(1).max(1), done.saturating_sub(self.done_before));
        // indicatif's own estimate favours the last seconds, and so grows without bound during a long stage.
        let left_s = self.bar.elapsed().as_secs_f64() * total.saturating_sub(done) as f64 / gained as f64;
        let left = Duration::try_from_secs_f64(left_s);
        let eta = left.map_or(String::new(), |left| format!("ETA {:#}  ", HumanDuration(left)));
        self.bar.set_position(done);
        self.bar.set_message(format!("{eta}{message}"));
        if !std::io::stderr().is_terminal() && self.last_line.is_none_or(|last| last.elapsed() >= LINE_INTERVAL) {
            log_line(&format!("{:>3}%  {eta}{message}", (100 * done / total).min(100)));
            self.last_line = Some(Instant::now());
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Shows a job's notes, and a meter for each of its phases.
#[derive(Default)]
pub struct Console {
    meter: RefCell<Option<(String, Meter)>>,
}

impl Listener for Console {
    fn progress(&self, phase: &str, share: f64, message: &str) {
        const TICKS: f64 = 1e6;
        let (mut current, done) = (self.meter.borrow_mut(), (share * TICKS) as u64);
        current.take_if(|(shown, _)| shown != phase);
        current.get_or_insert_with(|| (phase.to_owned(), Meter::new(TICKS as u64, done))).1.show(done, message);
    }

    fn note(&self, text: &str) {
        self.meter.take();
        log_line(text);
    }
}

/// Writes to standard error at once. `eprintln!` writes piece by piece, which mixes the lines of ranks that share a log.
pub fn log_line(text: &str) {
    let line = format!("{text}\n");
    eprint!("{line}");
}

/// Aligned columns under a header, with no rules.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    comfy_table::Table::new().load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows).trim_fmt()
}
