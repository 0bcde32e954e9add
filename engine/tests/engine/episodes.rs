//! How episodes begin and end, and what they draw.

use bodyshop_engine::{Disturbances, Group, KernelForm, Noise, ObservationLayout as At, State, Status, TaskSettings};
use bodyshop_robots::{Pose, Robot};
use glam::DVec3;

use crate::support::*;

const FORM: KernelForm = KernelForm::Unrolled;

#[test]
fn a_time_limit_shows_the_last_state_and_the_next_step_restarts() {
    let robot = built_in("quadruped");
    let mut short = Run::new(&[group(&robot, 1)], &TaskSettings { episode_steps: 3, ..Default::default() }, FORM);
    let mut long = Run::new(&[group(&robot, 1)], &TaskSettings::default(), FORM);
    let mut total = 0.0;
    for (step, status) in (0..).zip([Status::Restarted, Status::Running, Status::Running, Status::TimeLimit]) {
        short.wander(step..step + 1, 0.3);
        long.wander(step..step + 1, 0.3);
        assert!(short.outcomes[0].is(status));
        assert_eq!((&short.observations, short.outcomes[0].reward), (&long.observations, long.outcomes[0].reward));
        total += short.outcomes[0].reward;
    }
    short.step(&[f32::NAN; 12]);
    assert!(short.outcomes[0].is(Status::Restarted) && short.outcomes[0].reward == 0.0);
    assert_eq!(short.joint(0, 0)[2], 0.0);

    let sums = short.environments.take_statistics().unwrap()[0];
    assert_eq!((sums.steps, sums.episodes, sums.episode_steps, sums.falls), (3, 1, 3, 0));
    assert_eq!((sums.reward, sums.episode_returns), (total, total));
    assert_eq!(short.environments.take_statistics().unwrap()[0].steps, 0);
}

#[test]
fn a_robot_falls_by_height_or_by_tilt() {
    let mut limp = built_in("quadruped");
    limp.joints.iter_mut().for_each(|joint| joint.actuator.torque_limit_nm = 0.0);
    let biped = built_in("point-foot-biped");
    let by_tilt = TaskSettings { fall_height: 0.0, fall_tilt_rad: 0.3, ..TaskSettings::calm() };
    for (robot, settings, value, threshold) in
        [(&limp, TaskSettings::calm(), At::HEIGHT, -0.6), (&biped, by_tilt, At::GRAVITY + 2, -(0.3f32.cos()))]
    {
        let mut run = Run::new(&[group(robot, 1)], &settings, KernelForm::Table);
        run.wander(0..1, 0.0);
        let side = |run: &Run| run.row(0)[value] > threshold;
        let upright = side(&run);
        for step in 1..200 {
            run.wander(step..step + 1, 0.3);
            assert_eq!(run.outcomes[0].is(Status::Fell), side(&run) != upright);
            if run.outcomes[0].is(Status::Fell) {
                break;
            }
        }
        assert_eq!(run.environments.take_statistics().unwrap()[0].falls, 1);
    }
}

#[test]
fn a_single_episode_is_followed_by_idle_steps() {
    let robot = built_in("quadruped");
    let settings = TaskSettings { episode_steps: 8, single_episode: true, ..Default::default() };
    let mut run = Run::new(&[group(&robot, 4)], &settings, FORM);
    run.environments.stagger();
    run.wander(0..12, 0.1);
    assert!(run.outcomes.iter().all(|outcome| outcome.is(Status::Idle) && outcome.reward == 0.0));
    assert!(run.observations.iter().all(|&value| value == 0.0));
    let sums = run.environments.take_statistics().unwrap();
    assert_eq!(
        sums.iter().map(|sums| (sums.episodes, sums.steps)).collect::<Vec<_>>(),
        [(1, 8), (1, 6), (1, 4), (1, 2)]
    );
}

#[test]
fn a_queued_slot_waits_for_the_next_episode() {
    let robot = built_in("quadruped");
    let settings = TaskSettings { episode_steps: 2, ..TaskSettings::calm() };
    let mut run = Run::new(&[group(&robot, 1), Group { robot: &robot, envs: 3, slots: 2 }], &settings, FORM);
    let mut tall = robot.clone();
    tall.bodies.iter_mut().for_each(|body| body.parent_from_body.position_m *= 1.5);
    run.environments.set_designs(&[(2, &tall)]).unwrap();
    run.wander(0..1, 0.0);
    run.environments.queue_slots(&[0, 2, 1, 1]).unwrap();
    run.wander(1..3, 0.0);
    assert_eq!(run.environments.slots_in_use().unwrap(), [0, 1, 2, 1]);
    run.wander(3..4, 0.0);
    assert_eq!(run.environments.slots_in_use().unwrap(), [0, 2, 1, 1]);
    assert_eq!(run.row(1)[At::SLOT], 2.0);
    assert_close("height", run.environments.poses().unwrap()[1].position_w_m.z, tall.standing_height_m(), 2e-3);
    assert_refused(run.environments.queue_slots(&[1, 1, 1, 1]), "environment 0 cannot take slot 1");
}

fn clearance_m(robot: &Robot, state: &State) -> f64 {
    let trunk = Pose { position_m: state.position_w_m, rotation: state.world_from_base };
    let poses = robot.poses(&state.angles_rad);
    let soles = robot.feet.iter().flat_map(|foot| foot.shapes.iter().map(|shape| (shape, trunk * poses[foot.body])));
    let proxies = robot.proxies.iter().filter(|proxy| !proxy.on_foot);
    (soles.map(|(shape, pose)| -shape.extent_m(pose, DVec3::NEG_Z)))
        .chain(proxies.map(|proxy| (trunk * poses[proxy.body]).point(proxy.centre_m).z - proxy.radius_m))
        .fold(f64::MAX, f64::min)
}

