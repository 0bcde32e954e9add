
// Soft contacts: four one-sided rows at each point, along the edges of a friction pyramid.

/// MuJoCo's default time constant for a constraint.
const CONSTRAINT_TIME_S = 0.02;
const MIN_IMPEDANCE = 0.9;
const MAX_IMPEDANCE = 0.95;
const IMPEDANCE_WIDTH = 0.001;
const ROW_BITS = vec4u(1u, 2u, 4u, 8u);
const ALL_ROWS = 15u;

struct Contact {
    point_m: vec3f,
    /// The acceleration that the point is pulled towards.
    reference_mps2: vec3f,
    /// A row's force per unit of error in acceleration; 0 above the ground.
    gain_kg: f32,
    tangent: vec2f,
}

var<private> contacts: array<Contact, MAX_CONTACTS>;
/// A bit for each row that pushes.
var<private> pushing_rows: array<u32, MAX_CONTACTS>;

fn impedance_at(distance: f32) -> f32 {
    let x = min(abs(distance) * (1.0 / IMPEDANCE_WIDTH), 1.0);
    let rise = select(1.0 - 2.0 * (1.0 - x) * (1.0 - x), 2.0 * x * x, x < 0.5);
    return MIN_IMPEDANCE + (MAX_IMPEDANCE - MIN_IMPEDANCE) * rise;
}

/// The rate of a critically damped constraint: its damping is twice this, and its stiffness the square.
fn constraint_rate(time_s: f32) -> f32 {
    return 1.0 / (MAX_IMPEDANCE * time_s);
}

fn prepare_contact(contact: u32, frame: Frame, surface_m: vec3f, tangent: vec2f, inverse_mass: f32) {
    let distance_m = base.position_w_m.z + surface_m.z;
    let point_m = vec3f(surface_m.xy, surface_m.z - 0.5 * distance_m);
    let impedance = impedance_at(distance_m);
    let rate = constraint_rate(world.contact_time_s);
    var reference_mps2 = -2.0 * rate * (base.velocity_w_mps + at_point(frame.velocity, point_m));
    reference_mps2.z -= rate * rate * impedance * distance_m;

    let friction_squared = world.friction * world.friction;
    let softness = 2.0 * friction_squared * (1.0 + friction_squared) * inverse_mass;
    let gain_kg = select(0.0, impedance / ((1.0 - impedance) * softness), distance_m < 0.0);
    contacts[contact] = Contact(point_m, reference_mps2, gain_kg, tangent);
}

fn rows_of(bits: u32) -> vec4<bool> {
    return (vec4u(bits) & ROW_BITS) != vec4u();
}

/// The sum of `gain · u uᵀ` over the rows that push, where `u` is a row's direction.
fn contact_stiffness(contact: Contact, bits: u32) -> Symmetric {
    let gains = select(vec4f(), vec4f(contact.gain_kg), rows_of(bits));
    let along = world.friction * contact.tangent;
    let across = vec2f(-along.y, along.x);
    let sums = gains.xz + gains.yw;
    let lean = (gains.x - gains.y) * along + (gains.z - gains.w) * across;
    let diagonal = vec3f(sums.x * along * along + sums.y * across * across, sums.x + sums.y);
    return Symmetric(diagonal, vec3f(lean.y, lean.x, (sums.x - sums.y) * along.x * along.y));
}

/// Chooses the rows that push at this acceleration. Returns the largest error of a row that was chosen wrongly.
fn review_contact(index: u32, acceleration: Spatial, ground_force_w_n: ptr<function, vec3f>) -> f32 {
    let contact = contacts[index];
    let bits = pushing_rows[index];
    let error = at_point(acceleration, contact.point_m) - contact.reference_mps2;
    *ground_force_w_n -= symmetric_times(contact_stiffness(contact, bits), error);

    let along = world.friction * dot(error.xy, contact.tangent);
    let across = world.friction * dot(error.xy, vec2f(-contact.tangent.y, contact.tangent.x));
    let errors = error.z + vec4f(along, -along, across, -across);
    let pushing = select(vec4u(), ROW_BITS, errors < vec4f());
    let touches = contact.gain_kg > 0.0;
    pushing_rows[index] = select(ALL_ROWS, pushing.x | pushing.y | pushing.z | pushing.w, touches);
    let wrong = select(-errors, errors, rows_of(bits));
    return select(0.0, max(max(wrong.x, wrong.y), max(wrong.z, wrong.w)), touches);
}
