
// Rotations as unit quaternions, with w last.

const PI = 3.14159265358979f;

/// The sine and cosine of half an angle, up to a shared sign, which a quaternion ignores.
/// The built-in functions promise only 11 bits.
fn half_sine_cosine(angle_rad: f32) -> vec2f {
    let x = 0.5 * angle_rad - PI * round(angle_rad * (0.5 / PI));
    let x2 = x * x;
    let sine = -1.0 / 6.0 + x2 * (8.3333310e-3 + x2 * (-1.9840874e-4 + x2 * (2.7525562e-6 - x2 * 2.3889859e-8)));
    let cosine = -0.5 + x2 * (4.1666638e-2 + x2 * (-1.3888378e-3 + x2 * (2.4760495e-5 - x2 * 2.6051615e-7)));
    return vec2f(x + x * x2 * sine, 1.0 + x2 * cosine);
}

fn compose(a_from_b: vec4f, b_from_c: vec4f) -> vec4f {
    let vector = a_from_b.w * b_from_c.xyz + b_from_c.w * a_from_b.xyz + cross(a_from_b.xyz, b_from_c.xyz);
    return vec4f(vector, a_from_b.w * b_from_c.w - dot(a_from_b.xyz, b_from_c.xyz));
}

/// `rotation` followed by a turn about its own z axis.
fn turn_about_z(rotation: vec4f, angle_rad: f32) -> vec4f {
    let turn = half_sine_cosine(angle_rad);
    return turn.y * rotation + turn.x * vec4f(rotation.y, -rotation.x, rotation.w, -rotation.z);
}

/// The turn about a vector by its length.
fn rotation_by(vector_rad: vec3f) -> vec4f {
    let angle_rad = max(length(vector_rad), 1e-12);
    let turn = half_sine_cosine(angle_rad);
    return vec4f(vector_rad * (turn.x / angle_rad), turn.y);
}

fn axes_of(rotation: vec4f) -> mat3x3f {
    let twice = rotation.xyz + rotation.xyz;
    let squares = rotation.xyz * twice;
    let diagonal = 1.0 - squares.yzx - squares.zxy;
    let products = rotation.yzx * twice.zxy;
    let plus = products + rotation.w * twice;
    let minus = products - rotation.w * twice;
    return mat3x3f(diagonal.x, plus.z, minus.y, minus.z, diagonal.y, plus.x, plus.y, minus.x, diagonal.z);
}
