use bodyshop_design::{Critic, Descriptions, Evaluator, Summary, Trial, describe};
use bodyshop_engine::Gpu;
use bodyshop_engine::{Goal, TaskSettings};
use bodyshop_learn::network::{Preset, Scaling};
use bodyshop_learn::{Agent, Backend, Compute, Driver, Model};
use burn::tensor::{Device, Tensor};

use crate::support::{assert_close, compute, random, rng, robots, values};

fn agent(preset: Preset, backend: Backend) -> Agent {
    let robots = robots(&["quadruped", "hexapod", "biped"]);
    let scaling = Scaling::fit(&describe(&robots.iter().collect::<Vec<_>>(), &Device::flex())).unwrap();
    Agent::new(&Model::untrained(preset, scaling, &mut rng(2)), compute(backend))
}

#[test]
fn the_critic_s_gradient_in_the_descriptions_matches_finite_differences() {
    let robots = robots(&["quadruped", "point-foot-biped"]);
    let robots: Vec<_> = robots.iter().collect();
    for (preset, backend) in
        [(Preset::Small, Backend::Cpu), (Preset::Paper, Backend::Cpu), (Preset::Small, Backend::Wgpu)]
    {
        let (agent, device) = (agent(preset, backend), compute(backend).device());
        let (bank, rest) = (agent.bank(&robots, 32, 0).unwrap(), describe(&robots, device));
        // One amount for each part of the description, along a random direction.
        let value = |amounts: Tensor<1>| {
            let amount = |part| amounts.clone().narrow(0, part, 1);
            let moved = Descriptions {
                joints: random(rest.joints.dims(), 0, device) * amount(0).unsqueeze() + rest.joints.clone(),
                feet: random(rest.feet.dims(), 1, device) * amount(1).unsqueeze() + rest.feet.clone(),
                general: random(rest.general.dims(), 2, device) * amount(2).unsqueeze() + rest.general.clone(),
                ..rest.clone()
            };
            let (reward, energy) = agent.values_and_energies(&bank, &[0, 1], 8..24, &moved);
            assert_eq!(energy.is_some(), preset != Preset::Paper);
            energy.into_iter().fold(reward, |sum, energy| sum + energy).flatten::<1>(0, 1).sum_dim(0)
        };
        let amounts = Tensor::<1>::zeros([3], device).autodiff().require_grad();
        let gradient = values(amounts.grad(&value(amounts.clone()).backward()).unwrap());
        let differences = (0..3).map(|part| {
            let at = |step: f32| values(value(Tensor::zeros([3], device).slice_fill(part..part + 1, step)))[0];
            (at(1e-3) - at(-1e-3)) / 2e-3
        });
        assert_close(&gradient, &differences.collect::<Vec<_>>(), 0.01, &format!("{preset:?} on {backend:?}"));
    }
}

#[test]
fn trials_with_one_seed_are_paired_whatever_shares_the_batch() {
    let (agent, robots) = (agent(Preset::Small, Backend::Cpu), robots(&["quadruped", "hexapod"]));
    let trial =
        |robot: usize, episodes, seed| Trial { robot: &robots[robot], episodes, steps: 20, seed, forward_mps: None };
    let alone = agent.run(&[trial(0, 3, 5)]).unwrap();
    let mixed = agent.run(&[trial(1, 4, 5), trial(0, 6, 5), trial(0, 3, 6)]).unwrap();
    let commanded = |episodes: &[bodyshop_design::Episode]| {
        episodes.iter().map(|episode| episode.standing_error_mps).collect::<Vec<_>>()
    };
    assert_eq!(mixed.iter().map(Vec::len).collect::<Vec<_>>(), [4, 6, 3]);
    assert!(alone[0].iter().all(|episode| episode.steps == 20 && episode.total_reward > 0.0));
    assert_eq!(commanded(&alone[0]), commanded(&mixed[1][..3]));
    assert_ne!(commanded(&alone[0]), commanded(&mixed[2]));
}

#[test]
fn the_stepping_pattern_alone_takes_a_hexapod_where_it_is_sent() {
    let robots = robots(&["hexapod"]);
    let trial = Trial { robot: &robots[0], episodes: 16, steps: 150, seed: 0, forward_mps: None };
    let summary = Summary::of(&agent(Preset::Small, Backend::Cpu).run(&[trial]).unwrap()[0]);
    assert!(summary.tracking_error_mps < 0.75 * summary.standing_error_mps, "{summary:?}");
}

#[test]
fn rollouts_follow_the_model_s_task_unless_given_another() {
    let (mut model, robots) = (Model::shipped().unwrap(), robots(&["quadruped"]));
    let trial = Trial { robot: &robots[0], episodes: 16, steps: 100, seed: 0, forward_mps: None };
    let run = |agent: Agent, trial: Trial<'_>| Summary::of(&agent.run(&[trial]).unwrap()[0]);
    let agent = |model: &Model| Agent::new(model, compute(Backend::Cpu));
    let (usual, task) = (run(agent(&model), trial), model.card.task.clone());

    let loaded = run(agent(&model).with_task(TaskSettings { payload_kg: 4.0, ..task.clone() }), trial);
    assert_eq!(loaded, run(agent(&model), Trial { robot: &robots[0].carrying(4.0), ..trial }));
    assert_ne!(loaded, usual);

    let steered = run(agent(&model), Trial { forward_mps: Some(0.5), ..trial });
    let cruise = TaskSettings { goal: Goal::Energy, speed_mps: Some(0.5), ..task };
    assert!((steered.standing_error_mps - 0.25).abs() < 1e-4 && steered.walks, "{steered:?}");
    assert!((run(agent(&model).with_task(cruise), trial).standing_error_mps - 0.25).abs() < 1e-4);

    model.card.task.command_limit = 0.3;
    assert!(run(agent(&model), trial).standing_error_mps < 0.35 * usual.standing_error_mps);
}

