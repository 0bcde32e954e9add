//! Compares this adapter's physics with answers that MuJoCo gave for our own robots.

use bodyshop_robots::Robot;
use serde::{Deserialize, Serialize};

use super::cases::{Answer, Case, Cases, simulate};
use crate::{EngineError, Gpu, KernelForm};

/// Written by `reference/record.py`.
const REFERENCE: &str = include_str!("../../reference/mujoco.jsonl");
const MEDIAN_TOLERANCE: f64 = 1e-4;
/// For 95% of a robot's cases.
const TAIL_TOLERANCE: f64 = 1e-2;
const POSITION_TOLERANCE: f64 = 1e-3;

/// How closely an adapter matched MuJoCo. A case's error is that of its new velocities, relative to their change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SelfCheck {
    /// The number of cases, over all robots.
    pub cases: usize,
    /// The largest of the robots' median errors.
    pub median_error: f64,
    /// The largest error of any case.
    pub worst_error: f64,
}

#[derive(Deserialize)]
struct Recording {
    robot: Robot,
    input: Cases,
    answers: Vec<Answer>,
}

/// Steps stored states of the built-in robots, with every kind of foot and ground, and fails if the results are not MuJoCo's.
pub fn self_check(gpu: &Gpu, form: KernelForm) -> Result<SelfCheck, EngineError> {
    compare(gpu, &recordings().collect::<Vec<_>>(), form)
}

/// The part of [`self_check`] that is on flat ground, which compiles no kernel for any other.
pub fn self_check_on_flat(gpu: &Gpu, form: KernelForm) -> Result<SelfCheck, EngineError> {
    compare(gpu, &recordings().filter(|it| it.input.ground.is_flat()).collect::<Vec<_>>(), form)
}

fn recordings() -> impl Iterator<Item = Recording> {
    REFERENCE.lines().map(|line| serde_json::from_str(line).expect("the reference is valid"))
}

fn compare(gpu: &Gpu, recordings: &[Recording], form: KernelForm) -> Result<SelfCheck, EngineError> {
    let mut found = Vec::new();
    // Flat ground has a kernel of its own, which a batch with any other ground does not run.
    for alike in recordings.chunk_by(|a, b| a.input.ground.is_flat() == b.input.ground.is_flat()) {
        found.extend(simulate(gpu, &Vec::from_iter(alike.iter().map(|it| (&it.robot, &it.input))), form)?);
    }
    let mut check = SelfCheck { cases: 0, median_error: 0.0, worst_error: 0.0 };
    for (recording, found) in recordings.iter().zip(found) {
        let cases = recording.input.cases.iter().zip(&recording.answers).zip(&found);
        let mut errors: Vec<_> = cases.map(|((case, expected), found)| error(case, expected, found)).collect();
        errors.sort_by(f64::total_cmp);
        let (count, median) = (errors.len(), errors[errors.len() / 2]);
        let tail = errors[(count * 95).div_ceil(100) - 1];
        if median > MEDIAN_TOLERANCE || tail > TAIL_TOLERANCE {
            let robot = &recording.robot.name;
            return Err(EngineError::WrongResults {
                adapter: gpu.info.name.clone(),
                finding: format!("{robot} has a median error of {median:.1e} and a 95th percentile of {tail:.1e}"),
            });
        }
        check.cases += count;
        check.median_error = check.median_error.max(median);
        check.worst_error = check.worst_error.max(errors[count - 1]);
    }
    Ok(check)
}

fn error(case: &Case, expected: &Answer, found: &Answer) -> f64 {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    let error = distance(&found.qvel, &expected.qvel) / distance(&expected.qvel, &case.qvel);
    if distance(&found.qpos, &expected.qpos) <= POSITION_TOLERANCE && error.is_finite() { error } else { f64::INFINITY }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trunk_one_percent_too_heavy_fails_the_check() {
        let mut recording: Recording = serde_json::from_str(REFERENCE.lines().next().unwrap()).unwrap();
        recording.robot.bodies[0].inertial.mass_kg *= 1.01;
        let outcome = compare(&Gpu::open(None).unwrap(), &[recording], KernelForm::Table);
        assert!(matches!(outcome, Err(EngineError::WrongResults { .. })), "{outcome:?}");
    }
}
