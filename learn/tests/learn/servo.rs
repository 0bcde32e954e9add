//! A servo's gains belong to the controller.

use bodyshop_design::{Evaluator, Summary, Trial};
use bodyshop_learn::{Agent, Backend, Model};

use crate::support::{compute, robots};

#[test]
fn a_robot_with_stiff_damped_servos_walks_under_the_guessed_controller() {
    let mut servo = robots(&["quadruped"]).remove(0);
    for joint in &mut servo.joints {
        (joint.actuator.kp_nm, joint.actuator.kd_nms, joint.damping_nms) = (100.0, 0.0, 2.0);
    }
    let agent = Agent::new(&Model::shipped().unwrap(), compute(Backend::Cpu));
    let robot = &servo.with_guessed_controller();
    let trial = Trial { robot, episodes: 32, steps: 500, seed: 0, forward_mps: None };
    let summary = Summary::of(&agent.run(&[trial]).unwrap()[0]);
    assert!(summary.walks, "{summary:?}");
}
