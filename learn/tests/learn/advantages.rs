use bodyshop_engine::Outcome;
use bodyshop_engine::Status::{Fell, Restarted, Running, TimeLimit};
use bodyshop_learn::train::{advantages, cost_advantages};

#[test]
fn a_time_limit_bootstraps_from_the_last_real_state_and_a_fall_does_not() {
    // Two environments that differ only in how their second step ends.
    let statuses = [Running, Running, TimeLimit, Fell, Restarted, Restarted, Running, Running];
    let outcomes = statuses.map(|status| Outcome { reward: 1.0, status: f32::from(status as u8) });
    let values = [2.0, 2.0, 4.0, 4.0, 8.0, 8.0, 1.0, 1.0, 6.0, 6.0];
    let found = advantages(&outcomes, &values, 0.5, 0.5);
    // Last step: 1 + 6/2 − 1. Time limit: 1 + 8/2 − 4. Fall: 1 − 4. First step: 1 + 4/2 − 2, plus a quarter of the next.
    assert_eq!(found, [1.25, 0.25, 1.0, -3.0, 0.0, 0.0, 3.0, 3.0]);
}

#[test]
fn a_fall_saves_no_energy() {
    // A cost of 1 a step is worth 2 at this discount, so values of 2 are right whether or not the robot falls.
    let outcomes =
        [Running, Running, Running, Fell].map(|status| Outcome { reward: 9.0, status: f32::from(status as u8) });
    assert_eq!(cost_advantages(&outcomes, &[1.0; 4], &[2.0; 6], 0.5, 0.9), [0.0; 4]);
    assert_eq!(cost_advantages(&outcomes, &[3.0, 3.0, 1.0, 1.0], &[2.0; 6], 0.5, 0.9), [2.0, 2.0, 0.0, 0.0]);
}
