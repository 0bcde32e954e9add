
// The buffers of every kernel, and the way from a thread to its environment and its design.

const MAX_BODIES = {{ capacity.bodies }}u;
const MAX_SHAPES = {{ capacity.shapes }}u;
const MAX_CONTACTS = {{ capacity.contacts }}u;
const FORK_LEVELS = {{ capacity.fork_levels }}u;

@group(0) @binding(0) var<uniform> rows: StateRows;
/// A tile for each workgroup, then the topologies.
@group(0) @binding(1) var<storage, read> table: array<u32>;
@group(0) @binding(2) var<storage, read> designs: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> state: array<u32>;
/// The host compares this with what it dispatched, which shows work that a driver has dropped.
@group(2) @binding(0) var<storage, read_write> workgroups_run: atomic<u32>;

/// Where each list of the environment's design starts, in quads.
struct DesignStarts { masses: u32, joints: u32, shapes: u32, proxies: u32 }

var<private> tile: Tile;
var<private> env: u32;
var<private> robot: RobotDesign;
var<private> design_starts: DesignStarts;

/// Finds the thread's environment. A robot's last tile may leave some threads without one.
fn find_env(workgroup: u32, lane: u32) -> bool {
    if lane == 0u {
        atomicAdd(&workgroups_run, 1u);
    }
    tile = load_tile(0u, workgroup);
    env = tile.first_env + lane;
    return lane < tile.envs;
}

fn cell(row: u32) -> u32 {
    return row * tile.stride + env;
}

{% if preload -%}
var<private> mass_designs: array<MassDesign, MAX_BODIES>;
var<private> joint_designs: array<JointDesign, MAX_BODIES>;
var<private> shape_designs: array<ShapeDesign, MAX_SHAPES>;

fn mass_design(body: u32) -> MassDesign { return mass_designs[body]; }
fn joint_design(joint: u32) -> JointDesign { return joint_designs[joint]; }
fn shape_design(shape: u32) -> ShapeDesign { return shape_designs[shape]; }
{%- else -%}
fn mass_design(body: u32) -> MassDesign { return load_mass_design(design_starts.masses, body); }
fn joint_design(joint: u32) -> JointDesign { return load_joint_design(design_starts.joints, joint); }
fn shape_design(shape: u32) -> ShapeDesign { return load_shape_design(design_starts.shapes, shape); }
{%- endif %}

fn use_design(slot: u32) {
    let start = tile.designs_at + (slot - tile.first_slot) * tile.design_quads;
    robot = load_robot_design(start, 0u);
    design_starts.masses = start + ROBOT_DESIGN_QUADS;
    design_starts.joints = design_starts.masses + tile.bodies * MASS_DESIGN_QUADS;
    design_starts.shapes = design_starts.joints + (tile.bodies - 1u) * JOINT_DESIGN_QUADS;
    design_starts.proxies = design_starts.shapes + tile.shapes * SHAPE_DESIGN_QUADS;
    {%- if preload %}
    {% call each_joint() %}
        joint_designs[joint] = load_joint_design(design_starts.joints, joint);
    {% endcall %}
    {% call(owner) each_body() %}
        mass_designs[body] = load_mass_design(design_starts.masses, body);
        {% call(_) each_shape(owner) %}
            shape_designs[shape] = load_shape_design(design_starts.shapes, shape);
        {% endcall %}
    {% endcall %}
    {%- endif %}
}
