//! What a robot asks of its motors.

use bodyshop_record::{Duty, MotorLoad, RobotResult};
use bodyshop_robots::{Joint, Robot, significant};

use super::Table;
use crate::plot::{Mark, Plot, Series};

pub(super) fn table(result: &RobotResult) -> Table {
    let of = |torque_nm, limit_nm| format!("{} of {}", significant(torque_nm), significant(limit_nm));
    let row = |load: &MotorLoad| {
        let warning = if load.rms_torque_nm > load.rated_torque_nm { ", over" } else { "" };
        vec![
            load.part.clone(),
            load.motor.clone(),
            of(load.peak_torque_nm, load.most_torque_nm),
            of(load.rms_torque_nm, load.rated_torque_nm) + warning,
        ]
    };
    Table::new(
        "Torque against the motors' ratings",
        &["joints", "motor", "peak, N·m", "RMS, N·m"],
        2,
        result.motor_loads.iter().map(row),
    )
}

/// The most torque at each speed. Without a stated speed, a motor keeps its peak torque up to the joint's speed limit.
fn envelope(joint: &Joint) -> [(f64, f64); 3] {
    let (peak_nm, motor) = (joint.actuator.torque_limit_nm, &joint.motor);
    let (knee_radps, end_radps) = match motor.stall_torque_nm() {
        Some(stall_nm) => (motor.no_load_speed_radps * (1.0 - peak_nm / stall_nm).max(0.0), motor.no_load_speed_radps),
        None => (joint.actuator.speed_limit_radps, joint.actuator.speed_limit_radps),
    };
    [(0.0, peak_nm), (knee_radps, peak_nm), (end_radps, 0.0)]
}

/// Torque against speed for each set of like joints.
pub(super) fn plots(result: &RobotResult, robot: &Robot, duty: &Duty) -> Vec<Plot> {
    let plot = |load: &MotorLoad| {
        let joint = robot.joints.iter().find(|joint| load.names.first().is_some_and(|name| **name == *joint.name))?;
        let (envelope, moments) = (envelope(joint), duty.get(&*joint.name)?);
        let series = vec![
            Series {
                mark: Mark::Specks,
                ..Series::line("while walking", moments.iter().map(|&[speed, torque]| (speed.into(), torque.into())))
            },
            Series::line("the motor's most", envelope),
            Series {
                mark: Mark::Dashed,
                ..Series::line("its rating", [0.0, envelope[2].0].map(|speed| (speed, load.rated_torque_nm)))
            },
        ];
        let title = format!("{}: {}", load.part, load.motor);
        Some(Plot { title, x_label: "speed, rad/s".into(), y_label: "torque, N·m".into(), series, ..Plot::default() })
    };
    result.motor_loads.iter().filter_map(plot).collect()
}
