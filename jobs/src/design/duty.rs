//! Samples each motor's torque and speed during a walk, for the report.

use bodyshop_design::Findings;
use bodyshop_engine::TaskSettings;
use bodyshop_learn::{Agent, Driver, LearnError};
use bodyshop_record::Duty;
use bodyshop_robots::Robot;

use super::subject::Subject;

/// Short walks under different commands, and the steps of each that are sampled. They cover a whole stride.
const WALKS: u64 = 10;
const SETTLING_STEPS: usize = 25;
const SAMPLES: usize = 14;

/// Fills in the duties of every study whose robot walks.
pub(super) fn record(agent: &Agent, subjects: &[&Subject], findings: &mut [Findings]) -> Result<(), LearnError> {
    let walkers: Vec<(&Robot, Vec<u64>)> =
        findings.iter().flat_map(|it| it.study.robots()).map(|it| (it, (0..WALKS).collect())).collect();
    if walkers.is_empty() {
        return Ok(());
    }
    let mut driver = Driver::new(agent, &walkers, &TaskSettings { single_episode: true, ..agent.task().clone() })?;
    let sprints = findings.iter().flat_map(|it| vec![it.study.command_mps; it.study.robots().len() * WALKS as usize]);
    driver.environments.set_commands(sprints.map(|it| Some([it?, 0.0, 0.0])).collect::<Option<Vec<_>>>().as_deref())?;
    let mut moments = Vec::new();
    for steps in [SETTLING_STEPS].into_iter().chain([2; SAMPLES]) {
        (0..steps).try_for_each(|_| driver.step().map(drop))?;
        moments.push(driver.environments.take_joint_meters()?);
    }
    let (width, mut walker) = (driver.environments.layout().max_joints, 0);
    for (Findings { study, .. }, subject) in findings.iter_mut().zip(subjects) {
        for _ in 0..study.robots().len() {
            let of_joint = |joint: usize| {
                let envs = walker * WALKS as usize..(walker + 1) * WALKS as usize;
                let meters = moments[1..].iter().flat_map(|meters| envs.clone().map(|env| meters[env * width + joint]));
                let samples =
                    meters.map(|it| [it.peak_speed_radps, it.peak_torque_nm].map(|value| (value * 1e3).round() / 1e3));
                (study.original.joints[joint].name.to_string(), samples.collect())
            };
            let duty: Duty = subject.space.like_joints().iter().map(|(_, joints)| of_joint(joints[0])).collect();
            study.duties.push(duty);
            walker += 1;
        }
    }
    Ok(())
}
