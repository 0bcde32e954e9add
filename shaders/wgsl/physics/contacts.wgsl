
// Soft contacts: four one-sided rows at each point, along the edges of a friction pyramid.

/// MuJoCo's default time constant for a constraint.
const CONSTRAINT_TIME_S = 0.02;
const MIN_IMPEDANCE = 0.9;
const MAX_IMPEDANCE = 0.95;
const IMPEDANCE_WIDTH = 0.001;
const ROW_BITS = vec4u(1u, 2u, 4u, 8u);
const ALL_ROWS = 15u;

var<private> contacts: array<Contact, MAX_TOUCHES>;
/// A bit for each row that pushes.
var<private> pushing_rows: array<u32, MAX_TOUCHES>;

fn impedance_at(distance: f32) -> f32 {
    let x = min(abs(distance) * (1.0 / IMPEDANCE_WIDTH), 1.0);
    let rise = select(1.0 - 2.0 * (1.0 - x) * (1.0 - x), 2.0 * x * x, x < 0.5);
    return MIN_IMPEDANCE + (MAX_IMPEDANCE - MIN_IMPEDANCE) * rise;
}

/// The rate of a critically damped constraint: its damping is twice this, and its stiffness the square.
fn constraint_rate(time_s: f32) -> f32 {
    return 1.0 / (MAX_IMPEDANCE * time_s);
}

fn contact_gain_kg(distance_m: f32, impedance: f32, inverse_mass: f32) -> f32 {
    let friction_squared = world.friction * world.friction;
    let softness = 2.0 * friction_squared * (1.0 + friction_squared) * inverse_mass;
    return select(0.0, impedance / ((1.0 - impedance) * softness), distance_m < 0.0);
}

fn rows_of(bits: u32) -> vec4<bool> {
    return (vec4u(bits) & ROW_BITS) != vec4u();
}

/// Chooses the rows that push at this acceleration. Returns the largest error of a row that was chosen wrongly.
fn review_contact(index: u32, acceleration: Spatial, ground_force_w_n: ptr<function, vec3f>) -> f32 {
    let contact = contacts[index];
    let bits = pushing_rows[index];
    let error = at_point(acceleration, contact.point_m) - contact.reference_mps2;
    *ground_force_w_n -= symmetric_times(contact_stiffness(contact, bits), error);

    let errors = along_rows(contact, error);
    let pushing = select(vec4u(), ROW_BITS, errors < vec4f());
    let touches = contact.gain_kg > 0.0;
    pushing_rows[index] = select(ALL_ROWS, pushing.x | pushing.y | pushing.z | pushing.w, touches);
    let wrong = select(-errors, errors, rows_of(bits));
    return select(0.0, max(max(wrong.x, wrong.y), max(wrong.z, wrong.w)), touches);
}

{#- Runs its caller, with `touch` defined, for each contact of a body that the solver must look at. #}
{%- macro each_touch(owner) %}
    {%- set code = caller() %}
    {% call each_of(owner, "contact") %}
        { let touch = contact; {{ code }} }
        {%- if uneven %}
        if contacts[MAX_CONTACTS + contact].gain_kg > 0.0 { let touch = MAX_CONTACTS + contact; {{ code }} }
        {%- endif %}
    {% endcall %}
{%- endmacro %}
