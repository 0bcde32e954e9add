//! Enters a fused operation into burn's autodiff graph.

use std::sync::Arc;

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Backend, DispatchKindConversion, DispatchTensor};
use burn_flex::Flex;
use burn_wgpu::Wgpu;

use super::{Matrix, is_cpu};

/// From the output's gradient, and which inputs want theirs, to the inputs' gradients.
type Rule<const N: usize> = dyn Fn(Matrix, [bool; N]) -> [Option<Matrix>; N] + Send + Sync;

#[derive(Clone)]
struct Fused<const N: usize>(Arc<Rule<N>>);

impl<const N: usize> std::fmt::Debug for Fused<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Fused")
    }
}

impl<B: Backend, const N: usize> Backward<B, N> for Fused<N>
where
    DispatchTensor: DispatchKindConversion<B>,
{
    type State = ();

    fn backward(self, ops: Ops<(), N>, grads: &mut Gradients, _: &mut Checkpointer) {
        let gradient = Matrix::from_primitive::<B>(grads.consume::<B>(&ops.node));
        let gradients = (self.0)(gradient, ops.parents.each_ref().map(Option::is_some));
        for (parent, gradient) in ops.parents.into_iter().zip(gradients) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                grads.register::<B>(parent.id, primitive::<B>(gradient));
            }
        }
    }
}

/// The backend's own tensor behind a matrix.
pub fn primitive<B: Backend>(matrix: Matrix) -> B::FloatTensorPrimitive
where
    DispatchTensor: DispatchKindConversion<B>,
{
    matrix.try_into_primitive::<B>().expect("all operands of a kernel are on one device")
}

/// The inputs' values, outside the graph.
pub fn untracked<const N: usize>(inputs: &[Matrix; N]) -> [Matrix; N] {
    inputs.clone().map(Matrix::without_autodiff)
}

/// Records that `output` was computed from `inputs`, and how to differentiate that.
pub fn record<const N: usize>(
    inputs: [Matrix; N],
    output: Matrix,
    rule: impl Fn(Matrix, [bool; N]) -> [Option<Matrix>; N] + Send + Sync + 'static,
) -> Matrix {
    if !inputs.iter().any(Matrix::is_autodiff) {
        output
    } else if is_cpu(&output.device()) {
        record_on::<Flex, N>(inputs, output, Fused(Arc::new(rule)))
    } else {
        record_on::<Wgpu, N>(inputs, output, Fused(Arc::new(rule)))
    }
}

fn record_on<B: Backend, const N: usize>(inputs: [Matrix; N], output: Matrix, fused: Fused<N>) -> Matrix
where
    DispatchTensor: DispatchKindConversion<B> + DispatchKindConversion<Autodiff<B>>,
{
    let nodes = inputs.map(|input| primitive::<Autodiff<B>>(input.autodiff()).node());
    let output = primitive::<B>(output);
    let prepared = Backward::<B, N>::prepare::<NoCheckpointing>(fused, nodes).compute_bound();
    Matrix::from_primitive::<Autodiff<B>>(match prepared.stateful() {
        OpsKind::Tracked(step) => step.finish((), output),
        OpsKind::UnTracked(step) => step.finish(output),
    })
}
