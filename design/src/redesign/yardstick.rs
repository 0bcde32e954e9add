//! How episodes count towards a goal, and towards the figure that the goal must not make worse.

use bodyshop_record::{Episode, Estimate, Margin, Summary};
use bodyshop_robots::{Goal, Robot};

use super::effort::EPISODE_STEPS;

/// What a fall costs, as a share of the goal's figure.
const FALL_COST: f64 = 1.0;
/// Choices aim this far inside a limit, so that the noise of other episodes seldom takes them over it.
const MARGIN: f64 = 0.005;
/// A guarded figure is no worse within this share of its reference, and falls are within this share of all episodes.
const TOLERANCE: f64 = 0.02;

/// What an episode or a robot scored, in shares of the reference's figures.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Marks {
    /// The goal's figure; more is better.
    pub merit: f64,
    /// The guarded figure; less is better.
    pub burden: f64,
    /// The part of the merit that is lost to falls, which are rare and must not be clipped away as outliers.
    pub fall_cost: f64,
}

impl Marks {
    /// Several robots' marks on the same episodes, without those in which any fell, unless that is most of them. One
    /// fall among few episodes would decide a choice by luck. Each is charged for its falls instead, the more the longer
    /// the episodes, since only long ones show how often it falls.
    pub fn without_falls(all: &[&[Self]], steps: usize) -> Vec<Vec<Self>> {
        let episodes = 0..all[0].len();
        let steady: Vec<usize> =
            episodes.clone().filter(|&at| all.iter().all(|own| own[at].fall_cost == 0.0)).collect();
        let of_robot = |own: &&[Self]| {
            let charge = Self::mean(own).fall_cost * steps as f64 / EPISODE_STEPS as f64;
            let charged = steady.iter().map(|&at| Self { merit: own[at].merit - charge, ..own[at] });
            if 2 * steady.len() > episodes.len() { charged.collect() } else { own.to_vec() }
        };
        all.iter().map(of_robot).collect()
    }

    pub fn mean(all: &[Self]) -> Self {
        let mean = |figure: fn(&Self) -> f64| all.iter().map(figure).sum::<f64>() / all.len().max(1) as f64;
        Self { merit: mean(|it| it.merit), burden: mean(|it| it.burden), fall_cost: mean(|it| it.fall_cost) }
    }
}

/// One robot's goal.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Yardstick {
    pub goal: Goal,
    /// The one command of every episode, if the task's do not apply.
    pub forward_mps: Option<f32>,
    /// The reference's figures.
    units: Marks,
}

/// The highest RMS torque of any joint, as a share of its motor's rating.
fn motor_load(robot: &Robot, loads: &[bodyshop_record::JointLoad]) -> f64 {
    let shares =
        robot.joints.iter().zip(loads).map(|(joint, load)| f64::from(load.rms_torque_nm) / joint.motor.rated_torque_nm);
    shares.fold(0.0, f64::max)
}

/// The goal's figure in an episode that was to last `steps`. Time lost to a fall earns no reward and covers no ground.
fn figure(goal: Goal, episode: &Episode, steps: usize) -> f64 {
    match goal {
        Goal::Walking => f64::from(episode.total_reward) * EPISODE_STEPS as f64 / steps as f64,
        Goal::Energy => -f64::from(episode.electrical_power_w),
        Goal::Speed => f64::from(episode.speed_mps) * f64::from(episode.steps) / steps as f64,
    }
}

impl Yardstick {
    pub fn new(goal: Goal) -> Self {
        Self { goal, forward_mps: None, units: Marks { merit: 1.0, burden: 1.0, fall_cost: 0.0 } }
    }

    /// Takes the reference's figures as its units. A motor's load has its rating as a unit already.
    pub fn calibrate(&mut self, summary: &Summary) {
        let [merit, burden] = match self.goal {
            Goal::Walking => [summary.mean_return, summary.electrical_power_w],
            Goal::Energy => [summary.electrical_power_w, summary.tracking_error_mps],
            Goal::Speed => [summary.speed_mps, 1.0],
        };
        self.units = Marks { merit: merit.abs().max(1e-6), burden: burden.max(1e-6), fall_cost: 0.0 };
    }