#[test]
fn every_start_is_just_above_the_ground_and_level_zero_is_the_stance_at_rest() {
    let robots = ["humanoid", "hexapod", "humanoid"].map(built_in);
    let mut run = Run::new(&robots.each_ref().map(|robot| group(robot, 20)), &Default::default(), KernelForm::Table);
    run.environments.set_levels(&[1.0, 1.0, 0.0]).unwrap();
    run.wander(0..1, 0.0);
    for (env, state) in run.environments.poses().unwrap().into_iter().enumerate() {
        let robot = &robots[env / 20];
        assert_close("clearance", clearance_m(robot, &state), 0.001, 1e-5);
        let unturned = State { world_from_base: Default::default(), ..state };
        assert_eq!(largest_difference(&unturned, &State::standing(robot)) < 2e-3, env >= 40);
    }
}

#[test]
fn commands_follow_their_distribution() {
    let robot = Robot { task_size_m: 0.3, ..built_in("quadruped") };
    let envs = 4000;
    let mut run = Run::new(&[group(&robot, envs)], &TaskSettings::absolute(), FORM);
    let commands = |run: &Run| -> Vec<[f32; 3]> {
        (0..envs).map(|env| *run.row(env)[At::COMMAND..].first_chunk().unwrap()).collect()
    };
    run.wander(0..1, 0.0);
    let first = commands(&run);
    let values = first.as_flattened();
    assert!(values.iter().all(|value| *value == 0.0 || (0.0599..=0.6).contains(&value.abs())));
    assert_close("mean", values.iter().sum::<f32>() / values.len() as f32, 0.0, 0.01);
    assert_close("mean size", values.iter().map(|v| v.abs()).sum::<f32>() / values.len() as f32, 0.96 * 0.297, 0.01);
    let share = |count: usize| count as f64 / envs as f64;
    assert_close("standing", share(first.iter().filter(|command| **command == [0.0; 3]).count()), 0.041, 0.01);
    run.wander(1..11, 0.0);
    assert_close("redrawn", share(first.iter().zip(commands(&run)).filter(|(a, b)| *a != b).count()), 0.02, 0.007);

    run.environments.set_commands(Some(&vec![[0.1, 0.2, 0.3]; envs])).unwrap();
    run.wander(11..12, 0.0);
    assert!(commands(&run).iter().all(|command| *command == [0.1, 0.2, 0.3]));
}

#[test]
fn equal_seeds_pair_the_commands_and_noise_of_different_robots() {
    let (quadruped, hexapod) = (built_in("quadruped"), built_in("hexapod"));
    let hexapod = Robot { task_size_m: quadruped.task_size_m, task_scale: quadruped.task_scale, ..hexapod };
    let settings = TaskSettings { command_probability: 0.3, ..Default::default() };
    let mut run = Run::new(&[group(&quadruped, 2), group(&hexapod, 1)], &settings, KernelForm::Table);
    run.environments.reset(&[7, 7 | 1 << 40, 7]).unwrap();
    for step in 0..10 {
        run.wander(step..step + 1, 0.1);
        let noise = |env| run.row(env)[At::NOISY_GYRO] - run.row(env)[At::GYRO];
        assert_eq!(run.row(0)[At::COMMAND..][..3], run.row(2)[At::COMMAND..][..3]);
        assert_close("noise", noise(2), noise(0), 1e-6);
        assert!((noise(1) - noise(0)).abs() > 1e-5);
    }
}

#[test]
fn every_disturbance_and_every_noise_changes_a_rollout_unless_the_level_is_zero() {
    let robot = built_in("quadruped");
    let calm = TaskSettings::calm();
    let roll_out = |settings: &TaskSettings| {
        let mut run = Run::new(&[group(&robot, 4), group(&robot, 4)], settings, FORM);
        run.environments.set_levels(&[0.0, 1.0]).unwrap();
        run.wander(0..10, 1.0);
        run.observations
    };
    let baseline = roll_out(&calm);
    let (none, silent, usual) = (calm.disturbances, calm.noise, Disturbances::default());
    let disturbances = [
        Disturbances { push_probability: 0.3, push_mps: usual.push_mps, ..none },
        Disturbances { action_delay: usual.action_delay, ..none },
        Disturbances { joint_offset_rad: usual.joint_offset_rad, ..none },
        Disturbances { friction: usual.friction, ..none },
        Disturbances { softness: usual.softness, ..none },
        Disturbances { gravity_mps2: usual.gravity_mps2, ..none },
        Disturbances { start_angle_rad: usual.start_angle_rad, ..none },
        Disturbances { start_tilt_rad: usual.start_tilt_rad, ..none },
        Disturbances { start_velocity_mps: usual.start_velocity_mps, ..none },
        Disturbances { start_spin_radps: usual.start_spin_radps, ..none },
    ];
    let noises = [
        Noise { angle_rad: 0.03, ..silent },
        Noise { velocity_radps: 0.03, ..silent },
        Noise { gyro_radps: 0.03, ..silent },
        Noise { gravity: 0.03, ..silent },
    ];
    let disturbed = disturbances.map(|disturbances| TaskSettings { disturbances, ..calm.clone() });
    for settings in disturbed.into_iter().chain(noises.map(|noise| TaskSettings { noise, ..calm.clone() })) {
        let changes: Vec<_> = roll_out(&settings).iter().zip(&baseline).map(|(a, b)| (a - b).abs()).collect();
        let (level_zero, level_one) = changes.split_at(changes.len() / 2);
        assert!(level_zero.iter().all(|&change| change == 0.0), "{settings:?}");
        assert!(level_one.iter().any(|&change| change > 0.01), "{settings:?}");
    }
}
