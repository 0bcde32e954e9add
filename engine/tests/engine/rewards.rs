//! Observations and reward terms, worked out again in double precision from the robot's poses.

use std::collections::HashMap;

use bodyshop_engine::{KernelForm, ObservationLayout as At, Physics, State, Status, TaskSettings, Units};
use bodyshop_robots::{Pose, Robot};
use glam::{DQuat, DVec3, EulerRot, Vec3};

use crate::support::*;

const STEP_S: f64 = 0.02;
const COMMAND: [f32; 3] = [0.3, -0.2, 0.4];

fn world_poses(robot: &Robot, state: &State) -> Vec<Pose> {
    let trunk = Pose { position_m: state.position_w_m, rotation: state.world_from_base };
    robot.poses(&state.angles_rad).into_iter().map(|pose| trunk * pose).collect()
}

fn imu_velocity_b_mps(robot: &Robot, state: &State) -> DVec3 {
    state.world_from_base.inverse() * state.velocity_w_mps + state.spin_b_radps.cross(robot.imu_position_m)
}

/// By a finite difference of positions.
fn foot_velocity_w_mps(robot: &Robot, state: &State, foot: usize) -> DVec3 {
    let (foot, time_s) = (&robot.feet[foot], 1e-6);
    let later = State {
        position_w_m: state.position_w_m + time_s * state.velocity_w_mps,
        world_from_base: state.world_from_base * DQuat::from_scaled_axis(time_s * state.spin_b_radps),
        angles_rad: state.angles_rad.iter().zip(&state.velocities_radps).map(|(q, v)| q + time_s * v).collect(),
        ..state.clone()
    };
    let centre_m = |state| world_poses(robot, state)[foot.body].point(foot.shapes[0].owner_from_shape.position_m);
    (centre_m(&later) - centre_m(state)) / time_s
}

fn overlaps(robot: &Robot, state: &State) -> f64 {
    let (now, stance) = (world_poses(robot, state), robot.poses(&robot.nominal_rad()));
    let mut count = 0;
    for (index, a) in robot.proxies.iter().enumerate() {
        count += usize::from(!a.on_foot && now[a.body].point(a.centre_m).z < a.radius_m);
        for b in &robot.proxies[..index] {
            let touch = |poses: &[Pose]| {
                poses[a.body].point(a.centre_m).distance(poses[b.body].point(b.centre_m)) < a.radius_m + b.radius_m
            };
            count += usize::from(touch(&now) && !touch(&stance));
        }
    }
    count as f64
}

fn mean(count: usize, value: impl Fn(usize) -> f64) -> f64 {
    (0..count).map(value).sum::<f64>() / count as f64
}

/// The terms that the states before and after a step, the last three actions and the feet's timers decide.
fn expected_terms(
    robot: &Robot,
    [before, now]: [&State; 2],
    actions: &[Vec<f32>],
    up_s: &[f32],
) -> HashMap<&'static str, f64> {
    let velocity = imu_velocity_b_mps(robot, now);
    let command = Vec3::from(COMMAND).as_dvec3();
    let (_, pitch, roll) = now.world_from_base.to_euler(EulerRot::ZYX);
    let (angles, speeds, joints) = (&now.angles_rad, &now.velocities_radps, &robot.joints);
    let of_joints = |value: &dyn Fn(usize) -> f64| mean(joints.len(), value);
    let action = |age: usize, joint: usize| f64::from(actions[actions.len() - 1 - age][joint]);
    let beyond_range = |j: usize| {
        let [lower, upper] = joints[j].range_rad;
        (lower + 0.05 * (upper - lower) - angles[j]).max(angles[j] - upper + 0.05 * (upper - lower)).max(0.0)
    };
    let poses = world_poses(robot, now);
    let down = |f: usize| f64::from(robot.feet[f].shapes[0].extent_m(poses[robot.feet[f].body], DVec3::NEG_Z) > 0.0);
    let of_feet = |value: &dyn Fn(usize) -> f64| mean(robot.feet.len(), value);
    let foot_velocity = |f| foot_velocity_w_mps(robot, now, f);
    HashMap::from([
        ("tracking_xy", 2.0 * (-(velocity - command).truncate().length_squared() / 0.25).exp()),
        ("tracking_yaw", (-(now.spin_b_radps.z - command.z).powi(2) / 0.25).exp()),
        ("alive", 0.05),
        ("vertical_speed", 2.0 * velocity.z.powi(2)),
        ("trunk_acceleration", 1e-4 * ((velocity - imu_velocity_b_mps(robot, before)) / STEP_S).length_squared() / 3.0),
        ("tilt_rate", 0.05 * now.spin_b_radps.truncate().length_squared()),
        ("tilt", 10.0 * (roll * roll + pitch * pitch)),
        ("height", 30.0 * (now.position_w_m.z - robot.standing_height_m()).powi(2)),
        (
            "held_joints",
            20.0 * of_joints(&|j| f64::from(joints[j].held) * (angles[j] - joints[j].actuator.nominal_rad).powi(2)),
        ),
        ("joint_limit", 40.0 * of_joints(&beyond_range)),
        ("speed_limit", 5.0 * of_joints(&|j| (speeds[j].abs() - 0.9 * joints[j].actuator.speed_limit_radps).max(0.0))),
        ("joint_velocity", 4e-4 * of_joints(&|j| speeds[j].powi(2))),
        ("joint_acceleration", 5e-6 * of_joints(&|j| ((speeds[j] - before.velocities_radps[j]) / STEP_S).powi(2))),
        ("action_change", 3.0 * of_joints(&|j| (action(0, j) - action(1, j)).powi(2))),
        ("action_curvature", 0.1 * of_joints(&|j| (action(0, j) - 2.0 * action(1, j) + action(2, j)).powi(2))),
        ("overlap", 2.0 * overlaps(robot, now)),
        ("air_time", 3.0 * of_feet(&|f| down(f) * (0.4 * robot.task_size_m - f64::from(up_s[f])).max(0.0))),
        ("both_airborne", of_feet(&|f| (1.0 - down(f)) * (1.0 - down(robot.feet[f].mirror.unwrap())))),
        ("foot_slip", 0.1 * of_feet(&|f| down(f) * foot_velocity(f).truncate().length_squared())),
        ("foot_descent", 0.2 * of_feet(&|f| foot_velocity(f).z.min(0.0).powi(2))),
    ])
}

