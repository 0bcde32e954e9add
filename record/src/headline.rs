//! A result in one plain sentence.

use bodyshop_robots::Goal;

use crate::{RobotResult, Verdict};

/// The changes that a headline names.
const MOST_NAMED: usize = 3;

impl RobotResult {
    /// The result's gain in the goal's figure, and the part of it that retuning alone does not give. Both are in percent
    /// of the original's figure, with better positive. Against an original that does not walk, they are in return.
    pub fn gains_percent(&self) -> Option<[f64; 2]> {
        let (original, result) = (self.original_rollouts.as_ref()?, self.rollouts.as_ref()?);
        let figure = |it: &crate::Summary| match self.compared_in() {
            Goal::Walking => it.mean_return,
            Goal::Energy => -it.electrical_power_w,
            Goal::Speed => it.speed_mps,
        };
        let retuned =
            self.retuned_rollouts.as_ref().filter(|_| self.hardware_changes().next().is_some()).unwrap_or(result);
        Some(
            [original, retuned]
                .map(|rival| 100.0 * (figure(result) - figure(rival)) / figure(original).abs().max(1e-6)),
        )
    }

    fn original_walks(&self) -> bool {
        self.command_mps.is_some() || self.original_rollouts.as_ref().is_some_and(|it| it.walks)
    }

    fn compared_in(&self) -> Goal {
        self.goal.as_ref().filter(|_| self.original_walks()).map_or(Goal::Walking, |goal| goal.name)
    }

    /// Such as `12% less energy, 8% of it from the hardware; falls 4% → 1%; shank length: 213 → 230 mm`.
    pub fn headline(&self) -> String {
        let (Verdict::Improved, Some([gain, hardware]), Some(before), Some(after)) =
            (self.status, self.gains_percent(), &self.original_rollouts, &self.rollouts)
        else {
            let cause = self.reason.as_deref().and_then(|reason| reason.split([';', '(']).next()).unwrap_or_default();
            return match self.status {
                Verdict::Unchanged if self.retuned_file.is_some() => {
                    "unchanged: nothing that was tried is clearly better".into()
                }
                status => format!("{}: {}", status.name(), cause.trim()),
            };
        };
        let percent = |value: f64| format!("{value:.*}%", usize::from(value.abs() < 9.95));
        let gain = match self.compared_in() {
            _ if !self.original_walks() => "walks, which it does not with its own controller".into(),
            Goal::Walking => format!("{} better walking score", percent(gain)),
            Goal::Energy => format!("{} less energy", percent(gain)),
            Goal::Speed => format!("{} faster", percent(gain)),
        };
        let changes: Vec<String> = self.hardware_changes().map(ToString::to_string).collect();
        let share = match (changes.is_empty(), self.retuned_rollouts.is_some() && self.original_walks()) {
            (true, _) => ", by retuning alone: no hardware change needed".into(),
            (false, true) => format!(", {} of it from the hardware", percent(hardware)),
            (false, false) => String::new(),
        };
        let falls = format!("falls {:.0}% → {:.0}%", 100.0 * before.fall_rate, 100.0 * after.fall_rate);
        let more = changes.len().checked_sub(MOST_NAMED + 1).map(|more| format!("and {} more", more + 1));
        let clauses = [gain + &share, falls].into_iter().chain(changes.into_iter().take(MOST_NAMED)).chain(more);
        clauses.collect::<Vec<_>>().join("; ")
    }
}
