
// Writes an environment's row of observations. The host clears the padding.

/// `[envs, width]`
@group(1) @binding(1) var<storage, read_write> observations: array<f32>;

fn observe_vector(at: u32, value: vec3f) {
    observations[at] = value.x;
    observations[at + 1u] = value.y;
    observations[at + 2u] = value.z;
}

fn observe_general(at: u32) {
    let gyro_noise = orders.level * noise.gyro_radps * draw_vector(keys.step, DRAW_GYRO_NOISE);
    let gravity_noise = orders.level * noise.gravity * draw_vector(keys.step, DRAW_GRAVITY_NOISE);
    let turns = f32(episode.step + 1u) * CONTROL_STEP_S / rules.clock_period_s;
    let phase_rad = 2.0 * PI * (turns - round(turns));
    observe_vector(at, base.spin_b_radps + gyro_noise);
    observe_vector(at + 3u, episode.command);
    observations[at + 6u] = sin(phase_rad);
    observations[at + 7u] = -sin(phase_rad);
    observations[at + 8u] = cos(phase_rad);
    observations[at + 9u] = -cos(phase_rad);
    observe_vector(at + 10u, gravity_direction_b() + gravity_noise);
    observe_vector(at + 13u, base.spin_b_radps);
    observe_vector(at + 16u, gravity_direction_b());
    observe_vector(at + 19u, imu_velocity_b_mps());
    observations[at + 22u] = base.position_w_m.z / robot.standing_height_m - 1.0;
    observations[at + 23u] = orders.level;
    observations[at + 24u] = f32(episode.slot);
}

/// Also moves the foot's timers on, or zeroes them at a start.
fn observe_foot(at: u32, foot: u32, at_start: bool) {
    let before = load_foot_memory(foot);
    let touches = touches_ground(foot);
    let down_s = select(0.0, before.down_s + CONTROL_STEP_S, touches & !at_start);
    let up_s = select(0.0, before.up_s + CONTROL_STEP_S, !touches & !at_start);
    store_foot_memory(foot, FootMemory(down_s, up_s));
    observe_vector(at, vec3f(f32(touches), down_s, up_s));
}

fn observe_joint(at: u32, index: u32) {
    let design = joint_design(index);
    let joint = joints[index];
    let angle_rad = joint.angle_rad - design.nominal_rad;
    let angle_noise = orders.level * noise.angle_rad * draw(keys.step, DRAW_ANGLE_NOISE, index);
    let velocity_noise = orders.level * noise.velocity_radps * draw(keys.step, DRAW_VELOCITY_NOISE, index);
    observations[at] = angle_rad - joint_offset_rad(index) + angle_noise;
    observations[at + 1u] = joint.velocity_radps + velocity_noise;
    observations[at + 2u] = memories[index].action;
    observations[at + 3u] = max(design.held, standing_still());
    observations[at + 4u] = angle_rad;
    observations[at + 5u] = joint.velocity_radps;
}

fn observe(at_start: bool) {
    let joints_offset = GENERAL_VALUES + FOOT_VALUES * rows.max_feet;
    let at = env * (joints_offset + JOINT_VALUES * rows.max_joints);
    observe_general(at);
    {% call each_foot() %} observe_foot(at + GENERAL_VALUES + FOOT_VALUES * foot, foot, at_start); {% endcall %}
    {% call each_joint() %} observe_joint(at + joints_offset + JOINT_VALUES * joint, joint); {% endcall %}
}
