//! What a task asks of one robot. The kernel works the same out for itself, in `task/scales.wgsl`.

use bodyshop_robots::{Robot, TaskScale};
use bodyshop_shaders::layout::{REFERENCE_SIZE_M, SPRINT};

use super::{TaskSettings, Units};

/// A robot that was built by hand, or stored without its original's measures, is its own original.
pub(crate) fn task_scale(robot: &Robot) -> TaskScale {
    if robot.task_scale.mass_kg > 0.0 { robot.task_scale } else { TaskScale::of(robot) }
}

impl TaskSettings {
    /// How much longer everything takes for this robot than the settings say. Speeds scale by the same.
    pub fn time_scale(&self, robot: &Robot) -> f32 {
        match self.units {
            Units::Scaled => (robot.task_size_m as f32 / REFERENCE_SIZE_M).sqrt(),
            Units::Absolute => 1.0,
        }
    }

    /// The period of this robot's gait clock.
    pub fn period_s(&self, robot: &Robot) -> f32 {
        self.clock_period_s * self.time_scale(robot) * robot.clock_scale as f32
    }

    /// The largest forward, sideways and turning commands, sprints aside.
    pub fn command_limits(&self, robot: &Robot) -> [f32; 3] {
        let usual_mps = self.usual_mps(robot);
        let top_sideways_mps = task_scale(robot).top_speed_mps[1] as f32;
        [
            if self.is_hurried() { self.sprint_mps(robot) } else { usual_mps },
            if self.units == Units::Scaled { usual_mps.min(top_sideways_mps) } else { usual_mps },
            usual_mps / self.time_scale(robot).powi(2).min(1.0),
        ]
    }

    /// The fastest command of all, sprints included.
    pub fn fastest_command_mps(&self, robot: &Robot) -> f32 {
        if self.sprint_share > 0.0 { self.sprint_mps(robot) } else { self.command_limits(robot)[0] }
    }

    fn usual_mps(&self, robot: &Robot) -> f32 {
        let own_mps = match self.units {
            Units::Scaled => (self.command_per_size * REFERENCE_SIZE_M * self.time_scale(robot))
                .min(task_scale(robot).top_speed_mps[0] as f32),
            Units::Absolute => self.command_per_size * robot.task_size_m as f32,
        };
        own_mps.min(self.command_limit).min(self.speed_mps.unwrap_or(f32::MAX))
    }

    fn sprint_mps(&self, robot: &Robot) -> f32 {
        let (usual_mps, top_mps) = (self.usual_mps(robot), task_scale(robot).top_speed_mps[0] as f32);
        self.speed_mps.unwrap_or((SPRINT * usual_mps).min(top_mps).max(usual_mps))
    }
}
