//! Uneven ground, against statics and against itself. The self-check compares it with MuJoCo.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use bodyshop_engine::{
    GRAVITY_MPS2, Ground, GroundObservation, KernelForm, ObservationLayout, Physics, State, Surface, TaskSettings,
};
use bodyshop_robots::ground::Block;
use bodyshop_robots::{Geometry, Pose, Robot};
use glam::{DQuat, DVec2, DVec3};

use crate::support::*;

fn surface(text: &str) -> Surface {
    text.parse().unwrap()
}

fn boxed(centre_m: DVec3, half_size_m: DVec3, turn_rad: f64) -> Surface {
    let world_from_block = Pose { position_m: centre_m, rotation: DQuat::from_rotation_z(turn_rad) };
    Ground { blocks: vec![Block { world_from_block, half_size_m }], ..Ground::default() }.into()
}

/// A biped with soles, with discs, and with capsules that lie along its feet.
fn bipeds() -> [Robot; 3] {
    let shod = |geometry, turn| {
        let mut robot = built_in("biped");
        for shape in robot.feet.iter_mut().flat_map(|foot| &mut foot.shapes) {
            (shape.geometry, shape.owner_from_shape) = (geometry, shape.owner_from_shape * Pose::turned(turn));
        }
        robot
    };
    [
        built_in("biped"),
        shod(Geometry::Cylinder { radius_m: 0.08, half_length_m: 0.012 }, DQuat::IDENTITY),
        shod(Geometry::Capsule { radius_m: 0.012, half_length_m: 0.07 }, DQuat::from_rotation_y(FRAC_PI_2)),
    ]
}

fn sole_centre_m(robot: &Robot, state: &State) -> DVec3 {
    let (trunk, foot) = (Pose { position_m: state.position_w_m, rotation: state.world_from_base }, &robot.feet[0]);
    (trunk * robot.poses(&state.angles_rad)[foot.body] * foot.shapes[0].owner_from_shape).position_m
}

fn upright_on(robots: &[Robot; 3], surfaces: &[Surface; 3]) -> Physics {
    let groups = robots.each_ref().map(|robot| group(robot, 1));
    let mut physics = Physics::on(&GPU, &groups, surfaces, KernelForm::Table).unwrap();
    physics.hold_trunks(&[true; 3]).unwrap();
    physics
}

#[test]
fn a_ridge_between_the_corners_of_a_sole_bears_it() {
    let robots = bipeds();
    let centres_m = robots.each_ref().map(|robot| sole_centre_m(robot, &State::standing(robot)));
    let ridges = centres_m.map(|centre_m| boxed(DVec3::X * centre_m.x, DVec3::new(0.02, 1.0, 0.1), 0.05));
    let mut physics = upright_on(&robots, &ridges);
    physics.step(40).unwrap();
    for ((robot, state), level_m) in robots.iter().zip(physics.states().unwrap()).zip(centres_m) {
        assert_close("the sole's rise", sole_centre_m(robot, &state).z - level_m.z, 0.1, 0.006);
    }
}

#[test]
fn the_corner_of_a_step_stops_a_sliding_sole_and_does_not_lift_it() {
    let robots = bipeds().map(|robot| Robot { ground_friction: 0.05, ..robot });
    let centres_m = robots.each_ref().map(|robot| sole_centre_m(robot, &State::standing(robot)));
    // A box that is turned so that its corner points at the toe.
    let steps =
        centres_m.map(|it| boxed(it.with_z(0.0) + DVec3::X * 0.27, DVec3::new(0.1, 0.1, 0.05), FRAC_PI_2 / 2.0));
    let mut physics = upright_on(&robots, &steps);
    let sliding = robots.each_ref().map(|robot| State { velocity_w_mps: DVec3::X * 0.5, ..State::standing(robot) });
    physics.set_states(&sliding).unwrap();
    physics.step(60).unwrap();
    let (robot, state) = (&robots[0], &physics.states().unwrap()[0]);
    let moved_m = sole_centre_m(robot, state) - centres_m[0];
    assert!(moved_m.x < 0.08 && moved_m.z.abs() < 0.02, "the sole moved by {moved_m}");
}

#[test]
fn the_ground_bears_a_standing_robots_weight() {
    let (robot, surfaces) = (built_in("quadruped"), ["slope:6", "rough:0.03", "steps:0.03"].map(surface));
    let mut physics = Physics::on(&GPU, &[group(&robot, 1); 3], &surfaces, KernelForm::Table).unwrap();
    let states = surfaces.map(|it| State::standing_on(&robot, &it.ground(), DVec2::new(0.85, 0.1)));
    physics.set_states(&states).unwrap();
    physics.step(800).unwrap();
    for report in physics.reports().unwrap() {
        let share = report.ground_force_w_n / (robot.mass_kg() * f64::from(GRAVITY_MPS2));
        assert!(share.distance(DVec3::Z) < 0.02, "the ground gives {share} of the weight");
    }
}