/// On wgpu a control step of the policy is one kernel of its own.
#[test]
fn the_policy_acts_alike_on_both_backends_at_both_widths() {
    let robots = robots(&["quadruped-large", "hexapod", "point-foot-biped"]);
    // Eleven environments leave a workgroup partly empty.
    let seeded: Vec<_> =
        robots.iter().zip([0..3, 3..7, 7..11]).map(|(robot, seeds)| (robot, seeds.collect())).collect();
    let shipped = Model::shipped().unwrap();
    let wide = Model::untrained(Preset::Wide, shipped.card.scaling.clone(), &mut rng(0));
    for mut model in [shipped, wide] {
        // Untrained biases and gains are constant, and would hide a wrong order.
        let noise = values(random([model.policy.len()], 0, &Device::flex()));
        model.policy.iter_mut().zip(noise).for_each(|(weight, noise)| *weight += 0.01 * noise);
        let [on_cpu, on_wgpu] = [Backend::Cpu, Backend::Wgpu].map(|backend| {
            let agent = Agent::new(&model, compute(backend));
            let mut driver = Driver::new(&agent, &seeded, &Default::default()).unwrap();
            let steps = (0..4).map(|_| driver.step().unwrap()[0].clone());
            let observations = Tensor::cat(steps.collect(), 0);
            let first_action = driver.environments.layout().joints_offset() + 2;
            values(observations.slice(burn::tensor::s![.., first_action..;6]))
        });
        assert_close(&on_wgpu, &on_cpu, 1e-3, &format!("{:?} actions", model.card.shape.preset));
    }
}

/// The test runs itself again on an adapter that has 96 MiB.
#[test]
#[ignore = "needs ../shared"]
fn a_device_that_ran_out_of_memory_takes_a_smaller_job_and_a_lost_one_takes_none() {
    if std::env::var_os("AS_GPU_MEMORY_MIB").is_none() {
        let mut again = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/tools/as-gpu"));
        again.arg(std::env::current_exe().unwrap()).args(["--ignored", "a_device_that_ran_out_of_memory"]);
        let output = again.env("AS_GPU_MEMORY_MIB", "96").output().unwrap();
        return assert!(output.status.success(), "{output:?}");
    }
    let (model, robots) = (Model::shipped().unwrap(), robots(&["quadruped"]));
    let run = |compute: &Compute, episodes| {
        Agent::new(&model, compute).run(&[Trial { robot: &robots[0], episodes, steps: 2, seed: 0, forward_mps: None }])
    };
    let mut compute = Compute::open(Gpu::open(None).unwrap()).unwrap();
    // The engine's buffers are the first to fail in one, and burn's in the other.
    for episodes in [131_072, 30_000] {
        assert!(run(&compute, episodes).unwrap_err().to_string().contains("out of memory"));
        compute = compute.recovered().unwrap();
        assert!(run(&compute, 256).unwrap()[0].iter().all(|episode| episode.steps == 2));
    }
    compute.gpu().device.destroy();
    assert!(run(&compute, 256).is_err());
    assert!(compute.recovered().is_err_and(|error| error.to_string().contains("lost")));
}

#[test]
fn the_shipped_critic_s_energy_is_what_rollouts_spend() {
    let (agent, device) = (Agent::new(&Model::shipped().unwrap(), compute(Backend::Cpu)), Device::flex());
    let energies = |robot: &bodyshop_robots::Robot| {
        let bank = agent.bank(&[robot], 1024, 0).unwrap();
        let valued = agent.values_and_energies(&bank, &[0], 0..1024, &describe(&[robot], &device)).1.unwrap();
        let trial = Trial { robot, episodes: 32, steps: 200, seed: 0, forward_mps: None };
        let power_w = Summary::of(&agent.run(&[trial]).unwrap()[0]).electrical_power_w;
        let unit_w = robot.task_scale.mass_kg * 9.81 * (9.81 * robot.task_size_m).sqrt();
        // Steps of 0.02 s, discounted by 0.99, add up to 2 s.
        [f64::from(values(valued.mean())[0]), 2.0 * power_w / unit_w]
    };
    let robots = robots(&["quadruped", "quadruped-large", "humanoid"]);
    let found = [&robots[0], &robots[0].carrying(5.0), &robots[1], &robots[2]].map(energies);
    println!("{found:?}");
    assert!(found.iter().all(|[valued, spent]| (0.7..1.5).contains(&(valued / spent))), "{found:?}");
    assert!(found[1][0] > 1.1 * found[0][0], "a payload costs nothing: {found:?}");
}
