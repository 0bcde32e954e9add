
// Fits the task to the original robot, so that similar robots of any size face one problem.

/// Each is 1 for a robot of the reference size and mass, and for every robot in a task in absolute units.
struct Scales {
    length: f32,
    time: f32,
    mass: f32,
    /// The usual largest command over the reference robot's, for travel and for turning.
    pace: vec2f,
}

/// Keeps the tracking reward from narrowing to nothing for a robot that can hardly move.
const LEAST_PACE = 0.1;

@group(0) @binding(4) var<uniform> rules: TaskRules;

var<private> scales: Scales;

fn reference_command() -> f32 {
    return max(min(rules.command_per_size * REFERENCE_SIZE_M, rules.command_limit), 1e-6);
}

/// The largest command, unless the task asks for a higher speed.
fn usual_command_mps() -> f32 {
    let scaled_mps = min(rules.command_per_size * REFERENCE_SIZE_M * scales.time, robot.top_speed_mps.x);
    let own_mps = select(rules.command_per_size * robot.task_size_m, scaled_mps, rules.scaled != 0u);
    return min(min(own_mps, rules.command_limit), select(rules.command_limit, rules.speed_mps, rules.speed_mps > 0.0));
}

/// The largest backward, sideways and turning commands.
fn usual_commands() -> vec3f {
    let usual_mps = usual_command_mps();
    let sideways_mps = select(usual_mps, min(usual_mps, robot.top_speed_mps.y), rules.scaled != 0u);
    return vec3f(usual_mps, sideways_mps, usual_mps / min(scales.length, 1.0));
}

/// The fastest that a sprint asks for.
fn sprint_mps() -> f32 {
    let usual_mps = usual_command_mps();
    return select(max(min(SPRINT * usual_mps, robot.top_speed_mps.x), usual_mps), rules.speed_mps, rules.speed_mps > 0.0);
}

fn gait_period_s() -> f32 {
    return rules.clock_period_s * scales.time * robot.clock_scale;
}

fn find_scales() {
    let scaled = rules.scaled != 0u;
    scales.length = select(1.0, robot.task_size_m / REFERENCE_SIZE_M, scaled);
    scales.time = sqrt(scales.length);
    scales.mass = select(1.0, robot.task_mass_kg / REFERENCE_MASS_KG, scaled);
    scales.pace = select(vec2f(1.0), max(usual_commands().xz / reference_command(), vec2f(LEAST_PACE)), scaled);
}
