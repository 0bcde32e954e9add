
// The bare physics: a few steps under constant targets.

const HOLDING_KGM2 = 1e12;

/// At most `SUBSTEPS`.
@group(0) @binding(4) var<uniform> steps_asked: u32;
/// `[envs, max_joints]`
@group(1) @binding(0) var<storage, read_write> given_targets_rad: array<f32>;

@compute @workgroup_size({{ lanes }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    if !find_env(workgroup.x, lane) {
        return;
    }
    var progress = load_progress();
    use_design(progress.slot);
    world = World(vec3f(0.0, 0.0, -GRAVITY_MPS2), robot.ground_friction, CONSTRAINT_TIME_S);
    {%- if uneven %}
    use_ground(load_ground_plan(1u, load_ground_state(0u).plan), 1.0);
    {%- endif %}
    load_motion();
    {% call each_joint() %} targets_rad[joint] = given_targets_rad[env * rows.max_joints + joint]; {% endcall %}

    let steps = min(steps_asked, progress.steps_left);
    for (var substep = 0u; substep < steps; substep++) {
        let solution = step_physics(f32(progress.trunk_held) * HOLDING_KGM2);
        progress.iterations += solution.iterations;
        progress.unconverged += u32(solution.error > TOLERANCE);
        progress.ground_force_w_n = solution.ground_force_w_n;
    }
    progress.steps_left -= select(steps, 0u, progress.steps_left == NONE);
    store_progress(progress);
    store_motion();
}
