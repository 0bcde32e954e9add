//! The task follows the original's size, mass and motors.

use std::collections::HashMap;

use bodyshop_engine::{Goal, KernelForm, ObservationLayout as At, TaskSettings};
use bodyshop_robots::{Robot, TaskScale};
use glam::DVec3;

use crate::support::{Run, assert_close, built_in, group};

fn measured(robot: Robot) -> Robot {
    Robot { task_scale: TaskScale::of(&robot), ..robot }
}

/// The least and the greatest of each component of many commands.
fn drawn_commands(robot: &Robot, task: &TaskSettings) -> [[f32; 2]; 3] {
    let mut run = Run::new(&[group(robot, 2000)], task, KernelForm::Table);
    run.wander(0..1, 0.0);
    [0, 1, 2].map(|axis| {
        let values = (0..2000).map(|env| run.row(env)[At::COMMAND + axis]);
        [values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max)]
    })
}

#[test]
fn commands_ask_only_what_a_robot_can_do() {
    let quadruped = built_in("quadruped");
    let small = Robot { task_size_m: 0.125, ..quadruped.clone() };
    let (mut slow, mut planar) = (quadruped.clone(), quadruped.clone());
    slow.joints.iter_mut().for_each(|joint| joint.actuator.speed_limit_radps = 2.0);
    planar.joints.iter_mut().for_each(|joint| joint.axis = DVec3::Y * joint.axis.element_sum());
    let (slow, planar) = (measured(slow), measured(planar));
    let usual = TaskSettings::default();
    assert_eq!(usual.command_limits(&small), [0.5, 0.5, 2.0]);
    assert!((0.3..0.6).contains(&usual.command_limits(&slow)[0]), "{:?}", slow.task_scale);
    assert_eq!(usual.command_limits(&planar)[..2], [usual.command_limits(&quadruped)[0], 0.0]);

    let hurried = TaskSettings { goal: Goal::Speed, ..usual.clone() };
    assert_eq!(hurried.command_limits(&small)[0], 1.0);
    assert_eq!(hurried.command_limits(&slow), usual.command_limits(&slow));
    let at = |speed_mps| TaskSettings { speed_mps: Some(speed_mps), ..usual.clone() };
    for task in [&usual, &hurried, &at(1.5), &at(0.4), &TaskSettings::absolute()] {
        for robot in [&small, &slow, &planar] {
            for ([_, greatest], limit) in drawn_commands(robot, task).into_iter().zip(task.command_limits(robot)) {
                assert_close(&format!("a command of `{task}`"), greatest, limit, 0.01);
            }
        }
    }
    let sprints = TaskSettings { sprint_share: 0.5, ..usual.clone() };
    assert_close("a sprint", drawn_commands(&small, &sprints)[0][1], sprints.fastest_command_mps(&small), 0.02);
    let cruise = TaskSettings { goal: Goal::Energy, ..at(1.5) };
    assert_eq!(drawn_commands(&quadruped, &cruise), [[1.5; 2], [0.0; 2], [0.0; 2]]);
}

#[test]
fn each_penalty_scales_as_its_units_do() {
    let quadruped = built_in("quadruped");
    let terms = |size: f64, mass: f64| -> HashMap<_, _> {
        let task_scale = TaskScale { mass_kg: mass * quadruped.mass_kg(), ..quadruped.task_scale };
        let robot = Robot { task_size_m: size * 0.5, task_scale, ..quadruped.clone() };
        let mut run = Run::new(&[group(&robot, 1)], &TaskSettings::calm(), KernelForm::Table);
        run.environments.set_commands(Some(&[[0.3, 0.0, 0.0]])).unwrap();
        run.wander(0..15, 1.0);
        run.environments.take_statistics().unwrap()[0].terms.named().collect()
    };
    // One motion, judged for an original 4 times as long and 3 times as heavy: its times and speeds are doubled.
    let (time, speed, length, force) = (2.0_f32, 2.0_f32, 4.0_f32, 3.0_f32);
    let (before, after) = (terms(1.0, 1.0), terms(4.0, 3.0));
    for (name, unit) in [
        ("vertical_speed", speed.powi(2)),
        ("foot_slip", speed.powi(2)),
        ("trunk_acceleration", (speed / time).powi(2)),
        ("tilt", 1.0),
        ("tilt_rate", time.powi(-2)),
        ("height", length.powi(2)),
        ("joint_velocity", time.powi(-2)),
        ("joint_acceleration", time.powi(-4)),
        ("torque", (force * length).powi(2)),
        ("power", force * speed),
    ] {
        assert_close(name, before[name] / after[name], unit, 1e-3);
    }
}

#[test]
fn linear_tracking_still_rewards_a_robot_that_is_far_too_slow() {
    let robot = Robot { task_size_m: 0.5, ..built_in("quadruped") };
    let earned = |linear_tracking| {
        let task = TaskSettings { linear_tracking, ..TaskSettings::calm() };
        let mut run = Run::new(&[group(&robot, 1)], &task, KernelForm::Table);
        run.environments.set_commands(Some(&[[0.8, -0.4, 0.0]])).unwrap();
        run.wander(0..2, 0.0);
        run.environments.take_statistics().unwrap()[0].terms.tracking_xy
    };
    assert_close("the bell", earned(0.0), 2.0 * (-0.8_f64 / 0.25).exp(), 0.02);
    assert_close("the line", earned(1.0), 2.0 * (1.0 - 1.2 / 1.5), 0.02);
}

#[test]
fn the_gait_clock_follows_size_and_controller() {
    let robot = Robot { task_size_m: 0.72, clock_scale: 0.8, ..built_in("quadruped") };
    let task = TaskSettings::calm();
    assert_close("the period", task.period_s(&robot), 0.48, 1e-6);
    let mut run = Run::new(&[group(&robot, 1)], &task, KernelForm::Table);
    run.wander(0..6, 0.0);
    assert_close("the sine after a quarter", run.row(0)[At::CLOCK], 1.0, 1e-3);
    assert_close("the time scale", run.row(0)[At::LOG_TIME_SCALE].exp(), 1.2, 1e-3);
    assert_close("the clock scale", run.row(0)[At::LOG_CLOCK_SCALE].exp(), 0.8, 1e-3);
}