fn check_observation(robot: &Robot, run: &Run, state: &State, step: u64, actions: &[f32]) {
    let gravity = state.world_from_base.inverse() * DVec3::NEG_Z;
    let phase = std::f64::consts::TAU * STEP_S * (step + 1) as f64 / 0.5;
    let general = [
        &state.spin_b_radps.to_array()[..],
        &COMMAND.map(f64::from),
        &[phase.sin(), -phase.sin(), phase.cos(), -phase.cos()],
        &gravity.to_array(),
        &state.spin_b_radps.to_array(),
        &gravity.to_array(),
        &imu_velocity_b_mps(robot, state).to_array(),
        &[state.position_w_m.z / robot.standing_height_m() - 1.0, 0.5, 0.0, 0.0, 0.0],
    ];
    for (index, expected) in general.concat().into_iter().enumerate() {
        assert_close(&format!("general value {index}"), run.row(0)[index], expected, 1e-3);
    }
    for (index, joint) in robot.joints.iter().enumerate() {
        let (angle, speed) = (state.angles_rad[index] - joint.actuator.nominal_rad, state.velocities_radps[index]);
        let expected = [angle, speed, actions[index].into(), joint.held.into(), angle, speed];
        run.joint(0, index).into_iter().zip(expected).for_each(|(a, b)| assert_close(&joint.name, a, b, 1e-5));
    }
}

/// A quadruped that meets every penalty: its first leg is held, slow and short of room, and its proxies are fat.
fn awkward_quadruped() -> Robot {
    let mut robot = built_in("quadruped");
    robot.imu_position_m = DVec3::new(0.05, 0.02, 0.03);
    robot.proxies.iter_mut().for_each(|proxy| proxy.radius_m *= 2.5);
    robot.joints[0].held = true;
    robot.joints[1].actuator.speed_limit_radps = 0.5;
    robot.joints[2].range_rad = [-0.1, 0.1].map(|side| robot.joints[2].actuator.nominal_rad + side);
    robot
}

#[test]
fn observations_and_reward_terms_are_what_the_poses_give() {
    let robot = awkward_quadruped();
    for form in FORMS {
        let mut run =
            Run::new(&[group(&robot, 1)], &TaskSettings { units: Units::Absolute, ..TaskSettings::calm() }, form);
        run.environments.set_levels(&[0.5]).unwrap();
        run.environments.set_commands(Some(&[COMMAND])).unwrap();
        run.wander(0..1, 0.0);
        let mut actions = vec![vec![0.0; 12]; 2];
        let (mut totals, mut steps_above_floor) = (HashMap::new(), 0);
        for step in 1..=60 {
            if step == 25 {
                run.environments.push(0, [0.0, 0.0, 1.5]).unwrap();
            }
            let before = run.environments.poses().unwrap().remove(0);
            let feet: Vec<_> = (0..4).map(|foot| run.foot(0, foot)).collect();
            actions.push(run.actions(step / 3, if step < 10 { 0.05 } else { 1.5 }));
            run.step(&actions[actions.len() - 1]);
            let now = run.environments.poses().unwrap().remove(0);
            check_observation(&robot, &run, &now, step, &actions[actions.len() - 1]);
            for (foot, &[_, down_s, up_s]) in feet.iter().enumerate() {
                let timers = [[0.0, 0.0, up_s + 0.02], [1.0, down_s + 0.02, 0.0]];
                assert!(timers.contains(&run.foot(0, foot)));
            }

            let found: HashMap<_, _> = run.environments.take_statistics().unwrap()[0].terms.named().collect();
            let up_s: Vec<_> = feet.iter().map(|foot| foot[2]).collect();
            for (name, expected) in expected_terms(&robot, [&before, &now], &actions, &up_s) {
                assert_close(name, found[name], expected, 1e-4);
                *totals.entry(name).or_insert(0.0) += expected;
            }
            let tracking = found["tracking_xy"] + found["tracking_yaw"];
            let earned = tracking + 0.5 * (0.05 - (found.values().sum::<f32>() - tracking - 0.05));
            assert_close("reward", run.outcomes[0].reward, 0.02 * (earned.max(0.0) + 0.025), 1e-6);
            steps_above_floor += usize::from(earned > 0.0);
            if !run.outcomes[0].is(Status::Running) {
                break;
            }
        }
        assert!(steps_above_floor > 0 && totals.values().all(|&total| total > 2e-3), "{totals:?}");
    }
}

