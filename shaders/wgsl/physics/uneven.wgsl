
// Contacts that may face any way. Each contact point has a second, `MAX_CONTACTS` further on.

const MAX_TOUCHES = 2u * MAX_CONTACTS;

struct Contact {
    point_m: vec3f,
    /// The acceleration that the point is pulled towards.
    reference_mps2: vec3f,
    /// A row's force per unit of error in acceleration; 0 clear of the ground.
    gain_kg: f32,
    normal: vec3f,
    /// The first axis of the friction pyramid, times the friction.
    along: vec3f,
}

/// As MuJoCo completes a contact's frame.
fn first_tangent(normal: vec3f, grain: vec3f) -> vec3f {
    let usual = select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), abs(normal.y) < 0.5);
    let along_grain = grain - normal * dot(grain, normal);
    return normalize(select(usual - normal * dot(usual, normal), along_grain, dot(along_grain, along_grain) > 1e-10));
}

fn prepare_contact(contact: u32, frame: Frame, outline: Outline, touch: Touch, inverse_mass: f32) {
    let distance_m = touch.distance_m - outline.radius_m;
    let point_m = touch.point_m - touch.normal * (outline.radius_m + 0.5 * min(distance_m, 0.0));
    let impedance = impedance_at(distance_m);
    let rate = constraint_rate(world.contact_time_s);
    let braking_mps2 = -2.0 * rate * (base.velocity_w_mps + at_point(frame.velocity, point_m));
    contacts[contact] = Contact(
        point_m,
        braking_mps2 - touch.normal * (rate * rate * impedance * min(distance_m, 0.0)),
        contact_gain_kg(distance_m, impedance, inverse_mass),
        touch.normal,
        world.friction * first_tangent(touch.normal, outline.grain),
    );
    pushing_rows[contact] = select(ALL_ROWS, pushing_rows[contact], distance_m < 0.0);
}

/// The sum of `gain · u uᵀ` over the rows that push, where `u` is a row's direction.
fn contact_stiffness(contact: Contact, bits: u32) -> Symmetric {
    let gains = select(vec4f(), vec4f(contact.gain_kg), rows_of(bits));
    let normal = contact.normal;
    let across = cross(normal, contact.along);
    let sums = gains.xz + gains.yw;
    let leans = gains.xz - gains.yw;
    return symmetric_product(mat3x3f(normal, contact.along, across), mat3x3f(
        (sums.x + sums.y) * normal + leans.x * contact.along + leans.y * across,
        leans.x * normal + sums.x * contact.along,
        leans.y * normal + sums.y * across,
    ));
}

/// A vector's part along each row's direction.
fn along_rows(contact: Contact, vector: vec3f) -> vec4f {
    let along = dot(vector, contact.along);
    let across = dot(vector, cross(contact.normal, contact.along));
    return dot(vector, contact.normal) + vec4f(along, -along, across, -across);
}
