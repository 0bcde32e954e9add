// One batch of products, out = left · right. A workgroup makes one tile of one product. The host defines TILE and PASS.
//
// Forwards, the result takes the layer's bias and ELU. Backwards, the gradient takes the ELU's slope as it is read, and
// the kernel's gradient sums it into `bias` on the way.

const FORWARD = 0u;
const INPUT_GRADIENT = 1u;
const KERNEL_GRADIENT = 2u;
// Whether each operand's neighbours lie along the sum.
const LEFT_ALONG_DEPTH = PASS != KERNEL_GRADIENT;
const RIGHT_ALONG_DEPTH = PASS == INPUT_GRADIENT;
const SHARES = TILE * STEP / THREADS;
// Where the right operand's neighbours lie across the sum, a thread reads these many of its columns, and these many
// threads read one column.
const COLUMNS_EACH = (TILE + THREADS - 1u) / THREADS;
const THREADS_EACH = (THREADS + TILE - 1u) / TILE;

struct Sizes {
    rows: u32,
    columns: u32,
    depth: u32,
    // A long sum is cut into parts of this length, each with an output of its own.
    part_depth: u32,
    heads: u32,
    parts: u32,
    tiles_across: u32,
    tiles_down: u32,
    left_stride: u32,
    right_stride: u32,
    out_stride: u32,
    out_part: u32,
    left_head: u32,
    right_head: u32,
    out_head: u32,
    has_bias: u32,
    has_elu: u32,
}

struct Tile {
    row: u32,
    column: u32,
    first: u32,
    end: u32,
    head: u32,
    part: u32,
}

var<private> left_ahead: array<f32, SHARES>;
var<private> right_ahead: array<f32, SHARES>;
var<private> right_sums: array<f32, COLUMNS_EACH>;

fn work(group: u32, thread: u32) {
    let product = group / sizes.tiles_across / sizes.tiles_down;
    let part = product / sizes.heads;
    if part >= sizes.parts {
        return;
    }
    let corner = vec2(group / sizes.tiles_across % sizes.tiles_down, group % sizes.tiles_across) * TILE;
    let first = part * sizes.part_depth;
    let tile = Tile(corner.x, corner.y, first, min(first + sizes.part_depth, sizes.depth), product % sizes.heads, part);
    multiply(tile, thread);
    if PASS == KERNEL_GRADIENT && sizes.has_bias != 0u && tile.row == 0u {
        let row = (part * THREADS_EACH + thread / TILE) * sizes.heads + tile.head;
        for (var own = 0u; own < COLUMNS_EACH; own++) {
            let column = tile.column + place(thread, own, false).x;
            if column < sizes.columns {
                bias[row * sizes.columns + column] = right_sums[own];
            }
        }
    }
}

// The (line, depth) of a thread's share of a step. Neighbouring threads read neighbouring values.
fn place(thread: u32, share: u32, along_depth: bool) -> vec2u {
    if along_depth {
        return vec2u(thread / STEP + share * (THREADS / STEP), thread % STEP);
    }
    let at = thread + share * THREADS;
    return vec2u(at % TILE, at / TILE);
}

fn slope(at: u32, is_gradient: bool) -> f32 {
    if is_gradient && sizes.has_elu != 0u {
        return min(outputs[at], 0.0) + 1.0;
    }
    return 1.0;
}

// Starts reading a step, which arrives while the step before it is multiplied. The last call is beyond the end.
fn read_ahead(tile: Tile, depth: u32, thread: u32) {
    for (var share = 0u; share < SHARES; share++) {
        let at = vec2u(tile.row, depth) + place(thread, share, LEFT_ALONG_DEPTH);
        let within = select(at.x + at.y * sizes.left_stride, at.x * sizes.left_stride + at.y, LEFT_ALONG_DEPTH);
        let index = tile.head * sizes.left_head + within;
        left_ahead[share] = 0.0;
        if at.x < sizes.rows && at.y < tile.end {
            left_ahead[share] = left[index] * slope(index, PASS == INPUT_GRADIENT);
        }
    }
    for (var share = 0u; share < SHARES; share++) {
        let at = vec2u(tile.column, depth) + place(thread, share, RIGHT_ALONG_DEPTH);
        let within = select(at.x + at.y * sizes.right_stride, at.x * sizes.right_stride + at.y, RIGHT_ALONG_DEPTH);
        let index = tile.head * sizes.right_head + within;
        right_sums[share % COLUMNS_EACH] += right_ahead[share];
        right_ahead[share] = 0.0;
        if at.x < sizes.columns && at.y < tile.end {
            right_ahead[share] = right[index] * slope(index, PASS == KERNEL_GRADIENT);
        }
    }
}

fn write(tile: Tile, row: u32, column: u32, sum: f32) {
    let at = vec2u(tile.row + row, tile.column + column);
    if at.x < sizes.rows && at.y < sizes.columns {
        var value = sum;
        if PASS == FORWARD && sizes.has_bias != 0u {
            value += bias[tile.head * sizes.columns + at.y];
            value = select(value, exp(value) - 1.0, sizes.has_elu != 0u && value < 0.0);
        }
        out[tile.part * sizes.out_part + tile.head * sizes.out_head + at.x * sizes.out_stride + at.y] = value;
    }
}
