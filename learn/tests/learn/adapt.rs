use std::cell::Cell;

use bodyshop_design::{Constraints, Episode, Summary};
use bodyshop_engine::TaskSettings;
use bodyshop_learn::{Adaptation, Alone, Backend, Budget, Limit, Model};

use crate::support::{compute, robots};

/// The steps of one iteration.
const ITERATION: u64 = 1024 * 24;

#[test]
fn an_adaptation_stops_once_its_robot_walks_and_resumes_to_the_same_model() {
    let (model, robots, constraints) = (Model::shipped().unwrap(), robots(&["quadruped"]), Constraints::default());
    let task = TaskSettings { payload_kg: 2.0, episode_steps: 300, ..model.card.task.clone() };
    let adaptation = Adaptation {
        compute: compute(Backend::Cpu),
        collective: &Alone,
        robots: &robots,
        task: &task,
        constraints: &constraints,
        budget: Budget::UntilWalking(200 * ITERATION),
        refit_steps: 2 * ITERATION,
        seed: 0,
    };
    let (folder, seen) = (tempfile::tempdir().unwrap(), Cell::new(0));
    let stopped = adaptation.run(&model, folder.path(), &|| seen.get() > 0, &mut |progress| seen.set(progress.steps));
    assert!(stopped.unwrap().is_none());

    let mut reports = Vec::new();
    let adapted = adaptation.run(&model, folder.path(), &|| false, &mut |it| reports.push(*it)).unwrap().unwrap();
    assert_eq!((adapted.steps, &adapted.limits[..]), (24 * ITERATION, &[None][..]));
    let [first, .., last] = reports[..] else { panic!("{reports:?}") };
    assert!(first.steps == 2 * ITERATION && first.seconds_left > 0.0, "{first:?}");
    assert_eq!((last.steps, last.walking, last.seconds_left), (last.most_steps, 1, 0.0));
    assert!(adapted.model.card.task == task && adapted.model.policy != model.policy);

    let again = adaptation.run(&model, folder.path(), &|| false, &mut |_| panic!("it trained again")).unwrap();
    assert!(again.unwrap().model == adapted.model);
}

#[test]
fn a_robot_that_cannot_walk_is_given_up_with_its_limit() {
    let (model, mut robots) = (Model::shipped().unwrap(), robots(&["quadruped", "quadruped"]));
    robots[1].joints.iter_mut().for_each(|joint| joint.actuator.torque_limit_nm = 2.0);
    let adaptation = Adaptation {
        compute: compute(Backend::Cpu),
        collective: &Alone,
        robots: &robots,
        task: &TaskSettings { episode_steps: 300, ..model.card.task.clone() },
        constraints: &Constraints::default(),
        budget: Budget::Exactly(ITERATION),
        refit_steps: 0,
        seed: 0,
    };
    let folder = tempfile::tempdir().unwrap();
    let adapted = adaptation.run(&model, folder.path(), &|| false, &mut |_| {}).unwrap().unwrap();
    assert!(matches!(&adapted.limits[..], [None, Some(Limit::Torque { joint, .. })] if joint.contains("shank")));
}

#[test]
fn slow_motors_and_small_feet_are_named() {
    let robots = robots(&["quadruped", "point-foot-biped", "biped"]);
    let failure =
        |fell| Summary::of(&vec![Episode { fell, steps: 1, tracking_error_mps: 1.0, ..Episode::default() }; 2]);
    let (usual, fast) = (TaskSettings::default(), TaskSettings { speed_mps: Some(9.0), ..TaskSettings::default() });
    assert!(matches!(Limit::of(&robots[0], &fast, &failure(false)), Limit::Speed { .. }));
    assert!(matches!(Limit::of(&robots[1], &usual, &failure(true)), Limit::FootSize { .. }));
    assert_eq!(Limit::of(&robots[2], &usual, &failure(true)), Limit::Training);
}
