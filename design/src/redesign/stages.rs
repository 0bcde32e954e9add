//! The stages of a redesign, each run for all robots at once.

use std::cell::Cell;

use bodyshop_record::{Candidate, Group, Lift, Redesign, Stage, Waypoint, rank_correlation};
use rand::RngExt;

use super::effort::Episodes;
use super::refine::Refiner;
use super::rollouts::{best_of, build_all, gains, regroup, roll_out};
use super::seeds::Stream;
use super::{Plan, analysis};
use crate::{
    Backend, BoxError, Critic, DesignSpace, Episode, Estimate, Evaluator, Objective, Search, Summary, Trajectory,
    search,
};

/// How far from the original the extra starts lie.
const NEARBY: f32 = 0.3;
/// The most rounds of the refinement that compete to be the result.
const REFINED_CANDIDATES: usize = 4;

/// One list for each robot.
type Each<T> = Vec<Vec<T>>;
/// Designs in the order in which a search or the refinement reached them.
type Course = Vec<Vec<f32>>;

pub(super) struct Stages<'a, M: Critic> {
    model: &'a M,
    objective: Objective<'a, M>,
    spaces: &'a [&'a DesignSpace],
    plan: &'a Plan,
    progress: &'a dyn Fn(&str, f64),
    spent_steps: Cell<usize>,
}

/// The searches of one robot, and rollouts' choice among them.
struct Searched {
    trajectories: Vec<Trajectory>,
    candidates: Vec<Candidate>,
    /// The chosen search's iterates up to its result; just the original if no search beat it.
    course: Course,
    /// The best search from each start.
    best_of_start: Vec<usize>,
}

/// What the critic and probes think of a design, less what they think of the original.
#[derive(Clone, Copy)]
struct Judgement {
    value_gain: f32,
    probe_gain: Estimate,
}

/// A robot's result, and the way there.
struct Choice {
    design: Vec<f32>,
    path: Vec<Waypoint>,
}

fn last(course: &[Vec<f32>]) -> &Vec<f32> {
    &course[course.len() - 1]
}

