use bodyshop_design::{Constraints, DesignSpace, Effort, Estimate, Findings, Method, Plan, improvements, redesign};
use bodyshop_record::Redesign;

use crate::fixtures::robots;
use crate::models::{Analytic, backend, likes_larger_actions};

const SEED: u64 = 9;

fn run(model: &Analytic, random_starts: usize) -> Vec<Findings> {
    let spaces = robots().map(|robot| DesignSpace::new(&robot, &Constraints::default()).unwrap());
    let plan = Plan { method: Method::Vgds, effort: Effort::QUICK, random_starts, seed: SEED };
    redesign(model, &backend(1 << 13), &[&spaces[0], &spaces[1]], &plan, &|_, _| ()).unwrap()
}

fn redesigns(model: &Analytic, random_starts: usize) -> Vec<Redesign> {
    run(model, random_starts).into_iter().map(|findings| findings.study.redesign.unwrap()).collect()
}

#[test]
fn a_true_critic_earns_the_gain_and_verifying_seeds_choose_nothing() {
    let model = Analytic::new(0.36, likes_larger_actions);
    for redesign in redesigns(&model, 0) {
        assert!(redesign.gain.ci95()[0] > 1.2 && redesign.search_gain.mean > 1.2, "{:?}", redesign.gain);
        let scale = redesign.changes.iter().find(|change| change.quantity == "action scale").unwrap();
        assert!(scale.control && scale.before == 0.3 && scale.after == redesign.robot.action_scale_rad);
        assert_eq!(redesign.path.last().unwrap().robot, redesign.robot);
        assert!(redesign.groups.iter().any(|group| group.parameter == "action_scale" && group.gradient > 0.0));
    }
    let calls = model.calls.lock().unwrap();
    assert!(calls[1..calls.len() - 1].iter().flatten().all(|&seed| seed != SEED));
    assert!([&calls[0], &calls[calls.len() - 1]].into_iter().flatten().all(|&seed| seed == SEED));
}

#[test]
fn rollouts_overrule_a_wrong_critic_and_find_the_gain_themselves() {
    for redesign in redesigns(&Analytic::new(0.2, likes_larger_actions), 0) {
        assert!(redesign.candidates.iter().all(|candidate| candidate.value_gain > 0.0 && !candidate.chosen));
        assert!(redesign.rank_correlation.unwrap() < -0.5, "{:?}", redesign.rank_correlation);
        assert!(redesign.search_gain.mean == 0.0 && redesign.gain.mean > 1.0, "{:?}", redesign.gain);
    }
}

#[test]
fn noise_alone_is_no_improvement() {
    let gains: Vec<Estimate> =
        redesigns(&Analytic::new(0.36, |_| 40.0), 0).iter().map(|redesign| redesign.gain).collect();
    assert_eq!(improvements(&gains), [false, false]);
}

#[test]
fn random_starts_are_lifted() {
    for redesign in redesigns(&Analytic::new(0.36, likes_larger_actions), 3) {
        assert_eq!((redesign.lifts.len(), redesign.candidates.len()), (3, 9));
        assert!(redesign.lifts.iter().map(|lift| lift.gain_ci95[0]).sum::<f64>() > 0.0, "{:?}", redesign.lifts);
    }
}

#[test]
fn a_robot_that_falls_is_left_out_alone() {
    let findings =
        run(&Analytic::new(0.36, |robot| if robot.feet.len() == 4 { -1.0 } else { likes_larger_actions(robot) }), 0);
    assert!(!findings[0].study.rollouts.walks && findings[0].study.redesign.is_none());
    assert_eq!(&*findings[1].study.redesign.as_ref().unwrap().robot.name, "biped");
}

#[test]
fn a_batch_raises_the_bar_for_a_lone_marginal_gain() {
    let gain = |mean| Estimate { mean, standard_error: 1.0, count: 200 };
    assert_eq!(improvements(&[gain(2.2)]), [true]);
    assert_eq!(improvements(&[gain(1.9)]), [false]);
    assert_eq!(improvements(&[gain(2.2), gain(0.0), gain(0.0), gain(5.0)]), [false, false, false, true]);
    assert_eq!(improvements(&[gain(2.2), gain(5.0), gain(5.0), gain(5.0)]), [true; 4]);
}
