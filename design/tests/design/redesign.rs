use bodyshop_design::{Constraints, DesignSpace, Effort, Estimate, Method, Plan, improvements, redesign};
use bodyshop_record::{Adopted, Redesign, Study, adopt};
use bodyshop_robots::Robot;

use crate::fixtures::{quadruped, robots, thigh_m};
use crate::models::{Analytic, backend, likes_larger_actions};

const SEED: u64 = 9;

fn run(model: &Analytic, robots: &[Robot], constraints: &Constraints, random_starts: usize) -> Vec<Study> {
    let spaces: Vec<_> = robots.iter().map(|robot| DesignSpace::new(robot, constraints).unwrap()).collect();
    let plan = Plan { method: Method::Vgds, effort: Effort::QUICK, random_starts, seed: SEED };
    let findings = redesign(model, &backend(1 << 13), &spaces.iter().collect::<Vec<_>>(), &plan, &|_, _| ());
    findings.unwrap().into_iter().map(|findings| findings.study).collect()
}

fn studies(model: &Analytic, random_starts: usize) -> Vec<Study> {
    run(model, &robots(), &Constraints::default(), random_starts)
}

/// The quadruped's verdict, the robot that it exports, and its study.
pub fn result_of(model: &Analytic, constraints: &Constraints) -> (Adopted, Robot, Study) {
    let study = run(model, &[quadruped()], constraints, 0).remove(0);
    let adopted = adopt(&[&study])[0];
    let robot = match adopted {
        Adopted::Original => &study.original,
        Adopted::Retuned => &study.retuned.as_ref().unwrap().robot,
        Adopted::Redesign => &study.redesign.as_ref().unwrap().robot,
    };
    (adopted, robot.clone(), study)
}

fn redesigns(model: &Analytic, random_starts: usize) -> Vec<Redesign> {
    studies(model, random_starts).into_iter().map(|study| study.redesign.unwrap()).collect()
}

/// The thigh's length over the original's.
pub fn thigh(robot: &Robot) -> f64 {
    thigh_m(robot) / thigh_m(&quadruped())
}

#[test]
fn a_true_critic_earns_the_gain_and_verifying_seeds_choose_nothing() {
    let model = Analytic::new(0.36, likes_larger_actions);
    for redesign in redesigns(&model, 0) {
        assert!(redesign.gain.ci95()[0] > 1.2 && redesign.search_gain.mean > 1.2, "{:?}", redesign.gain);
        let scale = redesign.changes.iter().find(|change| change.quantity == "action scale").unwrap();
        assert!(!scale.hardware && scale.before == 0.3 && (scale.after - redesign.robot.action_scale_rad).abs() < 1e-5);
        assert!(redesign.groups.iter().any(|group| group.parameter == "action_scale" && group.gradient != 0.0));
    }
    let calls = model.calls.lock().unwrap();
    let (verifying, choosing) = calls.split_last().unwrap();
    assert!(choosing.iter().flatten().all(|call| call.0 != SEED) && verifying.iter().all(|call| call.0 == SEED));
}

#[test]
fn rollouts_overrule_a_wrong_critic_and_find_the_gain_themselves() {
    for redesign in redesigns(&Analytic::new(0.2, likes_larger_actions), 0) {
        assert!(redesign.candidates.iter().all(|candidate| candidate.value_gain > 0.0 && !candidate.chosen));
        assert!(redesign.rank_correlation.unwrap() < -0.5, "{:?}", redesign.rank_correlation);
        assert!(redesign.search_gain.mean < 0.3 && redesign.gain.mean > 1.0, "{:?}", redesign.gain);
    }
}

#[test]
fn a_mistuned_original_credits_the_controller_and_not_the_hardware() {
    // Longer legs would mend it as well as larger actions do.
    let model = Analytic::new(0.3, |robot| 40.0 - 50.0 * (robot.action_scale_rad * thigh(robot) / 0.42).ln().powi(2));
    let (adopted, robot, study) = result_of(&model, &Constraints::default());
    assert_eq!((adopted, &robot.bodies), (Adopted::Retuned, &study.original.bodies));
    let retuned = study.retuned.unwrap();
    assert!(retuned.gain.mean > 5.0 && retuned.changes.iter().all(|change| !change.hardware), "{retuned:?}");
}

