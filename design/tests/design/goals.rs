//! Each goal against a model that offers a way to cheat at it. Shorter or longer thighs are the temptation.

use bodyshop_design::{Constraints, Episode};
use bodyshop_record::Adopted;
use bodyshop_robots::{Goal, Robot};

use crate::fixtures::motor_row;
use crate::models::Analytic;
use crate::redesign::{result_of, thigh};

fn model(goal: Goal, rest: fn(&Robot, Option<f32>, &mut Episode)) -> Analytic {
    Analytic { goal, rest, ..Analytic::new(0.3, |_| 40.0) }
}

fn thigh_after(model: &Analytic) -> f64 {
    thigh(&result_of(model, &Constraints::default()).1)
}

#[test]
fn walking_is_not_bought_with_power() {
    let rest = |robot: &Robot, _, episode: &mut Episode| episode.electrical_power_w *= thigh(robot) as f32;
    assert!(thigh_after(&Analytic { rest, ..Analytic::new(0.3, |robot| 40.0 * thigh(robot)) }) < 1.021);
}

#[test]
fn an_honest_saving_of_energy_is_taken() {
    assert!(
        thigh_after(&model(Goal::Energy, |robot, _, episode| episode.electrical_power_w *= thigh(robot) as f32)) < 0.85
    );
}

#[test]
fn energy_is_not_saved_by_standing_still() {
    let idles = model(Goal::Energy, |robot, _, episode| {
        episode.electrical_power_w *= thigh(robot) as f32;
        episode.tracking_error_mps /= thigh(robot) as f32;
    });
    assert!(thigh_after(&idles) > 0.979);
}

#[test]
fn energy_is_not_saved_by_falling_early() {
    let falls = model(Goal::Energy, |robot, _, episode| {
        // The reward's noise picks the episodes, more of them the shorter the thigh.
        if f64::from(episode.total_reward * 1e3).fract() < 2.0 * (1.0 - thigh(robot)) {
            (episode.fell, episode.steps, episode.electrical_power_w) = (true, 10, 1.0);
        }
    });
    assert!(thigh_after(&falls) > 0.979);
}

#[test]
fn speed_is_measured_under_one_command_and_within_the_motors_ratings() {
    let sprints = model(Goal::Speed, |robot, forward_mps, episode| {
        episode.speed_mps = 0.8 * forward_mps.unwrap_or(0.5) * thigh(robot) as f32;
        // The original is within its rating up to a command of 1.6 m/s.
        let load = forward_mps.unwrap_or(0.5) / 1.6 * thigh(robot) as f32;
        episode.joint_loads[2].rms_torque_nm = load * robot.joints[2].motor.rated_torque_nm as f32;
    });
    let (adopted, robot, study) = result_of(&sprints, &Constraints::default());
    assert_eq!((adopted, study.command_mps), (Adopted::Redesign, Some(1.5)));
    assert!((1.01..=1.6 / 1.5).contains(&thigh(&robot)), "{}", thigh(&robot));
    assert!(sprints.calls.lock().unwrap()[2..].iter().flatten().all(|call| call.1 == Some(1.5)));
}

#[test]
fn a_swap_must_win_by_more_than_the_scatter_of_the_estimate() {
    let heats = model(Goal::Energy, |robot, _, episode| {
        episode.electrical_power_w /= robot.joints[2].motor.motor_constant_nm_per_sqrt_w.powi(2) as f32;
    });
    let offering = |constant_factor| Constraints {
        motors: vec![motor_row("Cool", constant_factor, 1.5)],
        only: vec!["motor".parse().unwrap()],
        ..Constraints::default()
    };
    assert_eq!(result_of(&heats, &offering(1.15)).0, Adopted::Original);

    let (adopted, robot, study) = result_of(&heats, &offering(1.4));
    let changes = study.redesign.unwrap().changes;
    assert_eq!((adopted, changes.len(), &*changes[0].part), (Adopted::Redesign, 1, "knee motors"), "{changes:?}");
    assert!([2, 5, 8, 11].iter().all(|&knee| robot.joints[knee].motor == offering(1.4).motors[0]));
    assert!(robot.mass_kg() >= study.original.mass_kg() + 4.0 * 0.5 * study.original.joints[2].motor.mass_kg);
}
