
// The reward. These functions run before the new state is stored, so the buffer still holds the step's start.

/// The share of a joint's range, and of its speed limit, that is free of penalty.
const SOFT_LIMIT = 0.9;

fn square(value: f32) -> f32 {
    return value * value;
}

fn gravity_direction_b() -> vec3f {
    return -transpose(axes_of(base.world_from_base))[2];
}

/// 1 for no error. The straight line reaches zero at three times the error at which the bell falls to 1/e.
fn tracking(error: vec2f) -> f32 {
    let line = 1.0 - (abs(error.x) + abs(error.y)) / (3.0 * sqrt(rules.tracking_width));
    return mix(exp(-dot(error, error) / rules.tracking_width), max(line, 0.0), rules.linear_tracking);
}

fn score_trunk() {
    let velocity_b_mps = imu_velocity_b_mps();
    let error_mps = velocity_b_mps.xy - episode.command.xy;
    terms.tracking_xy = tracking(error_mps / scales.pace.x);
    terms.tracking_yaw = tracking(vec2f((base.spin_b_radps.z - episode.command.z) / scales.pace.y, 0.0));
    terms.alive = 1.0;
    terms.vertical_speed = square(velocity_b_mps.z);
    terms.tilt_rate = dot(base.spin_b_radps.xy, base.spin_b_radps.xy);
    let up_b = {{ "allowed_up_b()" if uneven else "-gravity_direction_b()" }};
    terms.tilt = square(atan2(up_b.y, up_b.z)) + square(atan2(up_b.x, length(up_b.yz)));
    terms.height = square(trunk_height_m() - robot.standing_height_m);
}

fn score_joint(index: u32) {
    let design = joint_design(index);
    let joint = joints[index];
    terms.held_joints += max(design.held, standing_still()) * square(joint.angle_rad - design.nominal_rad);
    let off_centre_rad = abs(joint.angle_rad - 0.5 * (design.range_rad.x + design.range_rad.y));
    terms.joint_limit += max(off_centre_rad - 0.5 * SOFT_LIMIT * (design.range_rad.y - design.range_rad.x), 0.0);
    terms.speed_limit += max(abs(joint.velocity_radps) - SOFT_LIMIT * design.speed_limit_radps, 0.0);
    terms.joint_velocity += square(joint.velocity_radps);
    let change_radps = joint.velocity_radps - load_joint_state(index).velocity_radps;
    terms.joint_acceleration += square(change_radps * (1.0 / CONTROL_STEP_S));
}

fn per_joint() -> f32 {
    return 1.0 / f32(max(tile.bodies, 2u) - 1u);
}

fn score_joints() {
    {% call each_joint() %} score_joint(joint); {% endcall %}
    terms.torque = effort.torque_squared / f32(SUBSTEPS);
    terms.power = effort.power_w / f32(SUBSTEPS);
    {%- for term in ["held_joints", "joint_limit", "speed_limit", "joint_velocity", "joint_acceleration", "torque",
        "power", "action_change", "action_curvature"] %}
    terms.{{ term }} *= per_joint();
    {%- endfor %}
}

fn score_feet() {
    let wanted_air_s = rules.air_time_per_size_s * robot.task_size_m / scales.time * (1.0 - standing_still());
    let per_foot = 1.0 / f32(tile.feet);
    var airborne = 0u;
    {% call each_foot() %}
        let velocity_w_mps = feet[foot].velocity_w_mps;
        let contact = f32(touches_ground(foot));
        airborne |= u32(!touches_ground(foot)) << foot;
        terms.air_time += per_foot * contact * max(wanted_air_s - load_foot_memory(foot).up_s, 0.0);
        terms.foot_slip += per_foot * contact * dot(velocity_w_mps.xy, velocity_w_mps.xy);
        terms.foot_descent += per_foot * square(min(velocity_w_mps.z, 0.0));
    {% endcall %}
    var paired = 0.0;
    {% call each_foot() %}
        let twin = table[tile.twins_at + foot];
        let has_twin = f32(twin != NONE);
        paired += has_twin;
        terms.both_airborne += has_twin * f32((airborne >> foot) & (airborne >> (twin & 31u)) & 1u);
    {% endcall %}
    terms.both_airborne /= max(paired, 1.0);
}

/// Gives each term the size that it would have on the reference robot in the same motion.
fn scale_terms() {
    let length = scales.length;
    let torque = scales.mass * length;
    terms.vertical_speed /= length;
    terms.tilt_rate *= length;
    terms.height /= length * length;
    terms.speed_limit *= scales.time;
    terms.joint_velocity *= length;
    terms.joint_acceleration *= length * length;
    terms.torque /= torque * torque;
    terms.power /= scales.mass * scales.time;
    // The control step does not scale, so a slower robot's actions change less in it.
    terms.action_change *= length;
    terms.action_curvature *= length * length;
    terms.air_time /= scales.time;
    terms.foot_slip /= length;
    terms.foot_descent /= length;
}

/// Applies the weights to `terms`, and returns the reward.
fn score() -> f32 {
    score_trunk();
    score_joints();
    score_feet();
    terms.overlap += f32(overlapping_pairs());
    scale_terms();
    {%- for term in terms %}
    terms.{{ term }} *= weights.{{ term }};
    {%- endfor %}
    let penalties = 0.0 {% for term in terms if term not in ["tracking_xy", "tracking_yaw", "alive"] %}
        + terms.{{ term }}{% endfor %}{% if uneven %} - rules.high_step_weight * high_step(){% endif %};
    let earned = terms.tracking_xy + terms.tracking_yaw + orders.level * (terms.alive - penalties);
    return CONTROL_STEP_S * (max(earned, 0.0) + orders.level * terms.alive);
}

/// Adds a sound step to the environment's sums.
fn tally_step(statistics: ptr<function, Statistics>, reward: f32) {
    (*statistics).reward += reward;
    {%- for term in terms %}
    (*statistics).terms.{{ term }} += terms.{{ term }};
    {%- endfor %}
    (*statistics).tracking_error_mps += dot(abs(imu_velocity_b_mps().xy - episode.command.xy), vec2f(0.5));
    (*statistics).standing_error_mps += dot(abs(episode.command.xy), vec2f(0.5));
    (*statistics).power_w += effort.power_w / f32(SUBSTEPS);
    (*statistics).electrical_power_w += effort.electrical_power_w / f32(SUBSTEPS);
    (*statistics).heat_w += effort.heat_w / f32(SUBSTEPS);
    (*statistics).saturation += effort.saturated * per_joint() / f32(SUBSTEPS);
    let velocity_b_mps = imu_velocity_b_mps().xy;
    let onward_mps = dot(velocity_b_mps, episode.command.xy) / max(length(episode.command.xy), 1e-9);
    (*statistics).transport_w += robot.mass_kg * GRAVITY_MPS2 * onward_mps;
    (*statistics).speed_mps += velocity_b_mps.x * sign(episode.command.x);
    (*statistics).commanded_speed_mps += abs(episode.command.x);
    if rows.joint_meters != NONE {
        {% call each_joint() %}
            store_joint_meter(joint, joined(load_joint_meter(joint), joint_meters[joint]));
        {% endcall %}
    }
}
