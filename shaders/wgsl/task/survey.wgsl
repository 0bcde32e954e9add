
// Finds the feet and the proxy spheres after a step. Heights are relative to the trunk's origin.

const MAX_FEET = {{ capacity.feet }}u;
const MAX_PROXIES = {{ capacity.proxies }}u;
const FAR_M = 1e6;

struct FootSurvey { bottom_m: f32, velocity_w_mps: vec3f }

var<private> feet: array<FootSurvey, MAX_FEET>;
/// Each proxy's centre, with its radius in w.
var<private> spheres_m: array<vec4f, MAX_PROXIES>;

fn survey_shape(frame: Frame, node: ShapeNode, design: ShapeDesign) -> f32 {
    let sole = sole_of(frame, node.kind, design);
    let bottom_m = min(min(sole.points_m[0].z, sole.points_m[1].z), min(sole.points_m[2].z, sole.points_m[3].z));
    feet[node.foot].bottom_m = min(feet[node.foot].bottom_m, bottom_m);
    feet[node.foot].velocity_w_mps += design.share * at_point(frame.velocity, sole.centre_m);
    return bottom_m;
}

fn survey_proxy(frame: Frame, proxy: u32) -> f32 {
    let design = load_proxy_design(design_starts.proxies, proxy);
    let centre_m = frame.position_m + axes_of(frame.world_from_body) * design.centre_l_m;
    spheres_m[proxy] = vec4f(centre_m, design.radius_m);
    let bottom_m = select(centre_m.z - design.radius_m, FAR_M, design.on_foot != 0u);
    terms.overlap += f32(base.position_w_m.z + bottom_m < 0.0);
    return bottom_m;
}

/// Counts the proxies in the ground, and returns the height of the lowest foot, or proxy that is not on a foot.
fn survey() -> f32 {
    var lowest_m = FAR_M;
    {% call each_foot() %} feet[foot] = FootSurvey(FAR_M, base.velocity_w_mps); {% endcall %}
    {% call(owner) each_frame() %}
        {% call(_) each_shape(owner) %}
            lowest_m = min(lowest_m, survey_shape(frame, shape_node, shape_design(shape)));
        {% endcall %}
        {% call each_of(owner, "proxy") %} lowest_m = min(lowest_m, survey_proxy(frame, proxy)); {% endcall %}
    {% endcall %}
    return lowest_m;
}

fn spheres_overlap(a_m: vec4f, b_m: vec4f) -> bool {
    let between_m = a_m.xyz - b_m.xyz;
    return dot(between_m, between_m) < (a_m.w + b_m.w) * (a_m.w + b_m.w);
}

/// The pairs of proxies that overlap now, and do not in the stance.
fn overlapping_pairs() -> u32 {
    var pairs = 0u;
    {% call(later) each_proxy() %}
        let sphere_m = spheres_m[proxy];
        var touched = vec2u();
        {% call each_earlier_proxy(later) %}
            let bit = select(0u, 1u << (earlier % 32u), spheres_overlap(sphere_m, spheres_m[earlier]));
            touched |= select(vec2u(0u, bit), vec2u(bit, 0u), earlier < 32u);
        {% endcall %}
        let design = load_proxy_design(design_starts.proxies, proxy);
        pairs += countOneBits(touched.x & design.rivals_low) + countOneBits(touched.y & design.rivals_high);
    {% endcall %}
    return pairs;
}

fn touches_ground(foot: u32) -> bool {
    return base.position_w_m.z + feet[foot].bottom_m < 0.0;
}
