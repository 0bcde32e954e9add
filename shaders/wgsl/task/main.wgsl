
// One control step of the task. The step after an episode's last begins the next.

/// The gap under a robot at its start.
const START_GAP_M = 0.001;

/// Reward and status for each environment.
@group(1) @binding(2) var<storage, read_write> outcomes: array<vec2f>;

fn status_after_step() -> u32 {
    let too_low = trunk_height_m() < rules.fall_height * robot.standing_height_m;
    if too_low || -gravity_direction_b().z < rules.fall_tilt_cosine {
        return FELL;
    }
    let head_start = select(0u, orders.head_start, episode.number == 1u);
    return select(RUNNING, TIME_LIMIT, episode.step + head_start >= rules.episode_steps);
}

/// Scores the step, decides whether it ends the episode, and returns the reward.
fn conclude(sound: bool) -> f32 {
    var statistics = load_statistics();
    var reward = 0.0;
    episode.status = FELL;
    if sound {
        reward = score();
        tally_step(&statistics, reward);
        episode.status = status_after_step();
    }
    episode.reward += reward;
    statistics.steps += 1u;
    if episode.status != RUNNING {
        statistics.episodes += 1u;
        statistics.episode_returns += episode.reward;
        statistics.episode_steps += episode.step;
        statistics.falls += u32(episode.status == FELL);
        statistics.poisoned += u32(!sound);
    }
    {%- if uneven %}
    tally_ground(load_statistics(), statistics);
    {%- endif %}
    store_statistics(statistics);
    return reward;
}

fn step_task(restarting: bool) -> f32 {
    orders = load_orders();
    episode.step += 1u;
    if restarting {
        episode = EpisodeState(episode.number + 1u, 0u, RESTARTED, orders.slot, vec3f(), 0.0);
    }
    keys = make_keys(orders.seed_low, orders.seed_high, episode.number, episode.step);
    use_design(episode.slot);
    find_scales();
    world = draw_world();
    {%- if uneven %}
    draw_ground(restarting);
    {%- endif %}

    var sound = false;
    if !restarting {
        sound = advance();
    }
    // A poisoned state gives way to a start pose too, so that its last observation is finite.
    if !sound {
        draw_start();
        forget_actions();
    }
    {%- if uneven %}
    if !sound {
        stand_on_ground();
    }
    survey();
    scan_ground();
    {%- else %}
    let lowest_m = survey();
    if !sound {
        base.position_w_m.z = START_GAP_M - lowest_m;
    }
    {%- endif %}

    var reward = 0.0;
    if !restarting {
        reward = conclude(sound);
    }
    episode.command = next_command();
    observe(!sound);
    store_motion();
    {% call each_joint() %} store_joint_memory(joint, memories[joint]); {% endcall %}
    store_episode(episode);
    return reward;
}

@compute @workgroup_size({{ lanes }})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    if !find_env(workgroup.x, lane) {
        return;
    }
    episode = load_episode();
    let ended = episode.status == FELL || episode.status == TIME_LIMIT;
    if ended && rules.single_episode != 0u {
        outcomes[env] = vec2f(0.0, f32(IDLE));
    } else {
        let reward = step_task(ended || episode.number == 0u);
        outcomes[env] = vec2f(reward, f32(episode.status));
    }
}
