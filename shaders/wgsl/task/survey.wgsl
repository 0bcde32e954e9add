
// Finds the feet and the proxy spheres after a step. Heights are relative to the trunk's origin.

const MAX_FEET = {{ capacity.feet }}u;
const MAX_PROXIES = {{ capacity.proxies }}u;

struct FootSurvey { bottom_m: f32, velocity_w_mps: vec3f }

var<private> feet: array<FootSurvey, MAX_FEET>;
/// Each proxy's centre, with its radius in w.
var<private> spheres_m: array<vec4f, MAX_PROXIES>;

{% if uneven -%}
/// Here a bottom is the height that it would have if it were as far from the plane z = 0 as it is from the ground.
fn survey_shape(frame: Frame, node: ShapeNode, design: ShapeDesign) -> f32 {
    let outline = outline_of(frame, node.kind, design);
    let found = touches_of(outline, node);
    let gap_m = min(
        min(found[0].deepest.distance_m, found[1].deepest.distance_m),
        min(found[2].deepest.distance_m, found[3].deepest.distance_m),
    );
    footing_m += design.share / f32(tile.feet) * ground_height_m(outline.centre_m);
    return survey_foot(frame, node.foot, design.share, outline.centre_m, gap_m - outline.radius_m - base.position_w_m.z);
}

fn ball_bottom_m(centre_m: vec3f, radius_m: f32) -> f32 {
    return ground_distance_m(centre_m) - radius_m - base.position_w_m.z;
}

fn trunk_height_m() -> f32 {
    return -footing_m;
}
{%- else -%}
fn survey_shape(frame: Frame, node: ShapeNode, design: ShapeDesign) -> f32 {
    let sole = sole_of(frame, node.kind, design);
    let bottom_m = min(min(sole.points_m[0].z, sole.points_m[1].z), min(sole.points_m[2].z, sole.points_m[3].z));
    return survey_foot(frame, node.foot, design.share, sole.centre_m, bottom_m);
}

fn ball_bottom_m(centre_m: vec3f, radius_m: f32) -> f32 {
    return centre_m.z - radius_m;
}

fn trunk_height_m() -> f32 {
    return base.position_w_m.z;
}
{%- endif %}

fn survey_foot(frame: Frame, foot: u32, share: f32, centre_m: vec3f, bottom_m: f32) -> f32 {
    feet[foot].bottom_m = min(feet[foot].bottom_m, bottom_m);
    feet[foot].velocity_w_mps += share * at_point(frame.velocity, centre_m);
    return bottom_m;
}

fn survey_proxy(frame: Frame, proxy: u32) -> f32 {
    let design = load_proxy_design(design_starts.proxies, proxy);
    let centre_m = frame.position_m + axes_of(frame.world_from_body) * design.centre_l_m;
    spheres_m[proxy] = vec4f(centre_m, design.radius_m);
    let bottom_m = select(ball_bottom_m(centre_m, design.radius_m), FAR_M, design.on_foot != 0u);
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
