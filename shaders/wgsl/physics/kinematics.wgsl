
// Poses, velocities and inertias, from the trunk outwards.
//
// Velocities are relative to the trunk's origin, which changes no force and keeps the numbers small.

const FAR_M = 1e6;

/// What the task varies about the world.
struct World { gravity_w_mps2: vec3f, friction: f32, contact_time_s: f32 }

struct Frame {
    world_from_body: vec4f,
    position_m: vec3f,
    velocity: Spatial,
    /// The acceleration that the body has when no joint accelerates, with gravity as an upward acceleration.
    drift: Spatial,
}

/// A rigid body's inertia, and the wrench that gives it its drift.
struct Rigid { rotational: Symmetric, moment_kgm: vec3f, mass_kg: f32, bias: Spatial }

var<private> world: World;
var<private> base: Base;
var<private> joints: array<JointState, MAX_BODIES>;

fn trunk_frame() -> Frame {
    let spin_w_radps = axes_of(base.world_from_base) * base.spin_b_radps;
    let drift = Spatial(vec3f(), -world.gravity_w_mps2);
    return Frame(base.world_from_base, vec3f(), Spatial(spin_w_radps, vec3f()), drift);
}

/// The motion that a unit velocity of the frame's own hinge gives it.
fn hinge_axis(frame: Frame) -> Spatial {
    let direction_w = axes_of(frame.world_from_body)[2];
    return Spatial(direction_w, cross(frame.position_m, direction_w));
}

fn child_frame(parent: Frame, design: JointDesign, joint: JointState) -> Frame {
    var frame = parent;
    frame.world_from_body = compose(parent.world_from_body, turn_about_z(design.parent_from_body, joint.angle_rad));
    frame.position_m += axes_of(parent.world_from_body) * design.position_m;
    let relative = spatial_scaled(hinge_axis(frame), joint.velocity_radps);
    let spin = parent.velocity.angular;
    let sweep = cross(spin, relative.linear) + cross(parent.velocity.linear, relative.angular);
    frame.velocity = spatial_sum(parent.velocity, relative);
    frame.drift = spatial_sum(parent.drift, Spatial(cross(spin, relative.angular), sweep));
    return frame;
}

fn rigid_body(frame: Frame, design: MassDesign) -> Rigid {
    let axes = axes_of(frame.world_from_body);
    let com_m = frame.position_m + axes * design.com_l_m;
    let central = symmetric_product(axes * full_matrix(Symmetric(design.moments_kgm2, design.products_kgm2)), axes);

    let spin = frame.velocity.angular;
    let force_n = design.mass_kg * (at_point(frame.drift, com_m) + cross(spin, at_point(frame.velocity, com_m)));
    let torque_nm = symmetric_times(central, frame.drift.angular) + cross(spin, symmetric_times(central, spin));

    let moment_kgm = design.mass_kg * com_m;
    let second = symmetric_outer(moment_kgm, com_m);
    let rotational = Symmetric(central.diagonal + second.diagonal.yzx + second.diagonal.zxy, central.off - second.off);
    return Rigid(rotational, moment_kgm, design.mass_kg, Spatial(torque_nm + cross(com_m, force_n), force_n));
}

{#- Runs its caller for each body, with `frame` defined as well. #}
{%- macro each_frame() %}
    var frame = trunk_frame();
    var fork_frames: array<Frame, FORK_LEVELS>;
    {%- set visit = caller %}
    {% call(owner) each_body() %}
        {% call at_fork(owner, "resumes") %} frame = fork_frames[level]; {% endcall %}
        if body > 0u {
            frame = child_frame(frame, joint_design(body - 1u), joints[body - 1u]);
        }
        {% call at_fork(owner, "forks") %} fork_frames[level] = frame; {% endcall %}
        {{ visit(owner) }}
    {% endcall %}
{%- endmacro %}
