//! What earlier releases stored.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bodyshop_design::{Critic, Evaluator, Summary, Trial};
use bodyshop_engine::TaskSettings;
use bodyshop_engine::gpu::Tier;
use bodyshop_learn::train::{Job, RunFolder, Settings};
use bodyshop_learn::{Agent, Alone, Backend, Model};

use crate::support::{compute, robots};

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/released/5ca802f").join(name)
}

#[test]
#[ignore = "needs ../shared"]
fn a_version_1_model_keeps_its_task_and_its_score() {
    let model = Model::load(&released("run")).unwrap();
    assert_eq!(model.card.task, TaskSettings::absolute());
    assert!(std::fs::read_to_string(released("redesign/run.json")).unwrap().contains(&model.digest()));
    let agent = Agent::new(&model, compute(Backend::Cpu));
    assert!(!agent.has_energy());
    let robot = &robots(&[released("exported/quadruped.urdf").to_str().unwrap()])[0];
    let trial = Trial { robot, episodes: 200, steps: 1000, seed: 0, forward_mps: None };
    let found = Summary::of(&agent.run(&[trial]).unwrap()[0]).mean_return;
    assert!((found - 42.6).abs() < 0.9, "{found}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_version_1_run_resumes_on_its_own_task() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["checkpoint.safetensors", "model.safetensors", "metrics.jsonl", "settings.toml"] {
        std::fs::write(folder.path().join(name), std::fs::read(released("run").join(name)).unwrap()).unwrap();
    }
    let (robots, shipped) = (robots(&["quadruped"]), Model::shipped().unwrap());
    let settings = RunFolder::settings_or(folder.path(), Settings::suited_to(Tier::Cpu, 1));
    for steps in [3840, 4608] {
        let settings = Settings { steps, ..settings.clone() };
        let compute = compute(Backend::Cpu);
        let job = Job { compute, collective: &Alone, robots: &robots, settings: &settings, from: Some(&shipped) };
        let mut run = RunFolder::open(job, folder.path()).unwrap();
        assert_eq!(run.progress().steps, steps - 768);
        run.train(Duration::MAX, &|| false, &mut |_| {}).unwrap();
    }
    let [before, after] = [&released("run"), folder.path()].map(|folder| Model::load(folder).unwrap());
    assert_eq!((&after.card.task, &after.card.shape), (&before.card.task, &before.card.shape));
    let moved = before.policy.iter().zip(&after.policy).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(moved > 0.0 && moved < 0.1, "{moved}");
}
