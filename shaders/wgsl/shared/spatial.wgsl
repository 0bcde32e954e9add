
// Six-dimensional vectors and symmetric 3 × 3 matrices.
//
// Everything is in world axes, about the point where the trunk's origin is now. That keeps f32 accurate anywhere in
// the world, and no transform is needed between one body and the next.

/// A motion (spin, velocity) or a wrench (torque, force).
struct Spatial { angular: vec3f, linear: vec3f }

/// `off` holds the entries yz, zx and xy.
struct Symmetric { diagonal: vec3f, off: vec3f }

/// `L D Lᵀ`, with `lower` ordered as `Symmetric.off`.
struct Factors { lower: vec3f, inverse_diagonal: vec3f }

fn spatial_scaled(a: Spatial, scale: f32) -> Spatial {
    return Spatial(a.angular * scale, a.linear * scale);
}

fn spatial_sum(a: Spatial, b: Spatial) -> Spatial {
    return Spatial(a.angular + b.angular, a.linear + b.linear);
}

fn spatial_dot(a: Spatial, b: Spatial) -> f32 {
    return dot(a.angular, b.angular) + dot(a.linear, b.linear);
}

/// The linear part of a motion, at another point.
fn at_point(motion: Spatial, point_m: vec3f) -> vec3f {
    return motion.linear + cross(motion.angular, point_m);
}

fn symmetric_sum(a: Symmetric, b: Symmetric) -> Symmetric {
    return Symmetric(a.diagonal + b.diagonal, a.off + b.off);
}

fn symmetric_times(m: Symmetric, v: vec3f) -> vec3f {
    return m.diagonal * v + m.off.zxy * v.yzx + m.off.yzx * v.zxy;
}

/// `a bᵀ`, for parallel vectors.
fn symmetric_outer(a: vec3f, b: vec3f) -> Symmetric {
    return Symmetric(a * b, a.yzx * b.zxy);
}

/// `a bᵀ`, for matrices whose product is known to be symmetric.
fn symmetric_product(a: mat3x3f, b: mat3x3f) -> Symmetric {
    let first_two = symmetric_sum(symmetric_outer(a[0], b[0]), symmetric_outer(a[1], b[1]));
    return symmetric_sum(first_two, symmetric_outer(a[2], b[2]));
}

fn full_matrix(m: Symmetric) -> mat3x3f {
    return mat3x3f(m.diagonal.x, m.off.z, m.off.y, m.off.z, m.diagonal.y, m.off.x, m.off.y, m.off.x, m.diagonal.z);
}

/// `v ×` applied to each column.
fn cross_columns(v: vec3f, m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(v, m[0]), cross(v, m[1]), cross(v, m[2]));
}

fn factorise(m: Symmetric) -> Factors {
    let first = 1.0 / m.diagonal.x;
    let yx = m.off.z * first;
    let zx = m.off.y * first;
    let second = 1.0 / (m.diagonal.y - yx * m.off.z);
    let remainder = m.off.x - zx * m.off.z;
    let zy = remainder * second;
    let third = 1.0 / (m.diagonal.z - zx * m.off.y - zy * remainder);
    return Factors(vec3f(zy, zx, yx), vec3f(first, second, third));
}

fn solve(factors: Factors, b: vec3f) -> vec3f {
    let lower = factors.lower;
    let forward_y = b.y - lower.z * b.x;
    let scaled = vec3f(b.x, forward_y, b.z - lower.y * b.x - lower.x * forward_y) * factors.inverse_diagonal;
    let y = scaled.y - lower.x * scaled.z;
    return vec3f(scaled.x - lower.z * y - lower.y * scaled.z, y, scaled.z);
}
