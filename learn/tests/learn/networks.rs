use bodyshop_design::{Descriptions, describe};
use bodyshop_engine::ObservationLayout;
use bodyshop_learn::network::{Bodies, CriticNet, PolicyNet, Preset, Samples, Scaling, Senses};
use bodyshop_learn::ops::indices;
use bodyshop_learn::{Model, upload};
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
fn outputs(model: &Model, descriptions: &Descriptions, layout: ObservationLayout, joints: Tensor<3>) -> [Tensor<2>; 2] {
    let (device, designs) = (joints.device(), descriptions.joint_counts.len());
    let (policy, critic) = (PolicyNet::new(&model.card.shape), CriticNet::new(&model.card.shape));
    let flat = |values: &[f32]| upload(values.to_vec(), [values.len()], &device);
    let bodies = Bodies::new(descriptions, &model.card.scaling);
    let mut samples = Samples::in_runs(observations(layout, designs, joints, &device), layout, &vec![STATES; designs]);
    samples.features = Senses::new(layout, &bodies, &device).features(samples.features, samples.design.clone());
    let weights = policy.layout.weights(&flat(&model.policy));
    let actions = policy.act(&weights, &policy.prepare(&weights, &bodies), &bodies, &samples).mean;
    let heads = critic.values(&critic.layout.weights(&flat(&model.critic)), &bodies, &samples);
    [actions.narrow(1, 0, 12), heads].map(|output| output.narrow(0, 0, STATES))
}

#[test]
fn padding_and_joint_order_change_no_output() {
    let (device, robots) = (Device::flex(), robots(&["quadruped", "hexapod", "humanoid"]));
    let (alone, mixed) = (describe(&[&robots[0]], &device), describe(&robots.iter().collect::<Vec<_>>(), &device));
    let tight = ObservationLayout { max_joints: 12, max_feet: 4 };
    let padded = ObservationLayout { max_joints: mixed.joints.dims()[1], max_feet: 6 };
    let (joints, order) = (random([STATES, 12, 6], 4, &device), [7, 2, 11, 0, 5, 9, 1, 3, 10, 8, 6, 4]);
    let shuffled = Descriptions {
        joints: alone.joints.clone().select(1, indices(order, &device)),
        joint_signs: vec![order.map(|joint| alone.joint_signs[0][joint]).to_vec()],
        ..alone.clone()
    };
    for preset in [Preset::Small, Preset::Wide, Preset::Paper] {
        let model = Model::untrained(preset, Scaling::fit(&mixed).unwrap(), &mut rng(0));
        let [actions, heads] = outputs(&model, &alone, tight, joints.clone());
        let [padded_actions, padded_heads] = outputs(&model, &mixed, padded, joints.clone());
        assert_close(&values(padded_actions), &values(actions.clone()), 1e-4, "padded actions");
        assert_close(&values(padded_heads), &values(heads.clone()), 1e-4, "padded values");
        let [moved_actions, moved_heads] =
            outputs(&model, &shuffled, tight, joints.clone().select(1, indices(order, &device)));
        assert_close(
            &values(moved_actions),
            &values(actions.select(1, indices(order, &device))),
            1e-4,
            "reordered actions",
        );
        assert_close(&values(moved_heads), &values(heads), 1e-4, "reordered values");
    }
}