    pub fn marks(&self, robot: &Robot, episode: &Episode, steps: usize) -> Marks {
        let walked = f64::from(episode.steps) / steps as f64;
        let burden = match self.goal {
            Goal::Walking => f64::from(episode.electrical_power_w),
            // A fallen robot goes on standing still.
            Goal::Energy => {
                walked * f64::from(episode.tracking_error_mps) + (1.0 - walked) * f64::from(episode.standing_error_mps)
            }
            Goal::Speed => motor_load(robot, &episode.joint_loads),
        };
        let merit = figure(self.goal, episode, steps) / self.units.merit;
        // Lying down early saves nothing.
        let merit = if self.goal == Goal::Energy && episode.fell { merit.min(-1.0) } else { merit };
        let fall_cost = f64::from(episode.fell) * FALL_COST;
        Marks { merit: merit - fall_cost, burden: burden / self.units.burden, fall_cost }
    }

    /// The most burden that a design may have, if it must be no worse than robots with these.
    pub fn limit(&self, burdens: impl IntoIterator<Item = f64>) -> f64 {
        if self.goal == Goal::Speed { 1.0 - TOLERANCE } else { burdens.into_iter().fold(f64::MAX, f64::min) - MARGIN }
    }

    /// Whether a robot does what it is asked. A sprint's command may be out of reach, so half of it is enough.
    pub fn walks(&self, summary: &Summary) -> bool {
        self.forward_mps
            .map_or(summary.walks, |asked| summary.fall_rate <= 0.2 && summary.speed_mps > 0.5 * f64::from(asked))
    }

    pub fn within_ratings(robot: &Robot, summary: &Summary) -> bool {
        motor_load(robot, &summary.joint_loads) <= 1.0
    }

    /// Whether a margin holds in the figures that a motor's constant and mass bear on. Falls and tracking have been
    /// judged already, and a second draw of their noise would only reject at random.
    pub fn still_wins(&self, robot: &Robot, own: &[Episode], rival: &[Episode]) -> bool {
        let [after_w, before_w] = [own, rival].map(|episodes| Summary::of(episodes).electrical_power_w);
        let draws_more = self.goal == Goal::Walking && after_w > (1.0 + TOLERANCE) * before_w;
        self.margin(robot, own, rival).percent.ci95()[0] > 0.0 && !draws_more
    }

    /// How `robot` compares with a rival on the same whole episodes, and what it makes worse.
    pub fn margin(&self, robot: &Robot, own: &[Episode], rival: &[Episode]) -> Margin {
        let (after, before) = (Summary::of(own), Summary::of(rival));
        // What a robot spends while it fails to walk is no standard.
        let comparable = self.walks(&before);
        let goal = if comparable || self.goal == Goal::Speed { self.goal } else { Goal::Walking };
        let figure = |episode| figure(goal, episode, EPISODE_STEPS);
        let unit = Estimate::of(rival.iter().map(figure)).mean.abs().max(1e-6);
        let percent =
            Estimate::of(own.iter().zip(rival).map(|(own, rival)| 100.0 * (figure(own) - figure(rival)) / unit));

        let mut objections = Vec::new();
        let mut object = |holds: bool, objection: String| objections.extend(holds.then_some(objection));
        object(!self.walks(&after), "it does not walk".into());
        let falls = [before.fall_rate, after.fall_rate].map(|rate| 100.0 * rate);
        object(
            after.fall_rate > before.fall_rate + TOLERANCE,
            format!("its falls rise from {:.1}% to {:.1}%", falls[0], falls[1]),
        );
        let mut guard = |name: &str, before: f64, after: f64| {
            let rise = after / before - 1.0;
            object(comparable && rise > TOLERANCE, format!("its {name} rises by {:.1}%", 100.0 * rise));
        };
        match self.goal {
            Goal::Walking => guard("electrical power", before.electrical_power_w, after.electrical_power_w),
            Goal::Energy => guard("tracking error", before.tracking_error_mps, after.tracking_error_mps),
            Goal::Speed => {
                let load = motor_load(robot, &after.joint_loads);
                object(load > 1.0, format!("a motor runs at {:.0}% of its rated torque", 100.0 * load));
            }
        }
        Margin { percent, objections }
    }
}
