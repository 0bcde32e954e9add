//! Rolls out a grid of designs, each under a controller that has been fitted to it.

use bodyshop_record::Episode;
use bodyshop_robots::Robot;

use super::draft::Draft;
use super::effort::{Effort, Episodes};
use super::project::Project;
use super::workshop::{Rollout, Workshop};
use super::{OnProgress, Plan, stages};
use crate::{BoxError, ConstraintError, Critic, DesignSpace, Evaluator, Method, SearchBackend};

/// The most designs of one sweep, and of one batch of its rollouts.
pub const MOST_SWEPT: usize = 2000;
const DESIGNS_AT_ONCE: usize = 125;

/// One variable's part in a design of a sweep.
#[derive(Debug, Clone, PartialEq)]
pub struct GridValue {
    /// The variable's name.
    pub variable: String,
    /// Its value.
    pub value: f64,
    /// For a motor's variable, the set and the row of the table that has this value.
    motor: Option<(usize, usize)>,
}

/// A robot under a controller that was fitted to it, and its whole episodes.
#[derive(Debug, Clone)]
pub struct Swept {
    /// What it was given; nothing for the retuned original.
    pub settings: Vec<GridValue>,
    /// The robot.
    pub robot: Robot,
    /// The same episodes for every design.
    pub episodes: Vec<Episode>,
}

impl DesignSpace {
    /// Every combination of `points` evenly spaced values of the variables that have a range in the constraints. A
    /// motor's variable takes the rows of the table in its range instead.
    pub fn grid(&self, points: usize) -> Result<Vec<Vec<GridValue>>, ConstraintError> {
        let mut grid = vec![Vec::new()];
        for (_, variable) in self.variables().filter(|(_, it)| self.constraints.vary.contains_key(&it.name)) {
            let setting = |value, motor| GridValue { variable: variable.name.clone(), value, motor };
            let of_motors =
                self.motor_sets.iter().enumerate().find(|(_, set)| set.variable_names().contains(&variable.name));
            let mut axis: Vec<GridValue> = match of_motors {
                Some((index, set)) => {
                    let figure = |row: usize| {
                        let motor = &self.constraints.motors[row];
                        if variable.name == set.variable_names()[0] { motor.peak_torque_nm } else { motor.gear_ratio }
                    };
                    set.rows.iter().map(|&row| setting(figure(row), Some((index, row)))).collect()
                }
                None => (0..points)
                    .map(|at| variable.min + (variable.max - variable.min) * at as f64 / (points - 1).max(1) as f64)
                    .map(|value| setting(variable.rounded(value), None))
                    .collect(),
            };
            axis.sort_by(|left, right| left.value.total_cmp(&right.value));
            axis.dedup();
            if grid.len() * axis.len() > MOST_SWEPT {
                return Err(ConstraintError(format!(
                    "the grid has over {MOST_SWEPT} designs; take fewer variables or --points"
                )));
            }
            // Both variables of one set name the same row.
            let agrees = |design: &[GridValue], new: &GridValue| {
                design
                    .iter()
                    .filter_map(|it| it.motor)
                    .all(|(set, row)| new.motor.is_none_or(|new| new.0 != set || new.1 == row))
            };
            let extended = |design: Vec<GridValue>| {
                axis.iter()
                    .filter(|it| agrees(&design, it))
                    .map(|it| [design.clone(), vec![it.clone()]].concat())
                    .collect::<Vec<_>>()
            };
            grid = grid.into_iter().flat_map(extended).collect();
        }
        Ok(grid)
    }
}

/// The retuned robot with some settings, in a space where only the rest of its controller moves.
fn pinned(start: &Draft, retuned: &Draft, settings: &[GridValue]) -> Draft {
    let (mut design, mut space, mut given) = (retuned.design.clone(), (*start.space).clone(), Vec::new());
    for setting in settings {
        match (setting.motor, start.space.variables().find(|(_, it)| it.name == setting.variable)) {
            (Some((set, row)), _) => space = space.with_motor(set, Some(row)),
            (None, Some((index, variable))) => {
                design[index] = variable.coordinate_of(setting.value);
                given.push(index);
            }
            (None, None) => {}
        }
    }
    Draft { design: design.clone(), ..start.clone() }.within(space.pinned(&design, &given))
}

/// The retuned original, then each design of the grid. `None` if the model cannot walk the original.
pub fn sweep<M: Critic + Evaluator>(
    model: &M,
    backend: &SearchBackend,
    (space, grid): (&DesignSpace, &[Vec<GridValue>]),
    (episodes, seed): (usize, u64),
    progress: OnProgress<'_>,
) -> Result<Option<Vec<Swept>>, BoxError> {
    let plan = |effort| Plan { method: Method::Vgds, effort, random_starts: 0, seed };
    let mut original = [Project { changes_hardware: false, ..Project::new(space, model)? }];
    Workshop { model, backend, plan: &plan(Effort::QUICK) }
        .run(stages::RETUNING, &mut original, &|stage, _| progress(stage, 0.0))?;
    let [original] = original;
    if !original.walks {
        return Ok(None);
    }

    let workshop = Workshop { model, backend, plan: &plan(Effort::SWEEP) };
    let designs: Vec<&[GridValue]> = [&[][..]].into_iter().chain(grid.iter().map(Vec::as_slice)).collect();
    let mut swept = Vec::new();
    for chunk in designs.chunks(DESIGNS_AT_ONCE) {
        let report = |stage: &str, part: f64| {
            progress(stage, (swept.len() as f64 + part * chunk.len() as f64) / designs.len() as f64)
        };
        let draft = |settings: &&[GridValue]| match settings {
            [] => original.retuned.clone(),
            _ => pinned(&original.redesign, &original.retuned, settings),
        };
        let mut projects: Vec<Project> = chunk.iter().map(|settings| original.refitting(draft(settings))).collect();
        let mut projects: Vec<&mut Project> = projects.iter_mut().collect();
        stages::polish(&workshop, &mut projects, &|part| report("fitting a controller to each design", 0.6 * part))?;
        report("measuring each design", 0.7);
        let rollouts: Vec<Rollout> = workshop.roll_out(
            &mut projects,
            |project| ((), vec![project.request(project.retuned.robot(), Episodes::whole(episodes), seed)]),
            |_, (), mut rollouts| rollouts.remove(0),
        )?;
        let named = chunk.iter().zip(rollouts);
        swept.extend(named.map(|(settings, it)| Swept {
            settings: settings.to_vec(),
            robot: it.robot,
            episodes: it.episodes,
        }));
    }
    Ok(Some(swept))
}
