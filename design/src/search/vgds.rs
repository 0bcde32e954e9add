//! Value-gradient design search: projected Adam, with the paper's settings.

use rayon::prelude::*;

use super::{ITERATIONS, Objective, Scorer, Search};
use crate::{BoxError, Critic, DesignSpace};

const RATE: f32 = 0.05;
const LARGEST_MOVE: f32 = 0.1;
const DECAY: [f32; 2] = [0.9, 0.999];

struct Climber<'a> {
    space: &'a DesignSpace,
    search: &'a Search,
    iterates: Vec<Vec<f32>>,
    moments: Vec<[f32; 2]>,
}

impl Climber<'_> {
    fn position(&self) -> &[f32] {
        &self.iterates[self.iterates.len() - 1]
    }

    fn step(&mut self, mut gradient: Vec<f32>) {
        let mut design = self.position().to_vec();
        self.search.penalise(&mut gradient, &design);
        let filled = DECAY.map(|decay| 1.0 - decay.powi(self.iterates.len() as i32));
        for ((entry, [mean, square]), slope) in design.iter_mut().zip(&mut self.moments).zip(gradient) {
            let slope = if slope.is_finite() { slope } else { 0.0 };
            *mean += (1.0 - DECAY[0]) * (slope - *mean);
            *square += (1.0 - DECAY[1]) * (slope * slope - *square);
            *entry +=
                (RATE * *mean / filled[0] / ((*square / filled[1]).sqrt() + 1e-8)).clamp(-LARGEST_MOVE, LARGEST_MOVE);
        }
        self.iterates.push(self.space.project(&design));
    }
}

/// The iterates of each search. Without a scorer, only the penalty pulls.
pub(super) fn climb<C: Critic>(
    objective: &Objective<'_, C>,
    scorer: Option<&Scorer<'_, '_, C>>,
    searches: &[Search],
) -> Result<Vec<Vec<Vec<f32>>>, BoxError> {
    let mut climbers = Vec::with_capacity(searches.len());
    for search in searches {
        let space = objective.space(search.robot);
        climbers.push(Climber {
            space,
            search,
            iterates: vec![space.project(&search.start)],
            moments: vec![[0.0; 2]; space.dim()],
        });
    }
    for step in 0..ITERATIONS {
        let designs: Vec<&[f32]> = climbers.iter().map(Climber::position).collect();
        let gradients: Vec<Vec<f32>> = match scorer {
            Some(scorer) => scorer.slopes(&designs, step)?.into_iter().map(|slope| slope.gradient).collect(),
            None => designs.iter().map(|design| vec![0.0; design.len()]).collect(),
        };
        climbers.par_iter_mut().zip(gradients).for_each(|(climber, gradient)| climber.step(gradient));
    }
    Ok(climbers.into_iter().map(|climber| climber.iterates).collect())
}
