//! The closing table.

use std::path::Path;

use bodyshop_record::{Outcome, Status};

use crate::terminal::table;

/// Rows and reasons past this many are left to `results.json`.
const MOST_LINES: usize = 30;

fn row(outcome: &Outcome) -> Vec<String> {
    let name =
        Path::new(&outcome.robot).file_name().map_or(outcome.robot.as_str().into(), |name| name.to_string_lossy());
    let mut row = vec![name.into_owned(), outcome.status.name().into()];
    let (Some(before), Some(after), Some([low, high])) =
        (outcome.original_rollouts, outcome.rollouts, outcome.gain_ci95)
    else {
        return row;
    };
    let improved = outcome.status == Status::Improved;
    let pair = |before: f64, after: f64, digits: usize| {
        if improved { format!("{before:.digits$} → {after:.digits$}") } else { format!("{before:.digits$}") }
    };
    row.extend([
        pair(before.mean_return, after.mean_return, 1),
        if improved { format!("{:+.2} ± {:.2}", (low + high) / 2.0, (high - low) / 2.0) } else { String::new() },
        outcome.search_gain.filter(|_| improved).map_or(String::new(), |gain| format!("{gain:+.2}")),
        pair(before.tracking_error_mps, after.tracking_error_mps, 3),
        pair(100.0 * before.fall_rate, 100.0 * after.fall_rate, 0),
        pair(before.power_w, after.power_w, 0),
    ]);
    row
}

/// The table, why robots were not improved, and where the files are.
pub fn summary(outcomes: &[Outcome], out: &Path) -> String {
    let header = ["robot", "status", "return", "gain (95%)", "critic's part", "error m/s", "falls %", "power W"];
    let mut lines = vec![table(&header, outcomes.iter().take(MOST_LINES).map(row))];
    if outcomes.len() > MOST_LINES {
        lines.push(format!(" and {} more", outcomes.len() - MOST_LINES));
    }
    lines.push(String::new());
    for outcome in outcomes.iter().take(MOST_LINES) {
        let starts = outcome.random_starts.len() as f64;
        if starts > 0.0 {
            let (before, after) = outcome
                .random_starts
                .iter()
                .fold((0.0, 0.0), |sum, lift| (sum.0 + lift.start_return, sum.1 + lift.mean_return));
            lines.push(format!(
                "{}: the search lifted random starts from {:.1} to {:.1} on average",
                outcome.robot,
                before / starts,
                after / starts
            ));
        }
        lines.extend(
            outcome
                .reason
                .iter()
                .filter(|_| outcome.status == Status::Unchanged)
                .map(|reason| format!("{}: {reason}", outcome.robot)),
        );
    }
    let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
    let [improved, unchanged, failed] = [Status::Improved, Status::Unchanged, Status::Failed].map(count);
    lines.push(format!("{improved} improved, {unchanged} unchanged, {failed} failed. Gains are for this policy and this task, in simulation."));
    if let [Outcome { file: Some(file), .. }] = outcomes {
        lines.push(format!("robot:  {}", out.join(file).display()));
    }
    lines.push(format!("report: {}", out.join(super::REPORT_FILE).display()));
    lines.join("\n")
}
