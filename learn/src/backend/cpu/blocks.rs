//! Copies and sums rectangles, a row at a time.

use super::{Packed, matrix};
use crate::backend::Matrix;
use crate::backend::blocks::Block;

pub fn assemble(sources: &[Matrix], blocks: &[Block], shapes: &[[usize; 2]]) -> Vec<Matrix> {
    let sources: Vec<Packed> = sources.iter().map(Packed::of).collect();
    let mut outputs: Vec<Vec<f32>> = shapes.iter().map(|[rows, columns]| vec![0.0; rows * columns]).collect();
    for &Block { from, to, shape: [rows, columns], parts } in blocks {
        let (source, output) = (sources[from.matrix].floats(), &mut outputs[to.matrix]);
        for part in source.chunks_exact((source.len() / parts).max(1)) {
            for row in 0..rows {
                let values = &part[from.first + row * from.row_step..][..columns];
                for (sum, value) in output[to.first + row * to.row_step..][..columns].iter_mut().zip(values) {
                    *sum += value;
                }
            }
        }
    }
    outputs.into_iter().zip(shapes).map(|(values, &shape)| matrix(values, shape)).collect()
}
