//! The paper's baselines on VGDS's objective.
//!
//! They search a space's independent coordinates, so that mirrored and frozen ones do not handicap them, and they
//! score on one fixed set of states, so that the points of different iterations can be compared.

use bodyshop_optimise::{Method, Optimiser, Trial};
use rayon::prelude::*;

use super::{ITERATIONS, Objective, Search};
use crate::{BoxError, Critic, DesignSpace};

/// The best design so far after each iteration of each search.
pub(super) fn evolve<C: Critic>(
    objective: &Objective<'_, C>,
    method: Method,
    searches: &[Search],
    seed: u64,
) -> Result<Vec<Vec<Vec<f32>>>, BoxError> {
    let space = |search: &Search| objective.space(search.robot);
    let mut courses: Vec<Vec<Vec<f32>>> =
        searches.iter().map(|search| vec![space(search).project(&search.start)]).collect();
    let begin = |(index, search): (usize, &Search)| {
        let start: Vec<f32> = space(search).independent().map(|at| courses[index][0][at]).collect();
        method.optimiser(&start, seed.wrapping_add(index as u64))
    };
    let mut optimisers: Vec<Box<dyn Optimiser>> = searches.iter().enumerate().map(begin).collect();
    let mut records = vec![f32::NEG_INFINITY; searches.len()];
    for _ in 0..ITERATIONS {
        let populations: Vec<Vec<Vec<f32>>> = optimisers.par_iter_mut().map(|optimiser| optimiser.ask()).collect();
        let (mut robots, mut designs) = (Vec::new(), Vec::new());
        for (search, population) in searches.iter().zip(&populations) {
            robots.extend(population.iter().map(|_| search.robot));
            designs.extend(population.iter().map(|point| space(search).expand(point.iter().copied())));
        }
        let scorer = objective.scorer(&robots);
        let scores: Vec<(f32, Option<Vec<f32>>)> = if method.needs_gradients() {
            scorer.slopes(&designs, 0)?.into_iter().map(|slope| (slope.value, Some(slope.gradient))).collect()
        } else {
            scorer.values(&designs, objective.minibatch(0))?.into_iter().map(|value| (value, None)).collect()
        };

        let mut scored = designs.into_iter().zip(scores);
        let mut trials = Vec::with_capacity(searches.len());
        for (((search, population), course), record) in
            searches.iter().zip(populations).zip(&mut courses).zip(&mut records)
        {
            let mut best = course[course.len() - 1].clone();
            let mut own = Vec::with_capacity(population.len());
            for (point, (design, (value, gradient))) in population.into_iter().zip(&mut scored) {
                let value = search.objective(value, &design);
                let gradient = gradient.map(|mut gradient| {
                    search.penalise(&mut gradient, &design);
                    independent_gradient(space(search), &gradient)
                });
                if value > *record {
                    (*record, best) = (value, design);
                }
                own.push(Trial { point, value, gradient });
            }
            trials.push(own);
            course.push(best);
        }
        optimisers.par_iter_mut().zip(&trials).for_each(|(optimiser, trials)| optimiser.tell(trials));
    }
    Ok(courses)
}

fn independent_gradient(space: &DesignSpace, gradient: &[f32]) -> Vec<f32> {
    space.independent().map(|index| gradient[index] * space.multiplicity(index)).collect()
}
