
// Where a foot's solids touch uneven ground.
//
// A solid is up to four corners with a radius, and a span from each corner to another. Each corner keeps the two
// deepest touches of itself and its span: a tread and a riser, say, or the edge of a step under a sole.

struct Outline {
    centre_m: vec3f,
    corners_m: mat4x3f,
    span_ends_m: mat4x3f,
    radius_m: f32,
    /// From the centre to the farthest point.
    reach_m: f32,
    /// The direction that the first friction axis follows; zero for MuJoCo's default.
    grain: vec3f,
}

struct Touches { deepest: Touch, next: Touch }

/// The corners of the face that looks most nearly down, in order around it.
fn lowest_face(axes: mat3x3f, half_size_m: vec3f) -> mat4x3f {
    let upward = ground.up * axes;
    let which = largest_axis(abs(upward));
    let down_m = axes * (-signs_of(upward) * which * half_size_m);
    let along_m = axes * (which.zxy * half_size_m);
    let across_m = axes * (which.yzx * half_size_m);
    return mat4x3f(down_m + along_m + across_m, down_m + along_m - across_m, down_m - along_m - across_m,
        down_m - along_m + across_m);
}

fn outline_of(frame: Frame, kind: u32, design: ShapeDesign) -> Outline {
    let centre_m = frame.position_m + axes_of(frame.world_from_body) * design.position_l_m;
    let size_m = design.size_m;
    var outline = Outline(centre_m, mat4x3f(), mat4x3f(), size_m.x, size_m.x, vec3f());
    if kind != SPHERE {
        let axes = axes_of(compose(frame.world_from_body, design.body_from_shape));
        if kind == BOX {
            let face = lowest_face(axes, size_m);
            outline = Outline(centre_m, face, mat4x3f(face[1], face[2], face[3], face[0]), 0.0, length(size_m), vec3f());
        } else if kind == CAPSULE {
            let end_m = axes[2] * size_m.z;
            let ends = mat4x3f(end_m, -end_m, end_m, -end_m);
            outline = Outline(centre_m, ends, ends * -1.0, size_m.x, size_m.x + size_m.z, axes[2]);
        } else {
            let plane = axes_of(world_from_plane());
            let rim = plane * cylinder_offsets(transpose(plane) * axes, size_m.x, size_m.z);
            outline = Outline(centre_m, rim, mat4x3f(rim[2], rim[0], rim[3], rim[0]), 0.0, length(size_m.xz), vec3f());
        }
    }
    let centres_m = mat4x3f(centre_m, centre_m, centre_m, centre_m);
    outline.corners_m += centres_m;
    outline.span_ends_m += centres_m;
    return outline;
}

/// Where a span passes over an edge of a box, along the direction that would part them soonest. It is far away if the
/// span's ends are all that can touch.
fn touch_edge(block: Block, from_m: vec3f, to_m: vec3f) -> Touch {
    // Mirrored and moved so that the box is all that has no positive coordinate.
    let local_from_m = in_block(block, from_m);
    let local_to_m = in_block(block, to_m);
    let signs = signs_of(local_from_m + local_to_m);
    let a = signs * local_from_m - block.half_size_m;
    let b = signs * local_to_m - block.half_size_m;

    // Against a face, the deeper end is on that face, and the span touches again where it leaves it.
    var normal = largest_axis(min(a, b));
    var parting_m = largest(min(a, b));
    let b_is_deeper = dot(b - a, normal) < 0.0;
    let deep = select(a, b, b_is_deeper) * (1.0 - normal);
    let shallow = select(b, a, b_is_deeper) * (1.0 - normal);
    let exit = -largest(select(vec3f(-1.0), deep / max(shallow - deep, vec3f(1e-9)), shallow > vec3f()));
    var share = select(exit, 1.0 - exit, b_is_deeper);
    var distance_m = select(FAR_M, dot(mix(a, b, share), normal), largest(deep) <= 0.0 && exit < 1.0);

    for (var axis = 0u; axis < 3u; axis++) {
        let edge = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
        let run = (b - a) * (1.0 - edge);
        let run_squared = max(dot(run, run), 1e-12);
        let either_way = cross(edge, run) * inverseSqrt(run_squared);
        let outward = either_way * select(1.0, -1.0, dot(either_way, vec3f(1.0)) < 0.0);
        if run_squared > 1e-12 && all(outward >= vec3f()) && dot(a, outward) > parting_m {
            normal = outward;
            parting_m = dot(a, outward);
            share = -dot(a, run) / run_squared;
            let crosses = share > 0.0 && share < 1.0 && dot(mix(a, b, share), edge) <= abs(parting_m);
            distance_m = select(FAR_M, parting_m, crosses);
        }
    }
    return Touch(mix(from_m, to_m, saturate(share)), block.axes * (signs * normal), distance_m);
}

fn with_touch(touches: Touches, touch: Touch) -> Touches {
    var kept = touches;
    if touch.distance_m < touches.deepest.distance_m {
        kept = Touches(touch, touches.deepest);
    } else if touch.distance_m < touches.next.distance_m {
        kept.next = touch;
    }
    return kept;
}

/// For each of the solid's corners. Distances are those of the corners, without the radius.
fn touches_of(outline: Outline, node: ShapeNode) -> array<Touches, 4> {
    let corners = node.end_contact - node.first_contact;
    // A capsule's two corners share one span.
    let spans = select(corners - 1u, 4u, corners == 4u);
    var found: array<Touches, 4>;
    {%- for corner in range(4) %}
    found[{{ corner }}] = Touches(touch_plane(outline.corners_m[{{ corner }}]), Touch(vec3f(), ground.up, FAR_M));
    {%- endfor %}
    let nearby = blocks_near(outline.centre_m, outline.reach_m);
    for (var entry = nearby.first; entry < nearby.end; entry++) {
        let block = block_at(nearby, entry);
        let at_centre = touch_block(block, outline.centre_m);
        if corners == 1u {
            found[0] = with_touch(found[0], at_centre);
        } else if at_centre.distance_m < outline.reach_m {
            // A real loop: written out, the copies for every foot take SwiftShader over 20 GB to compile.
            for (var corner = 0u; corner < corners; corner++) {
                var kept = with_touch(found[corner], touch_block(block, outline.corners_m[corner]));
                if corner < spans {
                    kept = with_touch(kept, touch_edge(block, outline.corners_m[corner], outline.span_ends_m[corner]));
                }
                found[corner] = kept;
            }
        }
    }
    return found;
}
