//! Refines a design by rollouts, in the directions that the critic ranks highest.
//!
//! Each round perturbs every direction at once, with signs from the columns of a Hadamard matrix, and rolls each
//! perturbation out beside its opposite on the same episodes. The columns are orthogonal, so every episode informs
//! every slope and no direction adds noise to another; what the slopes leave unexplained measures the noise.
//!
//! The same episodes give the slopes of the guarded figure. Each round puts the least price on it at which the move is
//! predicted to end within its limit.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::index;
use rand_pcg::Pcg64;

use super::draft::Draft;
use super::effort::Refinement;
use super::yardstick::Marks;
use crate::{DesignSpace, Parameter, Part};

/// How much of its evidence a direction keeps from one round to the next.
const MEMORY: f32 = 0.5;
/// Differences are clipped at this many times their median size, so that one stumble does not decide a round.
const CLIP: f32 = 4.0;

/// Evidence of this many standard errors counts as clear.
const CLEAR: f32 = 2.0;
/// What is left of a direction's stride after it has overshot.
const AFTER_OVERSHOOT: f32 = 0.6;

/// The prices that are tried, in merit for each unit of burden.
const PRICES: [f32; 12] = [0.0, 0.05, 0.1, 0.17, 0.25, 0.35, 0.5, 0.7, 1.0, 1.5, 2.5, 5.0];

/// The coordinates that a direction moves, and by how much.
type Direction = Vec<(usize, f32)>;

/// The refinement of one design.
pub(crate) struct Refiner {
    space: Arc<DesignSpace>,
    settings: Refinement,
    directions: Vec<Direction>,
    /// This round's Hadamard column and sign for each direction.
    columns: Vec<(usize, f32)>,
    /// The running slope of each direction, in standard errors.
    evidence: Vec<f32>,
    /// The share of the stride that each direction takes.
    caution: Vec<f32>,
    /// The price of burden in each round.
    prices: Vec<f32>,
    /// The start, then the design after each round.
    pub course: Vec<Vec<f32>>,
}

/// Variables and the robot's own coordinates, then single coordinates by the size of the critic's gradient. What is left of the
/// gradient makes one more direction for each parameter type.
fn choose_directions(space: &DesignSpace, gradient: &[f32], count: usize) -> Vec<Direction> {
    let coordinates = space.coordinates();
    let weight = |index: usize| match coordinates[index].part {
        Part::Robot => f32::INFINITY,
        _ => gradient[index].abs() * space.multiplicity(index),
    };
    let mut ranked: Vec<usize> = space.independent().collect();
    ranked.sort_by(|&left, &right| weight(right).total_cmp(&weight(left)));
    let singles = if ranked.len() <= count { ranked.len() } else { count - (count / 4).min(12) };
    let (single, others) = ranked.split_at(singles);

    let of_type = |parameter: Parameter| -> Direction {
        let members = others.iter().filter(|&&index| coordinates[index].parameter == parameter && weight(index) > 0.0);
        members.map(|&index| (index, gradient[index])).collect()
    };
    let length = |direction: &Direction| direction.iter().map(|(_, slope)| slope.abs()).sum::<f32>();
    let mut shared: Vec<Direction> = Parameter::all().map(of_type).filter(|direction| !direction.is_empty()).collect();
    shared.sort_by(|left, right| length(right).total_cmp(&length(left)));

    let mirrored_unit = |direction: Direction| {
        let largest = direction.iter().map(|(_, slope)| slope.abs()).fold(0.0, f32::max);
        let mut entries = Direction::new();
        for (index, slope) in direction {
            let (twin, sign) = coordinates[index].twin;
            entries.push((index, slope / largest));
            entries.extend((twin != index).then_some((twin, sign * slope / largest)));
        }
        entries
    };
    single.iter().map(|&index| vec![(index, 1.0)]).chain(shared).take(count).map(mirrored_unit).collect()
}

impl Refiner {
    pub fn new(Draft { space, design }: &Draft, gradient: &[f32], settings: Refinement) -> Self {
        let directions = choose_directions(space, gradient, settings.directions.min(settings.pairs / 2));
        Self {
            space: space.clone(),
            settings,
            evidence: vec![0.0; directions.len()],
            caution: vec![1.0; directions.len()],
            directions,
            columns: Vec::new(),
            prices: Vec::new(),
            course: vec![design.clone()],
        }
    }

    /// The design that it has reached.
    pub fn draft(&self) -> Draft {
        Draft { space: self.space.clone(), design: self.course[self.course.len() - 1].clone() }
    }

    /// What a unit of burden has been worth in merit, as the median over the rounds.
    pub fn price(&self) -> f64 {
        let mut prices = self.prices.clone();
        prices.sort_by(f32::total_cmp);
        prices.get(prices.len().saturating_sub(1) / 2).map_or(0.0, |&price| f64::from(price))
    }

    /// Whether the last move was free to ignore the limit.
    pub fn has_slack(&self) -> bool {
        self.prices.last() == Some(&0.0)
    }

    fn sign(&self, pair: usize, direction: usize) -> f32 {
        let (column, sign) = self.columns[direction];
        if (pair & column).count_ones().is_multiple_of(2) { sign } else { -sign }
    }

    fn moved(&self, amount: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut design = self.course[self.course.len() - 1].clone();
        for (index, direction) in self.directions.iter().enumerate() {
            let amount = amount(index);
            direction.iter().for_each(|&(coordinate, share)| design[coordinate] += amount * share);
        }
        self.space.project(&design)
    }

