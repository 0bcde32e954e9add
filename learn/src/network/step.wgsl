// The whole policy for one control step, from observations to the motors' actions. A workgroup takes ROWS environments
// through every layer, so each weight that it reads serves them all.
//
// The host defines the network's sizes. A record is an environment's features, its drawn actions, their log likelihood
// and its design slot.

const ROWS = 8u;
const COLUMNS_EACH = (WIDEST_OUTPUT + THREADS - 1u) / THREADS;
// A thread pools one value of one environment over this many channels.
const SPAN = CHANNELS * VALUES * ROWS / THREADS;

struct Sizes {
    envs: u32,
    width: u32,
    joints_offset: u32,
    most_joints: u32,
    designs: u32,
    explores: u32,
    first_noise: u32,
}

// The present layer's inputs, `[inputs, ROWS]`.
var<workgroup> values: array<f32, WIDEST_INPUT * ROWS>;
var<workgroup> parts: array<f32, THREADS>;

// The environment that this thread serves outside the products, and where its data starts.
var<private> env: u32;
var<private> is_live: bool;
var<private> design: u32;
var<private> record: u32;
var<private> first_token: u32;
var<private> tokens: u32;

fn elu(x: f32) -> f32 {
    return select(exp(x) - 1.0, x, x > 0.0);
}

// The sum over the threads that serve this one's environment.
fn row_sum(part: f32, thread: u32) -> f32 {
    workgroupBarrier();
    parts[thread] = part;
    workgroupBarrier();
    var sum = 0.0;
    for (var other = thread % ROWS; other < THREADS; other += ROWS) {
        sum += parts[other];
    }
    return sum;
}

fn find_env(group: u32, thread: u32) {
    let wanted = group * ROWS + thread % ROWS;
    env = min(wanted, sizes.envs - 1u);
    is_live = wanted == env;
    design = min(u32(observations[env * sizes.width + SLOT]), sizes.designs - 1u);
    record = env * (sizes.width + sizes.most_joints + 2u);
    first_token = u32(spans[2u * design]);
    tokens = u32(spans[2u * design + 1u]);
}

fn write_features(lane: u32) {
    let time_scale = exp(observations[env * sizes.width + LOG_TIME_SCALE]);
    for (var column = lane; column < sizes.width && is_live; column += THREADS / ROWS) {
        let power = weights[COLUMNS_AT + sizes.width + column];
        let unit = select(select(1.0, 1.0 / time_scale, power < 0.0), time_scale, power > 0.0);
        let scaled = unit * scales[design * sizes.width + column] * observations[env * sizes.width + column];
        records[record + column] = clamp(scaled + weights[COLUMNS_AT + column], -LARGEST_FEATURE, LARGEST_FEATURE);
    }
}

fn pool(lane: u32, row: u32) {
    let value = lane % VALUES;
    let first_channel = lane / VALUES * SPAN;
    var sums: array<f32, SPAN>;
    for (var joint = 0u; joint < tokens; joint++) {
        let token = first_token + joint;
        var amount = offsets[token * VALUES + value];
        for (var state = 0u; state < STATES; state++) {
            let feature = records[record + sizes.joints_offset + joint * JOINT_VALUES + state];
            amount += feature * weights[STATE_KERNEL_AT + state * VALUES + value];
        }
        amount = elu(amount);
        for (var channel = 0u; channel < SPAN; channel++) {
            sums[channel] += amount * shares[token * CHANNELS + first_channel + channel];
        }
    }
    for (var channel = 0u; channel < SPAN; channel++) {
        values[(value * CHANNELS + first_channel + channel) * ROWS + row] = sums[channel];
    }
}

// What follows the pooled vector: some observed features, the design's general ones, and the timing.
fn other_input(index: u32) -> f32 {
    if index < OBSERVED {
        return records[record + index];
    } else if index < OBSERVED + GENERAL {
        return general[design * GENERAL_FEATURES + index - OBSERVED];
    }
    return records[record + FIRST_TIMING + index - OBSERVED - GENERAL];
}

// A layer's kernel, `[inputs, outputs]`, is followed by its bias.
fn multiply(first: u32, inputs: u32, outputs: u32, then_elu: bool, thread: u32) {
    var sums: array<mat2x4f, COLUMNS_EACH>;
    workgroupBarrier();
    for (var own = 0u; own < COLUMNS_EACH; own++) {
        let column = thread + own * THREADS;
        if column < outputs {
            var sum = mat2x4f();
            for (var input = 0u; input < inputs; input++) {
                let at = input * ROWS;
                sum += weights[first + input * outputs + column] * mat2x4f(
                    values[at], values[at + 1u], values[at + 2u], values[at + 3u],
                    values[at + 4u], values[at + 5u], values[at + 6u], values[at + 7u]);
            }
            sums[own] = sum;
        }
    }
    workgroupBarrier();
    for (var own = 0u; own < COLUMNS_EACH; own++) {
        let column = thread + own * THREADS;
        if column < outputs {
            for (var row = 0u; row < ROWS; row++) {
                let value = sums[own][row / 4u][row % 4u] + weights[first + inputs * outputs + column];
                values[column * ROWS + row] = select(value, elu(value), then_elu);
            }
        }
    }
}

