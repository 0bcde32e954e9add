// Copies or sums rectangles into one buffer. Each workgroup serves one block, and `lanes` threads share a value's sum.

struct Block {
    first_group: u32,
    source: u32,
    from_first: u32,
    from_step: u32,
    to_first: u32,
    to_step: u32,
    columns: u32,
    values: u32,
    parts: u32,
    part_step: u32,
    lanes: u32,
    padding: u32,
}

// Blocks are in the order of their workgroups, and unused ones start after all of those.
struct Sizes { blocks: array<Block, BLOCKS> }

var<workgroup> sums: array<f32, THREADS>;

fn work(group: u32, thread: u32) {
    var index = 0u;
    while index + 1u < BLOCKS && sizes.blocks[index + 1u].first_group <= group {
        index++;
    }
    let block = sizes.blocks[index];
    let across = THREADS / block.lanes;
    let value = (group - block.first_group) * across + thread % across;
    let row = value / block.columns;
    let column = value % block.columns;
    var sum = 0.0;
    if value < block.values {
        let first = block.from_first + row * block.from_step + column;
        for (var part = thread / across; part < block.parts; part += block.lanes) {
            sum += read(block.source, first + part * block.part_step);
        }
    }
    sums[thread] = sum;
    workgroupBarrier();
    if thread < across && value < block.values {
        for (var other = thread + across; other < THREADS; other += across) {
            sum += sums[other];
        }
        out[block.to_first + row * block.to_step + column] = sum;
    }
}
