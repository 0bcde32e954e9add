//! Studies many robots in chunks that fit memory, and stores each as its chunk ends.

use std::collections::HashMap;

use bodyshop_design::{DesignSpace, Findings, Plan, Proposals};
use bodyshop_engine::Obstacle;
use bodyshop_engine::gpu::Tier;
use bodyshop_learn::{Agent, Collective, Compute, Model};
use bodyshop_record::Study;
use bodyshop_robots::Robot;
use itertools::Itertools;
use rayon::prelude::*;

use super::subject::Subject;
use super::training::Schooling;
use super::{DesignJob, EffortLevel, duty};
use crate::{JobError, Listener, OutFolder};

const PHASE: &str = "redesigning";

/// The study of each subject by its folder, or why there is none.
pub(super) type Studies = HashMap<String, Result<Study, String>>;

/// Everything that robots are studied with.
pub(super) struct Studio<'a> {
    pub job: &'a DesignJob,
    pub level: EffortLevel,
    pub plan: &'a Plan,
    pub out: &'a OutFolder,
    pub listener: &'a dyn Listener,
}

/// One rank's work.
struct Share {
    /// Replaced after the device has run out of memory.
    compute: Compute,
    studies: Studies,
    total: usize,
}

/// A robot, and what is known of its training if it needed any.
type Pupil<'a> = (&'a Subject, Option<Schooling>);

