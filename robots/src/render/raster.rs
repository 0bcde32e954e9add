//! Scan conversion, for the picture and for its shadows.

use std::ops::Range;

use glam::Vec3A;

/// Calls `visit(row, columns, z, z_step)` for each run of samples whose centres the triangle covers.
///
/// Corners are in samples, and `z` is interpolated to the run's first sample. Triangles that share an edge leave
/// no gap between them.
pub(super) fn spans(
    [mut top, mut middle, mut bottom]: [Vec3A; 3],
    rows: Range<usize>,
    width: usize,
    mut visit: impl FnMut(usize, Range<usize>, f32, f32),
) {
    let order = |upper: &mut Vec3A, lower: &mut Vec3A| {
        if upper.y > lower.y {
            std::mem::swap(upper, lower);
        }
    };
    order(&mut top, &mut middle);
    order(&mut middle, &mut bottom);
    order(&mut top, &mut middle);
    let rows = next_sample(top.y).max(rows.start)..next_sample(bottom.y).min(rows.end);
    if rows.is_empty() {
        return;
    }
    let slope = |from: Vec3A, to: Vec3A| (to - from) / (to.y - from.y);
    let (long, upper, lower) = (slope(top, bottom), slope(top, middle), slope(middle, bottom));
    for row in rows {
        let y = row as f32 + 0.5;
        let on_long = top + long * (y - top.y);
        let on_short = if y < middle.y { top + upper * (y - top.y) } else { middle + lower * (y - middle.y) };
        let (left, right) = if on_long.x < on_short.x { (on_long, on_short) } else { (on_short, on_long) };
        let columns = next_sample(left.x)..next_sample(right.x).min(width);
        if !columns.is_empty() {
            let z_step = (right.z - left.z) / (right.x - left.x);
            let z = left.z + z_step * (columns.start as f32 + 0.5 - left.x);
            visit(row, columns, z, z_step);
        }
    }
}

/// The first sample whose centre is past a coordinate. The cast takes negatives and NaN to zero.
fn next_sample(coordinate: f32) -> usize {
    (coordinate + 0.5) as u32 as usize
}