impl<'a, M: Critic + Evaluator> Stages<'a, M> {
    pub fn new(
        model: &'a M,
        backend: &'a Backend,
        spaces: &'a [&'a DesignSpace],
        plan: &'a Plan,
        progress: &'a dyn Fn(&str, f64),
    ) -> Result<Self, BoxError> {
        let objective = Objective::new(model, spaces, plan.effort.bank_states, Stream::Bank.seed(plan.seed), backend)?;
        let spent_steps = Cell::new(Episodes::whole(plan.effort.verifying_episodes).total_steps());
        Ok(Self { model, objective, spaces, plan, progress, spent_steps })
    }

    fn starts(&self) -> usize {
        if self.plan.random_starts > 0 { self.plan.random_starts } else { 1 + self.plan.effort.nearby_starts }
    }

    fn lift_episodes(&self) -> Episodes {
        Episodes::whole((self.plan.effort.verifying_episodes / self.plan.random_starts.max(1)).max(32))
    }

    /// Reports a stage that will spend this many environment steps on each robot.
    fn begin(&self, stage: &str, steps: usize) {
        let effort = &self.plan.effort;
        let refinement = effort.refinement;
        let total = (self.starts() * effort.penalties.len() + REFINED_CANDIDATES + 5) * effort.probes.total_steps()
            + refinement.rounds * 2 * refinement.pairs * refinement.episodes.total_steps()
            + (effort.groups + 1) * effort.group_probes.total_steps()
            + 3 * Episodes::whole(effort.verifying_episodes).total_steps()
            + 2 * self.plan.random_starts * self.lift_episodes().total_steps();
        (self.progress)(
            stage,
            (self.spent_steps.replace(self.spent_steps.get() + steps) as f64 / total as f64).min(1.0),
        );
    }

    pub fn run(&self, baselines: &[&[Episode]]) -> Result<Vec<(Redesign, Vec<Course>)>, BoxError> {
        let searched = self.search()?;
        let refined = self.refine(&searched)?;
        let choices = self.choose(&searched, &refined)?;
        let groups = self.try_groups(&choices)?;
        let lifts = self.measure_lifts(&searched)?;

        let episodes = Episodes::whole(self.plan.effort.verifying_episodes);
        self.begin("verifying", 2 * episodes.total_steps());
        let finalists =
            |(choice, searched): (&Choice, &Searched)| vec![choice.design.clone(), last(&searched.course).clone()];
        let robots = build_all(self.spaces, &choices.iter().zip(&searched).map(finalists).collect::<Vec<_>>());
        let verified = roll_out(self.model, &robots, episodes, |_| self.plan.seed)?;

        let mut results = Vec::new();
        for (index, (searched, Choice { design, path })) in searched.into_iter().zip(choices).enumerate() {
            let pairs = (searched.candidates.iter().map(|it| (it.value_gain, it.probe_gain)))
                .chain(path.iter().map(|it| (it.value_gain, it.probe_gain.mean)))
                .chain(groups[index].iter().filter_map(|it| it.1).map(|it| (it.value_gain, it.probe_gain.mean)));
            let pairs: Vec<(f64, f64)> = pairs.map(|(value, probe)| (f64::from(value), probe)).collect();
            let redesign = Redesign {
                robot: robots[index][0].clone(),
                design,
                rollouts: Summary::of(&verified[index][0]),
                gain: Estimate::gain(baselines[index], &verified[index][0]),
                search_gain: Estimate::gain(baselines[index], &verified[index][1]),
                candidates: searched.candidates,
                lifts: lifts[index].clone(),
                path,
                groups: groups[index].iter().map(|(group, _)| group.clone()).collect(),
                changes: analysis::changes(self.spaces[index], &robots[index][0]),
                rank_correlation: rank_correlation(&pairs),
            };
            let courses = searched.trajectories.into_iter().map(|it| it.iterates).chain([refined[index].clone()]);
            results.push((redesign, courses.collect()));
        }
        Ok(results)
    }

    fn judge(
        &self,
        stage: &str,
        designs: &Each<Vec<f32>>,
        episodes: Episodes,
        stream: Stream,
    ) -> Result<Each<Judgement>, BoxError> {
        self.begin(stage, (designs[0].len() + 1) * episodes.total_steps());
        let probes = gains(self.model, self.spaces, designs, episodes, stream.seed(self.plan.seed))?;
        let with_original =
            |(space, designs): (&&DesignSpace, &Each<f32>)| [&[vec![0.0; space.dim()]][..], designs].concat();
        let lists: Each<Vec<f32>> = self.spaces.iter().zip(designs).map(with_original).collect();
        let robots: Vec<usize> = lists.iter().enumerate().flat_map(|(robot, list)| vec![robot; list.len()]).collect();
        let values =
            regroup(self.objective.scorer(&robots).values(&lists.concat(), self.objective.whole_bank())?, &lists);
        let of_robot = |(values, probes): (Vec<f32>, Vec<Estimate>)| {
            let judgement =
                |(value, probe_gain): (&f32, Estimate)| Judgement { value_gain: value - values[0], probe_gain };
            values[1..].iter().zip(probes).map(judgement).collect()
        };
        Ok(values.into_iter().zip(probes).map(of_robot).collect())
    }

    fn gradients(&self, designs: &[impl AsRef<[f32]>]) -> Result<Each<f32>, BoxError> {
        self.objective.scorer(&(0..self.spaces.len()).collect::<Vec<_>>()).steady_gradients(designs)
    }

    /// Searches from each start with each penalty, and lets probes choose.
    fn search(&self) -> Result<Vec<Searched>, BoxError> {
        self.begin("searching through the critic", 0);
        let (plan, penalties) = (self.plan, self.plan.effort.penalties);
        let of_robot = |(robot, space): (usize, &&DesignSpace)| {
            let mut rng = Stream::Starts.rng(plan.seed);
            let range = |start| {
                if plan.random_starts > 0 {
                    1.0
                } else if start == 0 {
                    0.0
                } else {
                    NEARBY
                }
            };
            let starts = (0..self.starts()).map(|start| space.sample(&mut rng, range(start)));
            starts
                .flat_map(|start| penalties.iter().map(move |&penalty| Search { robot, start: start.clone(), penalty }))
                .collect()
        };
        let searches: Each<Search> = self.spaces.iter().enumerate().map(of_robot).collect();
        let trajectories = search(&self.objective, plan.method, &searches.concat(), Stream::Search.seed(plan.seed))?;
        let trajectories = regroup(trajectories, &searches);
        let results = trajectories.iter().map(|list| list.iter().map(|it| it.result().to_vec()).collect()).collect();
        let judgements = self.judge("choosing among searches", &results, plan.effort.probes, Stream::FirstChoice)?;

        let choose = |(trajectories, judgements): (Vec<Trajectory>, Vec<Judgement>)| {
            let probes: Vec<Estimate> = judgements.iter().map(|it| it.probe_gain).collect();
            let chosen = Some(best_of(&probes)).filter(|&best| plan.random_starts > 0 || probes[best].mean > 0.0);
            let candidate = |(index, judgement): (usize, &Judgement)| Candidate {
                start: index / penalties.len(),
                penalty: penalties[index % penalties.len()],
                value_gain: judgement.value_gain,
                probe_gain: judgement.probe_gain.mean,
                chosen: chosen == Some(index),
            };
            let from_start = |(start, probes)| start * penalties.len() + best_of(probes);
            Searched {
                candidates: judgements.iter().enumerate().map(candidate).collect(),
                course: trajectories[chosen.unwrap_or(0)].iterates[..=chosen.map_or(0, |it| trajectories[it].best)]
                    .to_vec(),
                best_of_start: probes.chunks(penalties.len()).enumerate().map(from_start).collect(),
                trajectories,
            }
        };
        Ok(trajectories.into_iter().zip(judgements).map(choose).collect())
    }

    /// Each robot's design before the refinement and after each round.
    fn refine(&self, searched: &[Searched]) -> Result<Each<Vec<f32>>, BoxError> {
        let settings = self.plan.effort.refinement;
        let starts: Vec<&Vec<f32>> = searched.iter().map(|it| last(&it.course)).collect();
        let gradients = self.gradients(&starts)?;
        let refiner = |robot: usize| Refiner::new(self.spaces[robot], starts[robot], &gradients[robot], settings);
        let mut refiners: Vec<Refiner<'_>> = (0..self.spaces.len()).map(refiner).collect();
        let mut rng = Stream::Refinement.rng(self.plan.seed);
        for _ in 0..settings.rounds {
            self.begin("refining by rollouts", 2 * settings.pairs * settings.episodes.total_steps());
            let seeds: Vec<u64> = (0..settings.pairs).map(|_| rng.random()).collect();
            // Every robot draws the same numbers, so its result does not depend on its place in the batch.
            let round_seed = rng.random();
            let designs: Each<Vec<f32>> =
                refiners.iter_mut().map(|it| it.ask(&mut Stream::Refinement.rng(round_seed))).collect();
            let episodes =
                roll_out(self.model, &build_all(self.spaces, &designs), settings.episodes, |at| seeds[at / 2])?;
            refiners.iter_mut().zip(episodes).for_each(|(refiner, episodes)| refiner.tell(&episodes));
        }
        Ok(refiners.into_iter().map(|refiner| refiner.course).collect())
    }

    /// Probes waypoints of both stages, and ends each path at the best design from the search's result on.
    fn choose(&self, searched: &[Searched], refined: &Each<Vec<f32>>) -> Result<Vec<Choice>, BoxError> {
        let rounds = self.plan.effort.refinement.rounds;
        let count = rounds.min(REFINED_CANDIDATES);
        let stops = |searched: &Searched| {
            let end = searched.course.len() - 1;
            let mut stops: Vec<usize> =
                [0, end / 4, end].into_iter().chain((1..=count).map(|at| end + at * rounds / count)).collect();
            stops.dedup();
            stops
        };
        let stops: Each<usize> = searched.iter().map(stops).collect();
        let designs_of = |robot: usize| {
            let course: Vec<&Vec<f32>> = searched[robot].course.iter().chain(&refined[robot][1..]).collect();
            stops[robot].iter().map(|&step| course[step].clone()).collect()
        };
        let designs: Each<Vec<f32>> = (0..self.spaces.len()).map(designs_of).collect();
        let judgements = self.judge("choosing the result", &designs, self.plan.effort.probes, Stream::SecondChoice)?;

        let path = |(index, robots): (usize, Vec<_>)| {
            let (first, end) = (stops[index].len() - count - 1, searched[index].course.len() - 1);
            let chosen =
                first + best_of(&judgements[index][first..].iter().map(|it| it.probe_gain).collect::<Vec<_>>());
            let waypoint = |((robot, &step), &Judgement { value_gain, probe_gain })| {
                let stage = if step <= end { Stage::Search } else { Stage::Refinement };
                Waypoint { stage, step, robot, value_gain, probe_gain }
            };
            let path = robots.into_iter().zip(&stops[index]).zip(&judgements[index]).take(chosen + 1).map(waypoint);
            Choice { design: designs[index][chosen].clone(), path: path.collect() }
        };
        Ok(build_all(self.spaces, &designs).into_iter().enumerate().map(path).collect())
    }

    /// Each robot's groups, with the critic's and the probes' gain for those that were copied in alone.
    fn try_groups(&self, choices: &[Choice]) -> Result<Each<(Group, Option<Judgement>)>, BoxError> {
        let effort = &self.plan.effort;
        let gradients = self.gradients(&self.spaces.iter().map(|space| vec![0.0; space.dim()]).collect::<Vec<_>>())?;
        let groups: Each<(Group, Vec<f32>)> = (0..choices.len())
            .map(|robot| analysis::groups(self.spaces[robot], &choices[robot].design, &gradients[robot]))
            .collect();
        let largest = |groups: &Vec<(Group, Vec<f32>)>| {
            groups
                .iter()
                .take(effort.groups)
                .take_while(|(group, _)| group.update != 0.0)
                .map(|(_, alone)| alone.clone())
                .collect()
        };
        let judgements = self.judge(
            "trying groups alone",
            &groups.iter().map(largest).collect(),
            effort.group_probes,
            Stream::Groups,
        )?;
        let of_robot = |(groups, judgements): (Vec<(Group, Vec<f32>)>, Vec<Judgement>)| {
            let judged = |(index, (group, _)): (usize, (Group, Vec<f32>))| {
                let judgement = judgements.get(index).copied();
                (Group { gain_alone: judgement.map(|it| it.probe_gain), ..group }, judgement)
            };
            groups.into_iter().enumerate().map(judged).collect()
        };
        Ok(groups.into_iter().zip(judgements).map(of_robot).collect())
    }

    /// Rolls each random start out beside the best result from it, on verifying episodes.
    fn measure_lifts(&self, searched: &[Searched]) -> Result<Each<Lift>, BoxError> {
        let episodes = self.lift_episodes();
        self.begin("verifying", 2 * self.plan.random_starts * episodes.total_steps());
        let ends = |searched: &Searched| {
            let best =
                searched.best_of_start.iter().take(self.plan.random_starts).map(|&index| &searched.trajectories[index]);
            best.flat_map(|it| [it.iterates[0].clone(), it.result().to_vec()]).collect()
        };
        let robots = build_all(self.spaces, &searched.iter().map(ends).collect::<Vec<_>>());
        let lift = |pair: &[Vec<Episode>]| Lift {
            start_return: Summary::of(&pair[0]).mean_return,
            mean_return: Summary::of(&pair[1]).mean_return,
            gain_ci95: Estimate::gain(&pair[0], &pair[1]).ci95(),
        };
        let rolled = roll_out(self.model, &robots, episodes, |_| self.plan.seed)?;
        Ok(rolled.iter().map(|list| list.chunks(2).map(lift).collect()).collect())
    }
}
