//! Turns a study and its verdict into files and a row of `results.json`.

use bodyshop_learn::Model;
use bodyshop_record::{Adopted, GoalFigures, Margin, MotorLoad, RobotResult, Study, Summary, Verdict};
use bodyshop_robots::export::{self, Extras, StaleMesh};
use bodyshop_robots::{Format, Robot};

use super::subject::Subject;
use super::{DesignJob, EffortLevel};
use crate::{JobError, OutFolder};

/// A robot's exported files, relative to the run's folder.
struct Files {
    urdf: String,
    scene: String,
    stale_meshes: Vec<StaleMesh>,
}

/// Writes a URDF and a scene with their profiles. One that is already there stays, since the user may have edited it.
fn export(job: &DesignJob, out: &OutFolder, subject: &Subject, robot: &Robot, suffix: &str) -> Result<Files, JobError> {
    let stem = format!("{}_{suffix}", subject.stem);
    let [urdf, scene] = ["urdf", "scene.xml"].map(|ending| subject.file(&format!("{stem}.{ending}")));
    let formats = [(Format::Urdf, &urdf), (Format::Mjcf, &scene)].into_iter();
    let missing: Vec<Format> = formats.filter(|(_, file)| !out.join(file).exists()).map(|(format, _)| format).collect();
    let stale_meshes = match &missing[..] {
        [] => export::urdf(&subject.imported, robot).map(|it| it.stale_meshes),
        formats => {
            let extras = Extras { ground: job.task.terrain.shown().ground(), policy: None };
            export::write_with(&subject.imported, robot, &out.join(&subject.folder), &stem, formats, extras)
                .map(|it| it.stale_meshes)
        }
    };
    Ok(Files { urdf, scene, stale_meshes: stale_meshes.map_err(JobError::failed)? })
}

/// Writes the policy that verified a robot, unless it is there.
fn export_policy(
    job: &DesignJob,
    out: &OutFolder,
    study: &Study,
    robot: &Robot,
    file: String,
) -> Result<String, JobError> {
    if !out.join(&file).exists() {
        let own = study.model.as_ref().map(|model| Model::load(&out.join(model))).transpose()?;
        out.write(&file, &own.as_ref().unwrap_or(&job.model.model).onnx(robot, &job.task))?;
    }
    Ok(file)
}

/// Why a margin is no proof of a gain, as the end of a sentence.
fn shortfall(margin: &Margin) -> String {
    let [low, high] = margin.percent.ci95();
    let doubt = match &margin.objections[..] {
        [] if low > 0.0 => "which could be chance in a batch this large".into(),
        [] => "which is not clearly above zero".into(),
        objections => format!("but {}", objections.join(" and ")),
    };
    format!("{:+.1}% ({low:+.1}% to {high:+.1}%), {doubt}", margin.percent.mean)
}

fn cannot_walk(study: &Study) -> String {
    let Summary { tracking_error_mps, standing_error_mps, fall_rate, .. } = study.rollouts;
    let next =
        study.obstacle.as_deref().unwrap_or("without --no-adapt, and with a new --out, the model is fine-tuned for it");
    format!(
        "the model cannot walk it (tracking error {tracking_error_mps:.2} m/s against {standing_error_mps:.2} standing \
         still, {:.0}% of episodes fall); {next}",
        100.0 * fall_rate
    )
}

/// Why the result is not a redesign.
fn reason(job: &DesignJob, study: &Study, adopted: Adopted) -> Option<String> {
    let Some(redesign) = &study.redesign else { return Some(cannot_walk(study)) };
    let Some(retuned) = &study.retuned else {
        return (adopted == Adopted::Original)
            .then(|| format!("the best design gained {:+.2}, which is not clearly above zero", redesign.gain.mean));
    };
    let hardware = match (&redesign.over_retuned, &redesign.over_original) {
        (Some(margin), Some(over_original)) if margin.objections.is_empty() && !over_original.objections.is_empty() => {
            format!("the best hardware found beats the original by {}", shortfall(over_original))
        }
        (Some(margin), _) => format!("the best hardware found beats the retuned robot by {}", shortfall(margin)),
        (None, _) => "no change to a part earned its place".into(),
    };
    let is_promising = |margin: &Margin| margin.percent.ci95()[0] > 0.0 && job.effort != Some(EffortLevel::Full);
    let advice =
        if redesign.over_retuned.as_ref().is_some_and(is_promising) { " (--effort full may mend that)" } else { "" };
    let hardware = hardware + advice;
    match adopted {
        Adopted::Redesign => None,
        Adopted::Retuned => Some(format!("no hardware change needed: {hardware}")),
        Adopted::Original => {
            Some(format!("no hardware change needed: {hardware}; retuning gains {}", shortfall(&retuned.over_original)))
        }
    }
}

/// What the reader must know to trust the figures.
fn notes(job: &DesignJob, subject: &Subject, study: &Study) -> Vec<String> {
    let robot = &subject.imported.robot;
    let motors = match robot.joints.iter().filter(|joint| joint.motor.is_estimated()).count() {
        0 => "the original's motors are those of its profile".into(),
        count if count == robot.joints.len() => {
            "the original's motors are estimated from its limits, and so is their heat; a profile can state them".into()
        }
        count => {
            format!("{count} of the original's motors are estimated from its limits; the rest are those of its profile")
        }
    };
    let untrained =
        job.model.model.card.untrained(&job.task, robot).filter(|_| !job.adapts && study.redesign.is_some());
    let untrained = untrained.map(|why| format!("the policy is used beyond its training: {why}"));
    robot.stance_faults().iter().map(ToString::to_string).chain(untrained).chain([motors]).collect()
}

