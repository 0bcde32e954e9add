
// Finds the feet and the proxy spheres after a step. Heights are relative to the trunk's origin.

const MAX_FEET = {{ capacity.feet }}u;
const MAX_PROXIES = {{ capacity.proxies }}u;
const FAR_M = 1e6;

struct FootSurvey { bottom_m: f32, velocity_w_mps: vec3f }
struct Placement { world_from_body: vec4f, position_m: vec3f }

var<private> feet: array<FootSurvey, MAX_FEET>;
var<private> placements: array<Placement, MAX_BODIES>;

/// Returns the height of the lowest foot.
fn survey_feet() -> f32 {
    var lowest_m = FAR_M;
    {% call each_foot() %} feet[foot] = FootSurvey(FAR_M, base.velocity_w_mps); {% endcall %}
    {% call(owner) each_frame() %}
        placements[body] = Placement(frame.world_from_body, frame.position_m);
        {% call(_) each_shape(owner) %}
            let design = shape_design(shape);
            let sole = sole_of(frame, shape_node.kind, design);
            let bottom_m = min(min(sole.points_m[0].z, sole.points_m[1].z), min(sole.points_m[2].z, sole.points_m[3].z));
            lowest_m = min(lowest_m, bottom_m);
            feet[shape_node.foot].bottom_m = min(feet[shape_node.foot].bottom_m, bottom_m);
            feet[shape_node.foot].velocity_w_mps += design.share * at_point(frame.velocity, sole.centre_m);
        {% endcall %}
    {% endcall %}
    return lowest_m;
}

/// Counts the overlaps, and returns the height of the lowest proxy that is not on a foot.
///
/// Robots that share an unrolled kernel may differ in their proxies, so the outer loop is real in both forms.
/// The inner one is unrolled in both, to keep the spheres in registers.
fn survey_proxies() -> f32 {
    var lowest_m = FAR_M;
    var spheres: array<vec4f, MAX_PROXIES>;
    for (var index = 0u; index < tile.proxies; index++) {
        let proxy = load_proxy_design(design_starts.proxies, index);
        let placement = placements[proxy.body];
        let sphere = vec4f(placement.position_m + axes_of(placement.world_from_body) * proxy.centre_l_m, proxy.radius_m);
        let bottom_m = select(sphere.z - sphere.w, FAR_M, proxy.on_foot != 0u);
        lowest_m = min(lowest_m, bottom_m);
        var touched = vec2u();
        {%- for other in range(capacity.proxies) %}
        touched[{{ other // 32 }}] |= select(0u, {{ 2 ** (other % 32) }}u, spheres_overlap(sphere, spheres[{{ other }}]));
        spheres[{{ other }}] = select(spheres[{{ other }}], sphere, index == {{ other }}u);
        {%- endfor %}
        let pairs = countOneBits(touched & vec2u(proxy.rivals_low, proxy.rivals_high));
        terms.overlap += f32(pairs.x + pairs.y) + f32(base.position_w_m.z + bottom_m < 0.0);
    }
    return lowest_m;
}

fn spheres_overlap(a: vec4f, b: vec4f) -> bool {
    let between_m = a.xyz - b.xyz;
    return dot(between_m, between_m) < (a.w + b.w) * (a.w + b.w);
}

fn touches_ground(foot: u32) -> bool {
    return base.position_w_m.z + feet[foot].bottom_m < 0.0;
}
