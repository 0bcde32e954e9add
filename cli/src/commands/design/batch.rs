//! Studies many robots in chunks that fit memory, and stores each as its chunk ends.

use std::cell::RefCell;
use std::collections::HashMap;

use bodyshop_design::{BoxError, Constraints, DesignSpace, Findings, Plan, redesign};
use bodyshop_learn::{Agent, Collective, Compute, Model};
use bodyshop_record::Study;
use rayon::prelude::*;

use super::subject::Subject;
use crate::out_folder::OutFolder;
use crate::terminal::Meter;

/// Units of the progress bar for one robot.
const TICKS: u64 = 1000;

/// The study of each subject by its folder, or why there is none.
type Studies = HashMap<String, Result<Study, String>>;

/// Everything that a chunk is studied with.
pub struct Batch<'a> {
    pub compute: &'a Compute,
    /// The ranks that share the robots out.
    pub collective: &'a dyn Collective,
    pub model: &'a Model,
    pub plan: &'a Plan,
    pub constraints: &'a Constraints,
    /// Steps for each robot that refit the critic first; none if zero.
    pub refit_steps: u64,
    /// Robots in one chunk.
    pub chunk: usize,
}

impl Batch<'_> {
    /// The studies of all subjects on rank 0, and of their own share on the others. Every rank must call this.
    pub fn study(&self, subjects: &[&Subject], out: &OutFolder) -> anyhow::Result<Studies> {
        let mut distinct = subjects.to_vec();
        // Robots of a similar size share a chunk, so that little of it is padding.
        distinct.sort_by_key(|subject| (subject.imported.robot.joints.len(), &subject.folder));
        distinct.dedup_by_key(|subject| &subject.folder);
        let own = distinct.into_iter().skip(self.collective.rank()).step_by(self.collective.size());
        let mut studies = self.study_share(own.collect(), out)?;
        let report = if self.collective.rank() == 0 { Vec::new() } else { serde_json::to_vec(&studies)? };
        for report in self.collective.gather(&report).iter().skip(1) {
            studies.extend(serde_json::from_slice::<Studies>(report)?);
        }
        Ok(studies)
    }

    fn study_share(&self, mut pending: Vec<&Subject>, out: &OutFolder) -> anyhow::Result<Studies> {
        let (total, mut studies) = (pending.len(), HashMap::new());
        pending.retain(|subject| {
            subject.stored_study(out).map(|study| studies.insert(subject.folder.clone(), Ok(study))).is_none()
        });
        if !studies.is_empty() {
            eprintln!("continuing: {} of {total} robots were already done", studies.len());
        }

        let meter = RefCell::new(Meter::new(total as u64 * TICKS, studies.len() as u64 * TICKS));
        let even_chunk = pending.len().div_ceil(pending.len().div_ceil(self.chunk).max(1)).max(1);
        let mut chunks: Vec<&[&Subject]> = pending.chunks(even_chunk).rev().collect();
        while let Some(chunk) = chunks.pop() {
            let done = studies.len();
            let progress = |stage: &str, share: f64| {
                let ticks = ((done as f64 + share * chunk.len() as f64) * TICKS as f64) as u64;
                meter.borrow_mut().show(ticks, &format!("{done} of {total} robots done; {stage}"));
            };
            match (self.study_chunk(chunk, &progress), chunk) {
                (Ok(findings), _) => {
                    chunk.par_iter().zip(&findings).try_for_each(|(subject, findings)| subject.store(out, findings))?;
                    for (subject, findings) in chunk.iter().zip(findings) {
                        studies.insert(subject.folder.clone(), Ok(findings.study));
                    }
                }
                (Err(error), [subject]) => drop(studies.insert(subject.folder.clone(), Err(error.to_string()))),
                // Halving finds the robot at fault, or a size that fits memory.
                (Err(_), _) => chunks.extend(chunk.chunks(chunk.len().div_ceil(2))),
            }
        }
        Ok(studies)
    }

    fn study_chunk(&self, chunk: &[&Subject], progress: &dyn Fn(&str, f64)) -> Result<Vec<Findings>, BoxError> {
        let agent = if self.refit_steps == 0 {
            Agent::new(self.model, self.compute)
        } else {
            progress("refitting the critic", 0.0);
            let robots: Vec<_> = chunk.iter().map(|subject| subject.imported.robot.clone()).collect();
            // Freezing only narrows the space, and the names of links differ from robot to robot.
            let constraints = Constraints { freeze_links: Vec::new(), ..self.constraints.clone() };
            let steps = self.refit_steps * robots.len() as u64;
            Agent::new(
                &self.model.refitted(
                    self.compute,
                    &robots,
                    &constraints,
                    &self.model.card.task,
                    steps,
                    self.plan.seed,
                )?,
                self.compute,
            )
        };
        let spaces: Vec<&DesignSpace> = chunk.iter().map(|subject| &subject.space).collect();
        redesign(&agent, &self.compute.search_backend(), &spaces, self.plan, progress)
    }
}
