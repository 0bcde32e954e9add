
// Writes an environment's row of observations. The host clears the padding.

/// `[envs, width]`
@group(1) @binding(1) var<storage, read_write> observations: array<f32>;

/// The step's electrical power, without units; 0 at a start.
fn relative_power(at_start: bool) -> f32 {
    let unit_w = robot.task_mass_kg * GRAVITY_MPS2 * sqrt(GRAVITY_MPS2 * robot.task_size_m);
    return select(effort.electrical_power_w / (f32(SUBSTEPS) * unit_w), 0.0, at_start);
}

fn observe_general(at: u32, at_start: bool) {
    let gyro_noise = orders.level * noise.gyro_radps / scales.time * draw_vector(keys.step, DRAW_GYRO_NOISE);
    let gravity_noise = orders.level * noise.gravity * draw_vector(keys.step, DRAW_GRAVITY_NOISE);
    let turns = f32(episode.step + 1u) * CONTROL_STEP_S / gait_period_s();
    let phase_rad = 2.0 * PI * (turns - round(turns));
    var general: GeneralObservation;
    general.noisy_gyro_radps = base.spin_b_radps + gyro_noise;
    general.command = episode.command;
    general.clock = vec4f(sin(phase_rad), -sin(phase_rad), cos(phase_rad), -cos(phase_rad));
    general.noisy_gravity = gravity_direction_b() + gravity_noise;
    general.gyro_radps = base.spin_b_radps;
    general.gravity = gravity_direction_b();
    general.velocity_mps = imu_velocity_b_mps();
    general.height = trunk_height_m() / robot.standing_height_m - 1.0;
    general.level = orders.level;
    general.slot = f32(episode.slot);
    general.log_time_scale = log(scales.time);
    general.log_clock_scale = log(robot.clock_scale);
    general.power = relative_power(at_start);
    show_general(at, general);
}

/// Also moves the foot's timers on, or zeroes them at a start.
fn observe_foot(at: u32, foot: u32, at_start: bool) {
    let before = load_foot_memory(foot);
    let touches = touches_ground(foot);
    let down_s = select(0.0, before.down_s + CONTROL_STEP_S, touches & !at_start);
    let up_s = select(0.0, before.up_s + CONTROL_STEP_S, !touches & !at_start);
    store_foot_memory(foot, FootMemory(down_s, up_s));
    show_foot(at, FootObservation(f32(touches), down_s, up_s));
}

fn observe_joint(at: u32, index: u32) {
    let design = joint_design(index);
    let joint = joints[index];
    let angle_rad = joint.angle_rad - design.nominal_rad;
    let angle_noise = orders.level * noise.angle_rad * draw(keys.step, DRAW_ANGLE_NOISE, index);
    let velocity_noise = orders.level * noise.velocity_radps / scales.time * draw(keys.step, DRAW_VELOCITY_NOISE, index);
    var seen: JointObservation;
    seen.noisy_angle_rad = angle_rad - joint_offset_rad(index) + angle_noise;
    seen.noisy_velocity_radps = joint.velocity_radps + velocity_noise;
    seen.action = memories[index].action;
    seen.held = max(design.held, standing_still());
    seen.angle_rad = angle_rad;
    seen.velocity_radps = joint.velocity_radps;
    show_joint(at, seen);
}

fn observe(at_start: bool) {
    let joints_offset = GENERAL_VALUES + FOOT_VALUES * rows.max_feet;
    let joints_end = joints_offset + JOINT_VALUES * rows.max_joints;
    {%- if uneven %}
    let at = env * (joints_end + GROUND_VALUES);
    show_ground(at + joints_end, ground_seen);
    {%- else %}
    let at = env * joints_end;
    {%- endif %}
    observe_general(at, at_start);
    {% call each_foot() %} observe_foot(at + GENERAL_VALUES + FOOT_VALUES * foot, foot, at_start); {% endcall %}
    {% call each_joint() %} observe_joint(at + joints_offset + JOINT_VALUES * joint, joint); {% endcall %}
}