#[test]
fn a_step_is_four_physics_steps_towards_a_target_that_moves_at_the_speed_limit() {
    let mut robot = built_in("quadruped");
    robot.joints[1].actuator.speed_limit_radps = 2.0;
    robot.joints[2].actuator.torque_limit_nm = 0.1;
    let mut run = Run::new(
        &[group(&robot, 1)],
        &TaskSettings { units: Units::Absolute, ..TaskSettings::calm() },
        KernelForm::Table,
    );
    run.wander(0..1, 0.0);
    let mut physics = Physics::new(&GPU, &[group(&robot, 1)], KernelForm::Table).unwrap();
    physics.set_states(&run.environments.poses().unwrap()).unwrap();
    let mut actions = run.actions(0, 0.5);
    actions[1..3].copy_from_slice(&[50.0, -1.0]);
    run.step(&actions);
    assert_eq!(run.joint(0, 1)[2], 10.0);

    let target = |(joint, action): (&bodyshop_robots::Joint, &f32)| {
        let reach_rad = joint.actuator.speed_limit_radps * STEP_S;
        joint.actuator.nominal_rad + (robot.action_scale_rad * f64::from(*action)).clamp(-reach_rad, reach_rad)
    };
    let targets: Vec<_> = robot.joints.iter().zip(&actions).map(target).collect();
    physics.set_targets(&physics.target_rows([targets.as_slice()])).unwrap();
    let (mut squares, mut power_w) = (0.0, 0.0);
    for _ in 0..4 {
        let State { angles_rad, velocities_radps, .. } = physics.states().unwrap().remove(0);
        for (index, motor) in robot.joints.iter().map(|joint| joint.actuator).enumerate() {
            let demand_nm = motor.kp_nm * (targets[index] - angles_rad[index]) - motor.kd_nms * velocities_radps[index];
            let torque_nm = demand_nm.clamp(-motor.torque_limit_nm, motor.torque_limit_nm);
            squares += torque_nm.powi(2) / 4.0;
            power_w += (torque_nm * velocities_radps[index]).max(0.0) / 4.0;
        }
        physics.step(1).unwrap();
    }
    assert!(largest_difference(&physics.states().unwrap()[0], &run.environments.poses().unwrap()[0]) < 1e-3);
    let sums = run.environments.take_statistics().unwrap()[0];
    assert_close("torque", sums.terms.torque / 4e-4, squares / 12.0, 1e-3);
    assert_close("power term", sums.terms.power / 4e-4, power_w / 12.0, 1e-3);
    assert_close("power", sums.power_w, power_w, 1e-3);
    assert_close("saturation", sums.saturation, 1.0 / 12.0, 1e-6);
    let (velocity, command) = (&run.row(0)[At::VELOCITY..], &run.row(0)[At::COMMAND..]);
    assert_close("error", sums.tracking_error_mps, mean(2, |axis| (velocity[axis] - command[axis]).abs().into()), 1e-6);
    assert_close("standing error", sums.standing_error_mps, mean(2, |axis| command[axis].abs().into()), 1e-6);
}

#[test]
fn a_zero_command_holds_every_joint_and_asks_for_no_air_time() {
    let robot = built_in("quadruped");
    let mut run = Run::new(&[group(&robot, 2)], &TaskSettings::calm(), KernelForm::Table);
    run.environments.set_commands(Some(&[[0.0; 3], COMMAND])).unwrap();
    run.wander(0..10, 0.3);
    assert!((0..12).all(|joint| run.joint(0, joint)[3] == 1.0 && run.joint(1, joint)[3] == 0.0));
    let [still, moving] = [0, 1].map({
        let sums = run.environments.take_statistics().unwrap();
        move |env| sums[env].terms
    });
    assert!(still.held_joints > 0.0 && still.air_time == 0.0);
    assert!(moving.held_joints == 0.0 && moving.air_time > 0.0);
}
