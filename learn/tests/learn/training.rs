use std::path::Path;
use std::time::Duration;

use bodyshop_engine::TaskSettings;
use bodyshop_engine::gpu::Tier;
use bodyshop_learn::train::{Job, RandomDesigns, RunFolder, Settings, Trainer};
use bodyshop_learn::{Alone, Backend, LearnError, Model};
use bodyshop_robots::Robot;

use crate::support::{assert_close, compute, robots, tiny_settings};

fn job<'a>(backend: Backend, robots: &'a [Robot], settings: &'a Settings) -> Job<'a> {
    Job { compute: compute(backend), collective: &Alone, robots, settings, from: None }
}

fn train(job: Job, folder: &Path) -> Result<Vec<String>, LearnError> {
    let mut run = RunFolder::open(job, folder)?;
    run.train(Duration::MAX, &|| false, &mut |_| {})?;
    Ok(run.notes)
}

fn iterations(folder: &Path) -> Vec<u64> {
    let rows = std::fs::read_to_string(folder.join("metrics.jsonl")).unwrap();
    rows.lines()
        .map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap()["iteration"].as_u64().unwrap())
        .collect()
}

fn resumes_bit_for_bit(backend: Backend) {
    let (robots, [whole, parts]) =
        (robots(&["quadruped", "point-foot-biped"]), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    train(job(backend, &robots, &tiny_settings(5)), whole.path()).unwrap();
    for iterations in [2, 5] {
        train(job(backend, &robots, &tiny_settings(iterations)), parts.path()).unwrap();
    }
    let model = |folder: &Path| std::fs::read(folder.join("model.safetensors")).unwrap();
    assert!(model(whole.path()) == model(parts.path()));
    assert_eq!(iterations(parts.path()), [1, 2, 3, 4, 5]);
}

#[test]
fn a_restart_changes_no_bit_on_the_cpu() {
    resumes_bit_for_bit(Backend::Cpu);
}

#[test]
fn a_restart_changes_no_bit_on_wgpu() {
    resumes_bit_for_bit(Backend::Wgpu);
}

/// On wgpu the engine writes burn's buffers and reads its actions in place; on the CPU everything is copied.
#[test]
fn shared_buffers_train_as_copies_do() {
    let (robots, mut settings) = (robots(&["quadruped", "point-foot-biped"]), tiny_settings(1));
    // Rounding can put a sample on either side of the clip, so keep that kink away from the samples.
    settings.ppo.clip = 1.0;
    let [copied, shared] = [Backend::Cpu, Backend::Wgpu].map(|backend| {
        let mut designs = RandomDesigns::new(&robots, &settings.designs).unwrap();
        let metrics =
            Trainer::new(job(backend, &robots, &settings), &mut designs).unwrap().iterate(&mut designs).unwrap();
        [
            metrics.scores.step_reward,
            metrics.scores.tracking_error_mps,
            metrics.value_loss,
            metrics.kl,
            metrics.policy_loss,
        ]
    });
    for (shared, copied) in shared.into_iter().zip(copied) {
        assert_close(&[shared], &[copied], 1e-3, "a metric of the first iteration");
    }
}

#[test]
fn a_changed_run_is_refused_with_the_difference() {
    let (mut robots, folder) = (robots(&["quadruped", "point-foot-biped"]), tempfile::tempdir().unwrap());
    let mut settings = tiny_settings(1);
    train(job(Backend::Cpu, &robots, &settings), folder.path()).unwrap();
    settings.ppo.clip = 0.1;
    robots[0].bodies[0].inertial.mass_kg += 1.0;
    let error = train(job(Backend::Cpu, &robots, &settings), folder.path()).unwrap_err().to_string();
    assert!(error.contains("ppo.clip: was 0.2, now 0.1") && error.contains("robot quadruped"), "{error}");
}

#[test]
fn a_damaged_checkpoint_gives_way_to_the_one_before() {
    let (robots, folder) = (robots(&["quadruped", "point-foot-biped"]), tempfile::tempdir().unwrap());
    let run = |iterations| train(job(Backend::Cpu, &robots, &tiny_settings(iterations)), folder.path());
    let model = || std::fs::read(folder.path().join("model.safetensors")).unwrap();
    let cut = |name: &str| {
        std::fs::File::options().write(true).open(folder.path().join(name)).unwrap().set_len(5000).unwrap()
    };
    run(1).unwrap();
    run(3).unwrap();
    let before = model();
    cut("checkpoint.safetensors");
    assert!(run(3).unwrap()[0].contains("passed over"));
    assert!(model() == before);
    assert_eq!(iterations(folder.path()), [1, 2, 3]);
    cut("checkpoint.safetensors");
    cut("checkpoint.previous.safetensors");
    assert!(run(3).unwrap_err().to_string().contains("no whole checkpoint"));
    assert!(model() == before);
}

#[test]
fn an_unknown_or_impossible_setting_is_named() {
    let defaults = Settings::suited_to(Tier::Cpu, 1);
    assert!(defaults.overlaid("[ppo]\nepoch = 3".parse().unwrap()).unwrap_err().contains("epoch"));
    let error = defaults.overlaid("[ppo]\ndiscount = nan".parse().unwrap()).unwrap().check().unwrap_err();
    assert!(error.to_string().contains("ppo.discount"), "{error}");
}

/// A digest would strand the run once another model ships.
#[test]
fn a_checkpoint_knows_the_shipped_model_by_name_and_any_other_by_its_weights() {
    let (robots, settings) = (robots(&["quadruped", "point-foot-biped"]), tiny_settings(1));
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Model::shipped().unwrap());
    train(Job { from: Some(&model), ..job(Backend::Cpu, &robots, &settings) }, folder.path()).unwrap();
    let checkpoint = std::fs::read(folder.path().join("checkpoint.safetensors")).unwrap();
    assert!(String::from_utf8_lossy(&checkpoint).contains(r#"\"from\":\"shipped\""#));
    model.policy[0] += 1.0;
    let refused = train(Job { from: Some(&model), ..job(Backend::Cpu, &robots, &settings) }, folder.path());
    assert!(refused.unwrap_err().to_string().contains("--from"));
}

#[test]
fn a_moved_run_resumes_without_its_lock_and_its_model_keeps_the_task() {
    let (robots, folder) = (robots(&["quadruped", "point-foot-biped"]), tempfile::tempdir().unwrap());
    let task = TaskSettings { payload_kg: 9.0, speed_mps: Some(3.0), clock_period_s: 0.4, ..tiny_settings(1).task };
    let settings = |iterations| Settings { task: task.clone(), ..tiny_settings(iterations) };
    let [first, moved] = ["first", "moved"].map(|name| folder.path().join(name));
    train(job(Backend::Cpu, &robots, &settings(1)), &first).unwrap();
    std::fs::rename(&first, &moved).unwrap();
    std::fs::remove_file(moved.join("run.lock")).unwrap();
    train(job(Backend::Cpu, &robots, &settings(2)), &moved).unwrap();
    assert_eq!(iterations(&moved), [1, 2]);

    let card = Model::load(&moved).unwrap().card;
    assert_eq!(card.task, task);
    assert_eq!(card.untrained(&task, &robots[0]), None);
    let beyond = |task: TaskSettings, robot| card.untrained(&task, robot).unwrap();
    assert!(beyond(TaskSettings { speed_mps: Some(4.0), ..task.clone() }, &robots[0]).contains("up to 3.00 m/s"));
    assert!(beyond(TaskSettings { payload_kg: 12.0, ..task.clone() }, &robots[0]).contains("up to 9.0 kg"));
    let stranger = Robot { name: "stranger".into(), ..robots[0].clone() };
    assert!(beyond(task.clone(), &stranger).contains("commands reach 3.00 m/s"));
}
