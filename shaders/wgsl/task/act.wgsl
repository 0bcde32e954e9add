
// From actions to motor targets, and through the physics.

const ACTION_LIMIT = 10.0;
const INFINITY_BITS = 0x7f800000u;
/// The bits of 10,000. In SI units, the speeds of no sound state add up to that.
const SANE_BITS = 0x461c4000u;

/// `[envs, max_joints]`
@group(1) @binding(0) var<storage, read_write> actions: array<f32>;

/// The step's reward terms before their weights; those of joints and feet as sums.
var<private> terms: RewardTerms;
var<private> memories: array<JointMemory, MAX_BODIES>;

/// Magnitudes order as their bits do, with NaN above them all. A compiler may assume away a test on the float itself.
fn magnitude_bits(value: f32) -> u32 {
    return bitcast<u32>(value) & 0x7fffffffu;
}

fn imu_velocity_b_mps() -> vec3f {
    return base.velocity_w_mps * axes_of(base.world_from_base) + cross(base.spin_b_radps, robot.imu_position_b_m);
}

/// Returns whether the action was finite.
fn take_action(joint: u32) -> bool {
    let design = joint_design(joint);
    let memory = load_joint_memory(joint);
    let given = actions[env * rows.max_joints + joint];
    let action = clamp(given, -ACTION_LIMIT, ACTION_LIMIT);
    let change = action - memory.action;
    let curvature = change - (memory.action - memory.earlier_action);
    terms.action_change += change * change;
    terms.action_curvature += curvature * curvature;

    let wanted_rad = design.nominal_rad + robot.action_scale_rad * action + joint_offset_rad(joint);
    let reach_rad = design.speed_limit_radps * CONTROL_STEP_S;
    let target_rad = clamp(wanted_rad, memory.target_rad - reach_rad, memory.target_rad + reach_rad);
    targets_rad[joint] = memory.target_rad;
    memories[joint] = JointMemory(target_rad, action, memory.action);
    return magnitude_bits(given) < INFINITY_BITS;
}

fn forget_actions() {
    {% call each_joint() %} memories[joint] = JointMemory(joints[joint].angle_rad, 0.0, 0.0); {% endcall %}
}

fn motion_is_sane() -> bool {
    var total = dot(abs(base.velocity_w_mps) + abs(base.spin_b_radps), vec3f(1.0)) + abs(base.position_w_m.z);
    {% call each_joint() %} total += abs(joints[joint].velocity_radps); {% endcall %}
    return magnitude_bits(total) < SANE_BITS;
}

/// Runs one control step. Returns whether the actions and the new state are sound.
fn advance() -> bool {
    load_motion();
    base.velocity_w_mps += draw_push_w_mps();
    let velocity_before_b_mps = imu_velocity_b_mps();
    var finite = true;
    {% call each_joint() %} finite &= take_action(joint); {% endcall %}

    let delay = action_delay();
    for (var substep = 0u; substep < SUBSTEPS; substep++) {
        if substep == delay {
            {% call each_joint() %} targets_rad[joint] = memories[joint].target_rad; {% endcall %}
        }
        step_physics(0.0);
    }
    let acceleration_b_mps2 = (imu_velocity_b_mps() - velocity_before_b_mps) / CONTROL_STEP_S;
    terms.trunk_acceleration = dot(acceleration_b_mps2, acceleration_b_mps2) / 3.0;
    return finite & motion_is_sane();
}
