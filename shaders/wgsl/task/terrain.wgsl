
// The task on uneven ground: which ground an episode has, where it starts, and what is seen of it.

/// The distance between the heights that are sampled around the trunk, over the robot's size.
const SCAN_SPACING = 0.6;
/// A high step clears this many times the height of a riser, but at most this share of the standing height.
const CLEARANCE = 1.5;
const MOST_CLEARANCE = 0.4;

/// The mean height of the ground under the feet, relative to the trunk's origin.
var<private> footing_m: f32;
var<private> ground_seen: GroundObservation;
/// The gradient of the plane that fits those heights.
var<private> lie_w: vec2f;

fn draw_index(purpose: u32, index: u32, count: u32) -> u32 {
    return min(u32(draw_share(keys.episode, purpose, index) * f32(count)), count - 1u);
}

fn draw_ground(restarting: bool) {
    var own = load_ground_state(0u);
    own.plan = draw_index(DRAW_TERRAIN, 0u, design_word(0u));
    let plan = load_ground_plan(1u, own.plan);
    if restarting {
        own.level = 1.0 - dot(plan.obstacle, 1.0 - own.next_levels);
        store_ground_state(0u, own);
    }
    use_ground(plan, own.level);
}

/// How far the trunk must rise for a solid to clear the ground.
fn lift_m(outline: Outline) -> f32 {
    var onto_plane_m = -FAR_M;
    var bottom_m = FAR_M;
    {%- for corner in range(4) %}
    onto_plane_m = max(onto_plane_m, outline.radius_m - touch_plane(outline.corners_m[{{ corner }}]).distance_m);
    bottom_m = min(bottom_m, outline.corners_m[{{ corner }}].z - outline.radius_m);
    {%- endfor %}
    return max(onto_plane_m / ground.up.z, blocks_height_m(outline.centre_m, outline.reach_m, FAR_M) - bottom_m);
}

/// Moves a drawn start to one of the plots, and onto the ground. A robot with more than two feet leans with the plane.
fn stand_on_ground() {
    let plot = vec2f(vec2u(draw_index(DRAW_TERRAIN, 1u, PLOTS), draw_index(DRAW_TERRAIN, 2u, PLOTS))) - f32(PLOTS / 2u);
    base.position_w_m = vec3f(ground.plan.start_m + plot * ground.plan.repeats * ground.plan.extent_m / f32(PLOTS), 0.0);
    if load_ground_state(0u).head_on != 0u {
        base.world_from_base = start_tilt();
    }
    if tile.feet > 2u {
        base.world_from_base = compose(world_from_plane(), base.world_from_base);
    }
    var rise_m = -FAR_M;
    {% call(owner) each_frame() %}
        {% call(_) each_shape(owner) %}
            rise_m = max(rise_m, lift_m(outline_of(frame, shape_node.kind, shape_design(shape))));
        {% endcall %}
    {% endcall %}
    base.position_w_m.z = rise_m + START_GAP_M;
}

fn scan_ground() {
    let nose = axes_of(base.world_from_base)[0].xy;
    let ahead = nose * inverseSqrt(max(dot(nose, nose), 1e-12));
    let left = vec2f(-ahead.y, ahead.x);
    var heights = mat3x3f();
    for (var row = 0u; row < 3u; row++) {
        var across = vec3f();
        {%- for column in range(3) %}
        {
            let point_m = SCAN_SPACING * robot.task_size_m * ((f32(row) - 1.0) * ahead + {{ column - 1 }}.0 * left);
            across[{{ column }}] = (ground_height_m(vec3f(point_m, 0.0)) - footing_m) / robot.task_size_m;
        }
        {%- endfor %}
        heights = mat3x3f(heights[1], heights[2], across);
    }
    let relief = ground.level * ground.plan.relief_m / robot.task_size_m;
    ground_seen = GroundObservation(heights[0], heights[1], heights[2], length(ground.gradient), relief);
    let columns = heights * vec3f(1.0);
    lie_w = (dot(heights[2] - heights[0], vec3f(1.0)) * ahead + (columns.z - columns.x) * left) / (6.0 * SCAN_SPACING);
}

/// The trunk may stay upright, lean with the ground, or do anything between. This is the nearest such direction.
fn allowed_up_b() -> vec3f {
    let axes = axes_of(base.world_from_base);
    let share = saturate(-dot(axes[2].xy, lie_w) / max(axes[2].z * dot(lie_w, lie_w), 1e-9));
    return normalize(vec3f(-share * lie_w, 1.0)) * axes;
}

/// The mean over feet of the share that they have of the clearance which the ground's full size calls for. A foot that
/// stays up for over half of the gait's period does not count, and nor do more than half of the feet.
fn high_step() -> f32 {
    let wanted_m = min(CLEARANCE * ground.plan.relief_m, MOST_CLEARANCE * robot.standing_height_m);
    var sum = 0.0;
    {% call each_foot() %}
        let share = saturate((base.position_w_m.z + feet[foot].bottom_m) / max(wanted_m, 1e-6));
        sum += select(0.0, share, wanted_m > 0.0 && load_foot_memory(foot).up_s < 0.5 * gait_period_s());
    {% endcall %}
    return min(sum / f32(tile.feet), 0.5) * (1.0 - standing_still());
}

/// Adds what a step added to the statistics to the sums of its obstacle.
fn tally_ground(before: Statistics, after: Statistics) {
    var sums = load_ground_sums(0u);
    sums.steps += ground.plan.obstacle;
    sums.tracking_error_mps += ground.plan.obstacle * (after.tracking_error_mps - before.tracking_error_mps);
    sums.standing_error_mps += ground.plan.obstacle * (after.standing_error_mps - before.standing_error_mps);
    sums.falls += ground.plan.obstacle * f32(after.falls - before.falls);
    store_ground_sums(0u, sums);
}
