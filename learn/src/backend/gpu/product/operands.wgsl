// One batch of products, out = left · right. A workgroup makes one tile of one product.
// The host defines TILE, THREADS, and whether each operand's neighbours lie along the sum.

struct Sizes {
    rows: u32,
    columns: u32,
    depth: u32,
    // A long sum is cut into parts of this length, each with an output of its own.
    part_depth: u32,
    heads: u32,
    left_stride: u32,
    right_stride: u32,
    out_stride: u32,
    left_head: u32,
    right_head: u32,
    out_head: u32,
    out_part: u32,
}

@group(0) @binding(0) var<storage, read_write> left: array<f32>;
@group(0) @binding(1) var<storage, read_write> right: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> sizes: Sizes;

const SHARES = TILE * STEP / THREADS;

struct Tile {
    row: u32,
    column: u32,
    first: u32,
    end: u32,
    head: u32,
    part: u32,
}

fn tile_of(group: vec3u) -> Tile {
    let part = group.z / sizes.heads;
    let first = part * sizes.part_depth;
    let end = min(first + sizes.part_depth, sizes.depth);
    return Tile(group.y * TILE, group.x * TILE, first, end, group.z % sizes.heads, part);
}

// The (line, depth) of a thread's share of a step. Neighbouring threads read neighbouring values.
fn place(thread: u32, share: u32, along_depth: bool) -> vec2u {
    if along_depth {
        return vec2u(thread / STEP + share * (THREADS / STEP), thread % STEP);
    }
    let at = thread + share * THREADS;
    return vec2u(at % TILE, at / TILE);
}

var<private> left_ahead: array<f32, SHARES>;
var<private> right_ahead: array<f32, SHARES>;

// Starts reading a step, which arrives while the step before it is multiplied.
fn read_ahead(tile: Tile, depth: u32, thread: u32) {
    for (var share = 0u; share < SHARES; share++) {
        let at = vec2u(tile.row, depth) + place(thread, share, LEFT_ALONG_DEPTH);
        let index = select(at.x + at.y * sizes.left_stride, at.x * sizes.left_stride + at.y, LEFT_ALONG_DEPTH);
        left_ahead[share] = 0.0;
        if at.x < sizes.rows && at.y < tile.end {
            left_ahead[share] = left[tile.head * sizes.left_head + index];
        }
    }
    for (var share = 0u; share < SHARES; share++) {
        let at = vec2u(tile.column, depth) + place(thread, share, RIGHT_ALONG_DEPTH);
        let index = select(at.x + at.y * sizes.right_stride, at.x * sizes.right_stride + at.y, RIGHT_ALONG_DEPTH);
        right_ahead[share] = 0.0;
        if at.x < sizes.columns && at.y < tile.end {
            right_ahead[share] = right[tile.head * sizes.right_head + index];
        }
    }
}

fn write(tile: Tile, row: u32, column: u32, value: f32) {
    let at = vec2u(tile.row + row, tile.column + column);
    if at.x < sizes.rows && at.y < sizes.columns {
        out[tile.part * sizes.out_part + tile.head * sizes.out_head + at.x * sizes.out_stride + at.y] = value;
    }
}
