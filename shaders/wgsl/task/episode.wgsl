
// What an episode draws: its world, its start, its commands and its pushes.

const CONTROL_STEP_S = PHYSICS_STEP_S * f32(SUBSTEPS);
/// Components of a command under this share of the limit become zero.
const COMMAND_DEAD_ZONE = 0.1;

@group(0) @binding(5) var<uniform> noise: Noise;
@group(0) @binding(6) var<uniform> disturbances: Disturbances;
@group(0) @binding(7) var<uniform> weights: RewardTerms;

var<private> orders: Orders;
var<private> episode: EpisodeState;

fn draw_world() -> World {
    let gravity_mps2 = orders.level * disturbances.gravity_mps2 * draw_vector(keys.episode, DRAW_GRAVITY);
    let ground = orders.level * draw_vector(keys.episode, DRAW_GROUND);
    return World(
        gravity_mps2 - vec3f(0.0, 0.0, GRAVITY_MPS2),
        robot.ground_friction * (1.0 + disturbances.friction * ground.x),
        CONSTRAINT_TIME_S * (1.0 + disturbances.softness * ground.y),
    );
}

/// The true angle at which the joint's sensor reads zero.
fn joint_offset_rad(joint: u32) -> f32 {
    return orders.level * disturbances.joint_offset_rad * draw(keys.episode, DRAW_JOINT_OFFSET, joint);
}

/// How many physics steps pass before an action takes effect.
fn action_delay() -> u32 {
    let longest = orders.level * disturbances.action_delay * f32(SUBSTEPS);
    return u32(longest * draw_share(keys.episode, DRAW_DELAY, 0u) + 0.5);
}

fn push_scale() -> f32 {
    let by_mass = sqrt(robot.mass_kg / max(robot.mass_kg, disturbances.push_full_mass_kg));
    return orders.level * select(by_mass, scales.pace.x, rules.scaled != 0u);
}

fn draw_push_w_mps() -> vec3f {
    let heading_rad = PI * draw(keys.step, DRAW_PUSH, 0u);
    let speed_mps = disturbances.push_mps * push_scale() * sqrt(draw_share(keys.step, DRAW_PUSH, 1u));
    let pushed = draw_share(keys.step, DRAW_PUSH_CHANCE, 0u) < disturbances.push_probability;
    return select(0.0, speed_mps, pushed) * vec3f(cos(heading_rad), sin(heading_rad), 0.0);
}

fn next_command() -> vec3f {
    let shares = draw_vector(keys.step, DRAW_COMMAND);
    let usual = usual_commands();
    let limits = vec3f(select(usual.x, sprint_mps(), rules.hurried != 0u && shares.x > 0.0), usual.yz);
    let moving = draw_share(keys.step, DRAW_STANDING, 0u) >= rules.standing_share;
    let roaming = select(vec3f(), limits * shares, (abs(shares) >= vec3f(COMMAND_DEAD_ZONE)) & vec3(moving));
    let eagerness = select(shares.x * shares.x, 1.0, rules.speed_mps > 0.0);
    let sprint = vec3f(mix(usual.x, sprint_mps(), eagerness), 0.0, 0.0);
    let drawn = select(roaming, sprint, draw_share(keys.step, DRAW_SPRINT, 0u) < rules.sprint_share);
    let due = episode.step == 0u || draw_share(keys.step, DRAW_COMMAND_CHANCE, 0u) < rules.command_probability;
    return select(select(episode.command, drawn, due), orders.command, orders.steered != 0u);
}

/// 1 under a command to stand still, which holds every joint; else 0.
fn standing_still() -> f32 {
    return f32(all(episode.command == vec3f()));
}

fn start_tilt() -> vec4f {
    let turn = draw_vector(keys.episode, DRAW_START_TURN);
    return rotation_by(vec3f(orders.level * disturbances.start_tilt_rad * turn.xy, 0.0));
}

/// Everything about the start but the trunk's height, which needs the feet's positions.
fn draw_start() {
    let turn = draw_vector(keys.episode, DRAW_START_TURN);
    let heading = turn_about_z(vec4f(0.0, 0.0, 0.0, 1.0), PI * turn.z);
    let velocity_mps = disturbances.start_velocity_mps * push_scale() * draw_vector(keys.episode, DRAW_START_VELOCITY);
    let spin_radps = orders.level * disturbances.start_spin_radps / scales.time;
    let trunk_spin_radps = spin_radps * draw_vector(keys.episode, DRAW_START_SPIN);
    base = Base(vec3f(), compose(heading, start_tilt()), vec3f(velocity_mps.xy, 0.0), trunk_spin_radps);
    {% call each_joint() %}
        let design = joint_design(joint);
        let bend_rad = orders.level * disturbances.start_angle_rad * draw(keys.episode, DRAW_START_ANGLE, joint);
        let angle_rad = clamp(design.nominal_rad + bend_rad, design.range_rad.x, design.range_rad.y);
        joints[joint] = JointState(angle_rad, spin_radps * draw(keys.episode, DRAW_START_JOINT_SPIN, joint), 0.0);
    {% endcall %}
    {% call each_contact() %} pushing_rows[contact] = ALL_ROWS; {% endcall %}
}
