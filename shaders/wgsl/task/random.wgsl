
// Counter-based random numbers.
//
// A draw depends on the seed, the episode's number, the step and its own purpose, and on nothing else. Equal seeds
// therefore give different designs the same commands, noise and pushes.

const DRAW_COMMAND_CHANCE = 0u;
const DRAW_STANDING = 1u;
const DRAW_COMMAND = 2u;
const DRAW_PUSH_CHANCE = 3u;
const DRAW_PUSH = 4u;
const DRAW_GYRO_NOISE = 5u;
const DRAW_GRAVITY_NOISE = 6u;
const DRAW_ANGLE_NOISE = 7u;
const DRAW_VELOCITY_NOISE = 8u;
const DRAW_DELAY = 9u;
const DRAW_JOINT_OFFSET = 10u;
const DRAW_GROUND = 11u;
const DRAW_GRAVITY = 12u;
const DRAW_START_TURN = 13u;
const DRAW_START_VELOCITY = 14u;
const DRAW_START_SPIN = 15u;
const DRAW_START_ANGLE = 16u;
const DRAW_START_JOINT_SPIN = 17u;
const DRAW_SPRINT = 18u;
const DRAW_TERRAIN = 19u;

/// Keys for what stays fixed through the episode, and for what is drawn anew in this step.
struct Keys { episode: u32, step: u32 }

var<private> keys: Keys;

/// Chris Wellons's `lowbias32`.
fn scramble(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn make_keys(seed_low: u32, seed_high: u32, episode_number: u32, step: u32) -> Keys {
    let first = scramble(scramble(scramble(seed_low) + seed_high) + episode_number);
    let second = scramble(scramble(scramble(~seed_high) + episode_number) + seed_low);
    return Keys(first, scramble(scramble(second + step) ^ first));
}

/// Uniform in [0, 1).
fn draw_share(key: u32, purpose: u32, index: u32) -> f32 {
    return f32(i32(scramble(key + (purpose * 1024u + index) * 0x9e3779b9u) >> 8u)) * 0x1p-24f;
}

/// Uniform in [−1, 1).
fn draw(key: u32, purpose: u32, index: u32) -> f32 {
    return 2.0 * draw_share(key, purpose, index) - 1.0;
}

fn draw_vector(key: u32, purpose: u32) -> vec3f {
    return vec3f(draw(key, purpose, 0u), draw(key, purpose, 1u), draw(key, purpose, 2u));
}
