//! What episodes say about a robot, and about the difference between two.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// What one episode scored. Errors, powers, speeds and saturation are means over its steps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Episode {
    /// The sum of rewards.
    pub total_reward: f32,
    /// Control steps until the fall or the time limit.
    pub steps: u32,
    /// Whether it ended in a fall.
    pub fell: bool,
    /// Absolute velocity error, averaged over the forward and sideways axes.
    pub tracking_error_mps: f32,
    /// What not moving would have scored under the same commands.
    pub standing_error_mps: f32,
    /// Positive mechanical power of all motors.
    pub power_w: f32,
    /// `Σ max(0, τω + (τ / Km)²)` over the motors.
    pub electrical_power_w: f32,
    /// `Σ (τ / Km)²`.
    pub heat_w: f32,
    /// The weight, with any payload, times the speed in the commanded direction.
    pub transport_w: f32,
    /// The forward speed, counted negative against the command, and as zero without one.
    pub speed_mps: f32,
    /// The size of the forward command.
    pub commanded_speed_mps: f32,
    /// The share of joints at their torque limit.
    pub saturation: f32,
    /// In the order of the robot's joints.
    pub joint_loads: Vec<JointLoad>,
}

/// What one motor was asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct JointLoad {
    /// The largest torque either way.
    pub peak_torque_nm: f32,
    /// The RMS torque, which heats it, and which its rated torque bounds.
    pub rms_torque_nm: f32,
    /// The largest speed either way.
    pub peak_speed_radps: f32,
}

/// A sample mean with its uncertainty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error; zero for a single value.
    pub standard_error: f64,
    /// How many values it rests on.
    pub count: usize,
}

impl Estimate {
    /// The estimate from independent values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len().max(1) as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        Self { mean, standard_error: (variance / count).sqrt(), count: values.len() }
    }

    /// The gain in return from `before` to `after`, whose episodes are paired by their order.
    pub fn gain(before: &[Episode], after: &[Episode]) -> Self {
        Self::of(before.iter().zip(after).map(|(before, after)| f64::from(after.total_reward - before.total_reward)))
    }

    fn distribution(&self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.count.max(2) as f64 - 1.0).expect("at least one degree of freedom")
    }

    /// Student's 95% interval.
    pub fn ci95(&self) -> [f64; 2] {
        let half = self.distribution().inverse_cdf(0.975) * self.standard_error;
        [self.mean - half, self.mean + half]
    }

    /// The chance of a mean this high or higher if the true mean is zero.
    pub fn p_above_zero(&self) -> f64 {
        let statistic = self.mean / self.standard_error;
        if self.count < 2 || statistic.is_nan() { 1.0 } else { self.distribution().sf(statistic.clamp(-1e6, 1e6)) }
    }
}

/// The episodes of one robot, summed up. A record from before energy was measured has zeros for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The mean sum of rewards.
    #[serde(rename = "return")]
    pub mean_return: f64,
    /// Its 95% interval.
    pub return_ci95: [f64; 2],
    /// Absolute velocity error, averaged over time and over the forward and sideways axes.
    pub tracking_error_mps: f64,
    /// What not moving would have scored under the same commands.
    pub standing_error_mps: f64,
    /// The share of episodes that ended in a fall.
    pub fall_rate: f64,
    /// The tracking error is at most 0.2 m/s and under half the standing error, and at most 20% of episodes fell.
    pub walks: bool,
    /// Mean positive mechanical power of all motors.
    pub power_w: f64,
    /// Mean power that the motors draw, with their heat.
    #[serde(default)]
    pub electrical_power_w: f64,
    /// Mean heat of all motors.
    #[serde(default)]
    pub heat_w: f64,
    /// Electrical power over weight and speed in the commanded direction; `None` if the robot gets nowhere.
    #[serde(default)]
    pub cost_of_transport: Option<f64>,
    /// Mean forward speed reached, counted negative against the command.
    #[serde(default)]
    pub speed_mps: f64,
    /// Mean size of the forward command.
    #[serde(default)]
    pub commanded_speed_mps: f64,
    /// For each joint, over all episodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joint_loads: Vec<JointLoad>,
    /// Mean share of joints at their torque limit.
    pub saturation: f64,
    /// How many episodes.
    pub episodes: usize,
}

impl Summary {
    /// Means over time weigh each episode by its length.
    pub fn of(episodes: &[Episode]) -> Self {
        let steps = episodes.iter().map(|episode| f64::from(episode.steps)).sum::<f64>().max(1.0);
        let over_time = |value: fn(&Episode) -> f32| {
            episodes.iter().map(|episode| f64::from(value(episode)) * f64::from(episode.steps)).sum::<f64>() / steps
        };
        let returns = Estimate::of(episodes.iter().map(|episode| f64::from(episode.total_reward)));
        let tracking_error_mps = over_time(|episode| episode.tracking_error_mps);
        let standing_error_mps = over_time(|episode| episode.standing_error_mps);
        let fall_rate = episodes.iter().filter(|episode| episode.fell).count() as f64 / episodes.len().max(1) as f64;
        let electrical_power_w = over_time(|episode| episode.electrical_power_w);
        let transport_w = over_time(|episode| episode.transport_w);
        let joints = episodes.iter().map(|episode| episode.joint_loads.len()).min().unwrap_or(0);
        Self {
            mean_return: returns.mean,
            return_ci95: returns.ci95(),
            tracking_error_mps,
            standing_error_mps,
            fall_rate,
            walks: tracking_error_mps <= 0.2 && tracking_error_mps < 0.5 * standing_error_mps && fall_rate <= 0.2,
            power_w: over_time(|episode| episode.power_w),
            electrical_power_w,
            heat_w: over_time(|episode| episode.heat_w),
            cost_of_transport: (transport_w > 0.0).then(|| electrical_power_w / transport_w),
            speed_mps: over_time(|episode| episode.speed_mps),
            commanded_speed_mps: over_time(|episode| episode.commanded_speed_mps),
            joint_loads: (0..joints).map(|joint| JointLoad::over(episodes, joint, steps)).collect(),
            saturation: over_time(|episode| episode.saturation),
            episodes: episodes.len(),
        }
    }
}

