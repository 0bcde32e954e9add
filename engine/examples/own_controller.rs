//! Steps a batch of different robots under a controller of your own: `cargo run --release --example own_controller`.

use std::error::Error;

use bodyshop_engine::{Environments, Gpu, Group, KernelForm, ObservationLayout, Outcome, TaskSettings};
use bodyshop_robots::{Robot, resolve};

const ENVS_EACH: usize = 64;
const STEPS: usize = 200;

/// Makes up for the sag of each motor under load, by adding its error to its target a little at a time.
fn control(robot: &Robot, joints: &[f32], actions: &mut [f32]) {
    let joints = joints.chunks(ObservationLayout::JOINT_VALUES).take(robot.joints.len());
    for (action, joint) in actions.iter_mut().zip(joints) {
        let (angle_from_nominal_rad, last_action) = (joint[0], joint[2]);
        *action = last_action - 0.015 * angle_from_nominal_rad / robot.action_scale_rad as f32;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // Names, files and folders all work here.
    let names = ["quadruped", "quadruped-large", "hexapod"].map(String::from);
    let robots: Vec<Robot> =
        resolve(&names).into_iter().map(|(_, it)| it.map(|it| it.robot)).collect::<Result<_, _>>()?;
    let groups: Vec<Group> = robots.iter().map(|robot| Group { robot, envs: ENVS_EACH, slots: 1 }).collect();
    let mut environments = Environments::new(&Gpu::open(None)?, &groups, &TaskSettings::calm(), KernelForm::Auto)?;

    // Rows are padded to the largest robot, and run through the groups in order.
    let (envs, layout) = (environments.envs(), environments.layout());
    let mut actions = vec![0.0; envs * layout.max_joints];
    let mut observations = vec![0.0; envs * layout.width()];
    let mut outcomes = vec![Outcome::default(); envs];
    for _ in 0..STEPS {
        environments.step_host(&actions, &mut observations, &mut outcomes)?;
        let rows = observations.chunks(layout.width()).zip(actions.chunks_mut(layout.max_joints));
        for (env, (observation, actions)) in rows.enumerate() {
            control(&robots[env / ENVS_EACH], &observation[layout.joints_offset()..], actions);
        }
    }

    for (robot, observations) in robots.iter().zip(observations.chunks(ENVS_EACH * layout.width())) {
        let height_error = observations[ObservationLayout::HEIGHT];
        println!("{}: {:+.1}% from its standing height", robot.name, 100.0 * height_error);
        assert!(height_error.abs() < 0.03, "the controller should hold the stance");
    }
    Ok(())
}
