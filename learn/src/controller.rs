//! A policy bound to a list of designs, which turns the engine's observations into its actions.

use std::ops::Range;

use bodyshop_engine::ObservationLayout;
use burn::tensor::Tensor;

use crate::Compute;
use crate::backend::blocks::{self, whole};
use crate::network::{Actions, Bodies, FeatureMap, FusedStep, PolicyNet, Prepared, Samples, Weights};
use crate::train::draw;

/// Observations name their design by its place in `bodies`.
pub struct Controller<'a> {
    compute: &'a Compute,
    policy: &'a PolicyNet,
    weights: Weights,
    bodies: Bodies,
    features: FeatureMap,
    prepared: Prepared,
    fused: Option<FusedStep>,
}

/// The columns of a record, which holds what training keeps of one environment's step.
pub struct RecordColumns {
    pub features: Range<usize>,
    /// The drawn actions, in canonical directions, and then their log likelihood.
    pub taken: Range<usize>,
    pub slot: Range<usize>,
}

impl RecordColumns {
    pub fn of(layout: ObservationLayout) -> Self {
        let (taken, slot) = (layout.width(), layout.width() + layout.max_joints + 1);
        Self { features: 0..taken, taken: taken..slot, slot: slot..slot + 1 }
    }
}

impl<'a> Controller<'a> {
    pub fn new(
        compute: &'a Compute,
        policy: &'a PolicyNet,
        weights: Weights,
        bodies: Bodies,
        layout: ObservationLayout,
    ) -> Self {
        let (features, prepared) =
            (FeatureMap::new(layout, &bodies, compute.device()), policy.prepare(&weights, &bodies));
        let fused = FusedStep::new(policy, &weights, &prepared, &bodies, &features);
        Self { compute, policy, weights, bodies, features, prepared, fused }
    }

    /// The mean actions, in the engine's joint directions.
    pub fn command(&self, observations: &Tensor<2>) -> Tensor<2> {
        if let Some(fused) = &self.fused {
            let [commanded, _] = fused.run(observations, None);
            return commanded;
        }
        blocks::stack(
            &self.by_shard(observations, |_, _, samples, actions| self.features.actions(actions.mean(), &samples)),
        )
    }

    /// Actions drawn with the standard normal values of `noise`, from its row `first` on, and the environments' records
    /// in one or more pieces.
    pub fn explore(&self, observations: &Tensor<2>, noise: &Tensor<2>, first: usize) -> (Tensor<2>, Vec<Tensor<2>>) {
        if let Some(fused) = &self.fused {
            let [commanded, records] = fused.run(observations, Some((noise, first)));
            return (commanded, vec![records]);
        }
        let shards = self.by_shard(observations, |first_env, observations, samples, actions| {
            let taken = draw(&actions, &samples.design, self.bodies.joint_spans(), noise, first + first_env);
            let commanded = self.features.actions(taken.clone().narrow(1, 0, taken.dims()[1] - 1), &samples);
            (commanded, record(observations, samples, taken))
        });
        let (commanded, records): (Vec<_>, Vec<_>) = shards.into_iter().unzip();
        (blocks::stack(&commanded), records)
    }

    /// The records of states from which no action is taken.
    pub fn observe(&self, observations: &Tensor<2>) -> Tensor<2> {
        let samples = self.features.read(observations.clone());
        let shape = [observations.dims()[0], RecordColumns::of(samples.layout).taken.len()];
        record(observations.clone(), samples, Tensor::zeros(shape, self.compute.device()))
    }

    /// Hands `finish` each shard's first environment, observations, samples and action distribution.
    fn by_shard<T: Send>(
        &self,
        observations: &Tensor<2>,
        finish: impl Fn(usize, Tensor<2>, Samples, Actions) -> T + Sync + Send,
    ) -> Vec<T> {
        self.compute.map(&self.compute.row_shards(observations.dims()[0]), |envs| {
            let observations = observations.clone().narrow(0, envs.start, envs.len());
            let samples = self.features.read(observations.clone());
            let actions = self.policy.act(&self.weights, &self.prepared, &self.bodies, &samples);
            finish(envs.start, observations, samples, actions)
        })
    }
}

fn record(observations: Tensor<2>, samples: Samples, taken: Tensor<2>) -> Tensor<2> {
    let slot = ObservationLayout::SLOT..ObservationLayout::SLOT + 1;
    blocks::join([whole(samples.features), whole(taken), (observations, slot)])
}
