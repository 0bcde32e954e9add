//! Turns a design into one that can be built: real motors, whole millimetres, and no change that earns nothing.

use bodyshop_robots::Motor;
use itertools::Itertools;

use super::{Done, Tick};
use crate::redesign::draft::{Draft, Modification};
use crate::redesign::groups;
use crate::redesign::project::Project;
use crate::redesign::seeds::Stream;
use crate::redesign::workshop::{Probe, Probed, Workshop, best_of};
use crate::space::variables::motors::distance;
use crate::{Critic, Evaluator, Space};

/// The most changes to parts that a result may have.
const MOST_CHANGES: usize = 10;
/// The numbers of changes that are tried, besides all of them.
const COUNTS: [usize; 12] = [0, 1, 2, 3, 4, 5, 6, 8, 10, 16, 32, 64];
/// Fewer changes are worth this share of the hardware's gain.
const SIMPLICITY: f64 = 0.1;
/// The excess burden that the controller's last fitting can still take away.
const SLACK: f64 = 0.02;
/// Rough figures that only rank rows for trying: the peak torque and speed that a gait needs, whose own peaks are
/// those of stumbles, and the share of power that a share of mass costs.
const LEAST_PEAK_PER_RMS: f64 = 2.5;
const LEAST_SHARE_OF_PEAK_SPEED: f64 = 0.35;
const POWER_PER_MASS: f64 = 1.5;

impl Project {
    /// A score for a draft whose controller will be fitted again, which trades burden for merit at a known price.
    pub fn forgiving_score(&self, probed: &Probed, limit: f64) -> f64 {
        probed.score(limit + SLACK) - self.price * (probed.mean.burden - limit).max(-SLACK)
    }

    /// Rows for a set: in turn the nearest to what the search asks for, and those that should save the most power.
    /// Real motors scatter about the laws, so the best row need not be a near one.
    fn promising_rows(&self, set: usize, count: usize) -> Vec<usize> {
        let space = &self.redesign.space;
        let (set, table) = (&space.motor_sets[set], &space.constraints.motors);
        let wanted = self.redesign.robot().joints.swap_remove(set.bodies[0] - 1).motor;
        let cost = |motor: &Motor| {
            let of_joint = |body: &usize| {
                let load = self.reference_loads[body - 1];
                let [rms_nm, peak_radps] = [load.rms_torque_nm, load.peak_speed_radps].map(f64::from);
                let copes = motor.peak_torque_nm > LEAST_PEAK_PER_RMS * rms_nm
                    && motor.no_load_speed_radps > LEAST_SHARE_OF_PEAK_SPEED * peak_radps;
                let heat = (rms_nm / motor.motor_constant_nm_per_sqrt_w).powi(2) / self.reference_power_w;
                heat + POWER_PER_MASS * motor.mass_kg / (space.robot.mass_kg() + space.constraints.payload_kg)
                    + f64::from(!copes)
            };
            set.bodies.iter().map(of_joint).sum::<f64>()
        };
        let ranked = |key: &dyn Fn(&Motor) -> f64| {
            set.rows.iter().copied().sorted_by(|&left, &right| key(&table[left]).total_cmp(&key(&table[right])))
        };
        ranked(&cost).interleave(ranked(&|motor| distance(&wanted, motor))).unique().take(count).collect()
    }

    fn forgiving_scores(&self, probe: &Probe) -> (f64, Vec<f64>) {
        let limit = self.yardstick.limit([probe.reference.mean.burden, probe.retuned.mean.burden]);
        (
            self.forgiving_score(&probe.retuned, limit),
            probe.drafts.iter().map(|it| self.forgiving_score(it, limit)).collect(),
        )
    }
}

