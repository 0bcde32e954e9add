//! What a design run prints: a parts list for a few robots, and a table for many.

use std::path::Path;

use bodyshop_jobs::REPORT_FILE;
use bodyshop_record::{GoalFigures, RobotResult, Verdict};
use bodyshop_robots::{Goal, significant};
use itertools::Itertools;

use crate::terminal::table;

/// Up to this many robots are each shown in full.
const FEW_ROBOTS: usize = 3;
/// Rows and reasons past this many are left to `results.json`.
const MOST_LINES: usize = 30;

fn short_name(result: &RobotResult) -> String {
    Path::new(&result.robot).file_name().map_or(result.robot.clone(), |name| name.to_string_lossy().into_owned())
}

fn percent(interval: Option<[f64; 2]>) -> String {
    let shown = interval.filter(|interval| *interval != [0.0; 2]);
    shown.map_or(String::new(), |[low, high]| format!("{:+.1}% ± {:.1}", (low + high) / 2.0, (high - low) / 2.0))
}

fn goal_name(goal: &GoalFigures) -> &'static str {
    match (goal.name, goal.unit.as_str()) {
        (Goal::Walking, _) => "return",
        (Goal::Energy, "min") => "runtime min",
        (Goal::Energy, _) => "power W",
        (Goal::Speed, _) => "speed m/s",
    }
}

/// The original, the retuned original and the redesign, side by side.
fn measurements(result: &RobotResult) -> String {
    let shown =
        [true, result.retuned_rollouts.is_some(), result.status == Verdict::Improved && result.reason.is_none()];
    let columns = || (0..3).filter(|&at| shown[at]);
    let row = |(name, values): (&str, [f64; 3])| {
        [name.to_owned()].into_iter().chain(columns().map(|at| significant(values[at]))).collect()
    };
    let header: Vec<&str> =
        [""].into_iter().chain(columns().map(|at| ["original", "retuned", "redesign"][at])).collect();
    table(&header, result.figures().into_iter().map(row))
}

/// Each set of like motors' torque against its rating.
fn motor_loads(result: &RobotResult) -> String {
    let cells = result.motor_loads.iter().map(|load| {
        let of = |torque_nm, rating_nm| format!("{} of {}", significant(torque_nm), significant(rating_nm));
        let warning = if load.rms_torque_nm > load.rated_torque_nm { "over its rating" } else { "" };
        vec![
            load.part.clone(),
            load.motor.clone(),
            of(load.peak_torque_nm, load.most_torque_nm),
            of(load.rms_torque_nm, load.rated_torque_nm),
            warning.into(),
        ]
    });
    table(&["joints", "motor", "peak N·m", "RMS N·m", ""], cells)
}

/// One robot's verdict, figures, changes and files.
fn in_full(result: &RobotResult, out: &Path) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", short_name(result), result.headline())];
    let Some(goal) = &result.goal else { return lines };
    let gains = [
        ("in all", result.gain_percent_ci95),
        ("by retuning alone", result.controller_gain_percent_ci95),
        ("by the hardware, over the retuned robot", result.hardware_gain_percent_ci95),
    ];
    let gains = gains.into_iter().map(|(name, interval)| (percent(interval), name)).filter(|it| !it.0.is_empty());
    if result.status == Verdict::Improved {
        lines.push(format!(
            "gain in {}: {}",
            goal.name.name(),
            gains.map(|(gain, name)| format!("{gain} {name}")).join("; ")
        ));
    }
    lines.extend(result.reason.clone());
    lines.extend([String::new(), measurements(result)]);
    if !result.motor_loads.is_empty() {
        lines.extend([String::new(), motor_loads(result)]);
    }
    if result.hardware_changes().next().is_some() {
        lines.push("\nhardware:".into());
        lines.extend(result.hardware_changes().take(MOST_LINES).map(|change| format!("  {change}")));
        lines.extend(
            result
                .hardware_changes()
                .count()
                .checked_sub(MOST_LINES + 1)
                .map(|more| format!("  and {} more", more + 1)),
        );
        lines.extend(
            result
                .mesh_changes
                .iter()
                .map(ToString::to_string)
                .unique()
                .take(MOST_LINES)
                .map(|mesh| format!("  mesh {mesh}")),
        );
    }
    let controller =
        result.changes.iter().filter(|change| !change.hardware).map(|change| &change.quantity).unique().join(", ");
    lines.extend((!controller.is_empty()).then(|| format!("controller, in the profile: {controller}")));
    if !result.random_starts.is_empty() {
        let mean = |of: fn(&bodyshop_record::Lift) -> f64| {
            result.random_starts.iter().map(of).sum::<f64>() / result.random_starts.len() as f64
        };
        lines.push(format!(
            "the search lifted random starts from {:.1} to {:.1} on average",
            mean(|it| it.start_return),
            mean(|it| it.mean_return)
        ));
    }
    lines.extend(result.profile.iter().chain(&result.notes).map(|note| format!("note: {note}")));
    lines.extend(result.file.iter().map(|file| format!("robot:  {}\n", out.join(file).display())));
    lines
}

fn row(result: &RobotResult) -> Vec<String> {
    let mut row = vec![short_name(result), result.status.name().into()];
    let (Some(goal), Some(before), Some(after)) = (&result.goal, &result.original_rollouts, &result.rollouts) else {
        return row;
    };
    let pair = |before: String, after: String| if before == after { before } else { format!("{before} → {after}") };
    row.extend([
        pair(significant(goal.original), significant(goal.redesign)),
        percent(result.gain_percent_ci95),
        percent(result.hardware_gain_percent_ci95),
        result.hardware_changes().count().to_string(),
        pair(format!("{:.0}", 100.0 * before.fall_rate), format!("{:.0}", 100.0 * after.fall_rate)),
    ]);
    row
}

/// A row for each robot, why some were not improved, and the profiles in use.
fn in_brief(results: &[RobotResult]) -> Vec<String> {
    let goal = results.iter().find_map(|result| result.goal.as_ref()).map_or("", goal_name);
    let header = ["robot", "status", goal, "gain", "by hardware", "changes", "falls %"];
    let mut lines = vec![table(&header, results.iter().take(MOST_LINES).map(row))];
    lines.extend(results.len().checked_sub(MOST_LINES + 1).map(|more| format!(" and {} more", more + 1)));
    lines.push(String::new());
    let remarks = results.iter().filter(|result| result.status != Verdict::Failed).flat_map(|result| {
        let reason = result.reason.iter().filter(|_| result.status == Verdict::Unchanged);
        reason.chain(&result.profile).map(|remark| format!("{}: {remark}", short_name(result)))
    });
    lines.extend(remarks.take(MOST_LINES));
    lines
}

/// The results, and where the files are.
pub fn summary(results: &[RobotResult], out: &Path) -> String {
    let mut lines: Vec<String> = if results.len() <= FEW_ROBOTS {
        results.iter().flat_map(|result| in_full(result, out)).collect()
    } else {
        in_brief(results)
    };
    let count = |status| results.iter().filter(|result| result.status == status).count();
    let [improved, unchanged, failed] = [Verdict::Improved, Verdict::Unchanged, Verdict::Failed].map(count);
    let retuned =
        results.iter().filter(|it| it.status == Verdict::Improved && it.hardware_changes().next().is_none()).count();
    let retuned = if retuned > 0 { format!(" ({retuned} with no hardware change needed)") } else { String::new() };
    lines.push(format!("{improved} improved{retuned}, {unchanged} unchanged, {failed} failed. Gains are in simulation, with 95% intervals."));
    lines.push(format!("report: {}", out.join(REPORT_FILE).display()));
    lines.join("\n")
}