#[test]
fn ground_that_repeats_is_its_boxes_wherever_a_robot_is() {
    let robot = built_in("quadruped");
    let places_m = random_values(1, 12, 15.0);
    // The first lies on the seam between two repeats.
    let places_m = [[5.76, -5.76]].iter().chain(places_m.as_chunks().0).map(|at| at.map(f64::from).into());
    let (mut surfaces, mut states) = (Vec::new(), Vec::new());
    for (at_m, text) in places_m.zip(["rough:0.05", "steps:0.06"].iter().cycle()) {
        let ground = surface(text).ground();
        let nearby = Ground { blocks: ground.blocks_within(at_m, 1.0), ..Ground::default() };
        surfaces.extend([surface(text), Surface::Scene(Arc::new(nearby))]);
        states.extend(vec![State::standing_on(&robot, &ground, at_m); 2]);
    }
    let mut physics = Physics::on(&GPU, &vec![group(&robot, 1); states.len()], &surfaces, KernelForm::Table).unwrap();
    physics.set_states(&states).unwrap();
    for pair in flail(&mut physics, &vec![&robot; states.len()], 8, 0.2).chunks(2) {
        assert!(largest_difference(&pair[0], &pair[1]) < 0.02, "{pair:?}");
    }
}

fn run_on(terrain: &str, robot: &Robot, envs: usize) -> Run {
    let task = TaskSettings { terrain: terrain.parse().unwrap(), ..TaskSettings::calm() };
    Run::new(&[group(robot, envs)], &task, KernelForm::Table)
}

fn ground_seen(run: &Run, env: usize) -> GroundObservation {
    *bytemuck::from_bytes(bytemuck::cast_slice(&run.row(env)[run.environments.layout().ground_offset()..]))
}

#[test]
fn a_mix_is_drawn_by_the_seed_and_scaled_by_each_obstacles_level() {
    let (robot, envs) = (built_in("quadruped"), 96);
    let mut run = run_on("flat,slope:20,steps:0.1", &robot, envs);
    run.environments.reset(&Vec::from_iter((0..envs as u64).map(|env| env / 2))).unwrap();
    run.environments.set_ground_levels(&[[1.0; 3], [0.5, 1.0, 0.25]].repeat(envs / 2)).unwrap();
    run.wander(0..8, 0.0);
    let (mut counts, sums) = ([0; 3], run.environments.take_ground_sums().unwrap());
    for env in (0..envs).step_by(2) {
        let [full, eased] = [env, env + 1].map(|env| ground_seen(&run, env));
        let kind = usize::from(full.slope > 0.0) + 2 * usize::from(full.relief > 0.0);
        counts[kind] += 1;
        assert_close("the eased slope", eased.slope, [0.0, 10f64.to_radians().tan(), 0.0][kind], 1e-3);
        assert_close("the eased step", f64::from(eased.relief) * robot.task_size_m, [0.0, 0.0, 0.025][kind], 1e-5);
        assert_eq!(sums[env].steps, [[0.0; 3], [7.0, 0.0, 0.0], [0.0, 0.0, 7.0]][kind]);
        assert_close("the height", run.row(env)[ObservationLayout::HEIGHT], 0.0, 0.15);
    }
    assert!(counts.iter().all(|&count| count >= 8), "{counts:?}");
}

#[test]
fn a_robot_starts_on_the_ground_and_its_critic_sees_the_heights_around_it() {
    // Large enough to see the nearest stairs and stones from its start.
    let robot = Robot { task_size_m: 1.6, ..built_in("quadruped") };
    for text in ["slope:15", "rough:0.05", "steps:0.1"] {
        let (mut run, ground) = (run_on(text, &robot, 16), surface(text).ground());
        run.wander(0..1, 0.0);
        let mut highest = 0f32;
        for (env, state) in run.environments.poses().unwrap().iter().enumerate() {
            let trunk = Pose { position_m: state.position_w_m, rotation: state.world_from_base };
            let under_m = ground.height_at_m(trunk.position_m.truncate(), 0.0);
            assert_close("the height", trunk.position_m.z - under_m, robot.standing_height_m(), 0.02);
            let (seen, ahead) = (ground_seen(&run, env), (trunk.rotation * DVec3::X).truncate().normalize());
            for (aside, found) in [-1.0, 0.0, 1.0].into_iter().zip(seen.ahead) {
                let at_m = trunk.position_m.truncate() + 0.6 * robot.task_size_m * (ahead + aside * ahead.perp());
                let expected = (ground.height_at_m(at_m, 0.0) - under_m) / robot.task_size_m;
                assert_close(text, found - seen.beside[1], expected, 1e-4);
                highest = highest.max(found);
            }
        }
        assert!(highest > 0.02, "{text} looks flat");
    }
}

#[test]
fn ground_that_cannot_be_simulated_is_refused() {
    let robot = built_in("quadruped");
    let on = |surface| Physics::on(&GPU, &[group(&robot, 1)], &[surface], KernelForm::Table);
    assert_refused(on(boxed(DVec3::NAN, DVec3::ONE, 0.0)), "its box 0");
    let crowd = vec![Block { world_from_block: Pose::IDENTITY, half_size_m: DVec3::ONE }; 256];
    assert_refused(on(Ground { blocks: crowd, ..Ground::default() }.into()), "more than 255 boxes close together");
    let mut run = run_on("steps:0.1", &robot, 1);
    assert_refused(run.environments.set_settings(&TaskSettings::calm()), "keeps its terrain");
}
