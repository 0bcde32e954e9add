//! Copies and sums rectangles. All outputs share one buffer, so that one launch can write them.

use burn_wgpu::{CubeTensor, Wgpu};

use super::shader::{self, Shader};
use super::{THREADS, blank, packed};
use crate::backend::Matrix;
use crate::backend::blocks::Block;

/// Blocks in one launch.
const BLOCKS: usize = 32;
/// The sources of a small and of a large launch. Binding a buffer costs time, and a device may bind only 16.
const SOURCES: [usize; 2] = [4, 14];
const BLOCK_WORDS: usize = 12;
/// A value's parts are shared out until each thread has about this many.
const PARTS_EACH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Assembly {
    sources: usize,
}

impl Shader for Assembly {
    fn buffers(&self) -> Vec<String> {
        (0..self.sources).map(|source| format!("source_{source}")).chain(["out".into()]).collect()
    }

    fn source(&self) -> String {
        let cases: String = (1..self.sources).map(|at| format!("case {at}u {{ return source_{at}[at]; }}\n")).collect();
        format!(
            "const BLOCKS = {BLOCKS}u;
            fn read(source: u32, at: u32) -> f32 {{ switch source {{ {cases} default {{ return source_0[at]; }} }} }}
            {}",
            include_str!("blocks.wgsl")
        )
    }
}

pub fn assemble(sources: &[Matrix], blocks: &[Block], shapes: &[[usize; 2]]) -> Vec<Matrix> {
    let alignment = packed(&sources[0]).client.properties().memory.alignment as usize / size_of::<f32>();
    let mut end = 0usize;
    let place = |[rows, columns]: &[usize; 2]| {
        let first = end.next_multiple_of(alignment);
        end = first + rows * columns;
        first..end
    };
    let places: Vec<_> = shapes.iter().map(place).collect();
    let out = blank(&sources[0], [1, end]);
    let mut left: Vec<Block> = blocks.iter().copied().filter(|block| !block.shape.contains(&0)).collect();
    left.iter_mut().for_each(|block| block.to.first += places[block.to.matrix].start);
    let mut left = left.as_slice();
    while !left.is_empty() {
        left = &left[launch(sources, left, &out)..];
    }
    let CubeTensor { client, device, handle, dtype, .. } = packed(&out);
    let view = |(place, &shape): (std::ops::Range<usize>, &[usize; 2])| {
        let handle = handle.clone().offset_start(4 * place.start as u64).offset_end(4 * (end - place.end) as u64);
        let view = CubeTensor::new_contiguous(client.clone(), device.clone(), shape.into(), handle, dtype);
        Matrix::from_primitive::<Wgpu>(view)
    };
    places.into_iter().zip(shapes).map(view).collect()
}

/// Launches as many of the first blocks as fit, and returns their number.
fn launch(sources: &[Matrix], blocks: &[Block], out: &Matrix) -> usize {
    let most_sources = SOURCES[1].min(shader::most_buffers(out) - 1);
    let (mut bound, mut words, mut groups) = (Vec::new(), Vec::new(), 0);
    for &Block { from, to, shape: [rows, columns], parts } in blocks.iter().take(BLOCKS) {
        let source = bound.iter().position(|&matrix| matrix == from.matrix).unwrap_or(bound.len());
        if source == most_sources {
            break;
        } else if source == bound.len() {
            bound.push(from.matrix);
        }
        let lanes = (parts / PARTS_EACH).next_power_of_two().min(THREADS);
        let part_step = sources[from.matrix].shape().num_elements() / parts;
        words.extend([groups, source, from.first, from.row_step, to.first, to.row_step]);
        words.extend([columns, rows * columns, parts, part_step, lanes, 0]);
        groups += (rows * columns).div_ceil(THREADS / lanes);
    }
    let launched = words.len() / BLOCK_WORDS;
    words.resize(BLOCKS * BLOCK_WORDS, u32::MAX as usize);
    let assembly = Assembly { sources: if bound.len() <= SOURCES[0] { SOURCES[0] } else { most_sources } };
    let mut buffers: Vec<&Matrix> = bound.iter().map(|&matrix| &sources[matrix]).collect();
    buffers.resize(assembly.sources + 1, out);
    shader::launch(assembly, groups, &buffers, &[], &words);
    launched
}
