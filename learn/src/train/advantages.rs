//! Generalised advantage estimation.

use bodyshop_engine::{Outcome, Status};

/// The advantage of each step. Rows are `step · envs + env`, and `values` has one more step than `outcomes`.
///
/// A time limit bootstraps from the last real state, and a fall does not. A step that only began an episode gets zero.
pub fn advantages(outcomes: &[Outcome], values: &[f32], discount: f32, decay: f32) -> Vec<f32> {
    let envs = values.len() - outcomes.len();
    let mut advantages = vec![0.0; values.len()];
    for (row, outcome) in outcomes.iter().enumerate().rev().filter(|(_, outcome)| !outcome.is(Status::Restarted)) {
        let future = if outcome.is(Status::Fell) {
            0.0
        } else if outcome.is(Status::TimeLimit) {
            values[row + envs]
        } else {
            values[row + envs] + decay * advantages[row + envs]
        };
        advantages[row] = outcome.reward + discount * future - values[row];
    }
    advantages.truncate(outcomes.len());
    advantages
}

/// The same for a cost that a fall does not end: the robot is taken to carry on as it was expected to. Otherwise
/// falling early would look cheap.
pub fn cost_advantages(outcomes: &[Outcome], costs: &[f32], values: &[f32], discount: f32, decay: f32) -> Vec<f32> {
    let paid = |((outcome, &cost), &value): ((&Outcome, &f32), &f32)| Outcome {
        reward: if outcome.is(Status::Fell) { value } else { cost },
        ..*outcome
    };
    advantages(&outcomes.iter().zip(costs).zip(values).map(paid).collect::<Vec<_>>(), values, discount, decay)
}
