use bodyshop_design::describe;
use bodyshop_engine::ObservationLayout;
use bodyshop_learn::network::{Bodies, CriticNet, FeatureMap, PolicyNet, Preset, Samples, Scaling};
use bodyshop_learn::ops::indices;
use bodyshop_learn::{Model, upload};
use bodyshop_robots::Robot;
use burn::tensor::{Device, Tensor};

use crate::support::{assert_close, random, rng, robots, values};

const STATES: usize = 5;

#[test]
fn the_paper_preset_has_the_paper_s_parameter_counts() {
    let shape = Preset::Paper.shape();
    assert_eq!(PolicyNet::new(&shape).layout.count(), 945_430);
    assert_eq!(CriticNet::new(&shape).layout.count(), 5_378_312);
}

/// Observations whose first design has the given joint states, and whose padding and other designs hold noise.
fn observations(layout: ObservationLayout, designs: usize, joints: Tensor<3>, device: &Device) -> Tensor<2> {
    let (general, feet) = (random([STATES, layout.feet_offset()], 1, device), random([STATES, 12], 2, device));
    let joints: Tensor<2> = joints.flatten(1, 2);
    let parts = [(0, general), (layout.feet_offset(), feet), (layout.joints_offset(), joints)];
    parts.into_iter().fold(random([designs * STATES, layout.width()], 3, device), |rows, (first, part)| {
        rows.slice_assign([0..STATES, first..first + part.dims()[1]], part)
    })
}

/// The first design's mean actions, `[states, 12]`, and its values.
fn outputs(model: &Model, robots: &[Robot], layout: ObservationLayout, joints: Tensor<3>) -> [Tensor<2>; 2] {
    let (device, designs) = (joints.device(), robots.len());
    let (policy, critic) = (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape));
    let flat = |values: &[f32]| upload(values.to_vec(), [values.len()], &device);
    let bodies = Bodies::new(&describe(&robots.iter().collect::<Vec<_>>(), &device), &model.card.scaling)
        .with_gaits(robots, &model.card.task);
    let mut samples = Samples::in_runs(observations(layout, designs, joints, &device), layout, &vec![STATES; designs]);
    samples.features = FeatureMap::new(layout, &bodies, &device).features(samples.features, samples.design.clone());
    let weights = policy.layout.weights(&flat(&model.policy));
    let actions = policy.act(&weights, &policy.prepare(&weights, &bodies), &bodies, &samples).mean();
    let heads = critic.values(&critic.layout.weights(&flat(&model.critic)), &bodies, &samples);
    [actions.narrow(1, 0, 12), heads].map(|output| output.narrow(0, 0, STATES))
}

/// The same robot with its joints listed in another order.
fn reordered(robot: &Robot, joints: [usize; 12]) -> Robot {
    let moved = |body: usize| joints.iter().position(|joint| joint + 1 == body).map_or(0, |at| at + 1);
    let mut moved_robot = robot.clone();
    for (at, joint) in joints.into_iter().enumerate() {
        (moved_robot.joints[at], moved_robot.bodies[at + 1]) =
            (robot.joints[joint].clone(), robot.bodies[joint + 1].clone());
    }
    moved_robot
        .bodies
        .iter_mut()
        .for_each(|body| (body.parent, body.mirror) = (body.parent.map(moved), body.mirror.map(moved)));
    moved_robot.feet.iter_mut().for_each(|foot| foot.body = moved(foot.body));
    moved_robot.proxies.iter_mut().for_each(|proxy| proxy.body = moved(proxy.body));
    moved_robot
}

#[test]
fn padding_and_joint_order_change_no_output() {
    let (device, robots) = (Device::flex(), robots(&["quadruped", "hexapod", "humanoid"]));
    let mixed = describe(&robots.iter().collect::<Vec<_>>(), &device);
    let tight = ObservationLayout::flat(12, 4);
    let padded = ObservationLayout::flat(mixed.joints.dims()[1], 6);
    let (joints, order) = (random([STATES, 12, 6], 4, &device), [9, 10, 11, 3, 4, 5, 0, 1, 2, 6, 7, 8]);
    for preset in [Preset::Small, Preset::Wide, Preset::Paper] {
        let model = Model::untrained(preset, Scaling::fit(&mixed).unwrap(), &mut rng(0));
        let [actions, heads] = outputs(&model, &robots[..1], tight, joints.clone());
        let [padded_actions, padded_heads] = outputs(&model, &robots, padded, joints.clone());
        assert_close(&values(padded_actions), &values(actions.clone()), 1e-4, "padded actions");
        assert_close(&values(padded_heads), &values(heads.clone()), 1e-4, "padded values");
        let [moved_actions, moved_heads] =
            outputs(&model, &[reordered(&robots[0], order)], tight, joints.clone().select(1, indices(order, &device)));
        assert_close(
            &values(moved_actions),
            &values(actions.select(1, indices(order, &device))),
            1e-4,
            "reordered actions",
        );
        assert_close(&values(moved_heads), &values(heads), 1e-4, "reordered values");
    }
}

#[test]
fn widening_changes_no_output() {
    let (device, robots) = (Device::flex(), robots(&["quadruped"]));
    let scaling = Scaling::fit(&describe(&[&robots[0]], &device)).unwrap();
    let mut small = Model::untrained(Preset::Small, scaling, &mut rng(0));
    // Untrained biases and gains are constant, and would hide a wrong order.
    for flat in [&mut small.policy, &mut small.critic] {
        *flat = values(upload(flat.clone(), [flat.len()], &device) + random([flat.len()], 5, &device) * 0.03);
    }
    let wide = small.clone().resized(Preset::Wide).unwrap();
    assert_eq!(wide.policy.len(), PolicyNet::new(&Preset::Wide.shape()).layout.count());
    let (layout, joints) = (ObservationLayout::flat(12, 4), random([STATES, 12, 6], 4, &device));
    let [before, after] = [&small, &wide].map(|model| outputs(model, &robots, layout, joints.clone()));
    for (before, after) in before.into_iter().zip(after) {
        assert_close(&values(after), &values(before), 1e-4, "outputs");
    }
    assert!(wide.resized(Preset::Small).unwrap_err().to_string().contains("only small can become wide"));
}