impl JointLoad {
    fn over(episodes: &[Episode], joint: usize, steps: f64) -> Self {
        let loads = || episodes.iter().map(|episode| (episode.joint_loads[joint], f64::from(episode.steps)));
        let squares: f64 = loads().map(|(load, steps)| f64::from(load.rms_torque_nm).powi(2) * steps).sum();
        Self {
            peak_torque_nm: loads().map(|(load, _)| load.peak_torque_nm).fold(0.0, f32::max),
            rms_torque_nm: (squares / steps).sqrt() as f32,
            peak_speed_radps: loads().map(|(load, _)| load.peak_speed_radps).fold(0.0, f32::max),
        }
    }
}

/// Which tests are discoveries, with the false discovery rate held at `rate` (Benjamini and Hochberg).
pub fn discoveries(p_values: &[f64], rate: f64) -> Vec<bool> {
    let mut sorted = p_values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let passes = |&(rank, &p): &(usize, &f64)| p <= rate * (rank + 1) as f64 / p_values.len() as f64;
    let threshold = sorted.iter().enumerate().rfind(passes).map_or(-1.0, |(_, &p)| p);
    p_values.iter().map(|&p| p <= threshold).collect()
}

/// Spearman's rank correlation; `None` for fewer than three pairs or a side that never varies.
pub fn rank_correlation(pairs: &[(f64, f64)]) -> Option<f64> {
    // Ranks about their mean: half of (values below − values above), which also averages ties.
    let ranks = |side: fn(&(f64, f64)) -> f64| -> Vec<f64> {
        let rank = |own| pairs.iter().map(|other| f64::from(side(own).total_cmp(&side(other)) as i8)).sum();
        pairs.iter().map(rank).collect()
    };
    let dot = |left: &[f64], right: &[f64]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f64>();
    let (first, second) = (ranks(|pair| pair.0), ranks(|pair| pair.1));
    let correlation = dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt();
    (pairs.len() >= 3 && correlation.is_finite()).then_some(correlation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // Mean 3, standard error √0.5, and the tabled t of 2.776 for four degrees of freedom.
        let [low, high] = Estimate::of([1.0, 2.0, 3.0, 4.0, 5.0]).ci95();
        assert!((low - 1.0368).abs() < 1e-3 && (high - 4.9632).abs() < 1e-3);
        assert_eq!(Estimate::of([0.0; 8]).p_above_zero(), 1.0);
    }

    #[test]
    fn walking_needs_tracking_and_few_falls() {
        let walks = |tracking_error_mps, standing_error_mps, falls| {
            let episode = |index| Episode {
                steps: 1000,
                fell: index < falls,
                tracking_error_mps,
                standing_error_mps,
                ..Episode::default()
            };
            Summary::of(&(0..10).map(episode).collect::<Vec<_>>()).walks
        };
        assert_eq!(
            [walks(0.19, 0.45, 2), walks(0.21, 0.45, 0), walks(0.1, 0.19, 0), walks(0.1, 0.45, 3)],
            [true, false, false, false]
        );
    }

    #[test]
    fn energy_and_loads_are_weighed_by_time() {
        let episode = |steps, electrical_power_w, transport_w, torque_nm| Episode {
            steps,
            electrical_power_w,
            transport_w,
            joint_loads: vec![JointLoad { peak_torque_nm: torque_nm, rms_torque_nm: torque_nm, peak_speed_radps: 1.0 }],
            ..Episode::default()
        };
        let summary = Summary::of(&[episode(900, 100.0, 50.0, 0.0), episode(100, 800.0, 50.0, 10.0)]);
        assert_eq!((summary.electrical_power_w, summary.cost_of_transport), (170.0, Some(3.4)));
        assert_eq!((summary.joint_loads[0].peak_torque_nm, summary.joint_loads[0].rms_torque_nm), (10.0, 10f32.sqrt()));
        assert_eq!(Summary::of(&[episode(10, 100.0, -1.0, 0.0)]).cost_of_transport, None);
    }

    #[test]
    fn ranks_ignore_scale_and_share_ties() {
        assert_eq!(rank_correlation(&[(1.0, -1.0), (2.0, -10.0), (3.0, -1e6)]), Some(-1.0));
        assert!((rank_correlation(&[(1.0, 1.0), (2.0, 1.0), (3.0, 2.0)]).unwrap() - 0.75f64.sqrt()).abs() < 1e-12);
        assert_eq!(rank_correlation(&[(1.0, 0.0), (2.0, 0.0), (3.0, 0.0)]), None);
    }
}
