
// Contacts with the plane z = 0.

const MAX_TOUCHES = MAX_CONTACTS;

struct Contact {
    point_m: vec3f,
    /// The acceleration that the point is pulled towards.
    reference_mps2: vec3f,
    /// A row's force per unit of error in acceleration; 0 above the ground.
    gain_kg: f32,
    tangent: vec2f,
}

fn prepare_contact(contact: u32, frame: Frame, surface_m: vec3f, tangent: vec2f, inverse_mass: f32) {
    let distance_m = base.position_w_m.z + surface_m.z;
    let point_m = vec3f(surface_m.xy, surface_m.z - 0.5 * distance_m);
    let impedance = impedance_at(distance_m);
    let rate = constraint_rate(world.contact_time_s);
    var reference_mps2 = -2.0 * rate * (base.velocity_w_mps + at_point(frame.velocity, point_m));
    reference_mps2.z -= rate * rate * impedance * distance_m;
    contacts[contact] = Contact(point_m, reference_mps2, contact_gain_kg(distance_m, impedance, inverse_mass), tangent);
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

/// A vector's part along each row's direction.
fn along_rows(contact: Contact, vector: vec3f) -> vec4f {
    let along = world.friction * dot(vector.xy, contact.tangent);
    let across = world.friction * dot(vector.xy, vec2f(-contact.tangent.y, contact.tangent.x));
    return vector.z + vec4f(along, -along, across, -across);
}
