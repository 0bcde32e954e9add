//! Design searches through the real critic, and training that changes designs.

use bodyshop_design::{Constraints, DesignSpace, Objective, describe};
use bodyshop_learn::codesign::Codesign;
use bodyshop_learn::network::{Preset, Scaling};
use bodyshop_learn::train::Job;
use bodyshop_learn::{Agent, Alone, Backend, Model};
use bodyshop_robots::Robot;
use burn::tensor::Device;

use crate::support::{assert_close, compute, rng, robots, tiny_settings};

fn untrained(robots: &[Robot]) -> Model {
    let scaling = Scaling::fit(&describe(&robots.iter().collect::<Vec<_>>(), &Device::flex())).unwrap();
    Model::untrained(Preset::Small, scaling, &mut rng(2))
}

#[test]
fn the_whole_objective_s_gradient_matches_finite_differences_and_is_the_same_on_wgpu() {
    let robots = robots(&["quadruped", "biped"]);
    let (model, space) = (untrained(&robots), DesignSpace::new(&robots[1], &Constraints::paper()).unwrap());
    let design = space.sample(&mut rng(0), 0.1);
    let [on_cpu, on_wgpu] = [Backend::Cpu, Backend::Wgpu].map(|backend| {
        let (agent, mut passes) = (Agent::new(&model, compute(backend)), compute(backend).search_backend());
        passes.device = compute(backend).device().clone();
        let objective = Objective::new(&agent, &[&space], 64, 0, &passes).unwrap();
        let gradient = objective.scorer(&[0]).slopes(&[&design], 0).unwrap().remove(0).gradient;
        if backend == Backend::Cpu {
            let inside = |&index: &usize| space.coordinates()[index].range == [-1.0, 1.0];
            let indices: Vec<usize> = space.independent().filter(inside).collect();
            let nudged = |at: usize| {
                let mut design = design.clone();
                design[indices[at / 2]] += [0.01, -0.01][at % 2];
                design
            };
            let designs: Vec<Vec<f32>> = (0..2 * indices.len()).map(nudged).collect();
            let values = objective.scorer(&vec![0; designs.len()]).values(&designs, 0..64).unwrap();
            let differences: Vec<f32> = values.chunks(2).map(|pair| (pair[0] - pair[1]) / 0.02).collect();
            assert_close(
                &indices.iter().map(|&index| gradient[index]).collect::<Vec<_>>(),
                &differences,
                0.01,
                "differences",
            );
        }
        gradient
    });
    assert_close(&on_wgpu, &on_cpu, 0.01, "wgpu");
}

#[test]
fn each_codesign_baseline_moves_the_design_within_its_space() {
    let (robots, settings) = (robots(&["quadruped"]), tiny_settings(8));
    let space = DesignSpace::new(&robots[0], &Constraints::default()).unwrap();
    let start = space.sample(&mut rng(1), 0.5);
    let job =
        Job { compute: compute(Backend::Cpu), collective: &Alone, robots: &robots, settings: &settings, from: None };
    for method in Codesign::ALL {
        let (design, _) = method.run(job, &space, &start).unwrap();
        assert!(design != start && design == space.project(&design), "{method}");
    }
}

#[test]
fn refitting_changes_the_critic_alone() {
    let robots = robots(&["quadruped"]);
    let model = untrained(&robots);
    let refitted =
        model.refitted(compute(Backend::Cpu), &robots, &Constraints::default(), &model.card.task, 1, 0).unwrap();
    assert!(refitted.policy == model.policy && refitted.critic != model.critic);
}
