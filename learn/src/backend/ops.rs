//! The fused, differentiable operations that the networks are made of.
//!
//! A parameter's gradient is a sum over all samples, which a GPU works out in parts. Kernels, biases and a norm's
//! vectors get theirs as those parts, one under another, so that a whole network's are added up together. Each may
//! therefore enter one operation only, and must pass through [`summed`] if it is itself computed.

use burn::tensor::{Gradients, Int, Tensor};
use cubecl::prelude::*;

use super::autodiff::{record, untracked};
use super::blocks::sum_parts;
pub use super::blocks::{join, whole};
pub use super::{Columns, NORM_EPSILON, Precision, Routing, indices};
use super::{Layer, Matrix, Order, item_kernel, kernels};

/// The same matrix, whose gradient is added up from its parts.
pub fn summed(parameter: Matrix) -> Matrix {
    let (shape, inputs) = (parameter.dims(), [parameter]);
    let [value] = untracked(&inputs);
    record(inputs, value, move |gradient, _| [Some(sum_parts(gradient, shape))])
}

/// `inputs` are those of the layer's input, kernel and bias that it has.
fn apply<const N: usize>(inputs: [Matrix; N], elu: bool, heads: usize, precision: Precision) -> Matrix {
    let values = untracked(&inputs);
    let (input, kernel, bias) = (values[0].clone(), values[1].clone(), values.get(2).cloned());
    let (kernels, layer) = (kernels(&input), Layer { input, kernel, bias, elu, heads, precision });
    let output = kernels.layer(&layer);
    let kept = elu.then(|| output.clone());
    record(inputs, output, move |gradient, wanted| {
        let wanted = [wanted[0], wanted[1..].contains(&true)];
        let mut gradients = kernels.layer_gradients(&layer, kept.as_ref(), gradient, wanted);
        std::array::from_fn(|at| gradients[at].take())
    })
}

/// `[rows, heads · in]` times `[heads · in, out]` gives `[rows, heads · out]`: one product for each head.
pub fn project(input: Matrix, kernel: Matrix, heads: usize, precision: Precision) -> Matrix {
    apply([input, kernel], false, heads, precision)
}

/// [`project`], then a `[1, heads · out]` bias, and then ELU if asked.
pub fn dense(input: Matrix, [kernel, bias]: [Matrix; 2], elu: bool, heads: usize, precision: Precision) -> Matrix {
    apply([input, kernel, bias], elu, heads, precision)
}

/// A `[1, columns]` parameter as every one of `rows` rows.
pub fn repeat(row: Matrix, rows: usize) -> Matrix {
    let inputs = [row];
    let [row] = untracked(&inputs);
    record(inputs, row.repeat_dim(0, rows), |gradient, _| [Some(gradient)])
}

/// Adds a bias, layer-normalises each run of `width` columns, and applies ELU.
///
/// The rows of `vectors` are the bias, the gain and the shift. `width` is a multiple of 16.
pub fn normalise(input: Matrix, vectors: Matrix, width: usize) -> Matrix {
    let inputs = [input, vectors];
    let [input, vectors] = untracked(&inputs);
    let kernels = kernels(&input);
    let normalised = kernels.normalise(input, vectors, width);
    record(inputs, normalised.output.clone(), move |gradient, _| {
        kernels.normalise_gradient(&normalised, &gradient).map(Some)
    })
}

/// Each token's value vector, `ELU(state · kernel + offset)`, as `[most, samples · values]` with zero padding.
///
/// `kernel` is `[state, values]` and `offsets` is `[tokens, values]`; `values` is 4, 8, 16 or 32. The features are
/// constants.
pub fn token_values(features: &Matrix, columns: Columns, kernel: Matrix, offsets: Matrix, routing: &Routing) -> Matrix {
    let inputs = [kernel, offsets];
    let (parts, features, routing) = (untracked(&inputs), features.clone().without_autodiff(), routing.clone());
    let kernels = kernels(&features);
    let values = kernels.token_values(&features, columns, &parts, &routing);
    record(inputs, values.clone(), move |gradient, _| {
        kernels.token_values_gradient(&features, columns, &parts, &routing, &values, &gradient).map(Some)
    })
}

