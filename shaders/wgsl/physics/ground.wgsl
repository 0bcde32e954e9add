
// A plane and boxes: which are near a point, and how far the point is from them.
//
// Points are relative to the trunk's origin, as everywhere in the physics.

struct Ground { plan: GroundPlan, level: f32, gradient: vec2f, up: vec3f }

/// A box as the trunk sees it.
struct Block { axes: mat3x3f, top_m: vec3f, half_size_m: vec3f }

/// Words of the design buffer that list boxes, and where the trunk is in the square that those lie in.
struct Nearby { first: u32, end: u32, trunk_m: vec3f }

/// A point, with the ground's signed distance and normal there.
struct Touch { point_m: vec3f, normal: vec3f, distance_m: f32 }

var<private> ground: Ground;

fn use_ground(plan: GroundPlan, level: f32) {
    let steepness = length(plan.gradient);
    let slope_rad = level * atan(steepness);
    let gradient = plan.gradient * select(1.0, tan(slope_rad) / max(steepness, 1e-9), level < 1.0);
    ground = Ground(plan, level, gradient, normalize(vec3f(-gradient, 1.0)));
}

fn world_from_plane() -> vec4f {
    return normalize(vec4f(-ground.up.y, ground.up.x, 0.0, 1.0 + ground.up.z));
}

fn design_word(at: u32) -> u32 {
    return designs[at / 4u][at % 4u];
}

/// Every box that a solid could touch, if it reaches this far from a point.
fn blocks_near(point_m: vec3f, reach_m: f32) -> Nearby {
    let squares = (base.position_w_m.xy + point_m.xy - ground.plan.corner_m) / ground.plan.extent_m;
    let whole = ground.plan.repeats * floor(squares);
    // Clamped as integers, so that even a state that is not finite reads inside the grid.
    let at = min(vec2u(max((squares - whole) * f32(GRID_SIDE), vec2f())), vec2u(GRID_SIDE - 1u));
    let layer = min(u32(ceil(log2(max(reach_m / LEAST_GRID_REACH_M, 1.0)))), GRID_LAYERS - 1u);
    let list = design_word(ground.plan.cells_at + ground.plan.cell_words * ((layer * GRID_SIDE + at.y) * GRID_SIDE + at.x));
    let first = list >> LIST_BITS;
    let trunk_m = base.position_w_m - vec3f(whole * ground.plan.extent_m, 0.0);
    return Nearby(first, first + (list & ((1u << LIST_BITS) - 1u)), trunk_m);
}

fn block_at(nearby: Nearby, entry: u32) -> Block {
    let at = design_word(entry);
    // Loads are most of what a box costs on a software adapter, and generated boxes need no rotation.
    var axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    if ground.plan.turned != 0u {
        axes = axes_of(load_ground_block(at, 0u).world_from_block);
    }
    let stored = load_ground_block(at, 0u);
    let top_m = stored.top_w_m * vec3f(1.0, 1.0, ground.level) - nearby.trunk_m;
    return Block(axes, top_m, stored.half_size_m);
}

/// From the box's centre, along its axes.
fn in_block(block: Block, point_m: vec3f) -> vec3f {
    return (point_m - block.top_m) * block.axes + vec3f(0.0, 0.0, block.half_size_m.z);
}

fn signs_of(vector: vec3f) -> vec3f {
    return select(vec3f(1.0), vec3f(-1.0), vector < vec3f());
}

fn largest(vector: vec3f) -> f32 {
    return max(max(vector.x, vector.y), vector.z);
}

/// The axis of the largest component.
fn largest_axis(vector: vec3f) -> vec3f {
    let level = select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), vector.x >= vector.y);
    return select(level, vec3f(0.0, 0.0, 1.0), vector.z >= max(vector.x, vector.y));
}

fn plane_height_m(point_m: vec3f) -> f32 {
    return ground.plan.height_m + dot(ground.gradient, base.position_w_m.xy) - base.position_w_m.z
        + dot(ground.gradient, point_m.xy);
}

fn touch_plane(point_m: vec3f) -> Touch {
    return Touch(point_m, ground.up, (point_m.z - plane_height_m(point_m)) * ground.up.z);
}

/// Outside, towards the box's nearest point; inside, through its nearest face.
fn touch_block(block: Block, point_m: vec3f) -> Touch {
    let local_m = in_block(block, point_m);
    let beyond_m = abs(local_m) - block.half_size_m;
    let outside_m = max(beyond_m, vec3f());
    let gap_m = length(outside_m);
    let normal = select(largest_axis(beyond_m), outside_m / max(gap_m, 1e-9), gap_m > 1e-9);
    return Touch(point_m, block.axes * (signs_of(local_m) * normal), gap_m + min(largest(beyond_m), 0.0));
}

/// The ground's distance from a point. Boxes that are more than the least reach to the side may be missed.
fn ground_distance_m(point_m: vec3f) -> f32 {
    var distance_m = touch_plane(point_m).distance_m;
    let nearby = blocks_near(point_m, 0.0);
    for (var entry = nearby.first; entry < nearby.end; entry++) {
        distance_m = min(distance_m, touch_block(block_at(nearby, entry), point_m).distance_m);
    }
    return distance_m;
}

/// The highest top of the boxes within `margin_m` of a vertical line, leaving out those wholly above `ceiling_m`.
fn blocks_height_m(point_m: vec3f, margin_m: f32, ceiling_m: f32) -> f32 {
    var height_m = -FAR_M;
    let nearby = blocks_near(point_m, margin_m);
    for (var entry = nearby.first; entry < nearby.end; entry++) {
        let block = block_at(nearby, entry);
        let up = block.axes[2];
        let top_m = block.top_m.z - dot(up.xy, point_m.xy - block.top_m.xy) / up.z;
        let beyond_m = abs(in_block(block, vec3f(point_m.xy, top_m))).xy - block.half_size_m.xy;
        let counts = max(beyond_m.x, beyond_m.y) <= margin_m && top_m - 2.0 * block.half_size_m.z < ceiling_m;
        height_m = max(height_m, select(-FAR_M, top_m, counts));
    }
    return height_m;
}

/// The height of what a robot would stand on at a point.
fn ground_height_m(point_m: vec3f) -> f32 {
    return max(plane_height_m(point_m), blocks_height_m(point_m, 0.0, 0.0));
}