/// Gives each set in turn the best of its own motor and the table's most promising rows.
pub(super) fn choose_motors<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    tick: Tick<'_>,
) -> Done {
    let effort = &workshop.plan.effort;
    let sets = projects.iter().map(|project| project.redesign.space.motor_sets.len()).max().unwrap_or(0);
    for set in 0..sets {
        tick(set as f64 / sets as f64);
        let mut having: Vec<&mut Project> = projects
            .iter_mut()
            .map(|project| &mut **project)
            .filter(|it| set < it.redesign.space.motor_sets.len())
            .collect();
        let drafts = |project: &mut Project| {
            let (draft, space) = (&project.redesign, &project.redesign.space);
            let rows = project.promising_rows(set, effort.motor_rows);
            let choices = space.may_keep_motor(set).then_some(None).into_iter().chain(rows.into_iter().map(Some));
            ((), choices.map(|row| draft.within(space.with_motor(set, row))).collect())
        };
        workshop.probe(&mut having, (effort.probes, Stream::Motors), drafts, |project, (), probe| {
            project.redesign = probe.drafts[best_of(project.forgiving_scores(&probe).1)].draft.clone();
        })?;
    }
    Ok(())
}

/// Rounds the design, ranks its changes by what is lost without each, and drops those that only cost.
pub(super) fn weigh_changes<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let effort = &workshop.plan.effort;
    let drafts = |project: &mut Project| {
        project.redesign = project.redesign.rounded();
        let modifications = project.redesign.modifications();
        let without = modifications.iter().take(effort.groups).map(|it| project.redesign.without([it]));
        let drafts = [project.redesign.clone()].into_iter().chain(without).collect();
        (modifications, drafts)
    };
    workshop.probe(projects, (effort.probes, Stream::Groups), drafts, |project, modifications, probe| {
        let (whole, without) = (&probe.drafts[0], &probe.drafts[1..]);
        let losses: Vec<_> =
            modifications.iter().zip(without).map(|(it, without)| (it, whole.gain_over(without))).collect();
        project.history.groups = groups::describe(&project.redesign, &project.history.gradients[0], &losses);
        let scores = project.forgiving_scores(&probe).1;
        // A change that was too small to be tried counts as worth nothing.
        let mut ranked: Vec<(f64, Modification)> =
            (1..).map(|at| scores.get(at).map_or(0.0, |it| scores[0] - it)).zip(modifications).collect();
        ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
        let harmful = ranked.split_off(ranked.partition_point(|(worth, _)| *worth >= 0.0));
        project.redesign = project.redesign.without(harmful.iter().map(|(_, modification)| modification));
        project.ranked = ranked.into_iter().map(|(_, modification)| modification).collect();
    })
}

/// Keeps the fewest of the best changes that lose nothing measurable against any other number of them.
pub(super) fn drop_changes<M: Critic + Evaluator>(
    workshop: &Workshop<'_, M>,
    projects: &mut [&mut Project],
    _: Tick<'_>,
) -> Done {
    let drafts = |project: &mut Project| {
        let all = project.ranked.len();
        let most = if project.given.constraints.space == Space::Default { all.min(MOST_CHANGES) } else { all };
        let counts = COUNTS.into_iter().filter(|&count| count < most).chain([most]);
        ((), counts.map(|count| project.redesign.without(&project.ranked[count..])).collect::<Vec<Draft>>())
    };
    workshop.probe(projects, (workshop.plan.effort.probes, Stream::Pruning), drafts, |project, (), probe| {
        let (retuned, scores) = project.forgiving_scores(&probe);
        let best = best_of(scores.clone());
        let suffices = |&index: &usize| {
            let noise = 0.01 * probe.drafts[best].gain_over(&probe.drafts[index]).standard_error;
            scores[index] >= scores[best] - noise.max(SIMPLICITY * (scores[best] - retuned))
        };
        let kept = &probe.drafts[(0..best).find(suffices).unwrap_or(best)];
        project.redesign = kept.draft.clone();
        project.changes_hardware = kept.robot != project.retuned.at(&kept.draft.design).robot();
    })
}