impl Studio<'_> {
    /// The studies of all subjects on rank 0, and of their own share on the others. Every rank must call this.
    pub fn study(&self, compute: &Compute, ranks: &dyn Collective, subjects: &[&Subject]) -> Result<Studies, JobError> {
        // Robots of a similar size share a chunk, so that little of it is padding.
        let sorted =
            subjects.iter().copied().sorted_by_key(|subject| (subject.imported.robot.joints.len(), &subject.folder));
        let mut studies = self.study_share(compute, sorted.skip(ranks.rank()).step_by(ranks.size()).collect())?;
        let report =
            if ranks.rank() == 0 { Vec::new() } else { serde_json::to_vec(&studies).map_err(JobError::failed)? };
        for report in ranks.gather(&report).iter().skip(1) {
            studies.extend(serde_json::from_slice::<Studies>(report).map_err(JobError::failed)?);
        }
        Ok(studies)
    }

    /// The given model studies what it can. The rest share one training, and are then studied with its model.
    fn study_share(&self, compute: &Compute, mut pending: Vec<&Subject>) -> Result<Studies, JobError> {
        let (job, total) = (self.job, pending.len());
        let stored = |subject: &&Subject| {
            Some((subject.folder.clone(), Ok(subject.stored_study(self.out, job.task.payload_kg)?)))
        };
        let mut share =
            Share { compute: compute.clone(), studies: pending.par_iter().filter_map(stored).collect(), total };
        pending.retain(|subject| !share.studies.contains_key(&subject.folder));
        if pending.len() < total {
            self.listener.note(&format!("continuing: {} of {total} robots were already done", total - pending.len()));
        }

        let (mut usual, mut learners, mut taught) = (Vec::new(), Vec::new(), Vec::new());
        for subject in pending {
            match (Schooling::stored(self.out, subject), self.untrained(subject)) {
                (Some(schooling), _) => taught.push((subject, Some(schooling))),
                (None, Some(why)) if job.adapts => {
                    learners.push((subject, subject.space.teachable(job.task.payload_kg), why))
                }
                (None, _) => usual.push((subject, None)),
            }
        }
        let stuck = self.study_all(&mut share, &job.model.model, &usual)?;
        learners.extend(
            stuck
                .into_iter()
                .map(|it| (it, it.space.teachable(job.task.payload_kg), "the model cannot walk it".into())),
        );
        if !learners.is_empty() {
            let schoolings = self.adapt(&share.compute, &learners)?;
            taught.extend(learners.iter().zip(schoolings).map(|(learner, schooling)| (learner.0, Some(schooling))));
        }
        let by_model =
            taught.into_iter().into_group_map_by(|(_, schooling)| schooling.as_ref().map(|it| it.model.clone()));
        for (file, pupils) in by_model.into_iter().sorted_by(|left, right| left.0.cmp(&right.0)) {
            self.study_all(&mut share, &Model::load(&self.out.join(file.unwrap_or_default()))?, &pupils)?;
        }
        Ok(share.studies)
    }

    fn untrained(&self, subject: &Subject) -> Option<String> {
        self.job.model.model.card.untrained(&self.job.task, &subject.imported.robot)
    }

    /// A chunk is what a stopped run loses. On a CPU small ones are already efficient; a GPU needs many robots.
    fn chunk_size(&self, compute: &Compute) -> usize {
        let robots = match compute.tier() {
            Tier::Cpu => self.level.pick(8, 1),
            Tier::Integrated => self.level.pick(32, 4),
            Tier::Discrete => self.level.pick(256, 32),
        };
        (robots / self.plan.random_starts.div_ceil(4).max(1)).max(1)
    }

    /// Studies and stores the pupils, and returns those that must first be taught to walk.
    fn study_all<'s>(
        &self,
        share: &mut Share,
        model: &Model,
        pupils: &[Pupil<'s>],
    ) -> Result<Vec<&'s Subject>, JobError> {
        let even = pupils.len().div_ceil(pupils.len().div_ceil(self.chunk_size(&share.compute)).max(1)).max(1);
        let (mut chunks, mut stuck): (Vec<&[Pupil<'s>]>, Vec<&Subject>) =
            (pupils.chunks(even).rev().collect(), Vec::new());
        while let Some(chunk) = chunks.pop() {
            if self.listener.stops() {
                return Err(JobError::Stopped);
            }
            let (done, total) = (share.studies.len(), share.total);
            let progress = |stage: &str, part: f64| {
                let message = format!("{done} of {total} robots done; {stage}");
                self.listener.progress(PHASE, (done as f64 + part * chunk.len() as f64) / total as f64, &message);
            };
            match (self.study_chunk(&share.compute, model, chunk, &progress), chunk) {
                (Ok(findings), _) => {
                    let can_learn = |(pupil, findings): &(&Pupil<'s>, Findings)| {
                        self.job.adapts && pupil.1.is_none() && findings.study.redesign.is_none()
                    };
                    let (learners, finished): (Vec<_>, Vec<_>) = chunk.iter().zip(findings).partition(can_learn);
                    stuck.extend(learners.iter().map(|(pupil, _)| pupil.0));
                    let out = self.out;
                    finished.par_iter().try_for_each(|(pupil, findings)| pupil.0.store(out, findings))?;
                    share.studies.extend(
                        finished.into_iter().map(|(pupil, findings)| (pupil.0.folder.clone(), Ok(findings.study))),
                    );
                }
                (Err(JobError::Stopped), _) => return Err(JobError::Stopped),
                (Err(error), [_]) if share.compute.gpu().check().is_err() => return Err(error),
                (Err(error), [(subject, _)]) => {
                    drop(share.studies.insert(subject.folder.clone(), Err(error.to_string())))
                }
                // Halving finds the robot at fault, or a size that fits memory.
                (Err(_), _) => {
                    share.compute = share.compute.recovered()?;
                    chunks.extend(chunk.chunks(chunk.len().div_ceil(2)).rev());
                }
            }
        }
        Ok(stuck)
    }

    fn study_chunk(
        &self,
        compute: &Compute,
        model: &Model,
        chunk: &[Pupil<'_>],
        progress: &dyn Fn(&str, f64),
    ) -> Result<Vec<Findings>, JobError> {
        let agent = |model: &Model| Agent::new(model, compute).with_task(self.job.task.clone());
        let proposer = if self.job.refit_steps == 0 {
            agent(model)
        } else {
            progress("refitting the critic", 0.0);
            let robots: Vec<Robot> = chunk.iter().map(|(subject, _)| subject.space.original()).collect();
            agent(&self.refit(compute, model, &robots)?)
        };
        let spaces: Vec<&DesignSpace> = chunk.iter().map(|(subject, _)| &subject.space).collect();
        let backend =
            proposer.search_backend(spaces.len() * self.plan.effort.penalties.len() * self.plan.random_starts.max(1));
        let proposals = Proposals::new(&proposer, &backend, &spaces, self.plan, progress).map_err(JobError::Failed)?;

        let rivals = if self.level == EffortLevel::Full { proposals.rivals() } else { Vec::new() };
        let fair = (!rivals.is_empty()).then(|| self.train_equally(compute, model, &rivals)).transpose()?;
        let verifier = fair.as_ref().map_or(proposer, |(_, model)| agent(model));
        let mut findings = proposals.verify(&verifier, &backend, progress).map_err(JobError::Failed)?;
        duty::record(&verifier, &chunk.iter().map(|pupil| pupil.0).collect_vec(), &mut findings)?;
        if !self.job.task.terrain.is_flat() {
            progress("finding the steepest slope and the highest step", 1.0);
            record_limits(&verifier, &mut findings, self.plan.seed)?;
        }
        for (Findings { study, .. }, (_, schooling)) in findings.iter_mut().zip(chunk) {
            study.model = fair.as_ref().map(|(file, _)| file).or(schooling.as_ref().map(|it| &it.model)).cloned();
            study.obstacle = schooling.as_ref().and_then(|it| it.obstacle.clone());
        }
        Ok(findings)
    }
}

/// Fills in the slopes and steps that are passed, for every study whose robot walks.
fn record_limits(agent: &Agent, findings: &mut [Findings], seed: u64) -> Result<(), JobError> {
    let robots: Vec<&Robot> = findings.iter().flat_map(|it| it.study.robots()).collect();
    if robots.is_empty() {
        return Ok(());
    }
    let mut slopes_deg = agent.passable(&robots, Obstacle::Slope, seed)?.into_iter();
    let mut steps_m = agent.passable(&robots, Obstacle::Steps, seed)?.into_iter();
    for Findings { study, .. } in findings {
        let count = study.robots().len();
        study.steepest_slopes_deg = slopes_deg.by_ref().take(count).collect();
        study.highest_steps_m = steps_m.by_ref().take(count).collect();
    }
    Ok(())
}