/// Sums the outer products of each token's values and channel weights: `[samples, values · channels]`.
///
/// `values` comes from [`token_values`], and `weights` is `[tokens, channels]`.
pub fn pool(values: Matrix, weights: Matrix, routing: &Routing) -> Matrix {
    const ORDER: Order = Order::TokenMajor;
    let (inputs, routing) = ([values, weights], routing.clone());
    let [values, weights] = untracked(&inputs);
    let kernels = kernels(&values);
    record(inputs, kernels.mix(&values, ORDER, &weights, &routing), move |gradient, wanted| {
        [
            wanted[0].then(|| kernels.score(&gradient, ORDER, &weights, &routing)),
            wanted[1].then(|| kernels.tabulate(&values, ORDER, &gradient, weights.dims(), &routing)),
        ]
    })
}

/// Dots each sample's `[samples, channels]` vector with its tokens' weights: `[samples, most]`, zero on padding.
pub fn read_out(vectors: Matrix, weights: Matrix, routing: &Routing) -> Matrix {
    const ORDER: Order = Order::RowMajor;
    let (inputs, routing) = ([vectors, weights], routing.clone());
    let [vectors, weights] = untracked(&inputs);
    let kernels = kernels(&vectors);
    record(inputs, kernels.score(&vectors, ORDER, &weights, &routing), move |gradient, wanted| {
        [
            wanted[0].then(|| kernels.mix(&gradient, ORDER, &weights, &routing)),
            wanted[1].then(|| kernels.tabulate(&gradient, ORDER, &vectors, weights.dims(), &routing)),
        ]
    })
}

#[cube]
fn copy_row(sample: usize, table: &[f32], design: &[i32], rows: &mut [f32], width: usize, count: usize) {
    for column in 0..count {
        rows[sample * count + column] = table[design[sample] as usize * width + column];
    }
}
item_kernel!(fn copy_rows = copy_row([table; design] -> [rows], width: usize, count: usize));

#[cube]
fn sum_entry(at: usize, gradient: &[f32], starts: &[i32], of_table: &mut [f32], width: usize, count: usize) {
    let mut sum = 0.0f32;
    if at % width < count {
        for sample in starts[at / width] as usize..starts[at / width + 1] as usize {
            sum += gradient[sample * count + at % width];
        }
    }
    of_table[at] = sum;
}
item_kernel!(fn sum_entries = sum_entry([gradient; starts] -> [of_table], width: usize, count: usize));

/// Gives each sample the first `count` columns of its design's row. `design` and `starts` are as in [`Routing`].
///
/// Unlike `select`, whose gradient walks the samples one at a time on a GPU, this sums each design's in parallel.
pub fn spread(table: Matrix, count: usize, design: &Tensor<1, Int>, starts: Option<Tensor<1, Int>>) -> Matrix {
    let (shape @ [designs, width], [samples], inputs) = (table.dims(), design.dims(), [table]);
    let [rows] = copy_rows(samples, [&untracked(&inputs)[0]], [design], [[samples, count]], width, count);
    record(inputs, rows, move |gradient, _| {
        let starts = starts.as_ref().expect("samples that are differentiated are sorted by design");
        sum_entries(designs * width, [&gradient], [starts], [shape], width, count).map(Some)
    })
}

/// The given rows of a matrix, each of them at most once.
///
/// The gradient of `select` walks the rows one at a time on a GPU. This one is another selection.
pub fn distinct_rows(matrix: Matrix, rows: Vec<usize>) -> Matrix {
    let ([count, columns], inputs) = (matrix.dims(), [matrix]);
    let [matrix] = untracked(&inputs);
    let device = matrix.device();
    record(inputs, matrix.select(0, indices(rows.iter().copied(), &device)), move |gradient, _| {
        let mut sources = vec![rows.len(); count];
        rows.iter().enumerate().for_each(|(source, &row)| sources[row] = source);
        let padded = Matrix::cat(vec![gradient, Matrix::zeros([1, columns], &device)], 0);
        [Some(padded.select(0, indices(sources, &device)))]
    })
}

/// Back-propagates a loss whose gradient in a network's output is already known.
pub fn backward_from(output: Matrix, gradient: Matrix) -> Gradients {
    let (inputs, loss) = ([output], Matrix::empty([1, 1], &gradient.device()));
    record(inputs, loss, move |_, _| [Some(gradient.clone())]).backward()
}
