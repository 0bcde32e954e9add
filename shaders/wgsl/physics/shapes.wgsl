
// Where a foot's solids can touch the ground. The points and the friction axes are those that MuJoCo picks.

struct Sole {
    centre_m: vec3f,
    /// Points on the surface; a solid with fewer than four repeats them.
    points_m: mat4x3f,
    /// The first of the two horizontal axes of the friction pyramid.
    tangent: vec2f,
}

fn lower_of(offset_m: vec3f) -> vec3f {
    return select(offset_m, -offset_m, offset_m.z > 0.0);
}

/// The lower end of each of the four diagonals.
fn box_offsets(axes: mat3x3f, half_size_m: vec3f) -> mat4x3f {
    let x = axes[0] * half_size_m.x;
    let y = axes[1] * half_size_m.y;
    let z = axes[2] * half_size_m.z;
    return mat4x3f(lower_of(z + x + y), lower_of(z + x - y), lower_of(z - x + y), lower_of(z - x - y));
}

/// The lowest point of each rim, and two more that make an equilateral triangle on the lower rim.
fn cylinder_offsets(axes: mat3x3f, radius_m: f32, half_length_m: f32) -> mat4x3f {
    let axis = lower_of(axes[2]);
    let lean = dot(axis.xy, axis.xy);
    let downhill = vec3f(axis.xy * axis.z, -lean) * inverseSqrt(max(lean, 1e-20));
    let spoke_m = radius_m * select(axes[0], downhill, lean > 1e-20);
    let end_m = half_length_m * axis;
    let chord_m = sqrt(0.75) * cross(spoke_m, axis);
    let far_m = end_m - 0.5 * spoke_m;
    return mat4x3f(spoke_m + end_m, spoke_m - end_m, far_m + chord_m, far_m - chord_m);
}

fn sole_of(frame: Frame, kind: u32, design: ShapeDesign) -> Sole {
    let centre_m = frame.position_m + axes_of(frame.world_from_body) * design.position_l_m;
    let bottom_m = vec3f(0.0, 0.0, -design.size_m.x);
    var offsets_m = mat4x3f(bottom_m, bottom_m, bottom_m, bottom_m);
    var tangent = vec2f(1.0, 0.0);
    if kind != SPHERE {
        let axes = axes_of(compose(frame.world_from_body, design.body_from_shape));
        if kind == BOX {
            offsets_m = box_offsets(axes, design.size_m);
        } else if kind == CAPSULE {
            let end_m = axes[2] * design.size_m.z;
            offsets_m += mat4x3f(end_m, -end_m, end_m, -end_m);
            let lean = dot(axes[2].xy, axes[2].xy);
            tangent = select(tangent, axes[2].xy * inverseSqrt(max(lean, 1e-20)), lean > 1e-20);
        } else {
            offsets_m = cylinder_offsets(axes, design.size_m.x, design.size_m.z);
        }
    }
    return Sole(centre_m, offsets_m + mat4x3f(centre_m, centre_m, centre_m, centre_m), tangent);
}
