
// One physics step: prepare, solve by Newton's method, integrate.
//
// Forces are linear in the acceleration once it is known which rows act. Each iteration solves for one such choice
// and then chooses again; when the choice repeats, the solution is exact. The next step starts from that choice.

const MAX_ITERATIONS = 8u;
/// A wrongly chosen row is let pass if its error in acceleration is under this, in m/s² or rad/s².
const TOLERANCE = 0.002;

struct Solution { trunk_acceleration: Spatial, ground_force_w_n: vec3f, error: f32, iterations: u32 }

var<private> targets_rad: array<f32, MAX_BODIES>;
var<private> rigids: array<Rigid, MAX_BODIES>;
var<private> hinge_axes: array<Spatial, MAX_BODIES>;
var<private> pivots: array<Pivot, MAX_BODIES>;
var<private> joint_accelerations: array<f32, MAX_BODIES>;

fn prepare() {
    {% call(owner) each_frame() %}
        rigids[body] = rigid_body(frame, mass_design(body));
        if body > 0u {
            hinge_axes[body - 1u] = hinge_axis(frame);
            prepare_joint(body - 1u, targets_rad[body - 1u]);
        }
        {% call(solid) each_shape(owner) %}
            let design = shape_design(shape);
            {%- if uneven %}
            let outline = outline_of(frame, shape_node.kind, design);
            var found = touches_of(outline, shape_node);
            {% call each_of(solid, "contact") %}
                let touches = found[contact - shape_node.first_contact];
                prepare_contact(contact, frame, outline, touches.deepest, design.inverse_mass);
                prepare_contact(MAX_CONTACTS + contact, frame, outline, touches.next, design.inverse_mass);
            {% endcall %}
            {%- else %}
            let sole = sole_of(frame, shape_node.kind, design);
            {% call each_of(solid, "contact") %}
                let surface_m = sole.points_m[contact - shape_node.first_contact];
                prepare_contact(contact, frame, surface_m, sole.tangent, design.inverse_mass);
            {% endcall %}
            {%- endif %}
        {% endcall %}
    {% endcall %}
}

fn inward_pass() -> Articulated {
    var subtree: Articulated;
    var at_forks: array<Articulated, FORK_LEVELS>;
    {% call(owner) each_body(inward=true) %}
        {% call at_fork(owner, "forks") %}
            subtree = articulated_sum(subtree, at_forks[level]);
            at_forks[level] = Articulated();
        {% endcall %}
        subtree = articulated_sum(subtree, from_rigid(rigids[body]));
        {% call each_touch(owner) %}
            subtree = articulated_sum(subtree, from_contact(contacts[touch], pushing_rows[touch]));
        {% endcall %}
        if body > 0u {
            pivots[body - 1u] = free_joint(&subtree, hinge_axes[body - 1u], joint_law(body - 1u));
        }
        {% call at_fork(owner, "resumes") %}
            at_forks[level] = articulated_sum(at_forks[level], subtree);
            subtree = Articulated();
        {% endcall %}
    {% endcall %}
    return subtree;
}

fn outward_pass(trunk_acceleration: Spatial, iteration: u32) -> Solution {
    var acceleration = trunk_acceleration;
    var at_forks: array<Spatial, FORK_LEVELS>;
    var ground_force_w_n = vec3f();
    var error = 0.0;
    {% call(owner) each_body() %}
        {% call at_fork(owner, "resumes") %} acceleration = at_forks[level]; {% endcall %}
        if body > 0u {
            let joint = body - 1u;
            let own = pivots[joint].free + spatial_dot(pivots[joint].response, acceleration);
            joint_accelerations[joint] = own;
            acceleration = spatial_sum(acceleration, spatial_scaled(hinge_axes[joint], own));
            error = max(error, review_joint(joint, own));
        }
        {% call at_fork(owner, "forks") %} at_forks[level] = acceleration; {% endcall %}
        {% call each_touch(owner) %}
            error = max(error, review_contact(touch, acceleration, &ground_force_w_n));
        {% endcall %}
    {% endcall %}
    return Solution(trunk_acceleration, ground_force_w_n, error, iteration);
}

fn integrate(trunk_acceleration: Spatial) {
    base.velocity_w_mps += PHYSICS_STEP_S * trunk_acceleration.linear;
    base.spin_b_radps += PHYSICS_STEP_S * (trunk_acceleration.angular * axes_of(base.world_from_base));
    base.position_w_m += PHYSICS_STEP_S * base.velocity_w_mps;
    base.world_from_base = normalize(compose(base.world_from_base, rotation_by(PHYSICS_STEP_S * base.spin_b_radps)));
    {% call each_joint() %}
        let velocity_radps = joints[joint].velocity_radps + PHYSICS_STEP_S * joint_accelerations[joint];
        joints[joint].velocity_radps = velocity_radps;
        joints[joint].angle_rad += PHYSICS_STEP_S * velocity_radps;
    {% endcall %}
}

/// `holding_kgm2` is added to the trunk's rotational inertia; a huge value stops it from turning.
fn step_physics(holding_kgm2: f32) -> Solution {
    prepare();
    var solution: Solution;
    // Tested at the top: after a `break` at the bottom, Mesa 22's lavapipe gives a thread that has converged the result
    // of its neighbours' further iterations.
    while solution.iterations == 0u || (solution.error > TOLERANCE && solution.iterations < MAX_ITERATIONS) {
        var whole = inward_pass();
        whole.angular.diagonal += holding_kgm2;
        solution = outward_pass(free_acceleration(whole), solution.iterations + 1u);
    }
    integrate(solution.trunk_acceleration);
    return solution;
}

fn load_motion() {
    base = load_base();
    {% call each_joint() %} joints[joint] = load_joint_state(joint); {% endcall %}
    {% call each_contact() %} pushing_rows[contact] = state[cell(rows.contacts + contact)]; {% endcall %}
    {%- if uneven %}
    {% call each_contact() %} pushing_rows[MAX_CONTACTS + contact] = ALL_ROWS; {% endcall %}
    {%- endif %}
}

fn store_motion() {
    store_base(base);
    {% call each_joint() %} store_joint_state(joint, joints[joint]); {% endcall %}
    {% call each_contact() %} state[cell(rows.contacts + contact)] = pushing_rows[contact]; {% endcall %}
}
