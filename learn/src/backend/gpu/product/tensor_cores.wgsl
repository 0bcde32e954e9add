// Tensor cores: operands are rounded to f16, and sums stay in f32. Each subgroup makes a block of fragments.

const SUBGROUPS = THREADS / LANES;
const SUBGROUPS_ACROSS = 2u;
const DOWN = TILE / (SUBGROUPS / SUBGROUPS_ACROSS) / SIDE;
const ACROSS = TILE / SUBGROUPS_ACROSS / SIDE;
const PADDING = 8u;
const LEFT_LINE = select(TILE, STEP, LEFT_ALONG_DEPTH) + PADDING;
const RIGHT_LINE = select(TILE, STEP, RIGHT_ALONG_DEPTH) + PADDING;
const LARGEST_HALF = 65504.0;

var<workgroup> left_step: array<f16, LEFT_LINE * select(STEP, TILE, LEFT_ALONG_DEPTH)>;
var<workgroup> right_step: array<f16, RIGHT_LINE * select(STEP, TILE, RIGHT_ALONG_DEPTH)>;
var<workgroup> finished: array<f32, SUBGROUPS * SIDE * SIDE>;
var<private> subgroup: u32;
var<private> lane: u32;

fn staged(at: vec2u, line: u32, along_depth: bool) -> u32 {
    return select(at.x + at.y * line, at.x * line + at.y, along_depth);
}

fn half(value: f32) -> f16 {
    return f16(clamp(value, -LARGEST_HALF, LARGEST_HALF));
}

fn multiply(tile: Tile, thread: u32) {
    let row = subgroup / SUBGROUPS_ACROSS * DOWN * SIDE;
    let column = subgroup % SUBGROUPS_ACROSS * ACROSS * SIDE;
    var sums: array<Sum, DOWN * ACROSS>;
    read_ahead(tile, tile.first, thread);
    for (var depth = tile.first; depth < tile.end; depth += STEP) {
        workgroupBarrier();
        for (var share = 0u; share < SHARES; share++) {
            let at = place(thread, share, LEFT_ALONG_DEPTH);
            left_step[staged(at, LEFT_LINE, LEFT_ALONG_DEPTH)] = half(left_ahead[share]);
        }
        for (var share = 0u; share < SHARES; share++) {
            let at = place(thread, share, RIGHT_ALONG_DEPTH);
            right_step[staged(at, RIGHT_LINE, RIGHT_ALONG_DEPTH)] = half(right_ahead[share]);
        }
        workgroupBarrier();
        read_ahead(tile, depth + STEP, thread);
        for (var k = 0u; k < STEP; k += SIDE) {
            var lefts: array<Left, DOWN>;
            for (var down = 0u; down < DOWN; down++) {
                let at = staged(vec2u(row + down * SIDE, k), LEFT_LINE, LEFT_ALONG_DEPTH);
                if LEFT_ALONG_DEPTH {
                    lefts[down] = coopLoadT<Left>(&left_step[at], LEFT_LINE);
                } else {
                    lefts[down] = coopLoad<Left>(&left_step[at], LEFT_LINE);
                }
            }
            for (var across = 0u; across < ACROSS; across++) {
                let at = staged(vec2u(column + across * SIDE, k), RIGHT_LINE, RIGHT_ALONG_DEPTH);
                var fragment: Right;
                if RIGHT_ALONG_DEPTH {
                    fragment = coopLoad<Right>(&right_step[at], RIGHT_LINE);
                } else {
                    fragment = coopLoadT<Right>(&right_step[at], RIGHT_LINE);
                }
                for (var down = 0u; down < DOWN; down++) {
                    sums[down * ACROSS + across] = coopMultiplyAdd(lefts[down], fragment, sums[down * ACROSS + across]);
                }
            }
        }
    }
    let own = subgroup * SIDE * SIDE;
    for (var fragment = 0u; fragment < DOWN * ACROSS; fragment++) {
        workgroupBarrier();
        coopStoreT(sums[fragment], &finished[own], SIDE);
        workgroupBarrier();
        for (var at = lane; at < SIDE * SIDE; at += LANES) {
            write(tile, row + fragment / ACROSS * SIDE + at / SIDE, column + fragment % ACROSS * SIDE + at % SIDE, finished[own + at]);
        }
    }
}
