//! The trainer on two real MPI ranks. The test starts itself again under Open MPI's `mpirun`.

use std::process::Command;
use std::time::Duration;

use bodyshop_engine::Status;

use super::*;
use crate::{Alone, Ranks};

const THIS_TEST: &str = "train::trainer::two_ranks::two_ranks_learn_as_one_batch";
const MPIRUN_OPTIONS: &str = "-n 2 --allow-run-as-root --oversubscribe --bind-to none --mca btl self,tcp \
                              --mca btl_tcp_if_include lo";
/// One update on the whole rollout, with no clipping, so that Adam's first moment is proportional to the gradient.
const SETTINGS: &str = "envs = 16\n[ppo]\nrollout_steps = 8\npolicy_epochs = 1\ncritic_epochs = 1\n\
                        minibatches = 1\ngradient_norm = 1e6";

#[test]
fn two_ranks_learn_as_one_batch() {
    let ranks = Ranks::join(Duration::from_secs(300)).unwrap();
    if ranks.collective().size() == 1 {
        let mut mpirun = Command::new("mpirun");
        mpirun.args(MPIRUN_OPTIONS.split_whitespace()).arg(std::env::current_exe().unwrap());
        let output = mpirun.args(["--exact", THIS_TEST, "--nocapture"]).output().unwrap();
        let passes = String::from_utf8_lossy(&output.stdout).matches("1 passed").count();
        assert!(output.status.success() && passes == 2, "{}", String::from_utf8_lossy(&output.stderr));
        return;
    }
    let compute = Compute::open(ranks.open_gpu(None, true).unwrap()).unwrap();
    let robots = [bodyshop_robots::resolve(&["quadruped".into()]).remove(0).1.unwrap().robot];
    let settings = Settings::suited_to(compute.tier(), 1).overlaid(SETTINGS.parse().unwrap()).unwrap();
    let job =
        Job { compute: &compute, collective: ranks.collective(), robots: &robots, settings: &settings, from: None };
    rollouts_differ_and_weights_do_not(job);
    halves_of_a_batch_give_its_gradient(job);
    ranks.finish();
}

fn first_rollout(job: Job<'_>) -> (Trainer<'_>, RandomDesigns, TrainingRollout) {
    let mut designs = RandomDesigns::new(job.robots, &job.settings.designs).unwrap();
    let mut trainer = Trainer::new(job, &mut designs).unwrap();
    let rollout = trainer.collect(&mut designs, &mut trainer.generator()).unwrap();
    (trainer, designs, rollout)
}

fn rollouts_differ_and_weights_do_not(job: Job) {
    let (mut trainer, mut designs, rollout) = first_rollout(job);
    let untrained = trainer.model().unwrap();
    for _ in 0..3 {
        trainer.iterate(&mut designs).unwrap();
    }
    let trained = trainer.model().unwrap();
    assert!(trained.policy != untrained.policy);

    let rewards = job.collective.gather(bytemuck::cast_slice(&rollout.outcomes));
    let models = job.collective.gather(&trained.encode());
    let progress = job.collective.gather(&serde_json::to_vec(trainer.progress()).unwrap());
    if job.collective.rank() == 0 {
        assert!(rewards[0] != rewards[1]);
        assert!(models[0] == models[1] && progress[0] == progress[1]);
    }
}

/// Both ranks make the same rollout. One process learns from all of it; the ranks learn from half of it each.
fn halves_of_a_batch_give_its_gradient(job: Job) {
    let moments = |collective: &dyn Collective| {
        let (mut trainer, _, mut rollout) = first_rollout(Job { collective: &Alone, ..job });
        trainer.job.collective = collective;
        for (row, outcome) in rollout.outcomes.iter_mut().enumerate() {
            if row % rollout.envs % collective.size() != collective.rank() {
                outcome.status = f32::from(Status::Restarted as u8);
            }
        }
        trainer.update(rollout, &mut trainer.generator()).unwrap();
        // The rows left out still count in a rank's mean.
        trainer.optimisers.map(|adam| download(adam.moments[0].clone() * collective.size() as f32).unwrap())
    };
    for (combined, averaged) in moments(&Alone).iter().zip(moments(job.collective)) {
        let length = combined.iter().map(|value| value * value).sum::<f32>().sqrt();
        let gap = combined.iter().zip(averaged).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
        assert!(length > 0.0 && gap < 1e-4 * length, "the gradients differ by {gap} in {length}");
    }
}
