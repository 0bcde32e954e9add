//! Torque against speed, and the energy and loads that are measured, against closed forms.

use bodyshop_engine::{KernelForm, PHYSICS_STEP_S, Physics, State, TaskSettings};
use bodyshop_robots::{Motor, Robot, motors};
use glam::DVec3;

use crate::support::*;

/// The most torque that a motor gives forwards at each speed, read off a flywheel in free fall.
fn torques_nm(motor: &Motor, speeds_radps: &[f64]) -> Vec<f64> {
    const FLYWHEEL_KGM2: f64 = 5.0;
    let mut robot = built_in("quadruped");
    robot.bodies[3].inertial.mass_kg *= 1e-3;
    robot.bodies[3].inertial.inertia_kgm2 *= 1e-3;
    let knee = &mut robot.joints[2];
    knee.fit(motor);
    (knee.armature_kgm2, knee.damping_nms, knee.friction_nm) = (FLYWHEEL_KGM2, 0.0, 0.0);
    let mut targets_rad = robot.nominal_rad();
    targets_rad[2] += 100.0;
    let start = |&speed_radps: &f64| {
        let mut state = State { position_w_m: DVec3::Z * 5.0, ..State::standing(&robot) };
        state.velocities_radps[2] = speed_radps;
        state
    };
    let mut physics = Physics::new(&GPU, &[group(&robot, speeds_radps.len())], KernelForm::Table).unwrap();
    physics.set_states(&speeds_radps.iter().map(start).collect::<Vec<_>>()).unwrap();
    physics.set_targets(&physics.target_rows(speeds_radps.iter().map(|_| targets_rad.as_slice()))).unwrap();
    physics.step(1).unwrap();
    let gained =
        physics.states().unwrap().into_iter().zip(speeds_radps).map(|(end, start)| end.velocities_radps[2] - start);
    gained.map(|gained_radps| gained_radps * FLYWHEEL_KGM2 / f64::from(PHYSICS_STEP_S)).collect()
}

#[test]
fn torque_falls_with_speed_where_the_data_give_it() {
    let row = |model| motors::builtin().iter().find(|motor| motor.model.as_deref() == Some(model)).unwrap();
    // 17 N·m until Km² · (42.9 rad/s − speed) is less, with Km = 1.34; and a line from 4.1 N·m to 4.8 rad/s.
    let cases = [
        (row("RS02"), [-40.0, 30.0, 38.0, 42.9, 45.0], [17.0, 17.0, 8.798, 0.0, -3.771]),
        (row("XM430-W350"), [-2.0, 0.0, 2.4, 4.8, 12.0], [4.1, 4.1, 2.05, 0.0, -4.1]),
        (&Motor::estimated(17.0, 42.9), [-40.0, 30.0, 38.0, 42.9, 45.0], [17.0; 5]),
    ];
    for (motor, speeds_radps, expected_nm) in cases {
        for (found_nm, expected_nm) in torques_nm(motor, &speeds_radps).into_iter().zip(expected_nm) {
            assert!((found_nm - expected_nm).abs() < 0.01, "{motor}: {found_nm} is not {expected_nm}");
        }
    }
}

fn evaluation(robots: &[&Robot], form: KernelForm) -> Run {
    let groups: Vec<_> = robots.iter().map(|robot| group(robot, 1)).collect();
    Run::new(&groups, &TaskSettings { single_episode: true, ..TaskSettings::calm() }, form)
}

#[test]
fn a_robot_at_rest_draws_its_motors_heat() {
    let robots = ["quadruped", "hexapod"].map(built_in);
    let mut run = evaluation(&robots.each_ref(), KernelForm::Table);
    run.wander(0..500, 0.0);
    run.environments.take_statistics().unwrap();
    let settling = run.environments.take_joint_meters().unwrap();
    run.wander(0..10, 0.0);
    let (sums, meters) = (run.environments.take_statistics().unwrap(), run.environments.take_joint_meters().unwrap());
    for (env, robot) in robots.iter().enumerate() {
        let mut heat_w = 0.0;
        for (index, joint) in robot.joints.iter().enumerate() {
            let torque_nm = (joint.actuator.kp_nm * f64::from(run.joint(env, index)[4])).abs();
            heat_w += (torque_nm / joint.motor.motor_constant_nm_per_sqrt_w).powi(2);
            let at = env * run.environments.layout().max_joints + index;
            assert_close("RMS torque", (meters[at].torque_squared / 10.0).sqrt(), torque_nm, 0.01);
            assert_close("peak torque", meters[at].peak_torque_nm, torque_nm, 0.05);
            assert!(meters[at].peak_speed_radps < 0.05 && settling[at].peak_speed_radps > meters[at].peak_speed_radps);
        }
        assert!(heat_w > 1.0);
        assert_close("heat", sums[env].heat_w / 10.0, heat_w, 0.01);
        assert_close("power", sums[env].electrical_power_w / 10.0, heat_w, 0.01);
    }
    let mut training = Run::new(&[group(&robots[0], 1)], &TaskSettings::calm(), KernelForm::Table);
    assert_eq!(training.environments.take_joint_meters().unwrap(), []);
}

#[test]
fn a_motor_without_losses_draws_its_positive_work_and_speed_counts_along_the_command() {
    let lossy = built_in("quadruped");
    let mut ideal = lossy.clone();
    ideal.joints.iter_mut().for_each(|joint| joint.motor.motor_constant_nm_per_sqrt_w = 1e6);
    let mut run = evaluation(&[&ideal, &lossy], KernelForm::Table);
    run.environments.set_commands(Some(&[[-0.3, 0.4, 0.0]; 2])).unwrap();
    run.wander(0..1, 0.0);
    let mut velocity_mps = [0.0; 2];
    for step in 1..30 {
        run.wander(step..step + 1, 1.0);
        let seen = &run.row(0)[bodyshop_engine::ObservationLayout::VELOCITY..];
        velocity_mps = [0, 1].map(|axis| velocity_mps[axis] + seen[axis]);
    }
    let [ideal_sums, lossy_sums] = run.environments.take_statistics().unwrap()[..] else { panic!("two robots") };
    assert_close("power", ideal_sums.electrical_power_w, ideal_sums.power_w, 1e-5);
    // Braking pays for some of the heat, and never for more than all of it.
    let (work_w, heat_w) = (lossy_sums.power_w, lossy_sums.heat_w);
    assert!(work_w < lossy_sums.electrical_power_w && lossy_sums.electrical_power_w < work_w + heat_w);
    assert_close("speed", ideal_sums.speed_mps, -velocity_mps[0], 1e-4);
    assert_close("command", ideal_sums.commanded_speed_mps, 0.3 * 29.0, 1e-4);
    let onward_mps = f64::from(0.8 * velocity_mps[1] - 0.6 * velocity_mps[0]);
    assert_close("transport", ideal_sums.transport_w, ideal.mass_kg() * 9.81 * onward_mps, 1e-3);
}
