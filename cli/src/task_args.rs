//! The flags that choose the task.

use std::path::PathBuf;

use bodyshop_engine::{Goal, TaskSettings, Terrain};
use bodyshop_learn::train::overlaid;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::BadInput;
use crate::input_file;

const MAX_TASK_MIB: u64 = 1;

/// The task. Flags win over the file, and the file over the model's own task.
#[derive(clap::Args)]
#[command(next_help_heading = "Task")]
pub struct TaskArgs {
    /// What to improve; with --speed, `energy` makes every command straight ahead at that speed [default: walking]
    #[arg(long, value_parser = goal())]
    goal: Option<Goal>,
    /// The top forward command [default: by the robot's size and motors, at most 1]
    #[arg(long, value_name = "MPS", allow_negative_numbers = true)]
    speed: Option<f32>,
    /// A load on the trunk [default: 0]
    #[arg(long, value_name = "KG", allow_negative_numbers = true)]
    payload: Option<f64>,
    /// The ground: flat, slope:DEG, rough:M or steps:M, or a mix with commas between them [default: flat]
    #[arg(long)]
    terrain: Option<Terrain>,
    /// A TOML file with any of the task's settings [default: the model's own task]
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
}

fn goal() -> impl TypedValueParser<Value = Goal> {
    let named = |name: String| Goal::ALL.into_iter().find(|goal| goal.name() == name).unwrap_or_default();
    PossibleValuesParser::new(Goal::ALL.map(Goal::name)).map(named)
}

impl TaskArgs {
    /// A model's task, with the file and then the flags laid over it.
    pub fn task(&self, own: &TaskSettings) -> Result<TaskSettings, BadInput> {
        Ok(self.task_and_choice(own)?.0)
    }

    /// The same, and whether the file or a flag chose the terrain.
    pub fn task_and_choice(&self, own: &TaskSettings) -> Result<(TaskSettings, bool), BadInput> {
        let from_file = |text: &str| {
            let remedy = "`bodyshop train ROBOT --out DIR --dry-run` prints every setting under [task]";
            let table: toml::Table = text.parse()?;
            let has_terrain = table.contains_key("terrain");
            let task = overlaid(own, table).map_err(|problem| anyhow::anyhow!("{problem}; {remedy}"))?;
            Ok(task.check().map(|()| (task, has_terrain))?)
        };
        let read = self.task.as_ref().map(|path| input_file::parse(path, MAX_TASK_MIB, from_file));
        let (mut task, has_terrain) = read.transpose()?.unwrap_or_else(|| (own.clone(), false));
        task.goal = self.goal.unwrap_or(task.goal);
        task.speed_mps = self.speed.or(task.speed_mps);
        task.payload_kg = self.payload.unwrap_or(task.payload_kg);
        task.terrain = self.terrain.clone().unwrap_or(task.terrain);
        task.check().map_err(|problem| BadInput(problem.to_string()))?;
        Ok((task, has_terrain || self.terrain.is_some()))
    }
}
