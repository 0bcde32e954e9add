//! Value vectors of joints and feet, read straight from the rows of features.

use super::norm::{elu, elu_slope};
use super::{Packed, SampleRun, matrix, runs, vectorised};
use crate::backend::{Columns, Matrix, Routing};

/// The most state values that a token has.
const MOST_STATE: usize = 4;

/// The token states of a batch of samples.
pub struct States {
    features: Packed,
    samples: usize,
    width: usize,
    columns: Columns,
    most: usize,
    runs: Vec<SampleRun>,
}

/// Calls a method with the value width as a constant, which keeps a value vector in one register.
macro_rules! with_width {
    ($width:expr, $states:ident.$method:ident($($argument:expr),*)) => {
        match $width {
            4 => $states.$method::<4>($($argument),*),
            8 => $states.$method::<8>($($argument),*),
            16 => $states.$method::<16>($($argument),*),
            32 => $states.$method::<32>($($argument),*),
            other => panic!("no kernel for value vectors of width {other}"),
        }
    };
}

impl States {
    pub fn new(features: &Matrix, columns: Columns, routing: &Routing) -> Self {
        let [samples, width] = features.dims();
        Self { features: Packed::of(features), samples, width, columns, most: routing.most, runs: runs(routing) }
    }

    pub fn forward(&self, parts: &[Matrix; 2]) -> Matrix {
        let ([kernel, offsets], width) = (parts.each_ref().map(Packed::of), parts[0].dims()[1]);
        let values = with_width!(width, self.values(kernel.floats(), offsets.floats()));
        matrix(values, [self.most, self.samples * width])
    }

    pub fn backward(&self, parts: &[Matrix; 2], values: &Matrix, gradient: &Matrix) -> [Matrix; 2] {
        let ([states, width], [tokens, _]) = (parts[0].dims(), parts[1].dims());
        let (values, gradient) = (Packed::of(values), Packed::of(gradient));
        let [of_kernel, of_offsets] =
            with_width!(width, self.gradients(states, tokens, values.floats(), gradient.floats()));
        [matrix(of_kernel, [states, width]), matrix(of_offsets, [tokens, width])]
    }

    /// A token's state, padded with zeros.
    #[inline(always)]
    fn state(&self, features: &[f32], sample: usize, token: usize, states: usize) -> [f32; MOST_STATE] {
        let state = &features[sample * self.width + self.columns.first + token * self.columns.stride..][..states];
        std::array::from_fn(|index| state.get(index).copied().unwrap_or(0.0))
    }

    fn values<const V: usize>(&self, kernel: &[f32], offsets: &[f32]) -> Vec<f32> {
        let (features, rows, offsets) = (self.features.floats(), kernel.as_chunks::<V>().0, offsets.as_chunks::<V>().0);
        let kernel: [[f32; V]; MOST_STATE] = std::array::from_fn(|index| rows.get(index).copied().unwrap_or([0.0; V]));
        let mut values = vec![0.0; self.most * self.samples * V];
        vectorised!({
            let vectors = values.as_chunks_mut::<V>().0;
            for run in &self.runs {
                for token in 0..run.tokens {
                    for sample in run.samples.clone() {
                        let mut value = offsets[run.first_token + token];
                        for (state, row) in self.state(features, sample, token, rows.len()).into_iter().zip(&kernel) {
                            for v in 0..V {
                                value[v] = state.mul_add(row[v], value[v]);
                            }
                        }
                        vectors[token * self.samples + sample] = value;
                    }
                }
            }
            for value in &mut values {
                *value = elu(*value);
            }
        });
        values
    }

    fn gradients<const V: usize>(
        &self,
        states: usize,
        tokens: usize,
        values: &[f32],
        gradient: &[f32],
    ) -> [Vec<f32>; 2] {
        let (features, values, gradient) =
            (self.features.floats(), values.as_chunks::<V>().0, gradient.as_chunks::<V>().0);
        let mut of_offsets = vec![[0.0; V]; tokens];
        let of_kernel = vectorised!({
            let mut of_kernel = [[0.0; V]; MOST_STATE];
            for run in &self.runs {
                for token in 0..run.tokens {
                    let mut of_offset = of_offsets[run.first_token + token];
                    for sample in run.samples.clone() {
                        let at = token * self.samples + sample;
                        let (mut slope, value) = (gradient[at], values[at]);
                        for v in 0..V {
                            slope[v] *= elu_slope(value[v]);
                            of_offset[v] += slope[v];
                        }
                        for (state, row) in self.state(features, sample, token, states).into_iter().zip(&mut of_kernel)
                        {
                            for v in 0..V {
                                row[v] = state.mul_add(slope[v], row[v]);
                            }
                        }
                    }
                    of_offsets[run.first_token + token] = of_offset;
                }
            }
            of_kernel
        });
        [of_kernel[..states].concat(), of_offsets.into_flattened()]
    }
}