// The norm's gain is followed by its shift.
fn normalise(first: u32, outputs: u32, thread: u32) {
    workgroupBarrier();
    var sum = 0.0;
    for (var at = thread; at < outputs * ROWS; at += THREADS) {
        sum += values[at];
    }
    let mean = row_sum(sum, thread) / f32(outputs);
    var squares = 0.0;
    for (var at = thread; at < outputs * ROWS; at += THREADS) {
        squares += (values[at] - mean) * (values[at] - mean);
    }
    let inverse = inverseSqrt(row_sum(squares, thread) / f32(outputs) + NORM_EPSILON);
    for (var at = thread; at < outputs * ROWS; at += THREADS) {
        let gain = first + at / ROWS;
        values[at] = elu((values[at] - mean) * inverse * weights[gain] + weights[gain + outputs]);
    }
}

// The joint's stepping pattern under the present clock and command.
fn gait(amplitudes: u32) -> f32 {
    let command = vec3(records[record + COMMAND], records[record + COMMAND + 1u], records[record + COMMAND + 2u]);
    var sum = 0.0;
    for (var later = 0u; later < 2u; later++) {
        let first = amplitudes + later * PARTS;
        let lifting = record + CLOCK + 2u * later;
        let lifts = max(vec2(records[lifting], records[lifting + 1u]), vec2f());
        let strides = command / COMMAND_SCALE * records[record + CLOCK + 2u - 2u * later];
        sum += select(0.0, dot(lifts, vec2(terms[first], terms[first + 1u])), any(command != vec3f()));
        sum += dot(strides, vec3(terms[first + 2u], terms[first + 3u], terms[first + 4u]));
    }
    return sum;
}

// Draws and commands one joint's action, and returns its log likelihood.
fn act(joint: u32, row: u32) -> f32 {
    let action_column = sizes.joints_offset + joint * JOINT_VALUES + ACTION_COLUMN;
    var action = 0.0;
    var likelihood = 0.0;
    if joint < tokens {
        let token = first_token + joint;
        var latent = 0.0;
        for (var channel = 0u; channel < CHANNELS; channel++) {
            latent += values[channel * ROWS + row] * shares[token * CHANNELS + channel];
        }
        let carried = terms[token * TERMS + CARRY] * records[record + action_column] / ACTION_SCALE;
        action = clamp(ACTION_GAIN * latent + carried + gait(token * TERMS + GAIT), -LARGEST_MEAN, LARGEST_MEAN);
        if sizes.explores != 0u {
            let drawn = noise[sizes.first_noise + env * sizes.most_joints + joint];
            action += exp(terms[token * TERMS]) * drawn;
            likelihood = -0.5 * drawn * drawn - terms[token * TERMS];
        }
    }
    records[record + sizes.width + joint] = action;
    // The scale of a joint's features carries its direction.
    commanded[env * sizes.most_joints + joint] = sign(scales[design * sizes.width + action_column]) * action;
    return likelihood;
}

fn work(group: u32, thread: u32) {
    if group * ROWS >= sizes.envs {
        return;
    }
    let row = thread % ROWS;
    let lane = thread / ROWS;
    find_env(group, thread);
    write_features(lane);
    storageBarrier();
    pool(lane, row);
    for (var input = CHANNELS * VALUES + lane; input < WIDTHS[0]; input += THREADS / ROWS) {
        values[input * ROWS + row] = other_input(input - CHANNELS * VALUES);
    }

    var first = 0u;
    for (var layer = 0u; layer < LAYERS; layer++) {
        let outputs = WIDTHS[layer + 1u];
        multiply(first, WIDTHS[layer], outputs, layer > 0u && layer + 1u < LAYERS, thread);
        first += (WIDTHS[layer] + 1u) * outputs;
        if layer == 0u {
            normalise(first, outputs, thread);
            first += 2u * outputs;
        }
    }
    workgroupBarrier();

    var likelihood = 0.0;
    for (var joint = lane; joint < sizes.most_joints && is_live; joint += THREADS / ROWS) {
        likelihood += act(joint, row);
    }
    likelihood = row_sum(likelihood, thread);
    if lane == 0u && is_live {
        records[record + sizes.width + sizes.most_joints] = likelihood;
        records[record + sizes.width + sizes.most_joints + 1u] = f32(design);
    }
}