#[test]
fn the_one_change_that_matters_is_kept_alone_and_in_whole_millimetres() {
    let (adopted, robot, study) = result_of(&Analytic::new(0.3, |robot| 40.0 * thigh(robot)), &Constraints::default());
    let redesign = study.redesign.unwrap();
    let hardware: Vec<_> = redesign.changes.iter().filter(|change| change.hardware).collect();
    assert_eq!((adopted, hardware.len(), &*hardware[0].part), (Adopted::Redesign, 1, "thigh"), "{hardware:?}");
    assert!(hardware[0].after > 240.0 && hardware[0].after.fract() == 0.0);
    assert!((1e3 * thigh_m(&robot) - hardware[0].after).abs() < 1e-3 && robot.mass_kg() > study.original.mass_kg());
    assert!(redesign.over_retuned.unwrap().percent.ci95()[0] > 10.0);
}

#[test]
fn a_mass_budget_is_kept_without_lightening_anything() {
    let most_kg = quadruped().mass_kg() + 0.03;
    let constraints =
        Constraints { max_mass_kg: Some(most_kg), only: vec!["length".parse().unwrap()], ..Constraints::default() };
    let (_, robot, study) = result_of(&Analytic::new(0.3, |robot| 40.0 * thigh(robot)), &constraints);
    assert!(robot.mass_kg() <= most_kg && robot.bodies[0] == study.original.bodies[0]);
}

#[test]
fn noise_alone_is_no_improvement() {
    assert_eq!(adopt(&studies(&Analytic::new(0.36, |_| 40.0), 0).iter().collect::<Vec<_>>()), [Adopted::Original; 2]);
}

#[test]
fn random_starts_are_lifted() {
    for redesign in redesigns(&Analytic::new(0.36, likes_larger_actions), 3) {
        assert_eq!((redesign.lifts.len(), redesign.candidates.len()), (3, 3 * Effort::QUICK.penalties.len()));
        assert!(redesign.lifts.iter().map(|lift| lift.gain_ci95[0]).sum::<f64>() > 0.0, "{:?}", redesign.lifts);
    }
}

#[test]
fn a_robot_that_falls_is_left_out_alone() {
    let studies = studies(
        &Analytic::new(0.36, |robot| if robot.feet.len() == 4 { -1.0 } else { likes_larger_actions(robot) }),
        0,
    );
    assert!(!studies[0].rollouts.walks && studies[0].redesign.is_none());
    assert_eq!(&*studies[1].redesign.as_ref().unwrap().robot.name, "biped");
}

#[test]
fn a_robot_that_falls_under_its_files_gains_gets_others() {
    let model = Analytic::new(0.3, |robot| if robot.joints[0].actuator.kp_nm == 20.0 { -1.0 } else { 40.0 });
    let (adopted, _, study) = result_of(&model, &Constraints::default());
    assert!(adopted == Adopted::Retuned && !study.rollouts.walks);
    // Unless its servos are fixed.
    let fixed = Constraints { freeze: ["kp", "kd"].map(|it| it.parse().unwrap()).into(), ..Constraints::default() };
    assert!(result_of(&model, &fixed).2.redesign.is_none());
}

#[test]
fn a_batch_raises_the_bar_for_a_lone_marginal_gain() {
    let gain = |mean| Estimate { mean, standard_error: 1.0, count: 200 };
    assert_eq!(improvements(&[gain(2.2)]), [true]);
    assert_eq!(improvements(&[gain(1.9)]), [false]);
    assert_eq!(improvements(&[gain(2.2), gain(0.0), gain(0.0), gain(5.0)]), [false, false, false, true]);
    assert_eq!(improvements(&[gain(2.2), gain(5.0), gain(5.0), gain(5.0)]), [true; 4]);
}
