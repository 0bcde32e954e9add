// Each thread keeps a block of sums in registers, as 4 × 4 squares that lie 64 lines apart.

const SQUARES = TILE / 64u;
// One more quad than a line needs keeps a transposing write off a single bank.
const LINE = TILE + 4u;

var<workgroup> left_step: array<f32, STEP * LINE>;
var<workgroup> right_step: array<f32, STEP * LINE>;

fn multiply(tile: Tile, thread: u32) {
    let row = thread / 16u * 4u;
    let column = thread % 16u * 4u;
    var sums: array<vec4f, 4u * SQUARES * SQUARES>;
    read_ahead(tile, tile.first, thread);
    for (var depth = tile.first; depth < tile.end; depth += STEP) {
        workgroupBarrier();
        for (var share = 0u; share < SHARES; share++) {
            let at = place(thread, share, LEFT_ALONG_DEPTH);
            left_step[at.y * LINE + at.x] = left_ahead[share];
        }
        for (var share = 0u; share < SHARES; share++) {
            let at = place(thread, share, RIGHT_ALONG_DEPTH);
            right_step[at.y * LINE + at.x] = right_ahead[share];
        }
        workgroupBarrier();
        read_ahead(tile, depth + STEP, thread);
        for (var k = 0u; k < STEP; k++) {
            for (var across = 0u; across < SQUARES; across++) {
                let at = k * LINE + across * 64u + column;
                let quad = vec4f(right_step[at], right_step[at + 1u], right_step[at + 2u], right_step[at + 3u]);
                for (var line = 0u; line < 4u * SQUARES; line++) {
                    sums[line * SQUARES + across] += left_step[k * LINE + line / 4u * 64u + row + line % 4u] * quad;
                }
            }
        }
    }
    for (var line = 0u; line < 4u * SQUARES; line++) {
        for (var at = 0u; at < 4u * SQUARES; at++) {
            write(tile, line / 4u * 64u + row + line % 4u, at / 4u * 64u + column + at % 4u, sums[line * SQUARES + at / 4u][at % 4u]);
        }
    }
}
