//! A run's folder with made-up results.

use std::path::Path;

use bodyshop_record::{
    Candidate, Change, CoordinateGroup, Episode, Estimate, Redesign, RobotResult, Run, Stage, Study, Verdict,
};
use bodyshop_record::{Summary, Waypoint};
use bodyshop_robots::{Robot, families, import_urdf};
use serde_json::json;

pub const MARKUP: &str = r#"<img src=x onerror="alert(1)">&amp;"#;

/// The robot with every joint further from its parent.
pub fn grown(robot: &Robot, factor: f64) -> Robot {
    let mut grown = robot.clone();
    grown.bodies.iter_mut().for_each(|body| body.parent_from_body.position_m *= factor);
    grown
}

fn rollouts(total_reward: f32) -> Summary {
    let episode =
        Episode { steps: 1000, total_reward, tracking_error_mps: 0.1, standing_error_mps: 0.4, ..Episode::default() };
    Summary::of(&[episode.clone(), episode])
}

fn study(original: Robot) -> Study {
    let rollouts = rollouts(50.0);
    let gain = Estimate::of([1.0, 1.5, 2.0]);
    let waypoint = |stage, step| Waypoint {
        stage,
        step,
        robot: grown(&original, 1.0 + 0.05 * step as f64),
        value_gain: 0.5,
        probe_gain: gain,
    };
    let candidate = |start, chosen| Candidate { start, penalty: 100.0, value_gain: 0.5, probe_gain: 1.0, chosen };
    let (component, control) = (MARKUP.to_owned(), false);
    let redesign = Redesign {
        robot: grown(&original, 1.25),
        design: Vec::new(),
        rollouts: rollouts.clone(),
        gain,
        search_gain: gain,
        candidates: vec![candidate(0, false), candidate(1, true)],
        lifts: Vec::new(),
        path: vec![waypoint(Stage::Search, 0), waypoint(Stage::Search, 3), waypoint(Stage::Refinement, 5)],
        groups: vec![CoordinateGroup {
            component: component.clone(),
            parameter: "foot_size".into(),
            control,
            update: -0.4,
            gradient: 0.0,
            gain_alone: None,
            loss_without: Some(gain),
        }],
        changes: vec![Change::new(&component, "mass", "kg", [1.0, 1.25], true)],
        start: None,
        over_original: None,
        over_retuned: None,
        rank_correlation: None,
    };
    Study { redesign: Some(redesign), ..Study::new(original, rollouts) }
}

/// Writes an improved robot whose names are all markup, and one that failed.
pub fn write_run(folder: &Path) {
    let urdf = families::preset("quadruped").unwrap();
    let improved = RobotResult {
        source: "a file that has since moved".into(),
        status: Verdict::Improved,
        reason: None,
        file: Some("my robot#1.urdf".into()),
        study: Some("study.json".into()),
        original_return: Some(50.0),
        mean_return: Some(51.5),
        gain_ci95: Some([0.26, 2.74]),
        original_rollouts: Some(rollouts(50.0)),
        rollouts: Some(rollouts(51.5)),
        changes: vec![Change::new("=1+1", "length", "mm", [300.0, 255.0], true)],
        original_mass_kg: Some(15.0),
        mass_kg: Some(15.0),
        ..RobotResult::failed(&format!("robots/{MARKUP}"), "")
    };
    let run = Run {
        version: Run::VERSION,
        model: MARKUP.into(),
        model_digest: String::new(),
        method: "vgds".into(),
        effort: "quick".into(),
        episodes: 2,
        refit_steps: 0,
        random_starts: 0,
        seed: 0,
        ..Run::default()
    };
    let write = |name: &str, text: String| std::fs::write(folder.join(name), text).unwrap();
    write("study.json", json!(study(import_urdf("quadruped", &urdf).unwrap().robot)).to_string());
    write("my robot#1.urdf", urdf);
    write(Run::FILE, json!(run).to_string());
    write(RobotResult::FILE, json!([RobotResult::failed("robots/broken.urdf", MARKUP), improved]).to_string());
}
