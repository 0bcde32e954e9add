
// Motors, springs and dampers, and the two soft rows of a joint: dry friction and the nearer limit.

/// A friction row's gain, times the joint's inverse inertia.
const FRICTION_GAIN = MIN_IMPEDANCE / (1.0 - MIN_IMPEDANCE);
/// Reversing a joint's friction undoes up to this many friction torques of demand, so under it the joint may stick.
const CLEAR_REVERSAL = 1.0 + 2.0 * FRICTION_GAIN;

struct JointRows {
    torque_nm: f32,
    armature_kgm2: f32,
    friction_nm: f32,
    friction_gain: f32,
    friction_reference: f32,
    /// Positive past the lower limit, negative past the upper, and 0 between.
    limit_gain: f32,
    limit_reference: f32,
}

/// A joint's torque as `torque − armature · acceleration`, for one choice of rows.
struct JointLaw { torque_nm: f32, armature_kgm2: f32 }

/// Sums over joints and physics steps.
struct Effort { torque_squared: f32, power_w: f32, electrical_power_w: f32, heat_w: f32, saturated: f32 }

var<private> joint_rows: array<JointRows, MAX_BODIES>;
/// The limit's gain if it pushes, else 0.
var<private> limit_gains: array<f32, MAX_BODIES>;
var<private> effort: Effort;
/// Over the physics steps of this dispatch.
var<private> joint_meters: array<JointMeter, MAX_BODIES>;

fn joined(a: JointMeter, b: JointMeter) -> JointMeter {
    let peak_torque_nm = max(a.peak_torque_nm, b.peak_torque_nm);
    return JointMeter(peak_torque_nm, a.torque_squared + b.torque_squared, max(a.peak_speed_radps, b.peak_speed_radps));
}

/// A DC motor: the supply's voltage bounds its torque by a line that falls with speed, and its driver by a constant.
fn motor_torque_nm(index: u32, design: JointDesign, joint: JointState, target_rad: f32) -> f32 {
    let demand_nm = design.kp_nm * (target_rad - joint.angle_rad) - design.kd_nms * joint.velocity_radps;
    let lost_nm = design.back_emf_nms * joint.velocity_radps;
    let supplied_nm = clamp(demand_nm, -design.stall_torque_nm - lost_nm, design.stall_torque_nm - lost_nm);
    let torque_nm = clamp(supplied_nm, -design.torque_limit_nm, design.torque_limit_nm);
    let heat_w = design.heat_w_per_nm2 * torque_nm * torque_nm;
    effort.torque_squared += torque_nm * torque_nm;
    effort.power_w += max(torque_nm * joint.velocity_radps, 0.0);
    effort.electrical_power_w += max(torque_nm * joint.velocity_radps + heat_w, 0.0);
    effort.heat_w += heat_w;
    effort.saturated += f32(torque_nm != demand_nm);
    let reading = JointMeter(abs(torque_nm), torque_nm * torque_nm / f32(SUBSTEPS), abs(joint.velocity_radps));
    joint_meters[index] = joined(joint_meters[index], reading);
    return torque_nm;
}

fn prepare_joint(index: u32, target_rad: f32) {
    let design = joint_design(index);
    let joint = joints[index];
    let spring_nm = design.stiffness_nm * (joint.angle_rad - design.spring_rest_rad);
    let passive_nm = design.damping_nms * joint.velocity_radps + spring_nm;
    let rate = constraint_rate(CONSTRAINT_TIME_S);
    let braking = -2.0 * rate * joint.velocity_radps;
    let inertia_kgm2 = 1.0 / design.inverse_inertia;

    let shortfall_rad = clamp(joint.angle_rad, design.range_rad.x, design.range_rad.y) - joint.angle_rad;
    let impedance = impedance_at(shortfall_rad);
    let limit_gain = sign(shortfall_rad) * inertia_kgm2 * impedance / (1.0 - impedance);
    limit_gains[index] = abs(limit_gain);
    joint_rows[index] = JointRows(
        motor_torque_nm(index, design, joint, target_rad) - passive_nm,
        design.armature_kgm2,
        design.friction_nm,
        FRICTION_GAIN * inertia_kgm2,
        braking,
        limit_gain,
        braking + rate * rate * impedance * shortfall_rad,
    );
}

fn joint_law(index: u32) -> JointLaw {
    let row = joint_rows[index];
    let slip = joints[index].slip;
    let sticking_gain = select(0.0, row.friction_gain, slip == 0.0);
    let limit_gain = limit_gains[index];
    let friction_nm = slip * row.friction_nm + sticking_gain * row.friction_reference;
    let torque_nm = row.torque_nm + friction_nm + limit_gain * row.limit_reference;
    return JointLaw(torque_nm, row.armature_kgm2 + sticking_gain + limit_gain);
}

/// Chooses the rows that act at this acceleration. Returns the largest error of a row that was chosen wrongly.
fn review_joint(index: u32, acceleration: f32) -> f32 {
    let row = joint_rows[index];
    let slip = joints[index].slip;
    let demand_nm = row.friction_gain * (row.friction_reference - acceleration);
    let assumed_nm = select(slip * row.friction_nm, demand_nm, slip == 0.0);
    let friction_error_nm = abs(assumed_nm - clamp(demand_nm, -row.friction_nm, row.friction_nm));
    let threshold_nm = row.friction_nm * select(1.0, CLEAR_REVERSAL, slip * demand_nm < 0.0);
    joints[index].slip = select(select(-1.0, 1.0, demand_nm > 0.0), 0.0, abs(demand_nm) < threshold_nm);

    let push_nm = row.limit_gain * (row.limit_reference - acceleration);
    let limit_error_nm = select(push_nm, -push_nm, limit_gains[index] > 0.0);
    limit_gains[index] = select(0.0, abs(row.limit_gain), push_nm > 0.0);
    return max(friction_error_nm, limit_error_nm) / row.friction_gain;
}