fn motor_loads(subject: &Subject, robot: &Robot, rollouts: &Summary) -> Vec<MotorLoad> {
    let load = |(part, joints): (String, Vec<usize>)| {
        let (first, loads) = (&robot.joints[joints[0]], || joints.iter().map(|&joint| rollouts.joint_loads[joint]));
        MotorLoad {
            part: part.replace('_', " "),
            names: joints.iter().map(|&joint| robot.joints[joint].name.to_string()).collect(),
            motor: first.motor.to_string(),
            peak_torque_nm: loads().map(|it| it.peak_torque_nm).fold(0.0, f32::max).into(),
            most_torque_nm: first.actuator.torque_limit_nm,
            rms_torque_nm: loads().map(|it| it.rms_torque_nm).fold(0.0, f32::max).into(),
            rated_torque_nm: first.motor.rated_torque_nm,
        }
    };
    // A study of version 1 has no loads.
    subject.space.like_joints().into_iter().filter(|_| !rollouts.joint_loads.is_empty()).map(load).collect()
}

/// Exports the adopted robot and the retuned one.
pub(super) fn result(
    job: &DesignJob,
    out: &OutFolder,
    subject: &Subject,
    study: &Study,
    adopted: Adopted,
) -> Result<RobotResult, JobError> {
    let (retuned, redesign) = (study.retuned.as_ref(), study.redesign.as_ref());
    let none = Some([0.0; 2]);
    let interval = |margin: &Margin| margin.percent.ci95();
    let (suffix, robot, rollouts, gains) = match (adopted, retuned, redesign) {
        (Adopted::Redesign, _, Some(it)) => (
            "redesign",
            &it.robot,
            &it.rollouts,
            RobotResult {
                gain_ci95: Some(it.gain.ci95()),
                gain_percent_ci95: it.over_original.as_ref().map(interval),
                hardware_gain_percent_ci95: it.over_retuned.as_ref().map(interval),
                changes: it.changes.clone(),
                ..RobotResult::default()
            },
        ),
        (Adopted::Retuned, Some(it), _) => (
            "retuned",
            &it.robot,
            &it.rollouts,
            RobotResult {
                gain_ci95: Some(it.gain.ci95()),
                gain_percent_ci95: Some(interval(&it.over_original)),
                hardware_gain_percent_ci95: none,
                changes: it.changes.clone(),
                ..RobotResult::default()
            },
        ),
        _ => (
            "original",
            &study.original,
            &study.rollouts,
            RobotResult {
                gain_ci95: none,
                gain_percent_ci95: none,
                hardware_gain_percent_ci95: none,
                ..RobotResult::default()
            },
        ),
    };
    let files = export(job, out, subject, robot, suffix)?;
    let policy =
        export_policy(job, out, study, robot, subject.file(&format!("{}_{suffix}.policy.onnx", subject.stem)))?;
    let retuned_file =
        retuned.map(|retuned| export(job, out, subject, &retuned.robot, "retuned")).transpose()?.map(|it| it.urdf);
    let mut reason = reason(job, study, adopted);
    if let Some(reason) = reason.as_mut().filter(|_| !subject.space.admits_original()) {
        let budget = job.constraints.mass_kg.or(job.constraints.max_mass_kg);
        let mass = budget.map_or(String::new(), |kg| format!(" (it weighs {:.2} kg against {kg} kg)", robot.mass_kg()));
        *reason += &format!("; the exported robot does not meet the constraints{mass}");
        if let Some(redesign) = redesign {
            *reason += &format!(
                ", and the best design that does is {}",
                export(job, out, subject, &redesign.robot, "constrained")?.urdf
            );
        }
    }
    let three = [&study.rollouts, retuned.map_or(&study.rollouts, |it| &it.rollouts), rollouts];
    let battery_minutes = job.battery_wh.map(|wh| three.map(|it| 60.0 * wh / it.electrical_power_w));
    let battery_minutes = battery_minutes.filter(|minutes| minutes.iter().all(|it| it.is_finite()));
    let passed = |sizes: &[f64]| (sizes.len() == 3).then(|| [sizes[0], sizes[1], sizes[adopted as usize]]);
    Ok(RobotResult {
        steepest_slope_deg: passed(&study.steepest_slopes_deg),
        highest_step_m: passed(&study.highest_steps_m),
        status: if adopted == Adopted::Original { Verdict::Unchanged } else { Verdict::Improved },
        reason,
        goal: Some(GoalFigures::new(study.goal, three, battery_minutes)),
        controller_gain_percent_ci95: retuned.map(|it| interval(&it.over_original)),
        file: Some(files.urdf),
        retuned_file,
        scene: Some(files.scene),
        policy: Some(policy),
        model: study.model.clone(),
        stale_meshes: files.stale_meshes.iter().map(|mesh| mesh.path.clone()).collect(),
        mesh_changes: files.stale_meshes,
        profile: subject.imported.profile_report.clone(),
        motor_loads: motor_loads(subject, robot, rollouts),
        notes: notes(job, subject, study),
        study: Some(subject.study_file()),
        original_return: Some(study.rollouts.mean_return),
        mean_return: Some(rollouts.mean_return),
        original_mass_kg: Some(study.original.mass_kg()),
        mass_kg: Some(robot.mass_kg()),
        original_rollouts: Some(study.rollouts.clone()),
        retuned_rollouts: retuned.map(|it| it.rollouts.clone()),
        rollouts: Some(rollouts.clone()),
        battery_minutes,
        command_mps: study.command_mps,
        search_gain: redesign.map(|it| it.search_gain.mean),
        random_starts: redesign.map(|it| it.lifts.clone()).unwrap_or_default(),
        ..gains
    })
}
