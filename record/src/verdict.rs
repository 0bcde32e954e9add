//! Which of each study's three robots is the result.

use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use crate::{Estimate, Margin, RobotResult, Study, discoveries};

/// The false discovery rate over a batch. The one-sided tests run at half of it, so an improvement's 95% interval
/// always lies above zero.
const FALSE_DISCOVERY_RATE: f64 = 0.05;

/// The verdict on one robot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Rollouts confirmed a gain, and the file is the redesign or the retuned original.
    Improved,
    /// They did not, and the file is the original.
    Unchanged,
    /// The robot could not be read, redesigned or written.
    #[default]
    Failed,
}

impl Verdict {
    /// As `results.json` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Improved => "improved",
            Self::Unchanged => "unchanged",
            Self::Failed => "failed",
        }
    }
}

/// The robot of a study that is exported, in the order in which studies and results list the three.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adopted {
    /// Nothing was clearly better.
    Original,
    /// A better controller, on the same hardware.
    Retuned,
    /// Hardware that beats both.
    Redesign,
}

impl Adopted {
    /// What a picture calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Original => "Original",
            Self::Retuned => "Retuned",
            Self::Redesign => "Redesign",
        }
    }
}

impl RobotResult {
    /// The robot of its study that it exported.
    pub fn exported<'a>(&self, study: &'a Study) -> (Adopted, &'a Robot) {
        match (self.status, &study.retuned, &study.redesign) {
            (Verdict::Improved, Some(retuned), _) if self.reason.is_some() => (Adopted::Retuned, &retuned.robot),
            (Verdict::Improved, _, Some(redesign)) => (Adopted::Redesign, &redesign.robot),
            _ => (Adopted::Original, &study.original),
        }
    }
}

impl Margin {
    /// The chance of its gain if there is none; 1 if it makes something else worse.
    fn chance(&self) -> f64 {
        if self.objections.is_empty() { self.percent.p_above_zero() } else { 1.0 }
    }
}

/// Which of a batch's gains count as improvements, given each one's chance of arising from noise.
pub fn improvements(gains: &[Estimate]) -> Vec<bool> {
    discoveries(&gains.iter().map(Estimate::p_above_zero).collect::<Vec<_>>(), FALSE_DISCOVERY_RATE / 2.0)
}

/// The result of each study, with the false discovery rate held over the batch's hardware and over its controllers.
pub fn adopt(studies: &[&Study]) -> Vec<Adopted> {
    let proven = |chance: fn(&Study) -> Option<f64>| {
        let chances: Vec<Option<f64>> = studies.iter().map(|study| chance(study)).collect();
        let mut found =
            discoveries(&Vec::from_iter(chances.iter().flatten().copied()), FALSE_DISCOVERY_RATE / 2.0).into_iter();
        chances.iter().map(|chance| chance.is_some() && found.next() == Some(true)).collect::<Vec<bool>>()
    };
    let hardware = proven(|study| {
        let redesign = study.redesign.as_ref()?;
        // Version 1 retuned nothing, and its verdict stands.
        let Some(over_original) = &redesign.over_original else { return Some(redesign.gain.p_above_zero()) };
        Some(redesign.over_retuned.as_ref()?.chance().max(over_original.chance()))
    });
    let controller = proven(|study| Some(study.retuned.as_ref()?.over_original.chance()));
    let best = |proofs| match proofs {
        (true, _) => Adopted::Redesign,
        (false, true) => Adopted::Retuned,
        (false, false) => Adopted::Original,
    };
    hardware.into_iter().zip(controller).map(best).collect()
}
