use std::collections::BTreeSet;

use bodyshop_design::{
    Constraints, Contest, DesignSpace, ITERATIONS, Method, Objective, Parameter, Rules, Search, search,
};

use crate::fixtures::{assert_close, build, quadruped, rng, robots};
use crate::models::{Analytic, ReadsEverything, backend};

#[test]
fn gradients_match_finite_differences_for_every_kind_of_coordinate() {
    let backend = backend(1 << 15);
    let bounded =
        toml::from_str("free = ['mass', 'size']\nmax_mass_kg = 11\nbounds = [{ quantity = 'link_mass_kg', names = ['trunk'], min = 6.5 }]")
            .unwrap();
    let parts = Constraints { motors: bodyshop_robots::motors::builtin().to_vec(), ..Constraints::default() };
    let mut felt = BTreeSet::new();
    for constraints in [Constraints::paper(), parts, bounded] {
        let space = DesignSpace::new(&robots()[1], &constraints).unwrap();
        let objective = Objective::new(&ReadsEverything, &[&space], 64, 0, &backend).unwrap();
        let design = space.sample(&mut rng(1), 0.3);
        let gradient = objective.scorer(&[0]).slopes(&[&design], 0).unwrap().remove(0).gradient;
        let step = 0.02;
        let inside = |&index: &usize| {
            let [min, max] = space.coordinates()[index].range;
            (min + 2.0 * step..max - 2.0 * step).contains(&design[index])
        };
        let indices: Vec<usize> = space.independent().filter(inside).collect();
        // One coordinate alone is projected onto the mirrored designs, which is what the gradient is taken along.
        let nudged = |(index, by): (usize, f32)| {
            let mut design = design.clone();
            design[index] += by;
            design
        };
        let designs: Vec<Vec<f32>> =
            indices.iter().flat_map(|&index| [(index, step), (index, -step)]).map(nudged).collect();
        let values = objective.scorer(&vec![0; designs.len()]).values(&designs, 0..64).unwrap();
        for (&index, pair) in indices.iter().zip(values.chunks(2)) {
            let (measured, coordinate) = ((pair[0] - pair[1]) / (2.0 * step), &space.coordinates()[index]);
            assert!(
                (measured - gradient[index]).abs() < 1.5e-3 + 0.01 * measured.abs(),
                "{coordinate:?}: {measured} against {}",
                gradient[index]
            );
            felt.extend((measured.abs() > 4e-3).then_some(coordinate.parameter));
        }
    }
    // The gait clock is no part of a description.
    assert_eq!(felt, Parameter::all().filter(|&it| it != Parameter::Clock).collect());
}

#[test]
fn gradients_are_finite_at_zero_and_do_not_depend_on_the_chunks() {
    let spaces = robots().map(|robot| DesignSpace::new(&robot, &Constraints::paper()).unwrap());
    let zeros = [0, 1, 0].map(|robot| vec![0.0; spaces[robot].dim()]);
    let [whole, chunked] = [1 << 15, 64].map(|states_per_pass| {
        let backend = backend(states_per_pass);
        let objective = Objective::new(&ReadsEverything, &[&spaces[0], &spaces[1]], 128, 0, &backend).unwrap();
        let scorer = objective.scorer(&[0, 1, 0]);
        let gradients = scorer.slopes(&zeros, 0).unwrap().into_iter().flat_map(|slope| slope.gradient);
        gradients.chain(scorer.values(&zeros, 0..128).unwrap()).collect::<Vec<f32>>()
    });
    assert_close(&whole, &chunked, 1e-3);
}

#[test]
fn every_method_climbs_and_vgds_finds_the_penalised_optimum() {
    let constraints = toml::from_str("only = ['action_scale', 'kp', 'kd']").unwrap();
    let (space, backend) = (DesignSpace::new(&quadruped(), &constraints).unwrap(), backend(1 << 13));
    let model = Analytic::new(0.361, |_| 0.0);
    let objective = Objective::new(&model, &[&space], 64, 0, &backend).unwrap();
    let start = space.expand([0.8, -0.7, -0.6]);
    let at_start = objective.scorer(&[0]).values(&[&start], 0..64).unwrap()[0];
    let searches = [Search { robot: 0, start, penalty: 100.0 }];
    for method in Method::all() {
        let trajectory = search(&objective, method, &searches, 1).unwrap().remove(0);
        assert_eq!(trajectory.iterates.len(), ITERATIONS + 1);
        let top = if method == Method::PenaltyOnly { 0.0 } else { 40.0 };
        assert!(
            trajectory.objective - top > 0.2 * (at_start - 40.0),
            "{method}: {} from {at_start}",
            trajectory.objective
        );
        let action_scale = build(&space, trajectory.result()).action_scale_rad;
        match method {
            Method::Vgds => {
                assert!((action_scale - 0.358).abs() < 0.01 && trajectory.result()[6].abs() < 0.25, "{action_scale}")
            }
            Method::PenaltyOnly => assert!((action_scale - 0.3).abs() < 0.015, "{action_scale}"),
            Method::Population(_) => {}
        }
    }
}

#[test]
fn a_contest_tells_the_critics_share_from_the_penaltys() {
    let (space, backend) = (DesignSpace::new(&quadruped(), &Constraints::paper()).unwrap(), backend(1 << 13));
    let model = Analytic::new(0.36, crate::models::likes_larger_actions);
    let contest =
        Contest::new(&model, &backend, &space, Rules { starts: 4, episodes: 64, bank_states: 64, seed: 1 }).unwrap();
    let [vgds, penalty_only] =
        [Method::Vgds, Method::PenaltyOnly].map(|method| contest.search(method, 100.0, 4).unwrap());
    let scores = contest.score(&[contest.unchanged(), vgds, penalty_only]).unwrap();
    let gains: Vec<f64> = scores.iter().map(|score| score.gain.mean).collect();
    assert!(gains[0] > 0.0 && gains[1] > gains[0] + 1.0 && (gains[2] - gains[0]).abs() < 1.0, "{gains:?}");
}
