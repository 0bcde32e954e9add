//! Every method against functions whose optimum is known.

use bodyshop_optimise::{Method, Trial};

/// A bowl with its top, of 0, at `top` in every coordinate, and as steep as the design search's penalty.
fn bowl(top: f32) -> impl Fn(Vec<f32>) -> Trial {
    move |point| {
        let steepness = 100.0 / point.len() as f32;
        let value = -steepness * point.iter().map(|x| (x - top).powi(2)).sum::<f32>();
        Trial { value, gradient: Some(point.iter().map(|x| -2.0 * steepness * (x - top)).collect()), point }
    }
}

fn without_gradient(function: impl Fn(&[f32]) -> f32) -> impl Fn(Vec<f32>) -> Trial {
    move |point| Trial { value: function(&point), point, gradient: None }
}

/// The best trial of a whole search, or `None` if no value was finite.
fn maximise(
    method: Method,
    start: &[f32],
    seed: u64,
    iterations: usize,
    mut score: impl FnMut(Vec<f32>) -> Trial,
) -> Option<Trial> {
    let mut optimiser = method.optimiser(start, seed);
    let trials = (0..iterations).flat_map(|_| {
        let trials: Vec<Trial> = optimiser.ask().into_iter().map(&mut score).collect();
        optimiser.tell(&trials);
        trials
    });
    trials.filter(|trial| trial.value.is_finite()).max_by(|a, b| a.value.total_cmp(&b.value))
}

fn largest_miss(trial: Option<Trial>, optimum: f32) -> f32 {
    trial.unwrap().point.iter().map(|x| (x - optimum).abs()).fold(0.0, f32::max)
}

fn guided() -> impl Iterator<Item = Method> {
    Method::ALL.into_iter().filter(|&method| method != Method::Random)
}

#[test]
fn every_method_finds_the_top_of_a_bowl() {
    assert!(largest_miss(maximise(Method::Random, &[-0.4; 2], 0, 50, bowl(0.3)), 0.3) < 0.05);
    // In five dimensions, chance alone misses by about 0.2.
    for method in guided() {
        let miss = largest_miss(maximise(method, &[-0.4; 5], 1, 70, bowl(0.3)), 0.3);
        assert!(miss < 0.06, "{method} misses by {miss}");
    }
}

#[test]
fn every_method_reaches_a_corner_and_stays_in_the_box() {
    for method in guided() {
        let best = maximise(method, &[0.5, 0.5, 3.0], 2, 40, |point| {
            assert!(point.iter().all(|x| x.abs() <= 1.0), "{method} asks for {point:?}");
            bowl(1.5)(point)
        });
        assert!(largest_miss(best, 1.0) < 0.02, "{method}");
    }
}

#[test]
fn cma_es_follows_rosenbrocks_valley() {
    let rosenbrock = |point: &[f32]| {
        let terms = point.windows(2).map(|pair| [2.0 * pair[0], 2.0 * pair[1]]);
        -terms.map(|[x, y]| 100.0 * (y - x * x).powi(2) + (1.0 - x).powi(2)).sum::<f32>()
    };
    assert!(largest_miss(maximise(Method::CmaEs, &[0.0; 6], 3, 500, without_gradient(rosenbrock)), 0.5) < 1e-3);
}

#[test]
fn diagonal_cma_es_learns_the_scales_of_an_ellipsoid() {
    let ellipsoid = |point: &[f32]| -point.iter().zip(0..).map(|(x, i)| 1.08f32.powi(i) * x * x).sum::<f32>();
    assert!(largest_miss(maximise(Method::CmaEs, &[0.5; 120], 4, 1000, without_gradient(ellipsoid)), 0.0) < 1e-2);
}

#[test]
fn global_methods_leave_a_local_optimum_of_rastrigins_function() {
    let term = |x: f32| x * x - 10.0 * (std::f32::consts::TAU * x).cos();
    let rastrigin = |point: &[f32]| -point.iter().map(|x| term(2.5 * x)).sum::<f32>();
    for method in [Method::Pso, Method::De] {
        assert!(largest_miss(maximise(method, &[0.8; 2], 5, 100, without_gradient(rastrigin)), 0.0) < 0.01, "{method}");
    }
}

#[test]
fn guided_methods_beat_chance_at_the_size_of_a_quadruped() {
    let start: Vec<f32> = (0..358).map(|i| (i % 21) as f32 / 10.0 - 1.0).collect();
    let score = |method: Method| maximise(method, &start, 6, 50, bowl(0.0)).unwrap().value;
    let chance = score(Method::Random);
    // Sixty points cannot model 358 dimensions, so plain Bayesian optimisation is not expected to.
    for method in guided().filter(|&method| method != Method::Bo) {
        let value = score(method);
        assert!(value > chance, "{method} scores {value}, and chance {chance}");
    }
}

#[test]
fn a_seed_fixes_the_search() {
    for method in Method::ALL {
        let run = |seed| maximise(method, &[-0.9; 4], seed, 4, bowl(0.1));
        assert_eq!(run(7), run(7), "{method}");
        assert_ne!(run(7), run(8), "{method}");
    }
}

#[test]
fn scores_that_are_not_numbers_are_stepped_around() {
    for method in guided() {
        let best = maximise(method, &[-0.2; 2], 9, 50, |point| match point[0] {
            x if x < -0.25 => Trial { value: f32::NAN, gradient: Some(vec![f32::NAN; 2]), point },
            x if x > 0.7 => Trial { value: f32::INFINITY, ..bowl(0.3)(point) },
            _ => bowl(0.3)(point),
        });
        assert!(largest_miss(best, 0.3) < 0.15, "{method}");
    }
}

#[test]
fn flat_and_undefined_objectives_give_finite_points() {
    for method in Method::ALL {
        for (value, dimension) in [(1.0, 0), (1.0, 1), (1.0, 3), (f32::NAN, 3)] {
            let best = maximise(method, &vec![0.0; dimension], 10, 5, |point| {
                assert!(point.len() == dimension && point.iter().all(|x| x.is_finite()), "{method}");
                Trial { point, value, gradient: Some(vec![0.0; dimension]) }
            });
            assert_eq!(best.is_some(), value.is_finite());
        }
    }
}
