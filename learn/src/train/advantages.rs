//! Generalised advantage estimation.

/// How a step ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The episode goes on.
    Running,
    /// The robot fell, and earns nothing more.
    Fell,
    /// The episode was cut short, so the rest of its return is estimated from the last real state.
    TimeLimit,
    /// The action was ignored and a new episode began, so nothing is learnt from this step.
    Restarted,
}

impl Status {
    /// From the engine's code.
    pub fn of(code: f32) -> Self {
        [Self::Running, Self::Fell, Self::TimeLimit, Self::Restarted][code as usize]
    }
}

/// What one step of one environment gave.
#[derive(Debug, Clone, Copy)]
pub struct Transition {
    /// The reward.
    pub reward: f32,
    /// How the step ended.
    pub status: Status,
}

/// The advantage of each transition. Rows are `step · envs + env`, and `values` has one more step than `transitions`.
pub fn advantages(transitions: &[Transition], values: &[f32], discount: f32, decay: f32) -> Vec<f32> {
    let envs = values.len() - transitions.len();
    let mut advantages = vec![0.0; values.len()];
    for (row, Transition { reward, status }) in transitions.iter().enumerate().rev() {
        let future = match status {
            Status::Running => values[row + envs] + decay * advantages[row + envs],
            Status::TimeLimit => values[row + envs],
            Status::Fell => 0.0,
            Status::Restarted => continue,
        };
        advantages[row] = reward + discount * future - values[row];
    }
    advantages.truncate(transitions.len());
    advantages
}
