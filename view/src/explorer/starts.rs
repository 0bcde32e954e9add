//! The designs that the iteration slider moves through.

use bodyshop_record::{Candidate, Redesign, Stage, Study, Waypoint};
use bodyshop_robots::Robot;

/// The path of one search.
pub(super) struct Start {
    pub label: String,
    /// At least one design in order, each with its label.
    pub iterates: Vec<(String, Robot)>,
}

/// At least one start, that of the result first. `searches` holds every iterate of each of the study's candidates.
pub(super) fn starts(study: &Study, exported: &Robot, searches: Vec<Vec<Robot>>) -> Vec<Start> {
    let Some(redesign) = &study.redesign else {
        return vec![Start { label: "None was run".into(), iterates: vec![(String::new(), study.original.clone())] }];
    };
    let unit = if study.is_of_version_1() { "" } else { "%" };
    let numbered = |robots: Vec<Robot>| (0..).map(|step| format!("Iteration {step}")).zip(robots).collect();
    let (chosen, others): (Vec<_>, Vec<_>) = redesign.candidates.iter().zip(searches).partition(|(it, _)| it.chosen);
    let chosen = chosen.into_iter().next().map_or_else(Vec::new, |(_, robots)| numbered(robots));
    let others = others.into_iter().filter(|(_, robots)| !robots.is_empty()).map(|(candidate, robots)| Start {
        label: format!("{} (not chosen): {:+.2}{unit} in short rollouts", name(candidate), candidate.probe_gain),
        iterates: numbered(robots),
    });
    let mut first = result(redesign, chosen, unit);
    if *exported != redesign.robot && *exported != study.original {
        first.iterates.push(("The result: the original's hardware, retuned".into(), exported.clone()));
    }
    [first].into_iter().chain(others).collect()
}

fn name(candidate: &Candidate) -> String {
    format!("Start {}, λ = {}", candidate.start + 1, candidate.penalty)
}

/// The chosen search as far as its best iterate, and then the refinement.
fn result(redesign: &Redesign, search: Vec<(String, Robot)>, unit: &str) -> Start {
    let (mut search, mut iterates) = (search.into_iter().enumerate().peekable(), Vec::new());
    for Waypoint { stage, step, robot, value_gain, probe_gain } in &redesign.path {
        let is_searched = *stage == Stage::Search;
        while let Some((at, iterate)) = search.next_if(|(at, _)| is_searched && at <= step) {
            iterates.extend((at < *step).then_some(iterate));
        }
        let stage = if is_searched { "" } else { ", refining" };
        let scores = format!("critic {value_gain:+.2}{unit}, short rollouts {:+.2}{unit}", probe_gain.mean);
        iterates.push((format!("Iteration {step}{stage}: {scores}"), robot.clone()));
    }
    iterates.pop_if(|(_, robot)| *robot == redesign.robot);
    let [low, high] = redesign.gain.ci95();
    let verdict =
        format!("The best design: {:+.2} in score on fresh episodes ({low:+.2} to {high:+.2})", redesign.gain.mean);
    iterates.push((verdict, redesign.robot.clone()));
    let from = redesign.candidates.iter().find(|candidate| candidate.chosen).map_or("From the original".into(), name);
    Start { label: format!("{from} (chosen)"), iterates }
}
