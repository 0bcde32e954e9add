//! The paired difference between two robots, in every figure of their summaries.

use std::collections::BTreeMap;

use crate::{Episode, Estimate};

/// The 95% interval of a robot's figure less its baseline's, by the figure's key in a [`Summary`](crate::Summary).
pub type Versus = BTreeMap<String, [f64; 2]>;

/// An episode's part in the numerator and the denominator of a figure.
type Parts = fn(&Episode) -> [f64; 2];

fn over_time(episode: &Episode, value: f32) -> [f64; 2] {
    [f64::from(value), 1.0].map(|it| it * f64::from(episode.steps))
}

const FIGURES: [(&str, Parts); 10] = [
    ("return", |it| [it.total_reward.into(), 1.0]),
    ("fall_rate", |it| [it.fell.into(), 1.0]),
    ("tracking_error_mps", |it| over_time(it, it.tracking_error_mps)),
    ("standing_error_mps", |it| over_time(it, it.standing_error_mps)),
    ("power_w", |it| over_time(it, it.power_w)),
    ("electrical_power_w", |it| over_time(it, it.electrical_power_w)),
    ("heat_w", |it| over_time(it, it.heat_w)),
    ("speed_mps", |it| over_time(it, it.speed_mps)),
    ("saturation", |it| over_time(it, it.saturation)),
    ("cost_of_transport", |it| [it.electrical_power_w, it.transport_w].map(|power_w| over_time(it, power_w)[0])),
];

/// A figure is a ratio of sums. These values have it as their mean and, to first order, its variance.
fn linearised(episodes: &[Episode], parts: Parts) -> Option<impl Iterator<Item = f64>> {
    let [above, below] = [0, 1].map(|side| Estimate::of(episodes.iter().map(|it| parts(it)[side])).mean);
    let ratio = above / below;
    (below > 0.0).then(|| {
        episodes.iter().map(parts).map(move |[own_above, own_below]| ratio + (own_above - ratio * own_below) / below)
    })
}

/// From episodes that are paired by their order. A figure that either robot lacks is left out.
pub fn versus(own: &[Episode], baseline: &[Episode]) -> Versus {
    let interval = |(key, parts): (&str, Parts)| {
        let differences =
            linearised(own, parts)?.zip(linearised(baseline, parts)?).map(|(own, baseline)| own - baseline);
        Some((key.to_owned(), Estimate::of(differences).ci95()))
    };
    FIGURES.into_iter().filter_map(interval).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Summary;

    #[test]
    fn each_interval_is_centred_on_the_difference_of_the_summaries_and_pairing_narrows_it() {
        let episodes = |extra_w: f32, cut: u32| -> Vec<Episode> {
            let episode = |index: u32| Episode {
                steps: 1000 - cut * (index % 3),
                total_reward: index as f32,
                fell: index % 3 * cut > 0,
                electrical_power_w: 50.0 + 10.0 * index as f32 + extra_w,
                transport_w: 40.0 + index as f32,
                ..Episode::default()
            };
            (0..20).map(episode).collect()
        };
        let (own, baseline) = (episodes(3.0, 100), episodes(0.0, 0));
        let [after, before] = [&own, &baseline].map(|it| serde_json::json!(Summary::of(it)));
        let intervals = versus(&own, &baseline);
        assert_eq!(intervals.len(), FIGURES.len());
        for (key, [low, high]) in intervals {
            let difference = after[&key].as_f64().unwrap() - before[&key].as_f64().unwrap();
            assert!(((low + high) / 2.0 - difference).abs() < 1e-9, "{key}");
        }
        let [low, high] = versus(&episodes(3.0, 0), &baseline)["electrical_power_w"];
        assert!((low - 3.0).abs() < 1e-9 && (high - 3.0).abs() < 1e-9);
    }
}
