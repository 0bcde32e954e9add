//! The fused, differentiable operations that the networks are made of.

use burn::tensor::Gradients;

use super::autodiff::{record, untracked};
pub use super::{Columns, NORM_EPSILON, Precision, Routing, indices};
use super::{Matrix, Order, column_sums, kernels};

/// `[rows, heads · in]` times `[heads · in, out]` gives `[rows, heads · out]`: one product for each head.
pub fn project(input: Matrix, kernel: Matrix, heads: usize, precision: Precision) -> Matrix {
    let inputs = [input, kernel];
    let [input, kernel] = untracked(&inputs);
    let kernels = kernels(&input);
    record(inputs, kernels.project(&input, &kernel, heads, precision), move |gradient, wanted| {
        [
            wanted[0].then(|| kernels.project_input_gradient(&gradient, &kernel, heads, precision)),
            wanted[1].then(|| kernels.project_kernel_gradient(&input, &gradient, heads, precision)),
        ]
    })
}

/// Adds a `[1, columns]` bias to every row.
pub fn add_bias(input: Matrix, bias: Matrix) -> Matrix {
    let inputs = [input, bias];
    let [input, bias] = untracked(&inputs);
    record(inputs, input + bias, |gradient, wanted| [Some(gradient.clone()), wanted[1].then(|| column_sums(gradient))])
}

/// Adds a bias, layer-normalises each run of `norm_width` columns if that is given, and applies ELU.
///
/// The rows of `vectors` are the bias and, with a norm, its gain and its shift. Widths are multiples of 16.
pub fn activate(input: Matrix, vectors: Matrix, norm_width: Option<usize>) -> Matrix {
    let inputs = [input, vectors];
    let [input, vectors] = untracked(&inputs);
    let kernels = kernels(&input);
    let activation = kernels.activate(input, vectors, norm_width);
    record(inputs, activation.output.clone(), move |gradient, _| {
        kernels.activate_gradient(&activation, &gradient).map(Some)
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

/// Gives each sample its tokens' entries of a `[tokens, 1]` table: `[samples, most]`, zero on padding.
///
/// Unlike `select`, whose gradient walks the samples one at a time on a GPU, this sums each design's in parallel.
pub fn spread(table: Matrix, routing: &Routing) -> Matrix {
    let ones = Matrix::ones([routing.design.dims()[0], 1], &table.device().without_autodiff());
    read_out(ones, table, routing)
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

/// Back-propagates a loss whose gradients in these outputs are already known.
pub fn backward_from<const N: usize>(outputs: [Matrix; N], gradients: [Matrix; N]) -> Gradients {
    let loss = Matrix::empty([1, 1], &gradients[0].device());
    record(outputs, loss, move |_, _| gradients.clone().map(Some)).backward()
}
