//! Copies and sums rectangles of several matrices into others, in one launch where burn would take one for each.

use std::ops::Range;

use super::autodiff::{record, untracked};
use super::{Matrix, kernels};

/// Where a rectangle lies in one of a list of row-major matrices.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub matrix: usize,
    /// Its first value.
    pub first: usize,
    pub row_step: usize,
}

/// A rectangle to copy.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub from: Window,
    pub to: Window,
    pub shape: [usize; 2],
    /// The source is this many equal parts, one after another, and their rectangles are added up.
    pub parts: usize,
}

/// Makes matrices of the given shapes, outside any autodiff graph. The blocks must cover them, each value once.
pub fn assemble(sources: &[Matrix], blocks: &[Block], shapes: &[[usize; 2]]) -> Vec<Matrix> {
    let fits = |window: Window, [rows, columns]: [usize; 2], values: usize| {
        rows * columns == 0 || window.first + (rows - 1) * window.row_step + columns <= values
    };
    for &Block { from, to, shape, parts } in blocks {
        let [rows, columns] = shapes[to.matrix];
        assert!(
            fits(from, shape, sources[from.matrix].shape().num_elements() / parts) && fits(to, shape, rows * columns)
        );
    }
    kernels(&sources[0]).assemble(sources, blocks, shapes)
}

fn columns_of(matrix: usize, width: usize, first: usize) -> Window {
    Window { matrix, first, row_step: width }
}

/// The sum of the equal parts that `stacked` holds, one under another.
pub fn sum_parts(stacked: Matrix, shape: [usize; 2]) -> Matrix {
    let (whole, parts) = (columns_of(0, shape[1], 0), stacked.dims()[0] / shape[0]);
    if parts == 1 {
        return stacked;
    }
    assemble(&[stacked], &[Block { from: whole, to: whole, shape, parts }], &[shape]).remove(0)
}

/// Matrices of one width, one under another, outside any autodiff graph.
pub fn stack(matrices: &[Matrix]) -> Matrix {
    let (width, mut rows) = (matrices[0].dims()[1], 0);
    let block = |(index, matrix): (usize, &Matrix)| {
        let (to, shape) = (columns_of(0, width, rows * width), matrix.dims());
        rows += shape[0];
        Block { from: columns_of(index, width, 0), to, shape, parts: 1 }
    };
    let blocks: Vec<Block> = matrices.iter().enumerate().map(block).collect();
    assemble(matrices, &blocks, &[[rows, width]]).remove(0)
}

/// A matrix for each range of columns, outside any autodiff graph.
pub fn cut(matrix: Matrix, ranges: &[Range<usize>]) -> Vec<Matrix> {
    let [rows, width] = matrix.dims();
    let block = |(index, range): (usize, &Range<usize>)| Block {
        from: columns_of(0, width, range.start),
        to: columns_of(index, range.len(), 0),
        shape: [rows, range.len()],
        parts: 1,
    };
    let blocks: Vec<Block> = ranges.iter().enumerate().map(block).collect();
    assemble(&[matrix], &blocks, &Vec::from_iter(blocks.iter().map(|block| block.shape)))
}

/// All columns of a matrix, for [`join`].
pub fn whole(matrix: Matrix) -> (Matrix, Range<usize>) {
    let columns = 0..matrix.dims()[1];
    (matrix, columns)
}

/// Columns of several matrices, side by side. A matrix that is differentiated must be [`whole`].
pub fn join<const N: usize>(pieces: [(Matrix, Range<usize>); N]) -> Matrix {
    let (inputs, ranges) = (pieces.clone().map(|(matrix, _)| matrix), pieces.map(|(_, columns)| columns));
    let (sources, width, mut end) = (untracked(&inputs), ranges.iter().map(Range::len).sum(), 0);
    let places = ranges.each_ref().map(|range| {
        end += range.len();
        end - range.len()..end
    });
    let rows = sources[0].dims()[0];
    let blocks: [Block; N] = std::array::from_fn(|index| Block {
        from: columns_of(index, sources[index].dims()[1], ranges[index].start),
        to: columns_of(0, width, places[index].start),
        shape: [rows, ranges[index].len()],
        parts: 1,
    });
    record(inputs, assemble(&sources, &blocks, &[[rows, width]]).remove(0), move |gradient, wanted| {
        let places: Vec<_> = places.iter().zip(wanted).filter(|(_, wanted)| *wanted).map(|it| it.0.clone()).collect();
        let mut gradients = cut(gradient, &places).into_iter();
        wanted.map(|wanted| if wanted { gradients.next() } else { None })
    })
}