    /// The designs to roll out. Entries `2i` and `2i + 1` are opposites, and must share their episodes.
    pub fn ask(&mut self, rng: &mut Pcg64) -> Vec<Vec<f32>> {
        let columns = index::sample(rng, self.settings.pairs, self.directions.len());
        self.columns = columns.into_iter().map(|column| (column, if rng.random() { 1.0 } else { -1.0 })).collect();
        let spread = self.settings.spread;
        let design = |at: usize| self.moved(|direction| [spread, -spread][at % 2] * self.sign(at / 2, direction));
        (0..2 * self.settings.pairs).map(design).collect()
    }

    /// The change in the pairs' difference that each direction accounts for.
    fn slopes(&self, differences: &[f32]) -> Vec<f32> {
        let sum = |direction| {
            differences.iter().enumerate().map(|(pair, gain)| self.sign(pair, direction) * gain).sum::<f32>()
        };
        (0..self.directions.len()).map(|direction| sum(direction) / differences.len() as f32).collect()
    }

    /// Moves each direction by how sure its slope is, which needs no scale for the differences.
    fn step(&self, differences: &[f32]) -> Step {
        let (slopes, pairs) = (self.slopes(differences), differences.len() as f32);
        let squares = |values: &[f32]| values.iter().map(|value| value * value).sum::<f32>();
        // The floor keeps rounding error from passing for evidence where there is no noise.
        let unexplained = (squares(differences) - pairs * squares(&slopes)).max(1e-4 * squares(differences));
        let standard_error = (unexplained / (pairs - slopes.len() as f32) / pairs).sqrt().max(1e-9);
        let (mut evidence, mut caution) = (self.evidence.clone(), self.caution.clone());
        for ((evidence, caution), slope) in evidence.iter_mut().zip(&mut caution).zip(slopes) {
            let fresh = slope / standard_error;
            if fresh * *evidence < 0.0 && fresh.abs().min(evidence.abs()) > CLEAR {
                *caution *= AFTER_OVERSHOOT;
            }
            // Old evidence may add to a weak slope, but never outvote a clear one.
            *evidence = MEMORY * evidence.clamp(-CLEAR, CLEAR) + fresh;
        }
        let [first, last] = self.settings.stride;
        let progress = (self.course.len() - 1) as f32 / (self.settings.rounds.max(2) - 1) as f32;
        let stride = first + (last - first) * progress;
        let sureness = |evidence: f32| evidence * evidence.abs() / (evidence * evidence + 6.0);
        let design = self.moved(|direction| stride * caution[direction] * sureness(evidence[direction]));
        Step { evidence, caution, design }
    }

    /// Takes the marks of the designs that were asked for, and by how much its own burden is over the limit.
    pub fn tell(&mut self, marks: &[Vec<Marks>], excess: f64) {
        let falls =
            marks.chunks(2).map(|pair| (Marks::mean(&pair[0]).fall_cost - Marks::mean(&pair[1]).fall_cost) as f32);
        let merits = clipped_differences(marks, |it| it.merit + it.fall_cost).into_iter().zip(falls);
        let merits: Vec<f32> = merits.map(|(merit, falls)| merit - falls).collect();
        let burdens = clipped_differences(marks, |it| it.burden);
        let (burden_slopes, spread) = (self.slopes(&burdens), self.settings.spread);
        let (here, ends) =
            (&self.course[self.course.len() - 1], [spread, -spread].map(|amount| self.moved(|_| amount)));
        // At the edge of its range, a direction's perturbations lie closer together.
        let added_burden = |design: &[f32]| -> f32 {
            let along = |(direction, slope): (&Direction, &f32)| {
                let lead =
                    direction.iter().max_by(|left, right| left.1.abs().total_cmp(&right.1.abs())).map_or(0, |it| it.0);
                let apart = ends[0][lead] - ends[1][lead];
                if apart == 0.0 { 0.0 } else { slope * (design[lead] - here[lead]) / apart }
            };
            self.directions.iter().zip(&burden_slopes).map(along).sum()
        };
        let at_price = |price: f32| {
            (
                price,
                self.step(
                    &merits.iter().zip(&burdens).map(|(merit, burden)| merit - price * burden).collect::<Vec<_>>(),
                ),
            )
        };
        let fits = |(_, step): &(f32, Step)| excess as f32 + added_burden(&step.design) <= 0.0;
        let (price, step) =
            PRICES.into_iter().map(at_price).find(fits).unwrap_or_else(|| at_price(PRICES[PRICES.len() - 1]));
        (self.evidence, self.caution) = (step.evidence, step.caution);
        self.prices.push(price);
        self.course.push(step.design);
    }
}

/// Where a round would leave a refiner.
struct Step {
    evidence: Vec<f32>,
    caution: Vec<f32>,
    design: Vec<f32>,
}

/// The mean difference in a figure within each pair of opposites.
fn clipped_differences(marks: &[Vec<Marks>], figure: fn(&Marks) -> f64) -> Vec<f32> {
    let of_pair = |pair: &[Vec<Marks>]| -> Vec<f32> {
        let difference = |(plus, minus): (&Marks, &Marks)| (figure(plus) - figure(minus)) as f32;
        pair[0].iter().zip(&pair[1]).map(difference).map(|gain| if gain.is_finite() { gain } else { 0.0 }).collect()
    };
    let differences: Vec<Vec<f32>> = marks.chunks(2).map(of_pair).collect();
    let mut sizes: Vec<f32> = differences.iter().flatten().map(|gain| gain.abs()).collect();
    let middle = sizes.len() / 2;
    let limit = CLIP * *sizes.select_nth_unstable_by(middle, f32::total_cmp).1;
    let mean = |gains: &Vec<f32>| gains.iter().map(|gain| gain.clamp(-limit, limit)).sum::<f32>() / gains.len() as f32;
    differences.iter().map(mean).collect()
}
