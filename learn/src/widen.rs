//! Turns `small` networks into `wide` ones that give the same outputs and have room to learn more.
//!
//! Every width that differs is doubled, so each unit becomes a pair of twins. What reads a pair splits its weight
//! between them unevenly, which changes no sum and lets the twins drift apart in training.

use rand::RngExt;

use crate::model::layouts;
use crate::network::{NetworkShape, ParameterLayout, Preset};
use crate::seeds::{self, Purpose};
use crate::{LearnError, Model, ModelCard};

/// The layers that read a pool. Twin channels share their token out, so they halve their own values.
const POOL_READERS: [&str; 2] = ["policy.core.0.kernel", "critic.heads.0.kernel"];

/// The old index behind a new one. Doubled lines come first.
fn source(index: usize, added: usize) -> usize {
    if index < 2 * added { index / 2 } else { index - added }
}

fn widen(mut flat: &[f32], old: &ParameterLayout, new: &ParameterLayout, rng: &mut impl rand::Rng) -> Vec<f32> {
    let mut wide = Vec::with_capacity(new.count());
    for ((name, [old_rows, old_columns]), (_, [rows, columns])) in old.matrices().zip(new.matrices()) {
        let (own, later) = flat.split_at(old_rows * old_columns);
        let (added, half) = (rows - old_rows, if POOL_READERS.contains(&name) { 1.0 } else { 0.5 });
        let unevenness: Vec<f32> = (0..added * old_columns).map(|_| rng.random_range(-0.5..0.5)).collect();
        wide.extend((0..rows * columns).map(|at| {
            let row = at / columns;
            let from = source(row, added) * old_columns + source(at % columns, columns - old_columns);
            own[from] * unevenness.get(from).map_or(1.0, |uneven| half * (1.0 + [1.0, -1.0][row % 2] * uneven))
        }));
        flat = later;
    }
    wide
}

/// Extensions are whole matrices after the last, or rows after a matrix's last, and start at zero.
fn extend(flat: &[f32], old: &ParameterLayout, new: &ParameterLayout) -> Vec<f32> {
    let (mut values, mut old_shapes) = (flat.iter().copied(), old.matrices().map(|(_, shape)| shape));
    let mut extended = Vec::with_capacity(new.count());
    for (_, [rows, columns]) in new.matrices() {
        let end = extended.len() + rows * columns;
        extended.extend(values.by_ref().take(old_shapes.next().map_or(0, |[rows, columns]| rows * columns)));
        extended.resize(end, 0.0);
    }
    extended
}

impl Model {
    /// This model with its preset's present inputs and values, and if `uneven` a critic that sees the ground. Its old
    /// outputs stay as they are.
    pub(crate) fn extended(&self, uneven: bool) -> Self {
        let shape =
            NetworkShape { sees_ground: uneven || self.card.shape.sees_ground, ..self.card.shape.preset.shape() };
        let (old, new) = (layouts(&self.card.shape), layouts(&shape));
        Self {
            policy: extend(&self.policy, &old[0], &new[0]),
            critic: extend(&self.critic, &old[1], &new[1]),
            card: ModelCard { shape, ..self.card.clone() },
        }
    }

    /// This model with the networks of a preset. Only `small` can change, to `wide`.
    pub fn resized(self, preset: Preset) -> Result<Self, LearnError> {
        match (self.card.shape.preset, preset) {
            (from, to) if from == to => Ok(self),
            (Preset::Small, Preset::Wide) => {
                let shape = self.card.shape.sized(preset);
                let mut rng = seeds::generator(0, Purpose::Weights, 0);
                let (old, new) = (layouts(&self.card.shape), layouts(&shape));
                Ok(Self {
                    policy: widen(&self.policy, &old[0], &new[0], &mut rng),
                    critic: widen(&self.critic, &old[1], &new[1], &mut rng),
                    card: ModelCard { shape, ..self.card },
                })
            }
            (from, to) => Err(LearnError::BadInput(
                format!("a {from:?} model cannot become {to:?}; only small can become wide").to_lowercase(),
            )),
        }
    }
}
